"""Builds, reads and runs code for AMD's GPUs."""

import re
from pathlib import Path

import support
from support import succeed

ARCHITECTURES = ("gfx900", "gfx906", "gfx908", "gfx90a", "gfx940", "gfx942", "gfx1030", "gfx1100")
# One has waves of 64 lanes and the other of 32.
BOTH_WAVES = ("gfx90a", "gfx1100")
FOLDER = Path(__file__).parent
HIP = support.DEPS_DIR / "hip"
STAND_INS = support.BUILD_DIR / "tests/stand_ins"
EMBED_IR = {"CCC_OVERRIDE_OPTIONS": "#+-Xclang +-fembed-bitcode=all"}


def stand_in(gpus="gfx90a"):
    """The environment in which the stand-ins are the vendors' libraries."""
    return {
        "LD_LIBRARY_PATH": f"{STAND_INS}:{support.LIBRARY_DIR}",
        "STAND_IN_GPUS": gpus,
        **EMBED_IR,
    }


def translate(target, *arguments, **options):
    result = support.crosswarp("translate", "--to", target, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def architecture_flags(architectures):
    return [f"--arch={name}" for name in architectures]


def clang_hip(*arguments):
    paths = [
        f"--rocm-path={HIP}",
        f"--rocm-device-lib-path={HIP}/lib/amdgcn/bitcode",
        f"-isystem{HIP}/include",
    ]
    return succeed("clang++-19", "-std=c++17", "-O1", *paths, *arguments)


def build_program(output, *sources, architectures=BOTH_WAVES):
    """Host code and all, linked to the stand-in."""
    targets = [f"--offload-arch={name}" for name in architectures]
    link = ["-no-hip-rt", f"-L{STAND_INS}", "-lamdhip64", "-o", output]
    clang_hip(*targets, "-Xclang", "-fembed-bitcode=all", *sources, *link)
    return output


def kernels_of_object(path, architecture):
    """Checks a code object. Returns the offset and size of each kernel's explicit arguments."""
    text = succeed("llvm-readelf-19", "--file-header", "--dyn-syms", "--notes", path)
    assert re.search(r"Type: +DYN", text)
    assert re.search(r"OS/ABI: +AMDGPU - HSA", text)
    assert re.search(rf"Flags: .*\b{architecture}\b", text)
    assert re.search(rf"amdhsa.target: +amdgcn-amd-amdhsa--{architecture}\n", text)
    assert not re.search(r" UND \S", text)
    kernels = {}
    for entry in text.split("amdhsa.kernels:")[1].split("\namdhsa.")[0].split("\n  - ")[1:]:
        name = re.search(r"(?m)^    \.name: +(\S+)", entry)[1]
        assert f".symbol:         {name}.kd" in entry
        assert f".wavefront_size: {64 if architecture.startswith('gfx9') else 32}" in entry
        arguments = re.findall(
            r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(?!hidden| )", entry
        )
        kernels[name] = [(int(offset), int(size)) for offset, size in arguments]
    assert set(re.findall(r"OBJECT +\w+ +PROTECTED +\d+ (\S+)\.kd", text)) == set(kernels)
    return kernels


def kernels_of_ptx(path):
    """The same from the text of nvcc's PTX, read without Crosswarp."""
    kernels = {}
    for name, parameters in re.findall(r"\.entry (\w+)\(([^)]*)\)", path.read_text()):
        kernels[name], end = [], 0
        for parameter in filter(str.strip, parameters.split(",")):
            element = int(re.search(r"\.[bsuf](\d+)", parameter)[1]) // 8
            array = re.search(r"\.align (\d+) .*\[(\d+)\]", parameter)
            alignment, count = map(int, array.groups()) if array else (element, 1)
            offset = -(-end // alignment) * alignment
            end = offset + element * count
            kernels[name].append((offset, element * count))
    return kernels

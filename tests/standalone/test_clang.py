"""CUDA through clang and our own headers, with no file of NVIDIA's."""

import re
from pathlib import Path

import pytest

from support import DEVICES, ROOT, crosswarp, find_cuda_home, run_program
from support.cases import BUILDS, CASE, run_case

HERE = Path(__file__).parent
EXAMPLE = ROOT / "examples/vector_add.cu"
# These need NVIDIA's header libraries.
NEED_NVCC = {"library_atomics", "matrices", "pipelines", "libraries"}
QUICK = {"groups", "textures", "main"}


def build(folder, *arguments):
    program = folder / "program"
    result = crosswarp("cc", "--compiler", "clang", *arguments, "-o", program, timeout=400)
    assert result.returncode == 0, result.stderr
    return program


def programs():
    for source, variant, flags in BUILDS:
        if source.stem not in NEED_NVCC:
            marks = [] if source.stem in QUICK and variant != "debug" else [pytest.mark.clang_full]
            yield pytest.param(source, flags, id=f"{source.stem}-{variant}", marks=marks)
    yield pytest.param(HERE / "maths.cu", ["-w"], id="library", marks=pytest.mark.clang_full)
    yield pytest.param(HERE / "intrinsics.cu", [], id="more-intrinsics")
    yield pytest.param(HERE / "rewritten.cu", ["-rdc=true", "-O2"], id="rewritten")


@pytest.mark.parametrize(("source", "flags"), list(programs()))
def test_cases(source, flags, tmp_path):
    program = build(tmp_path, source, *flags, "-MD", "-MF", tmp_path / "rule")
    assert str(find_cuda_home()) not in (tmp_path / "rule").read_text()
    for name in CASE.findall(source.read_text()):
        for device in DEVICES:
            assert run_case(program, name, device).stdout == ""


def test_managed_variables_without_rdc(tmp_path):
    program = build(tmp_path, HERE / "rewritten.cu", "-O2")
    run_case(program, "managed_variables_start_again_after_a_reset", "cpu")
    result = crosswarp("check", program, "managed_variables_start_again_after_a_reset")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "name",
    [
        "driver",
        *(
            pytest.param(name, marks=pytest.mark.clang_full)
            for name in ["captures", "devices", "graphs", "memory", "streams"]
        ),
    ],
)
def test_the_apis(name, tmp_path):
    source = ROOT / f"tests/api/{name}.cu"
    program = build(tmp_path, source, "-w", "-lcuda")
    for case in CASE.findall(source.read_text()):
        result = crosswarp("run", program, case)
        assert (result.returncode, result.stderr) == (0, ""), case


def test_run_rebuilds_when_a_header_of_the_device_changes(tmp_path):
    source = tmp_path / "two words $x.cu"
    source.write_text(
        '#include <cstdio>\n#ifdef __CUDA_ARCH__\n#include "n.h"\n#else\n#define N 0\n#endif\n'
        '__global__ void k() { printf("%d\\n", N + M); }\n'
        "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    )
    for number in (1, 20):
        (tmp_path / "n.h").write_text(f"#define N {number}\n")
        env = {"CROSSWARP_CACHE": tmp_path / "cache"}
        result = crosswarp("run", "--compiler=clang", "-DM=3", source, env=env)
        assert result.stdout == f"{number + 3}\n", result.stderr


def test_separate_objects(tmp_path):
    folder = ROOT / "tests/execution/linking"
    result = crosswarp("cc", "--compiler", "clang", "-dc", *folder.glob("*.cu"), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    program = build(tmp_path, tmp_path / "main.o", tmp_path / "library.o")
    run_case(program, "variables_are_shared_or_private_as_declared", "cpu")
    assert "library_kernel" in crosswarp("inspect", program).stdout


def test_check_names_the_callers_line(tmp_path):
    source = tmp_path / "bug.cu"
    source.write_text(
        "__global__ void k(int *p)\n{\n    atomicAdd(p + threadIdx.x, 1);\n}\n"
        "int main() { int *p; cudaMalloc(&p, 8); cudaMemset(p, 0, 8); k<<<1, 3>>>(p); }\n"
    )
    result = crosswarp("check", "--compiler", "clang", source)
    assert result.returncode == 1 and "bug.cu:3" in result.stderr


def test_the_driver_api_runs_translated_ptx(tmp_path):
    ptx = tmp_path / "add.ptx"
    (tmp_path / "add.cu").write_text(
        'extern "C" __global__ void add(int *p) { p[threadIdx.x] += 2; }'
    )
    crosswarp("translate", "--compiler", "clang", "--to", "ptx", tmp_path / "add.cu", "-o", ptx)
    assert run_program(build(tmp_path, HERE / "driver.c", "-lcuda"), ptx).stdout == "7 7 5\n"


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [
        ("#include <thrust/sort.h>", [], "no header 'thrust/sort.h'.*set CUDA_HOME"),
        ("__global__ void k() { k<<<1, 1>>>(); }", [], "needs -rdc=true"),
        ("", ["-cubin"], "no flag '-cubin'.*set CUDA_HOME"),
        ("", ["--compiler", "gcc"], "choose nvcc or clang"),
    ],
)
def test_what_clang_lacks(tmp_path, text, flags, advice):
    (tmp_path / "a.cu").write_text(text)
    result = crosswarp("cc", "--compiler", "clang", *flags, "a.cu", cwd=tmp_path)
    assert result.returncode != 0 and re.search(advice, result.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["a.cu"]


def test_the_examples(tmp_path):
    assert "100000 of 100000" in run_program(build(tmp_path, EXAMPLE)).stdout
    for target in ("web", "rust", "hsaco"):
        source = ROOT / "examples/web/spheres.cu"
        result = crosswarp(
            "translate", "--compiler", "clang", "--to", target, source, "-o", tmp_path / target
        )
        assert result.returncode == 0, result.stderr

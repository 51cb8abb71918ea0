"""Every way to build a program against the libraries, and programs whose device code is bad."""

import sys
from pathlib import Path

import pytest

from support import LIBRARY_DIR, ROOT, run, succeed

SOURCE = Path(__file__).parent / "saxpy.cu"
SUM = sum(3 * i + 1 for i in range(1000))
DROP_IN_DIR = LIBRARY_DIR / "crosswarp"
CLANG = ["clang++-19", "-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-path=absent", "-O2"]
CLANG += ["--cuda-gpu-arch=sm_80", "-Wall", "-Werror", "-Wno-unknown-cuda-version"]
CLANG += ["-I", ROOT / "include", SOURCE]


def assert_computes(result):
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{SUM}\n", "")


@pytest.mark.parametrize(
    "flags", [[], ["-arch=sm_80", "-rdc=true"]], ids=["plain", "separate compilation"]
)
def test_shared_library(build_cuda, run_program, device, flags):
    program = build_cuda(SOURCE, *flags)
    assert "libcudart" not in succeed("readelf", "-d", program)
    assert_computes(run_program(program, device=device))


def test_static_library(run_nvcc, run_program, device):
    program = run_nvcc(SOURCE, "-arch=compute_80", "-cudart=none", LIBRARY_DIR / "libptxrt.a")
    needed = succeed("readelf", "-d", program)
    assert not any(name in needed for name in ("crosswarp", "ptxrt", "zstd", "lz4"))
    assert_computes(run_program(program, device=device, env={"LD_LIBRARY_PATH": None}))


@pytest.fixture(scope="module")
def plugin(run_nvcc):
    """A library that is linked to NVIDIA's shared runtime."""
    flags = ["-arch=compute_80", "-cudart=shared", "-shared", "-Xcompiler", "-fPIC"]
    return run_nvcc(SOURCE, *flags, suffix=".so")


def run_python(script, *arguments, device=None):
    env = {"CROSSWARP_DEVICE": device, "LD_LIBRARY_PATH": DROP_IN_DIR}
    return run(sys.executable, "-c", f"import ctypes, sys\n{script}", *arguments, env=env)


def test_a_library_can_be_unloaded_and_loaded_again(plugin, device):
    script = """
for _ in range(3):
    library = ctypes.CDLL(sys.argv[1])
    print(library.sum_on_device())
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(library._handle))
"""
    result = run_python(script, plugin, device=device)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{SUM}\n" * 3, "")


def test_both_shared_libraries_have_one_core():
    script = """
ours, drop_in = map(ctypes.CDLL, sys.argv[1:])
pointer = ctypes.c_void_p()
print(ours.cudaMalloc(ctypes.byref(pointer), ctypes.c_size_t(4)), drop_in.cudaFree(pointer))
print(ours.cudaFree(pointer), drop_in.cudaGetLastError())
"""
    result = run_python(script, LIBRARY_DIR / "libptxrt.so", DROP_IN_DIR / "libcudart.so.13")
    assert result.stdout == "0 0\n1 1\n", result.stderr


def test_the_static_library_refuses_a_second_core(tmp_path):
    private = tmp_path / "private.so"
    archive = LIBRARY_DIR / "libptxrt.a"
    succeed("cc", "-shared", "-Wl,-Bsymbolic,-u,cudaSetDevice", archive, "-lm", "-o", private)
    script = """
shared = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
print(shared.cudaSetDevice(0), ctypes.CDLL(sys.argv[2]).cudaSetDevice(0))
"""
    result = run_python(script, LIBRARY_DIR / "libptxrt.so", private)
    assert result.stdout == "0 3\n"
    assert "-lptxrt" in result.stderr


@pytest.fixture(scope="module")
def clang_ptx():
    return succeed(*CLANG, "--cuda-device-only", "--cuda-feature=+ptx78", "-S", "-o", "-")


def build_with_clang(folder, image, *flags):
    (folder / "image").write_bytes(image + b"\0")
    embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", folder / "image"]
    succeed(*CLANG, "--cuda-host-only", *flags, *embed, "-c", "-o", folder / "app.o")
    succeed("clang++-19", folder / "app.o", "-L", LIBRARY_DIR, "-lptxrt", "-o", folder / "app")
    return folder / "app"


@pytest.mark.parametrize(
    ("flags", "launch_call"),
    [([], "cudaSetupArgument"), (["-Xclang", "-target-sdk-version=12.0"], "cudaLaunchKernel")],
)
def test_clang_with_no_nvidia_file(clang_ptx, run_program, device, tmp_path, flags, launch_call):
    program = build_with_clang(tmp_path, clang_ptx.encode(), *flags)
    assert launch_call in succeed("nm", "-D", program)
    assert_computes(run_program(program, device=device))


def test_bad_ptx_gives_a_located_diagnostic(clang_ptx, run_program, device, tmp_path):
    line = clang_ptx[: clang_ptx.index("ret;")].count("\n") + 1
    program = build_with_clang(tmp_path, clang_ptx.replace("ret;", "retire;").encode())
    result = run_program(program, device=device)
    assert (result.returncode, result.stdout) == (0, "-218\n")
    assert result.stderr.startswith(f"{program}:{line}:")
    assert "retire" in result.stderr


def test_a_damaged_fat_binary_is_reported_once(run_program, tmp_path):
    container = bytes.fromhex("50ed55ba 0100 1000 4000000000000000") + b"\xff" * 64
    result = run_program(build_with_clang(tmp_path, container))
    assert (result.returncode, result.stdout) == (0, "-200\n")
    assert result.stderr.count("error:") == 1


def test_a_program_without_ptx_is_told_the_flag(build_cuda, run_program):
    result = run_program(build_cuda(SOURCE, "-gencode", "arch=compute_80,code=sm_80"))
    assert (result.returncode, result.stdout) == (0, "-209\n")
    assert "compute_80" in result.stderr

"""The inputs that the command-line tests share."""

from pathlib import Path

from support import run_nvcc

PROBE = Path(__file__).parent / "programs/probe.cu"
PROBE_OUTPUT = f"{2 * 3 * sum(i * (1, 2, 3)[i % 3] + 5 for i in range(24))}\n"

PTX_HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
# Its second kernel has an instruction that does not exist, on line 6.
HALF_GOOD_PTX = PTX_HEADER + ".entry good() { ret; }\n.entry bad() {\n  frobnicate.u32;\n}\n"

# Prints VALUE as a kernel sees it.
PRINT_VALUE = """
#include <cstdio>
__global__ void show() { printf("%d\\n", VALUE); }
int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }
"""


def probe_object() -> Path:
    """Tests link this in their several ways, which is quicker than compiling again."""
    return run_nvcc(PROBE, "-c", "-arch=sm_80", suffix=".o")


def probe_for_nvidia(*flags: object) -> Path:
    return run_nvcc(probe_object(), "-arch=sm_80", *flags)


def probe_without_ptx() -> Path:
    return run_nvcc(PROBE, "-cudart=shared", "-gencode", "arch=compute_80,code=sm_80")


def assert_prints(result, output: str, status: int = 0) -> None:
    assert (result.returncode, result.stdout, result.stderr) == (status, output, ""), result


def assert_fails(result, status: int, *fragments: str) -> None:
    assert (result.returncode, result.stdout) == (status, ""), result
    for fragment in fragments:
        assert fragment in result.stderr, result

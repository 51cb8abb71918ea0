"""cuBLAS and cuRAND in a program, their symbols, and the rest of what applications ask for."""

import re
from pathlib import Path

import pytest

from support import BUILD_DIR, LIBRARY_DIR, ROOT, build_cuda, crosswarp, run, run_nvcc, run_program

SOURCE = Path(__file__).with_name("ordering.cu")
DROP_IN = LIBRARY_DIR / "crosswarp"
CASES = re.findall(r"^CASE\((\w+)\)", SOURCE.read_text(), re.MULTILINE)
COMPLAINTS = {
    "faulty_a_vector_that_is_too_short": "cublasSscal_v2 would write 44 bytes",
    "faulty_a_call_that_is_missing": "cublasSrotmg_v2 is not implemented",
}


@pytest.fixture(scope="module")
def program():
    return build_cuda(
        SOURCE, "-L", DROP_IN, "-lcublas", "-lcurand", "-Xlinker", f"-rpath={DROP_IN}"
    )


@pytest.mark.parametrize("case", CASES)
def test_case(program, case, device):
    result = run_program(program, case, device=device)
    assert result.returncode == 0, result.stderr
    assert COMPLAINTS[case] in result.stderr if case in COMPLAINTS else not result.stderr


@pytest.mark.parametrize(
    ("build", "variable"),
    [("serial", "LD_LIBRARY_PATH"), ("pthread", "LD_LIBRARY_PATH"), ("pthread", "LD_PRELOAD")],
)
def test_any_openblas_gives_right_sums_on_many_threads(program, build, variable):
    """The serial build has no locks. A preloaded one stands for the program's own."""
    [library] = Path("/usr/lib").glob(f"*/openblas-{build}/libopenblas.so.0")
    env = {variable: library if variable == "LD_PRELOAD" else library.parent}
    result = run_program(program, "a_batch_of_many_small_products", env=env)
    assert result.returncode == 0, result.stderr


def test_the_checker_knows_what_they_write(program):
    result = crosswarp("check", "--skip", "leak", program, CASES[0])
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("library", "headers"),
    [
        ("cublas.so.12", ["cublas_v2.h", "cublasXt.h"]),
        ("cublas.so.13", ["cublas.h"]),
        ("cublasLt.so.13", ["cublasLt.h"]),
        ("curand.so.10", ["curand.h"]),
    ],
)
def test_every_function_of_the_header_is_there(cuda_home, library, headers):
    source = "".join(f"#include <{header}>\n" for header in headers)
    text = run("cc", "-E", "-P", f"-I{cuda_home}/include", "-", input=source).stdout
    prefix = library.partition(".")[0]
    declared = set(re.findall(rf"(?<!return)[\s*]({prefix}[A-Z]\w+)\s*\([^()]*\)\s*;", text))
    exported = re.findall(
        rf"(\w+)@@lib{library}", run("nm", "-D", DROP_IN / f"lib{library}").stdout
    )
    assert len(declared) > 20
    assert declared <= set(exported)


def test_nvidia_smi():
    script = """
        nvidia-smi --query-gpu=compute_cap --format=csv
        nvidia-smi -L
        nvidia-smi -i 1 --query-gpu=index,name --format=csv,noheader
    """
    env = {"CROSSWARP_ARCH": "sm_86", "CROSSWARP_DEVICE_COUNT": 2}
    lines = crosswarp("run", "sh", "-c", script, env=env).stdout.splitlines()
    assert lines[:3] == ["compute_cap", "8.6", "8.6"]
    assert lines[4].startswith("GPU 1: Crosswarp") and lines[5:] == ["1, Crosswarp"]
    result = crosswarp("run", "nvidia-smi", "--query-gpu=fan.speed", "--format=csv")
    assert (result.returncode, result.stdout) == (2, "") and "'fan.speed'" in result.stderr


def test_a_cubin_that_is_made_under_run_loads(tmp_path):
    (tmp_path / "put.cu").write_text(
        'extern "C" __global__ void put(int value, int *out) { *out = value; }'
    )
    made = crosswarp("run", "nvcc", "--cubin", "-arch", "sm_80", "put.cu", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    driver = build_cuda(
        ROOT / "tests/api/driver.cu", "-L", DROP_IN, "-lcuda", "-Xlinker", f"-rpath={DROP_IN}"
    )
    assert (
        run_program(driver, "module_file", env={"MODULE": tmp_path / "put.cubin"}).returncode == 0
    )
    plain = run_nvcc(tmp_path / "put.cu", "-cubin", suffix=".cubin")
    assert "no PTX" in run_program(driver, "module_file", env={"MODULE": plain}).stderr


def test_the_mpi_example_gives_one_answer(tmp_path):
    program = tmp_path / "halo"
    flags = run("pkg-config", "--cflags-only-I", "--libs", "ompi-c").stdout.split()
    built = crosswarp("cc", ROOT / "examples/halo_exchange.cu", *flags, "-o", program)
    assert built.returncode == 0, built.stderr
    start = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n"]
    one, two = (run(*start, ranks, BUILD_DIR / "bin/crosswarp", "run", program) for ranks in (1, 2))
    assert (one.returncode, two.returncode) == (0, 0), one.stderr + two.stderr
    assert one.stdout == two.stdout and "checksum" in one.stdout
    cores = [int(re.search(r"(\d+) multiprocessor", each.stderr)[1]) for each in (one, two)]
    assert cores[1] == max(cores[0] // 2, 1)

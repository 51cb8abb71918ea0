"""When the system fails, the result is an error or the right answer."""

import itertools
from pathlib import Path

import pytest

from support import BUILD_DIR, ROOT, build_cuda, crosswarp, run_nvcc, run_program

TOUR = Path(__file__).with_name("tour.cu")
ANSWER = f"{3 * 16 * (0 + 1 + 3 + 6 + 4 * 5)}\n"
FAULTY = {"LD_PRELOAD": BUILD_DIR / "tests/hardening/libfaulty_system.so"}


def fail_each_allocation(attempt):
    """Yields each result in which a failure came about, and its number."""
    for number in itertools.count(1):
        result = attempt(FAULTY | {"FAIL_ALLOCATION": number})
        if "[failed]" not in result.stderr:
            assert result.returncode == 0, result.stderr
            assert number > 10
            return
        yield result, number


def test_allocations_of_the_runtime(device):
    program = build_cuda(TOUR)
    assert run_program(program, device=device).stdout == ANSWER
    for result, number in fail_each_allocation(
        lambda env: run_program(program, device=device, env=env, timeout=30)
    ):
        is_error = result.returncode == 3 and "cudaError" in result.stderr
        assert is_error or (result.returncode, result.stdout) == (0, ANSWER), (number, result)


def test_allocations_while_compiling(tmp_path):
    program = build_cuda(TOUR)
    for result, number in fail_each_allocation(
        lambda env: run_program(
            program,
            env=env | {"CROSSWARP_CACHE": tmp_path / str(env["FAIL_ALLOCATION"])},
            timeout=30,
        )
    ):
        assert result.returncode == 3 or result.stdout == ANSWER, (number, result)


@pytest.mark.parametrize("job", ["inspect", "ir", "wgsl", "python"])
def test_allocations_of_the_command(job, tmp_path):
    ptx = run_nvcc(ROOT / "examples/vector_add.cu", "-ptx", suffix=".ptx")
    arguments = {
        "inspect": ["inspect", "--json", ptx],
        "ir": ["translate", "--to", "ir", ptx],
        "wgsl": ["translate", "--to", "wgsl", ptx],
        "python": ["translate", "--to", "cuda", ROOT / "tests/python/dialect.py"],
    }[job]
    right = crosswarp(*arguments)
    assert right.returncode == 0, right.stderr
    for result, number in fail_each_allocation(lambda env: crosswarp(*arguments, env=env)):
        is_error = result.returncode == 1 and "error: " in result.stderr
        # The dynamic loader ends the process itself if it runs out while it loads the demangler.
        is_error |= result.returncode == 127 and result.stderr.endswith("out of memory\n")
        assert is_error or (result.returncode, result.stdout) == (0, right.stdout), (number, result)


def test_a_full_cache(tmp_path):
    program = build_cuda(TOUR)
    env = {"CROSSWARP_CACHE": tmp_path}
    result = run_program(program, env=env | FAULTY | {"FULL_FOLDER": tmp_path})
    assert (result.stdout, result.stderr) == (ANSWER, "")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]
    assert run_program(program, env=env).stdout == ANSWER


def test_a_home_that_cannot_be_written():
    env = {"CROSSWARP_CACHE": None, "XDG_CACHE_HOME": None, "HOME": "/proc"}
    assert crosswarp("run", TOUR, env=env).stdout == ANSWER


def test_a_truncated_cache(tmp_path):
    env = {"CROSSWARP_CACHE": tmp_path}
    assert crosswarp("run", TOUR, env=env).stdout == ANSWER
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert crosswarp("run", TOUR, env=env).stdout == ANSWER

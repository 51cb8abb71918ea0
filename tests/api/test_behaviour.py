"""Runs the cases in this folder's CUDA programs, which are built with NVIDIA's headers."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAMS = {
    "launches": [],
    "memory": [],
    "per_thread": ["--default-stream", "per-thread"],
    "services": [],
    "streams": [],
}
CASES = [
    (program, case)
    for program in PROGRAMS
    for case in re.findall(r"^CASE\((\w+)\)", (HERE / f"{program}.cu").read_text(), re.MULTILINE)
]


@pytest.fixture
def run_case(build_cuda, run_program, device):
    def run(program, case, device=device):
        path = build_cuda(HERE / f"{program}.cu", *PROGRAMS[program])
        result = run_program(path, case, device=device, timeout=120)
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.mark.parametrize(("program", "case"), CASES)
def test_case(run_case, program, case):
    result = run_case(program, case)
    assert (result.stdout, result.stderr) == ("", "")


def test_a_missing_function_names_itself_once(run_case):
    result = run_case("launches", "missing_function")
    assert result.stderr == "crosswarp: cudaIpcGetMemHandle is not implemented\n"


def test_an_unknown_device_is_explained(run_case, device):
    (line,) = run_case("launches", "unknown_device", device="abacus").stderr.splitlines()
    assert all(word in line for word in ("CROSSWARP_DEVICE", "abacus", device))


def test_exit_finishes_pending_work_before_static_destructors(run_case):
    assert run_case("streams", "exit_with_pending_work").stdout == "goodbye\nfreed\n"


def test_a_child_of_fork_is_refused_once(run_case):
    (line,) = run_case("streams", "forked_child").stderr.splitlines()
    assert "fork" in line


def test_printf_formats_as_the_host_does(run_case):
    output = run_case("services", "formats").stdout
    on_host, on_device = output.removeprefix("host\n").split("device\n")
    assert on_device == on_host
    assert on_host.count("\n") == 7


def test_printf_keeps_every_line_whole(run_case):
    expected = [f"block {b} thread {t} end" for b in range(40) for t in range(50)]
    assert sorted(run_case("services", "many_lines").stdout.splitlines()) == sorted(expected)


def test_printf_leaves_unknown_conversions(run_case):
    assert run_case("services", "odd_formats").stdout == "(null) %n %y 2 %"


@pytest.mark.parametrize(
    ("case", "kernel"),
    [
        ("null_address", "store"),
        ("null_address_with_signals_blocked", "store"),
        ("wild_address", "store"),
        ("past_a_large_allocation", "store"),
        ("wild_format", "print_with"),
        ("wild_string", "print_with"),
        ("wild_free", "release"),
        ("trapped", "trap"),
    ],
)
def test_a_fault_is_sticky_and_names_its_kernel(run_case, case, kernel):
    result = run_case("services", case)
    assert result.stdout == ""
    assert result.stderr.count("error:") == 1
    assert kernel in result.stderr


def test_a_failed_assertion_prints_cudas_message(run_case):
    source = HERE.resolve() / "services.cu"
    line = source.read_text().splitlines().index("    assert(threadIdx.x < limit);") + 1
    assert run_case("services", "failed_assertion").stderr == (
        f"{source}:{line}: void require_small(int): block: [0,0,0], thread: [5,0,0] "
        "Assertion `threadIdx.x < limit` failed.\n"
    )


def test_a_bad_tuning_setting_is_named(build_cuda, run_program):
    program = build_cuda(HERE / "saxpy.cu")
    result = run_program(program, device="cpu", env={"CROSSWARP_TUNING": "fast"})
    assert "CROSSWARP_TUNING is 'fast'" in result.stderr


def test_it_runs_under_a_limit_on_address_space(build_cuda, run_program, device):
    program = build_cuda(HERE / "saxpy.cu")
    result = run_program("prlimit", f"--as={2 << 30}", program, device=device)
    assert result.returncode == 0, result.stderr

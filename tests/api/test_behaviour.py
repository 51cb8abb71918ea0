"""Runs the cases in this folder's CUDA programs, which are built with NVIDIA's headers."""

import re
from pathlib import Path

import pytest

from support import LIBRARY_DIR

HERE = Path(__file__).parent
DROP_IN = LIBRARY_DIR / "crosswarp"
PROGRAMS = {
    "captures": [],
    "devices": ["-Wno-deprecated-declarations"],
    "driver": ["-L", DROP_IN, "-lcuda", "-Xlinker", f"-rpath={DROP_IN}"],
    "graphs": [],
    "launches": [],
    "memory": [],
    "per_thread": ["--default-stream", "per-thread"],
    "services": [],
    "streams": [],
}


def cases_of(program):
    return re.findall(r"^CASE\((\w+)\)", (HERE / f"{program}.cu").read_text(), re.MULTILINE)


CASES = [(program, case) for program in PROGRAMS for case in cases_of(program)]


@pytest.fixture
def run_case(build_cuda, run_program, device):
    def run(program, case, device=device, env=None):
        path = build_cuda(HERE / f"{program}.cu", *PROGRAMS[program])
        result = run_program(path, case, device=device, env=env, timeout=120)
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.mark.parametrize(("program", "case"), CASES)
def test_case(run_case, program, case):
    result = run_case(program, case)
    assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("case", cases_of("version_12"))
def test_a_program_of_nvcc_12(run_nvcc, cuda_12_home, crosswarp, device, case):
    flags = ["-cudart=shared", "-w", "-Xlinker", f"-rpath={cuda_12_home}/lib"]
    program = run_nvcc(HERE / "version_12.cu", *flags, home=cuda_12_home)
    result = crosswarp("run", "--device", device, program, case)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("kind", ["ptx", "fatbin"])
def test_a_module_loads_from_a_file(run_case, run_nvcc, kind):
    source = 'extern "C" __global__ void put(int value, int *out) { *out = value; }'
    run_case("driver", "module_file", env={"MODULE": run_nvcc(source, f"-{kind}")})


def test_the_error_log_has_the_place(run_case):
    assert run_case("driver", "bad_ptx").stdout.startswith("<module>:4:8: error: ")


def test_a_graph_prints_as_dot(run_case):
    text = run_case("graphs", "dot").stdout
    labels = dict(re.findall(r'(\w+) \[label="(\d): kernel\\n\w*append', text))
    assert [(labels[a], labels[b]) for a, b in re.findall(r"(\w+) -> (\w+);", text)] == [("0", "1")]


def test_a_fault_names_its_kernel_among_fused_ones(run_case):
    assert "trap_at_end" in run_case("captures", "fused_fault").stderr


def test_the_vm_refuses_a_peer_without_access(run_case):
    assert "count_into" in run_case("devices", "peer_without_access", device="vm").stderr


def test_an_unknown_architecture_is_explained(run_case):
    assert "CROSSWARP_ARCH is 'sm_12'" in run_case("devices", "unknown_architecture").stderr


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

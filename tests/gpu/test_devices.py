"""Unmodified programs on the hip and cuda devices, against the stand-ins."""

from pathlib import Path

import pytest

import support
from gpu.tools import BOTH_WAVES, stand_in
from support import build_cuda, crosswarp, run_program
from support.cases import FOLDER, each_case, run_case

GPU_DEVICES = ("hip", "cuda")
API = support.ROOT / "tests/api"

QUICK_CASES = {
    "algorithms-histogram",
    "barriers-count_and_or",
    "barriers-named_barriers_with_arrive",
    "barriers-unaligned_barrier_in_both_arms",
    "barriers-in_recursive_and_indirect_callees",
    "heap-new_and_delete",
    "progress-spin_lock_among_siblings",
    "warps-lanes_meet_in_different_trips",
    "warps-shuffle_widths",
}
# A part of a case's name, and why the hip device or its stand-in cannot pass it.
BEYOND_HIP = {
    "children-": "dynamic parallelism is not implemented",
    "dynamic_shared_memory": "AMD's GPUs have 64 KiB",
    "generic_pointers": "isspacep.const is always false",
    "deadlock-": "a GPU hangs",
    "libraries-": "the stand-in is too slow",
    "word_indexes_wrap": "the stand-in has too little memory",
    **dict.fromkeys(
        (
            "faults-null",
            "faults-wild",
            "faults-non_canonical",
            "faults-far",
            "faults-fault_ends",
            "a_surface_traps",
        ),
        "a bad address ends the process",
    ),
    "faults-misaligned": "AMD's GPUs allow it",
}


def hip_cases():
    for case in each_case():
        if not any(part in case.id for part in BEYOND_HIP):
            for gpu in BOTH_WAVES:
                is_quick = case.id in QUICK_CASES and gpu == "gfx90a"
                marks = [] if is_quick else [pytest.mark.amd_full]
                yield pytest.param(*case.values, gpu, id=f"{case.id}-{gpu}", marks=marks)


@pytest.mark.parametrize(("source", "flags", "name", "gpu"), list(hip_cases()))
def test_case_on_hip(source, flags, name, gpu):
    assert run_case(build_cuda(source, *flags), name, "hip", stand_in(gpu)).stdout == ""


@pytest.mark.parametrize(
    ("source", "flags", "name"),
    [case for case in each_case() if case.id.startswith(("main-linked", "faults-", "groups-"))],
)
def test_case_on_cuda(source, flags, name):
    run_case(build_cuda(source, *flags), name, "cuda", stand_in())


@pytest.mark.parametrize("device", GPU_DEVICES)
@pytest.mark.parametrize(
    "name",
    [
        "pitched_copies_leave_the_padding",
        "volumes",
        "kernels_reach_pinned_managed_and_registered_memory",
        "variables",
        "reset_starts_afresh",
    ],
)
def test_memory(device, name):
    assert run_case(build_cuda(API / "memory.cu"), name, device, stand_in()).stderr == ""


@pytest.mark.parametrize("device", GPU_DEVICES)
def test_the_gpus_memory_is_the_limit(device):
    program = build_cuda("""
        int main() {
            size_t unused, total;
            void *memory;
            return cudaMemGetInfo(&unused, &total) || total != 1 << 30 || unused != 1 << 29 ||
                   cudaMalloc(&memory, total + 1) != cudaErrorMemoryAllocation ||
                   cudaMalloc(&memory, 1);
        }
    """)
    assert run_program(program, device=device, env=stand_in()).returncode == 0


def test_printf_on_hip():
    result = run_case(build_cuda(FOLDER / "printing.cu"), "formats", "hip", stand_in())
    assert result.stdout == (FOLDER / "printing.txt").read_text()


def test_an_assertion_on_hip_has_the_vms_message():
    program = build_cuda(FOLDER / "programs/faults.cu")
    expected = run_case(program, "failed_assertion", "vm").stderr
    assert "Assertion" in expected
    assert run_case(program, "failed_assertion", "hip", stand_in("gfx1100")).stderr == expected


@pytest.mark.parametrize("device", GPU_DEVICES)
def test_a_program_for_nvidias_runtime_runs(device):
    """Our own libcuda.so.1 is then loaded too, and must not pass for NVIDIA's."""
    program = support.run_nvcc(support.ROOT / "examples/vector_add.cu", "-cudart=shared")
    expected = crosswarp("run", "--device=vm", program)
    result = crosswarp("run", "--device", device, program, env=stand_in())
    assert (result.returncode, result.stdout, result.stderr) == (0, expected.stdout, "")


@pytest.mark.parametrize(
    ("device", "env", "message"),
    [
        ("hip", stand_in(""), "AMD's HIP runtime could not find a GPU: hipErrorNoDevice"),
        ("hip", stand_in("gfx803"), "the AMD architecture is 'gfx803', but must be one of"),
        ("cuda", stand_in(""), "NVIDIA's driver could not find a GPU: CUDA_ERROR_NO_DEVICE"),
    ],
)
def test_a_missing_gpu_is_explained(device, env, message):
    program = build_cuda(support.ROOT / "examples/vector_add.cu")
    for result in (
        crosswarp("run", "--device", device, program, env=env),
        run_program(program, device=device, env=env),
    ):
        assert result.returncode == 1
        assert message in result.stderr


@pytest.mark.parametrize(("device", "library"), [("hip", "libamdhip64"), ("cuda", "libcuda.so.1")])
def test_a_missing_library_is_explained(device, library):
    if library in support.run("/sbin/ldconfig", "-p").stdout or (
        device == "hip" and Path("/opt/rocm").exists()
    ):
        pytest.skip(f"this machine has a real {library}")
    ours_first = {"LD_LIBRARY_PATH": support.LIBRARY_DIR / "crosswarp", "ROCM_PATH": None}
    result = crosswarp("run", "--device", device, "true", env=ours_first)
    assert result.returncode == 1
    assert "cannot find" in result.stderr and library in result.stderr


def test_the_drivers_log_is_shown():
    program = build_cuda("""
        extern "C" __global__ void stand_in_refuses() {}
        int main() {
            stand_in_refuses<<<1, 1>>>();
            return cudaGetLastError() != cudaErrorInvalidPtx;
        }
    """)
    result = run_program(program, device="cuda", env=stand_in())
    assert result.returncode == 0
    assert "the stand-in's log" in result.stderr


def test_doctor_tries_each_gpu():
    lines = crosswarp("doctor", env=stand_in()).stdout.splitlines()
    assert [line.split()[:3] for line in lines[-2:]] == [
        ["ok", "device", name] for name in GPU_DEVICES
    ]

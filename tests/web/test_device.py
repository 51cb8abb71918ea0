"""The webgpu device's memory and limits."""

import pytest

import support
from support import build_cuda, crosswarp, run_program
from support.cases import run_case

PROGRAM = support.ROOT / "tests/web/programs/device.cu"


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
def test_memory(name):
    assert run_case(build_cuda(support.ROOT / "tests/api/memory.cu"), name, "webgpu").stderr == ""


@pytest.mark.parametrize(
    "name", ["grids_beyond_the_dispatch_limit", "memory_beyond_one_binding", "copies_of_odd_bytes"]
)
def test_limits_are_hidden(name):
    assert run_case(build_cuda(PROGRAM), name, "webgpu").stderr == ""


def test_a_missing_driver_is_explained(tmp_path):
    env = {"VK_DRIVER_FILES": tmp_path / "none.json", "VK_ADD_DRIVER_FILES": None}
    program = build_cuda(support.ROOT / "examples/vector_add.cu")
    for result in (
        crosswarp("run", "--device=webgpu", program, env=env),
        run_program(program, device="webgpu", env=env),
    ):
        assert result.returncode == 1
        assert "cannot find a Vulkan driver" in result.stderr

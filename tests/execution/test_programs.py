"""Builds the self-checking CUDA programs in this folder, and runs each case on each device.

Expected values come from the PTX ISA and from the host, never from Crosswarp. The programs are
written to pass on a GPU too (deadlock.cu aside), but have not been run on one. To add a case, add
it to a program: every file in instructions/ and programs/ is picked up.
"""

import pytest

from support import build_cuda
from support.cases import FOLDER, each_case, run_case


@pytest.mark.parametrize(("source", "flags", "name"), list(each_case()))
def test_case(device, source, flags, name):
    assert run_case(build_cuda(source, *flags), name, device).stdout == ""


@pytest.mark.parametrize(("source", "flags", "name"), list(each_case()))
def test_case_with_quick_code(source, flags, name, tmp_path):
    """With the default settings, and no optimised code in the cache."""
    env = {"CROSSWARP_TUNING": None, "CROSSWARP_CACHE": tmp_path}
    assert run_case(build_cuda(source, *flags), name, "cpu", env).stdout == ""


def test_printf_text(device):
    result = run_case(build_cuda(FOLDER / "printing.cu"), "formats", device)
    assert result.stdout == (FOLDER / "printing.txt").read_text()


def test_assertion_message(device):
    source = FOLDER / "programs/faults.cu"
    condition = "thread_in_grid() != culprit"
    line = source.read_text().splitlines().index(f"    assert({condition});") + 1
    result = run_case(build_cuda(source), "failed_assertion", device)
    assert [text for text in result.stderr.splitlines() if "Assertion" in text] == [
        f"{source}:{line}: void check_thread(int): block: [2,0,0], thread: [3,5,0] "
        f"Assertion `{condition}` failed."
    ]


def gencode(version, code="compute"):
    return f"-gencode=arch=compute_{version},code={code}_{version}"


@pytest.mark.parametrize(
    ("architecture", "flags"),
    [
        pytest.param(800, ["-no-compress"], id="plain"),
        pytest.param(800, ["--compress-mode=speed"], id="lz4"),
        pytest.param(750, ["-arch=sm_75"], id="machine-code-and-older-ptx"),
        pytest.param(
            800, [gencode(75), gencode(90), gencode(80), gencode(86, "sm")], id="several-images"
        ),
    ],
)
def test_fat_binary(device, architecture, flags):
    program = build_cuda(FOLDER / "images.cu", f"-DEXPECTED_ARCHITECTURE={architecture}", *flags)
    run_case(program, "right_image_runs", device)

"""A kernel that can never finish ends with a message. One that only waits is left alone."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import ROOT, build_cuda, run_program

DEADLOCKS = {"lock": True, "two_streams": True}
WAITS = {"host": False, "thread": False, "counting": False, "clock": False}


def test_spinning(device):
    program = build_cuda(Path(__file__).with_name("spinning.cu"))
    fates = DEADLOCKS | WAITS
    with ThreadPoolExecutor(len(fates)) as pool:
        results = pool.map(
            lambda fate: run_program(program, fate, device=device, timeout=90), fates
        )
    for (fate, is_deadlock), result in zip(fates.items(), results, strict=True):
        assert result.returncode == is_deadlock, (fate, result.stderr)
        assert ("error: deadlock: a loop waits" in result.stderr) == is_deadlock, fate


def test_unbounded_recursion(device):
    program = build_cuda(ROOT / "tests/execution/programs/faults.cu")
    assert "stack overflow" in run_program(program, "unbounded_recursion", device=device).stderr

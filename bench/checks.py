"""The speed of the vm on one core, and what `crosswarp check` adds to it."""

import os
import re
import tempfile
import time
from pathlib import Path

from contenders import CROSSWARP, PROGRAMS, SOURCES, execute, make
from table import print_cells, print_heading, ratio

SOURCE = SOURCES / "checked.cu"
KERNELS = ["arithmetic", "global_loads", "shared_tiles", "atomics"]
PLAIN = ["crosswarp", "run", "--device", "vm"]
CHECKED = ["crosswarp", "check", "--only", "all"]


def instructions_in_loop(ptx: str, kernel: str) -> int:
    body = ptx.split(f".entry {kernel}(")[1].split(".entry")[0]
    (loop,) = re.findall(r"^(\$\w+):$(.*? bra\s+\1;)", body, re.MULTILINE | re.DOTALL)
    return len(re.findall(r"^\s*[@a-z].*;$", loop[1], re.MULTILINE))


def launch(tool: list[str], program: Path, kernel: str) -> tuple[float, int]:
    core = str(max(os.sched_getaffinity(0)))
    seconds, turns = execute(["taskset", "-c", core, *tool, program, kernel]).split()
    return float(seconds), int(turns)


def check_vector_add(program: Path) -> tuple[float, float]:
    """Seconds from start to exit, and the megabytes of the largest process."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        execute(["time", "-f", "%M", "-o", report.name, *CHECKED, program, "vector_add"])
        return time.perf_counter() - start, int(report.read()) / 1000


def study_checks(rounds: int, _seconds: float) -> None:
    program = make(PROGRAMS / "checked", [*CROSSWARP.compiler, SOURCE, *CROSSWARP.flags], [SOURCE])
    ptx = execute(["crosswarp", "translate", "--to", "ptx", SOURCE])
    rows = {}
    for kernel in KERNELS:
        turns = [
            (launch(PLAIN, program, kernel), launch(CHECKED, program, kernel))
            for _ in range(rounds)
        ]
        (plain, count), (checked, _) = map(min, zip(*turns, strict=True))
        millions = count * instructions_in_loop(ptx, kernel) / 1e6
        rows[kernel] = [
            f"{millions / plain:.0f}",
            f"{millions / checked:.0f}",
            ratio(checked / plain),
        ]
    seconds, megabytes = min(check_vector_add(program) for _ in range(rounds))
    print_heading("million instructions a second", ["vm", "checked", "cost"])
    for kernel, cells in rows.items():
        print_cells(kernel, cells)
    print_heading("checked", ["seconds", "peak MB"])
    print_cells("vector_add", [f"{seconds:.2f}", f"{megabytes:.0f}"])

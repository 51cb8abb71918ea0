"""Breaks one optimisation at a time, in a copy of the source, and expects the fuzzer to notice.

The fuzzer gets the kernels that `./dev test` gives it, and no more.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SLICE = ["--device", "cpu", "--count", "300"]


class Mutant(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str


SIMD = "src/targets/simd/"
MUTANTS = [
    Mutant(
        "indexes never wrap",
        SIMD + "emit_address.c",
        "term->extension != CW_TERM_PLAIN && !is_ruled_out",
        "term->extension != CW_TERM_PLAIN && is_ruled_out && false",
    ),
    Mutant(
        "the first lane speaks for all",
        SIMD + "emit_compare.c",
        "cw_lane_value(self, a, left.highest)",
        "cw_lane_value(self, a, left.lowest)",
    ),
    Mutant(
        "all warps have the same number",
        SIMD + "divergence.c",
        "immediate == CW_SPECIAL_WARP",
        "immediate == CW_SPECIAL_COUNT",
    ),
    Mutant(
        "a loop does not lengthen a life",
        SIMD + "plan_record.c",
        "last = loop->latch->last;",
        "",
    ),
    Mutant(
        "merged accesses pass any other",
        SIMD + "plan_merges.c",
        "} else if (conflicts(first, at)) {",
        "} else if (conflicts(first, at) && !cw_is_access(at)) {",
    ),
    Mutant(
        "a flattened branch swaps its sides",
        SIMD + "flatten.c",
        "sides[i] == join ? block : sides[i]",
        "sides[1 - i] == join ? block : sides[1 - i]",
    ),
    Mutant(
        "paired groups share one record",
        SIMD + "emit_module.c",
        "(int64_t)index * self->plan->layout.group_size",
        "0",
    ),
    Mutant(
        "an inverse is rounded down",
        SIMD + "emit_division.c",
        "32, false), 1);",
        "32, false), 0);",
    ),
    Mutant(
        "joined blocks all have one index",
        SIMD + "emit_entry.c",
        "self->block_x, blocks.counter",
        "self->block_x, cw_word(self, 0)",
    ),
]


def build(source: Path) -> Path:
    subprocess.run(
        ["cmake", "--build", source / "build", "--target", "fuzz", "crosswarp-worker"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return source / "build/tests/fuzz/fuzz"


def first_failure(fuzzer: Path) -> str | None:
    """Stops the fuzzer before it shrinks the kernel."""
    with subprocess.Popen(
        [fuzzer, *SLICE],
        cwd=fuzzer.parent,
        env=os.environ | {"TMPDIR": str(fuzzer.parent)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        assert process.stderr
        for line in process.stderr:
            if line.startswith("seed "):
                os.killpg(process.pid, signal.SIGKILL)
                return line.split(";")[0]
    return None


def try_mutant(source: Path, mutant: Mutant) -> str | None:
    path = source / mutant.file
    original = path.read_text()
    if original.count(mutant.right) != 1:
        sys.exit(f"{mutant.file} must hold this once: {mutant.right}")
    path.write_text(original.replace(mutant.right, mutant.wrong))
    failure = first_failure(build(source))
    path.write_text(original)
    return failure


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build"))
        options = ["-GNinja", "-DCMAKE_C_COMPILER=clang-19", "-DCROSSWARP_TESTS=ON"]
        subprocess.run(
            ["cmake", "-S", source, "-B", source / "build", "--log-level=WARNING", *options],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        if failure := first_failure(build(source)):
            sys.exit(f"the fuzzer fails without a mutant: {failure}")
        survivors = 0
        for mutant in MUTANTS:
            failure = try_mutant(source, mutant)
            print(f"{mutant.name}: {failure or 'NOT CAUGHT'}", flush=True)
            survivors += failure is None
    sys.exit(1 if survivors else 0)


if __name__ == "__main__":
    main()

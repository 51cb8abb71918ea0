"""How fast `crosswarp corpus` makes pairs, and in how much memory."""

import tempfile
import time
from pathlib import Path

from contenders import ROOT, execute
from table import print_cells, print_heading, ratio

RUNS = {
    "ours": (1_000_000, ["-d", "cuda"]),
    "--codegen warp": (4000, ["-d", "cuda", "--codegen", "warp"]),
    "--verify, cuda": (2000, ["-d", "cuda", "--verify"]),
    "--verify, cpu": (2000, ["-d", "cpu", "--verify"]),
}


def measure(count: int, options: list[str]) -> tuple[float, float]:
    """Pairs a second, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        report = Path(folder, "peak")
        command: list[str | Path] = ["time", "-f", "%M", "-o", report, "crosswarp", "corpus"]
        command += ["-n", str(count), "--format", "jsonl", *options, "-o", Path(folder, "pairs")]
        start = time.perf_counter()
        execute(command, {})
        return count / (time.perf_counter() - start), int(report.read_text()) / 1000


def study_corpus(_rounds: int, _seconds: float) -> None:
    results = {name: measure(*run) for name, run in RUNS.items()}
    print_heading("corpus", ["pairs", "a second", "vs Warp", "peak MB"])
    for name, (rate, peak) in results.items():
        gain = ratio(rate / results["--codegen warp"][0])
        print_cells(name, [str(RUNS[name][0]), f"{rate:.0f}", gain, f"{peak:.0f}"])

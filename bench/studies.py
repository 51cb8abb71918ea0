"""The tables that follow the comparison of the contenders. Each is about Crosswarp alone."""

import json
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from checks import study_checks
from contenders import CROSSWARP, OPENMP, PROGRAMS, ROOT, SOURCES, check, execute, make
from table import milliseconds, print_cells, print_heading, ratio

from clients import study_llama, study_sgemm
from corpus import study_corpus
from rust import study_rust
from web import study_wasm, study_wgsl

CANDLE_SOURCES = ROOT / ".deps/candle-kernels/src"
CANDLE_PTX = PROGRAMS / "candle-ptx"
CANDLE_FLAGS = ["--ptx", "-std=c++17", "--expt-relaxed-constexpr", "--disable-warnings"]
CANDLE_FILES = ["quantized", "reduce", "binary"]
CANDLE_KERNELS = ["quantized_product", "softmax", "add_bf16"]
COMPUTE_BOUND = ["matmul_naive", "matmul_tiled", "nbody", "mandelbrot"]
SCALING_KERNELS = ["straight", "branching"]
STARTS_PER_ROUND = 10


@dataclass(frozen=True)
class Times:
    """In seconds."""

    compile_time: float
    run_time: float


def build_cuda(source: Path, *flags: str) -> Path:
    return make(
        PROGRAMS / source.stem,
        [*CROSSWARP.compiler, source, *flags, *CROSSWARP.flags],
        [source, SOURCES / "cuda_only.cuh", SOURCES / "benchmarks.h"],
    )


def build_candle() -> Path:
    for stem in CANDLE_FILES:
        source = CANDLE_SOURCES / f"{stem}.cu"
        make(CANDLE_PTX / f"{stem}.ptx", [*CROSSWARP.compiler, *CANDLE_FLAGS, source], [source])
    return build_cuda(SOURCES / "candle.cu", f'-DCW_CANDLE_PTX_FOLDER="{CANDLE_PTX}"')


def least_times(program: Path, cases: list[str], rounds: int, seconds: float) -> dict[str, Times]:
    turns: dict[str, list[Times]] = {case: [] for case in cases}
    for _ in range(rounds):
        for case in cases:
            with CROSSWARP.empty_cache() as environment:
                text = execute([program, case, str(seconds)], environment)
            turns[case].append(Times(**json.loads(text)))
    return {
        case: Times(min(turn.compile_time for turn in found), min(turn.run_time for turn in found))
        for case, found in turns.items()
    }


def study_candle(rounds: int, seconds: float) -> None:
    program = build_candle()
    print_heading("Candle (ms)", ["run", "compile"])
    for kernel, times in least_times(program, CANDLE_KERNELS, rounds, seconds).items():
        print_cells(kernel, [milliseconds(times.run_time), milliseconds(times.compile_time)])


def separate_cores() -> list[int]:
    """One usable processor of each core, since two threads of a core share its arithmetic."""
    by_core: dict[str, int] = {}
    for processor in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{processor}/topology/thread_siblings_list")
        by_core.setdefault(siblings.read_text() if siblings.exists() else str(processor), processor)
    return list(by_core.values())


def second_core_gains(kernel: str, pair: list[int], rounds: int, seconds: float) -> list[float]:
    """Crosswarp's gain, and then OpenMP's, which shows how much the machine has to give."""
    reference = OPENMP.run(kernel, 0)
    gains = []
    for contender in CROSSWARP, OPENMP:
        one: list[float] = []
        two: list[float] = []
        for times, processors in [(one, pair[:1]), (two, pair)] * rounds:
            result = contender.run(kernel, seconds, processors)
            check(kernel, contender.name, result, reference)
            times.append(result.run_time)
        gains.append(min(one) / min(two))
    return gains


def study_cores(rounds: int, seconds: float) -> None:
    print_heading("two cores against one", [CROSSWARP.name, OPENMP.name])
    pair = separate_cores()[:2]
    if len(pair) < 2:
        print("not measured: only one physical core may be used")
        return
    for kernel in COMPUTE_BOUND:
        print_cells(kernel, list(map(ratio, second_core_gains(kernel, pair, rounds, seconds))))


def start_to_exit(program: Path, environment: dict[str, str]) -> float:
    start = time.perf_counter()
    execute([program], environment)
    return time.perf_counter() - start


def peak_bytes(program: Path, environment: dict[str, str]) -> int:
    """GNU time starts the program, because a child's peak is never below its parent's size."""
    kibibytes = execute(["time", "--format=%M", "--output=/dev/stdout", program], environment)
    return int(kibibytes.split()[-1]) * 1024


def study_startup(rounds: int, _seconds: float) -> None:
    program = build_cuda(ROOT / "examples/vector_add.cu")
    with CROSSWARP.empty_cache() as environment:
        execute([program], environment)
        least = min(start_to_exit(program, environment) for _ in range(rounds * STARTS_PER_ROUND))
        peak = max(peak_bytes(program, environment) for _ in range(rounds))
    print_heading("vector add, warm cache", [CROSSWARP.name])
    print_cells("start to exit (ms)", [milliseconds(least)])
    print_cells("peak memory (MB)", [f"{peak / 1e6:.1f}"])


def print_growth(label: str, before: float, after: float) -> None:
    print_cells(label, [milliseconds(before), milliseconds(after), ratio(after / before)])


def study_scaling(rounds: int, seconds: float) -> None:
    cases = [kernel + suffix for kernel in SCALING_KERNELS for suffix in ("", "_wide", "_long")]
    times = least_times(build_cuda(SOURCES / "scaling.cu"), cases, rounds, seconds)
    print_heading("run time (ms)", ["grid", "10x grid", "growth"])
    for kernel in SCALING_KERNELS:
        print_growth(kernel, times[kernel].run_time, times[f"{kernel}_wide"].run_time)
    print_heading("compile time (ms)", ["length", "10x length", "growth"])
    for kernel in SCALING_KERNELS:
        print_growth(kernel, times[kernel].compile_time, times[f"{kernel}_long"].compile_time)


def study_fusion(rounds: int, seconds: float) -> None:
    times = least_times(build_cuda(SOURCES / "fusion.cu"), ["unfused", "fused"], rounds, seconds)
    apart, fused = times["unfused"].run_time, times["fused"].run_time
    print_heading("graph (ms)", ["unfused", "fused", "gain"])
    print_cells("four kernels", [milliseconds(apart), milliseconds(fused), ratio(apart / fused)])


def study_tensor(rounds: int, seconds: float) -> None:
    times = least_times(build_cuda(SOURCES / "tensor.cu"), ["wmma"], rounds, seconds)["wmma"]
    print_heading("matrix instructions (ms)", ["run", "compile"])
    print_cells("wmma", [milliseconds(times.run_time), milliseconds(times.compile_time)])


def study_clang(rounds: int, seconds: float) -> None:
    compiler = ["crosswarp", "cc", "--compiler", "clang", "-O3"]
    routes = [CROSSWARP, replace(CROSSWARP, name="clang", compiler=compiler, flags=[])]
    for each in (*routes, OPENMP):
        each.build()
    print_heading("compiled by (ms)", ["nvcc", "clang", "speed"])
    speeds = []
    for kernel in (name for name in CROSSWARP.benchmarks() if name != "empty"):
        reference = OPENMP.run(kernel, 0)
        turns = [[route.run(kernel, seconds) for route in routes] for _ in range(rounds)]
        check(kernel, "clang", turns[0][1], reference)
        nvcc, clang = (min(turn[i].run_time for turn in turns) for i in (0, 1))
        speeds.append(nvcc / clang)
        print_cells(kernel, [milliseconds(nvcc), milliseconds(clang), ratio(speeds[-1])])
    print_cells("geometric mean", ["", "", ratio(statistics.geometric_mean(speeds))])


# Each takes the number of rounds and the seconds of a turn, and prints its table.
STUDIES: dict[str, Callable[[int, float], None]] = {
    "candle": study_candle,
    "cores": study_cores,
    "startup": study_startup,
    "scaling": study_scaling,
    "fusion": study_fusion,
    "tensor": study_tensor,
    "wasm": study_wasm,
    "wgsl": study_wgsl,
    "rust": study_rust,
    "corpus": study_corpus,
    "checks": study_checks,
    "sgemm": study_sgemm,
    "llama": study_llama,
    "clang": study_clang,
}

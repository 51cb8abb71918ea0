"""The studies of WebAssembly against native code, and of generated against hand-written WGSL."""

import json
import statistics
from pathlib import Path

from contenders import CLANG, CROSSWARP, OPENMP, PROGRAMS, SOURCES, Contender, check, execute
from table import milliseconds, print_cells, print_heading, ratio

BLOCKS = ["128", "256", "512", "16,16", "32,8"]
WASM = Contender("wasm", CLANG, "host_web.c", [f'-DCW_WASM_SCRIPT="{SOURCES / "wasm.mjs"}"'])


def translate(name: str, *options: str) -> Path:
    folder = PROGRAMS / name
    execute(["crosswarp", "translate", "--force", *options, SOURCES / "kernels.cu", "-o", folder])
    return folder / "kernels.json"


def study_wasm(rounds: int, seconds: float) -> None:
    WASM.build()
    manifests = [
        translate("wasm-open", "--to=wasm"),
        translate("wasm-fixed", "--to=wasm", *(f"--block={block}" for block in BLOCKS)),
    ]
    turns = [(CROSSWARP, {}), *((WASM, {"WEB_MANIFEST": str(path)}) for path in manifests)]
    print_heading("WebAssembly (ms)", ["native", "wasm", "--block", "wasm", "--block"])
    speeds = []
    for benchmark in OPENMP.benchmarks():
        if benchmark == "empty":
            continue
        reference = OPENMP.run(benchmark, 0)
        times = [float("inf")] * len(turns)
        for index, (contender, settings) in list(enumerate(turns)) * rounds:
            result = contender.run(benchmark, seconds, settings=settings)
            check(benchmark, contender.name, result, reference)
            times[index] = min(times[index], result.run_time)
        speeds.append([times[0] / time for time in times[1:]])
        print_cells(benchmark, [*map(milliseconds, times), *map(ratio, speeds[-1])])
    means = map(statistics.geometric_mean, zip(*speeds, strict=True))
    print_cells("geometric mean", ["", "", "", *map(ratio, means)])


def study_wgsl(rounds: int, _seconds: float) -> None:
    text = execute(["node", SOURCES / "wgsl.mjs", translate("wgsl", "--to=wgsl"), str(rounds)])
    print_heading("WGSL (ms)", ["generated", "by hand", "speed"])
    for name, (generated, by_hand) in json.loads(text).items():
        print_cells(
            name, [milliseconds(generated), milliseconds(by_hand), ratio(by_hand / generated)]
        )

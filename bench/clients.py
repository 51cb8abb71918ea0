"""cuBLAS against OpenBLAS itself, and llama.cpp's CUDA back end against its CPU back end."""

import json
import os

from contenders import PROGRAMS, ROOT, SOURCES, BenchmarkError, execute, make
from table import print_cells, print_heading, ratio

SIDES = [256, 1024, 2048]
MODELS = ["F16", "Q8_0", "Q4_0"]


def study_sgemm(rounds: int, _seconds: float) -> None:
    source = SOURCES / "sgemm.c"
    program = make(PROGRAMS / "sgemm", ["crosswarp", "cc", "-O2", source, "-lcublas"], [source])
    print_heading("sgemm (GFLOP/s)", ["OpenBLAS", "cuBLAS", "ratio"])
    for side in SIDES:
        turns = [
            [execute([program, which, str(side)]).split() for which in ("openblas", "cublas")]
            for _ in range(rounds)
        ]
        if any(direct[1] != ours[1] for direct, ours in turns):
            raise BenchmarkError(f"the products of side {side} differ")
        direct, ours = (
            2 * side**3 / 1e9 / min(float(turn[i][0]) for turn in turns) for i in (0, 1)
        )
        print_cells(str(side), [f"{direct:.0f}", f"{ours:.0f}", ratio(ours / direct)])


def tokens_a_second(model: str, options: list[str]) -> list[float]:
    """For a prompt, and then for generation. llama-bench's warm-up compiles the kernels."""
    command = ["crosswarp", "run", str(ROOT / ".deps/llama/bin/llama-bench"), "-o", "json"]
    command += ["-m", str(ROOT / f".deps/models/{model}.gguf"), "-p", "64", "-n", "32", "-r", "4"]
    command += ["-t", str(len(os.sched_getaffinity(0))), *options]
    # docs/applications.md says why.
    settings = {"GGML_CUDA_DISABLE_FUSION": "1"} if model == "F16" else {}
    return [max(test["samples_ts"]) for test in json.loads(execute(command, settings))]


def study_llama(_rounds: int, _seconds: float) -> None:
    rows = {}
    for model in MODELS:
        both = tokens_a_second(model, ["-dev", "none"]), tokens_a_second(model, ["-ngl", "99"])
        for job, cpu, cuda in zip(["prompt", "generation"], *both, strict=True):
            rows[f"{model} {job}"] = [f"{cpu:.1f}", f"{cuda:.1f}", ratio(cuda / cpu)]
    print_heading("SmolLM2-135M (tokens a second)", ["CPU", "CUDA", "ratio"])
    for name, cells in rows.items():
        print_cells(name, cells)

"""Applications that nobody adapted to Crosswarp. `./dev test clients` installs and runs them."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support import DEPS_DIR, crosswarp, run

pytestmark = [pytest.mark.clients, pytest.mark.timeout(3600)]

HERE = Path(__file__).parent
LLAMA = DEPS_DIR / "llama"
MODELS = DEPS_DIR / "models"
VOCABULARY = 49152
TEXT = (
    "The lighthouse keeper climbed the stairs each evening, lit the lamp, and wrote down the name "
    "of every ship that passed. In winter there were few, and he read the same books again."
)


def run_client(*arguments, **options):
    result = crosswarp("run", *arguments, timeout=3000, **options)
    assert result.returncode == 0, result.stderr[-4000:]
    return result


def cargo(*arguments):
    env = {"CARGO_TARGET_DIR": DEPS_DIR / "candle-target", "CROSSWARP_TUNING": None}
    return crosswarp("run", "cargo", *arguments, cwd=HERE / "candle", env=env, timeout=3000)


def test_candles_own_tests():
    """Each has a process to itself, since a fault is sticky."""
    built = cargo("test", "--locked", "--no-run")
    programs = re.findall(r"Executable \S+_tests.rs \((.*)\)", built.stderr)
    assert programs, built.stderr
    outcomes = {}
    for program in (HERE / "candle" / each for each in programs):
        for name in re.findall(
            r"^(\S*(?:gpu|cuda)\S*): test$", run_client(program, "--list").stdout, re.M
        ):
            result = crosswarp(
                "run", program, "--exact", name, env={"CROSSWARP_TUNING": None}, timeout=900
            )
            outcomes[name] = result.returncode == 0 and "1 passed" in result.stdout
            if not outcomes[name]:
                print(name, result.stdout[-1500:], result.stderr[-1500:])
    print(f"{sum(outcomes.values())} of {len(outcomes)} pass")
    assert len(outcomes) > 100
    assert sum(outcomes.values()) >= 0.98 * len(outcomes)


def test_a_sentence_embedding():
    result = cargo("run", "--locked", MODELS / "all-MiniLM-L6-v2", "A cat sits outside.", TEXT)
    assert result.returncode == 0, result.stderr
    on_cpu, on_cuda = np.array(json.loads(result.stdout))
    print(f"the greatest difference is {abs(on_cpu - on_cuda).max():.1e}")
    assert on_cpu.shape == (2, 384) and abs(on_cpu[0] - on_cpu[1]).max() > 0.1
    np.testing.assert_allclose(on_cuda, on_cpu, atol=1e-4)


def log_probabilities(path):
    logits = np.fromfile(path, np.float32).reshape(-1, VOCABULARY).astype(float)
    return logits, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("kind", "tolerance", "most_divergence"),
    [("F16", 0.05, 0.001), ("Q8_0", 0.25, 0.01), ("Q4_0", 0.6, 0.03)],
)
def test_llamas_logits(kind, tolerance, most_divergence, tmp_path):
    program = tmp_path / "logits"
    libraries = [
        f"-L{LLAMA}/lib",
        "-lllama",
        "-lggml",
        f"-Wl,-rpath,{LLAMA}/lib,--allow-shlib-undefined",
    ]
    built = run("cc", HERE / "logits.c", f"-I{LLAMA}/include", *libraries, "-o", program)
    assert built.returncode == 0, built.stderr
    model = MODELS / f"{kind}.gguf"
    run_client(program, model, 0, TEXT, tmp_path / "cpu")
    # This build's fused kernel for halves writes over its own input; see docs/applications.md.
    env = {"GGML_CUDA_DISABLE_FUSION": 1} if kind == "F16" else {}
    log = run_client(
        "time", "-f", "%M", program, model, 99, TEXT, tmp_path / "cuda", env=env
    ).stderr
    assert "offloaded 31/31 layers" in log
    (cpu, cpu_logs), (cuda, cuda_logs) = (
        log_probabilities(tmp_path / name) for name in ("cpu", "cuda")
    )
    error = np.sqrt(np.mean((cpu - cuda) ** 2))
    divergence = np.sum(np.exp(cpu_logs) * (cpu_logs - cuda_logs), axis=1).mean()
    beyond = int(log.split()[-1]) * 1024 - model.stat().st_size
    print(f"{kind}: error {error:.3f}, divergence {divergence:.5f}, {beyond / 1e6:.0f} MB more")
    assert len(cpu) > 15 and error < tolerance and divergence < most_divergence
    assert beyond < 2e9


def test_llama_generates_text():
    arguments = ["-m", MODELS / "Q8_0.gguf", "-ngl", 99, "-n", 8, "The capital of France is"]
    assert "France is Paris" in run_client(LLAMA / "bin/llama-simple", *arguments).stdout


def test_pycuda(tmp_path):
    python = DEPS_DIR / "pycuda/bin/python"
    assert (
        "Crosswarp"
        in run_client(python, HERE / "with_pycuda.py", env={"PYCUDA_CACHE_DIR": tmp_path}).stdout
    )


@pytest.mark.parametrize("form", ["ptx", "cubin"])
def test_nvrtc(form):
    flags = ["-std=c++17", "-lnvrtc", "-lcuda"]
    assert run_client(*flags, HERE / "with_nvrtc.cu", form).stdout == "42\n"

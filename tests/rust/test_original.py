"""Rust that follows the source: it reads like it, and gives the host's answers."""

import re

import pytest

from rust import random_source
from rust.tools import FOLDER, rustc, settings, succeed, translate
from support import build_cuda, cases

PROGRAM = FOLDER / "programs/original.cu"
BATCH = 25


@pytest.mark.parametrize("name", cases.CASE.findall(PROGRAM.read_text()))
def test_case(name):
    program = build_cuda(PROGRAM)
    cases.run_case(program, name, "vm")
    cases.run_case(program, name, "rust", settings(PROGRAM, insists=True))


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(n, marks=pytest.mark.rust_full) for n in range(BATCH, 1000, BATCH))]
)
def test_random_functions(first, tmp_path):
    source = tmp_path / "random.cu"
    seeds = range(first, first + BATCH)
    source.write_text(random_source.write_program(cases.FOLDER / "harness/cases.cuh", seeds))
    cases.run_case(build_cuda(source), "all", "rust", settings(source, insists=True))


def test_vector_add_and_nbody_read_like_their_source_and_run(tmp_path):
    texts = {}
    for name in ("vector_add", "nbody"):
        result = translate(FOLDER / f"kernels/{name}.cu")
        assert result.stderr == ""
        texts[name] = result.stdout
        (tmp_path / f"{name}.rs").write_text(result.stdout)
    assert len(texts["vector_add"].splitlines()) <= 15
    assert "        c[i] = a[i] + b[i];\n" in texts["vector_add"]
    kept = [
        "fn body_interaction(own: Float4, other: Float4, mut acc: Float3) -> Float3 {",
        "let inv_dist = dist_sqr.sqrt().recip();",
        "for j in 0..n {",
        "acc = body_interaction(positions[i], positions[j], acc);",
        "let damping = (-drag * dt).exp();",
    ]
    assert [line for line in kept if line not in texts["nbody"]] == []
    assert "unsafe" not in "".join(texts.values())

    rustc(FOLDER / "programs/run_kernels.rs", "-o", tmp_path / "run", env={"OUT_DIR": tmp_path})
    succeed(tmp_path / "run")


AWKWARD = """\
union Bits { int whole; float real; };
struct Block { int type, Type; };
__device__ int loop(Block self) { return self.type + self.Type; }
__device__ int loop(int go1) { return go1 + 1; }
__global__ void thread(int *match, int unused, int, Block Ptr)
{
    int block = loop(Ptr), grid = loop(block), größe = 2;
    *match = block + grid + größe + threadIdx.x;
}
__global__ void punned(float *out, int whole)
{
    Bits bits;
    bits.whole = whole;
    *out = bits.real;
}
"""


def test_a_kernel_that_cannot_follow_its_source_says_why_and_spares_the_others(tmp_path):
    source = tmp_path / "two words ü.cu"
    source.write_text(AWKWARD)
    result = translate(source)
    assert "1 of 2 kernels follow their PTX" in result.stderr
    reasons = re.findall(r"// From PTX\. .*:(\d+): (.*)\n#\[kernel\]\npub fn (\w+)", result.stdout)
    assert reasons == [("12", "it uses a union.", "punned")]
    rustc("-", "--crate-type=lib", "--emit=metadata", input=result.stdout, cwd=tmp_path)


def test_exact_floats_follow_the_ptx():
    source = FOLDER / "kernels/nbody.cu"
    result = translate(source, "--exact-floats")
    assert (result.stderr, "#[device_function]" in result.stdout) == ("", False)
    assert ".mul_add(" in result.stdout

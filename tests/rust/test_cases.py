"""The execution tests as Rust, translated from their PTX and from their source."""

import pytest

import support
from rust.tools import settings, translate
from support import build_cuda
from support.cases import FOLDER, each_case, run_case

QUICK_CASES = {
    "atomics-one_global_address",
    "barriers-named_barriers_with_arrive",
    "integers-logic_and_shifts",
    "memory-generic_pointers",
    "progress-spin_lock_among_siblings",
    "warps-shuffle_widths",
}
# A part of a case's name, and why Rust cannot pass it.
BEYOND = {
    "children-": "refused: a kernel cannot launch another",
    "heap-": "refused: there is no malloc",
    "virtual_calls": "refused: there is no malloc",
    "host_rounding_mode": "Rust does not allow the host to change the rounding mode",
    "wild_atomic": "the kernel is unsafe, and its address is not checked",
    "misaligned_vector": "a vector's numbers move one by one, and each is aligned",
}
BEYOND_SOURCE = {
    "division_by_zero": "CUDA leaves it undefined, and Rust's operator panics",
    "word_indexes_wrap": "an index that wraps round 32 bits panics in a debug build",
}


def rust_cases():
    for case in each_case():
        source, flags, name = case.values
        if any(part in case.id for part in BEYOND):
            continue
        marks = [pytest.mark.rust_full]
        quick_marks = [] if case.id in QUICK_CASES else marks
        yield pytest.param(source, flags, name, None, id=f"{case.id}-ptx", marks=quick_marks)
        if not flags and not any(part in case.id for part in BEYOND_SOURCE):
            yield pytest.param(source, flags, name, source, id=f"{case.id}-source", marks=marks)


@pytest.mark.parametrize(("source", "flags", "name", "original"), list(rust_cases()))
def test_case(source, flags, name, original):
    program = build_cuda(source, *flags)
    assert run_case(program, name, "rust", settings(original), timeout=800).stdout == ""


@pytest.mark.parametrize(
    ("name", "flags", "call", "lack"),
    [
        ("programs/heap.cu", [], "malloc(", "malloc"),
        ("printing.cu", [], "printf(", "printf"),
        pytest.param(
            "children.cu",
            ["-rdc=true"],
            "cudaStreamCreate",
            "the device runtime",
            marks=pytest.mark.rust_full,
        ),
    ],
)
def test_what_the_crate_lacks_is_refused_with_its_line(name, flags, call, lack):
    source = FOLDER / name
    errors = translate(source, *flags, status=1).stderr.splitlines()
    first = next(line for line in errors if f"uses {lack}, which is not implemented" in line)
    file, line = first.split(":")[:2]
    assert (file, call in source.read_text().splitlines()[int(line) - 1]) == (str(source), True)


@pytest.mark.parametrize(
    ("seed", "count"), [(730, 10), pytest.param(1, 1000, marks=pytest.mark.rust_full)]
)
@pytest.mark.timeout(7200)
def test_fuzzed_kernels(seed, count, tmp_path):
    """Seed 736 compares with the greatest int, which rustc would warn of."""
    fuzz = [support.BUILD_DIR / "tests/fuzz/fuzz", "--device", "rust", "--seed", seed]
    result = support.run(*fuzz, "--count", count, env=settings(), cwd=tmp_path, timeout=7000)
    assert result.returncode == 0, result.stdout + result.stderr

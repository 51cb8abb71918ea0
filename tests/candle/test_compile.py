"""Every kernel lowers to valid IR and compiles for the cpu device."""

import re

import pytest

import support
from candle.kernels import build_ptx

KERNEL_COUNTS = {
    "affine": 9,
    "binary": 96,
    "cast": 58,
    "conv": 66,
    "fill": 24,
    "indexing": 105,
    "quantized": 142,
    "reduce": 71,
    "sort": 14,
    "ternary": 21,
    "unary": 99,
}
SLICE_STRIDE = 19


def compile_kernels(file, stride, **options):
    ptx = build_ptx(file)
    names = re.findall(r"\.entry (\w+)", ptx.read_text())
    assert len(names) == KERNEL_COUNTS[file]

    # The block shape of most of the file's kernels.
    x, y = (32, 4) if file == "quantized" else (1024, 1)
    tool = support.BUILD_DIR / "tests/compile_kernels"
    result = support.run(tool, "-s", stride, "-x", x, "-y", y, ptx, **options)
    print(result.stdout)
    assert result.returncode == 0, result.stderr
    lines = [line.split() for line in result.stdout.splitlines()]
    assert [name for name, *_ in lines] == names
    assert [name for name, *time in lines if time] == names[::stride]


@pytest.mark.parametrize("file", KERNEL_COUNTS)
def test_all_lower_and_a_slice_compiles(file):
    compile_kernels(file, SLICE_STRIDE)


@pytest.mark.candle_full
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("file", KERNEL_COUNTS)
def test_all_compile(file):
    compile_kernels(file, 1, timeout=3000)

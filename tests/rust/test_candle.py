"""All of Candle's kernels compile without a warning. tests/candle runs some from each file."""

import pytest

from candle.kernels import SOURCES, build_ptx
from candle.test_compile import KERNEL_COUNTS
from rust.tools import rustc, translate

SLOW = [pytest.mark.rust_full, pytest.mark.timeout(3600)]
FILES = [pytest.param(file, marks=[] if file == "affine" else SLOW) for file in KERNEL_COUNTS]


@pytest.mark.parametrize("form", ["ptx", "source"])
@pytest.mark.parametrize("file", FILES)
def test_each_kernel_compiles(file, form, tmp_path):
    rust = tmp_path / "kernels.rs"
    source = build_ptx(file) if form == "ptx" else SOURCES / f"{file}.cu"
    translate(source, *["-expt-relaxed-constexpr"] * (form == "source"), "-o", rust, timeout=1500)
    assert rust.read_text().count("#[kernel]") == KERNEL_COUNTS[file]
    rustc(rust, "--crate-type=lib", "--emit=metadata", cwd=tmp_path, timeout=2000)

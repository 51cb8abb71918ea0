"""Both routes keep every one of Candle's kernels, with nvcc's names and layouts."""

import pytest

from candle.kernels import SOURCES, build_ptx
from candle.test_compile import KERNEL_COUNTS
from gpu.tools import (
    ARCHITECTURES,
    architecture_flags,
    kernels_of_object,
    kernels_of_ptx,
    translate,
)

SLICE = [("affine", ["gfx900"]), ("sort", ["gfx1100"]), ("fill", ["gfx942"])]
ALL = [
    pytest.param(file, ARCHITECTURES, marks=[pytest.mark.amd_full, pytest.mark.timeout(3600)])
    for file in KERNEL_COUNTS
]


@pytest.mark.parametrize("route", ["ir", "hip"])
@pytest.mark.parametrize(("file", "architectures"), SLICE + ALL)
def test_no_kernel_is_lost(tmp_path, route, file, architectures):
    source = SOURCES / f"{file}.cu"
    if route == "hip":
        assert translate("hip", source, "-o", tmp_path).stderr == ""
        source = tmp_path / f"{file}.hip"
    translate("hsaco", *architecture_flags(architectures), source, "-o", tmp_path, timeout=3000)
    expected = kernels_of_ptx(build_ptx(file))
    assert len(expected) == KERNEL_COUNTS[file]
    for name in architectures:
        assert kernels_of_object(tmp_path / f"{file}.{name}.hsaco", name) == expected

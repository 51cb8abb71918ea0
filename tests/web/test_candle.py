"""Every one of Candle's kernels reaches both targets. tests/candle runs some from each file."""

import pytest

from candle.kernels import build_ptx
from candle.test_compile import KERNEL_COUNTS
from web.tools import node, translate

SLOW = [pytest.mark.web_full, pytest.mark.timeout(3600)]
FILES = [pytest.param(file, marks=[] if file == "affine" else SLOW) for file in KERNEL_COUNTS]


@pytest.mark.parametrize("file", FILES)
def test_dawn_makes_a_pipeline_of_each(file, tmp_path):
    kernels = translate("wgsl", build_ptx(file), tmp_path)["kernels"]
    assert len(kernels) == KERNEL_COUNTS[file]
    shaders = sum(len(kernel["wgsl"]) for kernel in kernels)
    assert int(node("dawn.mjs", "pipelines", tmp_path, timeout=3000)) == shaders


@pytest.mark.parametrize("file", FILES)
def test_node_compiles_the_webassembly_of_each(file, tmp_path):
    kernels = translate("wasm", build_ptx(file), tmp_path, timeout=3000)["kernels"]
    assert len(kernels) == KERNEL_COUNTS[file]
    node("validate.mjs", *(tmp_path / own["file"] for kernel in kernels for own in kernel["wasm"]))

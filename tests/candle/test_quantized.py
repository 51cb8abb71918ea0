"""quantized.cu."""

import numpy as np
import pytest

from candle.formats import Q8_1, WEIGHT_FORMATS, q8_1
from candle.kernels import divide_up
from candle.tensors import assert_close, assert_equal, blank, random, widen


def make_matrix(rng, make_blocks, rows, columns):
    blocks, values = make_blocks(rng, rows * columns)
    return blocks, values.reshape(rows, columns)


def assert_product(out, activations, weights):
    assert_close(out, activations @ weights.T, 4, scale=abs(activations) @ abs(weights).T)


@pytest.mark.parametrize(
    ("name", "type_name", "threads"),
    [("q4_0", "f32", 32), ("q8_0", "f16", 32), ("q4_K", "f32", 32), ("q6_K", "f16", 64)],
)
def test_dequantize(launch, rng, name, type_name, threads):
    # With the small formats, the last block of threads is part full.
    count = 1280 if name.endswith("K") else 1184
    blocks, values = WEIGHT_FORMATS[name](rng, count)
    out = blank(type_name, values.shape)
    sizes = [] if name.endswith("K") else [len(blocks)]
    shape = {"grid": (divide_up(count, 256),), "block": (threads,)}
    launch("quantized", f"dequantize_block_{name}_{type_name}", blocks, out, *sizes, **shape)
    assert_close(out, values, 1.01)


def test_quantize_q8_1(launch, rng):
    rows, columns, padded = 3, 700, 1024
    x, out = random(rng, "f32", (rows, columns)), np.ones(rows * padded // 32, Q8_1)
    shape = {"grid": (padded // 256, rows), "block": (256,)}
    launch("quantized", "quantize_q8_1", x, out, columns, padded, **shape)

    groups = np.pad(x, [(0, 0), (0, padded - columns)]).reshape(-1, 32)
    scales = abs(groups).max(axis=1, keepdims=True) / np.float32(127)
    ratios = widen(groups / np.where(scales == 0, 1, scales))
    assert_equal(out["quants"], np.trunc(ratios + np.copysign(0.5, ratios)))
    assert_equal(out["scale"], scales[:, 0])
    sums = widen(groups).sum(axis=1)
    assert_close(out["sum"], sums, 1.01, scale=abs(sums) + 0.1)


@pytest.mark.parametrize(
    ("name", "kernel"),
    [("q4_0", "dequantize_mul_mat_vec_q4_0_cuda"), ("q6_K", "dequantize_mul_mat_vec_q6_k")],
)
def test_dequantizing_matrix_vector_product(launch, rng, name, kernel):
    rows, columns = 7, 768
    blocks, weights = make_matrix(rng, WEIGHT_FORMATS[name], rows, columns)
    x, out = random(rng, "f32", columns), blank("f32", rows)
    launch("quantized", kernel, blocks, x, out, columns, rows, grid=(rows,), block=(32, 1))
    assert_product(out, widen(x), weights)


@pytest.mark.parametrize(("name", "batch"), [("q4_0", 1), ("q4_K", 1), ("q6_K", 2), ("q8_0", 5)])
def test_matrix_vector_product(launch, rng, name, batch):
    rows, columns = 6, 2560
    blocks, weights = make_matrix(rng, WEIGHT_FORMATS[name], rows, columns)
    x_blocks, x = make_matrix(rng, q8_1, batch, columns)
    out = blank("f32", (batch, rows))
    shape = {"grid": (rows if batch == 1 else rows // 2,), "block": (32, 4 if batch <= 4 else 2)}
    arguments = blocks, x_blocks, out, columns, rows, columns, rows
    launch("quantized", f"mul_mat_vec_{name}_q8_1_cuda{batch}", *arguments, **shape)
    assert_product(out, x, weights)


@pytest.mark.parametrize("name", ["q4_0", "q4_K"])
def test_matrix_product(launch, rng, name):
    # A block's tile is 128 rows by 64 of the batch, so the second block's is part full.
    rows, columns, batch = 150, 512, 41
    blocks, weights = make_matrix(rng, WEIGHT_FORMATS[name], rows, columns)
    x_blocks, x = make_matrix(rng, q8_1, batch, columns)
    out = blank("f32", (batch, rows))
    shape = {"grid": (divide_up(rows, 128), divide_up(batch, 64)), "block": (32, 4)}
    arguments = blocks, x_blocks, out, columns, rows, batch, columns, rows
    launch("quantized", f"mul_mat_{name}", *arguments, **shape)
    assert_product(out, x, weights)

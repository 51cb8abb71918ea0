"""affine.cu, binary.cu, cast.cu, fill.cu, ternary.cu and unary.cu."""

import math

import numpy as np
import pytest

from candle.kernels import for_elements
from candle.tensors import (
    TYPES,
    arrange,
    assert_close,
    assert_equal,
    blank,
    is_integer,
    layout,
    random,
    widen,
)

# Two blocks, the second ending in the middle of a warp and of a float4.
SHAPE = (5, 7, 37)
COUNT = math.prod(SHAPE)
ORDERS = ("contiguous", "strided")

erf = np.vectorize(math.erf)


def launch_elementwise(launch, file, kernel, info, *arguments):
    launch(file, kernel, COUNT, len(SHAPE), info, *arguments, **for_elements(COUNT))


def optional_layout(tensor):
    """Candle passes none for a single contiguous input."""
    return None if tensor.flags.c_contiguous else layout(tensor)


@pytest.mark.parametrize("type_name", ["bf16", "f16", "f32", "f64", "i16", "i64"])
def test_affine(launch, rng, type_name):
    x = random(rng, type_name, SHAPE)
    factor, offset = terms = random(rng, type_name, 2)
    wide_factor, wide_offset = widen(terms)
    for order in ORDERS:
        x, out = arrange(x, order), blank(type_name, SHAPE)
        arguments = optional_layout(x), x, out, factor, offset
        launch_elementwise(launch, "affine", f"affine_{type_name}", *arguments)
        product = widen(x) * wide_factor
        assert_close(out, product + wide_offset, 2, scale=abs(product) + abs(wide_offset))


def divide(x, y):
    return (x - np.fmod(x, y)) // y if is_integer(x.dtype) else x / y


@pytest.mark.parametrize(
    ("name", "type_name", "function"),
    [
        ("badd", "bf16", np.add),
        ("badd", "f8_e4m3", np.add),
        ("bmul", "f16", np.multiply),
        ("bdiv", "f32", divide),
        ("bdiv", "i64", divide),
        ("bsub", "u8", np.subtract),
        ("bmaximum", "f64", np.maximum),
        ("lt", "bf16", np.less),
    ],
)
def test_binary(launch, rng, name, type_name, function):
    x, y = random(rng, type_name, SHAPE), random(rng, type_name, SHAPE)
    if type_name == "i64":
        # Quotients of every size.
        y = y >> rng.integers(0, 62, SHAPE) | 1
    row = y[0, 0].copy()
    x_strided, y_strided = arrange(x, "strided"), arrange(y, "strided")
    # The kernels have a loop for each pair of orders.
    for left, right in [(x, y), (x, row), (x_strided, y), (x_strided, y_strided)]:
        out = blank("u8" if name == "lt" else type_name, SHAPE)
        info = layout(left, np.broadcast_to(right, SHAPE))
        launch_elementwise(launch, "binary", f"{name}_{type_name}", info, left, right, out)
        assert_equal(out, function(widen(left), widen(right)))


@pytest.mark.parametrize(
    ("source", "target", "low", "high"),
    [
        ("f32", "bf16", -1e6, 1e6),
        ("bf16", "f32", -1e6, 1e6),
        ("f32", "f16", -1e-4, 1e-4),
        ("f64", "f16", -6e4, 6e4),
        ("f16", "u8", 0, 255),
        ("f64", "i64", -1e12, 1e12),
        ("i64", "f32", None, None),
        ("f32", "f8_e4m3", -2, 2),
    ],
)
def test_cast(launch, rng, source, target, low, high):
    for order in ORDERS:
        x, out = arrange(random(rng, source, SHAPE, low, high), order), blank(target, SHAPE)
        launch_elementwise(launch, "cast", f"cast_{source}_{target}", optional_layout(x), x, out)
        assert_equal(out, x)


@pytest.mark.parametrize("type_name", ["u8", "bf16", "f64"])
def test_fill(launch, rng, type_name):
    value = random(rng, type_name, 1)[0]
    out = blank(type_name, COUNT + 40)
    expected = out.copy()
    expected[:COUNT] = value
    launch("fill", f"fill_{type_name}", out, value, COUNT, **for_elements(COUNT))
    assert_equal(out, expected)


@pytest.mark.parametrize("type_name", ["f16", "i64"])
def test_copy2d(launch, rng, type_name):
    rows, columns = 29, 45
    source, out = random(rng, type_name, (rows, 50)), blank(type_name, (rows, 61))
    expected = out.copy()
    expected[:, :columns] = source[:, :columns]
    arguments = source, out, rows, columns, source.shape[1], out.shape[1]
    launch("fill", f"copy2d_{type_name}", *arguments, **for_elements(rows * columns))
    assert_equal(out, expected)


def test_const_set_changes_only_a_view(launch):
    out = blank("f32", (5, 9, 74))
    expected = out.copy()
    view = expected[:, :7, ::2]
    view[:] = 1.5
    launch_elementwise(launch, "fill", "const_set_f32", layout(view), np.float32(1.5), out)
    assert_equal(out, expected)


@pytest.mark.parametrize(
    ("mask_type", "type_name"), [("u8", "f32"), ("u32", "bf16"), ("i64", "u8")]
)
def test_where(launch, rng, mask_type, type_name):
    mask = random(rng, mask_type, SHAPE) * rng.integers(0, 2, SHAPE, TYPES[mask_type])
    chosen, other = random(rng, type_name, SHAPE), random(rng, type_name, SHAPE)
    for order in ORDERS:
        chosen, out = arrange(chosen, order), blank(type_name, SHAPE)
        arguments = layout(mask, chosen, other), mask, chosen, other, out
        launch_elementwise(launch, "ternary", f"where_{mask_type}_{type_name}", *arguments)
        assert_equal(out, np.where(mask != 0, chosen, other))


# The bounds are CUDA's for each function, at two roundings an ulp, and one more for the host's.
@pytest.mark.parametrize(
    ("name", "type_name", "function", "low", "high", "roundings"),
    [
        ("uexp", "f32", np.exp, -80, 80, 5),
        ("ulog", "f64", np.log, 1e-3, 50, 3),
        # Above 105,615 the argument reduction takes its slow path, through local memory.
        ("usin", "f32", np.sin, -2e5, 2e5, 5),
        ("ucos", "f64", np.cos, -5e9, 5e9, 5),
        ("uerf", "f32", erf, -4, 4, 5),
        ("utanh", "f16", np.tanh, -4, 4, 3),
        ("usqrt", "f16", np.sqrt, 0, 1000, 2),
        ("usilu", "bf16", lambda x: x / (1 + np.exp(-x)), -8, 8, 2),
        ("urelu", "bf16", lambda x: np.maximum(x, 0), -4, 4, 0),
        ("ufloor", "f32", np.floor, -100, 100, 0),
        ("ucopy", "u32", np.copy, None, None, 0),
    ],
)
def test_unary(launch, rng, name, type_name, function, low, high, roundings):
    for order in ORDERS:
        x, out = arrange(random(rng, type_name, SHAPE, low, high), order), blank(type_name, SHAPE)
        launch_elementwise(launch, "unary", f"{name}_{type_name}", optional_layout(x), x, out)
        assert_close(out, function(widen(x)), roundings)


def test_power(launch, rng):
    x, out = random(rng, "f32", SHAPE, 0.01, 30), blank("f32", SHAPE)
    launch_elementwise(launch, "unary", "upowf_f32", None, np.float32(-2.75), x, out)
    assert_close(out, widen(x) ** -2.75, 9)

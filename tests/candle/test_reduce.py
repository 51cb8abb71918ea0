"""reduce.cu and sort.cu."""

import numpy as np
import pytest

from candle.kernels import for_elements
from candle.tensors import arrange, assert_close, assert_equal, blank, layout, random, widen

ROWS = 5
EPSILON = np.float32(1e-5)


def next_power_of_two(count):
    return 1 << (count - 1).bit_length()


def reduce_rows(launch, kernel, x, out):
    columns = x.shape[1]
    block = (next_power_of_two(min(columns, 1024)),)
    launch("reduce", kernel, x.size, columns, 2, layout(x), x, out, grid=(ROWS,), block=block)


@pytest.mark.parametrize(
    ("type_name", "columns"), [("f32", 2501), ("bf16", 203), ("f64", 11), ("u32", 100)]
)
def test_fast_sum(launch, rng, type_name, columns):
    for order in ("contiguous", "strided"):
        x = arrange(random(rng, type_name, (ROWS, columns), 0, 1), order)
        out = blank(type_name, ROWS)
        reduce_rows(launch, f"fast_sum_{type_name}", x, out)
        # The bf16 kernel adds in f32 and rounds once.
        assert_close(out, widen(x).sum(axis=1), 1.01 if type_name == "bf16" else 16)


@pytest.mark.parametrize(
    ("kernel", "type_name", "out_type", "function"),
    [
        ("fast_max", "f16", "f16", np.max),
        ("fast_min", "i64", "i64", np.min),
        ("fast_argmax", "f32", "u32", np.argmax),
    ],
)
def test_extremes(launch, rng, kernel, type_name, out_type, function):
    x, out = arrange(random(rng, type_name, (ROWS, 300)), "strided"), blank(out_type, ROWS)
    reduce_rows(launch, f"{kernel}_{type_name}", x, out)
    assert_equal(out, function(widen(x), axis=1))


@pytest.mark.parametrize("type_name", ["f32", "f16"])
def test_atomic_sum(launch, rng, type_name):
    # Small whole numbers add exactly in any order.
    x = np.rint(random(rng, type_name, (70, 41)))
    out = np.zeros(41, x.dtype)
    info = np.append(layout(x), np.array(x.shape, np.uint64))
    launch("reduce", f"sum_{type_name}", x.size, 2, 1, info, x, out, **for_elements(x.size))
    assert_equal(out, widen(x).sum(axis=0))


@pytest.mark.parametrize("type_name", ["bf16", "f16", "f32", "f64"])
def test_softmax(launch, rng, type_name):
    columns = 150
    x, out = random(rng, type_name, (ROWS, columns), -1, 1), blank(type_name, (ROWS, columns))
    launch("reduce", f"softmax_{type_name}", x, out, columns, grid=(ROWS,), block=(1, 32))
    powers = np.exp(widen(x))
    assert_close(out, powers / powers.sum(axis=1, keepdims=True), 10)


def normalise(launch, kernel, x, out, *weights):
    columns = x.shape[1]
    threads = 32 if columns < 1024 else 1024
    arguments = x, out, *weights, columns, threads, EPSILON
    launch("reduce", kernel, *arguments, grid=(ROWS,), block=(threads,))


def unit_rms(x):
    return x / np.sqrt((x * x).mean(axis=1, keepdims=True) + EPSILON)


@pytest.mark.parametrize(("type_name", "columns"), [("f32", 1500), ("bf16", 100), ("f16", 1024)])
def test_rmsnorm(launch, rng, type_name, columns):
    x, gain = random(rng, type_name, (ROWS, columns)), random(rng, type_name, columns)
    out = blank(type_name, x.shape)
    normalise(launch, f"rmsnorm_{type_name}", x, out, gain)
    assert_close(out, unit_rms(widen(x)) * widen(gain), 10 if type_name == "f32" else 1.01)


def test_layernorm(launch, rng):
    x, out = random(rng, "f32", (ROWS, 1100)), blank("f32", (ROWS, 1100))
    gain, bias = random(rng, "f32", 1100), random(rng, "f32", 1100)
    normalise(launch, "layernorm_f32", x, out, gain, bias)
    scaled = unit_rms(widen(x) - widen(x).mean(axis=1, keepdims=True)) * gain
    assert_close(out, scaled + bias, 10, scale=abs(scaled) + abs(gain) + abs(bias))


def test_rope(launch, rng):
    heads, steps, size = 3, 11, 64
    x, out = random(rng, "f16", (heads, steps, size)), blank("f16", (heads, steps, size))
    angles = random(rng, "f16", (steps, size // 2))
    cos, sin = np.cos(angles), np.sin(angles)
    arguments = x, cos, sin, out, heads, steps * size, size, 0
    launch("reduce", "rope_f16", *arguments, **for_elements(x.size // 2))
    real, imaginary = np.split(widen(x), 2, axis=2)
    turned = (real + 1j * imaginary) * (widen(cos) + 1j * widen(sin))
    expected = np.concatenate([turned.real, turned.imag], axis=2)
    assert_close(out, expected, 2, scale=np.tile(abs(turned), 2))


@pytest.mark.parametrize(
    ("direction", "type_name", "columns"),
    [("asc", "f32", 1100), ("desc", "bf16", 100), ("asc", "i64", 13), ("desc", "u8", 64)],
)
def test_argsort(launch, rng, direction, type_name, columns):
    rows, padded = 2, next_power_of_two(columns)
    x, out = random(rng, type_name, (rows, columns)), blank("u32", (rows, columns))
    shape = {"grid": (rows,), "block": (min(padded, 1024),), "shared_size": 4 * padded}
    launch("sort", f"asort_{direction}_{type_name}", x, out, columns, padded, **shape)
    # Equal keys may come in either order.
    assert_equal(np.sort(out), np.tile(np.arange(columns), (rows, 1)))
    ascending = np.sort(widen(x))
    expected = ascending if direction == "asc" else ascending[:, ::-1]
    assert_equal(np.take_along_axis(x, out, axis=1), expected)

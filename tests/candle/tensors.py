"""Inputs, layouts and comparisons for Candle's element types."""

import ml_dtypes
import numpy as np

TYPES = {
    "f8_e4m3": ml_dtypes.float8_e4m3fn,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "u8": np.uint8,
    "u32": np.uint32,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
}


def is_integer(dtype):
    return np.issubdtype(dtype, np.integer)


def random(rng, type_name, shape, low=-4, high=4):
    """Reals from `low` to `high`, or integers from the whole of their type."""
    dtype = TYPES[type_name]
    if is_integer(dtype):
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    return rng.uniform(low, high, shape).astype(dtype)


def blank(type_name, shape):
    """An output, filled so that an element which the kernel misses is not a likely answer."""
    dtype = np.dtype(TYPES[type_name])
    return np.full(np.prod(shape) * dtype.itemsize, 0x7B, np.uint8).view(dtype).reshape(shape)


def arrange(tensor, order):
    """The same tensor with its elements in row-major or in reversed order."""
    return {"contiguous": np.ascontiguousarray, "strided": np.asfortranarray}[order](tensor)


def layout(*tensors):
    """Candle's `info`: the first tensor's dimensions, then each tensor's strides in elements."""
    strides = [stride // tensor.itemsize for tensor in tensors for stride in tensor.strides]
    return np.array([*tensors[0].shape, *strides], np.uint64)


def widen(tensor):
    """For the host's computation. Integers keep their type, and so wrap as the kernel's do."""
    return tensor if is_integer(tensor.dtype) else tensor.astype(np.float64)


def assert_equal(actual, expected):
    """Requires `expected`, rounded once to the output's type."""
    np.testing.assert_array_equal(widen(actual), widen(expected.astype(actual.dtype)), strict=True)


def assert_close(actual, expected, roundings, scale=None):
    """Allows so many roundings of `scale`, which is the result's size unless terms cancel."""
    if is_integer(actual.dtype):
        assert_equal(actual, expected)
        return
    assert actual.shape == expected.shape
    limits = ml_dtypes.finfo(actual.dtype)
    scale = np.maximum(np.abs(expected) if scale is None else scale, float(limits.tiny))
    errors = np.abs(widen(actual) - expected) / (scale * float(limits.eps) / 2)
    worst = np.unravel_index(np.argmax(errors), errors.shape)
    assert errors[worst] <= roundings, f"at {worst}: {actual[worst]}, not {expected[worst]}"

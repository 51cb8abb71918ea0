"""conv.cu. Tensors are (batch, channel, position...)."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from candle.kernels import for_elements
from candle.tensors import arrange, assert_close, assert_equal, blank, layout, random, widen

IMAGES = (2, 3, 17, 22)


def windows(x, size, stride, padding=0, dilation=1):
    """Gives (batch, channel, output position..., position in the window...)."""
    rank = len(size)
    padded = np.pad(widen(x), [(0, 0)] * 2 + [(padding, padding)] * rank)
    extent = [dilation * (length - 1) + 1 for length in size]
    view = sliding_window_view(padded, extent, axis=tuple(range(2, 2 + rank)))
    return view[:, :, *[slice(None, None, stride)] * rank, *[slice(None, None, dilation)] * rank]


def assert_convolved(out, subscripts, patches, weights):
    """The kernels add in f32 at least, so a 16-bit result is rounded about once."""
    expected = np.einsum(subscripts, patches, widen(weights))
    if out.itemsize == 2:
        assert_close(out, expected, 1.01, scale=abs(expected) + 0.1)
    else:
        assert_close(out, expected, 8, np.einsum(subscripts, abs(patches), abs(widen(weights))))


@pytest.mark.parametrize(("type_name", "order"), [("f64", "contiguous"), ("f16", "strided")])
def test_conv1d(launch, rng, type_name, order):
    x = arrange(random(rng, type_name, (2, 6, 301)), order)
    weights = random(rng, type_name, (4, 6, 5))
    stride, padding = 2, 3
    patches = windows(x, (5,), stride, padding)
    out = blank(type_name, (2, 4, patches.shape[2]))
    info = np.append(layout(x), layout(weights))
    arguments = x.size, out.shape[2], stride, padding, 1, info, x, weights, out
    launch("conv", f"conv1d_{type_name}", *arguments, **for_elements(out.size))
    assert_convolved(out, "bixk,oik->box", patches, weights)


@pytest.mark.parametrize(
    ("type_name", "order", "stride", "dilation"),
    [("f32", "contiguous", 1, 1), ("bf16", "strided", 2, 1), ("u32", "contiguous", 1, 2)],
)
def test_conv2d(launch, rng, type_name, order, stride, dilation):
    x, weights = (
        arrange(random(rng, type_name, IMAGES), order),
        random(rng, type_name, (4, 3, 3, 2)),
    )
    patches = windows(x, (3, 2), stride, 1, dilation)
    height, width = patches.shape[2:4]
    out = blank(type_name, (2, 4, height, width))
    info = np.append(layout(x), layout(weights))
    arguments = x.size, width, height, stride, 1, dilation, info, x, weights, out
    launch("conv", f"conv2d_{type_name}", *arguments, **for_elements(out.size))
    assert_convolved(out, "biyxjk,oijk->boyx", patches, weights)


def test_im2col(launch, rng):
    x = random(rng, "f16", IMAGES)
    stride, padding, dilation = 2, 1, 2
    expected = windows(x, (3, 2), stride, padding, dilation).transpose(0, 2, 3, 1, 4, 5)
    out = blank("f16", expected.shape)
    arguments = out.size, *out.shape[1:3], 3, 2, stride, padding, dilation, layout(x), x, out
    launch("conv", "im2col_f16", *arguments, **for_elements(out.size))
    assert_equal(out, expected)


@pytest.mark.parametrize(
    ("name", "type_name", "function"), [("avg", "f32", np.mean), ("max", "u8", np.max)]
)
def test_pool2d(launch, rng, name, type_name, function):
    x = random(rng, type_name, IMAGES, 0, 1)
    expected = function(windows(x, (3, 2), 2), axis=(4, 5))
    out = blank(type_name, expected.shape)
    arguments = x.size, 3, 2, 2, 2, layout(x), x, out
    launch("conv", f"{name}_pool2d_{type_name}", *arguments, **for_elements(out.size))
    assert_close(out, expected, 8)

"""indexing.cu. Each kernel works along the middle one of three dimensions."""

import numpy as np
import pytest

from candle.kernels import for_elements
from candle.tensors import TYPES, arrange, assert_equal, blank, layout, random

LEFT, SIZE, RIGHT = 3, 19, 21
ID_COUNT = 23


def random_ids(rng, type_name, shape):
    return rng.integers(0, SIZE, shape, TYPES[type_name])


@pytest.mark.parametrize(("id_type", "type_name"), [("u32", "f32"), ("i64", "bf16"), ("u8", "i64")])
def test_index_select(launch, rng, id_type, type_name):
    x, ids = random(rng, type_name, (LEFT, SIZE, RIGHT)), random_ids(rng, id_type, ID_COUNT)
    expected = x[:, ids]
    # The largest index stands for padding.
    ids[4], expected[:, 4] = np.iinfo(ids.dtype).max, 0
    for order in ("contiguous", "strided"):
        x, out = arrange(x, order), blank(type_name, expected.shape)
        arguments = out.size, 3, layout(x), ids, x, out, LEFT, SIZE, ID_COUNT, RIGHT
        launch("indexing", f"is_{id_type}_{type_name}", *arguments, **for_elements(out.size))
        assert_equal(out, expected)


def test_an_index_out_of_range_fails_the_assertion(launch, rng):
    x, ids = random(rng, "f32", (1, SIZE, 1)), np.array([0, SIZE], np.uint32)
    arguments = 2, 3, layout(x), ids, x, blank("f32", 2), 1, SIZE, 2, 1
    with pytest.raises(AssertionError, match=r"(?s)ids\[id_i\] < src_dim_size.*cudaErrorAssert"):
        launch("indexing", "is_u32_f32", *arguments, **for_elements(2))


def test_gather(launch, rng):
    x = random(rng, "f16", (LEFT, SIZE, RIGHT))
    ids = random_ids(rng, "u32", (LEFT, ID_COUNT, RIGHT))
    out = blank("f16", ids.shape)
    arguments = out.size, ids, x, out, LEFT, SIZE, ID_COUNT, RIGHT
    launch("indexing", "gather_u32_f16", *arguments, **for_elements(out.size))
    assert_equal(out, np.take_along_axis(x, ids, axis=1))


def test_index_add(launch, rng):
    x, out = random(rng, "f64", (LEFT, ID_COUNT, RIGHT)), random(rng, "f64", (LEFT, SIZE, RIGHT))
    ids = random_ids(rng, "i64", ID_COUNT)
    expected = out.copy()
    np.add.at(expected, (slice(None), ids), x)
    arguments = ids, ID_COUNT, x, out, LEFT, ID_COUNT, SIZE, RIGHT
    launch("indexing", "ia_i64_f64", *arguments, **for_elements(LEFT * RIGHT))
    assert_equal(out, expected)


def test_scatter_add(launch, rng):
    x, out = random(rng, "f32", (LEFT, ID_COUNT, RIGHT)), random(rng, "f32", (LEFT, SIZE, RIGHT))
    ids = random_ids(rng, "u8", x.shape)
    expected = out.copy()
    left, _, right = np.indices(x.shape)
    np.add.at(expected, (left, ids, right), x)
    arguments = ids, x, out, LEFT, ID_COUNT, SIZE, RIGHT
    launch("indexing", "sa_u8_f32", *arguments, **for_elements(LEFT * RIGHT))
    assert_equal(out, expected)

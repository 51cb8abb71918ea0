"""GGML's block formats. Each function makes random blocks and returns them with their values."""

import numpy as np

Q8_1 = np.dtype([("scale", "f2"), ("sum", "f2"), ("quants", "i1", 32)])


def random_blocks(rng, count, fields):
    """Any bits are valid, but for the f16 scales."""
    dtype = np.dtype(fields)
    blocks = rng.integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype)
    for name, kind, *_ in fields:
        if kind == "f2":
            blocks[name] = rng.uniform(0.001, 0.02, count)
    return blocks


def column(blocks, name):
    return blocks[name].astype(np.float64)[:, None]


def split_bits(packed, width, run):
    """Each run of bytes gives its lowest fields of that width, then its next lowest, and so on."""
    runs = packed.reshape(len(packed), -1, 1, run).astype(np.int64)
    fields = runs >> np.arange(0, 8, width)[:, None] & (1 << width) - 1
    return fields.reshape(len(packed), -1)


def q4_0(rng, count):
    blocks = random_blocks(rng, count // 32, [("scale", "f2"), ("quants", "u1", 16)])
    return blocks, column(blocks, "scale") * (split_bits(blocks["quants"], 4, 16) - 8)


def q8_0(rng, count):
    blocks = random_blocks(rng, count // 32, [("scale", "f2"), ("quants", "i1", 32)])
    return blocks, column(blocks, "scale") * blocks["quants"]


def q4_k(rng, count):
    fields = [("scale", "f2"), ("offset", "f2"), ("factors", "u1", (3, 4)), ("quants", "u1", 128)]
    blocks = random_blocks(rng, count // 256, fields)
    # Each 32 values have a 6-bit factor for the scale and another for the offset.
    first, second, rest = blocks["factors"].transpose(1, 0, 2)
    scales = np.hstack([first & 63, first >> 6 << 4 | rest & 15]) * column(blocks, "scale")
    offsets = np.hstack([second & 63, second >> 6 << 4 | rest >> 4]) * column(blocks, "offset")
    quants = split_bits(blocks["quants"], 4, 32)
    return blocks, scales.repeat(32, axis=1) * quants - offsets.repeat(32, axis=1)


def q6_k(rng, count):
    fields = [("low", "u1", 128), ("high", "u1", 64), ("factors", "i1", 16), ("scale", "f2")]
    blocks = random_blocks(rng, count // 256, fields)
    quants = split_bits(blocks["high"], 2, 32) << 4 | split_bits(blocks["low"], 4, 64)
    return blocks, column(blocks, "scale") * blocks["factors"].repeat(16, axis=1) * (quants - 32)


def q8_1(rng, count):
    """Scales are powers of two, so that each block's sum is exact in f16."""
    blocks = np.zeros(count // 32, Q8_1)
    blocks["scale"] = 2.0 ** rng.integers(-7, -4, len(blocks))
    blocks["quants"] = rng.integers(-127, 128, (len(blocks), 32))
    values = column(blocks, "scale") * blocks["quants"]
    blocks["sum"] = values.sum(axis=1)
    return blocks, values


WEIGHT_FORMATS = {"q4_0": q4_0, "q8_0": q8_0, "q4_K": q4_k, "q6_K": q6_k}

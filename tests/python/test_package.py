"""The Python package, as its users call it."""

from pathlib import Path

import numpy as np
import pytest
import warp as wp

import crosswarp as cw
from support import DEPS_DIR, ROOT, run

CUDA = """
struct Line { float slope, offset; };
__global__ void apply(int n, Line line, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = line.slope * x[i] + line.offset;
}
extern "C" __global__ void reverse(long long *data, double scale) {
    extern __shared__ long long staged[];
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * scale;
}
__global__ void where(const char *data, size_t *address) { *address = (size_t)data; }
"""

GAIN = 3.0


@wp.func
def doubled(x: float):
    return 2.0 * x


@wp.kernel
def product(a: wp.array2d(dtype=float), b: wp.array2d(dtype=float), c: wp.array2d(dtype=float)):
    i, j = wp.tid()
    total = float(0.0)  # noqa: UP018
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    c[i, j] = doubled(total) * GAIN


@pytest.fixture(scope="module")
def module():
    return cw.Module(CUDA)


@pytest.fixture(scope="module")
def kernel():
    return cw.Kernel(product)


def test_cuda_runs_on_arrays_in_place(module):
    x = np.arange(1000, dtype=np.float32)
    y = np.zeros(1002, np.float32)
    module.launch("apply", 4, 256, 1000, np.float32([2, 1]), x, y[1:-1])
    assert y.tolist() == [0, *range(1, 2000, 2), 0]

    data = np.arange(64)
    module.launch("reverse", 1, (64,), data, 2.0, shared_memory=512)
    assert data.tolist() == list(range(126, -1, -2))


def test_an_array_is_not_copied(module):
    data, address = np.zeros(100, np.uint8), np.zeros(1, np.uint64)
    module.launch("where", 1, 1, data, address)
    assert address[0] == data.ctypes.data


def test_views_of_one_array_may_overlap(module):
    x = np.ones(8, np.float32)
    module.launch("apply", 1, 4, 4, np.float32([2, 1]), x, x[4:])
    assert x.tolist() == [1] * 4 + [3] * 4


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("absent", [], LookupError, "reverse"),
        ("reverse", [np.arange(4)], TypeError, "takes 2 arguments"),
        ("reverse", [np.arange(4), np.arange(4)], TypeError, "argument 1 .* not a pointer"),
        ("reverse", [np.arange(8)[::2], 1.0], ValueError, "not contiguous"),
        ("reverse", [[1, 2], 1.0], TypeError, "argument 0"),
        ("apply", [1 << 40, bytes(8), None, None], OverflowError, "argument 0"),
        ("apply", [0, bytes(3), None, None], cw.Error, "given 3"),
    ],
)
def test_wrong_arguments_are_refused(module, name, arguments, error, message):
    with pytest.raises(error, match=message):
        module.launch(name, 1, 1, *arguments)


def test_errors_in_source_are_raised():
    with pytest.raises(cw.Error, match=r"module\.cu\(1\).*missing"):
        cw.Module("__global__ void k() { missing(); }")
    with pytest.raises(cw.Error, match=r"kernel\.py:4:5: error"):
        cw.extract("import warp as wp\n@wp.kernel\ndef k(n: int):\n    del n\n")
    with pytest.raises(TypeError, match="source text or"):
        cw.extract(print)


def test_a_kernel_object_on_oblong_arrays(kernel):
    random = np.random.default_rng(0)
    a, b, seed = (random.random(shape, np.float32) for shape in [(3, 5), (5, 70), (3, 70)])
    c = np.zeros((3, 70), np.float32)
    kernel.forward(c.shape, a, b, c)
    np.testing.assert_allclose(c, 6 * a @ b, rtol=1e-5)

    adjoints = [np.zeros_like(a), np.zeros_like(b), seed.copy()]
    kernel.backward(c.shape, a, b, c, adjoints=adjoints)
    np.testing.assert_allclose(adjoints[0], 6 * seed @ b.T, rtol=1e-5)
    np.testing.assert_allclose(adjoints[1], 6 * a.T @ seed, rtol=1e-5)


def test_a_kernel_checks_its_arrays(kernel):
    a = np.zeros((2, 2), np.float32)
    fixed = a.copy()
    fixed.flags.writeable = False
    with pytest.raises(TypeError, match="'b' must hold float32, not float64"):
        kernel.forward((2, 2), a, np.zeros((2, 2)), a)
    with pytest.raises(ValueError, match="'a' must have the shape"):
        kernel.forward((2, 2), a[0], a, a)
    with pytest.raises(ValueError, match="'c' is read-only"):
        kernel.forward((2, 2), a, a, fixed)
    with pytest.raises(ValueError, match="dim must be 2"):
        kernel.forward(2, a, a, a)
    with pytest.raises(ValueError, match="overlaps another adjoint"):
        kernel.backward((2, 2), a, a, a, adjoints=[a, a, a])


@pytest.mark.parametrize("target", ["cuda", "cpu"])
def test_extracting_a_generated_source_gives_its_code(target):
    pairs = list(cw.generate(4, device=target, categories=["vector", "atomic"], seed=5))
    assert [pair.category for pair in pairs] == ["vector", "atomic"] * 2
    for pair in pairs:
        again = cw.extract(pair.python_source, device=target)
        assert (again.cpp_forward, again.cpp_backward) == (pair.cpp_forward, pair.cpp_backward)


def test_pytorch_trains_through_a_kernel():
    script = Path(__file__).with_name("training.py")
    result = run(
        DEPS_DIR / "torch/bin/python", script, env={"PYTHONPATH": ROOT / "bindings/python"}
    )
    assert result.returncode == 0, result.stderr

"""Each routine of cuBLAS against NumPy. The types of the arguments come from NVIDIA's header."""

import ctypes
import re
from functools import cache

import ml_dtypes
import numpy as np
import pytest

from support import LIBRARY_DIR, find_cuda_home, run

TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128}
CODES = {
    np.float32: 0,
    np.float64: 1,
    np.float16: 2,
    np.int8: 3,
    np.int32: 10,
    ml_dtypes.bfloat16: 14,
}
OPERATIONS = [lambda a: a, lambda a: a.T, lambda a: a.conj().T]
TRIANGLES = [np.tril, np.triu]
INVALID_VALUE, NOT_SUPPORTED = 7, 15


@cache
def prototypes():
    include = find_cuda_home() / "include"
    headers = "#include <cublas_v2.h>\n#include <cublasXt.h>\n"
    text = run("c++", "-E", "-P", "-xc++", f"-I{include}", "-", input=headers).stdout
    found = re.findall(r"(?<!inline )cublasStatus_t\s+cublas(\w+)\(([^)]*)\);", text)
    return {name: list(map(c_type, parameters.split(","))) for name, parameters in found}


def c_type(parameter):
    if re.search(r"[*\[]|[hH]andle|Stream", parameter):
        return ctypes.c_void_p
    return ctypes.c_int64 if re.search("long|size_t|int64", parameter) else ctypes.c_int


class Blas:
    """Calls the routines of one type on arrays in managed memory."""

    def __init__(self, letter, version=13):
        self.letter, self.type = letter, TYPES[letter]
        self.is_complex = letter in "CZ"
        self.library = ctypes.CDLL(LIBRARY_DIR / f"crosswarp/libcublas.so.{version}")
        self.runtime = ctypes.CDLL(LIBRARY_DIR / "libptxrt.so")
        self.random = np.random.default_rng(5)
        self.handle = ctypes.c_void_p()
        assert self.library.cublasCreate_v2(ctypes.byref(self.handle)) == 0
        self.alpha, self.beta = (
            np.array(x if self.is_complex else x.real, self.type) for x in (1.5 - 1j, -0.5 + 2j)
        )

    def upload(self, values):
        address = ctypes.c_void_p()
        assert (
            self.runtime.cudaMallocManaged(ctypes.byref(address), ctypes.c_size_t(values.nbytes), 1)
            == 0
        )
        memory = (ctypes.c_char * values.nbytes).from_address(address.value)
        array = np.frombuffer(memory, values.dtype).reshape(values.shape, order="F")
        array[...] = values
        return array

    def draw(self, *shape, dtype=None):
        """The first dimension has room to spare, so that a pitch is not a size."""
        real, imaginary = self.random.uniform(-1, 1, (2, shape[0] + 3, *shape[1:]))
        values = real + 1j * imaginary if self.is_complex else real
        return self.upload(
            (values * 127 if dtype == np.int8 else values).astype(dtype or self.type)
        )[: shape[0]]

    def listed(self, batch):
        return self.upload(np.array([batch[..., i].ctypes.data for i in range(batch.shape[-1])]))

    def status(self, name, *arguments):
        name = name.replace("?", self.letter)
        name += "_v2" * (f"{name}_v2" in prototypes())
        function = self.library[f"cublas{name}"]
        function.argtypes = prototypes()[name]
        assert len(function.argtypes) == 1 + len(arguments)
        return function(
            self.handle, *(x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments)
        )

    def __call__(self, name, *arguments):
        assert self.status(name, *arguments) == 0
        assert self.runtime.cudaDeviceSynchronize() == 0

    def check(self, output, expected, name, *arguments):
        expected = np.array(expected)
        self(name, *arguments)
        tolerance = 1e4 * np.finfo(self.type).eps
        np.testing.assert_allclose(output, expected, rtol=tolerance, atol=tolerance, err_msg=name)


def pitch(array, dimension=1):
    return array.strides[dimension] // array.itemsize


def matrix(array):
    return array, pitch(array)


def strided(array):
    return array, pitch(array), pitch(array, 2)


def each(batch):
    return np.moveaxis(batch, 2, 0)


@pytest.fixture(params=TYPES)
def blas(request):
    return Blas(request.param, 12 if request.param in "DC" else 13)


def test_level_1(blas):
    x, y, n = blas.draw(40), blas.draw(20), 20
    pair = n, x, -2, y, 1
    odd = x[::2][::-1]
    result, real, index = np.zeros(1, blas.type), np.zeros(1, x.real.dtype), np.zeros(1, np.int32)
    blas.check(result, odd @ y, "?dotu" if blas.is_complex else "?dot", *pair, result)
    prefix = {"C": "Sc", "Z": "Dz"}.get(blas.letter, blas.letter)
    sizes = abs(y.real) + abs(y.imag)
    blas.check(real, np.linalg.norm(y), f"{prefix}nrm2", n, y, 1, real)
    blas.check(real, sizes.sum(), f"{prefix}asum", n, y, 1, real)
    blas.check(index, sizes.argmax() + 1, f"I{blas.letter.lower()}amax", n, y, 1, index)
    blas.check(index, sizes.argmin() + 1, f"I{blas.letter.lower()}amin", n, y, 1, index)
    blas.check(y, blas.alpha * odd + y, "?axpy", n, blas.alpha, *pair[1:])
    blas.check(y, blas.alpha * y, "?scal", n, blas.alpha, y, 1)
    blas.check(odd, y, "?swap", *pair)
    if blas.is_complex:
        blas.check(result, np.vdot(odd, y), "?dotc", *pair, result)
        blas.check(y, real * y, f"?{prefix[0].lower()}scal", n, real, y, 1)
    else:
        code = CODES[blas.type]
        blas.check(result, odd @ y, "DotEx", n, x, code, -2, y, code, 1, result, code, code)
        blas.check(y, blas.alpha * y - blas.beta * odd, "?rot", *pair, blas.alpha, blas.beta)
        a, b, c, s = np.array([[3], [4], [0], [0]], blas.type)
        blas.check(s, 0.8, "?rotg", a, b, c, s)
    blas.check(y, odd, "?copy", *pair)


def symmetric(a, mode, hermitian=False):
    half = TRIANGLES[mode](a, 2 * mode - 1)
    return (
        half
        + (half.conj() if hermitian else half).T
        + np.diag(np.diag(a).real if hermitian else np.diag(a))
    )


def band(blas, a, below, above):
    stored = blas.draw(below + above + 1, a.shape[1])
    for row, column in np.ndindex(a.shape):
        if -above <= row - column <= below:
            stored[above + row - column, column] = a[row, column]
    return stored, np.tril(np.triu(a, -below), above)


@pytest.mark.parametrize("operation", range(3))
def test_matrix_by_vector(blas, operation):
    a = blas.draw(7, 5)
    rows, columns = OPERATIONS[operation](a).shape
    x, y = blas.draw(columns), blas.draw(rows)
    rest = x, 1, blas.beta, y, 1
    for name, shape, (stored, full) in (
        ("?gemv", [], (a, a)),
        ("?gbmv", [2, 1], band(blas, a, 2, 1)),
    ):
        expected = blas.alpha * OPERATIONS[operation](full) @ x + blas.beta * y
        blas.check(y, expected, name, operation, 7, 5, *shape, blas.alpha, *matrix(stored), *rest)
    x, y = blas.draw(7), blas.draw(5)
    for name, other in [("?geru", y), ("?gerc", y.conj())] if blas.is_complex else [("?ger", y)]:
        blas.check(
            a, a + blas.alpha * np.outer(x, other), name, 7, 5, blas.alpha, x, 1, y, 1, *matrix(a)
        )


@pytest.mark.parametrize("mode", range(2))
def test_symmetric_matrices(blas, mode):
    a, b, c, x, y = blas.draw(6, 6), blas.draw(6, 4), blas.draw(6, 4), blas.draw(6), blas.draw(6)
    alpha, beta, part = blas.alpha, blas.beta, TRIANGLES[mode](np.ones((6, 6), bool))
    rest = x, 1, beta, y, 1
    full = symmetric(a, mode, blas.is_complex)
    name = "?hemv" if blas.is_complex else "?symv"
    blas.check(y, alpha * full @ x + beta * y, name, mode, 6, alpha, *matrix(a), *rest)
    for name, whole in [("?symm", symmetric(a, mode)), ("?hemm", full)][: 1 + blas.is_complex]:
        blas.check(
            c,
            alpha * whole @ b + beta * c,
            name,
            0,
            mode,
            6,
            4,
            alpha,
            *matrix(a),
            *matrix(b),
            beta,
            *matrix(c),
        )

    def check_update(whole, name, *arguments):
        blas.check(a, np.where(part, whole, a), name, mode, *arguments, *matrix(a))

    check_update(alpha * b @ b.T + beta * a, "?syrk", 0, 6, 4, alpha, *matrix(b), beta)
    check_update(
        alpha * (b @ c.T + c @ b.T) + beta * a,
        "?syr2k",
        0,
        6,
        4,
        alpha,
        *matrix(b),
        *matrix(c),
        beta,
    )
    packed, copy = blas.draw(21), blas.draw(6, 6)
    blas.check(packed, a.T[part.T], "?trttp", mode, 6, *matrix(a), packed)
    blas.check(copy, np.where(part, a, copy), "?tpttr", mode, 6, packed, *matrix(copy))
    if blas.is_complex:
        two, zero = np.array([[2], [0]], a.real.dtype)
        check_update(2 * b @ b.conj().T, "?herk", 0, 6, 4, two, *matrix(b), zero)
        return
    blas.check(y, alpha * symmetric(a, mode) @ x + beta * y, "?spmv", mode, 6, alpha, packed, *rest)
    stored, banded = band(blas, a, 2 - 2 * mode, 2 * mode)
    blas.check(
        y,
        alpha * symmetric(banded, mode) @ x + beta * y,
        "?sbmv",
        mode,
        6,
        2,
        alpha,
        *matrix(stored),
        *rest,
    )
    check_update(a + alpha * np.outer(x, x), "?syr", 6, alpha, x, 1)
    check_update(a + alpha * (np.outer(x, y) + np.outer(y, x)), "?syr2", 6, alpha, x, 1, y, 1)


@pytest.mark.parametrize(("mode", "operation"), [(0, 0), (1, 1), (0, 2)])
def test_triangular_matrices(blas, mode, operation):
    batch, sides, x, c = blas.draw(5, 5, 3), blas.draw(4, 5, 3), blas.draw(5), blas.draw(4, 5)
    each(batch)[...] += 3 * np.eye(5)
    full = np.array([OPERATIONS[operation](TRIANGLES[mode](a)) for a in each(batch)])
    a, b, form, alpha = batch[..., 0], sides[..., 0], (mode, operation, 0), blas.alpha
    blas.check(x, full[0] @ x, "?trmv", *form, 5, *matrix(a), x, 1)
    blas.check(x, np.linalg.solve(full[0], x), "?trsv", *form, 5, *matrix(a), x, 1)
    head = 1, *form, 4, 5, alpha
    blas.check(c, alpha * b @ full[0], "?trmm", *head, *matrix(a), *matrix(b), *matrix(c))
    blas.check(c, alpha * c @ np.linalg.inv(full[0]), "?trsm", *head, *matrix(a), *matrix(c))
    lists = blas.listed(batch), pitch(batch), blas.listed(sides), pitch(sides)
    blas.check(
        each(sides), alpha * each(sides) @ np.linalg.inv(full), "?trsmBatched", *head, *lists, 3
    )


def operands(blas, op_a, op_b, m, n, k, count, dtype=None):
    a = blas.draw(*((k, m) if op_a else (m, k)), count, dtype=dtype)
    b = blas.draw(*((n, k) if op_b else (k, n)), count, dtype=dtype)
    wide = complex if blas.is_complex else float
    pairs = zip(each(a).astype(wide), each(b).astype(wide), strict=True)
    return a, b, np.array([OPERATIONS[op_a](x) @ OPERATIONS[op_b](y) for x, y in pairs])


@pytest.mark.parametrize("shape", [(0, 0, 130, 70, 50), (1, 2, 33, 150, 90), (2, 1, 3, 2, 1)])
def test_products(blas, shape):
    a, b, product = operands(blas, *shape, 3)
    c, alpha, beta = blas.draw(*shape[2:4], 3), blas.alpha, blas.beta
    blas.check(
        c[..., 0],
        alpha * product[0] + beta * c[..., 0],
        "?gemm",
        *shape,
        alpha,
        *matrix(a),
        *matrix(b),
        beta,
        *matrix(c),
    )
    arguments = *shape, alpha, *strided(a), *strided(b), beta, *strided(c), 3
    blas.check(each(c), alpha * product + beta * each(c), "?gemmStridedBatched", *arguments)
    first, second, third = ((blas.listed(x), pitch(x)) for x in (a, b, c))
    blas.check(
        each(c),
        alpha * product + beta * each(c),
        "?gemmBatched",
        *shape,
        alpha,
        *first,
        *second,
        beta,
        *third,
        3,
    )
    if not blas.is_complex:
        host = np.asfortranarray(c[..., 0])
        blas.check(
            host,
            alpha * product[0] + beta * host,
            "Xt?gemm",
            *shape,
            alpha,
            *matrix(a),
            *matrix(b),
            beta,
            *matrix(host),
        )


@pytest.mark.parametrize(
    ("inputs", "output", "scalars", "compute"),
    [
        (np.float16, np.float16, np.float16, 64),
        (np.float16, np.float16, np.float32, 68),
        (np.float16, np.float32, np.float32, 0),
        (ml_dtypes.bfloat16, ml_dtypes.bfloat16, np.float32, 68),
        (np.float32, np.float32, np.float32, 77),
        (np.int8, np.int32, np.int32, 72),
        (np.int8, np.float32, np.float32, 68),
    ],
)
@pytest.mark.parametrize("shape", [(0, 1, 400, 9, 300), (1, 0, 5, 410, 20)])
def test_mixed_types(inputs, output, scalars, compute, shape):
    blas = Blas("S")
    a, b, product = operands(blas, *shape, 2, inputs)
    c = blas.draw(*shape[2:4], 2, dtype=output)
    two, zero, minus = np.array([[2], [0], [-1]], scalars)
    step = 0 if output == np.int32 else float(ml_dtypes.finfo(output).eps)

    def check(count, expected, name, *arguments):
        blas(name, *shape, two, *arguments)
        found = each(c)[:count].astype(float)
        np.testing.assert_allclose(
            found, expected[:count], rtol=step, atol=1e-4 * (step > 0), err_msg=name
        )

    x, y, z = ((it, CODES[it.dtype.type], pitch(it)) for it in (a, b, c))
    c[...] = 1 if output == np.int32 else np.nan
    check(1, 2 * product, "GemmEx", *x, *y, zero, *z, compute, -1)
    sa, sb, sc = (pitch(it, 2) for it in (a, b, c))
    check(2, 2 * product, "GemmStridedBatchedEx", *x, sa, *y, sb, zero, *z, sc, 2, compute, 99)
    lx, ly, lz = ((blas.listed(it[0]), *it[1:]) for it in (x, y, z))
    check(
        2,
        2 * product - each(c).astype(float),
        "GemmBatchedEx",
        *lx,
        *ly,
        minus,
        *lz,
        2,
        compute,
        -1,
    )
    if scalars == np.float32:
        check(1, 2 * product, "SgemmEx", *x, *y, zero, *z)
    if scalars == np.float16:
        check(1, 2 * product, "Hgemm", *matrix(a), *matrix(b), zero, *matrix(c))


def test_elementwise(blas):
    a, b, c, x = blas.draw(4, 6), blas.draw(6, 4), blas.draw(6, 4), blas.draw(8)
    alpha, beta = blas.alpha, blas.beta
    blas.check(
        c,
        alpha * a.conj().T + beta * b,
        "?geam",
        2,
        0,
        6,
        4,
        alpha,
        *matrix(a),
        beta,
        *matrix(b),
        *matrix(c),
    )
    blas.check(
        c,
        alpha * a.T,
        "?geam",
        1,
        0,
        6,
        4,
        alpha,
        *matrix(a),
        np.zeros(1, blas.type),
        None,
        6,
        *matrix(c),
    )
    blas.check(c, x[:6, None] * b, "?dgmm", 0, 6, 4, *matrix(b), x, 1, *matrix(c))
    blas.check(c, b * x[::2][::-1], "?dgmm", 1, 6, 4, *matrix(b), x, -2, *matrix(c))


@pytest.mark.parametrize("has_pivots", [True, False])
def test_factorisations(blas, has_pivots):
    a, b, inverse = blas.draw(5, 5, 3), blas.draw(5, 2, 3), blas.draw(5, 5, 3)
    each(a)[...] += 4 * np.eye(5)[:: -1 if has_pivots else 1]
    before = each(a).copy()
    pivots = blas.upload(np.zeros(15, np.int32)) if has_pivots else None
    infos, info = blas.upload(np.ones(3, np.int32)), np.ones(1, np.int32)
    factors = blas.listed(a), pitch(a), pivots
    blas.check(infos, 0, "?getrfBatched", 5, *factors, infos, 3)
    blas.check(
        each(b),
        np.linalg.solve(before, each(b)),
        "?getrsBatched",
        0,
        5,
        2,
        *factors,
        blas.listed(b),
        pitch(b),
        info,
        3,
    )
    blas.check(
        each(inverse),
        np.linalg.inv(before),
        "?getriBatched",
        5,
        *factors,
        blas.listed(inverse),
        pitch(inverse),
        infos,
        3,
    )
    a[:, 2, 1] = 0
    blas.check(infos, [0, 3, 0], "?getrfBatched", 5, *factors, infos, 3)
    assert info == 0


def test_least_squares(blas):
    a, b, tau, info = blas.draw(7, 3, 2), blas.draw(7, 2, 2), blas.draw(3, 2), np.ones(1, np.int32)
    before = a.copy()
    expected = [np.linalg.lstsq(x, y)[0] for x, y in zip(each(a), each(b), strict=True)]
    blas.check(
        each(b[:3]),
        expected,
        "?gelsBatched",
        0,
        7,
        3,
        2,
        blas.listed(a),
        pitch(a),
        blas.listed(b),
        pitch(b),
        info,
        None,
        2,
    )
    a[...] = before
    blas("?geqrfBatched", 7, 3, blas.listed(a), pitch(a), blas.listed(tau), info, 2)
    np.testing.assert_allclose(np.triu(each(a[:3])), np.linalg.qr(each(before), "r"), atol=1e-4)


def test_bad_arguments():
    blas = Blas("S")
    a, one = blas.draw(4, 4), blas.alpha
    good = [0, 0, 4, 4, 4, one, *matrix(a), *matrix(a), one, *matrix(blas.draw(4, 4))]
    blas("Sgemm", *good)
    for position, value in (0, 7), (2, -1), (5, None), (7, 3), (12, 0):
        assert blas.status("Sgemm", *good[:position], value, *good[position + 1 :]) == INVALID_VALUE
    assert blas.status("Sgemv", 0, 4, 4, one, *matrix(a), a, 0, one, a, 1) == INVALID_VALUE
    assert blas.status("GemmEx", *good[:6], a, 2, 4, a, 0, 4, one, a, 0, 4, 68, -1) == NOT_SUPPORTED

"""Kernels that between them use every function and statement of the dialect.

Arrays have one extent along every axis, and integers lie within it.
"""

import math

import warp as wp

SCALE = 1.5
STEPS = wp.constant(3)
AXIS = wp.vec3(0.0, 0.6, 0.8)
real = wp.float64


@wp.kernel
def trigonometry(x: wp.array(dtype=float), y: wp.array(dtype=float), out: wp.array(dtype=wp.vec4)):
    """Circular and hyperbolic functions."""
    i = wp.tid()
    a = x[i]
    b = wp.tanh(y[i])
    out[i] = wp.vec4(
        wp.sin(a) * wp.cos(b) + wp.tan(b),
        wp.asin(0.9 * b) * wp.acos(0.5 * b) + wp.atan(a),
        wp.atan2(a, y[i]) + wp.sinh(b) / wp.cosh(a),
        wp.degrees(a) * 0.01 + wp.radians(b) * math.pi,
    )


@wp.kernel
def powers(x: wp.array(dtype=float), y: wp.array(dtype=float), out: wp.array(dtype=wp.vec4)):
    i = wp.tid()
    p = 0.5 + x[i] * x[i]
    out[i] = wp.vec4(
        wp.exp(y[i]) * wp.log(p),
        wp.log2(p) - wp.log10(p) * wp.sqrt(p),
        wp.cbrt(y[i]) + wp.erf(x[i]),
        wp.pow(p, y[i]) + -(p**2.0) + 2.0 ** -x[i],
    )


@wp.kernel
def rounding(x: wp.array(dtype=float), y: wp.array(dtype=float), out: wp.array(dtype=wp.vec4)):
    i = wp.tid()
    a = 2.0 * x[i]
    out[i] = wp.vec4(
        a * wp.floor(a) + wp.ceil(a) - wp.trunc(a),
        wp.round(a) + wp.rint(y[i]) * wp.frac(a),
        wp.sign(a) * y[i] + wp.step(a) + a % 0.75,
        a // 0.6 + float(int(a)) * y[i],
    )


@wp.kernel
def remainder(x: wp.array(dtype=float), y: wp.array(dtype=float), out: wp.array(dtype=float)):
    i = wp.tid()
    out[i] = (4.0 * x[i]) % (0.5 + y[i] * y[i])


@wp.kernel
def limits(x: wp.array(dtype=wp.vec3), out: wp.array(dtype=wp.vec4)):
    i = wp.tid()
    v = x[i]
    low = wp.min(v[1], v[2])
    high = max(v[1], v[2]) + 0.5
    out[i] = wp.vec4(
        wp.clamp(v[0], low, high),
        wp.lerp(v.x, v.y, v.z),
        wp.smoothstep(low, high, v[0]),
        abs(v[0]) if wp.isfinite(low) and not (wp.isnan(low) or wp.isinf(high)) else 0.0,
    )


@wp.kernel
def integers(n: wp.array(dtype=int), k: int, out: wp.array(dtype=int), odd: wp.array(dtype=bool)):
    i = wp.tid()
    a = n[i] * 7 - 20
    total = a // k + a % k + a / 3 - wp.abs(a) + wp.min(a, k) * wp.max(a, -k)
    total += (a & 5) | (k ^ 3) + (~a >> 1) - (k << 2)
    out[i] = total + wp.clamp(a, -3, 4) + wp.sign(a)
    odd[i] = (a % 2 != 0) == (0 <= a < 20)


@wp.kernel
def vectors(
    a: wp.array(dtype=wp.vec3),
    b: wp.array(dtype=wp.vec3),
    up: wp.vec3,
    out: wp.array(dtype=wp.vec3),
):
    i = wp.tid()
    u = a[i]
    v = b[i]
    w = wp.cross(u, wp.normalize(v)) * wp.dot(u, up) - AXIS * wp.length(u) / (1.0 + wp.length_sq(v))
    w += wp.cw_mul(wp.abs(u), wp.min(u, v)) + wp.cw_div(wp.max(u, up), wp.abs(v) + wp.vec3(1.0))
    w[1] = w[0] * w[2]
    w[2] += u[0]
    out[i] = wp.lerp(-w, v, u[2]) * SCALE


@wp.kernel
def matrices(
    a: wp.array(dtype=wp.mat33),
    x: wp.array(dtype=wp.vec3),
    basis: wp.mat33,
    out: wp.array(dtype=wp.mat33),
    y: wp.array(dtype=wp.vec3),
):
    i = wp.tid()
    m = a[i]
    v = x[i]
    r = m @ wp.transpose(basis) + wp.outer(v, m[1]) * 0.5 - wp.skew(v) / (2.0 + m[0, 1] * m[0, 1])
    out[i] = wp.lerp(r, wp.diag(v), v[0]) + wp.trace(m) * wp.matrix_from_cols(v, m[0], m[2])
    y[i] = m * v + v * r + wp.get_diag(r) * wp.ddot(m, basis)


@wp.kernel
def inverses(
    a: wp.array(dtype=wp.mat22),
    b: wp.array(dtype=wp.mat44),
    small: wp.array(dtype=wp.mat22),
    large: wp.array(dtype=wp.mat44),
):
    i = wp.tid()
    m = a[i] + wp.mat22(7.0, 0.0, 0.0, 7.0)
    n = b[i] * 0.2 + wp.identity(n=4, dtype=float) * 2.0
    small[i] = wp.inverse(m) * wp.determinant(a[i]) + wp.matrix_from_rows(m[1], m[0])
    large[i] = wp.inverse(n) * wp.determinant(n) + wp.cw_mul(n, b[i])


@wp.kernel
def doubles(
    x: wp.array(dtype=real), v: wp.array(dtype=wp.vec2d), gain: real, out: wp.array(dtype=float)
):
    i = wp.tid()
    out[i] = float(wp.sin(x[i] * gain) * wp.length(v[i]) + real(0.1) * real(float(i)))


@wp.kernel
def branches(
    x: wp.array(dtype=float), y: wp.array(dtype=float), flag: bool, out: wp.array(dtype=float)
):
    i = wp.tid()
    a = x[i]
    b = y[i]
    if a > 1.0:
        return
    if a < b:
        a, b = b, a * b
    elif flag or b > 0.0:
        a = a * a
    else:
        b = wp.sin(a)
        if b < -0.5:
            out[i] = b
            return
    out[i] = wp.where(a > 0.2, a * b, a - b)


@wp.kernel
def static_loops(x: wp.array(dtype=float), w: wp.array(dtype=float), out: wp.array(dtype=float)):
    i = wp.tid()
    a = x[i]
    b = w[i]
    for j in range(STEPS):
        for k in range(4, 0, -2):
            a = wp.sin(a * b) + w[k - j % 2]
        b = b * 0.5 + a
    out[i] = a * b


@wp.kernel
def dynamic_loops(
    x: wp.array(dtype=float), n: wp.array(dtype=int), k: int, out: wp.array(dtype=float)
):
    i = wp.tid()
    a = x[i]
    for j in range(n[i]):
        for m in range(j, x.shape[0], k):
            a = 0.5 * wp.cos(a) + 0.3 * x[m]
    for j in range(40):
        a = a * 0.95 + 0.01 * wp.sin(a + float(j))
    out[i] = a


@wp.kernel
def jumps(x: wp.array(dtype=float), out: wp.array(dtype=float)):
    i = wp.tid()
    total = float(1.0)
    j = int(0)
    while True:
        j += 1
        if j >= x.shape[0]:
            break
        if x[j] < x[i] - 1.0:
            continue
        total = wp.tanh(total * x[j]) + 0.5
        if total < 0.0:
            out[i] = total
            return
    out[i] = total * x[i]


@wp.func
def first_above(values: wp.array(dtype=float), level: float) -> float:
    for j in range(values.shape[0]):
        if values[j] > level:
            return values[j] * level
    return level


@wp.func
def bend(v: wp.vec3, amount: float):
    amount = wp.tanh(amount)
    if amount < 0.0:
        return v * amount
    return wp.cross(v, AXIS) * amount


@wp.func
def bend_twice(v: wp.vec3, amount: float):
    return bend(bend(v, amount), v[0] * amount)


@wp.kernel
def functions(x: wp.array(dtype=float), v: wp.array(dtype=wp.vec3), out: wp.array(dtype=wp.vec3)):
    i = wp.tid()
    out[i] = bend_twice(v[i], x[i]) + bend(v[i], 0.5)


@wp.kernel
def search(x: wp.array(dtype=float), y: wp.array(dtype=float), out: wp.array(dtype=float)):
    i = wp.tid()
    out[i] = first_above(x, y[i])


@wp.kernel
def atomics(
    x: wp.array(dtype=float),
    slot: wp.array(dtype=int),
    sums: wp.array(dtype=float),
    pulls: wp.array(dtype=wp.vec2),
    low: wp.array(dtype=float),
    high: wp.array(dtype=float),
    counts: wp.array(dtype=int),
):
    i = wp.tid()
    a = x[i] * wp.cos(x[i]) + 0.3 * x[i]
    wp.atomic_add(sums, slot[i], a * a)
    sums[0] -= a
    wp.atomic_sub(pulls, slot[i], wp.vec2(a, x[i]))
    wp.atomic_min(low, slot[i], a)
    wp.atomic_max(high, 0, a * x[i])
    wp.atomic_add(counts, 0, 1)
    wp.atomic_max(counts, 1, slot[i])
    wp.atomic_min(counts, 2, -slot[i])


@wp.kernel
def tied_maximum(x: wp.array(dtype=float), high: wp.array(dtype=float)):
    i = wp.tid()
    wp.atomic_max(high, 0, 4.0 + x[i // 4])


@wp.kernel
def in_place(x: wp.array(dtype=float), v: wp.array(dtype=wp.vec3), dt: float):
    i = wp.tid()
    v[i] = v[i] * x[i] + AXIS * dt
    x[i] = x[i] * x[i]


@wp.kernel
def matrix_product(
    a: wp.array2d(dtype=float), b: wp.array2d(dtype=float), c: wp.array2d(dtype=float)
):
    i, j = wp.tid()
    total = float(0.0)
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    c[i, j] = total


@wp.kernel
def permute(a: wp.array3d(dtype=float), b: wp.array(dtype=float, ndim=3)):
    i, j, k = wp.tid()
    b[k, i, j] = a[i, j, k] * float(i + 2 * j + 4 * k)


@wp.kernel
def awkward_names(new: wp.array(dtype=float), dim: float, adj_new: wp.array(dtype=float)):
    """A summary that ends in a backslash \\"""
    blockIdx = wp.tid()
    sinf = wp.sin(new[blockIdx])
    größe = sinf * dim
    M_PI = größe * größe
    grad = M_PI * sinf
    adj_new[blockIdx] = grad

/*
 * Each function of our maths library against the host's long double one, within the bounds of the
 * CUDA C++ Programming Guide. Arguments come from all bit patterns and from where each function
 * bends.
 */
#include "../execution/harness/cases.cuh"

#include <functional>
#include <limits>
#include <random>
#include <vector>

using real = long double;
const real PI = 3.14159265358979323846264338327950288L;
enum { COUNT = 1 << 14 };

template <class T> std::vector<T> arguments(unsigned seed)
{
    using limits = std::numeric_limits<T>;
    const T edges[] = {0,
                       limits::denorm_min(),
                       limits::min(),
                       0.5,
                       1,
                       2,
                       3,
                       limits::max(),
                       limits::infinity(),
                       limits::quiet_NaN()};
    std::mt19937_64 random(seed);
    std::vector<T> values(COUNT);
    for (int i = 0; i < COUNT; i++) {
        uint64_t bits = random();
        T fraction = std::uniform_real_distribution<T>(-1, 1)(random), any;
        memcpy(&any, &bits, sizeof any);
        const T kinds[] = {any,
                           fraction,
                           4 * fraction,
                           30 * fraction,
                           800 * fraction,
                           std::ldexp(fraction, int(bits % 80) - 40),
                           int(bits % 5) - 2 + std::ldexp(fraction, -int(bits % 37)),
                           T(PI / 2 * int(bits % 60000))};
        int edge = seed % 2 ? i % 20 : i / 20;
        values[i] = i < 400 ? (edge % 2 ? -1 : 1) * edges[edge / 2] : kinds[random() % 8];
    }
    return values;
}

template <class T, class Function>
__global__ void apply(Function function, const T *a, const T *b, T *out)
{
    int i = thread_in_grid();
    out[i] = function(a[i], b[i]);
}

/* The bounds count from the correctly rounded result. */
template <class T> real ulps_off(T found, real exact)
{
    using limits = std::numeric_limits<T>;
    T nearest = exact;
    if (std::isnan(nearest) || std::isnan(found) || exact == 0 || std::isinf(exact)) {
        bool same = found == nearest && std::signbit(found) == std::signbit(nearest);
        return same || (std::isnan(nearest) && std::isnan(found)) ? 0 : INFINITY;
    }
    auto finite = [](real value) {
        return std::isinf(value) ? copysignl(ldexpl(1, limits::max_exponent), value) : value;
    };
    int power = std::max(ilogbl(finite(nearest) ? finite(nearest) : limits::min()),
                         limits::min_exponent - 1);
    return fabsl(finite(found) - finite(nearest)) / ldexpl(1, power + 1 - limits::digits);
}

/* A reference gives this where the guide promises nothing. */
const real UNBOUNDED = 0x1.234p16000L;

template <class T, class Function>
void check(const char *name, Function function, int bound,
           std::function<real(real, real)> reference)
{
    static const std::vector<T> first = arguments<T>(1), second = arguments<T>(2);
    Buffer<T> a(COUNT), b(COUNT), out(COUNT);
    for (int i = 0; i < COUNT; i++) {
        a[i] = first[i], b[i] = second[i];
    }
    apply<T><<<COUNT / 64, 64>>>(function, a, b, out);
    finish();
    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        real exact = reference(a[i], b[i]);
        if (exact != UNBOUNDED && ulps_off<T>(out[i], exact) > bound && wrong++ < 3) {
            fprintf(stderr, "%s of %.17g, %.17g is %.17g, not %.17Lg\n", name, a[i], b[i], out[i],
                    exact);
        }
    }
    EXPECT_EQUAL(wrong, 0);
}

/* The call sees a and b of type T, and the reference sees reals. */
#define BOTH(call, float_bound, double_bound, ...)                                         \
    check<float>(                                                                          \
        "float " #call, [] __device__(float a, float b) { return call; }, float_bound,     \
        [](real a, real b) -> real {                                                       \
            using T = float;                                                               \
            return __VA_ARGS__;                                                            \
        });                                                                                \
    check<double>(                                                                         \
        "double " #call, [] __device__(double a, double b) { return call; }, double_bound, \
        [](real a, real b) -> real {                                                       \
            using T = double;                                                              \
            return __VA_ARGS__;                                                            \
        })
#define F(name, ...) (sizeof a == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))
#define UNARY(name, ...) BOTH(name(a), __VA_ARGS__, name##l(a))
#define BINARY(name, ...) BOTH(name(a, b), __VA_ARGS__, name##l(a, b))

CASE(exponentials)
{
    UNARY(exp, 2, 1);
    UNARY(exp2, 2, 1);
    UNARY(exp10, 2, 1);
    UNARY(expm1, 1, 1);
    UNARY(log, 1, 1);
    UNARY(log2, 1, 1);
    UNARY(log10, 2, 1);
    UNARY(log1p, 1, 1);
    BOTH(pow(a, b), 4, 2, std::isinf(a) ? pow(double(a), double(b)) : powl(a, b));
    BOTH(pow(a, 3), 4, 2, a * a * a);
    UNARY(sinh, 3, 2);
    UNARY(cosh, 2, 1);
    UNARY(tanh, 2, 1);
    UNARY(asinh, 3, 3);
    UNARY(acosh, 4, 3);
    UNARY(atanh, 3, 2);
}

real sine_of_half_turns(real a)
{
    real rest = remainderl(a, 2);
    return a == rintl(a) ? 0 * a
                         : sinl(PI * (fabsl(rest) > 0.5 ? copysignl(1, rest) - rest : rest));
}

real cosine_of_half_turns(real a)
{
    return sinl(PI * (0.5L - fabsl(remainderl(a, 2))));
}

#define SECOND(name)     \
    [=]() mutable {      \
        name(a, &b, &a); \
        return a;        \
    }()

CASE(angles)
{
    UNARY(sin, 2, 2);
    UNARY(cos, 2, 2);
    UNARY(tan, 4, 2);
    UNARY(asin, 2, 2);
    UNARY(acos, 2, 2);
    UNARY(atan, 2, 2);
    BINARY(atan2, 3, 2);
    BOTH(sinpi(a), 1, 2, sine_of_half_turns(a));
    BOTH(cospi(a), 1, 2, cosine_of_half_turns(a));
    BOTH(SECOND(sincos), 2, 2, cosl(a));
}

CASE(roots)
{
    BOTH(sqrt(a), 0, 0, std::sqrt(T(a)));
    UNARY(cbrt, 1, 1);
    BOTH(rsqrt(a), 2, 1, 1 / sqrtl(a));
    BOTH(rcbrt(a), 1, 1, 1 / cbrtl(a));
    BINARY(hypot, 3, 2);
    BOTH(F(rhypot, a, b), 2, 1, 1 / hypotl(a, b));
    BOTH(F(norm3d, a, b, a), 3, 2, hypotl(hypotl(a, b), a));
    BOTH(F(rnorm3d, a, b, a), 2, 1, 1 / hypotl(hypotl(a, b), a));
    BOTH(F(norm4d, a, b, a, 1), 3, 2, hypotl(hypotl(a, b), hypotl(a, 1)));
    BOTH(F(rnorm4d, a, b, a, 1), 2, 1, 1 / hypotl(hypotl(a, b), hypotl(a, 1)));
}

/* By Laplace's continued fraction where the plain product would lose digits. */
real scaled_complement(real a)
{
    if (!(a > 4)) {
        return a < -30 ? INFINITY : erfcl(a) * expl(a * a) * (1 + fmal(a, a, -a * a));
    }
    real tail = a;
    for (int k = 200; k > 0; k--) {
        tail = a + k / 2.0L / tail;
    }
    return 1 / (sqrtl(PI) * tail);
}

/* Where a rising function has the value, by bisection of the exponent and then of the digits. */
real solve(std::function<real(real)> function, real value)
{
    real low = 0x1p-1100L, high = 30;
    for (int step = 0; step < 78; step++) {
        real middle = step < 12 ? sqrtl(low * high) : (low + high) / 2;
        (function(middle) < value ? low : high) = middle;
    }
    return low;
}

real inverse_complement(real a)
{
    if (!(a > 0 && a < 2) || a == 1) {
        return a == 1 ? 0 : a == 0 ? INFINITY : a == 2 ? -INFINITY : NAN;
    }
    return a > 1     ? -inverse_complement(2 - a)
           : a > 0.5 ? solve(erfl, 1 - a)
                     : solve([](real x) { return -erfcl(x); }, -a);
}

CASE(special_functions)
{
    UNARY(erf, 2, 2);
    UNARY(erfc, 4, 5);
    BOTH(erfcx(a), 4, 4, scaled_complement(a));
    BOTH(normcdf(a), 5, 5, erfcl(-a / sqrtl(2)) / 2);
    BOTH(erfinv(a), 2, 5,
         a == 0           ? a
         : fabsl(a) < 0.5 ? copysignl(solve(erfl, fabsl(a)), a)
                          : inverse_complement(1 - a));
    BOTH(erfcinv(a), 4, 6, inverse_complement(a));
    BOTH(normcdfinv(a), 5, 8, 0 - sqrtl(2) * inverse_complement(2 * a));
    UNARY(tgamma, 5, 10);
    BOTH(lgamma(a), 6, 4, a > -23.0001 && a < -2.2637 ? UNBOUNDED : lgammal(a));
}

/* All the terms have one sign, so the plain series loses nothing. */
real modified_bessel(int order, real a)
{
    if (fabsl(a) > 800) {
        return order ? a * INFINITY : INFINITY;
    }
    real term = order ? a / 2 : 1, sum = term;
    for (int k = 1; fabsl(term) > 0x1p-70L * fabsl(sum); k++) {
        sum += term *= a * a / (4 * k * (k + order));
    }
    return std::isnan(a) ? a : sum;
}

/*
 * Beyond 8, and for higher orders, the guide bounds the absolute error: by 2.2e-6 for floats and
 * 5e-12 for doubles. With 3 added, that is at least 8 and 8,192 ulps.
 */
#define ABSOLUTE(call, ...) BOTH(call + 3, 8, 8192, (__VA_ARGS__) + 3)
#define OSCILLATING(name)                                        \
    BOTH(name(a), 9, 7, fabsl(a) >= 8 ? UNBOUNDED : name##l(a)); \
    BOTH(fabs(a) < 8 ? 3 : name(a) + 3, 8, 8192, fabsl(a) < 8 ? 3 : name##l(a) + 3)
/* Stays 2^-8 from the zero, since the host's functions lose their relative accuracy nearer to it.
 */
#define BESIDE_ZERO(name, zero)                                                    \
    BOTH(name(decltype(a)(zero) + copysign(0x1p-8f, a) + fmod(a, 0x1p-10f)), 9, 7, \
         std::isnan(a) ? a : name##l(T(zero) + copysign(0x1p-8f, T(a)) + fmod(T(a), 0x1p-10f)))

CASE(bessel_functions)
{
    OSCILLATING(j0);
    OSCILLATING(j1);
    OSCILLATING(y0);
    OSCILLATING(y1);
    BESIDE_ZERO(j0, 5.5201);
    BESIDE_ZERO(j1, 3.8317);
    BESIDE_ZERO(y0, 0.8936);
    BESIDE_ZERO(y1, 5.4297);
    ABSOLUTE(F(jn, 3, a), jnl(3, a));
    ABSOLUTE(F(jn, 128, a), jnl(128, a));
    ABSOLUTE(F(yn, 20, fabs(a) + 30), ynl(20, fabs(T(a)) + 30));
    BOTH(F(yn, 6, a), 17, 17, a < 6 ? ynl(6, a) : UNBOUNDED);
    BOTH(cyl_bessel_i0(a), 6, 6, modified_bessel(0, a));
    BOTH(cyl_bessel_i1(a), 6, 6, modified_bessel(1, a));
}

#define WITH_OUTPUT(U, result) \
    [=] {                      \
        U out;                 \
        return result;         \
    }()

CASE(exact_functions)
{
    UNARY(fabs, 0, 0);
    UNARY(floor, 0, 0);
    UNARY(ceil, 0, 0);
    UNARY(trunc, 0, 0);
    UNARY(rint, 0, 0);
    UNARY(nearbyint, 0, 0);
    UNARY(round, 0, 0);
    UNARY(logb, 0, 0);
    BINARY(fmod, 0, 0);
    BINARY(remainder, 0, 0);
    BOTH(fdim(a, b), 0, 0, std::fdim(T(a), T(b)));
    BOTH(fma(a, b, a), 0, 0, std::fma(T(a), T(b), T(a)));
    BOTH(fmin(a, b), 0, 0, a == b ? UNBOUNDED : fminl(a, b));
    BOTH(fmax(a, b), 0, 0, a == b ? UNBOUNDED : fmaxl(a, b));
    BOTH(copysign(a, b), 0, 0, std::isnan(b) ? UNBOUNDED : copysignl(a, b));
    BOTH(nextafter(a, b), 0, 0, std::nextafter(T(a), T(b)));
    BOTH(ldexp(a, fabs(b) < 999 ? int(3 * b) : 0), 0, 0,
         ldexpl(a, fabsl(b) < 999 ? int(3 * T(b)) : 0));
    BOTH(ilogb(a), 0, 0, std::isfinite(a) && a != 0 ? ilogbl(a) : UNBOUNDED);
    BOTH(llrint(a), 0, 0, fabsl(a) < 0x1p62 ? llrintl(a) : UNBOUNDED);
    BOTH(lround(a), 0, 0, fabsl(a) < 0x1p62 ? lroundl(a) : UNBOUNDED);
    BOTH(WITH_OUTPUT(int, frexp(a, &out)), 0, 0, WITH_OUTPUT(int, frexpl(a, &out)));
    BOTH(WITH_OUTPUT(decltype(+a), modf(a, &out)), 0, 0, WITH_OUTPUT(real, modfl(a, &out)));
    BOTH(WITH_OUTPUT(int, (remquo(a, b, &out), abs(out) % 4)), 0, 0,
         std::isnan(remainderl(a, b)) ? UNBOUNDED
                                      : WITH_OUTPUT(int, (remquol(a, b, &out), abs(out) % 4)));
}

/* Exponentials, logarithms, powers and hyperbolic functions of doubles. */
#pragma once

namespace __cw
{
/* clang-format off */
__CW_IS(pair ln_2(), {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56})
__CW_IS(pair ln_10(), {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53})
/* clang-format on */

/* e^x is (1 + the result) * 2^power. */
__CW_ROUTINE pair exponential(pair x, int *power)
{
    x = fabs(x.high) > 1500 ? copysign(1500.0, x.high) : x;
    double whole = rint(x.high * M_LOG2E);
    pair rest = x - ln_2() * whole, square = rest * rest;
    *power = __double2int_rn(whole);
    return rest + (pair(square.high / 2, square.low / 2) +
                   square.high * rest.high * taylor<3, 1, 14>(rest.high));
}

/* factor * e^x */
__CW_DEVICE double times_exponential(pair factor, pair x)
{
    int power;
    pair fraction = factor * (1 + exponential(x, &power));
    return scale(fraction.high, power);
}

/* For x within 700 of 0. */
__CW_DEVICE pair exponential_less_one(double x)
{
    int power;
    pair fraction = exponential(x, &power);
    return fraction * two_to(power) + exact_sum(two_to(power), -1);
}

/* Of a positive finite number, as 2 atanh((m - 1) / (m + 1)) for its fraction m. */
__CW_ROUTINE pair logarithm(pair x)
{
    int power = exponent_of(x.high);
    power += scale(x.high, -power) > M_SQRT2;
    pair fraction(scale(x.high, -power), scale(x.low, -power));
    pair ratio = exact_sum(fraction.high - 1, fraction.low) / (fraction + 1),
         square = ratio * ratio;
    pair third(0x1.5555555555555p-2, 0x1.5555555555555p-56);
    pair half = ratio + ratio * square * (third + square.high * odd_series<5, 27>(square.high));
    return ln_2() * power + pair(2 * half.high, 2 * half.low);
}

__CW_DEVICE double logarithm_over(double x, pair divisor)
{
    return x > 0 && x < INFINITY ? (logarithm(x) / divisor).high : x == 0 ? -INFINITY : sqrt(x);
}

/* clang-format off */
__CW_IS(double bounded(double x, double most), fabs(x) > most ? copysign(most, x) : x)
__CW_IS(bool is_slight(double x), fabs(x) < 0x1p-54)

__CW_IS(double exp_of(double x), times_exponential(1, x))
__CW_IS(double exp2_of(double x), times_exponential(1, ln_2() * bounded(x, 2000)))
__CW_IS(double exp10_of(double x), times_exponential(1, ln_10() * bounded(x, 2000)))
__CW_IS(double expm1_of(double x),
        is_slight(x) ? x : x > 700 ? exp_of(x) : exponential_less_one(bounded(x, 700)).high)
__CW_IS(double log_of(double x), logarithm_over(x, 1))
__CW_IS(double log2_of(double x), logarithm_over(x, ln_2()))
__CW_IS(double log10_of(double x), logarithm_over(x, ln_10()))
__CW_IS(double log1p_of(double x),
        is_slight(x) || x == INFINITY ? x
        : x > -1 ? logarithm(exact_sum(1, x)).high : x == -1 ? -INFINITY : NAN)
__CW_IS(double cbrt_of(double x),
        is_ordinary(x) ? copysign(times_exponential(1, logarithm(fabs(x)) / 3), x) : x)
__CW_IS(double rcbrt_of(double x),
        is_ordinary(x) ? copysign(times_exponential(1, logarithm(fabs(x)) / -3), x) : 1 / x)
/* clang-format on */

/* Gives x^y from |x|^y, which need be right only if both are finite and not zero. */
template <class T> __CW_DEVICE T finish_power(T x, T y, T size)
{
    T base = __builtin_elementwise_abs(x), half = y / 2;
    bool is_whole = __builtin_elementwise_trunc(y) == y;
    bool is_odd = is_whole && __builtin_elementwise_trunc(half) != half;
    if (base == 0 || __builtin_isinf(x) || __builtin_isinf(y)) {
        size = base == 1 ? 1 : (base > 1) == (y > 0) ? INFINITY : 0;
    } else if (x < 0 && !is_whole) {
        size = NAN;
    }
    size = is_odd ? __builtin_elementwise_copysign(size, x) : size;
    return x == 1 || y == 0 ? 1 : __builtin_isunordered(x, y) ? x + y : size;
}

__CW_ROUTINE double pow_of(double x, double y)
{
    return finish_power(x, y, times_exponential(1, logarithm(fabs(x)) * bounded(y, 0x1p100)));
}

__CW_ROUTINE double sinh_of(double x)
{
    if (is_slight(x) || !(fabs(x) < 40)) {
        return is_slight(x) ? x : times_exponential(copysign(0.5, x), fabs(x));
    }
    pair grown = exponential_less_one(fabs(x));
    return copysign((grown + grown / (grown + 1)).high / 2, x);
}

__CW_ROUTINE double cosh_of(double x)
{
    if (!(fabs(x) < 40)) {
        return times_exponential(0.5, fabs(x));
    }
    pair grown = exponential_less_one(fabs(x)) + 1;
    return (grown + 1 / grown).high / 2;
}

__CW_ROUTINE double tanh_of(double x)
{
    pair grown = exponential_less_one(2 * fabs(bounded(x, 40)));
    return is_slight(x) ? x : copysign((grown / (grown + 2)).high, x);
}

/* log(x + sqrt(x^2 + offset)), for x that is not negative. */
__CW_ROUTINE double inverse_hyperbolic(double x, double offset)
{
    bool is_large = x > 0x1p30;
    pair sum = is_large ? x : root(pair(x) * x + offset) + x;
    return x < INFINITY ? (logarithm(sum) + (is_large ? ln_2() : 0)).high : x;
}

/* clang-format off */
__CW_IS(double asinh_of(double x),
        fabs(x) < 0x1p-28 ? x : copysign(inverse_hyperbolic(fabs(x), 1), x))
__CW_IS(double acosh_of(double x), x < 1 ? NAN : inverse_hyperbolic(x, -1))
__CW_IS(double atanh_of(double x),
        fabs(x) < 0x1p-28 ? x
        : fabs(x) < 1 ? logarithm(exact_sum(1, x) / exact_sum(1, -x)).high / 2
        : fabs(x) == 1 ? x * INFINITY : NAN)
/* clang-format on */
} // namespace __cw

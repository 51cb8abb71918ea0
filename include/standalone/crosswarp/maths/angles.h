/* The circular functions of doubles, and their inverses. */
#pragma once

namespace __cw
{
__CW_IS(pair right_angle(), {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54})

/* So many right angles, and a rest of at most half of one. */
struct angle {
    pair rest;
    int quarters;
};

/* Payne and Hanek's way: of the bits of 2/pi, only 192 bear on the last two bits and the fraction.
 */
static __device__ __attribute__((noinline, nodebug, unused)) angle reduce_large(double x)
{
    using word = unsigned long long;
    static const word two_over_pi[] = {0,
                                       0xa2f9836e4e441529,
                                       0xfc2757d1f534ddc0,
                                       0xdb6295993c439041,
                                       0xfe5163abdebbc561,
                                       0xb7246e3a424dd2e0,
                                       0x06492eea09d1921c,
                                       0xfe1deb1cb129a73e,
                                       0xe88235f52ebb4484,
                                       0xe99c7026b45f7e41,
                                       0x3991d639835339f4,
                                       0x9c845f8bbdf9283b,
                                       0x1ff897ffde05980f,
                                       0xef2f118b5a0a6d1f,
                                       0x6d367ecf27cb09b7,
                                       0x4f463f669e5fea2d,
                                       0x7527bac7ebe5f17b,
                                       0x3d0739f78a5292ea,
                                       0x6bfb5fb11f8d5d08,
                                       0x56033046fc7b6bab,
                                       0xf0cfbc209af4361d};
    word digits = (bits_as<word>(x) & ((1ull << 52) - 1)) | 1ull << 52, window[3];
    int first = exponent_of(x) + 10;
    for (int i = 0; i < 3; i++) {
        const word *at = two_over_pi + first / 64 + i;
        window[i] = at[0] << first % 64 | at[1] >> 1 >> (63 - first % 64);
    }
    /* The product is in turns, modulo 1. */
    word carried = __umul64hi(digits, window[2]), low = digits * window[1] + carried;
    word high = digits * window[0] + __umul64hi(digits, window[1]) + (low < carried);
    long long leading = (long long)(high << 2) >> 2;
    pair turns = exact_sum((double)(leading >> 32) * 0x1p32, (unsigned)leading) +
                 exact_sum((double)(low >> 32) * 0x1p-32, (unsigned)low * 0x1p-64);
    angle reduced = {turns * 0x1p-62 * right_angle(), int((high - leading) >> 62)};
    return x < 0 ? angle{-reduced.rest, -reduced.quarters} : reduced;
}

__CW_DEVICE angle reduce(double x)
{
    if (fabs(x) > 0x1p30 && __builtin_isfinite(x)) {
        return reduce_large(x);
    }
    double quarters = rint(x * M_2_PI);
    pair rest = fma(-quarters, right_angle().high, x) - pair(quarters) * right_angle().low;
    return {rest + quarters * 0x1.f1976b7ed8fbcp-110, __double2int_rn(quarters)};
}

__CW_DEVICE angle reduce_half_turns(double x)
{
    double within = x - 2 * rint(x / 2), quarters = rint(2 * within);
    return {right_angle() * (2 * within - quarters), __double2int_rn(quarters)};
}

__CW_ROUTINE pair sine(angle x, int more_quarters)
{
    int quarters = x.quarters + more_quarters;
    pair square = x.rest * x.rest;
    double z = square.high;
    pair size = quarters & 1 ? (1 - pair(z / 2, square.low / 2)) + z * z * taylor<4, 2, 18>(-z)
                             : x.rest - z * x.rest.high * taylor<3, 2, 19>(-z);
    return quarters & 2 ? -size : size;
}

/* clang-format off */
__CW_IS(double sin_of(double x), is_slight(x) ? x : sine(reduce(x), 0).high)
__CW_IS(double cos_of(double x), sine(reduce(x), 1).high)
__CW_IS(double sinpi_of(double x),
        x == rint(x) ? 0 * x : fabs(x) < 0x1p-900 ? (right_angle() * (x * 0x1p200)).high * 0x1p-199
                                                  : sine(reduce_half_turns(x), 0).high)
__CW_IS(double cospi_of(double x), sine(reduce_half_turns(x), 1).high + 0.0)
/* clang-format on */

__CW_ROUTINE double tan_of(double x)
{
    angle reduced = reduce(x);
    return is_slight(x) ? x : (sine(reduced, 0) / sine(reduced, 1)).high;
}

/* The angle of a point, for y that is not negative, and coordinates of moderate size. */
__CW_ROUTINE double direction(pair y, pair x)
{
    bool is_left = __builtin_signbit(x.high);
    x = is_left ? -x : x;
    bool is_steep = y.high > x.high;
    pair small = is_steep ? x : y, large = is_steep ? y : x;
    bool is_diagonal = small.high > (M_SQRT2 - 1) * large.high;
    pair slope = (is_diagonal ? small - large : small) / (is_diagonal ? small + large : large);
    double z = slope.high * slope.high;
    pair result =
        (slope - slope.high * z * odd_series<3, 45>(-z)) + right_angle() * (is_diagonal ? 0.5 : 0);
    result = is_steep ? right_angle() - result : result;
    return (is_left ? right_angle() * 2 - result : result).high;
}

__CW_ROUTINE double atan2_of(double y, double x)
{
    if (__builtin_isunordered(x, y)) {
        return x + y;
    }
    if (__builtin_isinf(x) || __builtin_isinf(y) || y == 0) {
        return copysign(
            direction(__builtin_isinf(y) != 0, copysign((double)(__builtin_isinf(x) || y == 0), x)),
            y);
    }
    if (x > 0 && is_slight(y / x)) {
        return y / x;
    }
    int power = exponent_of(fmax(fabs(x), fabs(y)));
    return copysign(direction(scale(fabs(y), -power), scale(x, -power)), y);
}

/* clang-format off */
__CW_IS(pair other_side(double x), root(exact_sum(1, x) * exact_sum(1, -x)))
__CW_IS(double atan_of(double x), atan2_of(x, 1.0))
__CW_IS(double asin_of(double x), copysign(direction(fabs(x), other_side(x)), x))
__CW_IS(double acos_of(double x), direction(other_side(x), x))
/* clang-format on */
} // namespace __cw

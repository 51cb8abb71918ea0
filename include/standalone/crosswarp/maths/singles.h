/* The common functions of floats. They have no branch that an ordinary argument takes. */
#pragma once

namespace __cw
{
/* e^rest * 2^whole, where the rest is within (ln 2)/2 of 0. */
__CW_DEVICE float assemble(float rest, float whole)
{
    int power = __float_as_int(whole + 0x1.8p23f) - 0x4b400000, half = power >> 1;
    return taylor<0, 1, 7>(rest) * __int_as_float((half + 127) << 23) *
           __int_as_float((power - half + 127) << 23);
}

__CW_IS(float bounded(float x, float most), fabsf(x) > most ? copysignf(most, x) : x)

__CW_DEVICE float exp_of(float x)
{
    x = bounded(x, 110.0f);
    float whole = rintf(x * (float)M_LOG2E);
    return assemble(fmaf(whole, float((float)M_LN2 - M_LN2), fmaf(whole, -(float)M_LN2, x)), whole);
}

__CW_DEVICE float exp2_of(float x)
{
    x = bounded(x, 160.0f);
    return assemble((x - rintf(x)) * (float)M_LN2, rintf(x));
}

/* These two are good to about 36 bits, for what a float's range can lead to. */
__CW_DEVICE double rough_exponential_less(double x, double less)
{
    x = bounded(x, 200.0);
    double whole = rint(x * M_LOG2E), rest = fma(whole, -M_LN2, x),
           unit = two_to(__double2int_rn(whole));
    return fma(rest * taylor<1, 1, 9>(rest), unit, unit - less);
}

__CW_DEVICE double rough_logarithm(double x)
{
    int power = (__double2hiint(x) - 0x3fe6a09e) >> 20;
    double fraction = x * two_to(-power), ratio = (fraction - 1) / (fraction + 1);
    double result = fma((double)power, M_LN2, 2 * ratio * odd_series<1, 13>(ratio * ratio));
    return x > 0 && x < INFINITY ? result : x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

__CW_DEVICE float log_of(float x)
{
    bool is_tiny = x < 0x1p-126f;
    int bits = __float_as_int(is_tiny ? x * 0x1p24f : x), shift = (bits - 0x3f3504f3) >> 23;
    float excess = __int_as_float(bits - shift * (1 << 23)) - 1, power = shift - (is_tiny ? 24 : 0);
    float ratio = excess / (2 + excess), z = ratio * ratio, half_square = excess * excess / 2;
    /* The first part of ln 2 is short enough for its product to be exact. */
    float small =
        fmaf(ratio, half_square + 2 * z * odd_series<3, 9>(z), power * float(M_LN2 - 0x1.62e4p-1));
    float result = fmaf(power, 0x1.62e4p-1f, excess - (half_square - small));
    return x > 0 && x < INFINITY ? result : x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

__CW_DEVICE float sine(float x, int more_quarters)
{
    float whole = rintf(x * (float)M_2_PI);
    float rest = fmaf(whole, -0x1.921fb6p+0f, x);
    rest = fmaf(whole, 0x1.ee59dap-50f, fmaf(whole, 0x1.777a5cp-25f, rest));
    int quarters = __float_as_int(whole + 0x1.8p23f);
    if (__builtin_expect(fabsf(x) > 0x1p16f, false)) {
        angle reduced = __builtin_isinf(x) ? angle{NAN, 0} : reduce_large(x);
        rest = reduced.rest.high;
        quarters = reduced.quarters;
    }
    quarters += more_quarters;
    float z = rest * rest;
    float size = quarters & 1 ? taylor<0, 2, 10>(-z) : fmaf(-z * rest, taylor<3, 2, 9>(-z), rest);
    return quarters & 2 ? -size : size;
}

__CW_DEVICE float tanh_of(float x)
{
    float size = fabsf(x), z = x * x;
    float small = fmaf(z * size,
                       polynomial(z, -1. / 3, 2. / 15, -17. / 315, 62. / 2835, -1382. / 155925,
                                  21844. / 6081075, -929569. / 638512875, 6404582. / 10854718875),
                       size);
    return copysignf(size < 0.6f ? small : 1 - 2 / (exp_of(2 * size) + 1), x);
}

__CW_DEVICE float atan2_of(float y, float x)
{
    float across = fabsf(x), up = fabsf(y);
    double small = fminf(across, up), large = fmaxf(across, up);
    bool is_diagonal = small > (M_SQRT2 - 1) * large;
    double slope = (is_diagonal ? small - large : small) / (is_diagonal ? small + large : large);
    double result = slope - slope * slope * slope * odd_series<3, 17>(float(-slope * slope));
    result = small == large ? (small == 0 ? 0 : M_PI_4) : result + (is_diagonal ? M_PI_4 : 0);
    result = up > across ? M_PI_2 - result : result;
    return __builtin_isunordered(x, y)
               ? x + y
               : copysignf(__builtin_signbit(x) ? M_PI - result : result, y);
}

/* As for doubles, with a shorter polynomial. */
__CW_DEVICE double rough_complement(float x)
{
    double size = fabsf(bounded(x, 12.0f));
    double scaled = polynomial((size - 4) / (size + 4), 1.23299506048830218, -0.13962111141094743,
                               0.015383842892897707, 0.06809666149276009, -0.101088254932082,
                               0.09373752788484618, -0.06611786377912013, 0.03714649903841068,
                               -0.016617346259919948, 0.005076290790132089, -0.00036590831278584125,
                               -0.0002462804044524691);
    return scaled / (1 + 2 * size) * rough_exponential_less(-size * size, 0);
}

__CW_DEVICE float erf_of(float x)
{
    float small = fmaf(
        x, polynomial(x * x, M_2_SQRTPI - 1, (float)M_2_SQRTPI * error_series<1, 10>(x * x)), x);
    return fabsf(x) < 1 ? small : copysignf(1 - rough_complement(x), x);
}

/* clang-format off */
__CW_IS(float sin_of(float x), x == 0 ? x : sine(x, 0))
__CW_IS(float cos_of(float x), sine(x, 1))
__CW_IS(float tan_of(float x), sin_of(x) / cos_of(x))
__CW_IS(float atan_of(float x), atan2_of(x, 1.0f))
__CW_IS(float asin_of(float x), atan2_of(x, (float)sqrt(1 - (double)x * x)))
__CW_IS(float acos_of(float x), atan2_of((float)sqrt(1 - (double)x * x), x))
__CW_IS(float exp10_of(float x), rough_exponential_less(x * M_LN10, 0))
__CW_IS(float expm1_of(float x), x == 0 ? x : rough_exponential_less(x, 1))
__CW_IS(float log2_of(float x), rough_logarithm(x) * M_LOG2E)
__CW_IS(float log10_of(float x), rough_logarithm(x) * M_LOG10E)
__CW_IS(float log1p_of(float x), fabsf(x) < 0x1p-25f ? x : rough_logarithm(1.0 + x))
__CW_IS(float erfc_of(float x), x < 0 ? 2 - rough_complement(x) : rough_complement(x))
__CW_IS(float pow_of(float x, float y),
        finish_power<float>(x, y, rough_exponential_less(y * rough_logarithm(fabsf(x)), 0)))
__CW_IS(float hypot_of(float x, float y),
        __builtin_isinf(x) || __builtin_isinf(y) ? INFINITY : sqrt((double)x * x + (double)y * y))
/* clang-format on */
} // namespace __cw

/* The maths functions whose results are exact or correctly rounded. */
#pragma once

namespace __cw
{
__CW_IS(double two_to(int power), __hiloint2double((power + 1023) << 20, 0))

/* With one rounding, even to a subnormal. */
__CW_DEVICE double scale(double x, int power)
{
    power = max(min(power, 2200), -2200);
    for (int step = 0; step < 2; step++) {
        int part = power > 1023 ? 1023 : power < -1022 ? -969 : 0;
        x *= two_to(part);
        power -= part;
    }
    return x * two_to(power);
}

/* Of a number that is finite and not zero. */
__CW_DEVICE int exponent_of(double x)
{
    bool is_tiny = __builtin_fabs(x) < 0x1p-1022;
    return (__double2hiint(is_tiny ? x * 0x1p54 : x) >> 20 & 0x7ff) - (is_tiny ? 1077 : 1023);
}

__CW_IS(bool is_ordinary(double x), __builtin_isfinite(x) && x != 0)

/* Long division, eleven bits at a time. `quotient` gets its low bits. */
__CW_ROUTINE double modulo(double x, double y, unsigned *quotient)
{
    *quotient = 0;
    if (!__builtin_isfinite(x) || !(__builtin_fabs(y) > 0)) {
        return NAN;
    }
    if (__builtin_fabs(x) < __builtin_fabs(y)) {
        return x;
    }
    int from = exponent_of(x), to = exponent_of(y);
    unsigned long long rest = scale(__builtin_fabs(x), 52 - from);
    unsigned long long divisor = scale(__builtin_fabs(y), 52 - to);
    do {
        int bits = min(from - to, 11);
        unsigned long long digit = (rest << bits) / divisor;
        rest = (rest << bits) - digit * divisor;
        *quotient = (*quotient << bits) + digit;
        from -= bits;
    } while (from > to);
    return __builtin_copysign(scale(rest, to - 52), x);
}

__CW_ROUTINE double nearest_modulo(double x, double y, int *quotient)
{
    unsigned whole;
    double rest = modulo(x, y, &whole), size = __builtin_fabs(rest),
           other = __builtin_fabs(y) - size;
    if (other < size || (other == size && whole & 1)) {
        rest = __builtin_copysign(other, -x);
        whole++;
    }
    *quotient = __builtin_signbit(x) == __builtin_signbit(y) ? whole & 7 : -(int)(whole & 7);
    return rest;
}

template <class Bits, class T> __CW_DEVICE T next_after(T x, T y)
{
    if (x == y || __builtin_isunordered(x, y)) {
        return x == y ? y : x + y;
    }
    return x == 0 ? __builtin_copysign(bits_as<T>(Bits(1)), y)
                  : bits_as<T>(bits_as<Bits>(x) + ((x < y) == (x > 0) ? 1 : -1));
}
} // namespace __cw

/* clang-format off */
#define __CW_EXACT(T, f, Bits)                                                                    \
    __CW_IS(T fabs##f(T x), __builtin_fabs##f(x))                                                 \
    __CW_IS(T floor##f(T x), __builtin_floor##f(x))                                               \
    __CW_IS(T ceil##f(T x), __builtin_ceil##f(x))                                                 \
    __CW_IS(T trunc##f(T x), __builtin_trunc##f(x))                                               \
    __CW_IS(T rint##f(T x), __builtin_rint##f(x))                                                 \
    __CW_IS(T nearbyint##f(T x), __builtin_rint##f(x))                                            \
    __CW_IS(T sqrt##f(T x), __builtin_sqrt##f(x))                                                 \
    __CW_IS(T fma##f(T x, T y, T z), __builtin_fma##f(x, y, z))                                   \
    __CW_IS(T fmin##f(T x, T y), __builtin_fmin##f(x, y))                                         \
    __CW_IS(T fmax##f(T x, T y), __builtin_fmax##f(x, y))                                         \
    __CW_IS(T copysign##f(T x, T y), __builtin_copysign##f(x, y))                                 \
    __CW_IS(T round##f(T x),                                                                      \
            trunc##f(x) + copysign##f(fabs##f(x - trunc##f(x)) >= T(0.5), x))                     \
    __CW_IS(long lrint##f(T x), __##T##2ll_rn(x))                                                 \
    __CW_IS(long long llrint##f(T x), __##T##2ll_rn(x))                                           \
    __CW_IS(long lround##f(T x), __##T##2ll_rn(round##f(x)))                                      \
    __CW_IS(long long llround##f(T x), __##T##2ll_rn(round##f(x)))                                \
    __CW_IS(T fdim##f(T x, T y), x <= y ? 0 : x - y)                                              \
    __CW_IS(T nan##f(const char *), NAN)                                                          \
    __CW_IS(T nextafter##f(T x, T y), __cw::next_after<Bits>(x, y))                               \
    __CW_IS(T ldexp##f(T x, int power), __cw::scale(x, power))                                    \
    __CW_IS(T scalbn##f(T x, int power), __cw::scale(x, power))                                   \
    __CW_IS(T scalbln##f(T x, long power), __cw::scale(x, max(min(power, 9999L), -9999L)))        \
    __CW_IS(T logb##f(T x), __cw::is_ordinary(x) ? __cw::exponent_of(x)                           \
                            : x == 0 ? -INFINITY : fabs##f(x))                                    \
    __CW_IS(int ilogb##f(T x), __cw::is_ordinary(x) ? __cw::exponent_of(x)                        \
                               : __builtin_isinf(x) ? INT_MAX : INT_MIN)                          \
    __CW_IS(T frexp##f(T x, int *power),                                                          \
            __cw::scale(x, -(*power = __cw::is_ordinary(x) ? __cw::exponent_of(x) + 1 : 0)))      \
    __CW_IS(T modf##f(T x, T *whole),                                                             \
            *whole = trunc##f(x), copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x))            \
    __CW_IS(T remquo##f(T x, T y, int *quotient), __cw::nearest_modulo(x, y, quotient))           \
    __CW_DEVICE T fmod##f(T x, T y)                                                               \
    {                                                                                             \
        unsigned quotient;                                                                        \
        return __cw::modulo(x, y, &quotient);                                                     \
    }                                                                                             \
    __CW_DEVICE T remainder##f(T x, T y)                                                          \
    {                                                                                             \
        int quotient;                                                                             \
        return __cw::nearest_modulo(x, y, &quotient);                                             \
    }

__CW_EXACT(double, , long long)
__CW_EXACT(float, f, int)

/* What clang's overloads of the classifying functions call. */
__CW_IS(int __isnan(double x), __builtin_isnan(x))
__CW_IS(int __isnanf(float x), __builtin_isnan(x))
__CW_IS(int __isinf(double x), __builtin_isinf(x))
__CW_IS(int __isinff(float x), __builtin_isinf(x))
__CW_IS(int __isfinited(double x), __builtin_isfinite(x))
__CW_IS(int __finitef(float x), __builtin_isfinite(x))
__CW_IS(int __signbitd(double x), __builtin_signbit(x))
__CW_IS(int __signbitf(float x), __builtin_signbit(x))
/* clang-format on */

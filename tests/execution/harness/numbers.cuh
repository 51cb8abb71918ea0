/* The host's model of PTX's types and rounding, written from the ISA. */
#pragma once

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstring>

/* These hold every value of every PTX type exactly, so that a model rounds or wraps just once. */
using wide = __int128;
using real = long double;

enum Rounding { rn = FE_TONEAREST, rz = FE_TOWARDZERO, rm = FE_DOWNWARD, rp = FE_UPWARD };

/* The lists from which operands are drawn. */
enum Pool { INT16, INT32, INT64, BIT_COUNT, FLOAT16, BFLOAT16, FLOAT32, FLOAT64, POOL_COUNT };

template <class RegisterType, int WIDTH, bool SIGNED, Pool POOL, int PARTS = 1> struct Integer {
    using Register = RegisterType;
    static constexpr int width = WIDTH, parts = PARTS;
    static constexpr Pool pool = POOL;
    static constexpr bool is_float = false;
    static constexpr wide lowest = SIGNED ? -(wide(1) << (WIDTH - 1)) : 0;
    static constexpr wide highest = (wide(1) << (WIDTH - SIGNED)) - 1;

    static wide decode(uint64_t bits)
    {
        wide value = bits & ~0ull >> (64 - WIDTH);
        return value > highest ? value - (wide(1) << WIDTH) : value;
    }
    template <class T> static wide clamp(T value)
    {
        return value < lowest ? lowest : value > highest ? highest : wide(value);
    }
};

inline real round_to_integer(Rounding mode, real value)
{
    return mode == rn   ? nearbyintl(value)
           : mode == rz ? truncl(value)
           : mode == rm ? floorl(value)
                        : ceill(value);
}

template <class RegisterType, int WIDTH, int FRACTION, Pool POOL, int PARTS = 1> struct Float {
    using Register = RegisterType;
    static constexpr int width = WIDTH, fraction_width = FRACTION, parts = PARTS;
    static constexpr int bias = (1 << (WIDTH - FRACTION - 2)) - 1;
    static constexpr Pool pool = POOL;
    static constexpr bool is_float = true;
    static inline const real smallest_normal = ldexpl(1, 1 - bias);
    static inline const real largest = ldexpl(2 - ldexpl(1, -FRACTION), bias);

    static real decode(uint64_t bits)
    {
        uint64_t fraction = bits & ((1ull << FRACTION) - 1);
        int exponent = bits >> FRACTION & (2 * bias + 1);
        real size = exponent == 0 ? ldexpl(fraction, 1 - bias - FRACTION)
                    : exponent <= 2 * bias
                        ? ldexpl(fraction | 1ull << FRACTION, exponent - bias - FRACTION)
                    : fraction == 0 ? INFINITY
                                    : NAN;
        return bits >> (WIDTH - 1) & 1 ? -size : size;
    }
    /* The gap between this format's numbers near a value. */
    static real ulp(real value)
    {
        return ldexpl(1, ilogbl(fmaxl(fabsl(value), smallest_normal)) - FRACTION);
    }
    static real round(Rounding mode, real value)
    {
        if (!std::isfinite(value)) {
            return value;
        }
        real step = ulp(value), result = round_to_integer(mode, value / step) * step;
        bool inwards = mode == rz || mode == (value < 0 ? rp : rm);
        return fabsl(result) <= largest ? result : copysignl(inwards ? largest : INFINITY, value);
    }
    static real flush(real value)
    {
        return fabsl(value) < smallest_normal ? copysignl(0, value) : value;
    }
};

/* 8-bit values travel in 16-bit registers. */
using u8 = Integer<uint16_t, 8, false, INT16>;
using s8 = Integer<uint16_t, 8, true, INT16>;
using u16 = Integer<uint16_t, 16, false, INT16>;
using s16 = Integer<uint16_t, 16, true, INT16>;
using u32 = Integer<uint32_t, 32, false, INT32>;
using s32 = Integer<uint32_t, 32, true, INT32>;
using u64 = Integer<uint64_t, 64, false, INT64>;
using s64 = Integer<uint64_t, 64, true, INT64>;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using u16x2 = Integer<uint32_t, 16, false, INT32, 2>;
/* A u32 that is mostly small: a shift, a bit position or a field's length. */
using bits = Integer<uint32_t, 32, false, BIT_COUNT>;
using f16 = Float<uint16_t, 16, 10, FLOAT16>;
using bf16 = Float<uint16_t, 16, 7, BFLOAT16>;
using f16x2 = Float<uint32_t, 16, 10, FLOAT16, 2>;
using bf16x2 = Float<uint32_t, 16, 7, BFLOAT16, 2>;
using f32 = Float<float, 32, 23, FLOAT32>;
using f64 = Float<double, 64, 52, FLOAT64>;

/* An order in which -0 is below +0. */
inline bool is_below(real a, real b)
{
    return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

/* The results that the documentation allows. NaN stands for any NaN. */
struct Allowed {
    bool anything = false;
    wide integer = 0;
    real low = 0, high = 0;

    Allowed() : anything(true)
    {
    }
    template <class T> Allowed(T value) : low(value), high(value)
    {
        if constexpr (!std::is_floating_point_v<T>) {
            integer = value;
        }
    }
    Allowed(real one_end, real other_end)
        : low(is_below(one_end, other_end) ? one_end : other_end),
          high(is_below(one_end, other_end) ? other_end : one_end)
    {
    }
    bool holds(real value) const
    {
        if (std::isnan(low) || std::isnan(value)) {
            return std::isnan(low) && std::isnan(value);
        }
        return !is_below(value, low) && !is_below(high, value);
    }
};

inline const Allowed UNSPECIFIED;

/* Zeros, infinities and NaN stay exact: the documentation lists them as special cases. */
template <class T> Allowed within(real exact, real error)
{
    if (exact == 0 || !std::isfinite(exact)) {
        return exact;
    }
    auto bound = [](real end) { return fabsl(end) > T::largest ? T::round(rn, end) : end; };
    error = fmaxl(error, T::ulp(0));
    return {bound(exact - error), bound(exact + error)};
}

/* The distance is counted from the correctly rounded result. */
template <class T> Allowed within_ulps(real exact, real ulps)
{
    real nearest = T::round(rn, exact);
    return within<T>(nearest == 0 || std::isinf(nearest) ? exact : nearest,
                     std::isfinite(exact) ? ulps * T::ulp(exact) : 0);
}

template <class T> Allowed within_ratio(real exact, real log2_ratio)
{
    return within<T>(exact, fabsl(exact) * exp2l(log2_ratio));
}

template <class T> Allowed flushed(Allowed range)
{
    return range.anything ? range : Allowed(T::flush(range.low), T::flush(range.high));
}

/* .sat. The ISA does not say whether -0 keeps its sign. */
inline Allowed saturated(Allowed range)
{
    auto clamp = [](real value) { return value > 0 ? fminl(value, 1) : 0; };
    return {range.low == 0 ? range.low : clamp(range.low), clamp(range.high)};
}

/* .relu. Here too, a zero may have either sign. */
inline Allowed rectified(real value)
{
    return value <= 0 ? Allowed(-0.0, 0.0) : value;
}

enum Operation { op_add, op_sub, op_mul, op_fma, op_mad, op_div, op_rcp, op_sqrt };

/* The host's own IEEE 754 arithmetic. volatile keeps it between the two changes of mode. */
template <class T> T host_arithmetic(Operation operation, Rounding mode, T x, T y, T z)
{
    volatile T a = x, b = y, c = z, result = 0;
    fesetround(mode);
    switch (operation) {
    case op_add: result = a + b; break;
    case op_sub: result = a - b; break;
    case op_mul: result = a * b; break;
    case op_fma:
    case op_mad: result = std::fma(T(a), T(b), T(c)); break;
    case op_div: result = a / b; break;
    case op_rcp: result = 1 / a; break;
    case op_sqrt: result = std::sqrt(T(a)); break;
    }
    fesetround(FE_TONEAREST);
    return result;
}

template <class T> real rounded(Operation operation, Rounding mode, real a, real b = 0, real c = 0)
{
    if constexpr (T::width > 16) {
        return host_arithmetic<typename T::Register>(operation, mode, a, b, c);
    } else {
        /* The exact result lies between two neighbouring doubles. Their midpoint rounds as it does.
         */
        real below = host_arithmetic<double>(operation, rm, a, b, c);
        real above = host_arithmetic<double>(operation, rp, a, b, c);
        return T::round(mode, below == above ? above : (below + above) / 2);
    }
}

/* .ftz. The ISA does not say whether a result that rounds up to the smallest normal is flushed. */
template <class T>
Allowed rounded_ftz(Operation operation, Rounding mode, real a, real b = 0, real c = 0)
{
    a = T::flush(a), b = T::flush(b), c = T::flush(c);
    real result = T::flush(rounded<T>(operation, mode, a, b, c));
    if (fabsl(result) == T::smallest_normal) {
        return {T::flush(rounded<T>(operation, rz, a, b, c)), result};
    }
    return result;
}

inline real minimum(real a, real b)
{
    return std::isnan(a) || is_below(b, a) ? b : a;
}

inline real maximum(real a, real b)
{
    return std::isnan(a) || is_below(a, b) ? b : a;
}

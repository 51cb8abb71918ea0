// The intrinsics on floats whose namesakes in HIP give other answers. Include runtime.h.
#pragma once

#include <limits>

#include "integers.h"

namespace cw
{

enum rounding { rn, rz, rd, ru };

// It saturates. A NaN gives 0 from a float to 32 bits or less, and else only the top bit.
template <class Integer, class Float>
__host__ __device__ Integer to_integer(Float value, rounding mode)
{
    using limits = std::numeric_limits<Integer>;
    if (value != value) {
        return sizeof(Float) == 8 || sizeof(Integer) == 8
                   ? Integer(1ULL << (8 * sizeof(Integer) - 1))
                   : 0;
    }
    value = mode == rn   ? __builtin_elementwise_roundeven(value)
            : mode == rd ? __builtin_elementwise_floor(value)
            : mode == ru ? __builtin_elementwise_ceil(value)
                         : value;
    return value <= Float(limits::min())   ? limits::min()
           : value >= Float(limits::max()) ? limits::max()
                                           : Integer(value);
}

// The bits of a finite value's magnitude in a smaller format. They may be beyond its greatest.
template <int FRACTION, int BIAS, class Float>
__host__ __device__ unsigned narrow(Float value, rounding mode)
{
    using Bits = std::conditional_t<sizeof(Float) == 8, uint64_t, uint32_t>;
    constexpr int OWN_FRACTION = std::numeric_limits<Float>::digits - 1;
    constexpr int OWN_BIAS = std::numeric_limits<Float>::max_exponent - 1;
    constexpr Bits ONE = Bits(1) << OWN_FRACTION;
    Bits magnitude = bits_as<Bits>(value) << 1 >> 1;
    int own_exponent = int(magnitude >> OWN_FRACTION);
    int exponent = max(own_exponent, 1) - OWN_BIAS + BIAS;
    int shift = min(OWN_FRACTION - FRACTION + max(1 - exponent, 0), OWN_FRACTION + 2);
    Bits digits = magnitude % ONE + (own_exponent ? ONE : 0);
    Bits unit = Bits(1) << shift;
    Bits nudge = mode == rn                      ? unit / 2 - 1 + (digits >> shift) % 2
                 : mode == (value < 0 ? rd : ru) ? unit - 1
                                                 : 0;
    return (unsigned(max(exponent - 1, 0)) << FRACTION) + unsigned((digits + nudge) >> shift);
}

} // namespace cw

#define CW_EACH_ROUNDING(define, ...) \
    define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(rd, __VA_ARGS__) define(ru, __VA_ARGS__)

#define CW_TO_INTEGER(mode, name, From, Float, Integer)          \
    __host__ __device__ inline Integer name##_##mode(From value) \
    {                                                            \
        return cw::to_integer<Integer>(Float(value), cw::mode);  \
    }
#define CW_TO_INTEGERS(name, From, Float)                               \
    CW_EACH_ROUNDING(CW_TO_INTEGER, name##2int, From, Float, int)       \
    CW_EACH_ROUNDING(CW_TO_INTEGER, name##2uint, From, Float, unsigned) \
    CW_EACH_ROUNDING(CW_TO_INTEGER, name##2ll, From, Float, long long)  \
    CW_EACH_ROUNDING(CW_TO_INTEGER, name##2ull, From, Float, unsigned long long)

CW_TO_INTEGERS(cw_float, float, float)
CW_TO_INTEGERS(cw_double, double, double)

// Programs use these to keep a product and a sum from being fused.
#define CW_UNFUSED(name, T, operation)                          \
    __device__ inline T name(T a, T b)                          \
    {                                                           \
        _Pragma("clang fp contract(off)") return a operation b; \
    }
CW_UNFUSED(cw_fadd_rn, float, +)
CW_UNFUSED(cw_fsub_rn, float, -)
CW_UNFUSED(cw_fmul_rn, float, *)
CW_UNFUSED(cw_dadd_rn, double, +)
CW_UNFUSED(cw_dsub_rn, double, -)
CW_UNFUSED(cw_dmul_rn, double, *)
#undef CW_UNFUSED

__device__ inline float cw_fsqrt_rn(float value)
{
    return __builtin_sqrtf(value);
}

__device__ inline float cw_frsqrt_rn(float value)
{
    return float(1 / __builtin_sqrt(value));
}

__device__ inline float cw_saturatef(float value)
{
    return value > 0 ? __builtin_fminf(value, 1) : 0;
}

#define __tanhf tanhf

// What CUDA's two 16-bit floats have in common. Include fp16.h or bf16.h.
#pragma once

#include "runtime.h"

namespace cw
{

// Each of the two types has a specialisation, with its FRACTION and BIAS.
template <class T> struct format;

template <class T> __host__ __device__ T with_bits(unsigned bits)
{
    return bits_as<T>((unsigned short)bits);
}

constexpr unsigned HALF_NAN = 0x7fff;

template <class T>
constexpr unsigned INFINITE_BITS = HALF_NAN >> format<T>::FRACTION << format<T>::FRACTION;

template <class T, class Float> __host__ __device__ T rounded(Float value, rounding mode)
{
    unsigned sign = __builtin_signbit(value) ? 0x8000 : 0;
    if (!__builtin_isfinite(value)) {
        return with_bits<T>(value != value ? HALF_NAN : sign | INFINITE_BITS<T>);
    }
    bool may_overflow = mode == rn || mode == (sign ? rd : ru);
    unsigned magnitude = narrow<format<T>::FRACTION, format<T>::BIAS>(value, mode);
    return with_bits<T>(sign | min(magnitude, INFINITE_BITS<T> - !may_overflow));
}

// Digits that a double cannot hold become one sticky bit, so that there is only one rounding.
template <class Integer> __host__ __device__ double widened(Integer value)
{
    if constexpr (sizeof value == 8) {
        if (double(value) > 0x1p52 || double(value) < -0x1p52) {
            value = (value & ~Integer(0xfff)) | (value & 0xfff ? 0x800 : 0);
        }
    }
    return double(value);
}

template <class Pair, class Operation>
__device__ Pair each_half(Pair a, Pair b, Operation operation)
{
    return Pair(operation(a.x, b.x), operation(a.y, b.y));
}

template <class Bits, class T> __device__ T add_atomically(T *address, T value)
{
    Bits old = *(Bits *)address;
    for (Bits expected = ~old; expected != old;) {
        expected = old;
        old = atomicCAS((Bits *)address, old, bits_as<Bits>(T(bits_as<T>(old) + value)));
    }
    return bits_as<T>(old);
}

template <class T> struct half_limits {
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false;
    static constexpr bool has_infinity = true, has_quiet_NaN = true;
    static constexpr int radix = 2, digits = format<T>::FRACTION + 1;
    static constexpr int min_exponent = 2 - format<T>::BIAS, max_exponent = format<T>::BIAS + 1;
    // clang-format off
    __host__ __device__ static T min() { return with_bits<T>(1 << format<T>::FRACTION); }
    __host__ __device__ static T max() { return with_bits<T>(INFINITE_BITS<T> - 1); }
    __host__ __device__ static T lowest() { return with_bits<T>(0x8000 | (INFINITE_BITS<T> - 1)); }
    __host__ __device__ static T infinity() { return with_bits<T>(INFINITE_BITS<T>); }
    __host__ __device__ static T quiet_NaN() { return with_bits<T>(HALF_NAN); }
    __host__ __device__ static T denorm_min() { return with_bits<T>(1); }
    __host__ __device__ static T epsilon()
    { return with_bits<T>((format<T>::BIAS - format<T>::FRACTION) << format<T>::FRACTION); }
    // clang-format on
};

} // namespace cw

#define CW_FROM_NUMBER(mode, name, To, From, widen)         \
    __host__ __device__ inline To name##_##mode(From value) \
    {                                                       \
        return cw::rounded<To>(widen(value), cw::mode);     \
    }

#define CW_HALF_CONVERSIONS(name, T)                                                    \
    CW_TO_INTEGERS(cw_##name, T, float)                                                 \
    CW_EACH_ROUNDING(CW_TO_INTEGER, cw_##name##2short, T, float, short)                 \
    CW_EACH_ROUNDING(CW_TO_INTEGER, cw_##name##2ushort, T, float, unsigned short)       \
    CW_TO_INTEGER(rz, cw_##name##2char, T, float, signed char)                          \
    CW_TO_INTEGER(rz, cw_##name##2uchar, T, float, unsigned char)                       \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_short2##name, T, short, float)                  \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_ushort2##name, T, unsigned short, float)        \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_int2##name, T, int, double)                     \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_uint2##name, T, unsigned, double)               \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_ll2##name, T, long long, cw::widened)           \
    CW_EACH_ROUNDING(CW_FROM_NUMBER, cw_ull2##name, T, unsigned long long, cw::widened) \
    CW_FROM_NUMBER(rz, cw_float2##name, T, float, float)                                \
    CW_FROM_NUMBER(rd, cw_float2##name, T, float, float)                                \
    CW_FROM_NUMBER(ru, cw_float2##name, T, float, float)                                \
    __host__ __device__ inline T cw_double2##name(double value)                         \
    {                                                                                   \
        return cw::rounded<T>(value, cw::rn);                                           \
    }

// Functions of two halves, a and b, each with its form for pairs.
#define CW_BINARY(name, pair_name, T, Pair, result)                      \
    __device__ inline T name(T a, T b)                                   \
    {                                                                    \
        return result;                                                   \
    }                                                                    \
    __device__ inline Pair pair_name(Pair a, Pair b)                     \
    {                                                                    \
        return cw::each_half(a, b, [](T x, T y) { return name(x, y); }); \
    }

#define CW_MASK(name, Pair, truth)                                                           \
    __device__ inline unsigned __h##name##2_mask(Pair x, Pair y)                             \
    {                                                                                        \
        auto mask = [](float a, float b) { return (truth) ? 0xffffU : 0; };                  \
        return mask(__low2float(x), __low2float(y)) | mask(__high2float(x), __high2float(y)) \
                                                          << 16;                             \
    }

// An f32 has more than twice their digits, so a sum or product that is rounded twice is still
// right.
#define CW_HALF_FUNCTIONS(T, Pair)                                                         \
    CW_BINARY(__hadd_rn, __hadd2_rn, T, Pair, T(cw_fadd_rn(float(a), float(b))))           \
    CW_BINARY(__hsub_rn, __hsub2_rn, T, Pair, T(cw_fsub_rn(float(a), float(b))))           \
    CW_BINARY(__hmul_rn, __hmul2_rn, T, Pair, T(cw_fmul_rn(float(a), float(b))))           \
    CW_BINARY(cw_hmin, cw_hmin2, T, Pair, T(__builtin_fminf(float(a), float(b))))          \
    CW_BINARY(cw_hmax, cw_hmax2, T, Pair, T(__builtin_fmaxf(float(a), float(b))))          \
    CW_BINARY(cw_hmin_nan, cw_hmin2_nan, T, Pair,                                          \
              __hisnan(a) || __hisnan(b) ? cw::with_bits<T>(cw::HALF_NAN) : cw_hmin(a, b)) \
    CW_BINARY(cw_hmax_nan, cw_hmax2_nan, T, Pair,                                          \
              __hisnan(a) || __hisnan(b) ? cw::with_bits<T>(cw::HALF_NAN) : cw_hmax(a, b)) \
    CW_MASK(eq, Pair, a == b)                                                              \
    CW_MASK(ne, Pair, a<b || a> b)                                                         \
    CW_MASK(lt, Pair, a < b)                                                               \
    CW_MASK(le, Pair, a <= b)                                                              \
    CW_MASK(gt, Pair, a > b)                                                               \
    CW_MASK(ge, Pair, a >= b)                                                              \
    __device__ inline bool cw_hne(T a, T b)                                                \
    {                                                                                      \
        return a < b || a > b;                                                             \
    }                                                                                      \
    __device__ inline Pair cw_hne2(Pair a, Pair b)                                         \
    {                                                                                      \
        return cw::each_half(a, b, [](T x, T y) { return T(float(cw_hne(x, y))); });       \
    }                                                                                      \
    __device__ inline T __hfma_relu(T a, T b, T c)                                         \
    {                                                                                      \
        return cw_hmax_nan(__hfma(a, b, c), T(0.0F));                                      \
    }                                                                                      \
    __device__ inline Pair __hfma2_relu(Pair a, Pair b, Pair c)                            \
    {                                                                                      \
        return cw_hmax2_nan(__hfma2(a, b, c), Pair(T(0.0F), T(0.0F)));                     \
    }                                                                                      \
    __device__ inline T htanh(T a)                                                         \
    {                                                                                      \
        return T(tanhf(float(a)));                                                         \
    }                                                                                      \
    __device__ inline Pair h2tanh(Pair a)                                                  \
    {                                                                                      \
        return cw::each_half(a, a, [](T x, T) { return htanh(x); });                       \
    }                                                                                      \
    __device__ inline T atomicAdd(T *address, T value)                                     \
    {                                                                                      \
        return cw::add_atomically<unsigned short>(address, value);                         \
    }                                                                                      \
    __device__ inline Pair atomicAdd(Pair *address, Pair value)                            \
    {                                                                                      \
        return cw::add_atomically<unsigned>(address, value);                               \
    }

#define htanh_approx htanh
#define h2tanh_approx h2tanh

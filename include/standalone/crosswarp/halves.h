/*
 * What cuda_fp16.h and cuda_bf16.h share, as macros of the type H, its pair H2, and the word that
 * names them in functions. Arithmetic is in floats, which are wide enough that rounding twice gives
 * what rounding once would.
 */
#pragma once

#include "narrow.h"

#define __CW_EITHER(signature, ...) \
    __CW_BOTH signature             \
    {                               \
        return __VA_ARGS__;         \
    }

#ifdef __CUDA__
#define __CW_IF_CUDA(...) __VA_ARGS__
#else
#define __CW_IF_CUDA(...)
#endif

/* clang-format off */
#define __CW_HALF_TYPES(H, H2, Format)                                                             \
    struct __align__(2) H##_raw { unsigned short x; };                                             \
    struct __align__(4) H2##_raw { unsigned short x, y; };                                         \
    struct __align__(2) H {                                                                        \
        using __format = __cw::Format;                                                             \
        unsigned short __x;                                                                        \
        H() = default;                                                                             \
        __host__ __device__ constexpr H(H##_raw raw) : __x(raw.x) {}                               \
        __host__ __device__ H(float value) : __x(__format::nearest(value)) {}                      \
        __host__ __device__ H(double value)                                                        \
            : __x(__cw::narrow<__format::fraction_bits>(value, __cw::rn)) {}                       \
        template <class T, class = __cw::only_if<std::is_integral<T>::value>>                      \
        __host__ __device__ H(T value) : H(__cw::widen_integer(+value)) {}                         \
        __host__ __device__ operator float() const { return __format::widen(__x); }                \
        __host__ __device__ operator H##_raw() const { return {__x}; }                             \
    };                                                                                             \
    struct __align__(4) H2 {                                                                       \
        H x, y;                                                                                    \
        H2() = default;                                                                            \
        __host__ __device__ constexpr H2(H low, H high) : x(low), y(high) {}                       \
        __host__ __device__ constexpr H2(H2##_raw raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}   \
        __host__ __device__ operator H2##_raw() const { return {x.__x, y.__x}; }                   \
    };

#define __CW_HALF_INTEGER(H, name, mode, T, word, least, most)                                     \
    __CW_EITHER(H __##word##2##name##_##mode(T a),                                                 \
                __double2##name##_##mode(__cw::widen_integer(+a)))                                 \
    __CW_IF_CUDA(__CW_IS(T __##name##2##word##_##mode(H a),                                        \
                         a != a ? (sizeof(T) == 8 ? (T)(1ull << 63) : 0)                             \
                         : float(a) >= float(most) ? most                                          \
                         : float(a) <= float(least) ? least                                        \
                         : least ? (T)__float2ll_##mode(a) : (T)__float2ull_##mode(a)))

#define __CW_HALF_ROUNDING(H, name, mode)                                                          \
    __CW_EITHER(H __double2##name##_##mode(double a),                                              \
                H##_raw{__cw::narrow<H::__format::fraction_bits>(a, __cw::mode)})                  \
    __CW_EITHER(H __float2##name##_##mode(float a),                                                \
                __cw::mode == __cw::rn ? H(a) : __double2##name##_##mode(a))                       \
    __CW_HALF_INTEGER(H, name, mode, short, short, SHRT_MIN, SHRT_MAX)                             \
    __CW_HALF_INTEGER(H, name, mode, unsigned short, ushort, 0, USHRT_MAX)                         \
    __CW_HALF_INTEGER(H, name, mode, int, int, INT_MIN, INT_MAX)                                   \
    __CW_HALF_INTEGER(H, name, mode, unsigned, uint, 0, UINT_MAX)                                  \
    __CW_HALF_INTEGER(H, name, mode, long long, ll, LLONG_MIN, LLONG_MAX)                          \
    __CW_HALF_INTEGER(H, name, mode, unsigned long long, ull, 0, ULLONG_MAX)

#define __CW_HALF_CONVERSIONS(H, H2, name)                                                         \
    __CW_HALF_ROUNDING(H, name, rn) __CW_HALF_ROUNDING(H, name, rz)                                \
    __CW_HALF_ROUNDING(H, name, rd) __CW_HALF_ROUNDING(H, name, ru)                                \
    __CW_EITHER(H __float2##name(float a), a)                                                      \
    __CW_EITHER(H __double2##name(double a), a)                                                    \
    __CW_EITHER(float __##name##2float(H a), a)                                                    \
    __CW_EITHER(H __ushort_as_##name(unsigned short a), H##_raw{a})                                \
    __CW_EITHER(H __short_as_##name(short a), __ushort_as_##name(a))                               \
    __CW_EITHER(unsigned short __##name##_as_ushort(H a), a.__x)                                   \
    __CW_EITHER(short __##name##_as_short(H a), a.__x)                                             \
    __CW_EITHER(H2 make_##name##2(H a, H b), {a, b})                                               \
    __CW_EITHER(H2 __halves2##name##2(H a, H b), {a, b})                                           \
    __CW_EITHER(H2 __##name##2##name##2(H a), {a, a})                                              \
    __CW_EITHER(H2 __float2##name##2_rn(float a), {a, a})                                          \
    __CW_EITHER(H2 __floats2##name##2_rn(float a, float b), {a, b})                                \
    __CW_EITHER(H2 __float22##name##2_rn(float2 a), {a.x, a.y})                                    \
    __CW_EITHER(float2 __##name##22float2(H2 a), {a.x, a.y})                                       \
    __CW_EITHER(float __low2float(H2 a), a.x)                                                      \
    __CW_EITHER(float __high2float(H2 a), a.y)                                                     \
    __CW_EITHER(H __low2##name(H2 a), a.x)                                                         \
    __CW_EITHER(H __high2##name(H2 a), a.y)                                                        \
    __CW_EITHER(H2 __low2##name##2(H2 a), {a.x, a.x})                                              \
    __CW_EITHER(H2 __high2##name##2(H2 a), {a.y, a.y})                                             \
    __CW_EITHER(H2 __lows2##name##2(H2 a, H2 b), {a.x, b.x})                                       \
    __CW_EITHER(H2 __highs2##name##2(H2 a, H2 b), {a.y, b.y})                                      \
    __CW_EITHER(H2 __lowhigh2highlow(H2 a), {a.y, a.x})

/* Templates, so that a half with a float is worked as two floats and is not ambiguous. */
#define __CW_HALF_OPERATOR(H, H2, word, sign)                                                      \
    __CW_EITHER(H __h##word(H a, H b), float(a) sign float(b))                                     \
    __CW_EITHER(H __h##word##_rn(H a, H b), __h##word(a, b))                                       \
    __CW_EITHER(H __h##word##_sat(H a, H b), __cw::saturate(__h##word(a, b)))                      \
    __CW_HALF_PAIRWISE(H2, __h##word##2, __h##word)                                                \
    __CW_HALF_PAIRWISE(H2, __h##word##2_rn, __h##word)                                             \
    __CW_HALF_PAIRWISE(H2, __h##word##2_sat, __h##word##_sat)                                      \
    __CW_HALF_PAIRWISE(H2, operator sign, __h##word)                                               \
    template <class T>                                                                             \
    __CW_BOTH __cw::only_if<std::is_same<T, H>::value, H> operator sign(T a, T b)                  \
    {                                                                                              \
        return __h##word(a, b);                                                                    \
    }                                                                                              \
    __CW_EITHER(H &operator sign##=(H &a, H b), a = __h##word(a, b))                               \
    __CW_EITHER(H2 &operator sign##=(H2 &a, H2 b), a = a sign b)

#define __CW_HALF_PAIRWISE(H2, name, each)                                                         \
    __CW_EITHER(H2 name(H2 a, H2 b), {each(a.x, b.x), each(a.y, b.y)})

#define __CW_HALF_TEST(H, H2, word, suffix, test)                                                  \
    __CW_EITHER(bool __h##word##suffix(H a, H b), test)                                            \
    __CW_EITHER(bool __hb##word##suffix##2(H2 a, H2 b),                                            \
                __h##word##suffix(a.x, b.x) && __h##word##suffix(a.y, b.y))                        \
    __CW_HALF_PAIRWISE(H2, __h##word##suffix##2, (float)__h##word##suffix)

#define __CW_HALF_COMPARISON(H, H2, word, sign)                                                    \
    __CW_HALF_TEST(H, H2, word, , a == a && b == b && a sign b)                                    \
    __CW_HALF_TEST(H, H2, word, u, a != a || b != b || a sign b)                                   \
    __CW_EITHER(bool operator sign(H2 a, H2 b), a.x sign b.x && a.y sign b.y)

#define __CW_HALF_EXTREME(H, H2, word, sign, zero)                                                 \
    __CW_EITHER(H __h##word(H a, H b),                                                             \
                a == b ? H(H##_raw{(unsigned short)(a.__x zero b.__x)})                            \
                : a sign b || b != b ? a : b)                                                      \
    __CW_EITHER(H __h##word##_nan(H a, H b), a != a ? a : b != b ? b : __h##word(a, b))            \
    __CW_HALF_PAIRWISE(H2, __h##word##2, __h##word)                                                \
    __CW_HALF_PAIRWISE(H2, __h##word##2_nan, __h##word##_nan)

#define __CW_HALF_ARITHMETIC(H, H2)                                                                \
    __CW_HALF_OPERATOR(H, H2, add, +) __CW_HALF_OPERATOR(H, H2, sub, -)                            \
    __CW_HALF_OPERATOR(H, H2, mul, *) __CW_HALF_OPERATOR(H, H2, div, /)                            \
    __CW_HALF_COMPARISON(H, H2, eq, ==) __CW_HALF_COMPARISON(H, H2, ne, !=)                        \
    __CW_HALF_COMPARISON(H, H2, lt, <) __CW_HALF_COMPARISON(H, H2, le, <=)                         \
    __CW_HALF_COMPARISON(H, H2, gt, >) __CW_HALF_COMPARISON(H, H2, ge, >=)                         \
    __CW_HALF_EXTREME(H, H2, min, <, |) __CW_HALF_EXTREME(H, H2, max, >, &)                        \
    __CW_HALF_PAIRWISE(H2, __h2div, __hdiv)                                                        \
    __CW_EITHER(H __hneg(H a), H##_raw{(unsigned short)(a.__x ^ 0x8000)})                          \
    __CW_EITHER(H __habs(H a), H##_raw{(unsigned short)(a.__x & 0x7fff)})                          \
    __CW_EITHER(H2 __hneg2(H2 a), {__hneg(a.x), __hneg(a.y)})                                      \
    __CW_EITHER(H2 __habs2(H2 a), {__habs(a.x), __habs(a.y)})                                      \
    __CW_EITHER(H operator-(H a), __hneg(a))                                                       \
    __CW_EITHER(H2 operator-(H2 a), __hneg2(a))                                                    \
    __CW_EITHER(H &operator++(H &a), a += 1.0f)                                                    \
    __CW_EITHER(H &operator--(H &a), a -= 1.0f)                                                    \
    __CW_EITHER(bool __hisnan(H a), a != a)                                                        \
    __CW_EITHER(int __hisinf(H a), __builtin_isinf_sign(float(a)))

#define __CW_HALF_FUNCTION(H, H2, name, function)                                                  \
    __CW_IS(H h##name(H a), function(float(a)))                                                    \
    __CW_IS(H2 h2##name(H2 a), {h##name(a.x), h##name(a.y)})

#define __CW_HALF_ATOMIC(T, Bits)                                                                  \
    __CW_DEVICE T atomicAdd(T *address, T value)                                                   \
    {                                                                                              \
        for (Bits guess = 0;;) {                                                                   \
            T old = __cw::bits_as<T>(guess);                                                       \
            Bits found = atomicCAS((Bits *)address, guess, __cw::bits_as<Bits>(old + value));      \
            if (found == guess) {                                                                  \
                return old;                                                                        \
            }                                                                                      \
            guess = found;                                                                         \
        }                                                                                          \
    }

#define __CW_HALF_DEVICE(H, H2, type)                                                              \
    __CW_DEVICE H __hfma(H a, H b, H c)                                                            \
    {                                                                                              \
        asm("fma.rn." type " %0, %1, %2, %0;" : "+h"(c.__x) : "h"(a.__x), "h"(b.__x));             \
        return c;                                                                                  \
    }                                                                                              \
    __CW_IS(H __hfma_sat(H a, H b, H c), __cw::saturate(__hfma(a, b, c)))                          \
    __CW_IS(H __hfma_relu(H a, H b, H c), __hmax_nan(__hfma(a, b, c), H(0.0f)))                    \
    __CW_IS(H2 __hfma2(H2 a, H2 b, H2 c), {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)})          \
    __CW_HALF_FUNCTION(H, H2, sqrt, sqrtf) __CW_HALF_FUNCTION(H, H2, rsqrt, rsqrtf)                \
    __CW_HALF_FUNCTION(H, H2, rcp, __frcp_rn) __CW_HALF_FUNCTION(H, H2, tanh, tanhf)               \
    __CW_HALF_FUNCTION(H, H2, sin, sinf) __CW_HALF_FUNCTION(H, H2, cos, cosf)                      \
    __CW_HALF_FUNCTION(H, H2, exp, expf) __CW_HALF_FUNCTION(H, H2, log, logf)                      \
    __CW_HALF_FUNCTION(H, H2, exp2, exp2f) __CW_HALF_FUNCTION(H, H2, log2, log2f)                  \
    __CW_HALF_FUNCTION(H, H2, exp10, exp10f) __CW_HALF_FUNCTION(H, H2, log10, log10f)              \
    __CW_HALF_FUNCTION(H, H2, floor, floorf) __CW_HALF_FUNCTION(H, H2, ceil, ceilf)                \
    __CW_HALF_FUNCTION(H, H2, trunc, truncf) __CW_HALF_FUNCTION(H, H2, rint, rintf)                \
    __CW_SHUFFLES(H) __CW_SHUFFLES(H2)                                                             \
    __CW_HALF_ATOMIC(H, unsigned short) __CW_HALF_ATOMIC(H2, unsigned)

#define __CW_HALVES(H, H2, name, Format, type)                                                     \
    __CW_HALF_TYPES(H, H2, Format)                                                                 \
    __CW_HALF_CONVERSIONS(H, H2, name)                                                             \
    __CW_HALF_ARITHMETIC(H, H2)                                                                    \
    __CW_IF_CUDA(__CW_HALF_DEVICE(H, H2, type))

namespace __cw
{
__CW_EITHER(float saturate(float a), a > 1 ? 1 : a > 0 ? a : 0)
} // namespace __cw
/* clang-format on */

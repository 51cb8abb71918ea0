// Stands for cuda_fp8.h. From Crosswarp.
//
// CUDA's 8-bit floats are the OCP's. Of HIP's, one kind has another bias and another NaN, and the
// other kind does not convert on gfx940 and gfx942. So these are done in software.
#pragma once

#include "bf16.h"

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace cw
{

template <class Float>
__host__ __device__ unsigned char to_fp8(Float value, __nv_saturation_t saturation,
                                         __nv_fp8_interpretation_t kind)
{
    constexpr unsigned NOT_A_NUMBER = 0x7f;
    if (value != value) {
        return NOT_A_NUMBER;
    }
    // The code after the greatest is an infinity in e5m2, and a NaN in e4m3.
    unsigned limit = (kind == __NV_E4M3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
    unsigned magnitude = kind == __NV_E4M3 ? narrow<3, 7>(value, rn) : narrow<2, 15>(value, rn);
    return (__builtin_signbit(value) ? 0x80 : 0) | min(magnitude, limit);
}

__host__ __device__ inline __half from_fp8(unsigned char bits, __nv_fp8_interpretation_t kind)
{
    unsigned magnitude = bits & 0x7f;
    if (magnitude > (kind == __NV_E4M3 ? 0x7e : 0x7c)) {
        return with_bits<__half>(HALF_NAN);
    }
    if (kind == __NV_E5M2) {
        return with_bits<__half>(bits << 8);
    }
    return __half(256 * float(with_bits<__half>((bits & 0x80) << 8 | magnitude << 7)));
}

template <class T>
constexpr bool is_half = std::is_same_v<T, __half> || std::is_same_v<T, __hip_bfloat16>;
template <class T> using if_number = std::enable_if_t<std::is_arithmetic_v<T> || is_half<T>, bool>;

template <class T> __host__ __device__ unsigned to_fp8(T value, __nv_fp8_interpretation_t kind)
{
    return to_fp8(std::conditional_t<std::is_same_v<T, double>, double, float>(value),
                  __NV_SATFINITE, kind);
}

template <class T>
__host__ __device__ T from_fp8(unsigned char bits, __nv_fp8_interpretation_t kind)
{
    float value = from_fp8(bits, kind);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return to_integer<T>(value, rz);
    } else {
        return T(value);
    }
}

} // namespace cw

// clang-format off
#define CW_FP8_TYPES(name, kind) \
    struct __nv_fp8_##name { \
        __nv_fp8_storage_t __x; \
        __nv_fp8_##name() = default; \
        template <class T, cw::if_number<T> = true> \
        __host__ __device__ explicit __nv_fp8_##name(T value) : __x(cw::to_fp8(value, kind)) {} \
        template <class T, cw::if_number<T> = true> \
        __host__ __device__ explicit operator T() const { return cw::from_fp8<T>(__x, kind); } \
        __host__ __device__ explicit operator __half() const { return cw::from_fp8(__x, kind); } \
    }; \
    struct __nv_fp8x2_##name { \
        __nv_fp8x2_storage_t __x; \
        __nv_fp8x2_##name() = default; \
        template <class Pair, class = decltype(Pair::y)> \
        __host__ __device__ explicit __nv_fp8x2_##name(const Pair &pair) \
            : __x(cw::to_fp8(pair.x, kind) | cw::to_fp8(pair.y, kind) << 8) {} \
        __host__ __device__ explicit operator __half2() const \
        { return __half2(cw::from_fp8(__x, kind), cw::from_fp8(__x >> 8, kind)); } \
        __host__ __device__ explicit operator float2() const \
        { return float2(float(cw::from_fp8(__x, kind)), float(cw::from_fp8(__x >> 8, kind))); } \
    }; \
    struct __nv_fp8x4_##name { \
        __nv_fp8x4_storage_t __x; \
        __nv_fp8x4_##name() = default; \
        template <class Pair> __host__ __device__ __nv_fp8x4_##name(Pair low, Pair high) \
            : __x(__nv_fp8x2_##name(low).__x | unsigned(__nv_fp8x2_##name(high).__x) << 16) {} \
        template <class Quad, class = decltype(Quad::w)> \
        __host__ __device__ explicit __nv_fp8x4_##name(const Quad &q) \
            : __nv_fp8x4_##name(double2(q.x, q.y), double2(q.z, q.w)) {} \
        __host__ __device__ explicit operator float4() const \
        { \
            auto part = [this](int shift) { return float(cw::from_fp8(__x >> shift, kind)); }; \
            return float4(part(0), part(8), part(16), part(24)); \
        } \
    };
CW_FP8_TYPES(e4m3, __NV_E4M3)
CW_FP8_TYPES(e5m2, __NV_E5M2)
#undef CW_FP8_TYPES

#define CW_TO_FP8(name, pair_name, From, FromPair, T, Pair, Float) \
    __host__ __device__ inline __nv_fp8_storage_t __nv_cvt_##name##_to_fp8( \
        From value, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) \
    { return cw::to_fp8(Float(T(value)), saturation, kind); } \
    __host__ __device__ inline __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_fp8x2( \
        FromPair pair, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) \
    { \
        return cw::to_fp8(Float(Pair(pair).x), saturation, kind) | \
               cw::to_fp8(Float(Pair(pair).y), saturation, kind) << 8; \
    }
CW_TO_FP8(double, double2, double, double2, double, double2, double)
CW_TO_FP8(float, float2, float, float2, float, float2, float)
CW_TO_FP8(halfraw, halfraw2, __half_raw, __half2_raw, __half, __half2, float)
CW_TO_FP8(bfloat16raw, bfloat16raw2, __hip_bfloat16_raw, __hip_bfloat162_raw, __hip_bfloat16,
          __hip_bfloat162, float)
#undef CW_TO_FP8
// clang-format on

__host__ __device__ inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                                              __nv_fp8_interpretation_t kind)
{
    return cw::from_fp8(bits, kind);
}

__host__ __device__ inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                                  __nv_fp8_interpretation_t kind)
{
    return __half2(cw::from_fp8(bits, kind), cw::from_fp8(bits >> 8, kind));
}

// Stands for cuda_bf16.h. From Crosswarp.
#pragma once

#include "fp16.h"

#include <hip/hip_bf16.h>

// For the places where a macro also pastes the type's name into another.
using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
using nv_bfloat16 = __hip_bfloat16;
using nv_bfloat162 = __hip_bfloat162;

#if defined(__HIPCC__)
template <> struct cw::format<__hip_bfloat16> {
    static constexpr int FRACTION = 7, BIAS = 127;
};

template <> struct std::numeric_limits<__hip_bfloat16> : cw::half_limits<__hip_bfloat16> {
};

CW_HALF_CONVERSIONS(bfloat16, __hip_bfloat16)
CW_HALF_FUNCTIONS(__hip_bfloat16, __hip_bfloat162)

#define __float2bfloat16_rn __float2bfloat16
#define make_bfloat162 __halves2bfloat162

__host__ __device__ inline __hip_bfloat162 __floats2bfloat162_rn(float low, float high)
{
    return __float22bfloat162_rn(float2(low, high));
}

__host__ __device__ inline __hip_bfloat162 __float2bfloat162_rn(float value)
{
    return __floats2bfloat162_rn(value, value);
}
#endif

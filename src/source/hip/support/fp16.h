// Stands for cuda_fp16.h. From Crosswarp.
#pragma once

#include "runtime.h"

#include <hip/hip_fp16.h>

#define CW_HAS_FP16

#if defined(__HIPCC__)
#include "halves.h"

template <> struct cw::format<__half> {
    static constexpr int FRACTION = 10, BIAS = 15;
};

template <> struct std::numeric_limits<__half> : cw::half_limits<__half> {
};

CW_HALF_CONVERSIONS(half, __half)
CW_HALF_FUNCTIONS(__half, __half2)
#endif

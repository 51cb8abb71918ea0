// Stands for cooperative_groups.h and cooperative_groups/reduce.h. From Crosswarp.
#pragma once

#include "runtime.h"

#include <hip/hip_cooperative_groups.h>

namespace cooperative_groups
{

#define CW_COMBINER(name, result)               \
    template <class T> struct name {            \
        __device__ T operator()(T a, T b) const \
        {                                       \
            return result;                      \
        }                                       \
    };
CW_COMBINER(plus, a + b)
CW_COMBINER(less, b < a ? b : a)
CW_COMBINER(greater, a < b ? b : a)
CW_COMBINER(bit_and, (a & b))
CW_COMBINER(bit_or, a | b)
CW_COMBINER(bit_xor, a ^ b)
#undef CW_COMBINER

template <unsigned SIZE, class Parent, class T, class Combine>
__device__ T reduce(const thread_block_tile<SIZE, Parent> &, T value, Combine combine)
{
    static_assert(SIZE <= cw_warpSize, "a tile may not be larger than a warp");
    for (unsigned distance = SIZE / 2; distance > 0; distance /= 2) {
        value = combine(value, cw_shfl_xor_sync(~0U, value, distance));
    }
    return value;
}

} // namespace cooperative_groups

/* The keywords that the runtime API's header leaves out, and what our other headers share. */
#pragma once

#define __align__(bytes) __attribute__((aligned(bytes)))
#define CUDARTAPI

#ifdef __CUDA__
#define __CUDACC__ 1
#define __grid_constant__
/* clang has no such attribute. This alignment marks the variable for `crosswarp cc`. */
#define __managed__ __device__ __attribute__((aligned(__CW_MANAGED_ALIGNMENT)))

#ifdef __CLANG_RDC__
#define __CUDACC_RDC__ 1
#endif

/* With no lines of their own, findings and profiles name the caller's. */
#define __CW_DEVICE static inline __device__ __attribute__((always_inline, nodebug))
#define __CW_MEMBER __device__ __attribute__((always_inline, nodebug))
#define __CW_ROUTINE static inline __device__ __attribute__((nodebug))
#else
#define __global__
#define __shared__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#endif

#define __CW_BOTH static inline __host__ __device__ __attribute__((always_inline, nodebug))

#ifdef __cplusplus
#include <type_traits>

namespace __cw
{
template <class To, class From> __CW_BOTH To bits_as(From value)
{
    return __builtin_bit_cast(To, value);
}

template <bool condition, class T = void>
using only_if = typename std::enable_if<condition, T>::type;
} // namespace __cw
#endif

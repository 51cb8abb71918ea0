/* The built-in variables, and the parts of the C library that device code may call. */
#pragma once

#define __CW_CONVERSIONS(name)                                          \
    __device__ inline __cuda_builtin_##name##_t::operator dim3() const  \
    {                                                                   \
        return dim3(x, y, z);                                           \
    }                                                                   \
    __device__ inline __cuda_builtin_##name##_t::operator uint3() const \
    {                                                                   \
        return {x, y, z};                                               \
    }

__CW_CONVERSIONS(threadIdx)
__CW_CONVERSIONS(blockIdx)
__CW_CONVERSIONS(blockDim)
__CW_CONVERSIONS(gridDim)

extern "C" {
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *text, const char *file, unsigned line,
                             const char *function, size_t character_size);

__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);

/* What glibc's assert() calls. */
__CW_DEVICE void __assert_fail(const char *text, const char *file, unsigned line,
                               const char *function)
{
    __assertfail(text, file, line, function, 1);
}
}

namespace std
{
using ::free;
using ::malloc;
} // namespace std

/* clang has its own, which builds on those. */
#include <new>

__CW_DEVICE void *memcpy(void *target, const void *source, size_t size)
{
    return __builtin_memcpy(target, source, size);
}

__CW_DEVICE void *memset(void *target, int value, size_t size)
{
    return __builtin_memset(target, value, size);
}

__CW_DEVICE long long clock64()
{
    long long ticks;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(ticks));
    return ticks;
}

__CW_DEVICE clock_t clock()
{
    return clock64();
}

__CW_DEVICE void __trap()
{
    asm volatile("trap;");
}

__CW_DEVICE void __brkpt()
{
    asm volatile("brkpt;");
}

__CW_DEVICE void __nanosleep(unsigned time)
{
    asm volatile("nanosleep.u32 %0;" ::"r"(time));
}

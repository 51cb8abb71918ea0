/* The one atomic operation that differs from AMD's. */
#include "devlib/amdgpu/wave.h"

static float flush(float value)
{
    return __builtin_fabsf(value) < __FLT_MIN__ ? __builtin_copysignf(0, value) : value;
}

/* CUDA flushes subnormals, except in shared memory. The caller adds the fences. */
ROUTINE float cw_atomic_add(float *address, float value)
{
    bool is_shared = __builtin_amdgcn_is_shared((__attribute__((address_space(0))) void *)address);
    float old;
    float sum;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do {
        sum = is_shared ? old + value : flush(flush(old) + flush(value));
    } while (
        !__atomic_compare_exchange(address, &old, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return old;
}

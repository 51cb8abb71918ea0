// Atomic operations, cache hints and address spaces. Include runtime.h.
#pragma once

__device__ inline unsigned short atomicCAS(unsigned short *address, unsigned short expected,
                                           unsigned short value)
{
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    return expected;
}

// What is atomic for the device is so for a block.
#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicExch_block atomicExch
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicCAS_block atomicCAS

namespace cw
{

template <class T> struct exactly {
    using type = T;
};

// For the loads that must not be served by a stale line of the nearest cache.
template <class T> __device__ T load_afresh(const T *address)
{
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    return *address;
}

} // namespace cw

#define CW_LOAD(name, value)                               \
    template <class T> __device__ T name(const T *address) \
    {                                                      \
        return value;                                      \
    }
CW_LOAD(cw_ldg, *address)
CW_LOAD(cw_ldca, *address)
CW_LOAD(cw_ldcs, *address)
CW_LOAD(cw_ldlu, *address)
CW_LOAD(cw_ldcg, cw::load_afresh(address))
CW_LOAD(cw_ldcv, cw::load_afresh(address))
#undef CW_LOAD

#define CW_STORE(name)                                                                       \
    template <class T> __device__ void name(T *address, typename cw::exactly<T>::type value) \
    {                                                                                        \
        *address = value;                                                                    \
    }
CW_STORE(cw_stwb)
CW_STORE(cw_stcg)
CW_STORE(cw_stcs)
CW_STORE(cw_stwt)
#undef CW_STORE

__device__ inline unsigned __isShared(const void *address)
{
    return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)address);
}

__device__ inline unsigned __isLocal(const void *address)
{
    return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)address);
}

__device__ inline unsigned __isGlobal(const void *address)
{
    return !__isShared(address) && !__isLocal(address);
}

__device__ inline void __nanosleep(unsigned)
{
    __builtin_amdgcn_s_sleep(1);
}

__device__ inline void __trap()
{
    __builtin_trap();
}

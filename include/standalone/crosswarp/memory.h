/* Fences, address spaces, and accesses with hints for the cache. */
#pragma once

/* clang-format off */
__CW_IS(void __threadfence_block(), __nvvm_membar_cta())
__CW_IS(void __threadfence(), __nvvm_membar_gl())
__CW_IS(void __threadfence_system(), __nvvm_membar_sys())
/* clang-format on */

#define __CW_SPACE(Name, name, ptx)                                                              \
    __CW_IS(unsigned __is##Name(const void *pointer), __nvvm_isspacep_##ptx(pointer))            \
    __CW_UNARY(__cvta_generic_to_##name, size_t, "l", const void *, "l", "cvta.to." #ptx ".u64") \
    __CW_UNARY(__cvta_##name##_to_generic, void *, "l", size_t, "l", "cvta." #ptx ".u64")

__CW_SPACE(Global, global, global)
__CW_SPACE(Shared, shared, shared)
__CW_SPACE(Constant, constant, const)
__CW_SPACE(Local, local, local)

/* The hints change no result. Those that pass by a cache keep the compiler from reusing a value. */
#define __CW_LOAD(name, is_fresh)                           \
    template <class T> __CW_DEVICE T name(const T *address) \
    {                                                       \
        if (is_fresh) {                                     \
            asm volatile("" ::: "memory");                  \
        }                                                   \
        return *address;                                    \
    }

#define __CW_STORE(name)                                                               \
    template <class T> __CW_DEVICE void name(T *address, __cw::only_if<true, T> value) \
    {                                                                                  \
        *address = value;                                                              \
        asm volatile("" ::: "memory");                                                 \
    }

__CW_LOAD(__ldg, false)
__CW_LOAD(__ldca, false)
__CW_LOAD(__ldcs, false)
__CW_LOAD(__ldlu, false)
__CW_LOAD(__ldcg, true)
__CW_LOAD(__ldcv, true)
__CW_STORE(__stwb)
__CW_STORE(__stcg)
__CW_STORE(__stcs)
__CW_STORE(__stwt)

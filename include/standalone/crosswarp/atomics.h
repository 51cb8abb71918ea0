/* The atomic functions, for the device, the block and the system. */
#pragma once

#define __CW_ATOMIC(name, T, r, scope, operation)            \
    __CW_DEVICE T name(T *address, T value)                  \
    {                                                        \
        T old;                                               \
        asm volatile("atom" scope operation " %0, [%1], %2;" \
                     : "=" r(old)                            \
                     : "l"(address), r(value)                \
                     : "memory");                            \
        return old;                                          \
    }

#define __CW_ATOMIC_SWAP(name, T, r, scope, type)                  \
    __CW_DEVICE T name(T *address, T expected, T value)            \
    {                                                              \
        T old;                                                     \
        asm volatile("atom" scope ".cas" type " %0, [%1], %2, %3;" \
                     : "=" r(old)                                  \
                     : "l"(address), r(expected), r(value)         \
                     : "memory");                                  \
        return old;                                                \
    }

#define __CW_INTEGER_ATOMICS(suffix, scope, T, r, sign, bits)      \
    __CW_ATOMIC(atomicAdd##suffix, T, r, scope, ".add.u" bits)     \
    __CW_ATOMIC(atomicMin##suffix, T, r, scope, ".min." sign bits) \
    __CW_ATOMIC(atomicMax##suffix, T, r, scope, ".max." sign bits) \
    __CW_ATOMIC(atomicAnd##suffix, T, r, scope, ".and.b" bits)     \
    __CW_ATOMIC(atomicOr##suffix, T, r, scope, ".or.b" bits)       \
    __CW_ATOMIC(atomicXor##suffix, T, r, scope, ".xor.b" bits)     \
    __CW_ATOMIC(atomicExch##suffix, T, r, scope, ".exch.b" bits)   \
    __CW_ATOMIC_SWAP(atomicCAS##suffix, T, r, scope, ".b" bits)    \
    __CW_IS(T atomicSub##suffix(T *address, T value), atomicAdd##suffix(address, 0ull - value))

#define __CW_ATOMICS(suffix, scope)                                         \
    __CW_INTEGER_ATOMICS(suffix, scope, int, "r", "s", "32")                \
    __CW_INTEGER_ATOMICS(suffix, scope, unsigned, "r", "u", "32")           \
    __CW_INTEGER_ATOMICS(suffix, scope, long long, "l", "s", "64")          \
    __CW_INTEGER_ATOMICS(suffix, scope, unsigned long long, "l", "u", "64") \
    __CW_ATOMIC_SWAP(atomicCAS##suffix, unsigned short, "h", scope, ".b16") \
    __CW_ATOMIC(atomicInc##suffix, unsigned, "r", scope, ".inc.u32")        \
    __CW_ATOMIC(atomicDec##suffix, unsigned, "r", scope, ".dec.u32")        \
    __CW_ATOMIC(atomicExch##suffix, float, "f", scope, ".exch.b32")         \
    __CW_ATOMIC(atomicAdd##suffix, float, "f", scope, ".add.f32")           \
    __CW_ATOMIC(atomicAdd##suffix, double, "d", scope, ".add.f64")

__CW_ATOMICS(, "")
__CW_ATOMICS(_block, ".cta")
__CW_ATOMICS(_system, ".sys")

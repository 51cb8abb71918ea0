/* The integer functions and intrinsics. */
#pragma once

#define __CW_EXTREMES(R, A, B)            \
    __CW_BOTH R min(A a, B b)             \
    {                                     \
        return (R)a < (R)b ? (R)a : (R)b; \
    }                                     \
    __CW_BOTH R max(A a, B b)             \
    {                                     \
        return (R)a > (R)b ? (R)a : (R)b; \
    }

#define __CW_EXTREMES_OF_WIDTH(T)                     \
    __CW_EXTREMES(T, T, T)                            \
    __CW_EXTREMES(unsigned T, unsigned T, unsigned T) \
    __CW_EXTREMES(unsigned T, T, unsigned T)          \
    __CW_EXTREMES(unsigned T, unsigned T, T)

__CW_EXTREMES_OF_WIDTH(int)
__CW_EXTREMES_OF_WIDTH(long)
__CW_EXTREMES_OF_WIDTH(long long)

/* A function that is one expression. */
#define __CW_IS(signature, ...) \
    __CW_DEVICE signature       \
    {                           \
        return __VA_ARGS__;     \
    }

/* clang-format off */
__CW_IS(unsigned umin(unsigned a, unsigned b), min(a, b))
__CW_IS(unsigned umax(unsigned a, unsigned b), max(a, b))
__CW_IS(long long llmin(long long a, long long b), min(a, b))
__CW_IS(long long llmax(long long a, long long b), max(a, b))
__CW_IS(unsigned long long ullmin(unsigned long long a, unsigned long long b), min(a, b))
__CW_IS(unsigned long long ullmax(unsigned long long a, unsigned long long b), max(a, b))
__CW_IS(int abs(int a), a < 0 ? -(unsigned)a : a)
__CW_IS(long labs(long a), a < 0 ? -(unsigned long)a : a)
__CW_IS(long long llabs(long long a), labs(a))

__CW_IS(int __popc(unsigned a), __builtin_popcount(a))
__CW_IS(int __popcll(unsigned long long a), __builtin_popcountll(a))
__CW_IS(int __clz(int a), a ? __builtin_clz(a) : 32)
__CW_IS(int __clzll(long long a), a ? __builtin_clzll(a) : 64)
__CW_IS(int __ffs(int a), __builtin_ffs(a))
__CW_IS(int __ffsll(long long a), __builtin_ffsll(a))
__CW_IS(unsigned __brev(unsigned a), __builtin_bitreverse32(a))
__CW_IS(unsigned long long __brevll(unsigned long long a), __builtin_bitreverse64(a))
__CW_IS(unsigned __byte_perm(unsigned a, unsigned b, unsigned selector),
        __nvvm_prmt(a, b, selector & 0x7777))
__CW_IS(unsigned __fns(unsigned mask, unsigned base, int offset), __nvvm_fns(mask, base, offset))

__CW_IS(int __mulhi(int a, int b), (long long)a * b >> 32)
__CW_IS(unsigned __umulhi(unsigned a, unsigned b), __nvvm_mulhi_ui(a, b))
__CW_IS(long long __mul64hi(long long a, long long b), __nvvm_mulhi_ll(a, b))
__CW_IS(unsigned long long __umul64hi(unsigned long long a, unsigned long long b),
        __nvvm_mulhi_ull(a, b))
__CW_IS(int __mul24(int a, int b), __nvvm_mul24_i(a, b))
__CW_IS(unsigned __umul24(unsigned a, unsigned b), __nvvm_mul24_ui(a, b))
__CW_IS(unsigned __sad(int a, int b, unsigned c), __nvvm_sad_i(a, b, c))
__CW_IS(unsigned __usad(unsigned a, unsigned b, unsigned c), __nvvm_sad_ui(a, b, c))
__CW_IS(int __hadd(int a, int b), ((long long)a + b) >> 1)
__CW_IS(int __rhadd(int a, int b), ((long long)a + b + 1) >> 1)
__CW_IS(unsigned __uhadd(unsigned a, unsigned b), ((long long)a + b) >> 1)
__CW_IS(unsigned __urhadd(unsigned a, unsigned b), ((long long)a + b + 1) >> 1)
/* clang-format on */

#define __CW_THREE_WORDS(name, T, instruction)                                       \
    __CW_DEVICE T name(T a, T b, T c)                                                \
    {                                                                                \
        T result;                                                                    \
        asm(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
        return result;                                                               \
    }

__CW_THREE_WORDS(__funnelshift_l, unsigned, "shf.l.wrap.b32")
__CW_THREE_WORDS(__funnelshift_lc, unsigned, "shf.l.clamp.b32")
__CW_THREE_WORDS(__funnelshift_r, unsigned, "shf.r.wrap.b32")
__CW_THREE_WORDS(__funnelshift_rc, unsigned, "shf.r.clamp.b32")
__CW_THREE_WORDS(__dp4a, int, "dp4a.s32.s32")
__CW_THREE_WORDS(__dp4a, unsigned, "dp4a.u32.u32")
__CW_THREE_WORDS(__dp2a_lo, int, "dp2a.lo.s32.s32")
__CW_THREE_WORDS(__dp2a_lo, unsigned, "dp2a.lo.u32.u32")
__CW_THREE_WORDS(__dp2a_hi, int, "dp2a.hi.s32.s32")
__CW_THREE_WORDS(__dp2a_hi, unsigned, "dp2a.hi.u32.u32")

#define __CW_EXTREME_OF_THREE(which)                                                         \
    __CW_IS(int __vi##which##3_s32(int a, int b, int c), which(which(a, b), c))              \
    __CW_IS(int __vi##which##3_s32_relu(int a, int b, int c), max(which(which(a, b), c), 0)) \
    __CW_IS(int __vi##which##_s32_relu(int a, int b), max(which(a, b), 0))                   \
    __CW_IS(unsigned __vi##which##3_u32(unsigned a, unsigned b, unsigned c), which(which(a, b), c))

__CW_EXTREME_OF_THREE(min)
__CW_EXTREME_OF_THREE(max)

/* The intrinsics that take a word as two or four integers. */
#pragma once

/* The formula is for one pair of fields, x and y, of type T. */
#define __CW_PACKED(name, T, formula)                                     \
    __CW_DEVICE unsigned name(unsigned a, unsigned b)                     \
    {                                                                     \
        unsigned result = 0;                                              \
        for (int shift = 0; shift < 32; shift += 8 * sizeof(T)) {         \
            int x = (T)(a >> shift), y = (T)(b >> shift);                 \
            result |= ((formula) & ((1u << 8 * sizeof(T)) - 1)) << shift; \
        }                                                                 \
        return result;                                                    \
    }

#define __CW_PACKED_TEST(name, T, operator) \
    __CW_PACKED(__vcmp##name, T, -(x operator y)) __CW_PACKED(__vset##name, T, x operator y)

#define __CW_PACKED_OF_SIGN(suffix, T)                          \
    __CW_PACKED(__vmax##suffix, T, max(x, y))                   \
    __CW_PACKED(__vmin##suffix, T, min(x, y))                   \
    __CW_PACKED(__vabsdiff##suffix, T, abs(x - y))              \
    __CW_PACKED(__vavg##suffix, T, (x + y + (x + y >= 0)) >> 1) \
    __CW_PACKED_TEST(gt##suffix, T, >)                          \
    __CW_PACKED_TEST(ge##suffix, T, >=)                         \
    __CW_PACKED_TEST(lt##suffix, T, <)                          \
    __CW_PACKED_TEST(le##suffix, T, <=)

#define __CW_PACKED_OF_COUNT(n, S, U, most)                       \
    __CW_PACKED_OF_SIGN(s##n, S)                                  \
    __CW_PACKED_OF_SIGN(u##n, U)                                  \
    __CW_PACKED_TEST(eq##n, U, ==)                                \
    __CW_PACKED_TEST(ne##n, U, !=)                                \
    __CW_PACKED(__vadd##n, U, x + y)                              \
    __CW_PACKED(__vsub##n, U, x - y)                              \
    __CW_PACKED(__vhaddu##n, U, (x + y) >> 1)                     \
    __CW_PACKED(__vaddus##n, U, min(x + y, 2 * most + 1))         \
    __CW_PACKED(__vsubus##n, U, max(x - y, 0))                    \
    __CW_PACKED(__vaddss##n, S, max(min(x + y, most), -most - 1)) \
    __CW_PACKED(__vsubss##n, S, max(min(x - y, most), -most - 1)) \
    __CW_IS(unsigned __vneg##n(unsigned a), __vsub##n(0, a))      \
    __CW_IS(unsigned __vnegss##n(unsigned a), __vsubss##n(0, a))  \
    __CW_IS(unsigned __vabs##n(unsigned a), __vabsdiffs##n(a, 0)) \
    __CW_IS(unsigned __vabsss##n(unsigned a), __vmaxs##n(a, __vnegss##n(a)))

__CW_PACKED_OF_COUNT(2, short, unsigned short, 32767)
__CW_PACKED_OF_COUNT(4, signed char, unsigned char, 127)

/* clang-format off */
__CW_IS(unsigned __vsadu2(unsigned a, unsigned b), __dp2a_lo(__vabsdiffu2(a, b), 0x101u, 0u))
__CW_IS(unsigned __vsads2(unsigned a, unsigned b), __dp2a_lo(__vabsdiffs2(a, b), 0x101u, 0u))
__CW_IS(unsigned __vsadu4(unsigned a, unsigned b), __dp4a(__vabsdiffu4(a, b), 0x1010101u, 0u))
__CW_IS(unsigned __vsads4(unsigned a, unsigned b), __dp4a(__vabsdiffs4(a, b), 0x1010101u, 0u))
/* clang-format on */

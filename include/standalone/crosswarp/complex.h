/* clang has the routines for products and quotients of std::complex. They call these. */
#pragma once

/* clang-format off */
#define __CW_FOR_COMPLEX(T, f, letter, finite)                       \
    __CW_IS(int __nv_isnan##letter(T x), __builtin_isnan(x))         \
    __CW_IS(int __nv_isinf##letter(T x), __builtin_isinf(x))         \
    __CW_IS(int __nv_##finite(T x), __builtin_isfinite(x))           \
    __CW_IS(T __nv_copysign##f(T x, T y), copysign##f(x, y))         \
    __CW_IS(T __nv_scalbn##f(T x, int power), scalbn##f(x, power))   \
    __CW_IS(T __nv_fabs##f(T x), fabs##f(x))                         \
    __CW_IS(T __nv_logb##f(T x), logb##f(x))                         \
    __CW_IS(T __nv_fmax##f(T x, T y), fmax##f(x, y))

__CW_FOR_COMPLEX(double, , d, isfinited)
__CW_FOR_COMPLEX(float, f, f, finitef)
/* clang-format on */

#include <__clang_cuda_complex_builtins.h>

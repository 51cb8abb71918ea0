/*
 * The maths library under its C names. clang's own header then adds the C++ overloads.
 *
 * Functions of doubles work in pairs of doubles, and round once at the end. The common functions of
 * floats have quicker forms of their own, and the others round the double's result.
 */
#pragma once

/* Each may use those before it. */
/* clang-format off */
#include "maths/exact.h"
#include "maths/pairs.h"
#include "maths/exponentials.h"
#include "maths/angles.h"
#include "maths/special.h"
#include "maths/bessel.h"
#include "maths/singles.h"
/* clang-format on */

#define __CW_DOUBLE(name) __CW_IS(double name(double x), __cw::name##_of(x))
#define __CW_NATIVE(name) __CW_DOUBLE(name) __CW_IS(float name##f(float x), __cw::name##_of(x))
#define __CW_BINARY(name)                                           \
    __CW_IS(double name(double x, double y), __cw::name##_of(x, y)) \
    __CW_IS(float name##f(float x, float y), __cw::name##_of(x, y))

/* With --use_fast_math, these floats are the intrinsics'. */
#ifdef __CW_FAST_MATH
#define __CW_HAS_INTRINSIC(name) __CW_DOUBLE(name) __CW_IS(float name##f(float x), __##name##f(x))
#define __CW_POWER __powf
#else
#define __CW_HAS_INTRINSIC __CW_NATIVE
#define __CW_POWER __cw::pow_of
#endif

/* Those that C++ lacks need their overload for floats. */
#define __CW_EXTRA(name) __CW_NATIVE(name) __CW_IS(float name(float x), name##f(x))

/* clang-format off */
__CW_HAS_INTRINSIC(sin) __CW_HAS_INTRINSIC(cos) __CW_HAS_INTRINSIC(tan)
__CW_HAS_INTRINSIC(exp) __CW_HAS_INTRINSIC(exp10)
__CW_HAS_INTRINSIC(log) __CW_HAS_INTRINSIC(log2) __CW_HAS_INTRINSIC(log10)
__CW_NATIVE(exp2) __CW_NATIVE(expm1) __CW_NATIVE(log1p) __CW_NATIVE(cbrt)
__CW_NATIVE(asin) __CW_NATIVE(acos) __CW_NATIVE(atan) __CW_BINARY(atan2)
__CW_NATIVE(sinh) __CW_NATIVE(cosh) __CW_NATIVE(tanh)
__CW_NATIVE(asinh) __CW_NATIVE(acosh) __CW_NATIVE(atanh)
__CW_NATIVE(erf) __CW_NATIVE(erfc) __CW_NATIVE(lgamma) __CW_NATIVE(tgamma)
__CW_BINARY(hypot) __CW_BINARY(rhypot)
__CW_EXTRA(rcbrt) __CW_EXTRA(sinpi) __CW_EXTRA(cospi)
__CW_EXTRA(erfcx) __CW_EXTRA(erfinv) __CW_EXTRA(erfcinv) __CW_EXTRA(normcdf) __CW_EXTRA(normcdfinv)
__CW_EXTRA(j0) __CW_EXTRA(j1) __CW_EXTRA(y0) __CW_EXTRA(y1)
__CW_EXTRA(cyl_bessel_i0) __CW_EXTRA(cyl_bessel_i1)

__CW_IS(double pow(double x, double y), __cw::pow_of(x, y))
__CW_IS(float powf(float x, float y), y == 2 ? x * x : __CW_POWER(x, y))
__CW_IS(double powi(double x, int y), y == 2 ? x * x : __cw::pow_of(x, (double)y))
__CW_IS(float powif(float x, int y), y == 2 ? x * x : __cw::pow_of((double)x, (double)y))
__CW_IS(float exp10(float x), exp10f(x))
__CW_IS(float fdividef(float x, float y), x / y)

#define __CW_OF_SEVERAL(T, f)                                                                   \
    __CW_IS(void sincos##f(T x, T *s, T *c), void((*s = sin##f(x), *c = cos##f(x))))            \
    __CW_IS(void sincospi##f(T x, T *s, T *c), void((*s = sinpi##f(x), *c = cospi##f(x))))      \
    __CW_IS(T jn##f(int order, T x), __cw::jn_of(order, x))                                     \
    __CW_IS(T yn##f(int order, T x), __cw::yn_of(order, x))                                     \
    __CW_IS(T norm##f(int count, const T *x), __cw::length_of(count, x, false))                 \
    __CW_IS(T rnorm##f(int count, const T *x), __cw::length_of(count, x, true))                 \
    __CW_IS(T norm3d##f(T x, T y, T z), __cw::length_of<T>({x, y, z}, false))                   \
    __CW_IS(T rnorm3d##f(T x, T y, T z), __cw::length_of<T>({x, y, z}, true))                   \
    __CW_IS(T norm4d##f(T x, T y, T z, T w), __cw::length_of<T>({x, y, z, w}, false))           \
    __CW_IS(T rnorm4d##f(T x, T y, T z, T w), __cw::length_of<T>({x, y, z, w}, true))

__CW_OF_SEVERAL(double, )
__CW_OF_SEVERAL(float, f)
__CW_IS(void sincos(float x, float *s, float *c), sincosf(x, s, c))

/* nvcc gives these to the host too. */
#define __CW_FLOAT_EXTREMES(R, A, B, f) \
    __CW_BOTH R min(A a, B b)           \
    {                                   \
        return __builtin_fmin##f(a, b); \
    }                                   \
    __CW_BOTH R max(A a, B b)           \
    {                                   \
        return __builtin_fmax##f(a, b); \
    }

__CW_FLOAT_EXTREMES(float, float, float, f)
__CW_FLOAT_EXTREMES(double, double, double, )
__CW_FLOAT_EXTREMES(double, float, double, )
__CW_FLOAT_EXTREMES(double, double, float, )

__CW_IS(double rsqrt(double x), __cw::rsqrt_of(x))
__CW_IS(float rsqrtf(float x), __nvvm_rsqrt_approx_f(x))
__CW_IS(float rsqrt(float x), rsqrtf(x))

/* The host has these too, from glibc if that is new enough. */
#if !__GLIBC_PREREQ(2, 42)
static inline double rsqrt(double x)
{
    return 1 / sqrt(x);
}

static inline float rsqrtf(float x)
{
    return 1 / sqrtf(x);
}
#endif

/* The overloads for floats that clang's header leaves to us. */
#define __CW_OVERLOAD(R, name) __CW_IS(R name(float x), name##f(x))
#define __CW_OVERLOAD_2(name, T) __CW_IS(float name(float x, T y), name##f(x, y))

__CW_OVERLOAD(float, acosh) __CW_OVERLOAD(float, asinh) __CW_OVERLOAD(float, atanh)
__CW_OVERLOAD(float, cbrt) __CW_OVERLOAD(float, erf) __CW_OVERLOAD(float, erfc)
__CW_OVERLOAD(float, exp2) __CW_OVERLOAD(float, expm1) __CW_OVERLOAD(float, log1p)
__CW_OVERLOAD(float, log2) __CW_OVERLOAD(float, logb) __CW_OVERLOAD(int, ilogb)
__CW_OVERLOAD(float, lgamma) __CW_OVERLOAD(float, tgamma) __CW_OVERLOAD(float, trunc)
__CW_OVERLOAD(float, nearbyint) __CW_OVERLOAD(float, rint) __CW_OVERLOAD(float, round)
__CW_OVERLOAD(long, lrint) __CW_OVERLOAD(long long, llrint)
__CW_OVERLOAD(long, lround) __CW_OVERLOAD(long long, llround)
__CW_OVERLOAD_2(copysign, float) __CW_OVERLOAD_2(fdim, float) __CW_OVERLOAD_2(fmax, float)
__CW_OVERLOAD_2(fmin, float) __CW_OVERLOAD_2(hypot, float) __CW_OVERLOAD_2(nextafter, float)
__CW_OVERLOAD_2(remainder, float) __CW_OVERLOAD_2(scalbn, int) __CW_OVERLOAD_2(scalbln, long)
__CW_IS(float fma(float x, float y, float z), fmaf(x, y, z))
__CW_IS(float remquo(float x, float y, int *quotient), remquof(x, y, quotient))
/* clang-format on */

#include <__clang_cuda_cmath.h>

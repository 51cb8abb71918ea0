/*
 * The CUDA maths library against the host's long double one, within the bounds of the CUDA C++
 * Programming Guide.
 */
#include "../harness/forms.cuh"

#define ULPS1(function, T, ulps, exact) CALL1(function(a), T, T, within_ulps<T>(exact, ulps))
#define ULPS2(function, T, ulps, exact) CALL2(function(a, b), T, T, T, within_ulps<T>(exact, ulps))

/* glibc's powl() gives infinity for -infinity to the power of -2^63, where C asks for 0. */
real power(real a, real b)
{
    return std::isinf(a) ? pow(double(a), double(b)) : powl(a, b);
}

/* The bounds for float and for double. `suffix` is f or nothing. */
#define LIBRARY1(name, T, suffix, float_ulps, double_ulps) \
    ULPS1(name##suffix, T, T::width == 32 ? float_ulps : double_ulps, name##l(a))
#define LIBRARY2(name, T, suffix, float_ulps, double_ulps) \
    ULPS2(name##suffix, T, T::width == 32 ? float_ulps : double_ulps, name##l(a, b))

#define EXPONENTIALS(T, suffix)                                 \
    LIBRARY1(exp, T, suffix, 2, 1);                             \
    LIBRARY1(exp2, T, suffix, 2, 1);                            \
    LIBRARY1(exp10, T, suffix, 2, 1);                           \
    LIBRARY1(expm1, T, suffix, 1, 1);                           \
    LIBRARY1(log, T, suffix, 1, 1);                             \
    LIBRARY1(log2, T, suffix, 1, 1);                            \
    LIBRARY1(log10, T, suffix, 2, 1);                           \
    LIBRARY1(log1p, T, suffix, 1, 1);                           \
    ULPS2(pow##suffix, T, T::width == 32 ? 4 : 2, power(a, b)); \
    LIBRARY1(sinh, T, suffix, 3, 2);                            \
    LIBRARY1(cosh, T, suffix, 2, 1);                            \
    LIBRARY1(tanh, T, suffix, 2, 1);                            \
    LIBRARY1(asinh, T, suffix, 3, 3);                           \
    LIBRARY1(atanh, T, suffix, 3, 2)

/* Large angles take a slow path, with a local array and a carry chain. */
#define ANGLES(T, suffix)            \
    LIBRARY1(sin, T, suffix, 2, 2);  \
    LIBRARY1(cos, T, suffix, 2, 2);  \
    LIBRARY1(tan, T, suffix, 4, 2);  \
    LIBRARY1(asin, T, suffix, 2, 2); \
    LIBRARY1(acos, T, suffix, 2, 2); \
    LIBRARY1(atan, T, suffix, 2, 2); \
    LIBRARY2(atan2, T, suffix, 3, 2)

#define OTHERS(T, suffix)                                          \
    LIBRARY1(cbrt, T, suffix, 1, 1);                               \
    LIBRARY2(hypot, T, suffix, 3, 2);                              \
    LIBRARY1(erf, T, suffix, 2, 2);                                \
    LIBRARY1(erfc, T, suffix, 4, 5);                               \
    ULPS1(rsqrt##suffix, T, T::width == 32 ? 2 : 1, 1 / sqrtl(a)); \
    CALL1(sqrt##suffix(a), T, T, rounded<T>(op_sqrt, rn, a));      \
    CALL2(fmod##suffix(a, b), T, T, T, fmodl(a, b));               \
    CALL2(remainder##suffix(a, b), T, T, T, remainderl(a, b));     \
    CALL1(round##suffix(a), T, T, roundl(a));                      \
    CALL1(logb##suffix(a), T, T, logbl(a));                        \
    CALL2(ldexp##suffix(a, int(b % 64) - 40), T, T, bits, T::round(rn, ldexpl(a, int(b % 64) - 40)))

FORMS(float_exponentials)
{
    EXPONENTIALS(f32, f);
}

FORMS(float_angles)
{
    ANGLES(f32, f);
}

FORMS(float_others)
{
    OTHERS(f32, f);
}

FORMS(double_exponentials)
{
    EXPONENTIALS(f64, );
}

FORMS(double_angles)
{
    ANGLES(f64, );
}

FORMS(double_others)
{
    OTHERS(f64, );
}

/* Floating-point arithmetic in all four formats (PTX ISA 9.7.3, 9.7.4). */
#include "../harness/forms.cuh"

#define UNARY(mode, name, T) OP1(#name "." #mode "." #T, T, T, rounded<T>(op_##name, mode, a))
#define BINARY(mode, name, T) \
    OP2(#name "." #mode "." #T, T, T, T, rounded<T>(op_##name, mode, a, b))
#define TERNARY(mode, name, T) \
    OP3(#name "." #mode "." #T, T, T, T, T, rounded<T>(op_##name, mode, a, b, c))

#define SUMS_AND_PRODUCTS(mode, T) \
    BINARY(mode, add, T);          \
    BINARY(mode, sub, T);          \
    BINARY(mode, mul, T);          \
    TERNARY(mode, fma, T)

#define QUOTIENTS_AND_ROOTS(mode, T) \
    BINARY(mode, div, T);            \
    UNARY(mode, rcp, T);             \
    UNARY(mode, sqrt, T)

#define DEFAULT_ROUNDING(T)                                \
    OP2("add." #T, T, T, T, rounded<T>(op_add, rn, a, b)); \
    OP2("sub." #T, T, T, T, rounded<T>(op_sub, rn, a, b)); \
    OP2("mul." #T, T, T, T, rounded<T>(op_mul, rn, a, b))

/* With .rn written out, the product must be rounded before the sum. */
#define NOT_FUSED(T)                                                                      \
    ASM3(".reg ." #T " t; mul.rn." #T " t, %1, %2; add.rn." #T " %0, t, %3;", T, T, T, T, \
         rounded<T>(op_add, rn, rounded<T>(op_mul, rn, a, b), c))

FORMS(rounding_f32)
{
    EACH_ROUNDING(SUMS_AND_PRODUCTS, f32);
    EACH_ROUNDING(QUOTIENTS_AND_ROOTS, f32);
    TERNARY(rn, mad, f32);
    TERNARY(rz, mad, f32);
    DEFAULT_ROUNDING(f32);
    NOT_FUSED(f32);
}

FORMS(rounding_f64)
{
    EACH_ROUNDING(SUMS_AND_PRODUCTS, f64);
    EACH_ROUNDING(QUOTIENTS_AND_ROOTS, f64);
    TERNARY(rn, mad, f64);
    DEFAULT_ROUNDING(f64);
    NOT_FUSED(f64);
}

#define FLUSHED_SUMS_AND_PRODUCTS(mode, T)                                     \
    OP2("add." #mode ".ftz." #T, T, T, T, rounded_ftz<T>(op_add, mode, a, b)); \
    OP2("sub." #mode ".ftz." #T, T, T, T, rounded_ftz<T>(op_sub, mode, a, b)); \
    OP2("mul." #mode ".ftz." #T, T, T, T, rounded_ftz<T>(op_mul, mode, a, b)); \
    OP3("fma." #mode ".ftz." #T, T, T, T, T, rounded_ftz<T>(op_fma, mode, a, b, c))

#define FLUSHED_QUOTIENTS_AND_ROOTS(mode, T)                                   \
    OP2("div." #mode ".ftz." #T, T, T, T, rounded_ftz<T>(op_div, mode, a, b)); \
    OP1("rcp." #mode ".ftz." #T, T, T, rounded_ftz<T>(op_rcp, mode, a));       \
    OP1("sqrt." #mode ".ftz." #T, T, T, rounded_ftz<T>(op_sqrt, mode, a))

#define SATURATED(mode, T)                                                                    \
    OP2("add." #mode ".sat." #T, T, T, T, saturated(rounded<T>(op_add, mode, a, b)));         \
    OP2("sub." #mode ".ftz.sat." #T, T, T, T, saturated(rounded_ftz<T>(op_sub, mode, a, b))); \
    OP2("mul." #mode ".sat." #T, T, T, T, saturated(rounded<T>(op_mul, mode, a, b)));         \
    OP3("fma." #mode ".sat." #T, T, T, T, T, saturated(rounded<T>(op_fma, mode, a, b, c)))

FORMS(flush_and_saturate_f32)
{
    EACH_ROUNDING(FLUSHED_SUMS_AND_PRODUCTS, f32);
    EACH_ROUNDING(FLUSHED_QUOTIENTS_AND_ROOTS, f32);
    OP2("add.ftz.f32", f32, f32, f32, rounded_ftz<f32>(op_add, rn, a, b));
    SATURATED(rn, f32);
    SATURATED(rp, f32);
}

#define SIGNS(T)                            \
    OP1("abs." #T, T, T, fabsl(a));         \
    OP1("neg." #T, T, T, -a);               \
    OP2("min." #T, T, T, T, minimum(a, b)); \
    OP2("max." #T, T, T, T, maximum(a, b))

#define FLUSHED_SIGNS(T)                                  \
    OP1("abs.ftz." #T, T, T, fabsl(T::flush(a)));         \
    OP1("neg.ftz." #T, T, T, -T::flush(a));               \
    OP2("min.ftz." #T, T, T, T, T::flush(minimum(a, b))); \
    OP2("max.ftz." #T, T, T, T, T::flush(maximum(a, b)))

#define KEEPING_NAN(T)                                                         \
    OP2("min.NaN." #T, T, T, T, std::isunordered(a, b) ? NAN : minimum(a, b)); \
    OP2("max.NaN." #T, T, T, T, std::isunordered(a, b) ? NAN : maximum(a, b))

#define TEST(property, T, model) \
    ASM1("testp." property "." #T " p, %1; selp.u32 %0, 1, 0, p;", u32, T, model)

#define PROPERTIES(T)                                                            \
    OP2("copysign." #T, T, T, T, std::isnan(a) ? UNSPECIFIED : copysignl(b, a)); \
    TEST("finite", T, std::isfinite(a));                                         \
    TEST("infinite", T, std::isinf(a));                                          \
    TEST("number", T, !std::isnan(a));                                           \
    TEST("notanumber", T, std::isnan(a));                                        \
    TEST("normal", T, std::isfinite(a) && T::flush(a) == a);                     \
    TEST("subnormal", T, std::isfinite(a) && T::flush(a) != a)

FORMS(signs_and_extremes)
{
    SIGNS(f32);
    FLUSHED_SIGNS(f32);
    KEEPING_NAN(f32);
    PROPERTIES(f32);
    SIGNS(f64);
    PROPERTIES(f64);
}

/* Most of these are not the identities that they look like, because of -0, NaN or infinity. */
FORMS(immediates)
{
    ASM1("add.f32 %0, %1, 0f00000000;", f32, f32, a + 0.0L);
    ASM1("sub.f32 %0, 0f00000000, %1;", f32, f32, 0.0L - a);
    ASM1("sub.f32 %0, %1, %1;", f32, f32, a - a);
    ASM1("mul.f32 %0, %1, 0f00000000;", f32, f32, a * 0.0L);
    ASM1("mul.ftz.f32 %0, %1, 0F3F800000;", f32, f32, f32::flush(a));
    ASM1("add.rm.f32 %0, %1, 0f00000000;", f32, f32, a == 0 ? a : a + 0.0L);
    ASM1("div.rn.f32 %0, %1, 0f40400000;", f32, f32, rounded<f32>(op_div, rn, a, 3));
    ASM1("mul.f32 %0, %1, 0.1;", f32, f32, rounded<f32>(op_mul, rn, a, 0.1f));
    ASM1("fma.rn.f32 %0, %1, -1.5e1, 0f80000000;", f32, f32, rounded<f32>(op_mul, rn, a, -15));
    ASM1("max.f32 %0, %1, 0f00000000;", f32, f32, maximum(a, 0));
    ASM1("min.f32 %0, %1, 0f7FFFFFFF;", f32, f32, a);
    ASM1("add.f64 %0, %1, 0d8000000000000000;", f64, f64, a);
    ASM1("div.rn.f64 %0, %1, 10.0;", f64, f64, rounded<f64>(op_div, rn, a, 10));
    ASM1("div.rp.f32 %0, 0f3F800000, 0f41C80000;", f32, f32, rounded<f32>(op_div, rp, 1, 25));
    ASM1("add.rp.f64 %0, 0d3FF0000000000000, 0d0000000000000001;", f64, f64, 1 + 0x1p-52);
}

#define RECTIFIED(T) OP3("fma.rn.relu." #T, T, T, T, T, rectified(rounded<T>(op_fma, rn, a, b, c)))

#define HALF(T)                       \
    SUMS_AND_PRODUCTS(rn, T);         \
    DEFAULT_ROUNDING(T);              \
    FLUSHED_SUMS_AND_PRODUCTS(rn, T); \
    SATURATED(rn, T);                 \
    RECTIFIED(T);                     \
    SIGNS(T);                         \
    FLUSHED_SIGNS(T);                 \
    KEEPING_NAN(T);                   \
    NOT_FUSED(T)

FORMS(half)
{
    HALF(f16);
}

FORMS(half_pairs)
{
    HALF(f16x2);
}

#define BFLOAT(T)        \
    TERNARY(rn, fma, T); \
    RECTIFIED(T);        \
    SIGNS(T);            \
    KEEPING_NAN(T)

FORMS(bfloat)
{
    BFLOAT(bf16);
    BFLOAT(bf16x2);
}

Allowed approximate_quotient(real a, real b)
{
    if (std::isfinite(b) && fabsl(b) > 0x1p126) {
        return a * copysignl(0, b);
    }
    return f32::flush(b) != b && !std::isnan(b) ? UNSPECIFIED : within_ulps<f32>(a / b, 2);
}

Allowed approximate_wave(real a, real exact)
{
    if (a == 0 || !std::isfinite(a)) {
        return exact;
    }
    return fabsl(a) > 100 * M_PI ? UNSPECIFIED
                                 : within<f32>(exact, exp2l(fabsl(a) <= 2 * M_PI ? -20.5 : -14.7));
}

Allowed approximate_logarithm(real a)
{
    return a > 0.5 && a < 2 ? Allowed(log2l(a) - 0x1p-22, log2l(a) + 0x1p-22)
                            : within_ratio<f32>(log2l(a), -22);
}

/* `in` and `out` flush the operands and the result, or do nothing. */
#define APPROXIMATIONS(type, in, out)                                                    \
    OP2("div.approx" type, f32, f32, f32, out(approximate_quotient(in(a), in(b))));      \
    OP2("div.full" type, f32, f32, f32, out(within_ulps<f32>(in(a) / in(b), 2)));        \
    OP1("rcp.approx" type, f32, f32, out(within_ulps<f32>(1 / in(a), 1)));               \
    OP1("sqrt.approx" type, f32, f32, out(within_ratio<f32>(sqrtl(in(a)), -23)));        \
    OP1("rsqrt.approx" type, f32, f32, out(within_ratio<f32>(1 / sqrtl(in(a)), -22.9))); \
    OP1("sin.approx" type, f32, f32, out(approximate_wave(in(a), sinl(in(a)))));         \
    OP1("cos.approx" type, f32, f32, out(approximate_wave(in(a), cosl(in(a)))));         \
    OP1("lg2.approx" type, f32, f32, out(approximate_logarithm(in(a))));                 \
    OP1("ex2.approx" type, f32, f32, out(within_ulps<f32>(exp2l(in(a)), 2)))

FORMS(approximations_f32)
{
    APPROXIMATIONS(".f32", real, Allowed);
    APPROXIMATIONS(".ftz.f32", f32::flush, flushed<f32>);
    OP1("tanh.approx.f32", f32, f32, std::isinf(a) ? tanhl(a) : within_ratio<f32>(tanhl(a), -11));
}

/* The ISA gives no bound for the 20-bit results, so these allow two units of that format. */
Allowed from_high_word(real a, real function(real))
{
    using HighWord = Float<uint32_t, 32, 20, FLOAT64>;
    if (std::isnan(a)) {
        return UNSPECIFIED; /* Without its low word it may be an infinity. */
    }
    return flushed<f64>(within_ratio<f64>(function(f64::flush(HighWord::round(rz, a))), -19));
}

real reciprocal(real a)
{
    return 1 / a;
}

real reciprocal_root(real a)
{
    return 1 / sqrtl(a);
}

#define HIGH_WORD(opcode, function)                                           \
    OP1(opcode, f64, f64, from_high_word(a, function));                       \
    ASM1(".reg .f64 t; " opcode " t, %1; mov.b64 {%0, _}, t;", u32, f64, 0);  \
    ASM1(".reg .b64 s, t; or.b64 s, %1, 0xffffffff; " opcode " s, s; " opcode \
         " t, %1; xor.b64 %0, s, t;",                                         \
         u64, f64, std::isfinite(a) ? 0 : UNSPECIFIED);                       \
    ASM1(opcode " %0, 0dFFF8000000000001;", u64, u64, 0x7fffffff00000000)

#define HALF_APPROXIMATIONS(H)                                                                    \
    OP1("tanh.approx." #H, H, H, std::isinf(a) ? tanhl(a) : within<H>(tanhl(a), exp2l(-10.987))); \
    OP1("ex2.approx." #H, H, H, within_ratio<H>(exp2l(a), -9.9))

FORMS(approximations_f64_and_halves)
{
    HIGH_WORD("rcp.approx.ftz.f64", reciprocal);
    HIGH_WORD("rsqrt.approx.ftz.f64", reciprocal_root);
    OP1("rsqrt.approx.f64", f64, f64, within_ratio<f64>(reciprocal_root(a), -22.9));
    HALF_APPROXIMATIONS(f16);
    HALF_APPROXIMATIONS(f16x2);
}

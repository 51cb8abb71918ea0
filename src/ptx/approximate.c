/*
 * These run as vectors in the inner loops of many kernels, so they have no branches, no tables and
 * no subnormal intermediates for ordinary inputs. Coefficients are minimax fits, lowest power
 * first, each rounded to f32 before the next was fitted.
 */
#include "ptx/approximate.h"

#include <float.h>
#include <math.h>

#include "ir/floats.h"

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 };

/* Adding this rounds a small number to an integer, and leaves that integer in the low bits. */
#define INTEGER_SHIFTER 0x1.8p23

#define POLYNOMIAL(builder, x, coefficients) \
    polynomial(builder, x, coefficients, CW_COUNT_OF(coefficients))

static cw_value *number(cw_builder *builder, double value)
{
    return cw_float_constant(builder, CW_F32, value);
}

static cw_value *choose(cw_builder *builder, cw_value *condition, double if_true, double if_false)
{
    cw_value *first = number(builder, if_true);
    return cw_select(builder, condition, first, number(builder, if_false));
}

static cw_value *flush_if(cw_builder *builder, cw_value *x, bool flush)
{
    return flush ? cw_unary(builder, CW_OP_FLUSH, x) : x;
}

static cw_value *polynomial(cw_builder *builder, cw_value *x, const float *coefficients,
                            size_t count)
{
    cw_value *sum = number(builder, coefficients[count - 1]);
    for (size_t i = count - 1; i-- > 0;) {
        sum = cw_ternary(builder, CW_OP_FMA, sum, x, number(builder, coefficients[i]));
    }
    return sum;
}

/* 2^x = 2^floor(x) * 2^fraction. An exponent field of 0 or 255 gives zero or infinity for free. */
cw_value *cw_ptx_approximate_ex2(cw_builder *builder, cw_value *x, bool flush)
{
    /* Exact at 0 and 1. */
    static const float power[] = {1.0F,           0.693147004F,   0.240229964F,   0.0554819815F,
                                  0.00968251377F, 0.00124000292F, 0.000218533401F};
    /* A subnormal result is built this many binades too high, then scaled down. */
    int lift = flush ? 0 : FRACTION_BITS + 1;
    x = cw_clamp_float(builder, x, -EXPONENT_BIAS - lift, EXPONENT_BIAS + 1);
    cw_value *whole = cw_rounded(builder, CW_OP_FROUND, CW_F32, CW_ROUND_DOWN, 1, &x);
    cw_value *result = POLYNOMIAL(builder, cw_binary(builder, CW_OP_FSUB, x, whole), power);

    double bias = INTEGER_SHIFTER + EXPONENT_BIAS;
    cw_value *field;
    if (flush) {
        field = cw_binary_float(builder, CW_OP_FADD, whole, bias);
    } else {
        cw_value *tiny = cw_binary_float(builder, CW_OP_FLT, x, 1 - EXPONENT_BIAS);
        field = cw_binary(builder, CW_OP_FADD, whole, choose(builder, tiny, bias + lift, bias));
        result = cw_binary(builder, CW_OP_FMUL, result, choose(builder, tiny, 0x1p-24, 1));
    }
    cw_value *scale =
        cw_binary_constant(builder, CW_OP_SHL, cw_bits_of(builder, field), FRACTION_BITS);
    return cw_binary(builder, CW_OP_FMUL, result, cw_bitcast(builder, CW_F32, scale));
}

/* `logarithm` is right where x is positive, normal and finite. Subnormals count as zero. */
static cw_value *add_lg2_special_cases(cw_builder *builder, cw_value *x, cw_value *logarithm)
{
    cw_value *result =
        cw_select(builder, cw_binary_float(builder, CW_OP_FLT, x, INFINITY), logarithm, x);
    cw_value *negative = cw_binary_float(builder, CW_OP_FLE, x, -FLT_MIN);
    cw_value *not_positive = cw_binary_float(builder, CW_OP_FLT, x, FLT_MIN);
    return cw_select(builder, not_positive, choose(builder, negative, NAN, -INFINITY), result);
}

/* x = 2^exponent * (1 + offset), with 1 + offset between the square roots of 1/2 and 2. */
cw_value *cw_ptx_approximate_lg2(cw_builder *builder, cw_value *x, bool flush)
{
    static const float slope[] = {1.44269478F,  -0.721357107F, 0.480938882F, -0.360088199F,
                                  0.286717087F, -0.250068009F, 0.236836359F, -0.145689592F};
    const uint32_t root_of_half = 0x3f3504f3;

    cw_value *tiny = flush ? NULL : cw_binary_float(builder, CW_OP_FLT, x, FLT_MIN);
    if (tiny) {
        x = cw_binary(builder, CW_OP_FMUL, x, choose(builder, tiny, 0x1p23, 1));
    }
    cw_value *bits = cw_binary_constant(builder, CW_OP_SUB, cw_bits_of(builder, x), root_of_half);
    cw_value *exponent = cw_convert(builder, CW_OP_S_TO_FLOAT, CW_F32,
                                    cw_binary_constant(builder, CW_OP_SHR_S, bits, FRACTION_BITS));
    if (tiny) {
        exponent = cw_binary(builder, CW_OP_FSUB, exponent, choose(builder, tiny, 23, 0));
    }
    bits = cw_binary_constant(builder, CW_OP_AND, bits, cw_low_bits(FRACTION_BITS));
    bits = cw_binary_constant(builder, CW_OP_ADD, bits, root_of_half);
    cw_value *offset = cw_binary_float(builder, CW_OP_FSUB, cw_bitcast(builder, CW_F32, bits), 1);
    cw_value *logarithm =
        cw_ternary(builder, CW_OP_FMA, POLYNOMIAL(builder, offset, slope), offset, exponent);
    return add_lg2_special_cases(builder, x, logarithm);
}

/* An angle less the nearest multiple of pi. Each pi taken away flips both sine and cosine. */
typedef struct {
    cw_value *angle;
    cw_value *square;
    cw_value *sign_flip;
} reduced_angle;

static reduced_angle reduce_angle(cw_builder *builder, cw_value *x)
{
    cw_value *shifter = number(builder, INTEGER_SHIFTER);
    cw_value *shifted = cw_ternary(builder, CW_OP_FMA, x, number(builder, M_1_PI), shifter);
    cw_value *multiple = cw_binary(builder, CW_OP_FSUB, shifted, shifter);
    cw_value *angle = cw_ternary(builder, CW_OP_FMA, multiple, number(builder, -M_PI), x);
    /* The reduction fails for a huge angle, whose result must still lie between -1 and 1. */
    angle = cw_clamp_float(builder, angle, -M_PI_2, M_PI_2);
    cw_value *square = cw_binary(builder, CW_OP_FMUL, angle, angle);
    cw_value *sign_flip = cw_binary_constant(builder, CW_OP_SHL, cw_bits_of(builder, shifted), 31);
    return (reduced_angle){angle, square, sign_flip};
}

static cw_value *flip_sign(cw_builder *builder, cw_value *x, cw_value *sign_flip)
{
    return cw_bitcast(builder, CW_F32,
                      cw_binary(builder, CW_OP_XOR, cw_bits_of(builder, x), sign_flip));
}

cw_value *cw_ptx_approximate_sin(cw_builder *builder, cw_value *x, bool flush)
{
    /* Fitted a little low, so that rounding never carries the result above 1. */
    static const float ratio[] = {1.0F, -0.166666597F, 0.00833299942F, -0.000198053443F,
                                  2.59729904e-06F};
    reduced_angle reduced = reduce_angle(builder, flush_if(builder, x, flush));
    cw_value *sine =
        cw_binary(builder, CW_OP_FMUL, reduced.angle, POLYNOMIAL(builder, reduced.square, ratio));
    return flip_sign(builder, sine, reduced.sign_flip);
}

cw_value *cw_ptx_approximate_cos(cw_builder *builder, cw_value *x, bool flush)
{
    static const float cosine[] = {1.0F, -0.499999315F, 0.0416639633F, -0.00138557085F,
                                   2.31890335e-05F};
    (void)flush; /* a subnormal gives 1, as zero does, and no result is subnormal */
    reduced_angle reduced = reduce_angle(builder, x);
    return flip_sign(builder, POLYNOMIAL(builder, reduced.square, cosine), reduced.sign_flip);
}

/* A rational function that passes 1 near 5.4, and stays above it as far as the clamp. */
cw_value *cw_ptx_approximate_tanh(cw_builder *builder, cw_value *x, bool flush)
{
    static const float above[] = {1.0F, 0.101236276F, 0.000631833391F};
    static const float below[] = {1.0F, 0.434224486F, 0.0124431308F};
    x = cw_clamp_float(builder, flush_if(builder, x, flush), -8, 8);
    cw_value *square = cw_binary(builder, CW_OP_FMUL, x, x);
    cw_value *numerator = cw_binary(builder, CW_OP_FMUL, x, POLYNOMIAL(builder, square, above));
    cw_value *ratio = cw_binary(builder, CW_OP_FDIV, numerator, POLYNOMIAL(builder, square, below));
    return cw_clamp_float(builder, ratio, -1, 1);
}

cw_value *cw_ptx_approximate_sqrt(cw_builder *builder, cw_value *x, bool flush)
{
    return cw_unary(builder, CW_OP_FSQRT, flush_if(builder, x, flush));
}

/* A divisor whose reciprocal would be subnormal acts as an infinity (ISA 9.7.3.8). */
cw_value *cw_ptx_approximate_div(cw_builder *builder, cw_value *a, cw_value *b)
{
    cw_value *size = cw_unary(builder, CW_OP_FABS, b);
    cw_value *huge = cw_binary(builder, CW_OP_FLT, number(builder, 0x1p126), size);
    cw_value *divisor = cw_binary(builder, CW_OP_FMUL, b, choose(builder, huge, INFINITY, 1));
    return cw_binary(builder, CW_OP_FDIV, a, divisor);
}

static cw_value *keep_high_word(cw_builder *builder, cw_value *x)
{
    cw_value *bits =
        cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, x), ~cw_low_bits(32));
    return cw_bitcast(builder, CW_F64, bits);
}

static cw_value *coarse_source(cw_builder *builder, cw_value *x, bool flush)
{
    return flush_if(builder, flush && x->type == CW_F64 ? keep_high_word(builder, x) : x, flush);
}

static cw_value *coarse_result(cw_builder *builder, cw_value *x, bool flush)
{
    if (!flush || x->type != CW_F64) {
        return x;
    }
    cw_value *nan = cw_constant(builder, CW_F64, UINT64_C(0x7fffffff00000000));
    cw_value *is_nan = cw_is_nan(builder, x);
    return cw_select(builder, is_nan, nan, keep_high_word(builder, x));
}

static cw_value *reciprocal(cw_builder *builder, cw_value *x)
{
    return cw_binary(builder, CW_OP_FDIV, cw_float_constant(builder, x->type, 1), x);
}

cw_value *cw_ptx_approximate_rcp(cw_builder *builder, cw_value *x, bool flush)
{
    cw_value *result = reciprocal(builder, coarse_source(builder, x, flush));
    return coarse_result(builder, flush_if(builder, result, flush), flush);
}

cw_value *cw_ptx_approximate_rsqrt(cw_builder *builder, cw_value *x, bool flush)
{
    cw_value *root = cw_unary(builder, CW_OP_FSQRT, coarse_source(builder, x, flush));
    return coarse_result(builder, reciprocal(builder, root), flush);
}

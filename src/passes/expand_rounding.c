/*
 * Directed rounding without a change of the processor's mode: round to nearest, find out exactly
 * whether that went the wrong way, and if so step to the next float.
 *
 * To ask one question for all three modes, the problem is mirrored (its signs are flipped) where
 * need be, so that the wrong way is always up.
 *
 * Several tests read the sign bit of an fma. That is exact even where the fma underflows, since a
 * tiny negative value rounds to -0 whereas an exact cancellation gives +0.
 */
#include "passes/expand_rounding.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "ir/floats.h"

typedef struct {
    cw_builder *builder;
    const cw_instruction *instruction;
    cw_rounding rounding;
    cw_value *nearest;
} expansion;

static cw_value *negate(cw_builder *builder, cw_value *value)
{
    return cw_unary(builder, CW_OP_FNEG, value);
}

static cw_value *magnitude(cw_builder *builder, cw_value *value)
{
    return cw_unary(builder, CW_OP_FABS, value);
}

/* Negates the value where `sign`, of the same type, has its sign bit set. */
static cw_value *times_sign_of(cw_builder *builder, cw_value *value, cw_value *sign)
{
    cw_value *flip =
        cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, sign), cw_sign_mask(sign->type));
    return cw_bitcast(builder, value->type,
                      cw_binary(builder, CW_OP_XOR, cw_bits_of(builder, value), flip));
}

static cw_value *mirror(const expansion *self, cw_value *value)
{
    switch (self->rounding) {
    case CW_ROUND_DOWN: return value;
    case CW_ROUND_UP: return negate(self->builder, value);
    default: return times_sign_of(self->builder, value, self->nearest);
    }
}

static cw_value *source(const expansion *self, uint32_t index)
{
    return cw_source(self->instruction, index);
}

/* True for -0 too. An error is a NaN where a source is not finite, and the result is then exact. */
static cw_value *is_negative(cw_builder *builder, cw_value *error)
{
    cw_value *is_number = cw_binary(builder, CW_OP_FEQ, error, error);
    return cw_binary(builder, CW_OP_AND, is_number, cw_has_sign_bit(builder, error));
}

/* Whether a * b < c. */
static cw_value *product_is_below(cw_builder *builder, cw_value *a, cw_value *b, cw_value *c)
{
    return is_negative(builder, cw_ternary(builder, CW_OP_FMA, a, b, negate(builder, c)));
}

/* Taking the larger term from the sum is exact. Taking the smaller never gives the wrong sign. */
static cw_value *sum_went_wrong(const expansion *self, cw_value *a, cw_value *b)
{
    cw_builder *builder = self->builder;
    cw_value *lost_of_a =
        cw_binary(builder, CW_OP_FSUB, a, cw_binary(builder, CW_OP_FSUB, self->nearest, b));
    cw_value *lost_of_b =
        cw_binary(builder, CW_OP_FSUB, b, cw_binary(builder, CW_OP_FSUB, self->nearest, a));
    cw_value *error = cw_binary(builder, CW_OP_FADD, lost_of_a, lost_of_b);
    return cw_binary_float(builder, CW_OP_FLT, mirror(self, error), 0);
}

static cw_value *product_went_wrong(const expansion *self)
{
    cw_value *a = mirror(self, source(self, 0));
    return product_is_below(self->builder, a, source(self, 1), mirror(self, self->nearest));
}

/* a / b < q is -q * |b| < -a * sign(b). */
static cw_value *quotient_went_wrong(const expansion *self)
{
    cw_builder *builder = self->builder;
    cw_value *a = times_sign_of(builder, mirror(self, source(self, 0)), source(self, 1));
    cw_value *b = magnitude(builder, source(self, 1));
    cw_value *quotient = negate(builder, mirror(self, self->nearest));
    return product_is_below(builder, quotient, b, negate(builder, a));
}

static cw_value *root_went_wrong(const expansion *self)
{
    cw_builder *builder = self->builder;
    cw_value *root = self->nearest;
    cw_value *square = magnitude(builder, source(self, 0));
    if (self->rounding == CW_ROUND_UP) {
        return product_is_below(builder, root, root, square);
    }
    return product_is_below(builder, negate(builder, root), root, negate(builder, square));
}

/* A power of two that keeps c - sum from overflowing, and a product near it from underflowing. */
static cw_value *safe_scale(cw_builder *builder, cw_value *c, cw_value *sum)
{
    cw_type type = c->type;
    int product_bits = 2 * cw_float_precision(type);
    cw_value *size = magnitude(builder, c);
    size = cw_binary(builder, CW_OP_FADD, size, magnitude(builder, sum));
    cw_value *tiny = cw_binary_float(builder, CW_OP_FLT, size,
                                     ldexp(1, product_bits - cw_float_max_exponent(type)));
    cw_value *gap = magnitude(builder, cw_binary(builder, CW_OP_FSUB, c, sum));
    cw_value *huge = cw_binary_float(builder, CW_OP_FEQ, gap, INFINITY);

    cw_value *scale = cw_float_constant(builder, type, 1);
    scale = cw_select(builder, huge, cw_float_constant(builder, type, 0.25), scale);
    return cw_select(builder, tiny, cw_float_constant(builder, type, ldexp(1, product_bits)),
                     scale);
}

/* By how much `sum` exceeds a + b, exactly. It is +0 if the sum is exact or not finite. */
static cw_value *excess_of_sum(cw_builder *builder, cw_value *sum, cw_value *a, cw_value *b)
{
    cw_value *size_of_a = magnitude(builder, a);
    cw_value *swap = cw_binary(builder, CW_OP_FLT, size_of_a, magnitude(builder, b));
    cw_value *rest = cw_binary(builder, CW_OP_FSUB, sum, cw_select(builder, swap, b, a));
    cw_value *excess = cw_binary(builder, CW_OP_FSUB, rest, cw_select(builder, swap, a, b));
    cw_value *zero = cw_constant(builder, sum->type, 0);
    cw_value *inexact = cw_binary(builder, CW_OP_FLT, zero, magnitude(builder, excess));
    return cw_select(builder, inexact, excess, zero);
}

/*
 * The error is a * b + gap - excess, where gap - excess is exactly c - nearest. If there is an
 * excess and a * b + gap comes close to it, so much has cancelled that the fma is exact.
 */
static cw_value *fma_went_wrong(const expansion *self)
{
    cw_builder *builder = self->builder;
    cw_value *scale = mirror(self, safe_scale(builder, source(self, 2), self->nearest));
    cw_value *a = cw_binary(builder, CW_OP_FMUL, source(self, 0), scale);
    cw_value *c = cw_binary(builder, CW_OP_FMUL, source(self, 2), scale);
    cw_value *taken = negate(builder, cw_binary(builder, CW_OP_FMUL, self->nearest, scale));
    cw_value *gap = cw_binary(builder, CW_OP_FADD, c, taken);
    cw_value *excess = excess_of_sum(builder, gap, c, taken);
    cw_value *most = cw_ternary(builder, CW_OP_FMA, a, source(self, 1), gap);
    return is_negative(builder, cw_binary(builder, CW_OP_FSUB, most, excess));
}

/* For a conversion, given whether the nearest result is above or below the source. */
static cw_value *pick_wrong_way(const expansion *self, cw_value *above, cw_value *below)
{
    if (self->rounding == CW_ROUND_ZERO) {
        return cw_select(self->builder, cw_has_sign_bit(self->builder, self->nearest), below,
                         above);
    }
    return self->rounding == CW_ROUND_DOWN ? above : below;
}

static cw_value *narrowing_went_wrong(const expansion *self)
{
    cw_builder *builder = self->builder;
    cw_value *exact = source(self, 0);
    cw_value *back = cw_convert(builder, CW_OP_FCONVERT, exact->type, self->nearest);
    cw_value *above = cw_binary(builder, CW_OP_FLT, exact, back);
    return pick_wrong_way(self, above, cw_binary(builder, CW_OP_FLT, back, exact));
}

static cw_value *integer_went_wrong(const expansion *self, bool is_signed)
{
    cw_builder *builder = self->builder;
    cw_value *exact = source(self, 0);
    cw_value *back = cw_convert(builder, is_signed ? CW_OP_FLOAT_TO_S : CW_OP_FLOAT_TO_U,
                                exact->type, self->nearest);
    cw_op less = is_signed ? CW_OP_LT_S : CW_OP_LT_U;
    /* The largest integers round to a float that is too large to come back. */
    double beyond = ldexp(1, (int)cw_type_bits(exact->type) - is_signed);
    cw_value *saturated = cw_binary_float(builder, CW_OP_FEQ, self->nearest, beyond);
    cw_value *above =
        cw_binary(builder, CW_OP_OR, saturated, cw_binary(builder, less, exact, back));
    return pick_wrong_way(self, above, cw_binary(builder, less, back, exact));
}

static cw_value *went_wrong(const expansion *self)
{
    switch (self->instruction->op) {
    case CW_OP_FADD: return sum_went_wrong(self, source(self, 0), source(self, 1));
    case CW_OP_FSUB:
        return sum_went_wrong(self, source(self, 0), negate(self->builder, source(self, 1)));
    case CW_OP_FMUL: return product_went_wrong(self);
    case CW_OP_FDIV: return quotient_went_wrong(self);
    case CW_OP_FSQRT: return root_went_wrong(self);
    case CW_OP_FMA: return fma_went_wrong(self);
    case CW_OP_FCONVERT: return narrowing_went_wrong(self);
    case CW_OP_S_TO_FLOAT: return integer_went_wrong(self, true);
    default:
        assert(self->instruction->op == CW_OP_U_TO_FLOAT);
        return integer_went_wrong(self, false);
    }
}

/* Neighbouring floats of one sign have neighbouring bits, from zero to infinity. */
static cw_value *step_if(const expansion *self, cw_value *condition)
{
    cw_builder *builder = self->builder;
    cw_value *bits = cw_bits_of(builder, self->nearest);
    cw_value *step = cw_resize(builder, bits->type, condition, true);
    if (self->rounding != CW_ROUND_ZERO) {
        cw_value *outwards = cw_has_sign_bit(builder, mirror(self, self->nearest));
        step = cw_select(builder, outwards, cw_resize(builder, bits->type, condition, false), step);
    }
    return cw_bitcast(builder, self->nearest->type, cw_binary(builder, CW_OP_ADD, bits, step));
}

/* Terms that cancel give -0 when rounding down. So does the negated sum of the negated terms. */
static cw_value *build_nearest(cw_builder *builder, const cw_instruction *instruction)
{
    cw_op op = instruction->op;
    uint32_t count = instruction->sources.count;
    cw_value *sources[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        sources[i] = cw_source(instruction, i);
    }
    bool negated = instruction->attributes.rounding == CW_ROUND_DOWN &&
                   (op == CW_OP_FADD || op == CW_OP_FSUB || op == CW_OP_FMA);
    if (negated) {
        sources[0] = negate(builder, sources[0]);
        sources[count - 1] = negate(builder, sources[count - 1]);
    }
    cw_value *result = cw_rounded(builder, op, instruction->type, CW_ROUND_NEAREST, count, sources);
    return negated ? negate(builder, result) : result;
}

/* A NaN for anything but an f32 constant. */
static float constant_or_nan(const cw_value *value)
{
    uint32_t bits = (uint32_t)value->attributes.immediate;
    float number;
    memcpy(&number, &bits, sizeof number);
    return cw_is_constant(value) && value->type == CW_F32 ? number : NAN;
}

static bool is_saturated(const cw_value *value)
{
    return (value->op == CW_OP_FLUSH ? cw_source(value, 0) : value)->op == CW_OP_SATURATE;
}

/*
 * nvcc's expf and its kin take a floor with fma.rm(saturate(x), 252, 12582913). Such a sum is
 * positive, finite and within a factor of two of c, so c - nearest is exact (Sterbenz's lemma).
 */
static bool is_bounded_floor(const cw_instruction *fma, uint32_t variable)
{
    if (fma->op != CW_OP_FMA || fma->attributes.rounding != CW_ROUND_DOWN) {
        return false;
    }
    float b = constant_or_nan(cw_source(fma, 1 - variable));
    float c = constant_or_nan(cw_source(fma, 2));
    return is_saturated(cw_source(fma, variable)) && c >= 1 && c <= 0x1p126F && fabsf(b) <= c / 2;
}

static cw_value *expand_bounded_floor(cw_builder *builder, const cw_instruction *fma)
{
    cw_value *a = cw_source(fma, 0);
    cw_value *b = cw_source(fma, 1);
    cw_value *c = cw_source(fma, 2);
    cw_value *nearest = cw_ternary(builder, CW_OP_FMA, a, b, c);
    cw_value *error =
        cw_ternary(builder, CW_OP_FMA, a, b, cw_binary(builder, CW_OP_FSUB, c, nearest));
    cw_value *step = cw_binary_constant(builder, CW_OP_SHR_S, cw_bits_of(builder, error), 31);
    return cw_bitcast(builder, CW_F32,
                      cw_binary(builder, CW_OP_ADD, cw_bits_of(builder, nearest), step));
}

cw_value *cw_expand_rounding(cw_builder *builder, const cw_instruction *instruction)
{
    /* Folding may have swapped the factors. */
    if (is_bounded_floor(instruction, 0) || is_bounded_floor(instruction, 1)) {
        return expand_bounded_floor(builder, instruction);
    }
    expansion self = {builder, instruction, instruction->attributes.rounding,
                      build_nearest(builder, instruction)};
    bool widens = cw_type_bits(cw_source(instruction, 0)->type) < cw_type_bits(instruction->type);
    return widens ? self.nearest : step_if(&self, went_wrong(&self));
}

#include "ptx/formats.h"

#include <assert.h>

#include "ir/floats.h"

enum {
    F32_FRACTION_BITS = 23,
    F32_BIAS = 127,
    F16_FRACTION_BITS = 10,
    F16_BIAS = 15,
    TF32_DROPPED_BITS = 13,
    TF32_NAN = 0x7fffe000,
    FP8_NAN = 0x7f,
};

typedef struct {
    cw_ptx_type type;
    unsigned fraction_bits;
    unsigned bias;
    double largest;
} float_format;

static const float_format *format_of(cw_ptx_type type)
{
    static const float_format formats[] = {
        {CW_PTX_F16, 10, 15, 65504},         {CW_PTX_BF16, 7, 127, 0x1.fep127},
        {CW_PTX_TF32, 10, 127, 0x1.ffcp127}, {CW_PTX_E4M3X2, 3, 7, 448},
        {CW_PTX_E5M2X2, 2, 15, 57344},
    };
    size_t index = 0;
    while (index + 1 < CW_COUNT_OF(formats) && formats[index].type != type) {
        index++;
    }
    assert(formats[index].type == type);
    return &formats[index];
}

unsigned cw_ptx_element_count(cw_ptx_type type)
{
    return type & (CW_PTX_HALF_PAIRS | CW_PTX_FP8_PAIRS | CW_PTX_INTEGER_PAIRS | CW_PTX_F32X2) ? 2
                                                                                               : 1;
}

cw_ptx_type cw_ptx_element_type(cw_ptx_type type)
{
    switch (type) {
    case CW_PTX_F16X2: return CW_PTX_F16;
    case CW_PTX_BF16X2: return CW_PTX_BF16;
    case CW_PTX_F32X2: return CW_PTX_F32;
    case CW_PTX_U16X2: return CW_PTX_U16;
    case CW_PTX_S16X2: return CW_PTX_S16;
    default: return type;
    }
}

cw_value *cw_ptx_element(cw_builder *builder, cw_ptx_type type, cw_value *value, unsigned index)
{
    if (cw_ptx_element_count(type) == 1) {
        return value;
    }
    unsigned bits = cw_ptx_type_bits(type) / 2;
    if (index == 1) {
        value = cw_binary_constant(builder, CW_OP_SHR_U, value, bits);
    }
    value = cw_resize(builder, cw_integer_type(bits), value, false);
    return type == CW_PTX_F32X2 ? cw_bitcast(builder, CW_F32, value) : value;
}

cw_value *cw_ptx_join_elements(cw_builder *builder, cw_ptx_type type, cw_value *const *elements)
{
    if (cw_ptx_element_count(type) == 1) {
        return elements[0];
    }
    cw_type whole = cw_ptx_ir_type(type);
    cw_value *low = cw_resize(builder, whole, cw_bits_of(builder, elements[0]), false);
    cw_value *high = cw_resize(builder, whole, cw_bits_of(builder, elements[1]), false);
    high = cw_binary_constant(builder, CW_OP_SHL, high, cw_type_bits(whole) / 2);
    return cw_binary(builder, CW_OP_OR, low, high);
}

/* The fields fit in those of an f16, after which only the bias differs. */
static cw_value *widen_fp8(cw_builder *builder, const float_format *format, cw_value *element)
{
    cw_value *bits = cw_resize(builder, CW_I16, element, true);
    cw_value *size = cw_binary_constant(builder, CW_OP_AND, bits, 0x7f);
    cw_value *half =
        cw_binary_constant(builder, CW_OP_SHL, size, F16_FRACTION_BITS - format->fraction_bits);
    cw_value *is_nan = cw_binary_constant(builder, CW_OP_EQ, size, FP8_NAN);
    half = cw_select(builder, is_nan, cw_constant(builder, CW_I16, 0x7fff), half);
    cw_value *value = cw_unary(builder, CW_OP_HALF_TO_FLOAT, cw_copy_sign(builder, half, bits));
    return cw_binary_float(builder, CW_OP_FMUL, value, 1U << (F16_BIAS - format->bias));
}

cw_value *cw_ptx_widen(cw_builder *builder, cw_ptx_type type, cw_value *element)
{
    if (type == CW_PTX_F16) {
        return cw_unary(builder, CW_OP_HALF_TO_FLOAT, element);
    }
    if (type == CW_PTX_BF16) {
        cw_value *bits = cw_resize(builder, CW_I32, element, false);
        return cw_bitcast(builder, CW_F32, cw_binary_constant(builder, CW_OP_SHL, bits, 16));
    }
    return type & CW_PTX_FP8_PAIRS ? widen_fp8(builder, format_of(type), element) : element;
}

/* The bits of an f32, such that dropping the low `count` rounds it to nearest even. */
static cw_value *bias_to_nearest(cw_builder *builder, cw_value *value, unsigned count)
{
    cw_value *bits = cw_bits_of(builder, value);
    cw_value *kept = cw_binary_constant(builder, CW_OP_SHR_U, bits, count);
    cw_value *odd = cw_binary_constant(builder, CW_OP_AND, kept, 1);
    bits = cw_binary_constant(builder, CW_OP_ADD, bits, cw_low_bits(count - 1));
    return cw_binary(builder, CW_OP_ADD, bits, odd);
}

static cw_value *unless_nan(cw_builder *builder, cw_value *value, cw_value *bits, uint64_t nan)
{
    cw_value *is_nan = cw_is_nan(builder, value);
    return cw_select(builder, is_nan, cw_constant(builder, bits->type, nan), bits);
}

static cw_value *narrow_to_bf16(cw_builder *builder, cw_value *value)
{
    cw_value *bits = unless_nan(builder, value, bias_to_nearest(builder, value, 16), INT32_MAX);
    return cw_resize(builder, CW_I16, cw_binary_constant(builder, CW_OP_SHR_U, bits, 16), false);
}

/* Rounds to nearest, then steps to the next value if that went the wrong way. */
static cw_value *narrow_to_16_bits(cw_builder *builder, cw_ptx_type type, cw_value *value,
                                   cw_rounding rounding)
{
    cw_value *nearest = type == CW_PTX_F16 ? cw_unary(builder, CW_OP_FLOAT_TO_HALF, value)
                                           : narrow_to_bf16(builder, value);
    if (rounding == CW_ROUND_NEAREST) {
        return nearest;
    }
    cw_value *back = cw_ptx_widen(builder, type, nearest);
    cw_value *step; /* what to add to the bits to make the compared value smaller */
    if (rounding == CW_ROUND_ZERO) {
        back = cw_unary(builder, CW_OP_FABS, back);
        value = cw_unary(builder, CW_OP_FABS, value);
        step = cw_constant(builder, CW_I16, UINT64_MAX);
    } else {
        cw_value *positive = cw_not(builder, cw_binary_constant(builder, CW_OP_SHR_S, nearest, 15));
        step = cw_binary_constant(builder, CW_OP_OR, positive, 1);
    }
    bool up = rounding == CW_ROUND_UP;
    cw_value *wrong = cw_binary(builder, CW_OP_FLT, up ? back : value, up ? value : back);
    cw_value *next = cw_binary(builder, up ? CW_OP_SUB : CW_OP_ADD, nearest, step);
    return cw_select(builder, wrong, next, nearest);
}

static cw_value *narrow_to_fp8(cw_builder *builder, const float_format *format, cw_value *value)
{
    unsigned dropped = F32_FRACTION_BITS - format->fraction_bits;
    cw_value *size =
        cw_clamp_float(builder, cw_unary(builder, CW_OP_FABS, value), 0, format->largest);
    cw_value *normal =
        cw_binary_constant(builder, CW_OP_SHR_U, bias_to_nearest(builder, size, dropped), dropped);
    normal = cw_binary_constant(builder, CW_OP_SUB, normal,
                                (F32_BIAS - format->bias) << format->fraction_bits);

    /* An f32 whose last bit is worth the least subnormal does the rounding, in its low bits. */
    double least_normal = 1.0 / (1U << (format->bias - 1));
    cw_value *subnormal = cw_bits_of(
        builder, cw_binary_float(builder, CW_OP_FADD, size, least_normal * (1U << dropped)));
    cw_value *is_subnormal = cw_binary_float(builder, CW_OP_FLT, size, least_normal);
    cw_value *bits =
        cw_resize(builder, CW_I8, cw_select(builder, is_subnormal, subnormal, normal), false);

    cw_value *top = cw_binary_constant(builder, CW_OP_SHR_U, cw_bits_of(builder, value), 24);
    bits = cw_copy_sign(builder, bits, cw_resize(builder, CW_I8, top, false));
    return unless_nan(builder, value, bits, FP8_NAN);
}

static cw_value *truncate_to_tf32(cw_builder *builder, cw_value *value, cw_value *biased)
{
    cw_value *bits =
        cw_binary_constant(builder, CW_OP_AND, biased, ~cw_low_bits(TF32_DROPPED_BITS));
    return unless_nan(builder, value, bits, TF32_NAN);
}

cw_value *cw_ptx_narrow_to_tf32_ties_away(cw_builder *builder, cw_value *value)
{
    cw_value *biased = cw_binary_constant(builder, CW_OP_ADD, cw_bits_of(builder, value),
                                          1U << (TF32_DROPPED_BITS - 1));
    return truncate_to_tf32(builder, value, biased);
}

cw_value *cw_ptx_narrow(cw_builder *builder, cw_ptx_type type, cw_value *value,
                        cw_rounding rounding)
{
    if (type & (CW_PTX_F16 | CW_PTX_BF16)) {
        return narrow_to_16_bits(builder, type, value, rounding);
    }
    if (type == CW_PTX_TF32) {
        cw_value *biased = rounding == CW_ROUND_NEAREST
                               ? bias_to_nearest(builder, value, TF32_DROPPED_BITS)
                               : cw_bits_of(builder, value);
        return truncate_to_tf32(builder, value, biased);
    }
    return type & CW_PTX_FP8_PAIRS ? narrow_to_fp8(builder, format_of(type), value) : value;
}

cw_value *cw_ptx_flush(cw_builder *builder, cw_ptx_type type, cw_value *element)
{
    if (type & CW_PTX_FLOATS) {
        return cw_unary(builder, CW_OP_FLUSH, element);
    }
    uint64_t sign_mask = cw_sign_mask(CW_I16);
    cw_value *sign = cw_binary_constant(builder, CW_OP_AND, element, sign_mask);
    cw_value *size = cw_binary_constant(builder, CW_OP_AND, element, ~sign_mask);
    cw_value *is_subnormal =
        cw_binary_constant(builder, CW_OP_LT_S, size, 1U << format_of(type)->fraction_bits);
    return cw_select(builder, is_subnormal, sign, element);
}

cw_value *cw_ptx_relu(cw_builder *builder, cw_value *value)
{
    cw_value *zero = cw_constant(builder, value->type, 0);
    return cw_select(builder, cw_binary(builder, CW_OP_FLE, value, zero), zero, value);
}

cw_value *cw_ptx_clamp_to_finite(cw_builder *builder, cw_ptx_type type, cw_value *value)
{
    double largest = format_of(type)->largest;
    return cw_clamp_float(builder, value, -largest, largest);
}

cw_value *cw_ptx_convert_to_odd(cw_builder *builder, cw_op conversion, cw_value *value)
{
    cw_value *below = cw_rounded(builder, conversion, CW_F32, CW_ROUND_DOWN, 1, &value);
    cw_value *above = cw_rounded(builder, conversion, CW_F32, CW_ROUND_UP, 1, &value);
    cw_value *last_bit = cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, below), 1);
    return cw_select(builder, cw_binary_constant(builder, CW_OP_NE, last_bit, 0), below, above);
}

/* `error` has the sign of the exact result less `nearest`. A NaN counts as no error. */
static cw_value *move_to_odd(cw_builder *builder, cw_value *nearest, cw_value *error)
{
    cw_value *bits = cw_bits_of(builder, nearest);
    cw_value *signs = cw_binary(builder, CW_OP_XOR, bits, cw_bits_of(builder, error));
    cw_value *overshot = cw_binary_constant(builder, CW_OP_SHR_U, signs, 31);
    cw_value *truncated = cw_binary(builder, CW_OP_SUB, bits, overshot);
    cw_value *odd =
        cw_bitcast(builder, CW_F32, cw_binary_constant(builder, CW_OP_OR, truncated, 1));
    cw_value *size = cw_unary(builder, CW_OP_FABS, error);
    cw_value *inexact = cw_binary(builder, CW_OP_FLT, cw_constant(builder, CW_F32, 0), size);
    return cw_select(builder, inexact, odd, nearest);
}

cw_value *cw_ptx_fma_to_odd(cw_builder *builder, cw_ptx_type type, cw_value *const *sources)
{
    cw_value *a = sources[0];
    cw_value *b = sources[1];
    cw_value *c = sources[2];
    cw_value *sum = cw_ternary(builder, CW_OP_FMA, a, b, c);
    /* What the sum lost of c. The product alone could overflow, so it is never formed. */
    cw_value *rest = cw_ternary(builder, CW_OP_FMA, a, b, cw_unary(builder, CW_OP_FNEG, sum));
    cw_value *error = cw_binary(builder, CW_OP_FADD, rest, c);
    /* What it lost of the product. A bf16 product is too short for that loss to make a tie. */
    if (type == CW_PTX_F16) {
        cw_value *lost =
            cw_ternary(builder, CW_OP_FMA, a, b, cw_binary(builder, CW_OP_FSUB, c, sum));
        error = cw_binary(builder, CW_OP_FADD, error, lost);
    }
    return move_to_odd(builder, sum, error);
}

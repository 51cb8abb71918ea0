/* Builds the small idioms that floating-point code shares. Each takes an f32 or an f64. */
#ifndef CW_IR_FLOATS_H
#define CW_IR_FLOATS_H

#include "ir/builder.h"

/* The bits of precision, the implicit one included. */
static inline int cw_float_precision(cw_type type)
{
    return type == CW_F32 ? 24 : 53;
}

/* The exponent of the largest finite value, which is also the bias. */
static inline int cw_float_max_exponent(cw_type type)
{
    return type == CW_F32 ? 127 : 1023;
}

static inline uint64_t cw_sign_mask(cw_type type)
{
    return UINT64_C(1) << (cw_type_bits(type) - 1);
}

/* An operation that has a rounding mode. */
cw_value *cw_rounded(cw_builder *builder, cw_op op, cw_type type, cw_rounding rounding,
                     uint32_t source_count, cw_value *const *sources);
/* The second source is a constant of the first's type. */
cw_value *cw_binary_float(cw_builder *builder, cw_op op, cw_value *a, double b);

/* The value as an integer of its width. */
cw_value *cw_bits_of(cw_builder *builder, cw_value *value);
cw_value *cw_is_nan(cw_builder *builder, cw_value *value);
cw_value *cw_has_sign_bit(cw_builder *builder, cw_value *value);
/* `sign` is any value of the same width. */
cw_value *cw_copy_sign(cw_builder *builder, cw_value *magnitude, cw_value *sign);

/* Unlike fmin and fmax, this keeps a NaN, and each bound costs one instruction on x86. */
cw_value *cw_clamp_float(cw_builder *builder, cw_value *value, double low, double high);

#endif

#include "ir/floats.h"

cw_value *cw_rounded(cw_builder *builder, cw_op op, cw_type type, cw_rounding rounding,
                     uint32_t source_count, cw_value *const *sources)
{
    return cw_build(builder, op, type, (cw_attributes){.rounding = rounding}, source_count,
                    sources);
}

cw_value *cw_binary_float(cw_builder *builder, cw_op op, cw_value *a, double b)
{
    return cw_binary(builder, op, a, cw_float_constant(builder, a->type, b));
}

cw_value *cw_bits_of(cw_builder *builder, cw_value *value)
{
    return cw_bitcast(builder, cw_integer_type(cw_type_bits(value->type)), value);
}

cw_value *cw_is_nan(cw_builder *builder, cw_value *value)
{
    return cw_binary(builder, CW_OP_FNE, value, value);
}

cw_value *cw_has_sign_bit(cw_builder *builder, cw_value *value)
{
    return cw_binary_constant(builder, CW_OP_LT_S, cw_bits_of(builder, value), 0);
}

cw_value *cw_copy_sign(cw_builder *builder, cw_value *magnitude, cw_value *sign)
{
    uint64_t mask = cw_sign_mask(magnitude->type);
    cw_value *low = cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, magnitude), ~mask);
    cw_value *high = cw_binary_constant(builder, CW_OP_AND, cw_bits_of(builder, sign), mask);
    return cw_bitcast(builder, magnitude->type, cw_binary(builder, CW_OP_OR, low, high));
}

cw_value *cw_clamp_float(cw_builder *builder, cw_value *value, double low, double high)
{
    cw_value *least = cw_float_constant(builder, value->type, low);
    cw_value *most = cw_float_constant(builder, value->type, high);
    value = cw_select(builder, cw_binary(builder, CW_OP_FLT, value, least), least, value);
    return cw_select(builder, cw_binary(builder, CW_OP_FLT, most, value), most, value);
}

/* cvt and cvt.pack (ISA 9.7.9.21 and 9.7.9.22). */
#include "ir/floats.h"
#include "ptx/formats.h"
#include "ptx/lower.h"

enum {
    INTEGERS = CW_PTX_INTEGERS | CW_PTX_U8 | CW_PTX_S8,
    SHORT_FLOATS = CW_PTX_F16 | CW_PTX_BF16,
    SCALAR_FLOATS = CW_PTX_FLOATS | SHORT_FLOATS,
    SCALARS = INTEGERS | SCALAR_FLOATS,
};

/* In the order of cw_rounding. */
#define FLOAT_ROUNDINGS "rn rz rm rp"
#define INTEGER_ROUNDINGS "rni rzi rmi rpi"

typedef struct {
    int64_t least;
    uint64_t most;
} integer_range;

static integer_range range_of_bits(unsigned bits, bool is_signed)
{
    uint64_t most = cw_low_bits(bits - is_signed);
    return (integer_range){is_signed ? (int64_t)~most : 0, most};
}

static integer_range range_of(cw_ptx_type type)
{
    return range_of_bits(cw_ptx_type_bits(type), cw_ptx_is_signed(type));
}

static cw_value *clamp_integer(cw_builder *builder, cw_value *value, bool is_signed,
                               integer_range to)
{
    integer_range from = range_of_bits(cw_type_bits(value->type), is_signed);
    if (from.least < to.least) {
        value = cw_binary_constant(builder, CW_OP_MAX_S, value, (uint64_t)to.least);
    }
    if (from.most > to.most) {
        value = cw_binary_constant(builder, is_signed ? CW_OP_MIN_S : CW_OP_MIN_U, value, to.most);
    }
    return value;
}

static cw_value *integer_to_integer(cw_ptx_lowering *self, cw_ptx_type from)
{
    cw_value *value = cw_ptx_source_as(self, 1, from);
    if (cw_ptx_take(self, "sat")) {
        value = clamp_integer(self->builder, value, cw_ptx_is_signed(from), range_of(self->type));
    }
    return cw_resize(self->builder, cw_ptx_ir_type(self->type), value, cw_ptx_is_signed(from));
}

/* `.ftz` touches only what is an f32. */
static bool take_flush(cw_ptx_lowering *self, cw_ptx_type from)
{
    return ((self->type | from) & CW_PTX_F32) && cw_ptx_take(self, "ftz");
}

static cw_value *float_source(cw_ptx_lowering *self, cw_ptx_type from, bool flush)
{
    cw_value *value = cw_ptx_widen(self->builder, from, cw_ptx_source_as(self, 1, from));
    return flush && from == CW_PTX_F32 ? cw_unary(self->builder, CW_OP_FLUSH, value) : value;
}

static cw_value *round_to_whole(cw_builder *builder, cw_value *value, int rounding)
{
    return cw_rounded(builder, CW_OP_FROUND, value->type, (cw_rounding)rounding, 1, &value);
}

static cw_value *float_to_integer(cw_ptx_lowering *self, cw_ptx_type from)
{
    cw_builder *builder = self->builder;
    int rounding = cw_ptx_require_one_of(self, INTEGER_ROUNDINGS);
    cw_ptx_take(self, "sat"); /* it always saturates */
    cw_value *source = float_source(self, from, take_flush(self, from));
    cw_value *whole =
        rounding == CW_ROUND_ZERO ? source : round_to_whole(builder, source, rounding);

    cw_type type = cw_ptx_ir_type(self->type);
    bool is_signed = cw_ptx_is_signed(self->type);
    cw_value *result = cw_convert(builder, is_signed ? CW_OP_FLOAT_TO_S : CW_OP_FLOAT_TO_U,
                                  type == CW_I64 ? CW_I64 : CW_I32, whole);
    result = clamp_integer(builder, result, is_signed, range_of(self->type));
    result = cw_resize(builder, type, result, is_signed);
    if (from == CW_PTX_F64 || type == CW_I64) {
        cw_value *top_bit = cw_constant(builder, type, cw_sign_mask(type));
        result = cw_select(builder, cw_is_nan(builder, source), top_bit, result);
    }
    return result;
}

/* `.sat`, `.relu` and `.satfinite`, which all commute with rounding. */
typedef struct {
    bool saturate;
    bool relu;
    bool finite;
} limits;

static limits take_limits(cw_ptx_lowering *self, cw_ptx_type from)
{
    limits result = {0};
    result.saturate = (self->type & (CW_PTX_FLOATS | CW_PTX_F16)) && cw_ptx_take(self, "sat");
    bool is_plain = (self->type & CW_PTX_FLOATS) || (from & SCALARS & ~CW_PTX_F32);
    if (result.saturate || is_plain) {
        return result;
    }
    result.relu = cw_ptx_take(self, "relu");
    if (self->type & CW_PTX_FP8_PAIRS) {
        cw_ptx_require_one_of(self, "satfinite"); /* narrowing to these always saturates */
    } else {
        result.finite = from == CW_PTX_F32 && cw_ptx_take(self, "satfinite");
    }
    return result;
}

static cw_value *apply_limits(cw_ptx_lowering *self, limits chosen, cw_value *value)
{
    if (chosen.saturate) {
        value = cw_unary(self->builder, CW_OP_SATURATE, value);
    }
    if (chosen.relu) {
        value = cw_ptx_relu(self->builder, value);
    }
    if (chosen.finite) {
        value = cw_ptx_clamp_to_finite(self->builder, cw_ptx_element_type(self->type), value);
    }
    return value;
}

static cw_value *finish_float(cw_ptx_lowering *self, cw_ptx_type from, cw_value *value,
                              cw_rounding rounding)
{
    value = apply_limits(self, take_limits(self, from), value);
    return cw_ptx_narrow(self->builder, self->type, value, rounding);
}

static cw_value *integer_to_float(cw_ptx_lowering *self, cw_ptx_type from)
{
    cw_builder *builder = self->builder;
    cw_rounding rounding = (cw_rounding)cw_ptx_require_one_of(self, FLOAT_ROUNDINGS);
    take_flush(self, from); /* no integer is subnormal */
    cw_value *value = cw_ptx_source_as(self, 1, from);
    bool is_short = cw_ptx_type_bits(from) < 32;
    if (is_short) {
        value = cw_resize(builder, CW_I32, value, cw_ptx_is_signed(from));
    }
    cw_op op = is_short || cw_ptx_is_signed(from) ? CW_OP_S_TO_FLOAT : CW_OP_U_TO_FLOAT;
    cw_type type = self->type == CW_PTX_F64 ? CW_F64 : CW_F32;
    /* An integer too long for an f32 overflows an f16 however it is rounded first. */
    if (is_short || self->type == CW_PTX_F16) {
        value = cw_convert(builder, op, type, value);
    } else if (self->type == CW_PTX_BF16) {
        value = cw_ptx_convert_to_odd(builder, op, value);
    } else {
        value = cw_rounded(builder, op, type, rounding, 1, &value);
    }
    return finish_float(self, from, value, rounding);
}

static cw_rounding take_float_rounding(cw_ptx_lowering *self, cw_ptx_type from)
{
    if (cw_ptx_type_bits(self->type) < cw_ptx_type_bits(from)) {
        return (cw_rounding)cw_ptx_require_one_of(self, FLOAT_ROUNDINGS);
    }
    /* Conversions that involve bf16 may name a mode even where they are exact. */
    bool may_round = self->type != from && ((self->type | from) & CW_PTX_BF16);
    int choice = may_round ? cw_ptx_take_one_of(self, FLOAT_ROUNDINGS) : -1;
    return choice < 0 ? CW_ROUND_NEAREST : (cw_rounding)choice;
}

static cw_value *float_to_float(cw_ptx_lowering *self, cw_ptx_type from)
{
    cw_builder *builder = self->builder;
    cw_rounding rounding = take_float_rounding(self, from);
    bool flush = take_flush(self, from);
    cw_value *value = float_source(self, from, flush);
    if (self->type == from) {
        int to_whole = cw_ptx_take_one_of(self, INTEGER_ROUNDINGS);
        value = to_whole < 0 ? value : round_to_whole(builder, value, to_whole);
    } else if (self->type == CW_PTX_F64) {
        value = cw_convert(builder, CW_OP_FCONVERT, CW_F64, value);
    } else if (from == CW_PTX_F64) {
        value = self->type == CW_PTX_F32
                    ? cw_rounded(builder, CW_OP_FCONVERT, CW_F32, rounding, 1, &value)
                    : cw_ptx_convert_to_odd(builder, CW_OP_FCONVERT, value);
    }
    if (flush && from != CW_PTX_F32) {
        value = cw_unary(builder, CW_OP_FLUSH, value);
    }
    return finish_float(self, from, value, rounding);
}

static void lower_pack(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_ptx_require_one_of(self, "sat");
    unsigned bits = cw_ptx_type_bits(self->type);
    bool is_signed = cw_ptx_is_signed(self->type);
    /* The narrowest fields are not types, so the first type is then that of the sources. */
    if (self->type == CW_PTX_S32) {
        int choice = cw_ptx_require_one_of(self, "u2 s2 u4 s4");
        bits = choice < 2 ? 2 : 4;
        is_signed = choice % 2 == 1;
    } else {
        cw_ptx_take_type(self, CW_PTX_S32);
    }
    cw_value *result = bits < 16 ? cw_ptx_source_as(self, 3, cw_ptx_take_type(self, CW_PTX_B32))
                                 : cw_constant(builder, CW_I32, 0);
    for (uint32_t i = 1; i <= 2; i++) {
        cw_value *field = cw_ptx_source_as(self, i, CW_PTX_S32);
        field = clamp_integer(builder, field, true, range_of_bits(bits, is_signed));
        field = cw_binary_constant(builder, CW_OP_AND, field, cw_low_bits(bits));
        result = cw_binary(builder, CW_OP_OR, cw_binary_constant(builder, CW_OP_SHL, result, bits),
                           field);
    }
    cw_ptx_result(self, result);
}

static void lower_to_integer(cw_ptx_lowering *self)
{
    const cw_ptx_type packable = CW_PTX_U8 | CW_PTX_S8 | CW_PTX_U16 | CW_PTX_S16 | CW_PTX_S32;
    if ((self->type & packable) && cw_ptx_take(self, "pack")) {
        lower_pack(self);
        return;
    }
    self->allows_wider_registers = true;
    cw_ptx_type from = cw_ptx_take_type(self, SCALARS);
    cw_ptx_result(self,
                  from & INTEGERS ? integer_to_integer(self, from) : float_to_integer(self, from));
}

static void lower_to_float(cw_ptx_lowering *self)
{
    self->allows_wider_registers = true;
    cw_ptx_type from = cw_ptx_take_type(self, SCALARS);
    cw_ptx_result(self,
                  from & INTEGERS ? integer_to_float(self, from) : float_to_float(self, from));
}

static void lower_to_tf32(cw_ptx_lowering *self)
{
    const int ties_away = 2;
    int rounding = cw_ptx_require_one_of(self, "rn rz rna");
    cw_ptx_type from = cw_ptx_take_type(self, CW_PTX_F32);
    cw_value *value = apply_limits(self, take_limits(self, from), cw_ptx_source_as(self, 1, from));
    cw_ptx_result(self,
                  rounding == ties_away
                      ? cw_ptx_narrow_to_tf32_ties_away(self->builder, value)
                      : cw_ptx_narrow(self->builder, self->type, value, (cw_rounding)rounding));
}

/* From another pair, or from two f32 operands, of which the first goes to the high half. */
static void lower_to_pair(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    self->allows_wider_registers = true;
    cw_ptx_type from = cw_ptx_take_type(self, CW_PTX_F32 | (cw_ptx_type)self->variant);
    bool has_fp8 = (self->type | from) & CW_PTX_FP8_PAIRS;
    cw_rounding rounding = (cw_rounding)cw_ptx_require_one_of(self, has_fp8 ? "rn" : "rn rz");
    limits chosen = take_limits(self, from);
    cw_value *results[2];
    for (unsigned i = 0; i < 2; i++) {
        cw_value *source = cw_ptx_source_as(self, from == CW_PTX_F32 ? 2 - i : 1, from);
        cw_value *value = cw_ptx_widen(builder, cw_ptx_element_type(from),
                                       cw_ptx_element(builder, from, source, i));
        value = apply_limits(self, chosen, value);
        results[i] = cw_ptx_narrow(builder, cw_ptx_element_type(self->type), value, rounding);
    }
    cw_ptx_result(self, cw_ptx_join_elements(builder, self->type, results));
}

const cw_ptx_row cw_ptx_convert_instructions[] = {
    {"cvt", INTEGERS, lower_to_integer, 0},
    {"cvt", SCALAR_FLOATS, lower_to_float, 0},
    {"cvt", CW_PTX_TF32, lower_to_tf32, 0},
    /* The variant is the pairs that it converts from. */
    {"cvt", CW_PTX_F16X2, lower_to_pair, CW_PTX_FP8_PAIRS},
    {"cvt", CW_PTX_BF16X2, lower_to_pair, 0},
    {"cvt", CW_PTX_FP8_PAIRS, lower_to_pair, CW_PTX_HALF_PAIRS},
    {0},
};

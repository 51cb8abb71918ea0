/* Integer arithmetic, with and without carry (ISA 9.7.1 and 9.7.2). */
#include "ptx/formats.h"
#include "ptx/lower.h"

enum {
    WORDS = CW_PTX_U32 | CW_PTX_S32,
    CARRY_TYPES = WORDS | CW_PTX_U64 | CW_PTX_S64,
};

/* Which part of a product to keep, in the order of the modifiers. */
typedef enum { PART_LOW, PART_HIGH, PART_WIDE } product_part;

static cw_op for_signedness(const cw_ptx_lowering *self, cw_op signed_op, cw_op unsigned_op)
{
    return cw_ptx_is_signed(self->type) ? signed_op : unsigned_op;
}

static cw_value *each_element(cw_ptx_lowering *self, cw_op op, cw_value *a, cw_value *b)
{
    cw_builder *builder = self->builder;
    cw_value *results[2] = {0};
    for (unsigned i = 0; i < cw_ptx_element_count(self->type); i++) {
        cw_value *left = cw_ptx_element(builder, self->type, a, i);
        results[i] = cw_binary(builder, op, left, cw_ptx_element(builder, self->type, b, i));
    }
    return cw_ptx_join_elements(builder, self->type, results);
}

static cw_value *saturating(cw_builder *builder, cw_op op, cw_value *a, cw_value *b)
{
    cw_value *wide = cw_resize(builder, CW_I64, a, true);
    wide = cw_binary(builder, op, wide, cw_resize(builder, CW_I64, b, true));
    wide = cw_binary_constant(builder, CW_OP_MIN_S, wide, INT32_MAX);
    wide = cw_binary_constant(builder, CW_OP_MAX_S, wide, (uint64_t)INT32_MIN);
    return cw_resize(builder, CW_I32, wide, true);
}

static cw_value *carries(cw_builder *builder, cw_op op, cw_value *a, cw_value *b, cw_value *result)
{
    return op == CW_OP_ADD ? cw_binary(builder, CW_OP_LT_U, result, a)
                           : cw_binary(builder, CW_OP_LT_U, a, b);
}

/*
 * A subtraction keeps the complement of its borrow in the flag. The ISA says that it keeps the
 * borrow, but nvcc's 128-bit division follows subc.cc with addc and counts on the complement.
 */
static cw_value *flip_if_borrow(cw_builder *builder, cw_op op, cw_value *flag)
{
    return op == CW_OP_SUB ? cw_not(builder, flag) : flag;
}

/* Adds or subtracts, and handles `.cc`. */
static cw_value *with_carry(cw_ptx_lowering *self, cw_op op, cw_value *a, cw_value *b,
                            bool carry_in)
{
    cw_builder *builder = self->builder;
    bool carry_out = (self->type & CARRY_TYPES) && cw_ptx_take(self, "cc");
    cw_value *result = each_element(self, op, a, b);
    cw_value *carry = carry_out ? carries(builder, op, a, b, result) : NULL;
    if (carry_in) {
        cw_value *partial = result;
        cw_value *flag = flip_if_borrow(builder, op, cw_get(builder, cw_ptx_carry_register(self)));
        flag = cw_resize(builder, a->type, flag, false);
        result = cw_binary(builder, op, partial, flag);
        if (carry_out) {
            carry =
                cw_binary(builder, CW_OP_OR, carry, carries(builder, op, partial, flag, result));
        }
    }
    if (carry_out) {
        cw_set(builder, cw_ptx_carry_register(self), flip_if_borrow(builder, op, carry));
    }
    return result;
}

static bool take_saturation(cw_ptx_lowering *self)
{
    return self->type == CW_PTX_S32 && cw_ptx_take(self, "sat");
}

/* add and sub. */
static void lower_sum(cw_ptx_lowering *self)
{
    cw_op op = (cw_op)self->variant;
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    cw_ptx_result(self, take_saturation(self) ? saturating(self->builder, op, a, b)
                                              : with_carry(self, op, a, b, false));
}

/* addc and subc. */
static void lower_sum_with_carry(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    cw_ptx_result(self, with_carry(self, (cw_op)self->variant, a, b, true));
}

static cw_ptx_type twice_as_wide(cw_ptx_type type)
{
    switch (type) {
    case CW_PTX_U16: return CW_PTX_U32;
    case CW_PTX_S16: return CW_PTX_S32;
    case CW_PTX_U32: return CW_PTX_U64;
    default: return CW_PTX_S64;
    }
}

static product_part take_part(cw_ptx_lowering *self, bool allows_wide)
{
    bool wide = allows_wide && cw_ptx_type_bits(self->type) < 64;
    return (product_part)cw_ptx_require_one_of(self, wide ? "lo hi wide" : "lo hi");
}

static cw_value *multiply(cw_ptx_lowering *self, product_part part)
{
    cw_builder *builder = self->builder;
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    if (part == PART_HIGH) {
        return cw_binary(builder, for_signedness(self, CW_OP_MUL_HIGH_S, CW_OP_MUL_HIGH_U), a, b);
    }
    if (part == PART_WIDE) {
        cw_type wide = cw_ptx_ir_type(twice_as_wide(self->type));
        a = cw_resize(builder, wide, a, cw_ptx_is_signed(self->type));
        b = cw_resize(builder, wide, b, cw_ptx_is_signed(self->type));
    }
    return cw_binary(builder, CW_OP_MUL, a, b);
}

static void lower_mul(cw_ptx_lowering *self)
{
    cw_ptx_result(self, multiply(self, take_part(self, true)));
}

static void lower_mad(cw_ptx_lowering *self)
{
    product_part part = take_part(self, true);
    cw_value *product = multiply(self, part);
    cw_value *c =
        cw_ptx_source_as(self, 3, part == PART_WIDE ? twice_as_wide(self->type) : self->type);
    if (part == PART_WIDE) {
        cw_ptx_result(self, cw_binary(self->builder, CW_OP_ADD, product, c));
    } else if (part == PART_HIGH && take_saturation(self)) {
        cw_ptx_result(self, saturating(self->builder, CW_OP_ADD, product, c));
    } else {
        cw_ptx_result(self, with_carry(self, CW_OP_ADD, product, c, false));
    }
}

static void lower_madc(cw_ptx_lowering *self)
{
    cw_value *product = multiply(self, take_part(self, false));
    cw_ptx_result(self, with_carry(self, CW_OP_ADD, product, cw_ptx_source(self, 3), true));
}

/* `width` bits of an i32, from bit `start`, extended to an i32. */
static cw_value *field(cw_builder *builder, cw_value *word, unsigned start, unsigned width,
                       bool is_signed)
{
    cw_value *top = cw_binary_constant(builder, CW_OP_SHL, word, 32 - start - width);
    return cw_binary_constant(builder, is_signed ? CW_OP_SHR_S : CW_OP_SHR_U, top, 32 - width);
}

static cw_value *multiply_24(cw_ptx_lowering *self, product_part part)
{
    cw_builder *builder = self->builder;
    cw_value *factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        cw_value *source = cw_ptx_source(self, i + 1);
        /* With both factors at the top of their words, bits 47 to 16 are the high word. */
        factors[i] = part == PART_HIGH
                         ? cw_binary_constant(builder, CW_OP_SHL, source, 8)
                         : field(builder, source, 0, 24, cw_ptx_is_signed(self->type));
    }
    cw_op high = for_signedness(self, CW_OP_MUL_HIGH_S, CW_OP_MUL_HIGH_U);
    return cw_binary(builder, part == PART_HIGH ? high : CW_OP_MUL, factors[0], factors[1]);
}

static void lower_mul24(cw_ptx_lowering *self)
{
    cw_ptx_result(self, multiply_24(self, take_part(self, false)));
}

static void lower_mad24(cw_ptx_lowering *self)
{
    product_part part = take_part(self, false);
    cw_value *product = multiply_24(self, part);
    cw_value *c = cw_ptx_source(self, 3);
    cw_ptx_result(self, part == PART_HIGH && take_saturation(self)
                            ? saturating(self->builder, CW_OP_ADD, product, c)
                            : cw_binary(self->builder, CW_OP_ADD, product, c));
}

static void lower_sad(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    cw_value *most = cw_binary(builder, for_signedness(self, CW_OP_MAX_S, CW_OP_MAX_U), a, b);
    cw_value *least = cw_binary(builder, for_signedness(self, CW_OP_MIN_S, CW_OP_MIN_U), a, b);
    cw_value *distance = cw_binary(builder, CW_OP_SUB, most, least);
    cw_ptx_result(self, cw_binary(builder, CW_OP_ADD, distance, cw_ptx_source(self, 3)));
}

static cw_value *apply_variant(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    return each_element(self, (cw_op)self->variant, a, cw_ptx_source(self, 2));
}

static void lower_binary(cw_ptx_lowering *self)
{
    cw_ptx_result(self, apply_variant(self));
}

/* Signed min and max. */
static void lower_extreme(cw_ptx_lowering *self)
{
    cw_value *result = apply_variant(self);
    if ((self->type & (CW_PTX_S32 | CW_PTX_S16X2)) && cw_ptx_take(self, "relu")) {
        result = each_element(self, CW_OP_MAX_S, result, cw_constant(self->builder, CW_I32, 0));
    }
    cw_ptx_result(self, result);
}

static cw_value *negate(cw_builder *builder, cw_value *value)
{
    return cw_binary(builder, CW_OP_SUB, cw_constant(builder, value->type, 0), value);
}

static void lower_neg(cw_ptx_lowering *self)
{
    cw_ptx_result(self, negate(self->builder, cw_ptx_source(self, 1)));
}

static void lower_abs(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_ptx_result(self, cw_binary(self->builder, CW_OP_MAX_S, a, negate(self->builder, a)));
}

static void lower_dp4a(cw_ptx_lowering *self)
{
    cw_ptx_type second = cw_ptx_take_type(self, WORDS);
    cw_attributes signs = {.immediate = (self->type == CW_PTX_S32 ? CW_DOT_FIRST_SIGNED : 0U) |
                                        (second == CW_PTX_S32 ? CW_DOT_SECOND_SIGNED : 0U)};
    cw_value *sources[3];
    for (uint32_t i = 0; i < 3; i++) {
        sources[i] = cw_ptx_source(self, i + 1);
    }
    cw_ptx_result(self, cw_build(self->builder, CW_OP_DOT4, CW_I32, signs, 3, sources));
}

static void lower_dp2a(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    unsigned first_byte = take_part(self, false) == PART_HIGH ? 2 : 0;
    cw_ptx_type second = cw_ptx_take_type(self, WORDS);
    cw_value *halves = cw_ptx_source(self, 1);
    cw_value *bytes = cw_ptx_source(self, 2);
    cw_value *sum = cw_ptx_source(self, 3);
    for (unsigned i = 0; i < 2; i++) {
        cw_value *half = field(builder, halves, 16 * i, 16, self->type == CW_PTX_S32);
        cw_value *byte = field(builder, bytes, 8 * (first_byte + i), 8, second == CW_PTX_S32);
        sum = cw_binary(builder, CW_OP_ADD, sum, cw_binary(builder, CW_OP_MUL, half, byte));
    }
    cw_ptx_result(self, sum);
}

const cw_ptx_row cw_ptx_integer_instructions[] = {
    {"add", CW_PTX_INTEGERS | CW_PTX_INTEGER_PAIRS, lower_sum, CW_OP_ADD},
    {"sub", CW_PTX_INTEGERS, lower_sum, CW_OP_SUB},
    {"addc", CARRY_TYPES, lower_sum_with_carry, CW_OP_ADD},
    {"subc", CARRY_TYPES, lower_sum_with_carry, CW_OP_SUB},
    {"mul", CW_PTX_INTEGERS, lower_mul, 0},
    {"mad", CW_PTX_INTEGERS, lower_mad, 0},
    {"madc", CARRY_TYPES, lower_madc, 0},
    {"mul24", WORDS, lower_mul24, 0},
    {"mad24", WORDS, lower_mad24, 0},
    {"sad", CW_PTX_INTEGERS, lower_sad, 0},
    {"div", CW_PTX_SIGNED, lower_binary, CW_OP_DIV_S},
    {"div", CW_PTX_UNSIGNED, lower_binary, CW_OP_DIV_U},
    {"rem", CW_PTX_SIGNED, lower_binary, CW_OP_REM_S},
    {"rem", CW_PTX_UNSIGNED, lower_binary, CW_OP_REM_U},
    {"abs", CW_PTX_SIGNED, lower_abs, 0},
    {"neg", CW_PTX_SIGNED, lower_neg, 0},
    {"min", CW_PTX_SIGNED | CW_PTX_S16X2, lower_extreme, CW_OP_MIN_S},
    {"min", CW_PTX_UNSIGNED | CW_PTX_U16X2, lower_binary, CW_OP_MIN_U},
    {"max", CW_PTX_SIGNED | CW_PTX_S16X2, lower_extreme, CW_OP_MAX_S},
    {"max", CW_PTX_UNSIGNED | CW_PTX_U16X2, lower_binary, CW_OP_MAX_U},
    {"dp4a", WORDS, lower_dp4a, 0},
    {"dp2a", WORDS, lower_dp2a, 0},
    {0},
};

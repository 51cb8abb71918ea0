/*
 * Logic, shifts and bit fields (ISA 9.7.1.14 to 9.7.1.22, 9.7.8 and 9.7.9.7). The formulas lean on
 * the IR's shifts, which allow any count, and fold to a shift or two when the counts are constant.
 */
#include "ptx/lower.h"

enum {
    WORDS = CW_PTX_U32 | CW_PTX_S32,
    LONG_BITS = CW_PTX_B32 | CW_PTX_B64,
    LONG_INTEGERS = WORDS | CW_PTX_U64 | CW_PTX_S64,
    LOGICAL = CW_PTX_PRED | CW_PTX_BITS,
};

static cw_value *word_source(cw_ptx_lowering *self, uint32_t index)
{
    return cw_ptx_source_as(self, index, CW_PTX_U32);
}

/* The count is an i32, whatever the value's type. */
static cw_value *shift(cw_builder *builder, cw_op op, cw_value *value, cw_value *count)
{
    if (value->type == CW_I16) {
        count = cw_binary_constant(builder, CW_OP_MIN_U, count, 16);
    }
    return cw_binary(builder, op, value, cw_resize(builder, value->type, count, false));
}

static cw_value *low_mask(cw_builder *builder, cw_type type, cw_value *count)
{
    return cw_not(builder,
                  shift(builder, CW_OP_SHL, cw_constant(builder, type, UINT64_MAX), count));
}

static cw_value *subtract_from(cw_builder *builder, uint32_t total, cw_value *word)
{
    return cw_binary(builder, CW_OP_SUB, cw_constant(builder, CW_I32, total), word);
}

/* The word, or all ones if the condition fails. */
static cw_value *found_if(cw_builder *builder, cw_value *condition, cw_value *word)
{
    return cw_select(builder, condition, word, cw_constant(builder, CW_I32, UINT32_MAX));
}

static void lower_logic(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_ptx_result(self, cw_binary(self->builder, (cw_op)self->variant, a, cw_ptx_source(self, 2)));
}

static void lower_not(cw_ptx_lowering *self)
{
    cw_ptx_result(self, cw_not(self->builder, cw_ptx_source(self, 1)));
}

static void lower_cnot(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *is_zero = cw_binary_constant(self->builder, CW_OP_EQ, a, 0);
    cw_ptx_result(self, cw_resize(self->builder, a->type, is_zero, false));
}

/* The function with a truth table of `rows` rows, whose upper half has the first input set. */
static cw_value *truth_function(cw_builder *builder, cw_value *const *inputs, unsigned table,
                                unsigned rows)
{
    if (rows == 1) {
        return cw_constant(builder, CW_I32, table ? UINT32_MAX : 0);
    }
    unsigned half = rows / 2;
    unsigned always = (1U << half) - 1;
    unsigned if_clear = table & always;
    unsigned if_set = table >> half;
    if (if_clear == if_set) {
        return truth_function(builder, inputs + 1, if_clear, half);
    }
    /* The input toggles the rows in which the two halves differ. */
    cw_value *toggle = inputs[0];
    if (if_set == always && if_clear != 0) {
        return cw_binary(builder, CW_OP_OR, toggle,
                         truth_function(builder, inputs + 1, if_clear, half));
    }
    if ((if_clear ^ if_set) != always) {
        cw_value *differs = truth_function(builder, inputs + 1, if_clear ^ if_set, half);
        toggle = cw_binary(builder, CW_OP_AND, toggle, differs);
    }
    if (if_clear == 0) {
        return toggle;
    }
    return cw_binary(builder, CW_OP_XOR, toggle,
                     truth_function(builder, inputs + 1, if_clear, half));
}

static void lower_lop3(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *inputs[3];
    for (uint32_t i = 0; i < 3; i++) {
        inputs[i] = cw_ptx_source(self, i + 1);
    }
    uint64_t table = cw_ptx_literal(self, 4);
    if (table > UINT8_MAX) {
        cw_ptx_fail(self, CW_INVALID_PTX, "needs a truth table from 0 to 255");
        return;
    }
    cw_value *result = truth_function(builder, inputs, (unsigned)table, 8);
    int combination = cw_ptx_take_one_of(self, "and or");
    if (combination >= 0) {
        cw_value *any = cw_binary_constant(builder, CW_OP_NE, result, 0);
        cw_ptx_second_result(self, cw_binary(builder, combination == 0 ? CW_OP_AND : CW_OP_OR, any,
                                             cw_ptx_source_as(self, 5, CW_PTX_PRED)));
    }
    cw_ptx_result(self, result);
}

static void lower_shift(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_ptx_result(self, shift(self->builder, (cw_op)self->variant, a, word_source(self, 2)));
}

static bool take_wrap(cw_ptx_lowering *self)
{
    return cw_ptx_require_one_of(self, "clamp wrap") == 1;
}

/* A count from 0 to 32. */
static cw_value *count_source(cw_ptx_lowering *self, uint32_t index, bool wraps)
{
    return cw_binary_constant(self->builder, wraps ? CW_OP_AND : CW_OP_MIN_U,
                              word_source(self, index), wraps ? 31 : 32);
}

static void lower_shf(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    bool left = cw_ptx_require_one_of(self, "l r") == 0;
    cw_value *low = cw_ptx_source(self, 1);
    cw_value *high = cw_ptx_source(self, 2);
    cw_value *count = count_source(self, 3, take_wrap(self));
    cw_value *rest = subtract_from(builder, 32, count);
    high = cw_binary(builder, CW_OP_SHL, high, left ? count : rest);
    low = cw_binary(builder, CW_OP_SHR_U, low, left ? rest : count);
    cw_ptx_result(self, cw_binary(builder, CW_OP_OR, high, low));
}

static cw_value *count_bits(cw_builder *builder, cw_op op, cw_value *value)
{
    return cw_resize(builder, CW_I32, cw_unary(builder, op, value), false);
}

/* popc and clz. */
static void lower_count(cw_ptx_lowering *self)
{
    cw_ptx_result(self, count_bits(self->builder, (cw_op)self->variant, cw_ptx_source(self, 1)));
}

static void lower_brev(cw_ptx_lowering *self)
{
    cw_ptx_result(self, cw_unary(self->builder, CW_OP_REVERSE_BITS, cw_ptx_source(self, 1)));
}

static void lower_bfind(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *a = cw_ptx_source(self, 1);
    unsigned top = cw_type_bits(a->type) - 1;
    if (cw_ptx_is_signed(self->type)) {
        a = cw_binary(builder, CW_OP_XOR, a, cw_binary_constant(builder, CW_OP_SHR_S, a, top));
    }
    cw_value *zeros = count_bits(builder, CW_OP_LEADING_ZEROS, a);
    if (cw_ptx_take(self, "shiftamt")) {
        cw_ptx_result(self, found_if(builder, cw_binary_constant(builder, CW_OP_NE, a, 0), zeros));
    } else {
        cw_ptx_result(self, subtract_from(builder, top, zeros));
    }
}

/* The position of the set bit that has `rank` set bits below it, by binary search. */
static cw_value *position_of_rank(cw_builder *builder, cw_value *mask, cw_value *rank)
{
    cw_value *position = cw_constant(builder, CW_I32, 0);
    for (unsigned step = 16; step > 0; step /= 2) {
        cw_value *further = cw_binary_constant(builder, CW_OP_ADD, position, step);
        cw_value *below = cw_binary(builder, CW_OP_AND, mask, low_mask(builder, CW_I32, further));
        cw_value *fits =
            cw_binary(builder, CW_OP_LE_U, cw_unary(builder, CW_OP_POPCOUNT, below), rank);
        position = cw_select(builder, fits, further, position);
    }
    return position;
}

static void lower_fns(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *mask = cw_ptx_source(self, 1);
    cw_value *base = word_source(self, 2);
    cw_value *offset = cw_ptx_source_as(self, 3, CW_PTX_S32);

    /* A search downwards is one upwards in the mirror image, where position p is p ^ 31. */
    cw_value *downwards = cw_binary_constant(builder, CW_OP_LT_S, offset, 0);
    cw_value *sign = cw_binary_constant(builder, CW_OP_SHR_S, offset, 31);
    cw_value *mirror = cw_binary_constant(builder, CW_OP_AND, sign, 31);
    mask = cw_select(builder, downwards, cw_unary(builder, CW_OP_REVERSE_BITS, mask), mask);
    base = cw_binary(builder, CW_OP_XOR, base, mirror);

    /* An offset of zero looks at the base alone. */
    cw_value *moves = cw_binary_constant(builder, CW_OP_NE, offset, 0);
    cw_value *reach =
        cw_binary_constant(builder, CW_OP_OR, cw_resize(builder, CW_I32, moves, true), 1);
    mask = cw_binary(builder, CW_OP_AND, mask, cw_binary(builder, CW_OP_SHL, reach, base));
    cw_value *distance = cw_binary(builder, CW_OP_MAX_S, offset, subtract_from(builder, 0, offset));
    cw_value *rank =
        cw_binary(builder, CW_OP_SUB, distance, cw_resize(builder, CW_I32, moves, false));

    cw_value *position =
        cw_binary(builder, CW_OP_XOR, position_of_rank(builder, mask, rank), mirror);
    cw_value *exists =
        cw_binary(builder, CW_OP_LT_U, rank, cw_unary(builder, CW_OP_POPCOUNT, mask));
    cw_ptx_result(self, found_if(builder, exists, position));
}

static cw_value *extract_field(cw_ptx_lowering *self, cw_value *value, cw_value *start,
                               cw_value *length)
{
    cw_builder *builder = self->builder;
    if (!cw_ptx_is_signed(self->type)) {
        cw_value *low = shift(builder, CW_OP_SHR_U, value, start);
        return cw_binary(builder, CW_OP_AND, low, low_mask(builder, value->type, length));
    }
    unsigned width = cw_type_bits(value->type);
    cw_value *end = cw_binary(builder, CW_OP_ADD, start, length);
    cw_value *above =
        subtract_from(builder, width, cw_binary_constant(builder, CW_OP_MIN_U, end, width));
    cw_value *top = shift(builder, CW_OP_SHL, value, above);
    cw_value *field = shift(builder, CW_OP_SHR_S, top, cw_binary(builder, CW_OP_ADD, above, start));
    cw_value *is_empty = cw_binary_constant(builder, CW_OP_EQ, length, 0);
    return cw_select(builder, is_empty, cw_constant(builder, value->type, 0), field);
}

static cw_value *byte_source(cw_ptx_lowering *self, uint32_t index)
{
    return cw_binary_constant(self->builder, CW_OP_AND, word_source(self, index), UINT8_MAX);
}

static void lower_bfe(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *start = byte_source(self, 2);
    cw_ptx_result(self, extract_field(self, a, start, byte_source(self, 3)));
}

static void lower_szext(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *length = count_source(self, 2, take_wrap(self));
    cw_ptx_result(self, extract_field(self, a, cw_constant(self->builder, CW_I32, 0), length));
}

static void lower_bfi(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *field = cw_ptx_source(self, 1);
    cw_value *base = cw_ptx_source(self, 2);
    cw_value *start = byte_source(self, 3);
    cw_value *mask =
        shift(builder, CW_OP_SHL, low_mask(builder, base->type, byte_source(self, 4)), start);
    field = cw_binary(builder, CW_OP_AND, shift(builder, CW_OP_SHL, field, start), mask);
    base = cw_binary(builder, CW_OP_AND, base, cw_not(builder, mask));
    cw_ptx_result(self, cw_binary(builder, CW_OP_OR, field, base));
}

static void lower_bmsk(cw_ptx_lowering *self)
{
    bool wraps = take_wrap(self);
    cw_value *start = count_source(self, 1, wraps);
    cw_value *mask = low_mask(self->builder, CW_I32, count_source(self, 2, wraps));
    cw_ptx_result(self, cw_binary(self->builder, CW_OP_SHL, mask, start));
}

static void lower_prmt(cw_ptx_lowering *self)
{
    /* A mode is four selectors of the general form, picked by the low two bits of the operand. */
    static const uint64_t modes[] = {
        0x6543543243213210, 0x0123701267015670, 0x3333222211110000,
        0x3333322232113210, 0x3210221011100000, 0x3232101032321010,
    };
    cw_builder *builder = self->builder;
    cw_value *low = cw_ptx_source(self, 1);
    cw_value *high = cw_ptx_source(self, 2);
    cw_value *selector = cw_ptx_source(self, 3);
    int mode = cw_ptx_take_one_of(self, "f4e b4e rc8 ecl ecr rc16");
    if (mode >= 0) {
        cw_value *index = cw_binary_constant(builder, CW_OP_AND, selector, 3);
        cw_value *start = cw_binary_constant(builder, CW_OP_SHL, index, 4);
        selector = shift(builder, CW_OP_SHR_U, cw_constant(builder, CW_I64, modes[mode]), start);
        selector = cw_resize(builder, CW_I32, selector, false);
    }
    cw_ptx_result(self, cw_ternary(builder, CW_OP_PERMUTE_BYTES, low, high, selector));
}

const cw_ptx_row cw_ptx_bit_instructions[] = {
    {"and", LOGICAL, lower_logic, CW_OP_AND},
    {"or", LOGICAL, lower_logic, CW_OP_OR},
    {"xor", LOGICAL, lower_logic, CW_OP_XOR},
    {"not", LOGICAL, lower_not, 0},
    {"cnot", CW_PTX_BITS, lower_cnot, 0},
    {"lop3", CW_PTX_B32, lower_lop3, 0},
    {"shl", CW_PTX_BITS, lower_shift, CW_OP_SHL},
    {"shr", CW_PTX_BITS | CW_PTX_UNSIGNED, lower_shift, CW_OP_SHR_U},
    {"shr", CW_PTX_SIGNED, lower_shift, CW_OP_SHR_S},
    {"shf", CW_PTX_B32, lower_shf, 0},
    {"popc", LONG_BITS, lower_count, CW_OP_POPCOUNT},
    {"clz", LONG_BITS, lower_count, CW_OP_LEADING_ZEROS},
    {"brev", LONG_BITS, lower_brev, 0},
    {"bfind", LONG_INTEGERS, lower_bfind, 0},
    {"fns", CW_PTX_B32, lower_fns, 0},
    {"bfe", LONG_INTEGERS, lower_bfe, 0},
    {"bfi", LONG_BITS, lower_bfi, 0},
    {"szext", WORDS, lower_szext, 0},
    {"bmsk", CW_PTX_B32, lower_bmsk, 0},
    {"prmt", CW_PTX_B32, lower_prmt, 0},
    {0},
};

/* Arithmetic on the bytes and halves of a word (ISA 9.7.18). */
#include "ptx/state.h"

typedef enum {
    ADD,
    SUBTRACT,
    AVERAGE,
    DISTANCE,
    MINIMUM,
    MAXIMUM,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    COMPARE,
} operation;

enum { WORD_BITS = 32, MAX_PARTS = 4, TYPES = CW_PTX_U32 | CW_PTX_S32 };

/* Far beyond any result's range, with room to add to it. */
static const uint64_t huge = UINT64_C(1) << 62;

typedef struct {
    operation operation;
    int mode; /* the comparison, or whether a shift wraps */
    bool is_signed, is_a_signed, is_b_signed;
    bool saturates;
} form;

typedef struct {
    unsigned offset, bits;
} field;

static form take_form(cw_ptx_lowering *self)
{
    form result = {.operation = (operation)self->variant};
    bool is_first_signed = self->type == CW_PTX_S32;
    if (result.operation == COMPARE) {
        result.is_a_signed = is_first_signed;
        result.mode = cw_ptx_require_one_of(self, "eq ne lt le gt ge");
    } else {
        result.is_signed = is_first_signed;
        result.is_a_signed = cw_ptx_take_type(self, TYPES) == CW_PTX_S32;
        result.saturates = cw_ptx_take(self, "sat");
    }
    bool is_shift = result.operation == SHIFT_LEFT || result.operation == SHIFT_RIGHT;
    result.is_b_signed = cw_ptx_take_type(self, is_shift ? CW_PTX_U32 : TYPES) == CW_PTX_S32;
    if (is_shift) {
        result.mode = cw_ptx_require_one_of(self, "clamp wrap");
    }
    return result;
}

static cw_value *word_at(cw_ptx_lowering *self, uint32_t index)
{
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    if (operand->has_minus && !cw_ptx_word_is(self->instruction->opcode, "vmad")) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "its operands cannot be negated");
    }
    if (index == 3 && operand->selector.length) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "its last operand is a whole word");
    }
    return cw_ptx_read(self, operand, CW_PTX_B32);
}

static cw_value *extract(cw_builder *builder, cw_value *word, field part, bool is_signed)
{
    word = cw_binary_constant(builder, CW_OP_SHL, word, WORD_BITS - part.offset - part.bits);
    return cw_binary_constant(builder, is_signed ? CW_OP_SHR_S : CW_OP_SHR_U, word,
                              WORD_BITS - part.bits);
}

static cw_value *insert(cw_builder *builder, cw_value *word, field part, cw_value *value)
{
    uint64_t mask = cw_low_bits(part.bits) << part.offset;
    value = cw_binary_constant(builder, CW_OP_SHL, value, part.offset);
    return cw_binary(builder, CW_OP_OR, cw_binary_constant(builder, CW_OP_AND, word, ~mask),
                     cw_binary_constant(builder, CW_OP_AND, value, mask));
}

static cw_value *saturate(cw_builder *builder, cw_value *value, unsigned bits, bool is_signed)
{
    uint64_t largest = cw_low_bits(bits - is_signed);
    value = cw_binary_constant(builder, CW_OP_MIN_S, value, largest);
    return cw_binary_constant(builder, CW_OP_MAX_S, value, is_signed ? ~largest : 0);
}

static cw_value *compare(cw_builder *builder, int relation, cw_value *a, cw_value *b)
{
    enum { FIRST_REVERSED = 4 };
    static const cw_op ops[] = {CW_OP_EQ, CW_OP_NE, CW_OP_LT_S, CW_OP_LE_S, CW_OP_LT_S, CW_OP_LE_S};
    cw_value *holds = relation < FIRST_REVERSED ? cw_binary(builder, ops[relation], a, b)
                                                : cw_binary(builder, ops[relation], b, a);
    return cw_resize(builder, a->type, holds, false);
}

static cw_value *shift(cw_builder *builder, const form *how, cw_value *a, cw_value *b)
{
    b = how->mode ? cw_binary_constant(builder, CW_OP_AND, b, WORD_BITS - 1)
                  : cw_binary_constant(builder, CW_OP_MIN_U, b, WORD_BITS);
    if (how->operation == SHIFT_RIGHT) {
        return cw_binary(builder, CW_OP_SHR_S, a, b);
    }
    cw_value *shifted = cw_binary(builder, CW_OP_SHL, a, b);
    if (how->is_a_signed) {
        return shifted;
    }
    /* Only a shift by 32 reaches the sign, and then the low word is zero. */
    cw_value *overflows = cw_binary_constant(builder, CW_OP_LT_S, shifted, 0);
    return cw_select(builder, overflows, cw_constant(builder, CW_I64, huge), shifted);
}

/* Halves round away from zero. */
static cw_value *average(cw_builder *builder, cw_value *a, cw_value *b)
{
    cw_value *sum = cw_binary(builder, CW_OP_ADD, a, b);
    cw_value *sign = cw_binary_constant(builder, CW_OP_SHR_S, sum, WORD_BITS - 1);
    sum = cw_binary(builder, CW_OP_ADD, cw_binary_constant(builder, CW_OP_ADD, sum, 1), sign);
    return cw_binary_constant(builder, CW_OP_SHR_S, sum, 1);
}

/* The sources' type has room for the exact result, as a signed number. */
static cw_value *compute(cw_builder *builder, const form *how, cw_value *a, cw_value *b)
{
    switch (how->operation) {
    case ADD: return cw_binary(builder, CW_OP_ADD, a, b);
    case SUBTRACT: return cw_binary(builder, CW_OP_SUB, a, b);
    case AVERAGE: return average(builder, a, b);
    case DISTANCE:
        return cw_binary(builder, CW_OP_SUB, cw_binary(builder, CW_OP_MAX_S, a, b),
                         cw_binary(builder, CW_OP_MIN_S, a, b));
    case MINIMUM: return cw_binary(builder, CW_OP_MIN_S, a, b);
    case MAXIMUM: return cw_binary(builder, CW_OP_MAX_S, a, b);
    case COMPARE: return compare(builder, how->mode, a, b);
    default: return shift(builder, how, a, b);
    }
}

static field selected_field(cw_ptx_lowering *self, uint32_t index)
{
    static const field fields[] = {{0, 32}, {0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}};
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    int choice = cw_ptx_word_index(operand->selector, ".b0 .b1 .b2 .b3 .h0 .h1");
    if (choice < 0 && operand->selector.length) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' names no byte or half of a word",
                       CW_PTX_WORD(operand->selector));
    }
    return fields[choice + 1];
}

static cw_value *scalar_source(cw_ptx_lowering *self, uint32_t index, bool is_signed)
{
    field part = selected_field(self, index);
    cw_value *value = extract(self->builder, word_at(self, index), part, is_signed);
    return cw_resize(self->builder, CW_I64, value, is_signed);
}

static void lower_scalar(cw_ptx_lowering *self)
{
    static const cw_op second_steps[] = {CW_OP_ADD, CW_OP_MIN_S, CW_OP_MAX_S};
    cw_builder *builder = self->builder;
    form how = take_form(self);
    field target = selected_field(self, 0);
    cw_value *a = scalar_source(self, 1, how.is_a_signed);
    cw_value *b = scalar_source(self, 2, how.is_b_signed);
    cw_value *result = compute(builder, &how, a, b);
    if (how.saturates) {
        result = saturate(builder, result, target.bits, how.is_signed);
    }
    bool merges = target.bits < WORD_BITS;
    int second_step = merges ? -1 : cw_ptx_take_one_of(self, "add min max");
    if (second_step >= 0) {
        cw_value *c = scalar_source(self, 3, how.is_signed);
        result = cw_binary(builder, second_steps[second_step], result, c);
    }
    result = cw_resize(builder, CW_I32, result, false);
    cw_ptx_result(self, merges ? insert(builder, word_at(self, 3), target, result) : result);
}

static void lower_multiply_add(cw_ptx_lowering *self)
{
    static const unsigned scales[] = {0, 7, 15};
    cw_builder *builder = self->builder;
    form how = take_form(self);
    bool negates_product =
        cw_ptx_operand_at(self, 1)->has_minus != cw_ptx_operand_at(self, 2)->has_minus;
    bool negates_c = cw_ptx_operand_at(self, 3)->has_minus;
    bool adds_one = cw_ptx_take(self, "po");
    if (negates_product + negates_c + adds_one > 1) {
        cw_ptx_fail(self, CW_INVALID_PTX,
                    "it takes only one of .po, a negated product and a negated addend");
    }
    if (selected_field(self, 0).bits < WORD_BITS) {
        cw_ptx_fail(self, CW_INVALID_PTX, "its result is a whole word");
    }
    bool is_product_signed = how.is_a_signed || how.is_b_signed;
    bool is_signed = is_product_signed || negates_product || negates_c;
    cw_value *a = scalar_source(self, 1, how.is_a_signed);
    cw_value *b = scalar_source(self, 2, how.is_b_signed);
    cw_value *c = scalar_source(self, 3, is_signed);
    cw_value *product = cw_binary(builder, CW_OP_MUL, a, b);
    if (how.saturates && !is_product_signed) {
        product = cw_binary_constant(builder, CW_OP_MIN_U, product, huge);
    }
    cw_value *sum = negates_product
                        ? cw_binary(builder, CW_OP_SUB, c, product)
                        : cw_binary(builder, negates_c ? CW_OP_SUB : CW_OP_ADD, product, c);
    sum = cw_binary_constant(builder, CW_OP_ADD, sum, adds_one);
    sum = cw_binary_constant(builder, CW_OP_SHR_S, sum,
                             scales[cw_ptx_take_one_of(self, "shr7 shr15") + 1]);
    sum = how.saturates ? saturate(builder, sum, WORD_BITS, is_signed) : sum;
    cw_ptx_result(self, cw_resize(builder, CW_I32, sum, false));
}

/* The digits of a selector such as .b3210, from its last. */
typedef struct {
    unsigned count;
    unsigned items[MAX_PARTS];
} part_list;

/* Parts 0 to `count - 1` are those of the first source, and the next are those of the second. */
static part_list selected_parts(cw_ptx_lowering *self, uint32_t index, unsigned count)
{
    part_list parts = {count, {0}};
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, index);
    cw_ptx_word text = operand->selector;
    if (!text.length) {
        for (unsigned i = 0; i < count; i++) {
            parts.items[i] = index == 2 ? count + i : i;
        }
        return parts;
    }
    bool is_mask = index == 0;
    parts.count = text.length - 2;
    bool is_valid = text.length > 2 && text.text[1] == (count == MAX_PARTS ? 'b' : 'h') &&
                    (is_mask ? parts.count <= count : parts.count == count);
    for (unsigned i = 0; is_valid && i < parts.count; i++) {
        parts.items[i] = (unsigned)(text.text[text.length - 1 - i] - '0');
        is_valid = is_mask ? parts.items[i] < count && (!i || parts.items[i - 1] < parts.items[i])
                           : parts.items[i] < 2 * count;
    }
    if (!is_valid) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "'%.*s' is not a choice of its %u parts",
                       CW_PTX_WORD(text), count);
        return (part_list){0};
    }
    return parts;
}

static cw_value *part_of(cw_builder *builder, cw_value *const *words, unsigned number,
                         unsigned bits, bool is_signed)
{
    field part = {number * bits % WORD_BITS, bits};
    return extract(builder, words[number * bits / WORD_BITS], part, is_signed);
}

static void lower_parts(cw_ptx_lowering *self, unsigned count)
{
    cw_builder *builder = self->builder;
    unsigned bits = WORD_BITS / count;
    form how = take_form(self);
    bool accumulates = !how.saturates && cw_ptx_take(self, "add");
    part_list targets = selected_parts(self, 0, count);
    part_list firsts = selected_parts(self, 1, count);
    part_list seconds = selected_parts(self, 2, count);
    cw_value *words[2];
    words[0] = word_at(self, 1);
    words[1] = word_at(self, 2);
    cw_value *result = word_at(self, 3);
    for (unsigned i = 0; i < targets.count; i++) {
        unsigned target = targets.items[i];
        cw_value *a = part_of(builder, words, firsts.items[target], bits, how.is_a_signed);
        cw_value *b = part_of(builder, words, seconds.items[target], bits, how.is_b_signed);
        cw_value *value = compute(builder, &how, a, b);
        value = how.saturates ? saturate(builder, value, bits, how.is_signed) : value;
        result = accumulates ? cw_binary(builder, CW_OP_ADD, result, value)
                             : insert(builder, result, (field){target * bits, bits}, value);
    }
    cw_ptx_result(self, result);
}

static void lower_halves(cw_ptx_lowering *self)
{
    lower_parts(self, 2);
}

static void lower_bytes(cw_ptx_lowering *self)
{
    lower_parts(self, 4);
}

const cw_ptx_row cw_ptx_video_instructions[] = {
    {"vadd", TYPES, lower_scalar, ADD},           {"vsub", TYPES, lower_scalar, SUBTRACT},
    {"vabsdiff", TYPES, lower_scalar, DISTANCE},  {"vmin", TYPES, lower_scalar, MINIMUM},
    {"vmax", TYPES, lower_scalar, MAXIMUM},       {"vshl", TYPES, lower_scalar, SHIFT_LEFT},
    {"vshr", TYPES, lower_scalar, SHIFT_RIGHT},   {"vset", TYPES, lower_scalar, COMPARE},
    {"vmad", TYPES, lower_multiply_add, ADD},     {"vadd2", TYPES, lower_halves, ADD},
    {"vsub2", TYPES, lower_halves, SUBTRACT},     {"vavrg2", TYPES, lower_halves, AVERAGE},
    {"vabsdiff2", TYPES, lower_halves, DISTANCE}, {"vmin2", TYPES, lower_halves, MINIMUM},
    {"vmax2", TYPES, lower_halves, MAXIMUM},      {"vset2", TYPES, lower_halves, COMPARE},
    {"vadd4", TYPES, lower_bytes, ADD},           {"vsub4", TYPES, lower_bytes, SUBTRACT},
    {"vavrg4", TYPES, lower_bytes, AVERAGE},      {"vabsdiff4", TYPES, lower_bytes, DISTANCE},
    {"vmin4", TYPES, lower_bytes, MINIMUM},       {"vmax4", TYPES, lower_bytes, MAXIMUM},
    {"vset4", TYPES, lower_bytes, COMPARE},       {0},
};

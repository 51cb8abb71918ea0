/* Comparison and selection (ISA 9.7.6 and 9.7.7). */
#include "ptx/formats.h"
#include "ptx/lower.h"

enum {
    SCALARS = CW_PTX_BITS | CW_PTX_INTEGERS | CW_PTX_FLOATS,
    WORDS = CW_PTX_U32 | CW_PTX_S32,
    SHORTS = CW_PTX_U16 | CW_PTX_S16,
};

/* In the order of the modifiers. */
typedef enum { EQUAL, NOT_EQUAL, LESS, LESS_EQUAL, GREATER, GREATER_EQUAL, ORDER_COUNT } ordering;

typedef struct {
    cw_ptx_type type;
    /* An index into the type's list of comparison modifiers. */
    int relation;
    bool flush;
    cw_value *a;
    cw_value *b;
    /* The optional predicate that the outcome is combined with. */
    cw_op combine;
    cw_value *predicate;
} comparison;

static int take_relation(cw_ptx_lowering *self, cw_ptx_type type)
{
    if (type & CW_PTX_BITS) {
        return cw_ptx_require_one_of(self, "eq ne");
    }
    if (type & CW_PTX_SIGNED) {
        return cw_ptx_require_one_of(self, "eq ne lt le gt ge");
    }
    if (type & CW_PTX_UNSIGNED) {
        int choice = cw_ptx_require_one_of(self, "eq ne lt le gt ge lo ls hi hs");
        return choice < ORDER_COUNT ? choice : choice - ORDER_COUNT + LESS;
    }
    /* Each of the second seven is the opposite of one of the first seven. */
    return cw_ptx_require_one_of(self, "eq ne lt le gt ge num neu equ geu gtu leu ltu nan");
}

static comparison read_comparison(cw_ptx_lowering *self, cw_ptx_type type)
{
    static const cw_op combinations[] = {CW_OP_AND, CW_OP_OR, CW_OP_XOR};
    comparison result = {.type = type, .relation = take_relation(self, type)};
    result.flush = (type & (CW_PTX_F32 | CW_PTX_F16 | CW_PTX_F16X2)) && cw_ptx_take(self, "ftz");
    result.a = cw_ptx_source_as(self, 1, type);
    result.b = cw_ptx_source_as(self, 2, type);
    int combination = cw_ptx_take_one_of(self, "and or xor");
    if (combination >= 0) {
        result.combine = combinations[combination];
        result.predicate = cw_ptx_source_as(self, 3, CW_PTX_PRED);
    }
    return result;
}

static cw_value *compare_in_order(cw_builder *builder, const cw_op *ops, int relation, cw_value *a,
                                  cw_value *b)
{
    return relation < GREATER ? cw_binary(builder, ops[relation], a, b)
                              : cw_binary(builder, ops[relation - GREATER + LESS], b, a);
}

/* False if either is a NaN. One past the orderings, the relation asks no more than that. */
static cw_value *compare_numbers(cw_builder *builder, int relation, cw_value *a, cw_value *b)
{
    static const cw_op ops[] = {[EQUAL] = CW_OP_FEQ, [LESS] = CW_OP_FLT, [LESS_EQUAL] = CW_OP_FLE};
    if (relation != NOT_EQUAL && relation != ORDER_COUNT) {
        return compare_in_order(builder, ops, relation, a, b);
    }
    cw_value *below = cw_binary(builder, relation == NOT_EQUAL ? CW_OP_FLT : CW_OP_FLE, a, b);
    return cw_binary(builder, CW_OP_OR, below, cw_binary(builder, CW_OP_FLT, b, a));
}

static cw_value *float_element(cw_builder *builder, const comparison *test, cw_value *operand,
                               unsigned index)
{
    cw_ptx_type type = cw_ptx_element_type(test->type);
    cw_value *element = cw_ptx_element(builder, test->type, operand, index);
    return cw_ptx_widen(builder, type,
                        test->flush ? cw_ptx_flush(builder, type, element) : element);
}

static cw_value *compare_element(cw_builder *builder, const comparison *test, unsigned index)
{
    static const cw_op signed_ops[] = {CW_OP_EQ, CW_OP_NE, CW_OP_LT_S, CW_OP_LE_S};
    static const cw_op unsigned_ops[] = {CW_OP_EQ, CW_OP_NE, CW_OP_LT_U, CW_OP_LE_U};
    if (test->type & (CW_PTX_BITS | CW_PTX_INTEGERS)) {
        const cw_op *ops = cw_ptx_is_signed(test->type) ? signed_ops : unsigned_ops;
        return compare_in_order(builder, ops, test->relation, test->a, test->b);
    }
    cw_value *a = float_element(builder, test, test->a, index);
    cw_value *b = float_element(builder, test, test->b, index);
    if (test->relation <= ORDER_COUNT) {
        return compare_numbers(builder, test->relation, a, b);
    }
    return cw_not(builder, compare_numbers(builder, test->relation - ORDER_COUNT - 1, a, b));
}

static cw_value *combine(cw_builder *builder, const comparison *test, cw_value *outcome)
{
    return test->predicate ? cw_binary(builder, test->combine, outcome, test->predicate) : outcome;
}

static void lower_setp(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    comparison test = read_comparison(self, self->type);
    cw_value *outcome = compare_element(builder, &test, 0);
    cw_ptx_result(self, combine(builder, &test, outcome));
    if (cw_ptx_has_second_result(self)) {
        cw_value *second = self->type & CW_PTX_HALF_PAIRS ? compare_element(builder, &test, 1)
                                                          : cw_not(builder, outcome);
        cw_ptx_second_result(self, combine(builder, &test, second));
    }
}

/* What `set` may compare, given its destination. */
static cw_ptx_type comparable_types(cw_ptx_type destination)
{
    if (destination & WORDS) {
        return SCALARS | CW_PTX_HALVES;
    }
    if (destination & SHORTS) {
        return CW_PTX_F16 | CW_PTX_BF16;
    }
    if (destination & CW_PTX_HALF_PAIRS) {
        return destination;
    }
    return destination == CW_PTX_F32 ? SCALARS : SCALARS | CW_PTX_F16 | destination;
}

/* 1.0 or all ones, in every element. */
static uint32_t bits_for_true(cw_ptx_type destination)
{
    switch (cw_ptx_element_type(destination)) {
    case CW_PTX_F32: return 0x3f800000;
    case CW_PTX_F16: return 0x3c00;
    case CW_PTX_BF16: return 0x3f80;
    default: return UINT32_MAX;
    }
}

static void lower_set(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    comparison test = read_comparison(self, cw_ptx_take_type(self, comparable_types(self->type)));
    unsigned count = cw_ptx_element_count(test.type);
    cw_type type = cw_integer_type(cw_ptx_type_bits(self->type) / count);
    cw_value *if_true = cw_constant(builder, type, bits_for_true(self->type));
    cw_value *if_false = cw_constant(builder, type, 0);
    cw_value *results[2] = {0};
    for (unsigned i = 0; i < count; i++) {
        cw_value *outcome = combine(builder, &test, compare_element(builder, &test, i));
        results[i] = cw_select(builder, outcome, if_true, if_false);
    }
    cw_ptx_result(self, cw_ptx_join_elements(builder, test.type, results));
}

static void lower_selp(cw_ptx_lowering *self)
{
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    cw_ptx_result(self, cw_select(self->builder, cw_ptx_source_as(self, 3, CW_PTX_PRED), a, b));
}

static void lower_slct(cw_ptx_lowering *self)
{
    cw_builder *builder = self->builder;
    cw_value *a = cw_ptx_source(self, 1);
    cw_value *b = cw_ptx_source(self, 2);
    comparison test = {.type = cw_ptx_take_type(self, CW_PTX_S32 | CW_PTX_F32),
                       .relation = GREATER_EQUAL};
    test.flush = test.type == CW_PTX_F32 && cw_ptx_take(self, "ftz");
    test.a = cw_ptx_source_as(self, 3, test.type);
    test.b = cw_constant(builder, test.a->type, 0);
    cw_ptx_result(self, cw_select(builder, compare_element(builder, &test, 0), a, b));
}

const cw_ptx_row cw_ptx_compare_instructions[] = {
    {"setp", SCALARS | CW_PTX_HALVES, lower_setp, 0},
    {"set", WORDS | SHORTS | CW_PTX_F32 | CW_PTX_HALVES, lower_set, 0},
    {"selp", SCALARS, lower_selp, 0},
    {"slct", SCALARS, lower_slct, 0},
    {0},
};

#include "targets/simd/bit_tests.h"

static bool take_operands(const cw_value *value, cw_op op, const cw_shape *shapes,
                          cw_bit_test *test)
{
    for (uint32_t side = 0; side < 2 && value->op == op && value->type == CW_I32; side++) {
        const cw_shape *shape = &shapes[cw_source(value, side)->id];
        test->counter = cw_source(value, side);
        test->bits = cw_source(value, 1 - side);
        if (cw_shape_is_counter(shape, shape->width) &&
            cw_shape_is_uniform(&shapes[test->bits->id])) {
            return true;
        }
    }
    return false;
}

bool cw_find_bit_test(const cw_value *comparison, const cw_shape *shapes, cw_bit_test *test)
{
    cw_op op = comparison->op;
    if (op < CW_OP_EQ || op > CW_OP_LE_U || !cw_shape_is_varying(&shapes[comparison->id])) {
        return false;
    }
    const cw_value *a = cw_source(comparison, 0);
    const cw_value *b = cw_source(comparison, 1);
    if (op == CW_OP_EQ || op == CW_OP_NE) {
        *test = (cw_bit_test){.is_negated = op == CW_OP_NE};
        return cw_is_constant(b) && !b->attributes.immediate &&
               take_operands(a, CW_OP_AND, shapes, test);
    }
    /* x < x ^ y if x lacks the highest bit of y, and x ^ y <= x is the opposite. */
    *test = (cw_bit_test){.is_highest_only = true, .is_negated = op == CW_OP_LE_U};
    if (op == CW_OP_LT_U) {
        return take_operands(b, CW_OP_XOR, shapes, test) && test->counter == a;
    }
    return op == CW_OP_LE_U && take_operands(a, CW_OP_XOR, shapes, test) && test->counter == b;
}

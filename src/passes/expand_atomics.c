/* Any atomic operation, as a loop around a swap. */
#include "ir/floats.h"
#include "passes/passes.h"

static cw_value *add_floats(cw_builder *builder, cw_space space, cw_value *a, cw_value *b)
{
    if (a->type == CW_F64 || space == CW_SPACE_SHARED) {
        return cw_binary(builder, CW_OP_FADD, a, b);
    }
    a = cw_unary(builder, CW_OP_FLUSH, a);
    b = cw_unary(builder, CW_OP_FLUSH, b);
    return cw_unary(builder, CW_OP_FLUSH, cw_binary(builder, CW_OP_FADD, a, b));
}

static cw_value *combine(cw_builder *builder, const cw_instruction *atomic, cw_value *old)
{
    static const cw_op ops[] = {
        [CW_COMBINE_ADD] = CW_OP_ADD,     [CW_COMBINE_MIN_S] = CW_OP_MIN_S,
        [CW_COMBINE_MIN_U] = CW_OP_MIN_U, [CW_COMBINE_MAX_S] = CW_OP_MAX_S,
        [CW_COMBINE_MAX_U] = CW_OP_MAX_U, [CW_COMBINE_AND] = CW_OP_AND,
        [CW_COMBINE_OR] = CW_OP_OR,       [CW_COMBINE_XOR] = CW_OP_XOR,
    };
    cw_value *value = cw_source(atomic, 1);
    switch (atomic->attributes.combine) {
    case CW_COMBINE_EXCHANGE: return value;
    case CW_COMBINE_INCREMENT: {
        cw_value *next = cw_binary_constant(builder, CW_OP_ADD, old, 1);
        cw_value *zero = cw_constant(builder, old->type, 0);
        return cw_select(builder, cw_binary(builder, CW_OP_LT_U, old, value), next, zero);
    }
    case CW_COMBINE_DECREMENT:
        return cw_binary(builder, CW_OP_MIN_U, cw_binary_constant(builder, CW_OP_SUB, old, 1),
                         value);
    default:
        return cw_type_is_float(old->type)
                   ? add_floats(builder, atomic->attributes.space, old, value)
                   : cw_binary(builder, ops[atomic->attributes.combine], old, value);
    }
}

void cw_expand_atomic(cw_instruction *atomic)
{
    cw_type type = cw_integer_type(cw_type_bits(atomic->type));
    cw_value *address = cw_source(atomic, 0);
    cw_builder builder = {.block = atomic->block, .location = atomic->location};
    cw_block *rest = cw_split_block(atomic);
    cw_block *loop = cw_add_block(rest->function);
    /* A guess, which the swap checks. */
    cw_value *first = cw_load(&builder, atomic->attributes.space, type, address);
    cw_jump(&builder, loop);

    builder.block = loop;
    cw_value *expected = cw_unary(&builder, CW_OP_PHI, first);
    cw_value *old = cw_bitcast(&builder, atomic->type, expected);
    cw_value *sources[] = {address, expected, cw_bits_of(&builder, combine(&builder, atomic, old))};
    cw_attributes attributes = atomic->attributes;
    attributes.combine = 0;
    cw_value *seen = cw_build(&builder, CW_OP_COMPARE_SWAP, type, attributes, 3, sources);
    cw_branch(&builder, cw_binary(&builder, CW_OP_EQ, seen, expected), rest, loop);
    cw_add_source(expected, seen);
    cw_replace(atomic, old);
}

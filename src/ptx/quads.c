/* `mma.m8n8k4` on halves (ISA 9.7.14.5.1). Lanes 4i to 4i+3 and the four that are 16 further make a
 * product. */
#include "ir/floats.h"
#include "ptx/formats.h"
#include "ptx/fragments.h"

enum { DEPTH = 4, SUMS = 8 };

static cw_value *masked(cw_builder *builder, cw_value *value, uint64_t mask)
{
    return cw_binary_constant(builder, CW_OP_AND, value, mask);
}

/* One of the four halves in two registers of the lane with that number, from 0 to 7, in the
 * product. */
static cw_value *half_of(cw_builder *builder, cw_value *const *registers, cw_value *member,
                         cw_value *index)
{
    cw_value *high = cw_binary_constant(builder, CW_OP_SHL, masked(builder, member, 4), 2);
    cw_value *lane = cw_binary(builder, CW_OP_OR, masked(builder, cw_this_lane(builder), 12),
                               cw_binary(builder, CW_OP_OR, high, masked(builder, member, 3)));
    cw_value *halves =
        cw_ptx_from_lane(builder, cw_ptx_join_elements(builder, CW_PTX_F32X2, registers), lane);
    cw_value *shift =
        cw_resize(builder, CW_I64,
                  cw_binary_constant(builder, CW_OP_MUL, masked(builder, index, 3), 16), false);
    return cw_ptx_widen(
        builder, CW_PTX_F16,
        cw_resize(builder, CW_I16, cw_binary(builder, CW_OP_SHR_U, halves, shift), false));
}

/* `line` is a row of a or a column of b. A lane holds either one line, or one k of four lines. */
static cw_value *factor(cw_builder *builder, cw_value *const *registers, bool holds_line,
                        cw_value *line, unsigned k)
{
    cw_value *member =
        holds_line ? line : cw_binary_constant(builder, CW_OP_OR, masked(builder, line, 4), k);
    return half_of(builder, registers, member, holds_line ? cw_constant(builder, CW_I32, k) : line);
}

static cw_value *sum_of(cw_builder *builder, const cw_ptx_quad_product *product, unsigned i)
{
    cw_value *lane = cw_this_lane(builder);
    cw_value *row = cw_binary_constant(builder, CW_OP_SHR_U, masked(builder, lane, 16), 2);
    cw_value *column = cw_constant(builder, CW_I32, i);
    if (product->is_d_half) {
        row = cw_binary(builder, CW_OP_OR, row, masked(builder, lane, 3));
    } else {
        row = cw_binary(builder, CW_OP_OR, row,
                        cw_binary_constant(builder, CW_OP_OR, masked(builder, lane, 1), i & 2));
        column = cw_binary_constant(builder, CW_OP_OR, masked(builder, lane, 2), i & 5);
    }
    cw_value *sum = product->is_c_half ? half_of(builder, &product->c[(i & 4) / 2], row, column)
                                       : cw_bitcast(builder, CW_F32, product->c[i]);
    for (unsigned k = 0; k < DEPTH; k++) {
        cw_value *a = factor(builder, product->a, !product->is_a_by_column, row, k);
        cw_value *b = factor(builder, product->b, product->is_b_by_column, column, k);
        sum = cw_ternary(builder, CW_OP_FMA, a, b, sum);
    }
    return product->is_d_half ? cw_ptx_narrow(builder, CW_PTX_F16, sum, CW_ROUND_NEAREST)
                              : cw_bits_of(builder, sum);
}

void cw_ptx_multiply_in_quads(cw_builder *builder, cw_ptx_quad_product *product)
{
    for (unsigned i = 0; i < SUMS; i++) {
        product->d[i] = sum_of(builder, product, i);
    }
    for (size_t i = 0; product->is_d_half && i < SUMS / 2; i++) {
        product->d[i] = cw_ptx_join_elements(builder, CW_PTX_F16X2, &product->d[2 * i]);
    }
}

/*
 * Sparse matrices (ISA 9.7.14.6). A row is cut into chunks of four units, of which two are stored,
 * and a nibble of metadata says which. A unit is 16 bits for elements of that size or more, else 8.
 */
#include "ptx/fragments.h"

static bool has_wide_units(const cw_ptx_fragment *sparse)
{
    return sparse->element.bits >= 16;
}

unsigned cw_ptx_selector_count(const cw_ptx_fragment *sparse)
{
    return (has_wide_units(sparse) ? 8 : 4) / cw_ptx_fragment_register_count(sparse);
}

static cw_value *field(cw_builder *builder, cw_value *word, cw_value *position, unsigned bits)
{
    return cw_binary_constant(builder, CW_OP_AND, cw_binary(builder, CW_OP_SHR_U, word, position),
                              cw_low_bits(bits));
}

/* Puts the two units at the start of `pair` where the nibble at the start of `places` says. */
static cw_value *spread(cw_builder *builder, cw_value *pair, cw_value *places, unsigned unit)
{
    cw_value *chunk = cw_constant(builder, CW_I64, 0);
    for (uint64_t i = 0; i < 2; i++) {
        cw_value *value = field(builder, pair, cw_constant(builder, CW_I32, i * unit), unit);
        cw_value *place = field(builder, places, cw_constant(builder, CW_I32, 2 * i), 2);
        place =
            cw_resize(builder, CW_I64, cw_binary_constant(builder, CW_OP_MUL, place, unit), false);
        chunk = cw_binary(
            builder, CW_OP_OR, chunk,
            cw_binary(builder, CW_OP_SHL, cw_resize(builder, CW_I64, value, false), place));
    }
    return chunk;
}

/* A stored register stands for two words, so a lane takes one from the lane at half its place. */
cw_ptx_fragment cw_ptx_fill_in_zeros(cw_builder *builder, const cw_ptx_fragment *sparse,
                                     cw_value *metadata, unsigned selector)
{
    cw_ptx_fragment dense = *sparse;
    dense.columns *= 2;
    bool is_wide = has_wide_units(sparse);
    cw_value *row_start = cw_binary_constant(builder, CW_OP_AND, cw_this_lane(builder),
                                             CW_WARP_SIZE - CW_PTX_ROW_LANES);
    cw_value *in_row =
        cw_binary_constant(builder, CW_OP_AND, cw_this_lane(builder), CW_PTX_ROW_LANES - 1);
    cw_value *half = cw_binary_constant(builder, CW_OP_AND, in_row, 1);
    for (unsigned i = 0; i < cw_ptx_fragment_register_count(&dense); i++) {
        unsigned down = i % 2;
        unsigned stored = (i / 4 * 2) + down;
        cw_value *word = cw_binary_constant(builder, CW_OP_ADD, in_row,
                                            (uint64_t)(i / 2 % 2) * CW_PTX_ROW_LANES);
        cw_value *run = cw_binary_constant(builder, CW_OP_SHR_U, word, 1);
        cw_value *pair = cw_ptx_from_lane(builder, sparse->registers[stored],
                                          cw_binary(builder, CW_OP_ADD, row_start, run));

        unsigned holder = (selector * CW_PTX_ROW_LANES / cw_ptx_selector_count(sparse)) +
                          (is_wide ? stored / 2 : stored);
        cw_value *places = cw_ptx_from_lane(
            builder, metadata, cw_binary_constant(builder, CW_OP_ADD, row_start, holder));
        cw_value *nibble =
            is_wide ? cw_binary_constant(builder, CW_OP_ADD, run, (uint64_t)down * 4) : word;
        places = cw_binary(builder, CW_OP_SHR_U, places,
                           cw_binary_constant(builder, CW_OP_MUL, nibble, 4));

        cw_value *result = NULL;
        if (is_wide) {
            cw_value *shift =
                cw_resize(builder, CW_I64, cw_binary_constant(builder, CW_OP_MUL, half, 32), false);
            result = cw_binary(builder, CW_OP_SHR_U, spread(builder, pair, places, 16), shift);
        } else {
            result = spread(builder,
                            cw_binary(builder, CW_OP_SHR_U, pair,
                                      cw_binary_constant(builder, CW_OP_MUL, half, 16)),
                            places, 8);
        }
        dense.registers[i] = cw_resize(builder, CW_I32, result, false);
    }
    return dense;
}

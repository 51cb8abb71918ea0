/*
 * The operands of `matrix_product`, which adds a × b to the sums, term by term in the order of k,
 * with fused multiply-adds. Each warp has a board of slots, and a slot has an element for each
 * lane.
 *
 * The matrices are cut into bands of 8 rows, with b transposed. In a slot, four lanes share a row.
 * A band of a or b has `steps * run` slots: in each step, a lane holds `run` neighbouring elements.
 * The sums have two slots for each pair of bands, and a lane holds two neighbouring columns.
 */
#ifndef CW_IR_PRODUCTS_H
#define CW_IR_PRODUCTS_H

#include "ir/ops.h"

enum { CW_BOARD_SIZE = 8 << 10, CW_MAX_PRODUCT_DEPTH = 64 };

typedef union {
    struct {
        unsigned a_bands : 3;
        unsigned b_bands : 3;
        unsigned steps : 3;
        unsigned run : 4;
        unsigned is_double : 1;
    };
    uint32_t packed;
} cw_product;

static inline unsigned cw_sum_slot(cw_product product, unsigned a_band, unsigned b_band)
{
    return 2 * ((b_band * product.a_bands) + a_band);
}

/* The bands of b follow those of a. One more than the last gives the number of slots. */
static inline unsigned cw_band_slot(cw_product product, unsigned band)
{
    return cw_sum_slot(product, 0, product.b_bands) + (band * product.steps * product.run);
}

#endif

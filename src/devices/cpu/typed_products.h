/* products.c includes this for each ELEMENT. A row of sums has its even columns first. */

typedef ELEMENT NAMED(row) __attribute__((vector_size(COLUMNS * sizeof(ELEMENT))));

/* Gives b's band as a row of columns for each k. */
INLINE void NAMED(transpose)(const ELEMENT (*band)[CW_WARP_SIZE], cw_product product, unsigned run,
                             NAMED(row) * rows)
{
    for (unsigned step = 0; step < product.steps; step++) {
        for (unsigned i = 0; i < run; i++) {
            const ELEMENT *slot = band[(step * run) + i];
#pragma GCC unroll 4
            for (unsigned lane = 0; lane < ROW_LANES; lane++) {
                const ELEMENT *at = slot + lane;
                rows[(((step * ROW_LANES) + lane) * run) + i] =
                    (NAMED(row)){at[0], at[8], at[16], at[24], at[4], at[12], at[20], at[28]};
            }
        }
    }
}

INLINE void NAMED(multiply_bands)(const ELEMENT (*a)[CW_WARP_SIZE], const NAMED(row) * b,
                                  cw_product product, unsigned run, ELEMENT (*sums)[CW_WARP_SIZE])
{
    NAMED(row) rows[ROWS];
#pragma GCC unroll 8
    for (size_t row = 0; row < ROWS; row++) {
        const ELEMENT *even = &sums[0][row * ROW_LANES];
        const ELEMENT *odd = &sums[1][row * ROW_LANES];
        rows[row] =
            (NAMED(row)){even[0], even[1], even[2], even[3], odd[0], odd[1], odd[2], odd[3]};
    }
    for (unsigned group = 0; group < product.steps * ROW_LANES; group++) {
        for (unsigned i = 0; i < run; i++, b++) {
            const ELEMENT *factors = &a[(group / ROW_LANES * run) + i][group % ROW_LANES];
#pragma GCC unroll 8
            for (size_t row = 0; row < ROWS; row++) {
#pragma GCC unroll 8
                for (int column = 0; column < COLUMNS; column++) {
                    rows[row][column] =
                        FMA(factors[row * ROW_LANES], (*b)[column], rows[row][column]);
                }
            }
        }
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < ROWS; row++) {
#pragma GCC unroll 8
        for (size_t column = 0; column < COLUMNS; column++) {
            sums[column / ROW_LANES][(row * ROW_LANES) + (column % ROW_LANES)] = rows[row][column];
        }
    }
}

INLINE void NAMED(multiply)(ELEMENT (*slots)[CW_WARP_SIZE], cw_product product, unsigned run)
{
    NAMED(row) b[CW_MAX_PRODUCT_DEPTH];
    for (unsigned b_band = 0; b_band < product.b_bands; b_band++) {
        NAMED(transpose)(&slots[cw_band_slot(product, product.a_bands + b_band)], product, run, b);
        for (unsigned a_band = 0; a_band < product.a_bands; a_band++) {
            NAMED(multiply_bands)(&slots[cw_band_slot(product, a_band)], b, product, run,
                                  &slots[cw_sum_slot(product, a_band, b_band)]);
        }
    }
}

#undef ELEMENT
#undef FMA
#undef NAMED

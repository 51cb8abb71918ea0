/*
 * A matrix spread over a warp's registers (ISA 9.7.14.5), and the product of two.
 *
 * The matrix is cut into tiles of 8 rows. Four lanes share a tile's row, and each holds a run of
 * neighbouring elements: one register's worth in A and B, and two elements in C and D. B is kept
 * transposed, so the rows of A and of B both run along k. `wmma` leaves its layout open, and gets
 * the same one.
 */
#ifndef CW_PTX_FRAGMENTS_H
#define CW_PTX_FRAGMENTS_H

#include "ir/builder.h"
#include "ir/matrices.h"
#include "ptx/types.h"

enum { CW_PTX_TILE_ROWS = 8, CW_PTX_ROW_LANES = 4, CW_PTX_MAX_FRAGMENT_REGISTERS = 8 };

typedef struct {
    unsigned bits;
    cw_ptx_type float_type; /* 0 for an integer */
    bool is_signed;
    cw_matrix_element kind;
} cw_ptx_matrix_element;

typedef enum { CW_PTX_MATRIX_A, CW_PTX_MATRIX_B, CW_PTX_ACCUMULATOR } cw_ptx_matrix_role;

typedef struct {
    cw_ptx_matrix_role role;
    cw_ptx_matrix_element element;
    unsigned rows, columns;
    cw_value *registers[CW_PTX_MAX_FRAGMENT_REGISTERS]; /* integers */
} cw_ptx_fragment;

cw_ptx_type cw_ptx_fragment_register_type(const cw_ptx_fragment *fragment);
unsigned cw_ptx_fragment_register_count(const cw_ptx_fragment *fragment);
unsigned cw_ptx_tiles_down(const cw_ptx_fragment *fragment);
unsigned cw_ptx_tiles_across(const cw_ptx_fragment *fragment);

typedef struct {
    cw_value *row, *column;
} cw_ptx_matrix_place;

/* Where this lane's register starts. Its other elements follow in the same row. */
cw_ptx_matrix_place cw_ptx_fragment_place(cw_builder *builder, const cw_ptx_fragment *fragment,
                                          unsigned register_index);

typedef struct {
    cw_op on_bits; /* for one-bit elements: CW_OP_AND or CW_OP_XOR */
    cw_rounding rounding;
    bool saturates;
} cw_ptx_product_mode;

/* Sets the registers of `d` to a × b + c. The terms are added to c in the order of k. */
void cw_ptx_multiply_fragments(cw_builder *builder, cw_ptx_product_mode mode,
                               const cw_ptx_fragment *a, const cw_ptx_fragment *b,
                               const cw_ptx_fragment *c, cw_ptx_fragment *d);

/* The value, of 32 or 64 bits, that another lane has. */
cw_value *cw_ptx_from_lane(cw_builder *builder, cw_value *value, cw_value *lane);

/* matrix_unit.c. The same by the IR's matrix operations, which give the same bits. */

/* Returns false for a product that the unit cannot make. */
bool cw_ptx_multiply_in_unit(cw_builder *builder, cw_ptx_product_mode mode,
                             const cw_ptx_fragment *a, const cw_ptx_fragment *b,
                             const cw_ptx_fragment *c, cw_ptx_fragment *d);
/* `start` is a generic address. */
void cw_ptx_load_in_unit(cw_builder *builder, cw_value *start, cw_value *stride, bool is_transposed,
                         cw_ptx_fragment *fragment);
void cw_ptx_load_tiles_in_unit(cw_builder *builder, cw_value *address, bool is_transposed,
                               unsigned count, cw_value **tiles);
/* No lane goes on until all have come. */
void cw_ptx_synchronise_warp(cw_builder *builder);

/* sparse.c. The matrix that a sparse one stands for, which has twice the columns. */
cw_ptx_fragment cw_ptx_fill_in_zeros(cw_builder *builder, const cw_ptx_fragment *sparse,
                                     cw_value *metadata, unsigned selector);
/* How many values the selector can have. */
unsigned cw_ptx_selector_count(const cw_ptx_fragment *sparse);

/* quads.c. `mma.m8n8k4` on halves, in which each eight lanes have matrices and a layout of their
 * own. */
typedef struct {
    bool is_a_by_column, is_b_by_column;
    bool is_c_half, is_d_half;
    cw_value *a[2], *b[2];
    cw_value *c[8], *d[8]; /* four of each for halves */
} cw_ptx_quad_product;

void cw_ptx_multiply_in_quads(cw_builder *builder, cw_ptx_quad_product *product);

/* These two are for a register that holds an 8×8 matrix of 16-bit elements. */
cw_value *cw_ptx_transpose_tile(cw_builder *builder, cw_value *tile);
/* Eight lanes, from `first_lane` on, each give the shared address of a row. */
cw_value *cw_ptx_load_tile(cw_builder *builder, cw_value *address, unsigned first_lane);

#endif

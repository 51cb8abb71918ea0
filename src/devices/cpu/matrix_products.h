/* The matrix unit's products. Only matrix_unit.c includes this, and compiles it for each processor.
 */
#ifndef CW_DEVICES_CPU_MATRIX_PRODUCTS_H
#define CW_DEVICES_CPU_MATRIX_PRODUCTS_H

#include <stdalign.h>

#include "devices/cpu/matrix_loads.h"

/* Vectors go by pointer, since their way of passing depends on the processor. */
#define VECTOR(type, count) \
    type __attribute__((vector_size((count) * sizeof(type)), aligned(1), may_alias))
typedef VECTOR(float, 4) half_row;
typedef VECTOR(float, ROWS) row;
typedef VECTOR(int32_t, ROWS) word_row;
typedef VECTOR(_Float16, ROWS) f16_row;

enum { MAX_FACTORS = 16 * 128, MAX_DEPTH = 128 };

/* Eight elements, from `index` times eight on, as floats. A float holds every sum of integer terms
 * exactly. */
INLINE void widen(row *out, const char *elements, size_t index, cw_matrix_element element)
{
    typedef VECTOR(uint16_t, ROWS) short_row;
    typedef VECTOR(int8_t, ROWS) signed_row;
    typedef VECTOR(uint8_t, ROWS) byte_row;
    const word_row shifts = {28, 24, 20, 16, 12, 8, 4, 0};
    switch (element) {
    case CW_ELEMENT_F16:
        *out = __builtin_convertvector(((const f16_row *)elements)[index], row);
        break;
    case CW_ELEMENT_BF16:
        *out = (row)(__builtin_convertvector(((const short_row *)elements)[index], word_row) << 16);
        break;
    case CW_ELEMENT_TF32: *out = (row)(((const word_row *)elements)[index] & -(1 << 13)); break;
    case CW_ELEMENT_S8:
        *out = __builtin_convertvector(((const signed_row *)elements)[index], row);
        break;
    case CW_ELEMENT_U8:
        *out = __builtin_convertvector(((const byte_row *)elements)[index], row);
        break;
    case CW_ELEMENT_E5M2:
        *out = __builtin_convertvector(
            (f16_row)(__builtin_convertvector(((const byte_row *)elements)[index], short_row) << 8),
            row);
        break;
    case CW_ELEMENT_E4M3: {
        /* As a half, it is 256 times too small, and its NaN is a number. */
        short_row codes = __builtin_convertvector(((const byte_row *)elements)[index], short_row);
        short_row halves =
            (codes & 0x80) << 8 | (codes & 0x7f) << 7 | (short_row)((codes & 0x7f) == 0x7f);
        *out = __builtin_convertvector((f16_row)halves, row) * 256;
        break;
    }
    default: {
        word_row nibbles = ((word_row){0} + ((const int32_t *)elements)[index]) << shifts >> 28;
        *out = __builtin_convertvector(nibbles & (element == CW_ELEMENT_U4 ? 0xf : -1), row);
    }
    }
}

/* `tile` has a row of `depth` elements for each column of b. Gives a row of columns for each k. */
INLINE void transpose(row *out, const float *tile, size_t depth)
{
    for (size_t k = 0; k < depth; k += 4, out += 4) {
        row in[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            in[i] = __builtin_shufflevector(*(const half_row *)&tile[(i * depth) + k],
                                            *(const half_row *)&tile[((i + 4) * depth) + k], 0, 1,
                                            2, 3, 4, 5, 6, 7);
        }
        row low[] = {__builtin_shufflevector(in[0], in[1], 0, 8, 1, 9, 4, 12, 5, 13),
                     __builtin_shufflevector(in[2], in[3], 0, 8, 1, 9, 4, 12, 5, 13)};
        row high[] = {__builtin_shufflevector(in[0], in[1], 2, 10, 3, 11, 6, 14, 7, 15),
                      __builtin_shufflevector(in[2], in[3], 2, 10, 3, 11, 6, 14, 7, 15)};
        out[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 8, 9, 4, 5, 12, 13);
        out[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 10, 11, 6, 7, 14, 15);
        out[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 8, 9, 4, 5, 12, 13);
        out[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

INLINE void read_sums(row *sums, const char *c, cw_matrix_element element, size_t tile)
{
    const half_row *halves = (const half_row *)c + (tile * 2 * ROWS);
#pragma GCC unroll 8
    for (size_t i = 0; i < ROWS; i++) {
        if (element == CW_ELEMENT_F16) {
            widen(&sums[i], c, (tile * ROWS) + i, element);
        } else {
            sums[i] = element == CW_ELEMENT_S32
                          ? (row){0}
                          : (row)__builtin_shufflevector(halves[i], halves[ROWS + i], 0, 4, 1, 5, 2,
                                                         6, 3, 7);
        }
    }
}

INLINE void write_sums(char *d, const row *sums, cw_matrix_element element, size_t tile)
{
    half_row *halves = (half_row *)d + (tile * 2 * ROWS);
#pragma GCC unroll 8
    for (size_t i = 0; i < ROWS; i++) {
        if (element == CW_ELEMENT_F16) {
            ((f16_row *)d)[(tile * ROWS) + i] = __builtin_convertvector(sums[i], f16_row);
        } else {
            halves[i] = __builtin_shufflevector(sums[i], sums[i], 0, 2, 4, 6);
            halves[ROWS + i] = __builtin_shufflevector(sums[i], sums[i], 1, 3, 5, 7);
        }
    }
}

INLINE void add_term(row *sum, float a, const row *b)
{
#if __has_builtin(__builtin_elementwise_fma)
    *sum = __builtin_elementwise_fma((row){a, a, a, a, a, a, a, a}, *b, *sum);
#else
    for (int i = 0; i < ROWS; i++) {
        (*sum)[i] = __builtin_fmaf(a, (*b)[i], (*sum)[i]);
    }
#endif
}

/* `d` holds the terms' sums as floats. */
INLINE void add_integer_sums(char *d, const char *c, cw_matrix_job job)
{
    typedef VECTOR(uint32_t, ROWS) unsigned_row;
    for (size_t i = 0; i < (size_t)job.a_bands * job.b_bands * ROWS; i++) {
        word_row terms = __builtin_convertvector(((row *)d)[i], word_row);
        word_row before = ((const word_row *)c)[i];
        word_row after = (word_row)((unsigned_row)before + (unsigned_row)terms);
        word_row overflows =
            (((after ^ before) & (after ^ terms)) >> 31) & (job.saturates ? -1 : 0);
        ((word_row *)d)[i] = (after & ~overflows) | (((before >> 31) ^ INT32_MAX) & overflows);
    }
}

/* `depth` is that of a tile. */
INLINE void multiply_floats(char *const *matrices, cw_matrix_job job, cw_matrix_element a_element,
                            cw_matrix_element b_element, size_t depth)
{
    alignas(sizeof(row)) float a[MAX_FACTORS];
    alignas(sizeof(row)) row b[MAX_DEPTH];
    for (size_t i = 0; i < job.a_bands * depth * job.steps; i++) {
        widen((row *)a + i, matrices[0], i, a_element);
    }
    for (size_t b_band = 0; b_band < job.b_bands; b_band++) {
        for (size_t step = 0; step < job.steps; step++) {
            alignas(sizeof(row)) row tile[MAX_DEPTH / 4];
            for (size_t i = 0; i < depth; i++) {
                widen(&tile[i], matrices[1], (((b_band * job.steps) + step) * depth) + i,
                      b_element);
            }
            transpose(&b[step * depth], (const float *)tile, depth);
        }
        for (size_t a_band = 0; a_band < job.a_bands; a_band++) {
            row sums[ROWS];
            read_sums(sums, matrices[2], job.c_element, (b_band * job.a_bands) + a_band);
            for (size_t step = 0; step < job.steps; step++) {
                const float *tile = &a[((step * job.a_bands) + a_band) * ROWS * depth];
                for (size_t k = 0; k < depth; k++) {
#pragma GCC unroll 8
                    for (size_t i = 0; i < ROWS; i++) {
                        add_term(&sums[i], tile[(i * depth) + k], &b[(step * depth) + k]);
                    }
                }
            }
            write_sums(matrices[3], sums, job.d_element, (b_band * job.a_bands) + a_band);
        }
    }
    if (job.d_element == CW_ELEMENT_S32) {
        add_integer_sums(matrices[3], matrices[2], job);
    }
}

/* Their b has one band. A row of sums is four even columns in one register, and four odd in the
 * next. */
INLINE void multiply_doubles(char *const *matrices, cw_matrix_job job)
{
    typedef double tile[ROWS][ROW_LANES];
    const tile *a = (const tile *)matrices[0];
    const tile *b = (const tile *)matrices[1];
    for (size_t half = 0; half < (size_t)2 * job.a_bands; half++) {
        tile sums;
        memcpy(sums, matrices[2] + (half * sizeof sums), sizeof sums);
        for (size_t k = 0; k < (size_t)job.steps * ROW_LANES; k++) {
            const tile *left = &a[(k / ROW_LANES * job.a_bands) + (half / 2)];
#pragma GCC unroll 8
            for (size_t i = 0; i < ROWS; i++) {
#pragma GCC unroll 4
                for (size_t lane = 0; lane < ROW_LANES; lane++) {
                    sums[i][lane] = __builtin_fma(
                        (*left)[i][k % ROW_LANES],
                        b[k / ROW_LANES][(2 * lane) + (half % 2)][k % ROW_LANES], sums[i][lane]);
                }
            }
        }
        memcpy(matrices[3] + (half * sizeof sums), sums, sizeof sums);
    }
}

/* The common kinds get code of their own. */
INLINE void multiply(char *const *matrices, cw_matrix_job job)
{
    switch (job.a_element) {
    case CW_ELEMENT_F64: multiply_doubles(matrices, job); break;
    case CW_ELEMENT_F16: multiply_floats(matrices, job, CW_ELEMENT_F16, CW_ELEMENT_F16, 8); break;
    case CW_ELEMENT_BF16:
        multiply_floats(matrices, job, CW_ELEMENT_BF16, CW_ELEMENT_BF16, 8);
        break;
    case CW_ELEMENT_TF32:
        multiply_floats(matrices, job, CW_ELEMENT_TF32, CW_ELEMENT_TF32, 4);
        break;
    case CW_ELEMENT_S4:
    case CW_ELEMENT_U4: multiply_floats(matrices, job, job.a_element, job.b_element, 32); break;
    default: multiply_floats(matrices, job, job.a_element, job.b_element, 16); break;
    }
}

#endif

/* The matrix unit's loads. Only matrix_unit.c includes this, and compiles it for each processor. */
#ifndef CW_DEVICES_CPU_MATRIX_LOADS_H
#define CW_DEVICES_CPU_MATRIX_LOADS_H

#include <string.h>

#include "base/bits.h"
#include "ir/matrices.h"

#define INLINE static inline __attribute__((always_inline))

enum { ROWS = 8, ROW_LANES = 4, ROW_SIZE = CW_SLOT_SIZE / ROWS };

/* A register of factors, or of sums that are halves, is a tile with its rows one after another. */
INLINE void load_plain_tile(char *tile, const char *start, size_t pitch, size_t row_size)
{
#pragma GCC unroll 8
    for (size_t row = 0; row < ROWS; row++) {
        memcpy(tile + (row * row_size), start + (row * pitch), row_size);
    }
}

/* Sums of 32 bits or more have their even columns in one register, and the odd in the next. */
INLINE void load_tile(char *tile, const char *start, size_t row_pitch, size_t column_pitch,
                      size_t size, size_t columns, bool is_split)
{
    for (size_t row = 0; row < ROWS; row++) {
#pragma GCC unroll 16
        for (size_t column = 0; column < columns; column++) {
            size_t place = is_split ? (column % 2 * CW_WARP_SIZE) + (row * ROW_LANES) + (column / 2)
                                    : (row * columns) + column;
            memcpy(tile + (place * size), start + (row * row_pitch) + (column * column_pitch),
                   size);
        }
    }
}

/* Sub-byte elements are never transposed, and go as bytes. */
INLINE void load_fragment_of(char *d, cw_matrix_job job, const char *start, size_t pitch,
                             size_t size, bool is_sum)
{
    size_t columns = is_sum ? ROWS : CW_MAX(ROW_SIZE / size, ROW_LANES);
    size_t row_pitch = job.is_transposed ? size : pitch;
    size_t column_pitch = job.is_transposed ? pitch : size;
    bool is_split = is_sum && size >= sizeof(uint32_t);
    for (size_t down = 0; down < job.a_bands; down++) {
        for (size_t across = 0; across < job.steps; across++) {
            size_t number = job.action == CW_MATRIX_LOAD_B ? (down * job.steps) + across
                                                           : (across * job.a_bands) + down;
            char *tile = d + (number * ROWS * columns * size);
            const char *corner =
                start + (down * ROWS * row_pitch) + (across * columns * column_pitch);
            if (job.is_transposed || is_split) {
                load_tile(tile, corner, row_pitch, column_pitch, size, columns, is_split);
            } else {
                load_plain_tile(tile, corner, pitch, columns * size);
            }
        }
    }
}

/* With a constant size, each copy is one instruction. */
INLINE void load_fragment(char *d, cw_matrix_job job, const char *start, uint32_t stride)
{
    unsigned bits = cw_element_bits(job.a_element);
    size_t pitch = (size_t)stride * bits / 8;
    bool is_sum = job.action == CW_MATRIX_LOAD_C;
    if (bits == 16) {
        load_fragment_of(d, job, start, pitch, 2, false);
    } else if (bits < 16) {
        load_fragment_of(d, job, start, pitch, 1, false);
    } else if (bits == 64) {
        load_fragment_of(d, job, start, pitch, 8, is_sum);
    } else if (is_sum) {
        load_fragment_of(d, job, start, pitch, 4, true);
    } else {
        load_fragment_of(d, job, start, pitch, 4, false);
    }
}

INLINE void load_tiles(char *d, cw_matrix_job job, const char *start, const uint32_t *offsets)
{
    for (size_t tile = 0; tile < job.steps; tile++, d += CW_SLOT_SIZE, offsets += ROWS) {
        uint16_t rows[ROWS][ROWS];
        for (size_t row = 0; row < ROWS; row++) {
            memcpy(job.is_transposed ? (char *)rows[row] : d + (row * ROW_SIZE),
                   start + offsets[row], ROW_SIZE);
        }
        if (job.is_transposed) {
            load_tile(d, (const char *)rows, sizeof **rows, ROW_SIZE, sizeof **rows, ROWS, false);
        }
    }
}

#endif

/* Finds the shape of every value, and where the lanes of a group part and meet. */
#ifndef CW_TARGETS_SIMD_DIVERGENCE_H
#define CW_TARGETS_SIMD_DIVERGENCE_H

#include "targets/simd/shape.h"

typedef struct {
    bool diverges; /* its branch may send lanes both ways */
    bool partial;  /* some lanes may be elsewhere while it runs */
    bool mixes;    /* lanes may come by different edges or at different times, so phis blend */
} cw_block_divergence;

typedef struct {
    cw_shape *shapes;            /* by value id */
    cw_block_divergence *blocks; /* by block id */
    cw_bounds bounds;
} cw_divergence;

typedef struct {
    cw_arena *arena;
    const cw_function *function; /* its loops are normalised and closed */
    const cw_loop_forest *forest;
    const cw_special_limits *limits;
    unsigned width;
    /* By block id, or NULL: branches to take for uniform, to see what that gains. */
    const bool *agreeing;
    bool across_warps; /* count as uniform only what all the warps of a block share */
} cw_divergence_request;

cw_divergence cw_find_divergence(const cw_divergence_request *request);

/* Whether the block ends in a branch on `all_compare`. Its second successor is for when that fails.
 */
bool cw_asks_for_agreement(const cw_block *block);

#endif

/*
 * How a value differs between the lanes of a group.
 *
 * The lanes fall into aligned segments, and each lane holds
 *
 *     base[its segment] + offsets[lane]
 *
 * where the offsets are known now, the bases only at run time, and each base ends in `zeros` zero
 * bits. So a uniform value has one segment and equal offsets, `threadIdx.x` has one segment and
 * offsets 0 to 31, and `row * n + column` in a 16x16 block has two segments. Such a *structured*
 * value costs one scalar for each segment. A *varying* value has segments of one lane, and is a
 * vector.
 */
#ifndef CW_TARGETS_SIMD_SHAPE_H
#define CW_TARGETS_SIMD_SHAPE_H

#include "passes/passes.h"

/* Shorter segments would take more scalar operations than a vector takes. */
enum { CW_MIN_SEGMENT = 8, CW_MAX_SEGMENTS = CW_WARP_SIZE / CW_MIN_SEGMENT };

typedef struct {
    uint8_t width;   /* of the group */
    uint8_t bits;    /* of the value, and of the arithmetic above */
    uint8_t segment; /* lanes; 0 while the analysis knows nothing yet */
    uint8_t zeros;   /* with `bits` of them, each lane's value is its offset */
    uint64_t offsets[CW_WARP_SIZE];
} cw_shape;

static inline bool cw_shape_is_varying(const cw_shape *shape)
{
    return shape->segment == 1 && shape->width > 1;
}

static inline bool cw_shape_is_constant(const cw_shape *shape)
{
    return shape->zeros >= shape->bits;
}

/* The length of the longest segments within which all lanes are equal. */
unsigned cw_shape_flat_segment(const cw_shape *shape);

static inline bool cw_shape_is_uniform(const cw_shape *shape)
{
    return cw_shape_flat_segment(shape) == shape->width;
}

/* How far one lane's value lies above another's, in the same segment. */
static inline int64_t cw_shape_distance(const cw_shape *shape, unsigned from, unsigned to)
{
    return cw_sign_extend(shape->offsets[to] - shape->offsets[from], shape->bits);
}

/* Whether, in every segment, each lane lies `stride` above the one before. */
bool cw_shape_has_stride(const cw_shape *shape, int64_t stride);

/* Whether each run of that many lanes counts up from a multiple of that number, and so cannot wrap.
 */
bool cw_shape_is_counter(const cw_shape *shape, unsigned run);

/* Whether each segment spans so little of the type's range that it can wrap only once. */
bool cw_shape_is_compact(const cw_shape *shape);

/* The number of low bits that are zero in every lane. */
unsigned cw_shape_alignment(const cw_shape *shape);

/* Widens `shape` to cover `other` too. `mixed` lets each lane take either. True if it changed. */
bool cw_shape_merge(cw_shape *shape, const cw_shape *other, cw_type type, bool mixed);

cw_shape cw_varying_shape(cw_type type, unsigned width);

/* The shape of a value that is no phi, from the shapes of its sources, which are by value id. */
cw_shape cw_shape_of_value(const cw_value *value, const cw_shape *shapes, const cw_bounds *bounds,
                           unsigned width);

#endif

/* Upper bounds of integers, read as unsigned. They prove that index arithmetic does not wrap. */
#ifndef CW_PASSES_BOUNDS_H
#define CW_PASSES_BOUNDS_H

#include "ir/ir.h"

/* The greatest value of each special register, or 0 where nothing is known. */
typedef struct {
    uint32_t maximum[CW_SPECIAL_COUNT];
} cw_special_limits;

extern const cw_special_limits cw_limits_of_any_block;

/* Start with the arena and the limits, which may be NULL. */
typedef struct {
    cw_arena *arena;
    const cw_special_limits *limits;
    CW_ARRAY(uint64_t) headroom; /* by value id: how far the bound lies below the type's own */
} cw_bounds;

/* Derives a value's bound from those of its sources, so record definitions before their uses. */
void cw_record_bound(cw_bounds *bounds, const cw_value *value);
uint64_t cw_upper_bound(const cw_bounds *bounds, const cw_value *value);

static inline bool cw_is_non_negative(const cw_bounds *bounds, const cw_value *value)
{
    return cw_upper_bound(bounds, value) <= cw_low_bits(cw_type_bits(value->type) - 1);
}

/* Records every value of the function. */
cw_bounds cw_find_bounds(cw_arena *arena, const cw_function *function,
                         const cw_special_limits *limits);

#endif

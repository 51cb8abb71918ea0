/* Which memory each block of a launch can touch, given the launch's shape and arguments. */
#ifndef CW_PASSES_FOOTPRINT_H
#define CW_PASSES_FOOTPRINT_H

#include "ir/ir.h"

/* A thread's place has six coordinates, numbered as the special registers that hold them. */
enum { CW_COORDINATE_COUNT = CW_SPECIAL_BLOCK_Z + 1 };

/* The sum of each coordinate times its stride, plus a number from `base` to `base + spread`. */
typedef struct {
    int64_t strides[CW_COORDINATE_COUNT];
    int64_t base;
    uint64_t spread;
} cw_linear_form;

typedef struct {
    cw_linear_form bytes;
    bool writes;
} cw_touch;

typedef struct {
    uint32_t extents[CW_COORDINATE_COUNT];
    CW_ARRAY(cw_touch) touches; /* of memory that outlives the block */
} cw_footprint;

/*
 * Start with the extents. `variables` has the addresses that a launch supplies. Returns false if
 * the kernel may meet others in some further way, such as an atomic operation or a service.
 */
bool cw_find_footprint(cw_arena *arena, const cw_program *program, const void *parameters,
                       const uint64_t *variables, cw_footprint *footprint);

typedef enum {
    CW_SHARES_NOTHING,
    CW_SHARES_SAFELY, /* only reads, or only between blocks that have the same index */
    CW_MAY_CONFLICT,
} cw_sharing;

/* The two launches have the same grid. */
cw_sharing cw_compare_footprints(const cw_footprint *first, const cw_footprint *second);

#endif

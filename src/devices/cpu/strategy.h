/*
 * How to run a launch. Static rules make a choice, and a strategy is a set of changes to that
 * choice. No change affects a kernel's results, beyond the order of its atomic operations.
 */
#ifndef CW_DEVICES_CPU_STRATEGY_H
#define CW_DEVICES_CPU_STRATEGY_H

#include "devices/cpu/block.h"

/* The tuner tries them in this order. */
typedef enum {
    CW_FLIP_STREAMING = 1 << 0, /* whether stores go past the cache */
    CW_FLIP_JOINING = 1 << 1,   /* whether neighbouring blocks run together */
    CW_ONE_CORE = 1 << 2,
    /* From here on, each needs code of its own. */
    CW_FIX_ARGUMENTS = 1 << 3,
    CW_KEEP_LOOPS = 1 << 4,
    CW_WIDTH_1 = 1 << 5,
    CW_WIDTH_8 = CW_WIDTH_1 * 8,
    CW_WIDTH_16 = CW_WIDTH_1 * 16,
    CW_WIDTH_32 = CW_WIDTH_1 * 32,
    /* The tuner never tries these. */
    CW_QUICK_CODE = 1 << 11,
    CW_PORTABLE_CODE = 1 << 12,

    CW_FREE_CHANGES = CW_FIX_ARGUMENTS - 1,
    CW_ANY_WIDTH = CW_WIDTH_1 | CW_WIDTH_8 | CW_WIDTH_16 | CW_WIDTH_32,
} cw_cpu_change;

typedef struct {
    uint32_t changes;
    cw_fixed_words arguments; /* for CW_FIX_ARGUMENTS, which lapses in a launch with others */
} cw_cpu_strategy;

/* What the launch demands of any code. */
cw_simd_options cw_cpu_options_for(const cw_launch *launch);
void cw_cpu_change_options(cw_simd_options *options, const cw_cpu_strategy *strategy,
                           const cw_launch *launch);

/* Completes a grid that has its code and launch. */
void cw_cpu_arrange_grid(cw_cpu_grid *grid, uint32_t changes);

/* The changes that may be gains for this launch of the statically chosen code. */
uint32_t cw_cpu_find_doubts(const cw_simd_layout *layout, const cw_launch *launch);
/* The launch's integer arguments, as far as they can be told from pointers. */
cw_fixed_words cw_cpu_read_integers(const cw_simd_layout *layout, const cw_launch *launch);
/* Drops the words that differ in this launch. */
void cw_cpu_keep_equal_words(cw_fixed_words *words, const cw_launch *launch);

/* Whether the launch would probably be over before the optimiser was. */
bool cw_cpu_is_small(const cw_program *program, const cw_launch *launch);

#endif

/* Loops in a regular form, which code that runs lanes in step relies on. */
#ifndef CW_PASSES_LOOPS_H
#define CW_PASSES_LOOPS_H

#include "ir/ir.h"

/* Its blocks are those from the header to the latch, by id. */
typedef struct cw_loop {
    cw_block *header; /* has two predecessors: the block just before it, and the latch */
    cw_block *latch;  /* only jumps to the header */
    struct cw_loop *parent;
    cw_block_list exits; /* outside the loop, each with one predecessor, which is inside */
} cw_loop;

typedef struct {
    CW_ARRAY(cw_loop *) loops; /* inner ones first */
    cw_loop **innermost;       /* by block id; NULL outside all loops */
    /* By block id: the nearest dominator that is in no loop that the block is not in. */
    cw_block **anchors;
} cw_loop_forest;

/*
 * Brings a reducible function that returns no value into the form above. It then has at most one
 * return. Every edge but a latch's goes to a higher id, and the blocks anchored at a block follow
 * it.
 */
cw_loop_forest cw_normalise_loops(cw_arena *arena, cw_function *function);

/* Makes each value that is used outside its loop leave through a phi in an exit. */
void cw_close_loops(cw_function *function, const cw_loop_forest *forest);

/* Leaves a `pause` in the latch of each loop that may wait for another thread, and nowhere else. */
void cw_mark_wait_loops(cw_function *function, const cw_loop_forest *forest);

/* The most turns that the loop can make, or 0 if they are many or unknown. */
uint32_t cw_count_turns(const cw_function *function, const cw_loop *loop);

static inline bool cw_loop_contains(const cw_loop *loop, const cw_block *block)
{
    return loop->header->id <= block->id && block->id <= loop->latch->id;
}

#endif

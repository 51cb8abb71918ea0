/* For targets whose threads run in step, and so cannot wait for each other unaided. */
#ifndef CW_PASSES_PROGRESS_H
#define CW_PASSES_PROGRESS_H

#include "passes/loops.h"

static inline bool cw_is_wait(cw_op op)
{
    return cw_is_barrier(op) || cw_op_is(op, CW_WARP_WIDE) || op == CW_OP_PAUSE;
}

/* Whether it matters which other threads are at the operation too. */
static inline bool cw_is_convergent(cw_op op)
{
    return cw_is_wait(op) || op == CW_OP_ACTIVE_LANES;
}

bool cw_is_counted_barrier(const cw_instruction *instruction);

/* Whether lanes that run in step could wait for each other. Loops and waits must be marked. */
bool cw_needs_turns(cw_arena *arena, const cw_function *function, const cw_loop_forest *forest);

/* Gives each wait a block to itself, so that all that outlives it can be put in a register. */
void cw_isolate_waits(cw_arena *arena, cw_function *function, bool (*waits)(cw_op op));

/* Unless there is a pause already. */
void cw_pause_before(cw_instruction *instruction);
/* Lets volatile stores to shared memory be seen as they would be by lanes that run in step. */
void cw_keep_lanes_in_step(cw_function *function);

#endif

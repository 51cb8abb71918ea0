/*
 * Tells a deadlock from a long wait. Threads that spin are stalled once their registers keep coming
 * back to the same values. If that goes for all of a launch's workers, the runtime has the last
 * word.
 */
#ifndef CW_DEVICES_HOST_STALL_H
#define CW_DEVICES_HOST_STALL_H

#include <stdatomic.h>

#include "devices/device.h"

/* One for a launch. It starts zeroed. */
typedef struct {
    atomic_uint moving;  /* workers that are not stalled */
    atomic_uint episode; /* changes whenever a stall ends */
} cw_stall_group;

enum { CW_STALL_HISTORY = 64 };

/* One for each worker. */
typedef struct {
    cw_stall_group *group;
    bool is_stalled;
    uint64_t next_look; /* 0 until a round ends no block */
    uint64_t look_began;
    uint32_t state_count;
    uint64_t states[CW_STALL_HISTORY];
} cw_stall;

void cw_stall_join(cw_stall *stall, cw_stall_group *group);
void cw_stall_leave(cw_stall *stall);
/* Follows each round of a worker's blocks. Says whether it is time to call cw_stall_look(). */
bool cw_stall_is_due(cw_stall *stall, bool has_block_ended);
/* `state` is a digest of the worker's threads and their own memory. Gives true for a deadlock. */
bool cw_stall_look(cw_stall *stall, uint64_t state, const cw_program *program,
                   const cw_launch *launch);

/* Adds bytes, which other threads may be changing, to a digest. */
uint64_t cw_digest(uint64_t digest, const void *data, size_t size);

#define CW_SPIN_DEADLOCK \
    "deadlock: a loop waits for a change to memory that no thread is left to make"

#endif

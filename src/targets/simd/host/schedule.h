/* The threads of a block that wait. The cpu device and WebAssembly's runtime both build on this. */
#ifndef CW_TARGETS_SIMD_HOST_SCHEDULE_H
#define CW_TARGETS_SIMD_HOST_SCHEDULE_H

#include "base/bits.h"
#include "base/diagnostic.h"
#include "targets/simd/abi.h"

/* What a held group waits at. */
typedef struct {
    cw_op op;
    cw_combine combine;
    uint32_t barrier;
    uint32_t expected; /* threads, at that barrier */
    bool arrived;      /* its whole warp is there, and has been counted */
} cw_simd_wait;

typedef struct {
    uint32_t warps;   /* a mask of those that have arrived */
    uint32_t threads; /* 32 for each arrival */
    uint32_t votes;
} cw_simd_barrier;

/* The sources of a warp-wide operation or a barrier, by source and lane. */
typedef uint64_t cw_simd_operands[3][CW_WARP_SIZE];

typedef struct cw_schedule {
    cw_simd_block abi; /* first, so that the compiled code's calls can find the rest */
    cw_simd_entry *entry;
    const cw_simd_layout *layout;
    uint32_t thread_count;
    /* It does not return. */
    void (*fail)(struct cw_schedule *block, cw_status status, const char *problem);

    bool has_waited; /* until then, the barriers hold what an earlier block left */
    /* The last stands for every barrier of a kernel that has only barriers for all threads. */
    cw_simd_barrier barriers[CW_BARRIER_COUNT + 1];
    cw_simd_wait waits[CW_MAX_BLOCK_THREADS];                       /* by group */
    cw_simd_operands operands[CW_MAX_BLOCK_THREADS / CW_WARP_SIZE]; /* by warp */
} cw_schedule;

/* scheduler.c */

void cw_simd_start_groups(cw_schedule *block);
/* Runs the block to its end and returns true, or for a while if it spins or takes turns. */
bool cw_simd_run_groups(cw_schedule *block);
void cw_simd_wait_at(cw_simd_block *abi, cw_simd_group *group, uint32_t mask, uint32_t resume,
                     cw_op op, cw_combine combine);

/* exchange.c */

/* One lane's result of a warp-wide operation. */
uint32_t cw_simd_warp_result(cw_op op, cw_combine combine, const uint64_t (*operands)[CW_WARP_SIZE],
                             uint32_t peers, unsigned lane);
void cw_simd_exchange(cw_simd_block *abi, uint32_t mask, cw_op op, cw_combine combine);

#endif

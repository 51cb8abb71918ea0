/* What a kernel's WebAssembly shares with the code that runs it. docs/web.md describes the rest. */
#ifndef CW_TARGETS_WASM_LAUNCH_H
#define CW_TARGETS_WASM_LAUNCH_H

#include <stdatomic.h>

#include "targets/simd/host/schedule.h"

/* The first causes are those of a shader's report. */
enum { ASSERTED = 1, DEADLOCK, TRAP, MISALIGNED = TRAP + CW_TRAP_BAD_CALL + 1, BAD_BARRIER };

/* One launch, shared by its threads. From `next_block` on it starts as zeros. */
typedef struct {
    uint32_t block[3];
    uint32_t dynamic_shared_size;
    uint32_t grid[3];
    uint32_t number;
    uint32_t worker_count;
    uint32_t workspace;
    uint32_t constants;
    uint32_t constants_size;
    void *pool;
    uint32_t pool_size;
    const void *parameters;
    const uint64_t *variables;
    _Atomic uint64_t next_block;

    _Atomic uint32_t cause;
    uint32_t culprit_block[3];
    uint32_t culprit_thread[3]; /* only of an assertion */
    uint32_t unused;
    uint32_t assertion[CW_MAX_SERVICE_ARGUMENTS];
} cw_wasm_launch;

typedef struct {
    cw_schedule schedule;
    cw_wasm_launch *launch;
} cw_wasm_block;

/* Fills in the calls that compiled code and the scheduler make. */
void cw_wasm_offer_services(cw_wasm_block *block);

#endif

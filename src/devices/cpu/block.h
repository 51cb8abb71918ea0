/* A block while it runs: its memory, and the threads of it that wait. */
#ifndef CW_DEVICES_CPU_BLOCK_H
#define CW_DEVICES_CPU_BLOCK_H

#include <stdatomic.h>

#include "devices/cpu/faults.h"
#include "devices/device.h"
#include "pipeline/pipeline.h"

/* One launch, shared by its workers. */
typedef struct cw_cpu_grid {
    const cw_program *program;
    const cw_native_kernel *code;
    const cw_launch *launch;
    uint32_t thread_count; /* in a block */
    uint32_t worker_count;
    uint32_t span; /* blocks to run together, if the code can */
    bool streams;  /* stores may go past the cache */
    uint64_t block_count;
    uint64_t deadline; /* if not 0, blocks that need not run beside others do not start after it */
    struct cw_cpu_grid *earlier; /* a launch that is fused with this one */
    cw_diagnostic *diagnostic;
    _Atomic cw_status status; /* of the first failure */
    alignas(64) _Atomic uint64_t next_block;
} cw_cpu_grid;

/* What a held group waits at. */
typedef struct {
    cw_op op;
    cw_combine combine;
    uint32_t barrier;
    uint32_t expected; /* threads, at that barrier */
    bool arrived;      /* its whole warp is there, and has been counted */
} cw_cpu_wait;

typedef struct {
    uint32_t warps;   /* a mask of those that have arrived */
    uint32_t threads; /* 32 for each arrival */
    uint32_t votes;
} cw_cpu_barrier;

/* The sources of a warp-wide operation or a barrier, by source and lane. */
typedef uint64_t cw_cpu_operands[3][CW_WARP_SIZE];

/* Memory with unmapped addresses on both sides. */
typedef struct {
    char *memory;
    size_t size;
    size_t guard;
} cw_cpu_window;

typedef struct cw_cpu_block {
    cw_simd_block abi; /* first, so that the compiled code's calls can find the rest */
    cw_cpu_grid *grid;
    cw_cpu_recovery *recovery;
    struct cw_cpu_block *next; /* among a worker's blocks */
    cw_cpu_window shared;
    cw_cpu_window local;
    cw_cpu_window groups;
    cw_cpu_window boards;

    bool has_waited; /* until then, the barriers hold what an earlier block left */
    /* The last stands for every barrier of a kernel that has only barriers for all threads. */
    cw_cpu_barrier barriers[CW_BARRIER_COUNT + 1];
    cw_cpu_wait waits[CW_MAX_BLOCK_THREADS];                       /* by group */
    cw_cpu_operands operands[CW_MAX_BLOCK_THREADS / CW_WARP_SIZE]; /* by warp */
} cw_cpu_block;

/* block.c */

/* How many blocks' memory is kept for each worker between launches. */
enum { CW_CPU_SPARE_BLOCKS = 32 };

/* Memory for a block of that grid, or NULL. A worker gets the same again when it can. */
cw_cpu_block *cw_cpu_block_acquire(cw_cpu_grid *grid, uint32_t worker, cw_cpu_recovery *recovery);
void cw_cpu_block_release(cw_cpu_block *block, uint32_t worker);
/* Ends the launch from within the block. */
_Noreturn void cw_cpu_block_fail(cw_cpu_block *block, cw_status status, const char *problem);
/* Records the failure, unless another came first. */
void cw_cpu_block_report(const cw_cpu_block *block, cw_status status, const char *problem);

/* scheduler.c */

void cw_cpu_start_groups(cw_cpu_block *block);
/* Runs the block to its end and returns true, or for a while if it spins or takes turns. */
bool cw_cpu_run_groups(cw_cpu_block *block);
void cw_cpu_wait_at(cw_simd_block *abi, cw_simd_group *group, uint32_t mask, uint32_t resume,
                    cw_op op, cw_combine combine);

/* exchange.c */

/* One lane's result of a warp-wide operation. */
uint32_t cw_cpu_warp_result(cw_op op, cw_combine combine, const uint64_t (*operands)[CW_WARP_SIZE],
                            uint32_t peers, unsigned lane);
void cw_cpu_exchange(cw_simd_block *abi, uint32_t mask, cw_op op, cw_combine combine);

/* matrix_unit.c */

void cw_cpu_run_matrix_job(char *board, uint64_t packed_job, uint64_t address, uint32_t stride);

/* grid.c */

/* Runs the blocks from `next_block` on, and those of the earlier grids. Each has its own status. */
cw_status cw_cpu_run_grid(cw_cpu_grid *grid);

#endif

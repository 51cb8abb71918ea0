/* A block while it runs, and its memory. */
#ifndef CW_DEVICES_CPU_BLOCK_H
#define CW_DEVICES_CPU_BLOCK_H

#include <stdatomic.h>

#include "devices/cpu/faults.h"
#include "devices/host_stall.h"
#include "pipeline/pipeline.h"
#include "targets/simd/host/schedule.h"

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
    cw_stall_group stalls;
    alignas(64) _Atomic uint64_t next_block;
} cw_cpu_grid;

/* Memory with unmapped addresses on both sides. */
typedef struct {
    char *memory;
    size_t size;
    size_t guard;
} cw_cpu_window;

typedef struct cw_cpu_block {
    cw_schedule schedule; /* first, so that the compiled code's calls can find the rest */
    cw_cpu_grid *grid;
    cw_cpu_recovery *recovery;
    struct cw_cpu_block *next; /* among a worker's blocks */
    cw_cpu_window shared;
    cw_cpu_window local;
    cw_cpu_window groups;
    cw_cpu_window boards;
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

/* matrix_unit.c */

void cw_cpu_run_matrix_job(char *board, uint64_t packed_job, uint64_t address, uint32_t stride);

/* grid.c */

/* Runs the blocks from `next_block` on, and those of the earlier grids. Each has its own status. */
cw_status cw_cpu_run_grid(cw_cpu_grid *grid);

#endif

/*
 * Shares a launch's blocks among the host's cores. A worker runs one block at a time, and takes on
 * more only while all that it has are idle: they may be waiting for a block that has not started.
 */
#include <fenv.h>
#include <sched.h>

#include "devices/host.h"
#include "devices/vm/observer.h"

/* As much as an A100 holds at once, so that a grid barrier that works there works here. */
enum { MAX_RESIDENT_BLOCKS = 108 * 32, MAX_RESIDENT_THREADS = 108 * 2048 };

typedef struct {
    cw_vm_worker worker;
    cw_vm_block *resident;
    uint32_t resident_count;
    cw_vm_block *spare;
    cw_stall stall;
} scheduler;

static void push(cw_vm_block **list, cw_vm_block *block)
{
    block->next = *list;
    *list = block;
}

static cw_vm_block *pop(cw_vm_block **list)
{
    cw_vm_block *block = *list;
    *list = block->next;
    return block;
}

static bool start_block(scheduler *self)
{
    cw_vm_grid *grid = self->worker.grid;
    if (self->resident_count == MAX_RESIDENT_BLOCKS ||
        self->resident_count * grid->block_threads >= MAX_RESIDENT_THREADS) {
        return false;
    }
    uint64_t number = atomic_fetch_add(&grid->next_block, 1);
    if (number >= grid->block_count) {
        return false;
    }
    cw_vm_block *block = self->spare ? pop(&self->spare) : cw_vm_block_create(&self->worker);
    if (!block) {
        if (cw_vm_claim_failure(grid)) {
            cw_fail(grid->diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory for a block");
        }
        return false;
    }
    cw_vm_block_start(block,
                      grid->order == CW_VM_ASCENDING ? number : grid->block_count - 1 - number);
    push(&self->resident, block);
    self->resident_count++;
    return true;
}

/* Each round costs more as blocks pile up, so their number grows by a fraction of itself. */
static void start_more_blocks(scheduler *self)
{
    uint32_t wanted = 1 + self->resident_count / 4;
    while (wanted && start_block(self)) {
        wanted--;
    }
    if (wanted && self->resident) {
        sched_yield();
    }
}

/* Gives each block a turn, and returns whether all that remain are idle. */
static bool run_round(scheduler *self)
{
    bool all_idle = true;
    for (cw_vm_block **link = &self->resident; *link;) {
        cw_vm_block_run(*link);
        CW_VM_TELL(self->worker.grid, end_turn, );
        if ((*link)->live_warps) {
            all_idle &= cw_vm_block_is_idle(*link);
            link = &(*link)->next;
        } else {
            push(&self->spare, pop(link));
            self->resident_count--;
        }
    }
    return all_idle;
}

static uint64_t digest_blocks(const scheduler *self)
{
    const cw_vm_grid *grid = self->worker.grid;
    uint64_t digest = 0;
    for (const cw_vm_block *block = self->resident; block; block = block->next) {
        digest = cw_digest(digest, block->shared, grid->shared_size);
        for (uint32_t i = 0; i < grid->block_threads; i++) {
            digest = cw_vm_digest_thread(digest, &block->threads[i]);
        }
    }
    return digest;
}

/* One that is in a loop, and not at a barrier, if there is any. */
static const cw_vm_thread *find_spinner(const cw_vm_block *blocks)
{
    const cw_vm_warp *found = &blocks->warps[__builtin_ctz(blocks->live_warps)];
    uint32_t lanes = found->live;
    for (const cw_vm_block *block = blocks; block; block = block->next) {
        for (const cw_vm_warp *warp = block->warps + block->warp_count; warp-- > block->warps;) {
            if (warp->ready_later) {
                found = warp;
                lanes = warp->ready_later;
            }
        }
    }
    return &found->threads[__builtin_ctz(lanes)];
}

/* Returns whether the blocks are getting nowhere. */
static bool look_for_deadlock(scheduler *self, bool has_block_ended)
{
    const cw_vm_grid *grid = self->worker.grid;
    if (!cw_stall_is_due(&self->stall, has_block_ended) || atomic_load(&grid->failed)) {
        return false;
    }
    if (cw_stall_look(&self->stall, digest_blocks(self), grid->code->program, grid->launch)) {
        cw_vm_fault(find_spinner(self->resident), CW_DEADLOCK, CW_SPIN_DEADLOCK);
    }
    return self->stall.is_stalled;
}

static void destroy_blocks(cw_vm_block *list)
{
    while (list) {
        cw_vm_block_destroy(pop(&list));
    }
}

static void work(void *context, uint32_t number)
{
    cw_vm_grid *grid = context;
    fenv_t host_mode;
    fegetenv(&host_mode);
    fesetenv(FE_DFL_ENV);
    scheduler self = {.worker = {.grid = grid, .processor = number % grid->processor_count}};
    cw_stall_join(&self.stall, &grid->stalls);
    do {
        uint32_t count = self.resident_count;
        bool are_idle = run_round(&self);
        if (look_for_deadlock(&self, !self.resident || self.resident_count < count) || are_idle) {
            start_more_blocks(&self);
        }
    } while (self.resident && !atomic_load(&grid->failed));
    cw_stall_leave(&self.stall);
    destroy_blocks(self.resident);
    destroy_blocks(self.spare);
    cw_vm_free_stacks(&self.worker);
    fesetenv(&host_mode);
}

cw_status cw_vm_run_grid(const cw_vm_code *code, const cw_launch *launch, cw_vm_settings settings,
                         cw_diagnostic *diagnostic)
{
    cw_vm_grid grid = {
        .code = code,
        .launch = launch,
        .order = settings.order,
        .observer = settings.observer,
        .notes = settings.notes,
        .block_count = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
        .block_threads = launch->block.x * launch->block.y * launch->block.z,
        .shared_size = code->program->shared_size + launch->dynamic_shared_size,
        .local_size = code->uses_local ? code->local_size + launch->stack_size : 0,
        .processor_count = cw_host_core_count(),
        .diagnostic = diagnostic,
    };
    uint32_t workers = grid.observer && grid.observer->is_serial ? 1 : grid.processor_count;
    cw_host_run_parallel(work, &grid, (uint32_t)CW_MIN(grid.block_count, workers) - 1);
    return atomic_load(&grid.failed) ? diagnostic->status : CW_OK;
}

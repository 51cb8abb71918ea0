/*
 * Kernel fusion. Neighbouring kernels that share memory run a few blocks at a time, each in turn,
 * so that the later ones find that memory in the cache. That is right if no block touches what a
 * block with another index writes in another of the kernels, which their footprints must prove.
 */
#include "passes/passes.h"
#include "runtime/graphs/plan.h"
#include "runtime/process.h"
#include "runtime/services.h"
#include "runtime/tools.h"

enum {
    LEAST_THREADS = 1 << 16, /* fewer leave their memory in the cache anyway */
    MAX_TOUCHES = 256,       /* comparing takes the square of this */
};

typedef struct {
    cw_step_list *steps;
    cw_arena *arena;
} job;

static bool is_candidate(const cw_task *task)
{
    const cw_kernel_call *call = &task->operation.kernel;
    return task->operation.kind == CW_OPERATION_KERNEL && !call->is_cooperative &&
           cw_volume(call->configuration.grid) >=
               LEAST_THREADS / cw_volume(call->configuration.block);
}

static bool may_pair(const cw_step_list *steps, uint32_t second)
{
    if (second == 0 || second == steps->count) {
        return false;
    }
    const cw_task *a = steps->items[second - 1].task;
    const cw_task *b = steps->items[second].task;
    return is_candidate(a) && is_candidate(b) &&
           memcmp(&a->operation.kernel.configuration.grid, &b->operation.kernel.configuration.grid,
                  sizeof(cw_dim3)) == 0;
}

static bool find_footprint(cw_arena *arena, const cw_task *task, cw_footprint *footprint)
{
    cw_dim3 grid = task->operation.kernel.configuration.grid;
    cw_dim3 block = task->operation.kernel.configuration.block;
    *footprint = (cw_footprint){.extents = {block.x, block.y, block.z, grid.x, grid.y, grid.z}};
    return cw_find_footprint(arena, task->kernel.symbol->kernel.program, task->data,
                             task->kernel.variables->addresses, footprint) &&
           footprint->touches.count <= MAX_TOUCHES;
}

static bool can_join(const cw_footprint *group, uint32_t count, const cw_footprint *next)
{
    cw_sharing sharing = CW_SHARES_NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        cw_sharing with_one = cw_compare_footprints(&group[i], next);
        sharing = CW_MAX(sharing, with_one);
    }
    return sharing == CW_SHARES_SAFELY;
}

static cw_status fuse_guarded(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    const job *self = context;
    cw_footprint group[CW_MAX_FUSED];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->steps->count; i++) {
        cw_step *step = &self->steps->items[i];
        bool may_follow = may_pair(self->steps, i);
        cw_footprint footprint;
        if (!(may_follow || may_pair(self->steps, i + 1)) ||
            !find_footprint(self->arena, step->task, &footprint)) {
            count = 0;
            continue;
        }
        step->is_fused = may_follow && count < CW_MAX_FUSED && can_join(group, count, &footprint);
        count = step->is_fused ? count : 0;
        group[count++] = footprint;
    }
    return CW_OK;
}

/* If memory runs out, the remaining steps just stay apart. */
void cw_fuse_steps(cw_step_list *steps)
{
    /* A profile needs the time of each. */
    bool may_fuse = cw_current_device()->launch_fused && !cw_is_profiling();
    job self = {steps, may_fuse ? cw_arena_create() : NULL};
    cw_diagnostic ignored;
    if (self.arena) {
        (void)cw_arena_guard(fuse_guarded, &self, &ignored);
    }
    cw_arena_destroy(self.arena);
}

void cw_run_fused(const cw_step *steps, uint32_t count)
{
    /* None of them asks for a service, so they leave nothing to finish. */
    cw_running_kernel running[CW_MAX_FUSED];
    cw_device_callbacks callbacks[CW_MAX_FUSED];
    cw_device_kernel *kernels[CW_MAX_FUSED];
    cw_launch launches[CW_MAX_FUSED];
    for (uint32_t i = 0; i < count; i++) {
        running[i] = (cw_running_kernel){.task = steps[i].task};
        callbacks[i] = cw_services_for(&running[i]);
        kernels[i] = steps[i].task->kernel.symbol->kernel.loaded;
        launches[i] = cw_launch_of(steps[i].task, &callbacks[i]);
    }
    uint32_t culprit = 0;
    cw_diagnostic diagnostic;
    if (cw_pending_fault() == CW_SUCCESS &&
        cw_current_device()->launch_fused(kernels, launches, count, &culprit, &diagnostic) !=
            CW_OK) {
        cw_raise_fault(steps[culprit].task->kernel.symbol->name, &diagnostic);
    }
}

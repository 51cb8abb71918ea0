/* What a thread can ask about itself and of the runtime, and how it fails. */
#include <assert.h>
#include <inttypes.h>
#include <time.h>

#include "devices/vm/observer.h"

cw_dim3 cw_vm_position(uint64_t index, cw_dim3 shape)
{
    if (index < shape.x) {
        return (cw_dim3){(uint32_t)index, 0, 0};
    }
    uint64_t row = index / shape.x;
    return (cw_dim3){(uint32_t)(index % shape.x), (uint32_t)(row % shape.y),
                     (uint32_t)(row / shape.y)};
}

static cw_dim3 position_of(const cw_vm_thread *thread)
{
    return cw_vm_position(thread->index, cw_vm_grid_of(thread)->launch->block);
}

static uint32_t read_special(const cw_vm_thread *thread, cw_special special)
{
    const cw_vm_grid *grid = cw_vm_grid_of(thread);
    const cw_launch *launch = grid->launch;
    switch (special) {
    case CW_SPECIAL_THREAD_X: return position_of(thread).x;
    case CW_SPECIAL_THREAD_Y: return position_of(thread).y;
    case CW_SPECIAL_THREAD_Z: return position_of(thread).z;
    case CW_SPECIAL_BLOCK_X: return thread->block->index.x;
    case CW_SPECIAL_BLOCK_Y: return thread->block->index.y;
    case CW_SPECIAL_BLOCK_Z: return thread->block->index.z;
    case CW_SPECIAL_BLOCK_SIZE_X: return launch->block.x;
    case CW_SPECIAL_BLOCK_SIZE_Y: return launch->block.y;
    case CW_SPECIAL_BLOCK_SIZE_Z: return launch->block.z;
    case CW_SPECIAL_GRID_SIZE_X: return launch->grid.x;
    case CW_SPECIAL_GRID_SIZE_Y: return launch->grid.y;
    case CW_SPECIAL_GRID_SIZE_Z: return launch->grid.z;
    case CW_SPECIAL_LANE: return thread->index % CW_WARP_SIZE;
    case CW_SPECIAL_WARP: return thread->index / CW_WARP_SIZE;
    case CW_SPECIAL_DYNAMIC_SHARED_SIZE: return launch->dynamic_shared_size;
    case CW_SPECIAL_PROCESSOR: return thread->block->worker->processor;
    case CW_SPECIAL_PROCESSOR_COUNT: return grid->processor_count;
    case CW_SPECIAL_LAUNCH_NUMBER: return launch->number;
    case CW_SPECIAL_WORKSPACE_HIGH: return (uint32_t)(launch->workspace >> 32);
    default: assert(special == CW_SPECIAL_WORKSPACE_LOW); return (uint32_t)launch->workspace;
    }
}

static uint64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t variable_address(const cw_vm_grid *grid, uint64_t number)
{
    const cw_variable *variable = &grid->code->program->variables.items[number];
    return cw_address_type(variable->space) == CW_I32 ? variable->place
                                                      : grid->launch->variables[variable->place];
}

/* A pointer just past an array still belongs to the array's space. */
static bool points_into(cw_address_range range, uint64_t address)
{
    return range.begin < range.end && range.begin <= address && address <= range.end;
}

static bool is_in_space(const cw_vm_thread *thread, cw_space space, uint64_t address)
{
    cw_address_range constants = cw_vm_grid_of(thread)->launch->constants;
    switch (space) {
    case CW_SPACE_GLOBAL:
        return !points_into(cw_vm_window(thread, CW_SPACE_SHARED), address) &&
               !points_into(cw_vm_window(thread, CW_SPACE_LOCAL), address);
    case CW_SPACE_CONSTANT: return constants.begin <= address && address < constants.end;
    default: return points_into(cw_vm_window(thread, space), address);
    }
}

uint64_t cw_vm_query(const cw_vm_thread *thread)
{
    const cw_vm_step *step = thread->step;
    uint64_t source = cw_vm_source(thread, 0);
    switch (step->op) {
    case CW_OP_SPECIAL: return read_special(thread, (cw_special)step->immediate);
    case CW_OP_CLOCK: return read_clock();
    case CW_OP_VARIABLE: return variable_address(cw_vm_grid_of(thread), step->immediate);
    case CW_OP_FRAME: return thread->slots[CW_VM_SLOT_FRAME] + step->immediate;
    case CW_OP_STACK_TOP: return thread->stack_top;
    /* An offset that has stepped below its window must be able to step back into it. */
    case CW_OP_TO_GENERIC:
        return cw_vm_window(thread, step->space).begin + (uint64_t)cw_sign_extend(source, 32);
    case CW_OP_FROM_GENERIC: return (uint32_t)(source - cw_vm_window(thread, step->space).begin);
    case CW_OP_IN_SPACE: return is_in_space(thread, step->space, source);
    default: assert(step->op == CW_OP_ACTIVE_LANES); return thread->companions;
    }
}

static size_t window_bytes(const void *thread, uint64_t address)
{
    cw_space space = cw_vm_space_of(thread, address);
    return space == CW_SPACE_GLOBAL ? 0 : cw_vm_window(thread, space).end - address;
}

cw_vm_outcome cw_vm_serve(cw_vm_thread *thread)
{
    static const char *const failures[] = {
        [CW_SERVICE_PRINTF] = "printf failed",
        [CW_SERVICE_ASSERT] = "assertion failed",
        [CW_SERVICE_MALLOC] = "malloc failed",
        [CW_SERVICE_FREE] = "free failed",
        [CW_SERVICE_RUNTIME] = "bad call to the runtime API",
    };
    cw_service_request request = {
        .service = (cw_service)thread->step->immediate,
        .block = thread->block->index,
        .thread = position_of(thread),
        .window_bytes = window_bytes,
        .device_state = thread,
    };
    for (uint32_t i = 0; i < thread->step->origin->sources.count; i++) {
        request.arguments[i] = cw_vm_source(thread, i);
    }
    cw_vm_grid *grid = thread->block->worker->grid;
    const cw_device_callbacks *callbacks = grid->launch->callbacks;
    uint64_t result = 0;
    cw_status status = callbacks->serve(callbacks->context, &request, &result);
    if (status != CW_OK) {
        return cw_vm_fault(thread, status, "%s", failures[request.service]);
    }
    if (request.service == CW_SERVICE_FREE || request.service == CW_SERVICE_RUNTIME) {
        atomic_fetch_add(&grid->frees, 1);
    }
    cw_vm_give(thread, result);
    thread->step++;
    return CW_VM_CONTINUE;
}

bool cw_vm_claim_failure(cw_vm_grid *grid)
{
    return !atomic_exchange(&grid->failed, true);
}

cw_vm_outcome cw_vm_fault(const cw_vm_thread *thread, cw_status status, const char *format, ...)
{
    cw_vm_grid *grid = thread->block->worker->grid;
    if (!cw_vm_claim_failure(grid)) {
        return CW_VM_FAULTED;
    }
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    CW_VM_TELL(grid, fail, thread, status, what);
    cw_dim3 block = thread->block->index;
    cw_dim3 position = position_of(thread);
    cw_fail(grid->diagnostic, status, thread->step->origin->location,
            "%s, in block (%" PRIu32 ",%" PRIu32 ",%" PRIu32 "), thread (%" PRIu32 ",%" PRIu32
            ",%" PRIu32 ") of kernel '%s'",
            what, block.x, block.y, block.z, position.x, position.y, position.z,
            cw_kernel_of(grid->code->program)->name);
    return CW_VM_FAULTED;
}

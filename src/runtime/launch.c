/* Checking a launch, and running it. */
#include <stdlib.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/device_calls.h"
#include "runtime/memory/allocations.h"
#include "runtime/services.h"
#include "runtime/tasks.h"
#include "runtime/tools.h"

/* Preparing */

static bool is_within(cw_dim3 size, cw_dim3 limit)
{
    return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

static uint32_t threads_in(cw_dim3 block)
{
    return block.x * block.y * block.z;
}

static bool fits_device(const cw_configuration *configuration)
{
    static const cw_dim3 max_grid = {CW_MAX_GRID_WIDTH, CW_MAX_GRID_HEIGHT, CW_MAX_GRID_HEIGHT};
    static const cw_dim3 max_block = {CW_MAX_BLOCK_THREADS, CW_MAX_BLOCK_THREADS,
                                      CW_MAX_BLOCK_DEPTH};
    return is_within(configuration->grid, max_grid) && is_within(configuration->block, max_block) &&
           threads_in(configuration->block) <= CW_MAX_BLOCK_THREADS;
}

static bool fits_kernel(const cw_configuration *configuration, const cw_kernel *kernel)
{
    cw_dim3 block = configuration->block;
    const uint32_t *required = kernel->entry->required_block;
    if (required[0] &&
        (block.x != required[0] || block.y != required[1] || block.z != required[2])) {
        return false;
    }
    if (kernel->entry->max_threads && threads_in(block) > kernel->entry->max_threads) {
        return false;
    }
    return configuration->dynamic_shared_size <= kernel->max_dynamic_shared_size;
}

cw_error cw_launch_check_cooperative(const cw_kernel_call *call)
{
    cw_kernel_description kernel;
    CW_CHECK(cw_kernel_describe(call->symbol, &kernel));
    const cw_configuration *shape = &call->configuration;
    uint64_t room =
        (uint64_t)cw_current_device()->processor_count() *
        cw_kernel_occupancy(&kernel, threads_in(shape->block), shape->dynamic_shared_size);
    return cw_volume(shape->grid) <= room ? CW_SUCCESS : CW_ERROR_COOPERATIVE_TOO_LARGE;
}

static bool pack_arguments(const cw_kernel_call *call, const cw_ptx_kernel *entry, char *packed)
{
    if (call->packed && call->packed_size >= entry->parameter_size) {
        memcpy(packed, call->packed, entry->parameter_size);
        return true;
    }
    memset(packed, 0, entry->parameter_size);
    for (uint32_t i = 0; i < entry->parameters.count; i++) {
        if (!call->arguments || !call->arguments[i]) {
            return false;
        }
        const cw_variable *parameter = &entry->parameters.items[i];
        memcpy(packed + parameter->place, call->arguments[i], parameter->size);
    }
    return true;
}

cw_error cw_launch_prepare(const cw_operation *operation, cw_task **task)
{
    const cw_kernel_call *call = &operation->kernel;
    cw_symbol *symbol = NULL;
    const cw_variables *variables = NULL;
    CW_CHECK(cw_kernel_lower(call->symbol, &symbol));
    if (!fits_device(&call->configuration)) {
        return CW_ERROR_INVALID_CONFIGURATION;
    }
    if (!fits_kernel(&call->configuration, &symbol->kernel)) {
        return CW_ERROR_INVALID_VALUE;
    }
    CW_CHECK(call->is_cooperative ? cw_launch_check_cooperative(call) : CW_SUCCESS);
    CW_CHECK(cw_kernel_load(&symbol->kernel));
    CW_CHECK(cw_variables_here(symbol->module, &variables));

    cw_task *fresh = cw_task_allocate(operation, symbol->kernel.entry->parameter_size);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    if (!pack_arguments(call, symbol->kernel.entry, fresh->data)) {
        free(fresh);
        return CW_ERROR_INVALID_VALUE;
    }
    fresh->operation.kernel =
        (cw_kernel_call){call->symbol, call->configuration, .is_cooperative = call->is_cooperative};
    fresh->kernel.symbol = symbol;
    fresh->kernel.variables = variables;
    fresh->kernel.stack_size = (uint32_t)cw_context_setting(fresh->context, CW_SETTING_STACK_SIZE);
    *task = fresh;
    return CW_SUCCESS;
}

/* Running */

cw_launch cw_launch_of(const cw_task *task, const cw_device_callbacks *callbacks)
{
    static _Atomic uint32_t launch_count;
    const cw_configuration *configuration = &task->operation.kernel.configuration;
    return (cw_launch){
        .grid = configuration->grid,
        .block = configuration->block,
        .dynamic_shared_size = (uint32_t)configuration->dynamic_shared_size,
        .stack_size = task->kernel.stack_size,
        .heap_size = cw_context_setting(task->context, CW_SETTING_HEAP_SIZE),
        .number = ++launch_count,
        .parameters = task->data,
        .variables = task->kernel.variables->addresses,
        .constants = task->kernel.variables->constants,
        .module = task->kernel.variables->device_module,
        .largest_allocation = cw_memory_largest(),
        .callbacks = callbacks,
    };
}

static cw_status launch_on_device(cw_running_kernel *running, cw_diagnostic *diagnostic)
{
    /* Cooperative groups keep the grid's barrier here. */
    enum { WORKSPACE_SIZE = 2 * sizeof(uint32_t) };
    const cw_task *task = running->task;
    cw_device_callbacks callbacks = cw_services_for(running);
    cw_launch launch = cw_launch_of(task, &callbacks);
    if (task->operation.kernel.is_cooperative) {
        launch.workspace = (uintptr_t)cw_running_kernel_allocate(running, WORKSPACE_SIZE);
        if (!launch.workspace) {
            return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
        }
    }
    const cw_symbol *symbol = task->kernel.symbol;
    uint64_t compile_time = 0;
    uint64_t start = cw_span_start();
    launch.compile_time = start ? &compile_time : NULL;
    cw_status status = cw_current_device()->launch(symbol->kernel.loaded, &launch, diagnostic);
    cw_span_end(
        (cw_span){"kernel", symbol->name, .start = start + compile_time, .launch = &launch});
    if (compile_time) {
        cw_span_end((cw_span){"compile", symbol->name, .start = start, .duration = compile_time});
    }
    return status;
}

/* Returns the work that the kernel submitted, followed by `rest`. */
static cw_work *run_alone(const cw_task *task, cw_work *rest)
{
    cw_running_kernel running = {.task = task, .queue = cw_queue_being_run()};
    cw_diagnostic diagnostic;
    if (launch_on_device(&running, &diagnostic) != CW_OK) {
        cw_raise_fault(task->kernel.symbol->name, &diagnostic);
    }
    return cw_running_kernel_finish(&running, rest);
}

/* CUDA lets a child start as late as its parent's end. A list serves, so launches can nest deeply.
 */
void cw_launch_run(const cw_task *task)
{
    cw_work *pending = run_alone(task, NULL);
    while (pending) {
        cw_task *child = (cw_task *)pending;
        pending = pending->next;
        if (cw_pending_fault() == CW_SUCCESS) {
            if (child->operation.kind == CW_OPERATION_KERNEL) {
                pending = run_alone(child, pending);
            } else {
                cw_transfer_run(&child->transfer);
            }
        }
        free(child);
    }
}

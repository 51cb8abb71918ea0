/* Checking a launch, and queueing it with a copy of its arguments. */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/allocations.h"
#include "runtime/context.h"
#include "runtime/modules.h"
#include "runtime/services.h"
#include "runtime/streams.h"

typedef struct {
    cw_work work;
    const cw_symbol *symbol;
    cw_launch launch;
    alignas(16) char parameters[];
} queued_launch;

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

static void run_launch(cw_work *work)
{
    const queued_launch *queued = (queued_launch *)work;
    cw_diagnostic diagnostic;
    if (cw_pending_fault() == CW_SUCCESS &&
        cw_current_device()->launch(queued->symbol->kernel.loaded, &queued->launch, &diagnostic) !=
            CW_OK) {
        cw_raise_fault(queued->symbol->name, &diagnostic);
    }
}

/* Readies the kernel, and makes a launch whose parameters are still zero. */
static cw_error prepare(const void *address, const cw_configuration *configuration,
                        queued_launch **result)
{
    static _Atomic uint32_t launch_count;
    cw_symbol *symbol = NULL;
    CW_CHECK(cw_kernel_lower(address, &symbol));
    if (!fits_device(configuration)) {
        return CW_ERROR_INVALID_CONFIGURATION;
    }
    if (!fits_kernel(configuration, &symbol->kernel)) {
        return CW_ERROR_INVALID_VALUE;
    }
    CW_CHECK(cw_kernel_load(&symbol->kernel));

    size_t parameter_size = symbol->kernel.entry->parameter_size;
    queued_launch *queued = malloc(sizeof *queued + parameter_size);
    if (!queued) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    queued->work = (cw_work){.kind = CW_WORK_DEVICE, .run = run_launch};
    queued->symbol = symbol;
    queued->launch = (cw_launch){
        .grid = configuration->grid,
        .block = configuration->block,
        .dynamic_shared_size = (uint32_t)configuration->dynamic_shared_size,
        .stack_size = (uint32_t)cw_runtime_setting(CW_SETTING_STACK_SIZE),
        .number = ++launch_count,
        .parameters = queued->parameters,
        .variables = symbol->module->variables.addresses,
        .constants = symbol->module->variables.constants,
        .largest_allocation = cw_memory_largest(),
        .callbacks = &cw_services,
    };
    memset(queued->parameters, 0, parameter_size);
    *result = queued;
    return CW_SUCCESS;
}

cw_error cw_kernel_launch(const void *symbol, const cw_configuration *configuration,
                          void *const *arguments)
{
    queued_launch *queued = NULL;
    CW_CHECK(prepare(symbol, configuration, &queued));
    const cw_variable_list *parameters = &queued->symbol->kernel.entry->parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        if (!arguments || !arguments[i]) {
            free(queued);
            return CW_ERROR_INVALID_VALUE;
        }
        const cw_variable *parameter = &parameters->items[i];
        memcpy(queued->parameters + parameter->place, arguments[i], parameter->size);
    }
    return cw_stream_submit(configuration->stream, &queued->work);
}

cw_error cw_kernel_launch_packed(const void *symbol, const cw_configuration *configuration,
                                 const void *parameters, size_t size)
{
    queued_launch *queued = NULL;
    CW_CHECK(prepare(symbol, configuration, &queued));
    const cw_ptx_kernel *entry = queued->symbol->kernel.entry;
    if (entry->parameters.count > 0) {
        const cw_variable *last = &CW_LAST(entry->parameters);
        if (size < last->place + last->size) {
            free(queued);
            return CW_ERROR_INVALID_VALUE;
        }
        memcpy(queued->parameters, parameters, last->place + last->size);
    }
    return cw_stream_submit(configuration->stream, &queued->work);
}

/* A kernel is lowered when it is first asked about, and loaded when it is first launched. */
#include "runtime/context.h"
#include "runtime/modules/modules.h"
#include "runtime/tools.h"

enum { DEFAULT_CARVEOUT = -1, SHARED_GRANULE = 128 };

static uint64_t local_size_of(const cw_program *program)
{
    uint64_t size = 0;
    CW_EACH (function, program->functions) {
        CW_EACH (object, (*function)->frame) {
            size += object->size;
        }
    }
    return size;
}

static cw_status lower_guarded(void *context, cw_diagnostic *diagnostic)
{
    cw_symbol *symbol = context;
    cw_kernel *kernel = &symbol->kernel;
    CW_TRY(cw_ptx_lower_for(symbol->module->ptx, kernel->entry,
                            cw_current_device()->has_matrix_unit, kernel->arena, &kernel->program,
                            diagnostic));
    if (kernel->program->shared_size > CW_MAX_SHARED_SIZE) {
        return cw_fail(diagnostic, CW_INVALID_PTX, CW_NOWHERE,
                       "kernel '%s' declares %u bytes of shared memory, and the most is %d",
                       symbol->name, kernel->program->shared_size, CW_MAX_SHARED_SIZE);
    }
    return CW_OK;
}

static cw_error lower(void *object)
{
    cw_symbol *symbol = object;
    cw_kernel *kernel = &symbol->kernel;
    cw_diagnostic diagnostic;
    uint64_t start = cw_span_start();
    CW_CHECK(cw_module_open(symbol->module));
    kernel->entry = cw_ptx_find_kernel(symbol->module->ptx, symbol->name);
    if (!kernel->entry) {
        cw_fail(&diagnostic, CW_NOT_FOUND, CW_NOWHERE, "the program's PTX has no kernel '%s'",
                symbol->name);
        cw_report(&diagnostic);
        return CW_ERROR_INVALID_FUNCTION;
    }
    kernel->arena = cw_arena_create();
    if (!kernel->arena) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    if (cw_arena_guard(lower_guarded, symbol, &diagnostic) != CW_OK) {
        cw_kernel_unload(kernel);
        return cw_report(&diagnostic);
    }
    cw_kernel_reset(kernel);
    cw_span_end((cw_span){"compile", symbol->name, .start = start});
    return CW_SUCCESS;
}

cw_error cw_kernel_lower(const void *address, cw_symbol **symbol)
{
    CW_CHECK(cw_runtime_check());
    *symbol = cw_symbol_find(address, CW_SYMBOL_KERNEL);
    if (!*symbol) {
        return CW_ERROR_INVALID_FUNCTION;
    }
    cw_kernel *kernel = &(*symbol)->kernel;
    return cw_run_once(&kernel->lowering, &kernel->lock, lower, *symbol);
}

static cw_error load(void *object)
{
    cw_kernel *kernel = object;
    cw_diagnostic diagnostic;
    uint64_t start = cw_span_start();
    if (cw_current_device()->load(kernel->program, &kernel->loaded, &diagnostic) != CW_OK) {
        kernel->loaded = NULL;
        return cw_report(&diagnostic);
    }
    cw_span_end((cw_span){"compile", cw_kernel_of(kernel->program)->name, .start = start});
    return CW_SUCCESS;
}

cw_error cw_kernel_load(cw_kernel *kernel)
{
    return cw_run_once(&kernel->loading, &kernel->lock, load, kernel);
}

void cw_kernel_reset(cw_kernel *kernel)
{
    kernel->max_dynamic_shared_size =
        CW_DEFAULT_SHARED_SIZE - CW_MIN(kernel->program->shared_size, CW_DEFAULT_SHARED_SIZE);
    kernel->shared_carveout = DEFAULT_CARVEOUT;
}

void cw_kernel_unload(cw_kernel *kernel)
{
    if (kernel->loaded) {
        cw_current_device()->unload(kernel->loaded);
    }
    cw_arena_destroy(kernel->arena);
    kernel->loaded = NULL;
    kernel->arena = NULL;
    kernel->program = NULL;
}

bool cw_kernel_exists(const void *symbol)
{
    return cw_symbol_find(symbol, CW_SYMBOL_KERNEL) != NULL;
}

static uint32_t max_threads_of(const cw_ptx_kernel *entry)
{
    uint32_t limit = cw_ptx_thread_limit(entry);
    return limit && limit < CW_MAX_BLOCK_THREADS ? limit : CW_MAX_BLOCK_THREADS;
}

cw_error cw_kernel_describe(const void *symbol, cw_kernel_description *description)
{
    cw_symbol *found = NULL;
    CW_CHECK(cw_kernel_lower(symbol, &found));
    const cw_kernel *kernel = &found->kernel;
    cw_address_range constants = found->module->variables.constants;
    *description = (cw_kernel_description){
        .name = found->name,
        .module = found->module,
        .parameter_size = kernel->entry->parameter_size,
        .parameters = &kernel->entry->parameters,
        .architecture = kernel->entry->architecture,
        .max_threads = max_threads_of(kernel->entry),
        .shared_size = kernel->program->shared_size,
        .max_dynamic_shared_size = kernel->max_dynamic_shared_size,
        .shared_carveout = kernel->shared_carveout,
        .constant_size = constants.end - constants.begin,
        .local_size = local_size_of(kernel->program),
    };
    return CW_SUCCESS;
}

cw_error cw_kernel_set_max_dynamic_shared_size(const void *symbol, uint64_t size)
{
    cw_symbol *found = NULL;
    CW_CHECK(cw_kernel_lower(symbol, &found));
    uint64_t most = cw_runtime_architecture()->max_shared_size;
    if (size > most || size + found->kernel.program->shared_size > most) {
        return CW_ERROR_INVALID_VALUE;
    }
    found->kernel.max_dynamic_shared_size = (uint32_t)size;
    return CW_SUCCESS;
}

cw_error cw_kernel_set_shared_carveout(const void *symbol, int percent)
{
    cw_symbol *found = NULL;
    CW_CHECK(cw_kernel_lower(symbol, &found));
    if (percent < DEFAULT_CARVEOUT || percent > 100) {
        return CW_ERROR_INVALID_VALUE;
    }
    found->kernel.shared_carveout = percent;
    return CW_SUCCESS;
}

/* Occupancy follows the architecture's limits, since programs size their grids by it. */

static uint64_t processor_shared_size(const cw_architecture *architecture)
{
    return architecture->max_shared_size + architecture->reserved_shared_size;
}

uint32_t cw_kernel_occupancy(const cw_kernel_description *kernel, uint32_t threads,
                             uint64_t dynamic_shared_size)
{
    if (threads > kernel->max_threads || dynamic_shared_size > kernel->max_dynamic_shared_size) {
        return 0;
    }
    const cw_architecture *architecture = cw_runtime_architecture();
    uint64_t shared_size =
        kernel->shared_size + dynamic_shared_size + architecture->reserved_shared_size;
    uint64_t by_shared =
        processor_shared_size(architecture) / cw_align_up(CW_MAX(shared_size, 1), SHARED_GRANULE);
    uint64_t by_threads = architecture->processor_threads / cw_align_up(threads, CW_WARP_SIZE);
    return (uint32_t)CW_MIN(CW_MIN(by_shared, by_threads), architecture->processor_blocks);
}

uint64_t cw_kernel_shared_room(const cw_kernel_description *kernel, uint32_t blocks)
{
    const cw_architecture *architecture = cw_runtime_architecture();
    uint64_t share = processor_shared_size(architecture) / blocks / SHARED_GRANULE * SHARED_GRANULE;
    return CW_MIN(share - architecture->reserved_shared_size - kernel->shared_size,
                  kernel->max_dynamic_shared_size);
}

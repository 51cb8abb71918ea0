/* Memory, modules and launches, over the runtime. Each thread has a stream of its own. */
#include <stdlib.h>

#include "api/crosswarp/outcome.h"
#include "base/file.h"
#include "runtime/runtime.h"

/* The runtime explains some failures. For the others, `action` says what was being done. */
static crosswarp_status conclude(cw_error error, const char *action)
{
    if (error == CW_SUCCESS) {
        return CROSSWARP_OK;
    }
    cw_diagnostic own;
    bool is_absent = error == CW_ERROR_NO_DEVICE;
    if (cw_runtime_explain(error, &own)) {
        cw_public_failure = own;
        if (own.line) {
            cw_fail(&cw_public_failure, own.status, CW_NOWHERE, "%s:%u: %s", own.file, own.line,
                    own.message);
        }
        return is_absent ? CROSSWARP_ERROR_NO_DEVICE : cw_outcome(own.status);
    }
    cw_status status = error == CW_ERROR_OUT_OF_MEMORY ? CW_OUT_OF_MEMORY
                       : error == CW_ERROR_NOT_FOUND   ? CW_NOT_FOUND
                       : error <= CW_ERROR_INVALID_CONFIGURATION || error == CW_ERROR_INVALID_HANDLE
                           ? CW_INVALID_ARGUMENT
                           : CW_SYSTEM_ERROR;
    cw_fail(&cw_public_failure, status, CW_NOWHERE, "cannot %s (CUDA error %d)", action, error);
    return is_absent ? CROSSWARP_ERROR_NO_DEVICE : cw_outcome(status);
}

static crosswarp_status wait_for(cw_error submission, const char *action)
{
    return conclude(submission == CW_SUCCESS ? cw_stream_synchronise(CW_THREAD_STREAM) : submission,
                    action);
}

crosswarp_status crosswarp_open(const char *device)
{
    if (!device) {
        return cw_refuse_null();
    }
    return cw_runtime_open(device, &cw_public_failure) == CW_OK ? CROSSWARP_OK
                                                                : CROSSWARP_ERROR_NO_DEVICE;
}

/* Memory */

crosswarp_status crosswarp_allocate(size_t size, crosswarp_placement placement, void **memory)
{
    static const cw_memory_kind kinds[] = {CW_MEMORY_DEVICE, CW_MEMORY_PINNED, CW_MEMORY_MANAGED};
    if (!memory) {
        return cw_refuse_null();
    }
    uint64_t address = 0;
    cw_error error = (unsigned)placement < CW_COUNT_OF(kinds)
                         ? cw_memory_allocate(kinds[placement], size, 0, &address)
                         : CW_ERROR_INVALID_VALUE;
    *memory = (void *)(uintptr_t)address;
    return conclude(error, "allocate that memory");
}

crosswarp_status crosswarp_free(void *memory)
{
    cw_error error = cw_memory_free(CW_MEMORY_DEVICE, (uintptr_t)memory);
    return conclude(error == CW_ERROR_INVALID_VALUE
                        ? cw_memory_free(CW_MEMORY_PINNED, (uintptr_t)memory)
                        : error,
                    "free that memory");
}

crosswarp_status crosswarp_copy(void *target, const void *source, size_t size)
{
    cw_operation copy = {CW_OPERATION_COPY, .copy = {.target.address = (uintptr_t)target,
                                                     .source.address = (uintptr_t)source,
                                                     .extent = {size, 1, 1}}};
    return wait_for(cw_transfer_submit(&copy, (cw_ordering){.stream = CW_THREAD_STREAM}),
                    "copy that range");
}

crosswarp_status crosswarp_clear(void *memory, size_t size)
{
    cw_operation fill = {
        CW_OPERATION_FILL,
        .fill = {.target.address = (uintptr_t)memory, .extent = {size, 1, 1}, .value_size = 1}};
    return wait_for(cw_transfer_submit(&fill, (cw_ordering){.stream = CW_THREAD_STREAM}),
                    "clear that range");
}

crosswarp_status crosswarp_register(void *memory, size_t size, void **on_device)
{
    if (!memory || !on_device) {
        return cw_refuse_null();
    }
    cw_allocation allocation = {0};
    cw_error error = cw_memory_register((uintptr_t)memory, size, 0);
    *on_device = error == CW_SUCCESS && cw_memory_find((uintptr_t)memory, &allocation)
                     ? (void *)((uintptr_t)memory + allocation.device_offset)
                     : NULL;
    return conclude(error, "register that memory");
}

crosswarp_status crosswarp_unregister(void *memory)
{
    return conclude(cw_memory_free(CW_MEMORY_REGISTERED, (uintptr_t)memory),
                    "unregister that memory");
}

/* Modules */

crosswarp_status crosswarp_module_load(const crosswarp_file *input, const char *const *options,
                                       crosswarp_module **module)
{
    if (!module || !input || !input->name || !input->data) {
        return cw_refuse_null();
    }
    *module = NULL;
    crosswarp_files *ptx = NULL;
    if (cw_path_has_suffix(input->name, ".cu")) {
        crosswarp_status status = crosswarp_translate(input, "ptx", options, &ptx);
        if (status != CROSSWARP_OK) {
            return status;
        }
        input = ptx->items;
    }
    cw_diagnostic printed;
    cw_code code = {.data = input->data, .size = input->size, .name = input->name};
    cw_error error = cw_module_load(code, true, (cw_module **)module, &printed);
    crosswarp_files_destroy(ptx);
    return conclude(error, "load that module");
}

void crosswarp_module_unload(crosswarp_module *module)
{
    if (module) {
        (void)cw_module_unload((cw_module *)module);
    }
}

static crosswarp_status conclude_search(cw_error error, const char *kind, const char *symbol)
{
    return error == CW_ERROR_NOT_FOUND
               ? cw_outcome(cw_fail(&cw_public_failure, CW_NOT_FOUND, CW_NOWHERE,
                                    "the module has no %s '%s'", kind, symbol))
               : conclude(error, "use that module");
}

crosswarp_status crosswarp_module_variable(crosswarp_module *module, const char *symbol,
                                           void **memory, size_t *size)
{
    if (!module || !symbol || !memory || !size) {
        return cw_refuse_null();
    }
    uint64_t found[2] = {0};
    cw_error error = cw_module_find_variable((cw_module *)module, symbol, &found[0], &found[1]);
    *memory = (void *)(uintptr_t)found[0];
    *size = found[1];
    return conclude_search(error, "variable", symbol);
}

/* Launches */

static cw_status check_arguments(const cw_kernel_description *kernel,
                                 const crosswarp_argument *arguments, size_t count)
{
    const cw_variable_list *parameters = kernel->parameters;
    if (count != parameters->count) {
        return cw_fail(&cw_public_failure, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "'%s' takes %u arguments, and was given %zu", kernel->name,
                       parameters->count, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (arguments[i].size != parameters->items[i].size) {
            return cw_fail(&cw_public_failure, CW_INVALID_ARGUMENT, CW_NOWHERE,
                           "argument %zu of '%s' takes %ju bytes, and was given %zu", i,
                           kernel->name, (uintmax_t)parameters->items[i].size, arguments[i].size);
        }
    }
    return CW_OK;
}

static crosswarp_status submit(const void *kernel, const crosswarp_shape *shape,
                               const crosswarp_argument *arguments, size_t count)
{
    void **values = (void **)calloc(count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        values[i] = (void *)arguments[i].data;
    }
    const unsigned *grid = shape->grid;
    const unsigned *block = shape->block;
    cw_configuration configuration = {
        {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shape->shared_memory};
    cw_operation launch = {
        CW_OPERATION_KERNEL,
        .kernel = {kernel, configuration, shape->is_cooperative != 0, .arguments = values}};
    cw_error error =
        values ? cw_operation_submit(&launch, CW_THREAD_STREAM) : CW_ERROR_OUT_OF_MEMORY;
    free((void *)values);
    return wait_for(error, "launch it in that shape");
}

crosswarp_status crosswarp_launch(crosswarp_module *module, const char *symbol,
                                  const crosswarp_shape *shape, const crosswarp_argument *arguments,
                                  size_t count)
{
    if (!module || !symbol || !shape || (count && !arguments)) {
        return cw_refuse_null();
    }
    const void *kernel = NULL;
    cw_kernel_description description;
    cw_error error = cw_module_find_kernel((cw_module *)module, symbol, &kernel);
    error = error == CW_SUCCESS ? cw_kernel_describe(kernel, &description) : error;
    if (error != CW_SUCCESS) {
        return conclude_search(error, "kernel", symbol);
    }
    /* CUDA wants to be asked before a kernel takes more than 48 KiB. If this fails, so will the
     * launch. */
    if (shape->shared_memory > description.max_dynamic_shared_size) {
        (void)cw_kernel_set_max_dynamic_shared_size(kernel, shape->shared_memory);
    }
    cw_status status = check_arguments(&description, arguments, count);
    return status == CW_OK ? submit(kernel, shape, arguments, count) : cw_outcome(status);
}

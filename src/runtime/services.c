#include "runtime/services.h"

#include <limits.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/memory/allocations.h"

static bool find_visible(const cw_context *context, uint64_t address, cw_address_range *range)
{
    cw_allocation allocation;
    if (!cw_memory_find(address, &allocation) || !cw_allocation_is_visible(&allocation, context)) {
        return false;
    }
    *range = (cw_address_range){allocation.address, allocation.address + allocation.size};
    return true;
}

static bool find_memory(void *kernel, uint64_t address, cw_address_range *range)
{
    return find_visible(((cw_running_kernel *)kernel)->task->context, address, range);
}

size_t cw_readable_bytes(const cw_service_request *request, uint64_t address)
{
    size_t size = request->window_bytes(request->device_state, address);
    cw_address_range range;
    return size == 0 && find_visible(cw_context_current(), address, &range) ? range.end - address
                                                                            : size;
}

bool cw_measure_string(const cw_service_request *request, uint64_t address, size_t limit,
                       size_t *length)
{
    size_t readable = cw_readable_bytes(request, address);
    *length = readable ? strnlen(cw_pointer_to(address), CW_MIN(readable, limit)) : 0;
    return *length < readable || *length == limit;
}

static const char *string_or_unknown(const cw_service_request *request, uint64_t address)
{
    size_t length = 0;
    return cw_measure_string(request, address, SIZE_MAX, &length) ? cw_pointer_to(address) : "?";
}

static cw_status serve_assert(const cw_service_request *request)
{
    const uint64_t *arguments = request->arguments;
    (void)fprintf(stderr,
                  "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                  string_or_unknown(request, arguments[1]), (unsigned)arguments[2],
                  string_or_unknown(request, arguments[3]), request->block.x, request->block.y,
                  request->block.z, request->thread.x, request->thread.y, request->thread.z,
                  string_or_unknown(request, arguments[0]));
    return CW_ASSERTION_FAILED;
}

static cw_status serve_in_context(cw_running_kernel *kernel, const cw_service_request *request,
                                  uint64_t *result)
{
    uint64_t first = request->arguments[0];
    *result = 0;
    switch (request->service) {
    case CW_SERVICE_PRINTF: return cw_serve_printf(request, result);
    case CW_SERVICE_ASSERT: return serve_assert(request);
    case CW_SERVICE_MALLOC: *result = cw_heap_allocate(first); return CW_OK;
    case CW_SERVICE_FREE: return !first || cw_heap_free(first) ? CW_OK : CW_ILLEGAL_ADDRESS;
    case CW_SERVICE_RUNTIME: return cw_device_calls_serve(kernel, request, result);
    }
    return CW_UNSUPPORTED;
}

static cw_status serve(void *context, const cw_service_request *request, uint64_t *result)
{
    cw_running_kernel *kernel = context;
    cw_context *own = cw_exchange_context(kernel->task->context);
    cw_status status = serve_in_context(kernel, request, result);
    cw_exchange_context(own);
    return status;
}

cw_device_callbacks cw_services_for(cw_running_kernel *kernel)
{
    return (cw_device_callbacks){kernel, serve, find_memory, cw_is_deadlocked};
}

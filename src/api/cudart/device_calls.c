/*
 * The runtime API as kernels call it. Their work runs in the order that it was submitted, so their
 * streams and events have nothing to do.
 */
#include <string.h>

#include "api/cudart/requests.h"

enum { ANY_HANDLE = 0x100 };

/* It lies before a buffer of arguments, for a launch that names only the buffer. */
typedef struct {
    uint64_t kernel;
    cw_configuration configuration;
} launch_header;

enum { HEADER_SIZE = 64 };

static cw_configuration configuration_at(const cw_device_argument *arguments)
{
    const uint32_t *grid = arguments[0].triple;
    const uint32_t *block = arguments[1].triple;
    return (cw_configuration){
        {grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, arguments[2].narrow};
}

static uint64_t create_buffer(launch_header header)
{
    cw_kernel_description kernel;
    cw_error error = cw_kernel_describe(cw_device_calls_find_kernel(header.kernel), &kernel);
    char *memory = error == CW_SUCCESS
                       ? cw_device_calls_allocate(HEADER_SIZE + kernel.parameter_size + 1)
                       : NULL;
    if (!memory) {
        cw_remember_error(error == CW_SUCCESS ? CW_ERROR_OUT_OF_MEMORY : error);
        return 0;
    }
    memcpy(memory, &header, sizeof header);
    return (uintptr_t)memory + HEADER_SIZE;
}

static cudaError_t launch(launch_header header, uint64_t buffer, uint64_t stream)
{
    const void *symbol = cw_device_calls_find_kernel(header.kernel);
    cw_kernel_description kernel;
    TRY(cw_kernel_describe(symbol, &kernel));
    REQUIRE(cw_device_calls_may_use(buffer, kernel.parameter_size));
    cw_operation operation = {CW_OPERATION_KERNEL,
                              .kernel = {symbol, header.configuration,
                                         .packed = cw_pointer_to(buffer),
                                         .packed_size = kernel.parameter_size}};
    return finish(cw_operation_submit(&operation, stream));
}

static cudaError_t launch_buffer(uint64_t buffer, uint64_t stream)
{
    REQUIRE(buffer && cw_device_calls_may_use(buffer - HEADER_SIZE, HEADER_SIZE));
    launch_header header;
    memcpy(&header, cw_pointer_to(buffer - HEADER_SIZE), sizeof header);
    return launch(header, buffer, stream);
}

/* The argument, if the thread may put that much there. Else NULL, which every function refuses. */
static void *result(cw_device_argument argument, size_t size)
{
    return cw_device_calls_may_use(argument.wide, size) ? argument.pointer : NULL;
}

static cudaError_t give(cw_device_argument place, uint64_t value)
{
    REQUIRE(result(place, sizeof value));
    memcpy(place.pointer, &value, sizeof value);
    return cudaSuccess;
}

static cudaError_t allocate(cw_device_argument place, uint64_t size)
{
    REQUIRE(result(place, sizeof(void *)));
    uint64_t address = cw_heap_allocate(size);
    TRY(give(place, address));
    return address ? cudaSuccess : cudaErrorMemoryAllocation;
}

static uint64_t copy_text(const char *text)
{
    char *copy = cw_device_calls_allocate(strlen(text) + 1);
    return copy ? (uintptr_t)memcpy(copy, text, strlen(text) + 1) : 0;
}

static cudaError_t fill_volume(const cw_device_argument *a)
{
    struct cudaPitchedPtr volume;
    struct cudaExtent extent;
    memcpy(&volume, a[0].words, sizeof volume);
    memcpy(&extent, a[2].words, sizeof extent);
    return cudaMemset3DAsync(volume, (int)a[1].narrow, extent, a[3].pointer);
}

static cudaError_t answer(cw_device_call call, const cw_device_argument *a)
{
    void *number = call >= CW_DEVICE_CALL_DEVICE ? result(a[0], sizeof(int)) : NULL;
    switch (call) {
    case CW_DEVICE_CALL_LAUNCH:
        return launch((launch_header){a[0].wide, configuration_at(a + 2)}, a[1].wide, a[5].wide);
    case CW_DEVICE_CALL_LAUNCH_BUFFER: return launch_buffer(a[0].wide, a[1].wide);
    case CW_DEVICE_CALL_CREATE_STREAM:
    case CW_DEVICE_CALL_CREATE_EVENT: return give(a[0], ANY_HANDLE);
    case CW_DEVICE_CALL_DESTROY_STREAM:
    case CW_DEVICE_CALL_RECORD_EVENT:
    case CW_DEVICE_CALL_RECORD_WITH_FLAGS:
    case CW_DEVICE_CALL_DESTROY_EVENT:
        return a[0].wide == ANY_HANDLE ? cudaSuccess : cudaErrorInvalidResourceHandle;
    case CW_DEVICE_CALL_WAIT_FOR_EVENT:
        return a[1].wide == ANY_HANDLE ? cudaSuccess : cudaErrorInvalidResourceHandle;
    case CW_DEVICE_CALL_ALLOCATE: return allocate(a[0], a[1].wide);
    case CW_DEVICE_CALL_FREE:
        return !a[0].wide || cw_heap_free(a[0].wide) ? cudaSuccess : cudaErrorInvalidValue;
    case CW_DEVICE_CALL_COPY:
        return cudaMemcpyAsync(a[0].pointer, a[1].pointer, a[2].wide, a[3].narrow, a[4].pointer);
    case CW_DEVICE_CALL_COPY_2D:
        return cudaMemcpy2DAsync(a[0].pointer, a[1].wide, a[2].pointer, a[3].wide, a[4].wide,
                                 a[5].wide, a[6].narrow, a[7].pointer);
    case CW_DEVICE_CALL_COPY_3D:
        return cudaMemcpy3DAsync(result(a[0], sizeof(struct cudaMemcpy3DParms)), a[1].pointer);
    case CW_DEVICE_CALL_FILL:
        return cudaMemsetAsync(a[0].pointer, (int)a[1].narrow, a[2].wide, a[3].pointer);
    case CW_DEVICE_CALL_FILL_2D:
        return cudaMemset2DAsync(a[0].pointer, a[1].wide, (int)a[2].narrow, a[3].wide, a[4].wide,
                                 a[5].pointer);
    case CW_DEVICE_CALL_FILL_3D: return fill_volume(a);
    case CW_DEVICE_CALL_DEVICE: return cudaGetDevice(number);
    case CW_DEVICE_CALL_DEVICE_COUNT: return cudaGetDeviceCount(number);
    case CW_DEVICE_CALL_DEVICE_ATTRIBUTE:
        return cudaDeviceGetAttribute(number, a[1].narrow, (int)a[2].narrow);
    case CW_DEVICE_CALL_LIMIT: return cudaDeviceGetLimit(result(a[0], sizeof(size_t)), a[1].narrow);
    case CW_DEVICE_CALL_CACHE_PREFERENCE: return cudaDeviceGetCacheConfig(number);
    case CW_DEVICE_CALL_BANK_SIZE: return cudaDeviceGetSharedMemConfig(number);
    case CW_DEVICE_CALL_VERSION: return cudaRuntimeGetVersion(number);
    case CW_DEVICE_CALL_KERNEL_ATTRIBUTES:
        return cudaFuncGetAttributes(result(a[0], sizeof(struct cudaFuncAttributes)),
                                     cw_device_calls_find_kernel(a[1].wide));
    case CW_DEVICE_CALL_OCCUPANCY:
    case CW_DEVICE_CALL_OCCUPANCY_WITH_FLAGS:
        return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            number, cw_device_calls_find_kernel(a[1].wide), (int)a[2].narrow, a[3].wide);
    default: return cudaErrorNotSupported;
    }
}

uint64_t cw_cudart_answer_kernel(cw_device_call call, const cw_device_argument *arguments)
{
    switch (call) {
    case CW_DEVICE_CALL_GET_BUFFER:
        return (uintptr_t)cw_device_calls_allocate(CW_MAX(arguments[1].wide, 1));
    case CW_DEVICE_CALL_GET_BUFFER_FOR:
        return create_buffer((launch_header){arguments[0].wide, configuration_at(arguments + 1)});
    case CW_DEVICE_CALL_TAKE_ERROR: return cudaGetLastError();
    case CW_DEVICE_CALL_PEEK_AT_ERROR: return cudaPeekAtLastError();
    case CW_DEVICE_CALL_ERROR_NAME: return copy_text(cudaGetErrorName(arguments[0].narrow));
    case CW_DEVICE_CALL_ERROR_TEXT: return copy_text(cudaGetErrorString(arguments[0].narrow));
    default: break;
    }
    cudaError_t error = answer(call, arguments);
    if (error != cudaSuccess) {
        cw_remember_error((cw_error)error);
    }
    return error;
}

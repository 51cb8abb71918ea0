/* Allocating memory, and asking about it. */
#include "api/cudart/cudart.h"

enum { PITCH_ALIGNMENT = 512 };

static cw_error allocate(void **pointer, cw_memory_kind kind, size_t size, unsigned flags)
{
    if (!pointer) {
        return CW_ERROR_INVALID_VALUE;
    }
    uint64_t address = 0;
    cw_error error = cw_memory_allocate(kind, size, flags, &address);
    *pointer = cw_pointer_to(address);
    return error;
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return finish(allocate(pointer, CW_MEMORY_DEVICE, size, 0));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    REQUIRE(pitch && width <= INT32_MAX);
    *pitch = cw_align_up(width, PITCH_ALIGNMENT);
    size_t size = 0;
    return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *volume, struct cudaExtent extent)
{
    REQUIRE(volume);
    *volume = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    size_t rows = 0;
    bool too_many = __builtin_mul_overflow(extent.height, extent.depth, &rows);
    return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, too_many ? SIZE_MAX : rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return finish(allocate(pointer, CW_MEMORY_MANAGED, size, flags));
}

cudaError_t cudaFree(void *pointer)
{
    return finish(cw_memory_free(CW_MEMORY_DEVICE, (uintptr_t)pointer));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return finish(allocate(pointer, CW_MEMORY_PINNED, size, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return finish(cw_memory_free(CW_MEMORY_PINNED, (uintptr_t)pointer));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags)
{
    REQUIRE(flags < 2 * cudaHostRegisterReadOnly);
    return finish(cw_memory_register((uintptr_t)pointer, size, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
    REQUIRE(pointer);
    return finish(cw_memory_free(CW_MEMORY_REGISTERED, (uintptr_t)pointer));
}

static enum cudaMemoryType type_of(const void *pointer, cw_allocation *allocation)
{
    if (!cw_memory_find((uintptr_t)pointer, allocation) || allocation->kind >= CW_MEMORY_ARRAY) {
        return cudaMemoryTypeUnregistered;
    }
    switch (allocation->kind) {
    case CW_MEMORY_MANAGED: return cudaMemoryTypeManaged;
    case CW_MEMORY_PINNED:
    case CW_MEMORY_REGISTERED: return cudaMemoryTypeHost;
    default: return cudaMemoryTypeDevice;
    }
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned flags)
{
    TRY(cw_runtime_check());
    cw_allocation allocation;
    enum cudaMemoryType type = type_of(host_pointer, &allocation);
    REQUIRE(device_pointer && flags == 0);
    REQUIRE(type == cudaMemoryTypeHost || type == cudaMemoryTypeManaged);
    *device_pointer = cw_pointer_to((uintptr_t)host_pointer + allocation.device_offset);
    return cudaSuccess;
}

/* With unified addressing, all pinned memory is mapped. */
cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    TRY(cw_runtime_check());
    cw_allocation allocation;
    REQUIRE(flags && type_of(pointer, &allocation) == cudaMemoryTypeHost);
    *flags = allocation.flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    REQUIRE(attributes);
    TRY(cw_runtime_check());
    cw_allocation allocation;
    enum cudaMemoryType type = type_of(pointer, &allocation);
    bool known = type != cudaMemoryTypeUnregistered;
    *attributes = (struct cudaPointerAttributes){
        .type = type,
        .device = known ? allocation.device : cudaInvalidDeviceId,
        .devicePointer =
            known ? cw_pointer_to((uintptr_t)pointer + allocation.device_offset) : NULL,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    REQUIRE(pointer);
    uint64_t address = 0;
    uint64_t size = 0;
    TRY(cw_variable_find(symbol, &address, &size));
    *pointer = cw_pointer_to(address);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    REQUIRE(size);
    uint64_t address = 0;
    return finish(cw_variable_find(symbol, &address, size));
}

/* The devices share the host's memory, so these are plain copies. */
cudaError_t cudaMemcpyPeerAsync(void *target, int target_device, const void *source,
                                int source_device, size_t size, cudaStream_t stream)
{
    TRY(cw_runtime_check_device(target_device));
    TRY(cw_runtime_check_device(source_device));
    return cudaMemcpyAsync(target, source, size, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *target, int target_device, const void *source, int source_device,
                           size_t size)
{
    TRY(cw_runtime_check_device(target_device));
    TRY(cw_runtime_check_device(source_device));
    return cudaMemcpy(target, source, size, cudaMemcpyDeviceToDevice);
}

/* Allocating memory, and asking about it. */
#include <string.h>

#include "api/driver/driver.h"

CUresult cuMemAlloc_v2(void **pointer, size_t size)
{
    TRY(check_context());
    REQUIRE(size > 0);
    return cudaMalloc(pointer, size);
}

CUresult cuMemAllocManaged(void **pointer, size_t size, unsigned flags)
{
    TRY(check_context());
    REQUIRE(size > 0);
    return cudaMallocManaged(pointer, size, flags);
}

CUresult cuMemAllocPitch_v2(void **pointer, size_t *pitch, size_t width, size_t height,
                            unsigned element_size)
{
    TRY(check_context());
    REQUIRE(width > 0 && height > 0 &&
            (element_size == 4 || element_size == 8 || element_size == 16));
    return cudaMallocPitch(pointer, pitch, width, height);
}

static bool find(CUdeviceptr address, cw_allocation *allocation)
{
    return cw_memory_find(address, allocation) && allocation->kind < CW_MEMORY_ARRAY;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    TRY(check_context());
    cw_allocation allocation;
    TRY(find(address, &allocation) ? cudaSuccess : cudaErrorSymbolNotFound);
    STORE(base, allocation.address);
    STORE(size, allocation.size);
    return cudaSuccess;
}

typedef struct {
    uint64_t value;
    size_t size; /* 0 if there is no such attribute */
} answer;

static answer attribute_of(const cw_allocation *memory, CUdeviceptr address,
                           CUpointer_attribute attribute)
{
    bool is_managed = memory->kind == CW_MEMORY_MANAGED;
    bool is_host = memory->kind == CW_MEMORY_PINNED || memory->kind == CW_MEMORY_REGISTERED;
    bool is_read_only = memory->kind == CW_MEMORY_MAPPED && !memory->access.writers;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return (answer){(uintptr_t)memory->context, sizeof(void *)};
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return (answer){is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, sizeof(int)};
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return (answer){address + memory->device_offset, sizeof address};
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return (answer){is_host || is_managed ? address : 0, sizeof address};
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return (answer){memory->id, sizeof memory->id};
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return (answer){is_managed, sizeof(int)};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return (answer){(uint64_t)memory->device, sizeof(int)};
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return (answer){memory->address, sizeof address};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return (answer){memory->size, sizeof memory->size};
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return (answer){memory->pool, sizeof memory->pool};
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return (answer){is_read_only ? memory->access.readers != 0
                                     : cudaMemAccessFlagsProtReadWrite,
                        sizeof(int)};
    case CU_POINTER_ATTRIBUTE_MAPPED: return (answer){true, sizeof(int)};
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return (answer){false, sizeof(int)};
    }
    return (answer){0};
}

/* For memory that it does not know, it gives zeros. */
CUresult cuPointerGetAttributes(unsigned count, const CUpointer_attribute *attributes, void **data,
                                CUdeviceptr address)
{
    TRY(check_started());
    REQUIRE(attributes && data);
    cw_allocation allocation = {0};
    bool is_known = find(address, &allocation);
    for (unsigned i = 0; i < count; i++) {
        answer found = attribute_of(&allocation, address, attributes[i]);
        REQUIRE(data[i] && found.size > 0);
        found.value = is_known ? found.value : 0;
        memcpy(data[i], &found.value, found.size);
    }
    return cudaSuccess;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
    TRY(check_started());
    cw_allocation allocation;
    REQUIRE(find(address, &allocation));
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER ||
            attribute_of(&allocation, address, attribute).value);
    return cuPointerGetAttributes(1, &attribute, &data, address);
}

CUresult cuMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice, int device)
{
    TRY(check_context());
    return cudaMemAdvise(pointer, size, advice, location_of(device));
}

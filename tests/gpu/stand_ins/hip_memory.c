/* Allocations, copies and fills. */
#include "hip.h"

static hipError_t give(void **pointer, memory_kind kind, size_t size)
{
    *pointer = allocate(kind, size);
    return outcome(*pointer ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
    *free = MEMORY_SIZE / 2;
    *total = MEMORY_SIZE;
    return hipSuccess;
}

hipError_t hipMalloc(void **ptr, size_t size)
{
    return give(ptr, DEVICE, size);
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned flags)
{
    REQUIRE(flags == hipMemAttachGlobal && size % 4096 == 0);
    return give(dev_ptr, MANAGED, size);
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags)
{
    REQUIRE(!flags ||
            flags == (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent));
    return give(ptr, PINNED, size);
}

hipError_t hipFree(void *ptr)
{
    REQUIRE(!ptr || release(DEVICE, ptr) || release(MANAGED, ptr));
    return hipSuccess;
}

hipError_t hipHostFree(void *ptr)
{
    REQUIRE(release(PINNED, ptr));
    return hipSuccess;
}

hipError_t hipHostRegister(void *hostPtr, size_t sizeBytes, unsigned flags)
{
    REQUIRE(flags == (hipHostRegisterPortable | hipHostRegisterMapped));
    adopt(REGISTERED, hostPtr, sizeBytes);
    return hipSuccess;
}

hipError_t hipHostUnregister(void *hostPtr)
{
    return outcome(release(REGISTERED, hostPtr) ? hipSuccess : hipErrorHostMemoryNotRegistered);
}

hipError_t hipHostGetDevicePointer(void **devPtr, void *hstPtr, unsigned flags)
{
    uint64_t begin = 0;
    uint64_t end = 0;
    REQUIRE(flags == 0 && find_allocation((uintptr_t)hstPtr, &begin, &end));
    *devPtr = hstPtr;
    return hipSuccess;
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    REQUIRE(kind == hipMemcpyDefault && stream);
    submit_copy(dst, src, sizeBytes);
    return hipSuccess;
}

hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind)
{
    REQUIRE(kind != hipMemcpyHostToHost);
    submit_copy(dst, src, sizeBytes);
    return hipDeviceSynchronize();
}

hipError_t hipMemset(void *dst, int value, size_t sizeBytes)
{
    submit_fill(dst, value, 1, sizeBytes);
    return hipSuccess;
}

#define FILL(name, type, target)                                                         \
    hipError_t name(hipDeviceptr_t target, type value, size_t count, hipStream_t stream) \
    {                                                                                    \
        REQUIRE(stream);                                                                 \
        submit_fill(target, value, sizeof value, count);                                 \
        return hipSuccess;                                                               \
    }
FILL(hipMemsetD8Async, unsigned char, dest)
FILL(hipMemsetD16Async, unsigned short, dest)
FILL(hipMemsetD32Async, int, dst)

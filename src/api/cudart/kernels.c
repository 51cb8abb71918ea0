/* A kernel's attributes and occupancy. */
#include "api/cudart/cudart.h"

static cw_error check_kernel(const void *kernel)
{
    CW_CHECK(cw_runtime_check());
    return cw_kernel_exists(kernel) ? CW_SUCCESS : CW_ERROR_INVALID_FUNCTION;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel)
{
    TRY(check_kernel(kernel));
    return __cudaGetKernel(handle, kernel);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel)
{
    return cudaGetKernel((cudaKernel_t *)function, kernel);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    REQUIRE(attributes);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = description.shared_size,
        .constSizeBytes = description.constant_size,
        .localSizeBytes = description.local_size,
        .maxThreadsPerBlock = (int)description.max_threads,
        /* The most that never limits occupancy. No register allocation lies behind it. */
        .numRegs = (int)(REGISTERS_PER_PROCESSOR / cw_runtime_architecture()->processor_threads),
        /* Despite its name this is the PTX's target, and CUB picks its algorithms by it. */
        .ptxVersion = (int)description.architecture,
        .binaryVersion = (int)cw_runtime_architecture()->number,
        .maxDynamicSharedSizeBytes = (int)description.max_dynamic_shared_size,
        .preferredShmemCarveout = description.shared_carveout,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        return finish(cw_kernel_set_shared_carveout(kernel, value));
    }
    /* The rest are about clusters, which need compute capability 9.0. */
    REQUIRE(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0);
    return finish(cw_kernel_set_max_dynamic_shared_size(kernel, (uint64_t)value));
}

/* All the devices share a kernel's attributes. */
cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                            int value, int device)
{
    TRY(cw_runtime_check_device(device));
    return cudaFuncSetAttribute(kernel, attribute, value);
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache preference)
{
    REQUIRE((unsigned)preference <= cudaFuncCachePreferEqual);
    return finish(check_kernel(kernel));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig bank_size)
{
    REQUIRE((unsigned)bank_size <= cudaSharedMemBankSizeEightByte);
    return finish(check_kernel(kernel));
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel)
{
    REQUIRE(name);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    *name = description.name;
    return cudaSuccess;
}

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size)
{
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    REQUIRE(offset && index < description.parameters->count);
    *offset = description.parameters->items[index].place;
    if (size) {
        *size = description.parameters->items[index].size;
    }
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_size,
                                                                   unsigned flags)
{
    REQUIRE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    *blocks = (int)cw_kernel_occupancy(&description, (uint32_t)threads, shared_size);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_size)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, kernel, threads, shared_size, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_size, const void *kernel,
                                                      int blocks, int threads)
{
    REQUIRE(shared_size && blocks > 0 && threads > 0);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    REQUIRE((uint32_t)blocks <= cw_kernel_occupancy(&description, (uint32_t)threads, 0));
    *shared_size = cw_kernel_shared_room(&description, (uint32_t)blocks);
    return cudaSuccess;
}

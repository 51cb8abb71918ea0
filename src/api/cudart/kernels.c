/* A kernel's attributes and occupancy. */
#include "api/cudart/cudart.h"

enum {
    /* The most that never limits occupancy. No register allocation lies behind it. */
    NOMINAL_REGISTERS = REGISTERS_PER_PROCESSOR / CW_PROCESSOR_THREADS,
    SHARED_GRANULE = 128,
};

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
        .numRegs = NOMINAL_REGISTERS,
        /* Despite its name this is the PTX's target, and CUB picks its algorithms by it. */
        .ptxVersion = (int)description.architecture,
        .binaryVersion = CW_ARCHITECTURE,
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

/* Occupancy follows the limits of compute capability 8.0, since programs size their grids by it. */
static int resident_blocks(const cw_kernel_description *kernel, int threads, size_t dynamic_size)
{
    if ((uint32_t)threads > kernel->max_threads || dynamic_size > kernel->max_dynamic_shared_size) {
        return 0;
    }
    uint64_t shared_size = kernel->shared_size + dynamic_size + CW_RESERVED_SHARED_SIZE;
    uint64_t by_shared = CW_PROCESSOR_SHARED_SIZE / cw_align_up(shared_size, SHARED_GRANULE);
    uint64_t by_threads =
        CW_PROCESSOR_THREADS / cw_align_up((uint64_t)threads, CW_THREADS_PER_WARP);
    return (int)CW_MIN(CW_MIN(by_shared, by_threads), CW_PROCESSOR_BLOCKS);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_size,
                                                                   unsigned flags)
{
    REQUIRE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    *blocks = resident_blocks(&description, threads, shared_size);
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
    REQUIRE(blocks <= resident_blocks(&description, threads, 0));
    size_t share = (size_t)(CW_PROCESSOR_SHARED_SIZE / blocks / SHARED_GRANULE) * SHARED_GRANULE;
    *shared_size = CW_MIN(share - CW_RESERVED_SHARED_SIZE - description.shared_size,
                          description.max_dynamic_shared_size);
    return cudaSuccess;
}

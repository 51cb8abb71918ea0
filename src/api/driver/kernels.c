/* A kernel's attributes and occupancy. A function and a kernel have the same handles. */
#include "api/driver/driver.h"

static int attribute_of(const struct cudaFuncAttributes *all, CUfunction_attribute attribute)
{
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return all->maxThreadsPerBlock;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return (int)all->sharedSizeBytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return (int)all->constSizeBytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return (int)all->localSizeBytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return all->numRegs;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return all->ptxVersion;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return all->binaryVersion;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return all->maxDynamicSharedSizeBytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return all->preferredShmemCarveout;
    default: return 0;
    }
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, const void *kernel)
{
    TRY(check_started());
    REQUIRE(value && (unsigned)attribute < CU_FUNC_ATTRIBUTE_MAX);
    struct cudaFuncAttributes all;
    TRY(cudaFuncGetAttributes(&all, kernel));
    *value = attribute_of(&all, attribute);
    return cudaSuccess;
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, const void *kernel,
                              int device)
{
    TRY(check_started());
    TRY(cw_runtime_check_device(device));
    return cuFuncGetAttribute(value, attribute, kernel);
}

CUresult cuKernelSetAttribute(enum cudaFuncAttribute attribute, int value, cudaKernel_t kernel,
                              int device)
{
    TRY(check_started());
    return cudaKernelSetAttributeForDevice(kernel, attribute, value, device);
}

CUresult cuKernelSetCacheConfig(const void *kernel, enum cudaFuncCache preference, int device)
{
    TRY(check_started());
    TRY(cw_runtime_check_device(device));
    return cudaFuncSetCacheConfig(kernel, preference);
}

CUresult cuFuncGetModule(cw_module **module, const void *kernel)
{
    TRY(check_started());
    REQUIRE(module);
    cw_kernel_description description;
    TRY(cw_kernel_describe(kernel, &description));
    *module = description.module;
    return cudaSuccess;
}

CUresult cuFuncLoad(const void *kernel)
{
    return cuFuncGetModule(&(cw_module *){NULL}, kernel);
}

CUresult cuFuncIsLoaded(int *state, const void *kernel)
{
    REQUIRE(state);
    *state = CU_FUNCTION_LOADING_STATE_LOADED;
    return cuFuncLoad(kernel);
}

typedef size_t shared_size_rule(int threads);

/* Of the sizes that keep the most threads resident, it takes the largest. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                   const void *kernel, shared_size_rule *rule,
                                                   size_t shared_size, int limit, unsigned flags)
{
    TRY(check_context());
    REQUIRE(grid_size && block_size && limit >= 0 && flags <= cudaOccupancyDisableCachingOverride);
    cw_kernel_description description;
    cw_device_description device;
    TRY(cw_kernel_describe(kernel, &description));
    TRY(cw_runtime_describe(&device));
    uint32_t most =
        limit ? CW_MIN((uint32_t)limit, description.max_threads) : description.max_threads;
    uint32_t best = 0;
    *grid_size = *block_size = 0;
    for (uint32_t threads = most; threads > 0;
         threads = (threads - 1) / CW_WARP_SIZE * CW_WARP_SIZE) {
        uint32_t blocks =
            cw_kernel_occupancy(&description, threads, rule ? rule((int)threads) : shared_size);
        if (blocks * threads > best) {
            best = blocks * threads;
            *grid_size = (int)(blocks * device.processor_count);
            *block_size = (int)threads;
        }
    }
    return cudaSuccess;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *kernel,
                                          shared_size_rule *rule, size_t shared_size, int limit)
{
    return cuOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, rule,
                                                     shared_size, limit, cudaOccupancyDefault);
}

/* PyCUDA calls this before each launch. Only cuLaunchGrid and its kind would use the shape. */
CUresult cuFuncSetBlockShape(const void *function, int x, int y, int z)
{
    cw_kernel_description kernel;
    TRY(check_started());
    TRY(cw_kernel_describe(function, &kernel));
    REQUIRE(x > 0 && y > 0 && z > 0 && (double)x * y * z <= kernel.max_threads);
    return finish(CW_SUCCESS);
}

/* What the device says about itself. A feature that is not implemented is reported as absent. */
#include <string.h>

#include "api/cudart/cudart.h"

/* Programs divide by these to estimate peak speed, so they must not be 0. They measure nothing. */
enum {
    NOMINAL_CLOCK_KILOHERTZ = 1000000,
    NOMINAL_BUS_BITS = 128,
    NOMINAL_CACHE_SIZE = 1 << 20,
};

static const char bus_id[] = "0000:00:00.0";

static const struct cudaDeviceProp fixed_properties = {
    .major = CW_ARCHITECTURE / 10,
    .minor = CW_ARCHITECTURE % 10,
    .warpSize = CW_THREADS_PER_WARP,
    .maxThreadsPerBlock = CW_MAX_BLOCK_THREADS,
    .maxThreadsDim = {CW_MAX_BLOCK_THREADS, CW_MAX_BLOCK_THREADS, CW_MAX_BLOCK_DEPTH},
    .maxGridSize = {CW_MAX_GRID_WIDTH, CW_MAX_GRID_HEIGHT, CW_MAX_GRID_HEIGHT},
    .maxThreadsPerMultiProcessor = CW_PROCESSOR_THREADS,
    .maxBlocksPerMultiProcessor = CW_PROCESSOR_BLOCKS,
    .regsPerBlock = REGISTERS_PER_PROCESSOR,
    .regsPerMultiprocessor = REGISTERS_PER_PROCESSOR,
    .sharedMemPerBlock = CW_DEFAULT_SHARED_SIZE,
    .sharedMemPerBlockOptin = CW_MAX_SHARED_SIZE,
    .sharedMemPerMultiprocessor = CW_PROCESSOR_SHARED_SIZE,
    .reservedSharedMemPerBlock = CW_RESERVED_SHARED_SIZE,
    .totalConstMem = 64 << 10,
    .memPitch = INT32_MAX,
    .textureAlignment = 256,
    .texturePitchAlignment = 32,
    .surfaceAlignment = 256,
    .memoryBusWidth = NOMINAL_BUS_BITS,
    .l2CacheSize = NOMINAL_CACHE_SIZE,
    .asyncEngineCount = 2,
    .concurrentKernels = 1,
    .streamPrioritiesSupported = 1,
    .computePreemptionSupported = 1,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .unifiedAddressing = 1,
    .canMapHostMemory = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .directManagedMemAccessFromHost = 1,
    .hostNativeAtomicSupported = 1,
    .hostRegisterSupported = 1,
    .hostRegisterReadOnlySupported = 1,
    .canUseHostPointerForRegisteredMem = 1,
    .deviceNumaId = -1,
    .hostNumaId = -1,
};

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    REQUIRE(properties);
    TRY(check_device(device));
    cw_device_description description;
    TRY(cw_runtime_describe(&description));
    *properties = fixed_properties;
    (void)snprintf(properties->name, sizeof properties->name, "Crosswarp %s", description.name);
    memcpy(properties->uuid.bytes, properties->name, sizeof properties->uuid.bytes);
    properties->totalGlobalMem = description.memory_size;
    properties->multiProcessorCount = (int)description.processor_count;
    return cudaSuccess;
}

static int64_t attribute_value(const struct cudaDeviceProp *properties,
                               enum cudaDeviceAttr attribute)
{
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return properties->maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return properties->maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return properties->maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return properties->maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return properties->maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return properties->maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return properties->maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return properties->sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return properties->totalConstMem;
    case cudaDevAttrWarpSize: return properties->warpSize;
    case cudaDevAttrMaxPitch: return properties->memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return properties->regsPerBlock;
    case cudaDevAttrTextureAlignment: return properties->textureAlignment;
    case cudaDevAttrMultiProcessorCount: return properties->multiProcessorCount;
    case cudaDevAttrCanMapHostMemory: return properties->canMapHostMemory;
    case cudaDevAttrSurfaceAlignment: return properties->surfaceAlignment;
    case cudaDevAttrConcurrentKernels: return properties->concurrentKernels;
    case cudaDevAttrGlobalMemoryBusWidth: return properties->memoryBusWidth;
    case cudaDevAttrL2CacheSize: return properties->l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return properties->maxThreadsPerMultiProcessor;
    case cudaDevAttrAsyncEngineCount: return properties->asyncEngineCount;
    case cudaDevAttrUnifiedAddressing: return properties->unifiedAddressing;
    case cudaDevAttrTexturePitchAlignment: return properties->texturePitchAlignment;
    case cudaDevAttrComputeCapabilityMajor: return properties->major;
    case cudaDevAttrComputeCapabilityMinor: return properties->minor;
    case cudaDevAttrStreamPrioritiesSupported: return properties->streamPrioritiesSupported;
    case cudaDevAttrGlobalL1CacheSupported: return properties->globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported: return properties->localL1CacheSupported;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return properties->sharedMemPerMultiprocessor;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return properties->regsPerMultiprocessor;
    case cudaDevAttrManagedMemory: return properties->managedMemory;
    case cudaDevAttrHostNativeAtomicSupported: return properties->hostNativeAtomicSupported;
    case cudaDevAttrConcurrentManagedAccess: return properties->concurrentManagedAccess;
    case cudaDevAttrComputePreemptionSupported: return properties->computePreemptionSupported;
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
        return properties->canUseHostPointerForRegisteredMem;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return properties->sharedMemPerBlockOptin;
    case cudaDevAttrHostRegisterSupported: return properties->hostRegisterSupported;
    case cudaDevAttrDirectManagedMemAccessFromHost:
        return properties->directManagedMemAccessFromHost;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return properties->maxBlocksPerMultiProcessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return properties->reservedSharedMemPerBlock;
    case cudaDevAttrHostRegisterReadOnlySupported: return properties->hostRegisterReadOnlySupported;
    case cudaDevAttrNumaId: return properties->deviceNumaId;
    case cudaDevAttrHostNumaId: return properties->hostNumaId;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return NOMINAL_CLOCK_KILOHERTZ;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrMemSyncDomainCount: return 1;
    default: return 0;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    REQUIRE(value && attribute > 0 && attribute < cudaDevAttrMax);
    struct cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, device));
    *value = (int)attribute_value(&properties, attribute);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    REQUIRE(text && size > 0);
    TRY(check_device(device));
    (void)snprintf(text, (size_t)size, "%s", bus_id);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_size, size_t *total_size)
{
    cw_device_description description;
    TRY(cw_runtime_check());
    TRY(cw_runtime_describe(&description));
    if (free_size) {
        *free_size = description.free_memory;
    }
    if (total_size) {
        *total_size = description.memory_size;
    }
    return cudaSuccess;
}

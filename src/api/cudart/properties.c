/* What the device says about itself. A feature that is not implemented is reported as absent. */
#include <stdlib.h>
#include <string.h>

#include "api/cudart/cudart.h"

/* Programs divide by these to estimate peak speed, so they must not be 0. They measure nothing. */
enum {
    NOMINAL_CLOCK_KILOHERTZ = 1000000,
    NOMINAL_BUS_BITS = 128,
    NOMINAL_CACHE_SIZE = 1 << 20,
};

static const struct cudaDeviceProp fixed_properties = {
    .warpSize = CW_WARP_SIZE,
    .maxThreadsPerBlock = CW_MAX_BLOCK_THREADS,
    .maxThreadsDim = {CW_MAX_BLOCK_THREADS, CW_MAX_BLOCK_THREADS, CW_MAX_BLOCK_DEPTH},
    .maxGridSize = {CW_MAX_GRID_WIDTH, CW_MAX_GRID_HEIGHT, CW_MAX_GRID_HEIGHT},
    .regsPerBlock = REGISTERS_PER_PROCESSOR,
    .regsPerMultiprocessor = REGISTERS_PER_PROCESSOR,
    .sharedMemPerBlock = CW_DEFAULT_SHARED_SIZE,
    .totalConstMem = 64 << 10,
    .memPitch = INT32_MAX,
    .textureAlignment = CW_IMAGE_ALIGNMENT,
    .texturePitchAlignment = CW_IMAGE_PITCH_ALIGNMENT,
    .surfaceAlignment = CW_IMAGE_ALIGNMENT,
    .maxTexture1D = CW_MAX_IMAGE_WIDTH,
    .maxTexture1DMipmap = CW_MAX_LAYERED_SIDE,
    .maxTexture2D = {CW_MAX_IMAGE_WIDTH, CW_MAX_IMAGE_HEIGHT},
    .maxTexture2DMipmap = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERED_SIDE},
    .maxTexture2DLinear = {CW_MAX_IMAGE_WIDTH, CW_MAX_IMAGE_HEIGHT, CW_MAX_IMAGE_PITCH},
    .maxTexture2DGather = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERED_SIDE},
    .maxTexture3D = {CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE},
    .maxTexture3DAlt = {CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE},
    .maxTextureCubemap = CW_MAX_LAYERED_SIDE,
    .maxTexture1DLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS},
    .maxTexture2DLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS},
    .maxTextureCubemapLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS / 6 * 6},
    .maxSurface1D = CW_MAX_IMAGE_WIDTH,
    .maxSurface2D = {CW_MAX_IMAGE_WIDTH, CW_MAX_IMAGE_HEIGHT},
    .maxSurface3D = {CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE, CW_MAX_VOLUME_SIDE},
    .maxSurfaceCubemap = CW_MAX_LAYERED_SIDE,
    .maxSurface1DLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS},
    .maxSurface2DLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS},
    .maxSurfaceCubemapLayered = {CW_MAX_LAYERED_SIDE, CW_MAX_LAYERS / 6 * 6},
    .memoryBusWidth = NOMINAL_BUS_BITS,
    .l2CacheSize = NOMINAL_CACHE_SIZE,
    .persistingL2CacheMaxSize = NOMINAL_CACHE_SIZE / 4 * 3,
    .accessPolicyMaxWindowSize = 128 << 20,
    .cooperativeLaunch = 1,
    .memoryPoolsSupported = 1,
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
    .deviceNumaId = -1,
    .hostNumaId = -1,
};

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    REQUIRE(properties);
    TRY(cw_runtime_check_device(device));
    cw_device_description description;
    TRY(cw_runtime_describe(&description));
    *properties = fixed_properties;
    (void)snprintf(properties->name, sizeof properties->name, "Crosswarp %s", description.name);
    memcpy(properties->uuid.bytes, properties->name, sizeof properties->uuid.bytes);
    properties->uuid.bytes[sizeof properties->uuid.bytes - 1] = (char)device;
    properties->pciBusID = device;
    const cw_architecture *architecture = cw_runtime_architecture();
    properties->major = (int)architecture->number / 10;
    properties->minor = (int)architecture->number % 10;
    properties->maxThreadsPerMultiProcessor = (int)architecture->processor_threads;
    properties->maxBlocksPerMultiProcessor = (int)architecture->processor_blocks;
    properties->sharedMemPerBlockOptin = architecture->max_shared_size;
    properties->reservedSharedMemPerBlock = architecture->reserved_shared_size;
    properties->sharedMemPerMultiprocessor =
        architecture->max_shared_size + architecture->reserved_shared_size;
    properties->canUseHostPointerForRegisteredMem = !description.is_gpu;
    properties->totalGlobalMem = description.memory_size;
    properties->multiProcessorCount = (int)description.processor_count;
    return cudaSuccess;
}

/* The driver API names these, and the runtime API answers them all the same. */
enum { HAS_VIRTUAL_MEMORY = 102, EXPORTS_FILE_DESCRIPTORS = 103, HAS_HOST_VIRTUAL_MEMORY = 145 };

static int64_t image_limit(const struct cudaDeviceProp *properties, enum cudaDeviceAttr attribute)
{
    switch (attribute) {
    case cudaDevAttrMaxTexture1DWidth: return properties->maxTexture1D;
    case cudaDevAttrMaxTexture1DMipmappedWidth: return properties->maxTexture1DMipmap;
    case cudaDevAttrMaxTexture2DWidth: return properties->maxTexture2D[0];
    case cudaDevAttrMaxTexture2DHeight: return properties->maxTexture2D[1];
    case cudaDevAttrMaxTexture2DMipmappedWidth: return properties->maxTexture2DMipmap[0];
    case cudaDevAttrMaxTexture2DMipmappedHeight: return properties->maxTexture2DMipmap[1];
    case cudaDevAttrMaxTexture2DLinearWidth: return properties->maxTexture2DLinear[0];
    case cudaDevAttrMaxTexture2DLinearHeight: return properties->maxTexture2DLinear[1];
    case cudaDevAttrMaxTexture2DLinearPitch: return properties->maxTexture2DLinear[2];
    case cudaDevAttrMaxTexture2DGatherWidth: return properties->maxTexture2DGather[0];
    case cudaDevAttrMaxTexture2DGatherHeight: return properties->maxTexture2DGather[1];
    case cudaDevAttrMaxTexture3DWidth: return properties->maxTexture3D[0];
    case cudaDevAttrMaxTexture3DHeight: return properties->maxTexture3D[1];
    case cudaDevAttrMaxTexture3DDepth: return properties->maxTexture3D[2];
    case cudaDevAttrMaxTexture3DWidthAlt: return properties->maxTexture3DAlt[0];
    case cudaDevAttrMaxTexture3DHeightAlt: return properties->maxTexture3DAlt[1];
    case cudaDevAttrMaxTexture3DDepthAlt: return properties->maxTexture3DAlt[2];
    case cudaDevAttrMaxTextureCubemapWidth: return properties->maxTextureCubemap;
    case cudaDevAttrMaxTexture1DLayeredWidth: return properties->maxTexture1DLayered[0];
    case cudaDevAttrMaxTexture1DLayeredLayers: return properties->maxTexture1DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredWidth: return properties->maxTexture2DLayered[0];
    case cudaDevAttrMaxTexture2DLayeredHeight: return properties->maxTexture2DLayered[1];
    case cudaDevAttrMaxTexture2DLayeredLayers: return properties->maxTexture2DLayered[2];
    case cudaDevAttrMaxTextureCubemapLayeredWidth: return properties->maxTextureCubemapLayered[0];
    case cudaDevAttrMaxTextureCubemapLayeredLayers: return properties->maxTextureCubemapLayered[1];
    case cudaDevAttrMaxSurface1DWidth: return properties->maxSurface1D;
    case cudaDevAttrMaxSurface2DWidth: return properties->maxSurface2D[0];
    case cudaDevAttrMaxSurface2DHeight: return properties->maxSurface2D[1];
    case cudaDevAttrMaxSurface3DWidth: return properties->maxSurface3D[0];
    case cudaDevAttrMaxSurface3DHeight: return properties->maxSurface3D[1];
    case cudaDevAttrMaxSurface3DDepth: return properties->maxSurface3D[2];
    case cudaDevAttrMaxSurfaceCubemapWidth: return properties->maxSurfaceCubemap;
    case cudaDevAttrMaxSurface1DLayeredWidth: return properties->maxSurface1DLayered[0];
    case cudaDevAttrMaxSurface1DLayeredLayers: return properties->maxSurface1DLayered[1];
    case cudaDevAttrMaxSurface2DLayeredWidth: return properties->maxSurface2DLayered[0];
    case cudaDevAttrMaxSurface2DLayeredHeight: return properties->maxSurface2DLayered[1];
    case cudaDevAttrMaxSurface2DLayeredLayers: return properties->maxSurface2DLayered[2];
    case cudaDevAttrMaxSurfaceCubemapLayeredWidth: return properties->maxSurfaceCubemapLayered[0];
    case cudaDevAttrMaxSurfaceCubemapLayeredLayers: return properties->maxSurfaceCubemapLayered[1];
    case cudaDevAttrMaxTexture1DLinearWidth: return CW_MAX_BUFFER_TEXELS;
    default: return 0;
    }
}

static bool has_virtual_memory(void)
{
    cw_device_description description;
    return cw_runtime_describe(&description) == CW_SUCCESS && !description.is_gpu;
}

static int64_t attribute_value(const struct cudaDeviceProp *properties,
                               enum cudaDeviceAttr attribute)
{
    switch ((int)attribute) {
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
    case cudaDevAttrPciBusId: return properties->pciBusID;
    case cudaDevAttrCooperativeLaunch: return properties->cooperativeLaunch;
    case cudaDevAttrMemoryPoolsSupported: return properties->memoryPoolsSupported;
    case cudaDevAttrMaxPersistingL2CacheSize: return properties->persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize: return properties->accessPolicyMaxWindowSize;
    case cudaDevAttrNumaId: return properties->deviceNumaId;
    case cudaDevAttrHostNumaId: return properties->hostNumaId;
    case cudaDevAttrClockRate:
    case cudaDevAttrMemoryClockRate: return NOMINAL_CLOCK_KILOHERTZ;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrMemSyncDomainCount:
    case cudaDevAttrHostMemoryPoolsSupported: return 1;
    case HAS_VIRTUAL_MEMORY:
    case EXPORTS_FILE_DESCRIPTORS:
    case HAS_HOST_VIRTUAL_MEMORY: return has_virtual_memory();
    default: return image_limit(properties, attribute);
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
    TRY(cw_runtime_check_device(device));
    (void)snprintf(text, (size_t)size, "0000:%02x:00.0", (unsigned)device);
    return cudaSuccess;
}

/* The text is `bus:device.function`, `domain:bus:device` or all four. */
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    REQUIRE(device && text);
    char *end = NULL;
    unsigned long first = strtoul(text, &end, 16);
    REQUIRE(*end == ':');
    unsigned long second = strtoul(end + 1, &end, 16);
    bool has_domain = *end == ':';
    unsigned long others = has_domain ? first | strtoul(end + 1, &end, 16) : second;
    others |= *end == '.' ? strtoul(end + 1, &end, 16) : 0;
    REQUIRE(*end == '\0');
    *device = (int)CW_MIN(has_domain ? second : first, CW_MAX_DEVICES);
    return finish(others ? CW_ERROR_INVALID_DEVICE : cw_runtime_check_device(*device));
}

cudaError_t cudaMemGetInfo(size_t *free_size, size_t *total_size)
{
    cw_device_description description;
    TRY(cw_runtime_check());
    TRY(cw_runtime_describe(&description));
    STORE(free_size, description.free_memory);
    STORE(total_size, description.memory_size);
    return cudaSuccess;
}

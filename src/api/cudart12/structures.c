/* The functions whose structures changed. All but the properties only grew at their ends. */
#include <string.h>

#include "api/cudart12/cudart12.h"

enum { PROPERTIES_SIZE = 1032, POINTER_ATTRIBUTES_SIZE = 24, RESOURCE_SIZE = 64, VIEW_SIZE = 48 };

typedef struct {
    char *bytes;
    size_t size;
    int device;
} writer;

static void append(writer *out, const void *begin, const void *end, size_t alignment)
{
    size_t size = (size_t)((const char *)end - (const char *)begin);
    out->size = cw_align_up(out->size, alignment);
    memcpy(out->bytes + out->size, begin, size);
    out->size += size;
}

/* The members that 13 dropped are still attributes. */
static void append_attribute(writer *out, enum cudaDeviceAttr attribute)
{
    int value = 0;
    (void)cudaDeviceGetAttribute(&value, attribute, out->device);
    append(out, &value, &value + 1, sizeof value);
}

#define APPEND_MEMBERS(first, last) append(&out, &all.first, &all.last + 1, __alignof__(all.first))

cudaError_t OLD(cudaGetDeviceProperties_v2)(void *properties, int device)
{
    enum { COOPERATIVE_MULTI_DEVICE_LAUNCH = 96 };
    REQUIRE(properties);
    struct cudaDeviceProp all;
    TRY(cudaGetDeviceProperties(&all, device));
    writer out = {memset(properties, 0, PROPERTIES_SIZE), 0, device};
    APPEND_MEMBERS(name, maxGridSize);
    append_attribute(&out, cudaDevAttrClockRate);
    APPEND_MEMBERS(totalConstMem, texturePitchAlignment);
    append_attribute(&out, cudaDevAttrGpuOverlap);
    APPEND_MEMBERS(multiProcessorCount, multiProcessorCount);
    append_attribute(&out, cudaDevAttrKernelExecTimeout);
    APPEND_MEMBERS(integrated, canMapHostMemory);
    append_attribute(&out, cudaDevAttrComputeMode);
    APPEND_MEMBERS(maxTexture1D, maxTexture1DMipmap);
    append_attribute(&out, cudaDevAttrMaxTexture1DLinearWidth);
    APPEND_MEMBERS(maxTexture2D, maxSurfaceCubemapLayered);
    APPEND_MEMBERS(surfaceAlignment, unifiedAddressing);
    append_attribute(&out, cudaDevAttrMemoryClockRate);
    APPEND_MEMBERS(memoryBusWidth, localL1CacheSupported);
    APPEND_MEMBERS(sharedMemPerMultiprocessor, hostNativeAtomicSupported);
    append_attribute(&out, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    APPEND_MEMBERS(pageableMemoryAccess, cooperativeLaunch);
    append_attribute(&out, (enum cudaDeviceAttr)COOPERATIVE_MULTI_DEVICE_LAUNCH);
    APPEND_MEMBERS(sharedMemPerBlockOptin, unifiedFunctionPointers);
    return cudaSuccess;
}

cudaError_t OLD(cudaGetDeviceProperties)(void *properties, int device)
{
    return OLD(cudaGetDeviceProperties_v2)(properties, device);
}

static cudaError_t give_start(cudaError_t outcome, void *result, const void *whole, size_t size)
{
    TRY(outcome);
    REQUIRE(result);
    memcpy(result, whole, size);
    return cudaSuccess;
}

/* Gives NULL for NULL. */
static const void *widen(void *whole, const void *start, size_t size)
{
    return start ? memcpy(whole, start, size) : NULL;
}

cudaError_t OLD(cudaPointerGetAttributes)(void *result, const void *pointer)
{
    struct cudaPointerAttributes whole;
    return give_start(cudaPointerGetAttributes(&whole, pointer), result, &whole,
                      POINTER_ATTRIBUTES_SIZE);
}

cudaError_t OLD(cudaGetTextureObjectResourceDesc)(void *result, cudaTextureObject_t texture)
{
    struct cudaResourceDesc whole;
    return give_start(cudaGetTextureObjectResourceDesc(&whole, texture), result, &whole,
                      RESOURCE_SIZE);
}

cudaError_t OLD(cudaGetSurfaceObjectResourceDesc)(void *result, cudaSurfaceObject_t surface)
{
    struct cudaResourceDesc whole;
    return give_start(cudaGetSurfaceObjectResourceDesc(&whole, surface), result, &whole,
                      RESOURCE_SIZE);
}

cudaError_t OLD(cudaGetTextureObjectResourceViewDesc)(void *result, cudaTextureObject_t texture)
{
    struct cudaResourceViewDesc whole;
    return give_start(cudaGetTextureObjectResourceViewDesc(&whole, texture), result, &whole,
                      VIEW_SIZE);
}

cudaError_t OLD(cudaCreateTextureObject)(cudaTextureObject_t *texture, const void *resource,
                                         const struct cudaTextureDesc *sampling, const void *view)
{
    return cudaCreateTextureObject(
        texture, widen(&(struct cudaResourceDesc){0}, resource, RESOURCE_SIZE), sampling,
        widen(&(struct cudaResourceViewDesc){0}, view, VIEW_SIZE));
}

cudaError_t OLD(cudaCreateSurfaceObject)(cudaSurfaceObject_t *surface, const void *resource)
{
    return cudaCreateSurfaceObject(surface,
                                   widen(&(struct cudaResourceDesc){0}, resource, RESOURCE_SIZE));
}

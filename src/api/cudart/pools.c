/* Pools for stream-ordered allocation. */
#include "api/cudart/cudart.h"

cw_error cw_cudart_read_access(const struct cudaMemAccessDesc *list, size_t count,
                               cw_memory_access *access, uint16_t *named)
{
    for (size_t i = 0; i < count; i++) {
        int device = 0;
        CW_CHECK(list ? cw_cudart_find_location(list[i].location, &device)
                      : CW_ERROR_INVALID_VALUE);
        unsigned flags = list[i].flags;
        if (flags > cudaMemAccessFlagsProtRead && flags != cudaMemAccessFlagsProtReadWrite) {
            return CW_ERROR_INVALID_VALUE;
        }
        uint16_t bit = device == CW_HOST_LOCATION ? 0 : (uint16_t)(1U << device);
        access->readers = (access->readers & ~bit) | (flags ? bit : 0);
        access->writers =
            (access->writers & ~bit) | (flags == cudaMemAccessFlagsProtReadWrite ? bit : 0);
        *named |= bit;
    }
    return CW_SUCCESS;
}

cw_error cw_cudart_access_flags(cw_memory_access access, const struct cudaMemLocation *location,
                                enum cudaMemAccessFlags *flags)
{
    if (!location || !flags || location->type != cudaMemLocationTypeDevice) {
        return CW_ERROR_INVALID_VALUE;
    }
    CW_CHECK(cw_runtime_check_device(location->id));
    *flags = access.writers >> location->id & 1
                 ? cudaMemAccessFlagsProtReadWrite
                 : (enum cudaMemAccessFlags)(access.readers >> location->id & 1);
    return CW_SUCCESS;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    static _Atomic bool said;
    REQUIRE(pool && properties);
    bool is_managed = properties->allocType == cudaMemAllocationTypeManaged;
    REQUIRE(is_managed || properties->allocType == cudaMemAllocationTypePinned);
    TRY(properties->handleTypes ? cw_unsupported("sharing a pool between processes", &said)
                                : CW_SUCCESS);
    int location = 0;
    if (!is_managed || properties->location.type != cudaMemLocationTypeNone) {
        TRY(cw_cudart_find_location(properties->location, &location));
    }
    cw_memory_kind kind = location == CW_HOST_LOCATION ? CW_MEMORY_PINNED : CW_MEMORY_DEVICE;
    return finish(cw_pool_create(CW_MAX(location, 0), is_managed ? CW_MEMORY_MANAGED : kind,
                                 properties->maxSize, (cw_pool *)pool));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    return finish(cw_pool_destroy((uintptr_t)pool));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    REQUIRE(pool);
    return finish(cw_pool_default(device, (cw_pool *)pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    REQUIRE(pool);
    return finish(cw_pool_current(device, (cw_pool *)pool));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    return finish(cw_pool_make_current(device, (uintptr_t)pool));
}

static cw_error check_for_device(const struct cudaMemLocation *location,
                                 enum cudaMemAllocationType type)
{
    static _Atomic bool said;
    if (!location ||
        (type != cudaMemAllocationTypePinned && type != cudaMemAllocationTypeManaged)) {
        return CW_ERROR_INVALID_VALUE;
    }
    bool is_for_device =
        location->type == cudaMemLocationTypeDevice && type == cudaMemAllocationTypePinned;
    return is_for_device ? CW_SUCCESS
                         : cw_unsupported("a default pool of host or managed memory", &said);
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type)
{
    TRY(check_for_device(location, type));
    return cudaDeviceGetDefaultMemPool(pool, location->id);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type)
{
    TRY(check_for_device(location, type));
    return cudaDeviceGetMemPool(pool, location->id);
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
                              cudaMemPool_t pool)
{
    TRY(check_for_device(location, type));
    return cudaDeviceSetMemPool(location->id, pool);
}

/* The attributes about reuse are ints, and the others have 64 bits. */
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    REQUIRE(value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh);
    cw_pool_description description;
    TRY(cw_pool_describe((uintptr_t)pool, &description));
    if (attribute < cudaMemPoolAttrReleaseThreshold) {
        *(int *)value = (int)description.attributes[attribute];
    } else {
        *(uint64_t *)value = description.attributes[attribute];
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    REQUIRE(value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh);
    uint64_t number =
        attribute < cudaMemPoolAttrReleaseThreshold ? *(int *)value != 0 : *(uint64_t *)value;
    return finish(cw_pool_set((uintptr_t)pool, (cw_pool_attribute)attribute, number));
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 struct cudaMemLocation *location)
{
    cw_pool_description description;
    TRY(cw_pool_describe((uintptr_t)pool, &description));
    return finish(cw_cudart_access_flags(description.access, location, flags));
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list,
                                 size_t count)
{
    cw_pool_description description;
    TRY(cw_pool_describe((uintptr_t)pool, &description));
    TRY(cw_cudart_read_access(list, count, &description.access, &(uint16_t){0}));
    return finish(cw_pool_set_access((uintptr_t)pool, description.access));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_size)
{
    return finish(cw_pool_trim((uintptr_t)pool, kept_size));
}

/* Advice about managed memory. */
#include "api/cudart/cudart.h"

cw_error cw_cudart_find_location(struct cudaMemLocation location, int *number)
{
    *number = CW_HOST_LOCATION;
    switch (location.type) {
    case cudaMemLocationTypeDevice:
        *number = location.id;
        return cw_runtime_check_device(location.id);
    case cudaMemLocationTypeHost:
    case cudaMemLocationTypeHostNuma:
    case cudaMemLocationTypeHostNumaCurrent: return CW_SUCCESS;
    default: return CW_ERROR_INVALID_VALUE;
    }
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
    int number = CW_NO_LOCATION;
    if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy) {
        TRY(cw_cudart_find_location(location, &number));
    }
    return finish(cw_managed_advise((uintptr_t)pointer, size, (cw_advice_change)advice, number));
}

static int type_of_location(int number)
{
    if (number == CW_NO_LOCATION) {
        return cudaMemLocationTypeInvalid;
    }
    return number == CW_HOST_LOCATION ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

static void list_accessors(uint32_t accessors, int *list, size_t count)
{
    for (size_t i = 0; i < count; i++, accessors &= accessors - 1) {
        list[i] =
            accessors ? (int)cw_trailing_zeros(accessors) + CW_HOST_LOCATION : cudaInvalidDeviceId;
    }
}

cudaError_t cudaMemRangeGetAttribute(void *data, size_t data_size,
                                     enum cudaMemRangeAttribute attribute, const void *pointer,
                                     size_t size)
{
    int *value = data;
    REQUIRE(value && data_size > 0 && data_size % sizeof *value == 0);
    REQUIRE(data_size == sizeof *value || attribute == cudaMemRangeAttributeAccessedBy);
    cw_advice advice;
    TRY(cw_managed_read_advice((uintptr_t)pointer, size, &advice));
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly: *value = advice.is_read_mostly; break;
    case cudaMemRangeAttributeAccessedBy:
        list_accessors(advice.accessors, value, data_size / sizeof *value);
        break;
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId: *value = advice.preferred; break;
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId: *value = advice.prefetched; break;
    case cudaMemRangeAttributePreferredLocationType:
        *value = type_of_location(advice.preferred);
        break;
    case cudaMemRangeAttributeLastPrefetchLocationType:
        *value = type_of_location(advice.prefetched);
        break;
    default: return finish(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttributes(void **data, size_t *data_sizes,
                                      enum cudaMemRangeAttribute *attributes, size_t count,
                                      const void *pointer, size_t size)
{
    REQUIRE(data && data_sizes && attributes);
    for (size_t i = 0; i < count; i++) {
        TRY(cudaMemRangeGetAttribute(data[i], data_sizes[i], attributes[i], pointer, size));
    }
    return cudaSuccess;
}

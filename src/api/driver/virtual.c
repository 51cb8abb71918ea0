/* Virtual memory. */
#include "api/driver/driver.h"

static cw_error read_options(const CUmemAllocationProp *properties, cw_backing_options *options)
{
    if (!properties || properties->type != cudaMemAllocationTypePinned) {
        return CW_ERROR_INVALID_VALUE;
    }
    if ((unsigned)properties->requestedHandleTypes > cudaMemHandleTypePosixFileDescriptor) {
        return CW_ERROR_NOT_SUPPORTED;
    }
    options->is_shareable = properties->requestedHandleTypes != cudaMemHandleTypeNone;
    return cw_cudart_find_location(properties->location, &options->device);
}

CUresult cuMemGetAllocationGranularity(size_t *granule, const CUmemAllocationProp *properties,
                                       unsigned is_recommended)
{
    TRY(check_started());
    REQUIRE(granule && is_recommended <= 1);
    TRY(read_options(properties, &(cw_backing_options){0}));
    *granule = CW_MAPPING_GRANULE;
    return cudaSuccess;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags)
{
    TRY(check_started());
    REQUIRE(address && flags == 0);
    return finish(cw_virtual_reserve(size, alignment, hint, address));
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    TRY(check_started());
    return finish(cw_virtual_free(address, size));
}

CUresult cuMemCreate(cw_backing *backing, size_t size, const CUmemAllocationProp *properties,
                     unsigned long long flags)
{
    TRY(check_started());
    REQUIRE(backing && flags == 0);
    cw_backing_options options;
    TRY(read_options(properties, &options));
    return finish(cw_backing_create(size, options, backing));
}

CUresult cuMemRelease(cw_backing backing)
{
    TRY(check_started());
    return finish(cw_backing_release(backing));
}

CUresult cuMemRetainAllocationHandle(cw_backing *backing, CUdeviceptr address)
{
    TRY(check_started());
    REQUIRE(backing);
    return finish(cw_backing_retain_at(address, backing));
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties, cw_backing backing)
{
    TRY(check_started());
    REQUIRE(properties);
    cw_backing_options options;
    TRY(cw_backing_describe(backing, &options));
    *properties = (CUmemAllocationProp){cudaMemAllocationTypePinned, options.is_shareable,
                                        .location = location_of(options.device)};
    return cudaSuccess;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, cw_backing backing,
                  unsigned long long flags)
{
    TRY(check_started());
    REQUIRE(flags == 0);
    return finish(offset == 0 ? cw_virtual_map(address, size, backing) : CW_ERROR_NOT_SUPPORTED);
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    TRY(check_started());
    return finish(cw_virtual_unmap(address, size));
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const struct cudaMemAccessDesc *list,
                        size_t count)
{
    TRY(check_started());
    REQUIRE(count > 0);
    cw_memory_access access = {0};
    uint16_t devices = 0;
    TRY(cw_cudart_read_access(list, count, &access, &devices));
    return finish(cw_virtual_set_access(address, size, devices, access));
}

CUresult cuMemGetAccess(unsigned long long *flags, const struct cudaMemLocation *location,
                        CUdeviceptr address)
{
    TRY(check_started());
    cw_allocation mapping;
    REQUIRE(flags && cw_memory_find(address, &mapping) && mapping.kind == CW_MEMORY_MAPPED);
    enum cudaMemAccessFlags found = cudaMemAccessFlagsProtNone;
    TRY(cw_cudart_access_flags(mapping.access, location, &found));
    *flags = found;
    return cudaSuccess;
}

CUresult cuMemExportToShareableHandle(int *descriptor, cw_backing backing,
                                      enum cudaMemAllocationHandleType type,
                                      unsigned long long flags)
{
    TRY(check_started());
    REQUIRE(descriptor && type == cudaMemHandleTypePosixFileDescriptor && flags == 0);
    return finish(cw_backing_export(backing, descriptor));
}

CUresult cuMemImportFromShareableHandle(cw_backing *backing, void *descriptor,
                                        enum cudaMemAllocationHandleType type)
{
    TRY(check_started());
    REQUIRE(backing && type == cudaMemHandleTypePosixFileDescriptor);
    return finish(cw_backing_import((int)(intptr_t)descriptor, backing));
}

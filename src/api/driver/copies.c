/* The descriptions of copies with two and three dimensions. */
#include "api/driver/driver.h"

static cw_error locate(cw_region *region, CUmemorytype type, const void *host, CUdeviceptr device,
                       cudaArray_t array)
{
    region->on_device = type == CU_MEMORYTYPE_DEVICE;
    switch (type) {
    case CU_MEMORYTYPE_HOST: region->address = (uintptr_t)host; return CW_SUCCESS;
    case CU_MEMORYTYPE_DEVICE:
    case CU_MEMORYTYPE_UNIFIED: region->address = device; return CW_SUCCESS;
    case CU_MEMORYTYPE_ARRAY: region->array = (uintptr_t)array; return CW_SUCCESS;
    }
    return CW_ERROR_INVALID_VALUE;
}

/* A pitch or a height of 0 is that of the copy. */
static cw_region placed(size_t x, size_t y, size_t z, size_t pitch, size_t height, cw_extent extent)
{
    return (cw_region){.row_pitch = pitch ? pitch : x + extent.width,
                       .slice_rows = height ? height : y + extent.height,
                       .x = x,
                       .y = y,
                       .z = z};
}

cw_request cw_driver_request_volume(const CUDA_MEMCPY3D *job)
{
    if (!job || job->srcLOD || job->dstLOD) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    cw_extent extent = {job->WidthInBytes, job->Height, job->Depth};
    cw_region target =
        placed(job->dstXInBytes, job->dstY, job->dstZ, job->dstPitch, job->dstHeight, extent);
    cw_region source =
        placed(job->srcXInBytes, job->srcY, job->srcZ, job->srcPitch, job->srcHeight, extent);
    if (locate(&target, job->dstMemoryType, job->dstHost, job->dstDevice, job->dstArray) !=
            CW_SUCCESS ||
        locate(&source, job->srcMemoryType, job->srcHost, job->srcDevice, job->srcArray) !=
            CW_SUCCESS) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    return cw_request_copy(target, source, extent, cudaMemcpyDefault);
}

cw_request cw_driver_request_rows(const CUDA_MEMCPY2D *job)
{
    if (!job) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    return cw_driver_request_volume(&(CUDA_MEMCPY3D){
        .srcXInBytes = job->srcXInBytes,
        .srcY = job->srcY,
        .srcMemoryType = job->srcMemoryType,
        .srcHost = job->srcHost,
        .srcDevice = job->srcDevice,
        .srcArray = job->srcArray,
        .srcPitch = job->srcPitch,
        .dstXInBytes = job->dstXInBytes,
        .dstY = job->dstY,
        .dstMemoryType = job->dstMemoryType,
        .dstHost = job->dstHost,
        .dstDevice = job->dstDevice,
        .dstArray = job->dstArray,
        .dstPitch = job->dstPitch,
        .WidthInBytes = job->WidthInBytes,
        .Height = job->Height,
        .Depth = 1,
    });
}

static CUmemorytype type_of(const cw_region *region)
{
    cw_allocation allocation;
    if (region->array) {
        return CU_MEMORYTYPE_ARRAY;
    }
    bool is_host = !cw_memory_find(region->address, &allocation) ||
                   allocation.kind == CW_MEMORY_PINNED || allocation.kind == CW_MEMORY_REGISTERED;
    return is_host && !region->on_device ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

void cw_driver_write_volume(const cw_copy *copy, CUDA_MEMCPY3D *job)
{
    const cw_region *from = &copy->source;
    const cw_region *to = &copy->target;
    *job = (CUDA_MEMCPY3D){from->x,
                           from->y,
                           from->z,
                           0,
                           type_of(from),
                           cw_pointer_to(from->address),
                           from->address,
                           cw_pointer_to(from->array),
                           NULL,
                           from->row_pitch,
                           from->slice_rows,
                           to->x,
                           to->y,
                           to->z,
                           0,
                           type_of(to),
                           cw_pointer_to(to->address),
                           to->address,
                           cw_pointer_to(to->array),
                           NULL,
                           to->row_pitch,
                           to->slice_rows,
                           copy->extent.width,
                           copy->extent.height,
                           copy->extent.depth};
}

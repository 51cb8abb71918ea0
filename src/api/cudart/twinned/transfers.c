/* Copies and sets. Each has a plain and an asynchronous form. */
#include "api/cudart/requests.h"

cudaError_t cudaMemcpy(void *target, const void *source, size_t size, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, kind), plain_ordering());
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpy2D(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy(rows_at(target, target_pitch),
                                               rows_at(source, source_pitch),
                                               (cw_extent){width, height, 1}, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy(rows_at(target, target_pitch),
                                               rows_at(source, source_pitch),
                                               (cw_extent){width, height, 1}, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *job)
{
    return cw_request_transfer(cw_request_copy_volume(job), plain_ordering());
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *job, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy_volume(job), ordering_in(stream));
}

static cw_request copy_to_peer(const struct cudaMemcpy3DPeerParms *job)
{
    cw_error error = job ? cw_runtime_check_device(job->srcDevice) : CW_ERROR_INVALID_VALUE;
    error = error == CW_SUCCESS ? cw_runtime_check_device(job->dstDevice) : error;
    if (error != CW_SUCCESS) {
        return refusal(error);
    }
    struct cudaMemcpy3DParms plain = {
        job->srcArray, job->srcPos, job->srcPtr, job->dstArray,
        job->dstPos,   job->dstPtr, job->extent, cudaMemcpyDeviceToDevice};
    return cw_request_copy_volume(&plain);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *job)
{
    return cw_request_transfer(copy_to_peer(job), plain_ordering());
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *job, cudaStream_t stream)
{
    return cw_request_transfer(copy_to_peer(job), ordering_in(stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *source, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy_to_symbol(symbol, source, size, offset, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *source, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy_to_symbol(symbol, source, size, offset, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpyFromSymbol(void *target, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy_from_symbol(target, symbol, size, offset, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpyFromSymbolAsync(void *target, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy_from_symbol(target, symbol, size, offset, kind),
                               ordering_in(stream));
}

static cw_request fill_rows(void *target, size_t pitch, int value, size_t width, size_t height)
{
    return cw_request_fill(rows_at(target, pitch), (uint32_t)value, 1,
                           (cw_extent){width, height, 1});
}

static cw_request fill_volume(struct cudaPitchedPtr target, int value, struct cudaExtent extent)
{
    cw_region region = rows_at(target.ptr, target.pitch);
    region.slice_rows = target.ysize;
    return cw_request_fill(region, (uint32_t)value, 1, extent_of(extent));
}

cudaError_t cudaMemset(void *target, int value, size_t size)
{
    return cw_request_transfer(fill_rows(target, size, value, size, 1), plain_ordering());
}

cudaError_t cudaMemsetAsync(void *target, int value, size_t size, cudaStream_t stream)
{
    return cw_request_transfer(fill_rows(target, size, value, size, 1), ordering_in(stream));
}

cudaError_t cudaMemset2D(void *target, size_t pitch, int value, size_t width, size_t height)
{
    return cw_request_transfer(fill_rows(target, pitch, value, width, height), plain_ordering());
}

cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return cw_request_transfer(fill_rows(target, pitch, value, width, height), ordering_in(stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr target, int value, struct cudaExtent extent)
{
    return cw_request_transfer(fill_volume(target, value, extent), plain_ordering());
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr target, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return cw_request_transfer(fill_volume(target, value, extent), ordering_in(stream));
}

/* Copies and sets. */
#include "api/driver/driver.h"

CUresult cuMemcpy(void *target, const void *source, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyDefault),
                               plain_ordering());
}

CUresult cuMemcpyAsync(void *target, const void *source, size_t size, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyDefault),
                               ordering_in(stream));
}

CUresult cuMemcpyHtoD_v2(void *target, const void *source, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyHostToDevice),
                               plain_ordering());
}

CUresult cuMemcpyHtoDAsync_v2(void *target, const void *source, size_t size, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyHostToDevice),
                               ordering_in(stream));
}

CUresult cuMemcpyDtoH_v2(void *target, const void *source, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyDeviceToHost),
                               plain_ordering());
}

CUresult cuMemcpyDtoHAsync_v2(void *target, const void *source, size_t size, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(cw_request_copy_bytes(target, source, size, cudaMemcpyDeviceToHost),
                               ordering_in(stream));
}

CUresult cuMemcpyDtoD_v2(void *target, const void *source, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(
        cw_request_copy_bytes(target, source, size, cudaMemcpyDeviceToDevice), plain_ordering());
}

CUresult cuMemcpyDtoDAsync_v2(void *target, const void *source, size_t size, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(
        cw_request_copy_bytes(target, source, size, cudaMemcpyDeviceToDevice), ordering_in(stream));
}

static cw_request copy_to_peer(void *target, cw_context *target_context, const void *source,
                               cw_context *source_context, size_t size)
{
    cw_context_description description;
    cw_error error = describe_context(&target_context, &description);
    error = error == CW_SUCCESS ? describe_context(&source_context, &description) : error;
    return error == CW_SUCCESS
               ? cw_request_copy_bytes(target, source, size, cudaMemcpyDeviceToDevice)
               : refusal(error);
}

CUresult cuMemcpyPeer(void *target, cw_context *target_context, const void *source,
                      cw_context *source_context, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(copy_to_peer(target, target_context, source, source_context, size),
                               plain_ordering());
}

CUresult cuMemcpyPeerAsync(void *target, cw_context *target_context, const void *source,
                           cw_context *source_context, size_t size, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(copy_to_peer(target, target_context, source, source_context, size),
                               ordering_in(stream));
}

static cw_request copy_row(cw_region target, cw_region source, size_t size)
{
    return cw_request_copy(target, source, (cw_extent){size, 1, 1}, cudaMemcpyDefault);
}

CUresult cuMemcpyHtoA_v2(cudaArray_t target, size_t offset, const void *source, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(copy_row(array_at(target, offset, 0), rows_at(source, size), size),
                               plain_ordering());
}

CUresult cuMemcpyHtoAAsync_v2(cudaArray_t target, size_t offset, const void *source, size_t size,
                              cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(copy_row(array_at(target, offset, 0), rows_at(source, size), size),
                               ordering_in(stream));
}

CUresult cuMemcpyAtoH_v2(void *target, cudaArray_t source, size_t offset, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(copy_row(rows_at(target, size), array_at(source, offset, 0), size),
                               plain_ordering());
}

CUresult cuMemcpyAtoHAsync_v2(void *target, cudaArray_t source, size_t offset, size_t size,
                              cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(copy_row(rows_at(target, size), array_at(source, offset, 0), size),
                               ordering_in(stream));
}

CUresult cuMemcpyAtoA_v2(cudaArray_t target, size_t target_offset, cudaArray_t source,
                         size_t source_offset, size_t size)
{
    TRY(check_context());
    return cw_request_transfer(
        copy_row(array_at(target, target_offset, 0), array_at(source, source_offset, 0), size),
        plain_ordering());
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *job)
{
    TRY(check_context());
    return cw_request_transfer(cw_driver_request_rows(job), plain_ordering());
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *job, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(cw_driver_request_rows(job), ordering_in(stream));
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *job)
{
    TRY(check_context());
    return cw_request_transfer(cw_driver_request_volume(job), plain_ordering());
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *job, cudaStream_t stream)
{
    TRY(check_context());
    return cw_request_transfer(cw_driver_request_volume(job), ordering_in(stream));
}

static CUresult fill(void *target, size_t pitch, uint32_t value, uint32_t value_size, size_t width,
                     size_t height, cw_ordering ordering)
{
    TRY(check_context());
    cw_extent extent = {width, height, 1};
    return cw_request_transfer(cw_request_fill(rows_at(target, pitch), value, value_size, extent),
                               ordering);
}

CUresult cuMemsetD8_v2(void *target, uint8_t value, size_t count)
{
    return fill(target, 0, value, sizeof value, count, 1, plain_ordering());
}

CUresult cuMemsetD8Async(void *target, uint8_t value, size_t count, cudaStream_t stream)
{
    return fill(target, 0, value, sizeof value, count, 1, ordering_in(stream));
}

CUresult cuMemsetD2D8_v2(void *target, size_t pitch, uint8_t value, size_t width, size_t height)
{
    return fill(target, pitch, value, sizeof value, width, height, plain_ordering());
}

CUresult cuMemsetD2D8Async(void *target, size_t pitch, uint8_t value, size_t width, size_t height,
                           cudaStream_t stream)
{
    return fill(target, pitch, value, sizeof value, width, height, ordering_in(stream));
}

CUresult cuMemsetD16_v2(void *target, uint16_t value, size_t count)
{
    return fill(target, 0, value, sizeof value, count, 1, plain_ordering());
}

CUresult cuMemsetD16Async(void *target, uint16_t value, size_t count, cudaStream_t stream)
{
    return fill(target, 0, value, sizeof value, count, 1, ordering_in(stream));
}

CUresult cuMemsetD2D16_v2(void *target, size_t pitch, uint16_t value, size_t width, size_t height)
{
    return fill(target, pitch, value, sizeof value, width, height, plain_ordering());
}

CUresult cuMemsetD2D16Async(void *target, size_t pitch, uint16_t value, size_t width, size_t height,
                            cudaStream_t stream)
{
    return fill(target, pitch, value, sizeof value, width, height, ordering_in(stream));
}

CUresult cuMemsetD32_v2(void *target, uint32_t value, size_t count)
{
    return fill(target, 0, value, sizeof value, count, 1, plain_ordering());
}

CUresult cuMemsetD32Async(void *target, uint32_t value, size_t count, cudaStream_t stream)
{
    return fill(target, 0, value, sizeof value, count, 1, ordering_in(stream));
}

CUresult cuMemsetD2D32_v2(void *target, size_t pitch, uint32_t value, size_t width, size_t height)
{
    return fill(target, pitch, value, sizeof value, width, height, plain_ordering());
}

CUresult cuMemsetD2D32Async(void *target, size_t pitch, uint32_t value, size_t width, size_t height,
                            cudaStream_t stream)
{
    return fill(target, pitch, value, sizeof value, width, height, ordering_in(stream));
}

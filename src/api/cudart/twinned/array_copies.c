/* Copies to and from arrays. Positions and widths are in bytes. */
#include "api/cudart/requests.h"

cudaError_t cudaMemcpy2DToArray(cudaArray_t target, size_t x, size_t y, const void *source,
                                size_t pitch, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy(array_at(target, x, y), rows_at(source, pitch),
                                               (cw_extent){width, height, 1}, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t target, size_t x, size_t y, const void *source,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy(array_at(target, x, y), rows_at(source, pitch),
                                               (cw_extent){width, height, 1}, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpy2DFromArray(void *target, size_t pitch, cudaArray_const_t source, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy(rows_at(target, pitch), array_at(source, x, y),
                                               (cw_extent){width, height, 1}, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *target, size_t pitch, cudaArray_const_t source,
                                       size_t x, size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(cw_request_copy(rows_at(target, pitch), array_at(source, x, y),
                                               (cw_extent){width, height, 1}, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t target, size_t target_x, size_t target_y,
                                     cudaArray_const_t source, size_t source_x, size_t source_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(cw_request_copy(array_at(target, target_x, target_y),
                                               array_at(source, source_x, source_y),
                                               (cw_extent){width, height, 1}, kind),
                               plain_ordering());
}

/* The rest run on from one row to the next, so they treat the array as the plain bytes that it is.
 */
static cw_error flatten(cw_region *region, size_t size)
{
    cw_array_description array;
    if (!region->array) {
        return CW_SUCCESS;
    }
    CW_CHECK(cw_array_describe(region->array, false, &array));
    uint64_t pitch = array.extent.width * cw_texel_size(array.format);
    uint64_t rows = CW_MAX(array.extent.height, 1);
    if (region->x >= pitch || region->y >= rows ||
        size > ((rows - region->y) * pitch) - region->x) {
        return CW_ERROR_INVALID_VALUE;
    }
    *region = rows_at(cw_pointer_to(array.address + (region->y * pitch) + region->x), size);
    return CW_SUCCESS;
}

static cw_request copy_run(cw_region target, cw_region source, size_t size,
                           enum cudaMemcpyKind kind)
{
    cw_request request = cw_request_copy(target, source, (cw_extent){size, 1, 1}, kind);
    cw_copy *copy = &request.operation.copy;
    request.error = request.error == CW_SUCCESS ? flatten(&copy->target, size) : request.error;
    request.error = request.error == CW_SUCCESS ? flatten(&copy->source, size) : request.error;
    return request;
}

cudaError_t cudaMemcpyToArray(cudaArray_t target, size_t x, size_t y, const void *source,
                              size_t size, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(copy_run(array_at(target, x, y), rows_at(source, size), size, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t target, size_t x, size_t y, const void *source,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(copy_run(array_at(target, x, y), rows_at(source, size), size, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpyFromArray(void *target, cudaArray_const_t source, size_t x, size_t y,
                                size_t size, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(copy_run(rows_at(target, size), array_at(source, x, y), size, kind),
                               plain_ordering());
}

cudaError_t cudaMemcpyFromArrayAsync(void *target, cudaArray_const_t source, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cw_request_transfer(copy_run(rows_at(target, size), array_at(source, x, y), size, kind),
                               ordering_in(stream));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t target, size_t target_x, size_t target_y,
                                   cudaArray_const_t source, size_t source_x, size_t source_y,
                                   size_t size, enum cudaMemcpyKind kind)
{
    return cw_request_transfer(copy_run(array_at(target, target_x, target_y),
                                        array_at(source, source_x, source_y), size, kind),
                               plain_ordering());
}

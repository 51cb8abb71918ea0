/* Batches of copies and prefetches. They are done one by one, in the stream's order. */
#include "api/cudart/requests.h"

/* Each entry of a list applies from the item that its index names up to the next entry's. */
static bool are_starts(const size_t *starts, size_t count, size_t item_count)
{
    bool is_valid = starts && count > 0 && starts[0] == 0;
    for (size_t i = 1; is_valid && i < count; i++) {
        is_valid = starts[i - 1] < starts[i];
    }
    return is_valid && starts[count - 1] < item_count;
}

static cudaError_t submit(cw_request request, enum cudaMemcpySrcAccessOrder order,
                          cudaStream_t stream)
{
    REQUIRE(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny);
    REQUIRE(stream_of(stream) != CW_LEGACY_STREAM);
    cw_ordering ordering = {stream_of(stream), order != cudaMemcpySrcAccessOrderDuringApiCall};
    return cw_request_transfer(request, ordering);
}

cudaError_t cudaMemcpyBatchAsync(void *const *targets, const void *const *sources,
                                 const size_t *sizes, size_t count,
                                 struct cudaMemcpyAttributes *attributes, size_t *starts,
                                 size_t attribute_count, cudaStream_t stream)
{
    REQUIRE(targets && sources && sizes && attributes &&
            are_starts(starts, attribute_count, count));
    for (size_t i = 0, entry = 0; i < count; i++) {
        entry += entry + 1 < attribute_count && starts[entry + 1] == i;
        TRY(submit(cw_request_copy_bytes(targets[i], sources[i], sizes[i], cudaMemcpyDefault),
                   attributes[entry].srcAccessOrder, stream));
    }
    return cudaSuccess;
}

static cw_region region_of(const struct cudaMemcpy3DOperand *own,
                           const struct cudaMemcpy3DOperand *other, struct cudaExtent extent)
{
    if (own->type == cudaMemcpyOperandTypeArray) {
        struct cudaOffset3D at = own->op.array.offset;
        return (cw_region){(uintptr_t)own->op.array.array, .x = at.x, .y = at.y, .z = at.z};
    }
    cw_array_description array;
    bool has_texels =
        other->type == cudaMemcpyOperandTypeArray &&
        cw_array_describe((uintptr_t)other->op.array.array, false, &array) == CW_SUCCESS;
    size_t length = own->op.ptr.rowLength ? own->op.ptr.rowLength : extent.width;
    cw_region region = rows_at(own->type == cudaMemcpyOperandTypePointer ? own->op.ptr.ptr : NULL,
                               length * (has_texels ? cw_texel_size(array.format) : 1));
    region.slice_rows = own->op.ptr.layerHeight ? own->op.ptr.layerHeight : extent.height;
    return region;
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, struct cudaMemcpy3DBatchOp *jobs,
                                   unsigned long long flags, cudaStream_t stream)
{
    REQUIRE(jobs && count > 0 && flags == 0);
    for (const struct cudaMemcpy3DBatchOp *job = jobs; job < jobs + count; job++) {
        cw_region target = region_of(&job->dst, &job->src, job->extent);
        cw_region source = region_of(&job->src, &job->dst, job->extent);
        TRY(submit(
            cw_request_copy_texels(target, source, extent_of(job->extent), cudaMemcpyDefault),
            job->srcAccessOrder, stream));
    }
    return cudaSuccess;
}

cudaError_t cudaMemPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                      struct cudaMemLocation *locations, size_t *starts,
                                      size_t location_count, unsigned long long flags,
                                      cudaStream_t stream)
{
    REQUIRE(pointers && sizes && locations && flags == 0 &&
            are_starts(starts, location_count, count));
    for (size_t i = 0, entry = 0; i < count; i++) {
        entry += entry + 1 < location_count && starts[entry + 1] == i;
        TRY(cudaMemPrefetchAsync(pointers[i], sizes[i], locations[entry], 0, stream));
    }
    return cudaSuccess;
}

/* Discarded memory may hold anything, and here it holds what it did. */
cudaError_t cudaMemDiscardBatchAsync(void **pointers, size_t *sizes, size_t count,
                                     unsigned long long flags, cudaStream_t stream)
{
    REQUIRE(pointers && sizes && count > 0 && flags == 0);
    for (size_t i = 0; i < count; i++) {
        TRY(cw_managed_check((uintptr_t)pointers[i], sizes[i]));
    }
    return finish(check_stream(stream));
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
                                                struct cudaMemLocation *locations, size_t *starts,
                                                size_t location_count, unsigned long long flags,
                                                cudaStream_t stream)
{
    return cudaMemPrefetchBatchAsync(pointers, sizes, count, locations, starts, location_count,
                                     flags, stream);
}

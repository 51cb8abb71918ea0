/* Copies and sets. Each has a plain and an asynchronous form. */
#include "api/cudart/cudart.h"

static const cw_ordering plain = {.stream = DEFAULT_STREAM};

static cw_ordering asynchronous(cudaStream_t stream)
{
    return (cw_ordering){.stream = stream_of(stream), .asynchronous = true};
}

static cw_region rows_at(const void *pointer, size_t pitch)
{
    return (cw_region){.address = (uintptr_t)pointer, .row_pitch = pitch};
}

static cw_region volume_at(struct cudaPitchedPtr volume, struct cudaPos position)
{
    uint64_t slice_pitch = volume.pitch * volume.ysize;
    uint64_t offset = (position.z * slice_pitch) + (position.y * volume.pitch) + position.x;
    return (cw_region){.address = volume.ptr ? (uintptr_t)volume.ptr + offset : 0,
                       .row_pitch = volume.pitch,
                       .slice_pitch = slice_pitch};
}

static cw_extent extent_of(struct cudaExtent extent)
{
    return (cw_extent){extent.width, extent.height, extent.depth};
}

static cw_error copy(cw_region target, cw_region source, cw_extent extent, enum cudaMemcpyKind kind,
                     cw_ordering ordering)
{
    if ((unsigned)kind > cudaMemcpyDefault) {
        return CW_ERROR_INVALID_DIRECTION;
    }
    if (extent.width > target.row_pitch || extent.width > source.row_pitch) {
        return CW_ERROR_INVALID_PITCH;
    }
    target.on_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    source.on_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    return cw_memory_copy(target, source, extent, ordering);
}

static cw_error copy_bytes(void *target, const void *source, size_t size, enum cudaMemcpyKind kind,
                           cw_ordering ordering)
{
    return copy(rows_at(target, size), rows_at(source, size), (cw_extent){size, 1, 1}, kind,
                ordering);
}

cudaError_t cudaMemcpy(void *target, const void *source, size_t size, enum cudaMemcpyKind kind)
{
    return finish(copy_bytes(target, source, size, kind, plain));
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return finish(copy_bytes(target, source, size, kind, asynchronous(stream)));
}

cudaError_t cudaMemcpy2D(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return finish(copy(rows_at(target, target_pitch), rows_at(source, source_pitch),
                       (cw_extent){width, height, 1}, kind, plain));
}

cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return finish(copy(rows_at(target, target_pitch), rows_at(source, source_pitch),
                       (cw_extent){width, height, 1}, kind, asynchronous(stream)));
}

static cw_error copy_volume(const struct cudaMemcpy3DParms *job, cw_ordering ordering)
{
    if (!job) {
        return CW_ERROR_INVALID_VALUE;
    }
    /* No array can be created yet. */
    if (job->srcArray || job->dstArray) {
        return CW_ERROR_INVALID_HANDLE;
    }
    return copy(volume_at(job->dstPtr, job->dstPos), volume_at(job->srcPtr, job->srcPos),
                extent_of(job->extent), job->kind, ordering);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *job)
{
    return finish(copy_volume(job, plain));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *job, cudaStream_t stream)
{
    return finish(copy_volume(job, asynchronous(stream)));
}

static cw_error locate_in_symbol(const void *symbol, size_t offset, size_t size, void **pointer)
{
    uint64_t address = 0;
    uint64_t whole = 0;
    CW_CHECK(cw_variable_find(symbol, &address, &whole));
    *pointer = cw_pointer_to(address + offset);
    return offset <= whole && size <= whole - offset ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

static cw_error copy_to_symbol(const void *symbol, const void *source, size_t size, size_t offset,
                               enum cudaMemcpyKind kind, cw_ordering ordering)
{
    void *target = NULL;
    CW_CHECK(locate_in_symbol(symbol, offset, size, &target));
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost) {
        return CW_ERROR_INVALID_DIRECTION;
    }
    return copy_bytes(target, source, size, kind, ordering);
}

static cw_error copy_from_symbol(void *target, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind, cw_ordering ordering)
{
    void *source = NULL;
    CW_CHECK(locate_in_symbol(symbol, offset, size, &source));
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice) {
        return CW_ERROR_INVALID_DIRECTION;
    }
    return copy_bytes(target, source, size, kind, ordering);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *source, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return finish(copy_to_symbol(symbol, source, size, offset, kind, plain));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *source, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return finish(copy_to_symbol(symbol, source, size, offset, kind, asynchronous(stream)));
}

cudaError_t cudaMemcpyFromSymbol(void *target, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return finish(copy_from_symbol(target, symbol, size, offset, kind, plain));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *target, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return finish(copy_from_symbol(target, symbol, size, offset, kind, asynchronous(stream)));
}

static cw_error fill(cw_region target, int value, cw_extent extent, cw_ordering ordering)
{
    return cw_memory_fill(target, (uint8_t)value, extent, ordering);
}

cudaError_t cudaMemset(void *target, int value, size_t size)
{
    return cudaMemset2D(target, size, value, size, 1);
}

cudaError_t cudaMemsetAsync(void *target, int value, size_t size, cudaStream_t stream)
{
    return cudaMemset2DAsync(target, size, value, size, 1, stream);
}

cudaError_t cudaMemset2D(void *target, size_t pitch, int value, size_t width, size_t height)
{
    return finish(fill(rows_at(target, pitch), value, (cw_extent){width, height, 1}, plain));
}

cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return finish(
        fill(rows_at(target, pitch), value, (cw_extent){width, height, 1}, asynchronous(stream)));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr target, int value, struct cudaExtent extent)
{
    return finish(fill(volume_at(target, (struct cudaPos){0}), value, extent_of(extent), plain));
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr target, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return finish(fill(volume_at(target, (struct cudaPos){0}), value, extent_of(extent),
                       asynchronous(stream)));
}

#include "api/cudart/requests.h"

/* Launches */

cw_request cw_request_kernel(const void *kernel, cw_configuration configuration, void **arguments,
                             void **extra)
{
    enum { END, BUFFER, BUFFER_SIZE };
    cw_kernel_call call = {kernel, configuration, .arguments = arguments};
    for (; extra && (uintptr_t)extra[0] != END; extra += 2) {
        if ((uintptr_t)extra[0] > BUFFER_SIZE || !extra[1] || arguments) {
            return refusal(CW_ERROR_INVALID_VALUE);
        }
        if ((uintptr_t)extra[0] == BUFFER) {
            call.packed = extra[1];
        } else {
            call.packed_size = *(size_t *)extra[1];
        }
    }
    return request_for((cw_operation){CW_OPERATION_KERNEL, .kernel = call});
}

/* Hints may be ignored. An attribute that changes what the launch means may not. */
static cw_error apply_attribute(const cudaLaunchAttribute *attribute, cw_kernel_call *call)
{
    static _Atomic bool said;
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling: return CW_SUCCESS;
    case cudaLaunchAttributeCooperative:
        call->is_cooperative = value->cooperative;
        return CW_SUCCESS;
    case cudaLaunchAttributeClusterDimension:
        return value->clusterDim.x <= 1 && value->clusterDim.y <= 1 && value->clusterDim.z <= 1
                   ? CW_SUCCESS
                   : CW_ERROR_INVALID_CONFIGURATION;
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
        return cw_unsupported("cudaLaunchAttributeDeviceUpdatableKernelNode", &said);
    }
    return CW_ERROR_INVALID_VALUE;
}

cudaError_t cw_request_launch(cw_request request, cw_stream stream,
                              const cudaLaunchAttribute *attributes, unsigned count)
{
    TRY(request.error);
    REQUIRE(attributes || count == 0);
    for (unsigned i = 0; i < count; i++) {
        TRY(apply_attribute(&attributes[i], &request.operation.kernel));
    }
    TRY(cw_operation_submit(&request.operation, stream));
    /* These events may be reached as late as the kernel's end. */
    for (unsigned i = 0; i < count; i++) {
        if (attributes[i].id == cudaLaunchAttributeProgrammaticEvent ||
            attributes[i].id == cudaLaunchAttributeLaunchCompletionEvent) {
            TRY(cw_event_record((uintptr_t)attributes[i].val.launchCompletionEvent.event, stream));
        }
    }
    return cudaSuccess;
}

/* Copies and fills */

cw_request cw_request_copy(cw_region target, cw_region source, cw_extent extent,
                           enum cudaMemcpyKind kind)
{
    bool is_default = kind == cudaMemcpyDefault;
    target.on_device |= kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    source.on_device |= kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    bool has_array_on_host =
        (target.array && !target.on_device) || (source.array && !source.on_device);
    if ((unsigned)kind > cudaMemcpyDefault || (has_array_on_host && !is_default)) {
        return refusal(CW_ERROR_INVALID_DIRECTION);
    }
    if ((!target.array && extent.width > target.row_pitch) ||
        (!source.array && extent.width > source.row_pitch)) {
        return refusal(CW_ERROR_INVALID_PITCH);
    }
    return request_for((cw_operation){CW_OPERATION_COPY, .copy = {target, source, extent, kind}});
}

cw_request cw_request_copy_bytes(void *target, const void *source, size_t size,
                                 enum cudaMemcpyKind kind)
{
    return cw_request_copy(rows_at(target, size), rows_at(source, size), (cw_extent){size, 1, 1},
                           kind);
}

static uint64_t saturating_product(uint64_t a, uint64_t b)
{
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* `*texel_size` is 0 until some array sets it. */
static cw_error count_in_bytes(cw_region *region, uint32_t *texel_size)
{
    cw_array_description array;
    if (!region->array) {
        return CW_SUCCESS;
    }
    CW_CHECK(cw_array_describe(region->array, false, &array));
    if (region->address || (*texel_size && *texel_size != cw_texel_size(array.format))) {
        return CW_ERROR_INVALID_VALUE;
    }
    *texel_size = cw_texel_size(array.format);
    region->x = saturating_product(region->x, *texel_size);
    return CW_SUCCESS;
}

cw_request cw_request_copy_texels(cw_region target, cw_region source, cw_extent extent,
                                  enum cudaMemcpyKind kind)
{
    uint32_t texel_size = 0;
    cw_error error = count_in_bytes(&target, &texel_size);
    error = error == CW_SUCCESS ? count_in_bytes(&source, &texel_size) : error;
    extent.width = saturating_product(extent.width, CW_MAX(texel_size, 1));
    return error == CW_SUCCESS ? cw_request_copy(target, source, extent, kind) : refusal(error);
}

static cw_region volume_at(cudaArray_t array, struct cudaPitchedPtr volume, struct cudaPos position)
{
    return (cw_region){(uintptr_t)array, (uintptr_t)volume.ptr,
                       volume.pitch,     volume.ysize,
                       position.x,       position.y,
                       position.z,       false};
}

cw_request cw_request_copy_volume(const struct cudaMemcpy3DParms *job)
{
    if (!job) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    return cw_request_copy_texels(volume_at(job->dstArray, job->dstPtr, job->dstPos),
                                  volume_at(job->srcArray, job->srcPtr, job->srcPos),
                                  extent_of(job->extent), job->kind);
}

static cw_error locate_in_symbol(const void *symbol, size_t offset, size_t size, bool is_written,
                                 bool is_on_device, void **pointer)
{
    uint64_t address = 0;
    uint64_t whole = 0;
    CW_CHECK(cw_variable_find(symbol, &address, &whole));
    *pointer = cw_pointer_to(address + offset);
    if (offset > whole || size > whole - offset) {
        return cw_refuse_transfer(CW_ERROR_INVALID_VALUE, address + offset, size, is_written);
    }
    return is_on_device ? CW_SUCCESS : CW_ERROR_INVALID_DIRECTION;
}

cw_request cw_request_copy_to_symbol(const void *symbol, const void *source, size_t size,
                                     size_t offset, enum cudaMemcpyKind kind)
{
    void *target = NULL;
    cw_error error =
        locate_in_symbol(symbol, offset, size, true,
                         kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, &target);
    return error == CW_SUCCESS ? cw_request_copy_bytes(target, source, size, kind) : refusal(error);
}

cw_request cw_request_copy_from_symbol(void *target, const void *symbol, size_t size, size_t offset,
                                       enum cudaMemcpyKind kind)
{
    void *source = NULL;
    cw_error error =
        locate_in_symbol(symbol, offset, size, false,
                         kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, &source);
    return error == CW_SUCCESS ? cw_request_copy_bytes(target, source, size, kind) : refusal(error);
}

cw_request cw_request_fill(cw_region target, uint32_t value, uint32_t value_size, cw_extent extent)
{
    extent.width = saturating_product(extent.width, value_size);
    return value_size ? request_for((cw_operation){CW_OPERATION_FILL,
                                                   .fill = {target, extent, value, value_size}})
                      : refusal(CW_ERROR_INVALID_VALUE);
}

cudaError_t cw_request_transfer(cw_request request, cw_ordering ordering)
{
    TRY(request.error);
    return finish(cw_transfer_submit(&request.operation, ordering));
}

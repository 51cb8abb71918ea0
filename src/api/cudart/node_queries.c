/* Reading a node's parameters back. */
#include "api/cudart/requests.h"

cw_error cw_cudart_read_node(cudaGraphNode_t node, cw_operation_kind kind, const void *result,
                             cw_operation *operation)
{
    CW_CHECK(cw_node_describe((uintptr_t)node, operation, &(cw_hints){0}));
    return result && operation->kind == kind ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    REQUIRE(type);
    cw_operation operation;
    TRY(cw_node_describe((uintptr_t)node, &operation, &(cw_hints){0}));
    *type = (enum cudaGraphNodeType)operation.kind;
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                         struct cudaKernelNodeParams *parameters)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_KERNEL, parameters, &operation));
    const cw_configuration *shape = &operation.kernel.configuration;
    *parameters = (struct cudaKernelNodeParams){(void *)operation.kernel.symbol,
                                                dim3_of(shape->grid),
                                                dim3_of(shape->block),
                                                (unsigned)shape->dynamic_shared_size,
                                                (void **)operation.kernel.arguments,
                                                NULL};
    return cudaSuccess;
}

/* Returns the size of the region's texels, or 1 if it is not an array. */
static uint32_t write_region(cw_region region, cudaArray_t *array, struct cudaPos *position,
                             struct cudaPitchedPtr *volume)
{
    cw_array_description description;
    uint32_t unit = cw_array_describe(region.array, false, &description) == CW_SUCCESS
                        ? cw_texel_size(description.format)
                        : 1;
    *array = cw_pointer_to(region.array);
    *position = (struct cudaPos){region.x / unit, region.y, region.z};
    *volume = (struct cudaPitchedPtr){cw_pointer_to(region.address), region.row_pitch,
                                      region.row_pitch, region.slice_rows};
    return unit;
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *job)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_COPY, job, &operation));
    const cw_copy *copy = &operation.copy;
    uint32_t target_unit = write_region(copy->target, &job->dstArray, &job->dstPos, &job->dstPtr);
    uint32_t source_unit = write_region(copy->source, &job->srcArray, &job->srcPos, &job->srcPtr);
    job->extent = (struct cudaExtent){copy->extent.width / CW_MAX(target_unit, source_unit),
                                      copy->extent.height, copy->extent.depth};
    job->kind = copy->direction;
    return cudaSuccess;
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *parameters)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_FILL, parameters, &operation));
    const cw_fill *fill = &operation.fill;
    *parameters = (struct cudaMemsetParams){cw_pointer_to(fill->target.address),
                                            fill->target.row_pitch,
                                            fill->value,
                                            fill->value_size,
                                            fill->extent.width / fill->value_size,
                                            fill->extent.height};
    return cudaSuccess;
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *parameters)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_HOST, parameters, &operation));
    *parameters = (struct cudaHostNodeParams){operation.host.function, operation.host.data};
    return cudaSuccess;
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *child)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_GRAPH, (void *)child, &operation));
    *child = cw_pointer_to(operation.child.graph);
    return cudaSuccess;
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_RECORD, (void *)event, &operation));
    *event = cw_pointer_to(operation.event);
    return cudaSuccess;
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_WAIT, (void *)event, &operation));
    *event = cw_pointer_to(operation.event);
    return cudaSuccess;
}

/* The list of peers is not kept. */
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           struct cudaMemAllocNodeParams *parameters)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_ALLOCATE, parameters, &operation));
    *parameters = (struct cudaMemAllocNodeParams){
        .poolProps = {cudaMemAllocationTypePinned,
                      .location = {cudaMemLocationTypeDevice, operation.memory.device}},
        .bytesize = operation.memory.size,
        .dptr = cw_pointer_to(operation.memory.address),
    };
    return cudaSuccess;
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer)
{
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_FREE, pointer, &operation));
    *(void **)pointer = cw_pointer_to(operation.memory.address);
    return cudaSuccess;
}

/* Adding nodes and changing them, in a graph or in its executable. */
#include "api/cudart/requests.h"

static cw_request kernel_node(const struct cudaKernelNodeParams *node)
{
    return node ? cw_request_kernel(
                      node->func,
                      configuration_of(node->gridDim, node->blockDim, node->sharedMemBytes),
                      node->kernelParams, node->extra)
                : refusal(CW_ERROR_INVALID_VALUE);
}

static cw_request fill_node(const struct cudaMemsetParams *node)
{
    return node ? cw_request_fill(rows_at(node->dst, node->pitch), node->value, node->elementSize,
                                  (cw_extent){node->width, node->height, 1})
                : refusal(CW_ERROR_INVALID_VALUE);
}

static cw_request host_node(const struct cudaHostNodeParams *node)
{
    return node ? request_for(
                      (cw_operation){CW_OPERATION_HOST, .host = {node->fn, .data = node->userData}})
                : refusal(CW_ERROR_INVALID_VALUE);
}

static cw_request child_node(cudaGraph_t child, bool is_moved)
{
    return request_for((cw_operation){CW_OPERATION_GRAPH, .child = {(uintptr_t)child, is_moved}});
}

static cw_request event_node(cw_operation_kind kind, cudaEvent_t event)
{
    return request_for((cw_operation){kind, .event = (uintptr_t)event});
}

static cw_request allocation_node(const struct cudaMemAllocNodeParams *node)
{
    if (!node || node->poolProps.location.type != cudaMemLocationTypeDevice ||
        node->poolProps.handleTypes) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    cw_request request = request_for(
        (cw_operation){CW_OPERATION_ALLOCATE,
                       .memory = {.size = node->bytesize, .device = node->poolProps.location.id}});
    request.error = cw_cudart_read_access(node->accessDescs, node->accessDescCount,
                                          &request.operation.memory.access, &(uint16_t){0});
    return request;
}

static cw_request free_node(const void *pointer)
{
    return request_for((cw_operation){CW_OPERATION_FREE, .memory.address = (uintptr_t)pointer});
}

static cw_request conditional_node(const struct cudaConditionalNodeParams *node)
{
    return request_for((cw_operation){
        CW_OPERATION_CONDITIONAL,
        .conditional = {node->handle, (cw_condition_kind)node->type, node->size, NULL}});
}

/* The second versions of these structures have the same members as the first. */
cw_request cw_request_node(const struct cudaGraphNodeParams *parameters)
{
    static _Atomic bool said;
    if (!parameters) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    const void *contents = parameters->reserved1;
    switch (parameters->type) {
    case cudaGraphNodeTypeKernel: return kernel_node(contents);
    case cudaGraphNodeTypeMemcpy: return cw_request_copy_volume(&parameters->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return fill_node(contents);
    case cudaGraphNodeTypeHost: return host_node(contents);
    case cudaGraphNodeTypeGraph:
        return child_node(parameters->graph.graph, parameters->graph.ownership);
    case cudaGraphNodeTypeEmpty: return request_for((cw_operation){.kind = CW_OPERATION_EMPTY});
    case cudaGraphNodeTypeWaitEvent:
        return event_node(CW_OPERATION_WAIT, parameters->eventWait.event);
    case cudaGraphNodeTypeEventRecord:
        return event_node(CW_OPERATION_RECORD, parameters->eventRecord.event);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
        return refusal(cw_unsupported("a semaphore node", &said));
    case cudaGraphNodeTypeMemAlloc: return allocation_node(contents);
    case cudaGraphNodeTypeMemFree: return free_node(parameters->free.dptr);
    case cudaGraphNodeTypeConditional: return conditional_node(contents);
    }
    return refusal(CW_ERROR_INVALID_VALUE);
}

cudaError_t cw_request_add(cudaGraphNode_t *node, cudaGraph_t graph, cw_dependencies inputs,
                           cw_request *request)
{
    REQUIRE(node);
    TRY(request->error);
    return finish(cw_graph_add((uintptr_t)graph, inputs, &request->operation, (cw_node *)node));
}

cudaError_t cw_request_change(cudaGraphNode_t node, cw_request request)
{
    TRY(request.error);
    return finish(cw_node_change((uintptr_t)node, &request.operation));
}

cudaError_t cw_request_change_copy(cudaGraphExec_t executable, cudaGraphNode_t node,
                                   cw_request request)
{
    TRY(request.error);
    return finish(cw_executable_change((uintptr_t)executable, (uintptr_t)node, &request.operation));
}

static cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *inputs,
                       size_t count, cw_request request)
{
    return cw_request_add(node, graph, dependencies_of(inputs, NULL, count), &request);
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *inputs, const cudaGraphEdgeData *data,
                             size_t count, struct cudaGraphNodeParams *parameters)
{
    cw_request request = cw_request_node(parameters);
    TRY(cw_request_add(node, graph, dependencies_of(inputs, data, count), &request));
    if (parameters->type == cudaGraphNodeTypeMemAlloc) {
        parameters->alloc.dptr = cw_pointer_to(request.operation.memory.address);
    } else if (parameters->type == cudaGraphNodeTypeConditional) {
        parameters->conditional.phGraph_out = (cudaGraph_t *)request.operation.conditional.bodies;
    }
    return cudaSuccess;
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *parameters)
{
    return cw_request_change(node, cw_request_node(parameters));
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *parameters)
{
    return cw_request_change_copy(executable, node, cw_request_node(parameters));
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *inputs, size_t count,
                                   const struct cudaKernelNodeParams *parameters)
{
    return add(node, graph, inputs, count, kernel_node(parameters));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *parameters)
{
    return cw_request_change(node, kernel_node(parameters));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *parameters)
{
    return cw_request_change_copy(executable, node, kernel_node(parameters));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *inputs, size_t count,
                                   const struct cudaMemcpy3DParms *job)
{
    return add(node, graph, inputs, count, cw_request_copy_volume(job));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const struct cudaMemcpy3DParms *job)
{
    return cw_request_change(node, cw_request_copy_volume(job));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *job)
{
    return cw_request_change_copy(executable, node, cw_request_copy_volume(job));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *inputs, size_t count, void *target,
                                     const void *source, size_t size, enum cudaMemcpyKind kind)
{
    return add(node, graph, inputs, count, cw_request_copy_bytes(target, source, size, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *target, const void *source,
                                           size_t size, enum cudaMemcpyKind kind)
{
    return cw_request_change(node, cw_request_copy_bytes(target, source, size, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void *target, const void *source, size_t size,
                                               enum cudaMemcpyKind kind)
{
    return cw_request_change_copy(executable, node,
                                  cw_request_copy_bytes(target, source, size, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *inputs, size_t count,
                                           const void *symbol, const void *source, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind)
{
    return add(node, graph, inputs, count,
               cw_request_copy_to_symbol(symbol, source, size, offset, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void *symbol,
                                                 const void *source, size_t size, size_t offset,
                                                 enum cudaMemcpyKind kind)
{
    return cw_request_change(node, cw_request_copy_to_symbol(symbol, source, size, offset, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void *symbol,
                                                     const void *source, size_t size, size_t offset,
                                                     enum cudaMemcpyKind kind)
{
    return cw_request_change_copy(executable, node,
                                  cw_request_copy_to_symbol(symbol, source, size, offset, kind));
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                             const cudaGraphNode_t *inputs, size_t count,
                                             void *target, const void *symbol, size_t size,
                                             size_t offset, enum cudaMemcpyKind kind)
{
    return add(node, graph, inputs, count,
               cw_request_copy_from_symbol(target, symbol, size, offset, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *target,
                                                   const void *symbol, size_t size, size_t offset,
                                                   enum cudaMemcpyKind kind)
{
    return cw_request_change(node, cw_request_copy_from_symbol(target, symbol, size, offset, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void *target,
                                                       const void *symbol, size_t size,
                                                       size_t offset, enum cudaMemcpyKind kind)
{
    return cw_request_change_copy(executable, node,
                                  cw_request_copy_from_symbol(target, symbol, size, offset, kind));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *inputs, size_t count,
                                   const struct cudaMemsetParams *parameters)
{
    return add(node, graph, inputs, count, fill_node(parameters));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaMemsetParams *parameters)
{
    return cw_request_change(node, fill_node(parameters));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *parameters)
{
    return cw_request_change_copy(executable, node, fill_node(parameters));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *inputs, size_t count,
                                 const struct cudaHostNodeParams *parameters)
{
    return add(node, graph, inputs, count, host_node(parameters));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
                                       const struct cudaHostNodeParams *parameters)
{
    return cw_request_change(node, host_node(parameters));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *parameters)
{
    return cw_request_change_copy(executable, node, host_node(parameters));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *inputs, size_t count,
                                       cudaGraph_t child)
{
    return add(node, graph, inputs, count, child_node(child, false));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child)
{
    return cw_request_change_copy(executable, node, child_node(child, false));
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *inputs, size_t count,
                                        cudaEvent_t event)
{
    return add(node, graph, inputs, count, event_node(CW_OPERATION_RECORD, event));
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return cw_request_change(node, event_node(CW_OPERATION_RECORD, event));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event)
{
    return cw_request_change_copy(executable, node, event_node(CW_OPERATION_RECORD, event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                      const cudaGraphNode_t *inputs, size_t count,
                                      cudaEvent_t event)
{
    return add(node, graph, inputs, count, event_node(CW_OPERATION_WAIT, event));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event)
{
    return cw_request_change(node, event_node(CW_OPERATION_WAIT, event));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event)
{
    return cw_request_change_copy(executable, node, event_node(CW_OPERATION_WAIT, event));
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *inputs, size_t count)
{
    return add(node, graph, inputs, count, request_for((cw_operation){.kind = CW_OPERATION_EMPTY}));
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *inputs, size_t count, void *pointer)
{
    return add(node, graph, inputs, count, free_node(pointer));
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *inputs, size_t count,
                                     struct cudaMemAllocNodeParams *parameters)
{
    cw_request request = allocation_node(parameters);
    TRY(cw_request_add(node, graph, dependencies_of(inputs, NULL, count), &request));
    parameters->dptr = cw_pointer_to(request.operation.memory.address);
    return cudaSuccess;
}

/* The calls for graphs that differ from the runtime API's. */
#include <string.h>

#include "api/driver/driver.h"

/* A node may name a context other than the current one. */
static cw_error enter(cw_context *context)
{
    cw_context_description description;
    CW_CHECK(describe_context(&context, &description));
    return cw_context_push(context);
}

static CUresult leave(CUresult outcome)
{
    (void)cw_context_pop(&(cw_context *){NULL});
    return outcome;
}

static cw_request kernel_node(const CUDA_KERNEL_NODE_PARAMS *node)
{
    if (!node) {
        return refusal(CW_ERROR_INVALID_VALUE);
    }
    cw_configuration configuration = {{node->gridDimX, node->gridDimY, node->gridDimZ},
                                      {node->blockDimX, node->blockDimY, node->blockDimZ},
                                      node->sharedMemBytes};
    return cw_request_kernel(node->func ? node->func : node->kern, configuration,
                             node->kernelParams, node->extra);
}

static cw_context *context_of(const CUDA_KERNEL_NODE_PARAMS *node)
{
    return node && !node->func ? node->ctx : NULL;
}

/* The other kinds begin as the runtime API's do. */
static bool is_different(const struct cudaGraphNodeParams *parameters)
{
    return parameters && (parameters->type == cudaGraphNodeTypeKernel ||
                          parameters->type == cudaGraphNodeTypeMemcpy);
}

static cw_request any_node(const struct cudaGraphNodeParams *parameters)
{
    if (!is_different(parameters)) {
        return cw_request_node(parameters);
    }
    const void *contents = parameters->reserved1;
    return parameters->type == cudaGraphNodeTypeKernel
               ? kernel_node(contents)
               : cw_driver_request_volume(&((const CUDA_MEMCPY_NODE_PARAMS *)contents)->copyParams);
}

CUresult cuGraphAddKernelNode_v2(cudaGraphNode_t *node, cudaGraph_t graph,
                                 const cudaGraphNode_t *inputs, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    TRY(enter(context_of(parameters)));
    cw_request request = kernel_node(parameters);
    return leave(cw_request_add(node, graph, dependencies_of(inputs, NULL, count), &request));
}

CUresult cuGraphKernelNodeSetParams_v2(cudaGraphNode_t node,
                                       const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    TRY(enter(context_of(parameters)));
    return leave(cw_request_change(node, kernel_node(parameters)));
}

CUresult cuGraphExecKernelNodeSetParams_v2(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    TRY(enter(context_of(parameters)));
    return leave(cw_request_change_copy(executable, node, kernel_node(parameters)));
}

CUresult cuGraphKernelNodeGetParams_v2(cudaGraphNode_t node, CUDA_KERNEL_NODE_PARAMS *parameters)
{
    TRY(check_started());
    REQUIRE(parameters);
    struct cudaKernelNodeParams start;
    TRY(cudaGraphKernelNodeGetParams(node, &start));
    *parameters = (CUDA_KERNEL_NODE_PARAMS){.kern = start.func};
    memcpy(parameters, &start, sizeof start);
    return cudaSuccess;
}

CUresult cuGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                              const cudaGraphNode_t *inputs, size_t count, const CUDA_MEMCPY3D *job,
                              cw_context *context)
{
    TRY(enter(context));
    cw_request request = cw_driver_request_volume(job);
    return leave(cw_request_add(node, graph, dependencies_of(inputs, NULL, count), &request));
}

CUresult cuGraphMemcpyNodeSetParams(cudaGraphNode_t node, const CUDA_MEMCPY3D *job)
{
    TRY(check_context());
    return cw_request_change(node, cw_driver_request_volume(job));
}

CUresult cuGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                        const CUDA_MEMCPY3D *job, cw_context *context)
{
    TRY(enter(context));
    return leave(cw_request_change_copy(executable, node, cw_driver_request_volume(job)));
}

CUresult cuGraphMemcpyNodeGetParams(cudaGraphNode_t node, CUDA_MEMCPY3D *job)
{
    TRY(check_started());
    cw_operation operation;
    TRY(cw_cudart_read_node(node, CW_OPERATION_COPY, job, &operation));
    cw_driver_write_volume(&operation.copy, job);
    return cudaSuccess;
}

CUresult cuGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t graph,
                              const cudaGraphNode_t *inputs, size_t count,
                              const struct cudaMemsetParams *parameters, cw_context *context)
{
    TRY(enter(context));
    return leave(cudaGraphAddMemsetNode(node, graph, inputs, count, parameters));
}

CUresult cuGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                        const struct cudaMemsetParams *parameters,
                                        cw_context *context)
{
    TRY(enter(context));
    return leave(cudaGraphExecMemsetNodeSetParams(executable, node, parameters));
}

CUresult cuGraphAddNode_v2(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *inputs,
                           const cudaGraphEdgeData *data, size_t count,
                           struct cudaGraphNodeParams *parameters)
{
    TRY(check_context());
    if (!is_different(parameters)) {
        return cudaGraphAddNode(node, graph, inputs, data, count, parameters);
    }
    cw_request request = any_node(parameters);
    return cw_request_add(node, graph, dependencies_of(inputs, data, count), &request);
}

CUresult cuGraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *parameters)
{
    TRY(check_context());
    return cw_request_change(node, any_node(parameters));
}

CUresult cuGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                  struct cudaGraphNodeParams *parameters)
{
    TRY(check_context());
    return cw_request_change_copy(executable, node, any_node(parameters));
}

CUresult cuGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                        cw_context *context, unsigned value, unsigned flags)
{
    TRY(enter(context));
    return leave(cudaGraphConditionalHandleCreate(handle, graph, value, flags));
}

/* Older forms */

CUresult cuGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *inputs,
                        size_t count, struct cudaGraphNodeParams *parameters)
{
    return cuGraphAddNode_v2(node, graph, inputs, NULL, count, parameters);
}

CUresult cuGraphInstantiate_v2(cudaGraphExec_t *executable, cudaGraph_t graph,
                               cudaGraphNode_t *culprit, char *log, size_t log_size)
{
    TRY(check_context());
    STORE(culprit, NULL);
    STORE(log_size ? log : NULL, '\0');
    return cudaGraphInstantiate(executable, graph, 0);
}

CUresult cuGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *culprit,
                           enum cudaGraphExecUpdateResult *result)
{
    TRY(check_started());
    cudaGraphExecUpdateResultInfo outcome;
    CUresult error = cudaGraphExecUpdate(executable, graph, &outcome);
    STORE(culprit, outcome.errorNode);
    STORE(result, outcome.result);
    return error;
}

CUresult cuGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, size_t count)
{
    TRY(check_started());
    return cudaGraphAddDependencies(graph, from, to, NULL, count);
}

CUresult cuGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                   const cudaGraphNode_t *to, size_t count)
{
    TRY(check_started());
    return cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}

CUresult cuGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                         size_t *count)
{
    TRY(check_started());
    return cudaGraphGetEdges(graph, from, to, NULL, count);
}

CUresult cuGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *from, size_t *count)
{
    TRY(check_started());
    return cudaGraphNodeGetDependencies(node, from, NULL, count);
}

CUresult cuGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *to, size_t *count)
{
    TRY(check_started());
    return cudaGraphNodeGetDependentNodes(node, to, NULL, count);
}

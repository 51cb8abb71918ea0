/* The functions whose names or parameters changed. */
#include "api/cudart12/cudart12.h"

cudaError_t OLD(cudaRuntimeGetVersion)(int *version)
{
    REQUIRE(version);
    *version = OLD_VERSION;
    return cudaSuccess;
}

cudaError_t OLD(cudaMemAdvise)(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                               int device)
{
    return cudaMemAdvise(pointer, size, advice, location_of(device));
}

cudaError_t OLD(cudaGraphAddDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                          const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphAddDependencies(graph, from, to, NULL, count);
}

cudaError_t OLD(cudaGraphRemoveDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from,
                                             const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphRemoveDependencies(graph, from, to, NULL, count);
}

cudaError_t OLD(cudaGraphGetEdges)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                   size_t *count)
{
    return cudaGraphGetEdges(graph, from, to, NULL, count);
}

cudaError_t OLD(cudaGraphNodeGetDependencies)(cudaGraphNode_t node, cudaGraphNode_t *from,
                                              size_t *count)
{
    return cudaGraphNodeGetDependencies(node, from, NULL, count);
}

cudaError_t OLD(cudaGraphNodeGetDependentNodes)(cudaGraphNode_t node, cudaGraphNode_t *to,
                                                size_t *count)
{
    return cudaGraphNodeGetDependentNodes(node, to, NULL, count);
}

cudaError_t OLD(cudaGraphAddNode)(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *inputs, size_t count,
                                  struct cudaGraphNodeParams *parameters)
{
    return cudaGraphAddNode(node, graph, inputs, NULL, count, parameters);
}

cudaError_t OLD(cudaGraphKernelNodeCopyAttributes)(cudaGraphNode_t source, cudaGraphNode_t target)
{
    return cudaGraphKernelNodeCopyAttributes(target, source);
}

/* Every device has doubles, so these have nothing to convert. */
cudaError_t OLD(cudaSetDoubleForDevice)(const double *value)
{
    REQUIRE(value);
    return cudaSuccess;
}

cudaError_t OLD(cudaSetDoubleForHost)(const double *value)
{
    REQUIRE(value);
    return cudaSuccess;
}

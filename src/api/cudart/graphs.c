/* Graphs as wholes: their edges, their executables, and what they hold. */
#include "api/cudart/cudart.h"

static cw_edge_query query_for(cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *data,
                               size_t *count)
{
    return (cw_edge_query){(cw_node *)from, (cw_node *)to, (cw_edge_data *)data, count};
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    REQUIRE(graph && flags == 0);
    return finish(cw_graph_create((cw_graph *)graph));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return finish(cw_graph_destroy((uintptr_t)graph));
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    REQUIRE(clone);
    return finish(cw_graph_clone((uintptr_t)graph, (cw_graph *)clone));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
                                     cudaGraph_t clone)
{
    REQUIRE(node);
    return finish(cw_graph_find_copy((uintptr_t)clone, (uintptr_t)original, (cw_node *)node));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
    return finish(cw_node_destroy((uintptr_t)node));
}

/* The flags ask for details that the picture leaves out. */
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags)
{
    (void)flags;
    REQUIRE(path);
    return finish(cw_graph_write_dot((uintptr_t)graph, path));
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags)
{
    REQUIRE(handle && flags <= cudaGraphCondAssignDefault);
    return finish(cw_graph_add_condition((uintptr_t)graph, value, flags, (uint64_t *)handle));
}

/* Edges */

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                                     size_t count)
{
    return finish(cw_graph_connect((uintptr_t)graph, dependencies_of(from, data, count),
                                   (const cw_node *)to, true));
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *data,
                                        size_t count)
{
    return finish(cw_graph_connect((uintptr_t)graph, dependencies_of(from, data, count),
                                   (const cw_node *)to, false));
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    REQUIRE(count);
    return finish(
        cw_graph_list_nodes((uintptr_t)graph, false, query_for(nodes, NULL, NULL, count)));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    REQUIRE(count);
    return finish(cw_graph_list_nodes((uintptr_t)graph, true, query_for(nodes, NULL, NULL, count)));
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *data, size_t *count)
{
    REQUIRE(count && !from == !to && (from || !data));
    return finish(cw_graph_list_edges((uintptr_t)graph, query_for(from, to, data, count)));
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *from,
                                         cudaGraphEdgeData *data, size_t *count)
{
    REQUIRE(count && (from || !data));
    return finish(cw_node_list_inputs((uintptr_t)node, query_for(from, NULL, data, count)));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *to,
                                           cudaGraphEdgeData *data, size_t *count)
{
    REQUIRE(count && (to || !data));
    return finish(cw_node_list_outputs((uintptr_t)node, query_for(NULL, to, data, count)));
}

/* Executables */

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    enum {
        KNOWN_FLAGS = cudaGraphInstantiateFlagAutoFreeOnLaunch |
                      cudaGraphInstantiateFlagDeviceLaunch | cudaGraphInstantiateFlagUseNodePriority
    };
    REQUIRE(executable && (flags | KNOWN_FLAGS) == KNOWN_FLAGS);
    return finish(cw_executable_create((uintptr_t)graph, flags, (cw_executable *)executable));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return finish(cw_executable_destroy((uintptr_t)executable));
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags)
{
    REQUIRE(flags);
    return finish(cw_executable_flags((uintptr_t)executable, (uint64_t *)flags));
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result)
{
    REQUIRE(result);
    cw_update_outcome outcome;
    cw_error error = cw_executable_update((uintptr_t)executable, (uintptr_t)graph, &outcome);
    *result = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)outcome.result,
                                              cw_pointer_to(outcome.node),
                                              cw_pointer_to(outcome.dependency)};
    return finish(error);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled)
{
    return finish(cw_executable_set_enabled((uintptr_t)executable, (uintptr_t)node, enabled));
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned *enabled)
{
    REQUIRE(enabled);
    bool is_enabled = false;
    TRY(cw_executable_is_enabled((uintptr_t)executable, (uintptr_t)node, &is_enabled));
    *enabled = is_enabled;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed);
    *mode = (enum cudaStreamCaptureMode)cw_capture_exchange_mode((cw_capture_mode)*mode);
    return cudaSuccess;
}

/* Memory and user objects */

static bool is_record(enum cudaGraphMemAttributeType attribute)
{
    return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    REQUIRE(value && (unsigned)attribute <= cudaGraphMemAttrReservedMemHigh);
    cw_graph_memory_use use;
    TRY(cw_graph_memory_measure(device, &use));
    *(uint64_t *)value = is_record(attribute) ? use.most : use.now;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    REQUIRE(value && is_record(attribute) && *(uint64_t *)value == 0);
    return finish(cw_graph_memory_forget_most(device));
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    return finish(cw_graph_memory_trim(device));
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags)
{
    REQUIRE(object && flags == cudaUserObjectNoDestructorSync);
    return finish(cw_user_object_create(destroy, data, count, (cw_user_object *)object));
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count)
{
    return finish(cw_user_object_retain((uintptr_t)object, 0, count));
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count)
{
    return finish(cw_user_object_retain((uintptr_t)object, 0, -(int64_t)count));
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags)
{
    REQUIRE(graph && flags <= cudaGraphUserObjectMove);
    TRY(cw_user_object_retain((uintptr_t)object, (uintptr_t)graph, count));
    return flags ? cudaUserObjectRelease(object, count) : cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count)
{
    REQUIRE(graph);
    return finish(cw_user_object_retain((uintptr_t)object, (uintptr_t)graph, -(int64_t)count));
}

// Graphs that are built node by node, and their executables.
#include "graphs.h"

#include <atomic>

cudaGraphNode_t add_digit(cudaGraph_t graph, int *number, int digit,
                          std::vector<cudaGraphNode_t> inputs = {})
{
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams parameters = {(void *)append, 1, 1, 0, arguments};
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, inputs.data(), inputs.size(), &parameters));
    return node;
}

CASE(edges_decide_the_order)
{
    int *number = device_array();
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t nodes[] = {add_digit(graph, number, 3), add_digit(graph, number, 2),
                               add_digit(graph, number, 1)};
    OK(cudaGraphAddDependencies(graph, nodes + 1, nodes, nullptr, 2));
    EXPECT(cudaGraphAddDependencies(graph, nodes + 1, nodes, nullptr, 1), cudaErrorInvalidValue);
    EXPECT(run(graph, number), 123);

    cudaGraphNode_t found[4], ends[4];
    size_t count = 4;
    OK(cudaGraphGetRootNodes(graph, found, &count));
    CHECK(count == 1 && found[0] == nodes[2] && !found[3]);
    OK(cudaGraphGetEdges(graph, found, ends, nullptr, &(count = 4)));
    CHECK(count == 2 && found[0] == nodes[1] && ends[0] == nodes[0]);
    OK(cudaGraphNodeGetDependentNodes(nodes[2], found, nullptr, &count));
    CHECK(count == 1 && found[0] == nodes[1]);

    cudaGraphExec_t executable;
    OK(cudaGraphAddDependencies(graph, nodes, nodes + 2, nullptr, 1));
    EXPECT(cudaGraphInstantiate(&executable, graph), cudaErrorInvalidValue);
    OK(cudaGraphDestroyNode(nodes[1]));
    EXPECT(run(graph, number), 31);
    EXPECT(cudaGraphDestroyNode(nodes[1]), cudaErrorInvalidValue);
}

__device__ int symbol;

CASE(every_kind_of_node_runs)
{
    int *number = device_array(), *results = pinned_array(2);
    cudaGraph_t graph = new_graph(), child = new_graph();
    add_digit(child, number, 5);
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    cudaGraphNode_t n[9];
    cudaMemsetParams fill = {number, 0, 0x1234, 2, 2, 1};
    cudaHostNodeParams host = {[](void *data) { ((int *)data)[1] = *(int *)data + 1; }, results};
    OK(cudaGraphAddMemsetNode(n, graph, nullptr, 0, &fill));
    OK(cudaGraphAddMemcpyNodeToSymbol(n + 1, graph, n, 1, symbol, number, 2, 0,
                                      cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(n + 2, graph, n + 1, 1, number, symbol, 4, 0,
                                        cudaMemcpyDefault));
    OK(cudaGraphAddChildGraphNode(n + 3, graph, n + 2, 1, child));
    OK(cudaGraphAddEmptyNode(n + 4, graph, n + 3, 1));
    OK(cudaGraphAddMemcpyNode1D(n + 5, graph, n + 4, 1, results, number, 4,
                                cudaMemcpyDeviceToHost));
    OK(cudaGraphAddHostNode(n + 6, graph, n + 5, 1, &host));
    OK(cudaGraphAddEventRecordNode(n + 7, graph, n + 6, 1, event));
    OK(cudaGraphAddEventWaitNode(n + 8, graph, n + 7, 1, event));
    OK(cudaGraphDestroy(child));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaGraphUpload(executable, 0));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaEventSynchronize(event));
    EXPECT(results[1], 0x1234 * 10 + 5 + 1);

    cudaMemcpy3DParms copy;
    OK(cudaGraphMemcpyNodeGetParams(n[5], &copy));
    CHECK(copy.dstPtr.ptr == results && copy.extent.width == 4 &&
          copy.kind == cudaMemcpyDeviceToHost);
    OK(cudaGraphMemcpyNodeSetParams(n[5], &copy));
    OK(cudaGraphMemsetNodeGetParams(n[0], &(fill = {})));
    CHECK(fill.value == 0x1234 && fill.width == 2 && fill.elementSize == 2);
    EXPECT(cudaGraphMemsetNodeGetParams(n[1], &fill), cudaErrorInvalidValue);
}

CASE(a_clone_and_an_executable_are_copies)
{
    int *number = device_array();
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t node = add_digit(graph, number, 1), copy;
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&copy, node, clone));
    cudaKernelNodeParams parameters;
    OK(cudaGraphKernelNodeGetParams(copy, &parameters));
    EXPECT(*(int *)parameters.kernelParams[1], 1);
    for (int digit : {7, 8}) {
        parameters.kernelParams[1] = &digit;
        OK(cudaGraphKernelNodeSetParams(copy, &parameters));
        EXPECT(run(clone, number), digit);
    }
    add_digit(graph, number, 2, {node});
    EXPECT(run(executable, number), 1);
}

CASE(a_change_leaves_earlier_launches_alone)
{
    int *number = device_array(), digit = 4;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t first = add_digit(graph, number, 1),
                    second = add_digit(graph, number, 2, {first});
    cudaGraphExec_t executable = instantiate(graph);
    std::atomic<bool> is_open = false;
    OK(cudaLaunchHostFunc(
        0,
        [](void *gate) {
            while (!*(std::atomic<bool> *)gate) {
            }
        },
        &is_open));
    OK(cudaGraphLaunch(executable, 0));
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams parameters = {(void *)append, 1, 1, 0, arguments};
    OK(cudaGraphExecKernelNodeSetParams(executable, first, &parameters));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaGraphNodeSetEnabled(executable, second, 0));
    OK(cudaGraphLaunch(executable, 0));
    is_open = true;
    EXPECT(fetch(number), 12424);
}

CASE(an_update_needs_the_same_shape)
{
    int *number = device_array();
    cudaGraph_t graph = new_graph(), other = new_graph();
    add_digit(graph, number, 2, {add_digit(graph, number, 1)});
    cudaGraphExec_t executable = instantiate(graph);
    cudaGraphNode_t last = add_digit(other, number, 8), first = add_digit(other, number, 9), empty;
    cudaGraphExecUpdateResultInfo outcome;
    EXPECT(cudaGraphExecUpdate(executable, other, &outcome), cudaErrorGraphExecUpdateFailure);
    EXPECT(outcome.result, cudaGraphExecUpdateErrorTopologyChanged);
    EXPECT(run(executable, number), 12);
    OK(cudaGraphAddDependencies(other, &first, &last, nullptr, 1));
    OK(cudaGraphExecUpdate(executable, other, &outcome));
    EXPECT(run(executable, number), 98);
    OK(cudaGraphDestroyNode(last));
    OK(cudaGraphAddEmptyNode(&empty, other, &first, 1));
    EXPECT(cudaGraphExecUpdate(executable, other, &outcome), cudaErrorGraphExecUpdateFailure);
    CHECK(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged && outcome.errorNode == empty);
}

size_t graph_memory()
{
    size_t size = 1;
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &size));
    return size;
}

CASE(graph_memory_lives_until_it_is_freed)
{
    cudaGraph_t graph = new_graph(), freeing = new_graph(), clone;
    cudaMemAllocNodeParams allocation = {
        {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}}};
    allocation.bytesize = 1 << 20;
    cudaGraphNode_t nodes[3];
    OK(cudaGraphAddMemAllocNode(nodes, graph, nullptr, 0, &allocation));
    cudaMemsetParams fill = {allocation.dptr, 0, 9, 4, 1, 1};
    OK(cudaGraphAddMemsetNode(nodes + 1, graph, nodes, 1, &fill));
    OK(cudaGraphAddMemFreeNode(nodes + 2, freeing, nullptr, 0, allocation.dptr));
    EXPECT(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
    cudaGraphExec_t allocates = instantiate(graph), frees = instantiate(freeing);
    EXPECT(cudaGraphLaunch(frees, 0), cudaErrorInvalidValue);
    OK(cudaGraphLaunch(allocates, 0));
    EXPECT(cudaGraphLaunch(allocates, 0), cudaErrorInvalidValue);
    OK(cudaGraphLaunch(frees, 0));
    OK(cudaGraphLaunch(allocates, 0));
    OK(cudaGraphExecDestroy(allocates));
    OK(cudaGraphDestroy(graph));
    OK(cudaDeviceGraphMemTrim(0));
    CHECK(graph_memory() >= 1 << 20);
    EXPECT(fetch((int *)allocation.dptr), 9);
    OK(cudaFree(allocation.dptr));
    OK(cudaDeviceGraphMemTrim(0));
    EXPECT(graph_memory(), 0);
}

__global__ void continue_below(cudaGraphConditionalHandle handle, const int *number, int limit)
{
    cudaGraphSetConditional(handle, *number < limit);
}

cudaGraph_t *add_conditional(cudaGraph_t graph, cudaGraphConditionalNodeType type, unsigned size,
                             unsigned value, cudaGraphConditionalHandle *handle)
{
    OK(cudaGraphConditionalHandleCreate(handle, graph, value, cudaGraphCondAssignDefault));
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    parameters.conditional = {*handle, type, size};
    cudaGraphNode_t node;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
    return parameters.conditional.phGraph_out;
}

CASE(conditionals)
{
    int *number = device_array();
    cudaGraphConditionalHandle handle;
    for (unsigned value = 0; value < 4; value++) {
        cudaGraph_t choice = new_graph(), table = new_graph();
        cudaGraph_t *sides = add_conditional(choice, cudaGraphCondTypeIf, 2, value, &handle);
        cudaGraph_t *rows = add_conditional(table, cudaGraphCondTypeSwitch, 3, value, &handle);
        for (int i = 0; i < 3; i++) {
            add_digit(rows[i], number, 5 + i);
        }
        add_digit(sides[0], number, 1);
        add_digit(sides[1], number, 2);
        EXPECT(run(choice, number), value ? 1 : 2);
        EXPECT(run(table, number), value < 3 ? 5 + value : 0);
    }
    cudaGraph_t loop = new_graph();
    cudaStream_t stream = new_stream();
    cudaGraph_t body = *add_conditional(loop, cudaGraphCondTypeWhile, 1, 1, &handle);
    OK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeRelaxed));
    append<<<1, 1, 0, stream>>>(number, 3);
    continue_below<<<1, 1, 0, stream>>>(handle, number, 1000);
    OK(cudaStreamEndCapture(stream, nullptr));
    cudaGraphExec_t executable = instantiate(loop);
    EXPECT(run(executable, number), 3333);
    EXPECT(run(executable, number), 3333);
}

CASE(a_user_object_goes_with_its_last_holder)
{
    std::atomic<int> destroyed = 0;
    cudaUserObject_t object;
    cudaGraph_t graph = new_graph();
    OK(cudaUserObjectCreate(
        &object, &destroyed, [](void *count) { ++*(std::atomic<int> *)count; }, 1,
        cudaUserObjectNoDestructorSync));
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaGraphDestroy(graph));
    OK(cudaDeviceSynchronize());
    EXPECT(destroyed, 0);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaDeviceSynchronize());
    EXPECT(destroyed, 1);
}

CASE(a_launch_on_freed_memory_is_refused)
{
    int *number = device_array();
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    cudaMemsetParams fill = {number, 0, 0, 4, 1, 1};
    OK(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaFree(number));
    EXPECT(cudaGraphLaunch(executable, 0), cudaErrorInvalidValue);
}

SCENARIO(dot)
{
    cudaGraph_t graph = new_graph();
    add_digit(graph, nullptr, 2, {add_digit(graph, nullptr, 1)});
    OK(cudaGraphDebugDotPrint(graph, "/dev/stdout", 0));
}

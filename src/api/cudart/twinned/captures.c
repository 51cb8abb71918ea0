/* Where graphs meet streams: capturing one, and launching one. */
#include "api/cudart/cudart.h"

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return finish(
        cw_capture_begin(stream_of(stream), (cw_capture_mode)mode, 0, (cw_dependencies){0}));
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *inputs,
                                          const cudaGraphEdgeData *data, size_t count,
                                          enum cudaStreamCaptureMode mode)
{
    REQUIRE(graph);
    return finish(cw_capture_begin(stream_of(stream), (cw_capture_mode)mode, (uintptr_t)graph,
                                   dependencies_of(inputs, data, count)));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    cw_graph captured = 0;
    cw_error error = cw_capture_end(stream_of(stream), &captured);
    STORE(graph, cw_pointer_to(captured));
    return finish(error);
}

static bool has_edge_data(cw_dependencies edges)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < edges.count * sizeof *edges.data; i++) {
        bits |= ((const uint8_t *)edges.data)[i];
    }
    return bits != 0;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **inputs, const cudaGraphEdgeData **data,
                                     size_t *count)
{
    REQUIRE(status && (inputs || !data));
    cw_capture_description capture;
    TRY(cw_capture_describe(stream_of(stream), &capture));
    TRY(inputs && !data && has_edge_data(capture.frontier) ? cudaErrorLossyQuery : cudaSuccess);
    *status = (enum cudaStreamCaptureStatus)capture.status;
    STORE(id, capture.id);
    STORE(graph, cw_pointer_to(capture.graph));
    STORE(inputs, (const cudaGraphNode_t *)capture.frontier.nodes);
    STORE(data, (const cudaGraphEdgeData *)capture.frontier.data);
    STORE(count, capture.frontier.count);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *inputs,
                                                const cudaGraphEdgeData *data, size_t count,
                                                unsigned flags)
{
    REQUIRE(flags <= cudaStreamSetCaptureDependencies);
    return finish(
        cw_capture_depend(stream_of(stream), dependencies_of(inputs, data, count), flags));
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return finish(cw_executable_launch((uintptr_t)executable, stream_of(stream)));
}

/* There is nowhere to upload to. */
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream)
{
    TRY(cw_executable_flags((uintptr_t)executable, &(uint64_t){0}));
    return finish(check_stream(stream));
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters)
{
    REQUIRE(parameters);
    parameters->errNode_out = NULL;
    parameters->result_out = cudaGraphInstantiateError;
    TRY(parameters->flags & cudaGraphInstantiateFlagUpload ? check_stream(parameters->uploadStream)
                                                           : CW_SUCCESS);
    TRY(cudaGraphInstantiate(executable, graph,
                             parameters->flags &
                                 ~(unsigned long long)cudaGraphInstantiateFlagUpload));
    parameters->result_out = cudaGraphInstantiateSuccess;
    return cudaSuccess;
}

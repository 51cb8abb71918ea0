/* The functions for streams whose parameters changed. */
#include "api/cudart12/cudart12.h"

cudaError_t TWINNED(cudaMemPrefetchAsync)(const void *pointer, size_t size, int device,
                                          cudaStream_t stream)
{
    return cudaMemPrefetchAsync(pointer, size, location_of(device), 0, stream);
}

cudaError_t TWINNED(cudaStreamGetCaptureInfo)(cudaStream_t stream,
                                              enum cudaStreamCaptureStatus *status,
                                              unsigned long long *id)
{
    return cudaStreamGetCaptureInfo(stream, status, id, NULL, NULL, NULL, NULL);
}

cudaError_t TWINNED(cudaStreamGetCaptureInfo_v2)(cudaStream_t stream,
                                                 enum cudaStreamCaptureStatus *status,
                                                 unsigned long long *id, cudaGraph_t *graph,
                                                 const cudaGraphNode_t **inputs, size_t *count)
{
    return cudaStreamGetCaptureInfo(stream, status, id, graph, inputs, NULL, count);
}

cudaError_t TWINNED(cudaStreamUpdateCaptureDependencies)(cudaStream_t stream,
                                                         cudaGraphNode_t *inputs, size_t count,
                                                         unsigned flags)
{
    return cudaStreamUpdateCaptureDependencies(stream, inputs, NULL, count, flags);
}

/* SIZE_MAX says that a failure is not put down to one copy. */
cudaError_t TWINNED(cudaMemcpyBatchAsync)(void **targets, void **sources, size_t *sizes,
                                          size_t count, struct cudaMemcpyAttributes *attributes,
                                          size_t *starts, size_t attribute_count, size_t *culprit,
                                          cudaStream_t stream)
{
    STORE(culprit, SIZE_MAX);
    return cudaMemcpyBatchAsync(targets, (const void *const *)sources, sizes, count, attributes,
                                starts, attribute_count, stream);
}

cudaError_t TWINNED(cudaMemcpy3DBatchAsync)(size_t count, struct cudaMemcpy3DBatchOp *jobs,
                                            size_t *culprit, unsigned long long flags,
                                            cudaStream_t stream)
{
    STORE(culprit, SIZE_MAX);
    return cudaMemcpy3DBatchAsync(count, jobs, flags, stream);
}

cudaError_t TWINNED(cudaGetDriverEntryPoint)(const char *name, void **function,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status)
{
    return cudaGetDriverEntryPointByVersion(name, function, OLD_VERSION, flags, status);
}

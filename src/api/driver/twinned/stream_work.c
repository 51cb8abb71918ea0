/* Launches, and the other work for streams that differs from the runtime API's. */
#include "api/driver/driver.h"

CUresult cuLaunchKernelEx(const CUlaunchConfig *launch, const void *kernel, void **arguments,
                          void **extra)
{
    TRY(check_context());
    REQUIRE(launch);
    cw_configuration configuration = {{launch->gridDimX, launch->gridDimY, launch->gridDimZ},
                                      {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
                                      launch->sharedMemBytes};
    return cw_request_launch(cw_request_kernel(kernel, configuration, arguments, extra),
                             stream_of(launch->hStream), launch->attrs, launch->numAttrs);
}

CUresult cuLaunchKernel(const void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                        cudaStream_t stream, void **arguments, void **extra)
{
    CUlaunchConfig launch = {grid_x,  grid_y,      grid_z, block_x, block_y,
                             block_z, shared_size, stream, NULL,    0};
    return cuLaunchKernelEx(&launch, kernel, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(const void *kernel, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_size, cudaStream_t stream,
                                   void **arguments)
{
    TRY(check_context());
    return cudaLaunchCooperativeKernel(kernel, (dim3){grid_x, grid_y, grid_z},
                                       (dim3){block_x, block_y, block_z}, arguments, shared_size,
                                       stream);
}

CUresult cuStreamGetCtx_v2(cudaStream_t stream, cw_context **context, void **green_context)
{
    TRY(check_stream_context(stream));
    cw_stream_description description;
    TRY(cw_stream_describe(stream_of(stream), &description));
    STORE(context, description.context);
    STORE(green_context, NULL);
    return cudaSuccess;
}

CUresult cuStreamGetCtx(cudaStream_t stream, cw_context **context)
{
    REQUIRE(context);
    return cuStreamGetCtx_v2(stream, context, NULL);
}

CUresult cuStreamBeginCapture(cudaStream_t stream)
{
    TRY(check_context());
    return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

CUresult cuStreamGetCaptureInfo_v2(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                   unsigned long long *id, cudaGraph_t *graph,
                                   const cudaGraphNode_t **inputs, size_t *count)
{
    TRY(check_context());
    return cudaStreamGetCaptureInfo(stream, status, id, graph, inputs, NULL, count);
}

CUresult cuStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                unsigned long long *id)
{
    return cuStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL);
}

CUresult cuStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *inputs,
                                           size_t count, unsigned flags)
{
    TRY(check_context());
    return cudaStreamUpdateCaptureDependencies(stream, inputs, NULL, count, flags);
}

CUresult cuMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream)
{
    TRY(check_context());
    return cudaMemPrefetchAsync(pointer, size, location_of(device), 0, stream);
}

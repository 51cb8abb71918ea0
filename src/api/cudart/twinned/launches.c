/* Every way to launch a kernel. */
#include "api/cudart/requests.h"

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_size, cudaStream_t stream)
{
    cw_operation launch = {
        CW_OPERATION_KERNEL,
        .kernel = {kernel, configuration_of(grid, block, shared_size), .arguments = arguments}};
    return finish(cw_operation_submit(&launch, stream_of(stream)));
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_size, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_size, stream);
}

cudaError_t cudaLaunch(const void *kernel)
{
    return finish(cw_call_launch(kernel, DEFAULT_STREAM));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *kernel,
                                void **arguments)
{
    REQUIRE(launch);
    cw_configuration configuration =
        configuration_of(launch->gridDim, launch->blockDim, launch->dynamicSmemBytes);
    return cw_request_launch(cw_request_kernel(kernel, configuration, arguments, NULL),
                             stream_of(launch->stream), launch->attrs, launch->numAttrs);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_size, cudaStream_t stream)
{
    cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {.cooperative = 1}};
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){grid, block, shared_size, stream, &cooperative, 1}, kernel,
        arguments);
}

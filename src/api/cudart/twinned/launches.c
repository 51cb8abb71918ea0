/* Every way to launch a kernel. */
#include "api/cudart/cudart.h"

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_size, cudaStream_t stream)
{
    cw_configuration configuration = configuration_of(grid, block, shared_size, stream_of(stream));
    return finish(cw_kernel_launch(kernel, &configuration, arguments));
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

/* Hints may be ignored. An attribute that changes what the launch means may not. */
static cw_error check_attribute(const cudaLaunchAttribute *attribute)
{
    static _Atomic bool said_cooperative;
    static _Atomic bool said_other;
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling: return CW_SUCCESS;
    case cudaLaunchAttributeCooperative:
        return value->cooperative
                   ? cw_unsupported("cudaLaunchAttributeCooperative", &said_cooperative)
                   : CW_SUCCESS;
    case cudaLaunchAttributeClusterDimension:
        return value->clusterDim.x <= 1 && value->clusterDim.y <= 1 && value->clusterDim.z <= 1
                   ? CW_SUCCESS
                   : CW_ERROR_INVALID_CONFIGURATION;
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
        return cw_unsupported("a launch attribute that names an event or a graph node",
                              &said_other);
    }
    return CW_ERROR_INVALID_VALUE;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *launch, const void *kernel,
                                void **arguments)
{
    REQUIRE(launch && (launch->attrs || launch->numAttrs == 0));
    for (unsigned i = 0; i < launch->numAttrs; i++) {
        TRY(check_attribute(&launch->attrs[i]));
    }
    return cudaLaunchKernel(kernel, launch->gridDim, launch->blockDim, arguments,
                            launch->dynamicSmemBytes, launch->stream);
}

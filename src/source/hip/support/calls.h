// The forms of API calls that CUDA has and HIP lacks. Include runtime.h.
#pragma once

inline hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph,
                                      unsigned long long flags = 0)
{
    return hipGraphInstantiateWithFlags(executable, graph, flags);
}

inline hipError_t hipEventCreate(hipEvent_t *event, unsigned flags)
{
    return hipEventCreateWithFlags(event, flags);
}

// HIP has none of the options that this holds in CUDA.
struct cw_ctxCreateParams {
};

// It is a template so that HIP's warning about contexts reaches only the programs that use them.
template <class Context>
hipError_t hipCtxCreate(Context *context, const cw_ctxCreateParams *, unsigned flags,
                        hipDevice_t device)
{
    return hipCtxCreate(context, flags, device);
}

inline int cw_device_at(hipMemLocation location)
{
    return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

// HIP's own list of places has no host before version 7.
#define cw_memLocationTypeHost ((hipMemLocationType)2)

inline hipError_t hipMemPrefetchAsync(const void *address, size_t size, hipMemLocation location,
                                      unsigned flags, hipStream_t stream = nullptr)
{
    return flags ? hipErrorInvalidValue
                 : hipMemPrefetchAsync(address, size, cw_device_at(location), stream);
}

inline hipError_t hipMemAdvise(const void *address, size_t size, hipMemoryAdvise advice,
                               hipMemLocation location)
{
    return hipMemAdvise(address, size, advice, cw_device_at(location));
}

// HIP takes only whole pages.
template <class T>
hipError_t cw_mallocManaged(T **address, size_t size, unsigned flags = hipMemAttachGlobal)
{
    size_t rounded = (size + 4095) / 4096 * 4096;
    return rounded < size ? hipErrorOutOfMemory
                          : hipMallocManaged((void **)address, rounded, flags);
}

template <class T> hipError_t hipHostGetDevicePointer(T **address, void *host, unsigned flags)
{
    return hipHostGetDevicePointer((void **)address, host, flags);
}

template <class T> hipError_t hipMemcpyHtoD(hipDeviceptr_t target, const T *source, size_t size)
{
    return hipMemcpyHtoD(target, (void *)source, size);
}

template <class T>
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t target, const T *source, size_t size,
                              hipStream_t stream)
{
    return hipMemcpyHtoDAsync(target, (void *)source, size, stream);
}

// CUDA takes a kernel itself, where HIP wants its address as data.

template <class... P>
hipError_t hipFuncSetAttribute(void (*kernel)(P...), hipFuncAttribute attribute, int value)
{
    return hipFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class... P>
hipError_t hipFuncSetCacheConfig(void (*kernel)(P...), hipFuncCache_t preference)
{
    return hipFuncSetCacheConfig((const void *)kernel, preference);
}

template <class... P>
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, void (*kernel)(P...))
{
    return hipFuncGetAttributes(attributes, (const void *)kernel);
}

template <class... P>
hipError_t hipLaunchKernel(void (*kernel)(P...), dim3 grid, dim3 block, void **arguments,
                           size_t shared_size = 0, hipStream_t stream = nullptr)
{
    return hipLaunchKernel((const void *)kernel, grid, block, arguments, shared_size, stream);
}

// Translated kernels have warps of 32 threads on every GPU, so that is what the host must be told.

inline hipError_t cw_getDeviceProperties(hipDeviceProp_t *properties, int device)
{
    hipError_t error = hipGetDeviceProperties(properties, device);
    if (error == hipSuccess) {
        properties->warpSize = 32;
    }
    return error;
}

inline hipError_t cw_deviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    hipError_t error = hipDeviceGetAttribute(value, attribute, device);
    if (error == hipSuccess && attribute == hipDeviceAttributeWarpSize) {
        *value = 32;
    }
    return error;
}

/* The runtime API as device code sees it, with -rdc. */
#pragma once

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
                                        unsigned shared_size, cudaStream_t stream);
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
__device__ cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0);
__device__ cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                                unsigned flags);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__device__ cudaError_t cudaMalloc(void **pointer, size_t size);
__device__ cudaError_t cudaFree(void *pointer);
__device__ cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t size,
                                       cudaMemcpyKind kind, cudaStream_t stream = 0);
__device__ cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                                         size_t source_pitch, size_t width, size_t height,
                                         cudaMemcpyKind kind, cudaStream_t stream = 0);
__device__ cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream = 0);
__device__ cudaError_t cudaMemsetAsync(void *target, int value, size_t size,
                                       cudaStream_t stream = 0);
__device__ cudaError_t cudaMemset2DAsync(void *target, size_t pitch, int value, size_t width,
                                         size_t height, cudaStream_t stream = 0);
__device__ cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent,
                                         cudaStream_t stream = 0);
__device__ cudaError_t cudaGetLastError();
__device__ cudaError_t cudaPeekAtLastError();
__device__ const char *cudaGetErrorName(cudaError_t error);
__device__ const char *cudaGetErrorString(cudaError_t error);
__device__ cudaError_t cudaGetDevice(int *device);
__device__ cudaError_t cudaGetDeviceCount(int *count);
__device__ cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
__device__ cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
__device__ cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference);
__device__ cudaError_t cudaRuntimeGetVersion(int *version);
}

template <class T> __CW_DEVICE cudaError_t cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)pointer, size);
}

namespace __cw
{
/* Lays a kernel's parameters out from `offset` on, and gives their end. No buffer only measures. */
__CW_IS(size_t pack(char *, size_t offset), offset)

template <class First, class... Rest>
__CW_DEVICE size_t pack(char *buffer, size_t offset, const First &first, const Rest &...rest)
{
    offset += -offset % alignof(First);
    if (buffer) {
        __builtin_memcpy(buffer + offset, __builtin_addressof(first), sizeof first);
    }
    return pack(buffer, offset + sizeof first, rest...);
}

/*
 * clang refuses a launch in device code, and any other use of a kernel there but as a template's
 * argument. So `crosswarp cc` writes `k<<<...>>>` as `child<decltype(&k), &k>(...)`.
 */
template <class Kernel, Kernel kernel> struct child;

template <class... Parameters, void (*kernel)(Parameters...)>
struct child<void (*)(Parameters...), kernel> {
    static constexpr void (*address)(Parameters...) = kernel;
    dim3 grid, block;
    unsigned shared_size;
    cudaStream_t stream;

    __CW_MEMBER child(dim3 blocks, dim3 threads, size_t size = 0, cudaStream_t queue = 0)
        : grid(blocks), block(threads), shared_size(size), stream(queue)
    {
    }

    __CW_MEMBER void operator()(Parameters... arguments) const
    {
        if (char *buffer = (char *)cudaGetParameterBuffer(64, pack(nullptr, 0, arguments...))) {
            pack(buffer, 0, arguments...);
            cudaLaunchDevice((void *)address, buffer, grid, block, shared_size, stream);
        }
    }
};
} // namespace __cw

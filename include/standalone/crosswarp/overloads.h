/* The rest of the runtime API's C++ forms. */
#pragma once

#include <utility>

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    using element = typename __cw::elements<T>::type;
    const int count = __cw::elements<T>::count, bits = 8 * sizeof(element);
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
            std::is_unsigned<element>::value   ? cudaChannelFormatKindUnsigned
            : std::is_integral<element>::value ? cudaChannelFormatKindSigned
                                               : cudaChannelFormatKindFloat};
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        cudaGraphNode_t *, char *, size_t)
{
    return cudaGraphInstantiate(executable, graph, 0);
}

template <class T>
inline cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags)
{
    return cudaHostGetDevicePointer((void **)device, host, flags);
}

template <class T>
inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool,
                                           cudaStream_t stream)
{
    return cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class T>
inline cudaError_t
cudaMemcpyToSymbolAsync(const T &symbol, const void *source, size_t size, size_t offset = 0,
                        cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync((const void *)&symbol, source, size, offset, kind, stream);
}

template <class T>
inline cudaError_t
cudaMemcpyFromSymbolAsync(void *target, const T &symbol, size_t size, size_t offset = 0,
                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(target, (const void *)&symbol, size, offset, kind, stream);
}

template <class T> inline cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference)
{
    return cudaFuncSetCacheConfig((const void *)kernel, preference);
}

template <class T>
inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                    size_t shared_size = 0, cudaStream_t stream = 0)
{
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_size, stream);
}

template <class T>
inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                               size_t shared_size = 0, cudaStream_t stream = 0)
{
    return cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_size,
                                       stream);
}

template <class... Parameters, class... Arguments>
inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *launch,
                                      void (*kernel)(Parameters...), Arguments &&...arguments)
{
    return [&](Parameters... converted) {
        void *addresses[] = {(void *)&converted..., nullptr};
        return cudaLaunchKernelExC(launch, (const void *)kernel, addresses);
    }(std::forward<Arguments>(arguments)...);
}

template <class T>
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T *kernel,
                                                                 int threads, size_t shared_size)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                         shared_size);
}

template <class T>
inline cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T *kernel, int threads,
                                                       size_t shared_size, unsigned flags)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                  threads, shared_size, flags);
}

template <class T> inline cudaError_t cudaGetKernel(cudaKernel_t *handle, T *kernel)
{
    return cudaGetKernel(handle, (const void *)kernel);
}

template <class T>
inline cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                  const cudaGraphNode_t *inputs, size_t count,
                                                  const T &symbol, const void *source, size_t size,
                                                  size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphAddMemcpyNodeToSymbol(node, graph, inputs, count, (const void *)&symbol, source,
                                          size, offset, kind);
}

template <class T>
inline cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                    const cudaGraphNode_t *inputs, size_t count,
                                                    void *target, const T &symbol, size_t size,
                                                    size_t offset, cudaMemcpyKind kind)
{
    return cudaGraphAddMemcpyNodeFromSymbol(node, graph, inputs, count, target,
                                            (const void *)&symbol, size, offset, kind);
}

/* The largest of the block sizes that keep the most threads on a processor. */
template <class T>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, T *kernel,
                                                      size_t shared_size = 0, int limit = 0)
{
    cudaFuncAttributes attributes = {};
    int device = 0, processors = 0, most_threads = 0;
    cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
    error = error ? error : cudaGetDevice(&device);
    error =
        error ? error : cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    int size =
        limit && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock;
    for (*grid_size = *block_size = 0; size > 0 && !error; size = (size - 1) / 32 * 32) {
        int blocks = 0;
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, size, shared_size);
        if (blocks * size > most_threads) {
            most_threads = blocks * size;
            *grid_size = blocks * processors;
            *block_size = size;
        }
    }
    return error;
}

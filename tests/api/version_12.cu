// What CUDA 12 lays out or declares in its own way. It is built with nvcc 12.
#include "graphs.h"

static_assert(CUDART_VERSION / 1000 == 12);

// A value with a guard after it, which shows a write of 13's larger size.
template <class T> struct Guarded {
    T value;
    char guard[128] = "intact";
    ~Guarded()
    {
        CHECK(strcmp(guard, "intact") == 0);
    }
};

CASE(properties_agree_with_attributes)
{
    Guarded<cudaDeviceProp> guarded;
    const cudaDeviceProp &device = guarded.value;
    OK(cudaGetDeviceProperties(&guarded.value, 0));
    const std::pair<long long, cudaDeviceAttr> pairs[] = {
        {device.maxGridSize[2], cudaDevAttrMaxGridDimZ},
        {device.clockRate, cudaDevAttrClockRate},
        {device.major, cudaDevAttrComputeCapabilityMajor},
        {device.multiProcessorCount, cudaDevAttrMultiProcessorCount},
        {device.canMapHostMemory, cudaDevAttrCanMapHostMemory},
        {device.computeMode, cudaDevAttrComputeMode},
        {device.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth},
        {device.maxTexture2D[1], cudaDevAttrMaxTexture2DHeight},
        {device.surfaceAlignment, cudaDevAttrSurfaceAlignment},
        {device.memoryClockRate, cudaDevAttrMemoryClockRate},
        {device.l2CacheSize, cudaDevAttrL2CacheSize},
        {device.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor},
        {device.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio},
        {device.cooperativeLaunch, cudaDevAttrCooperativeLaunch},
        {device.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
        {device.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported}};
    for (auto [member, attribute] : pairs) {
        int value;
        OK(cudaDeviceGetAttribute(&value, attribute, 0));
        EXPECT(member, value);
    }
    int version;
    OK(cudaRuntimeGetVersion(&version));
    EXPECT(version / 1000, 12);
}

__global__ void fetch_second(cudaTextureObject_t texture, int *out)
{
    *out = tex1Dfetch<int>(texture, 1);
}

CASE(smaller_structures)
{
    int *memory;
    OK(cudaMallocManaged(&memory, 8));
    memory[1] = 42;
    OK(cudaMemAdvise(memory, 8, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
    OK(cudaMemPrefetchAsync(memory, 8, 0));
    Guarded<cudaPointerAttributes> attributes;
    OK(cudaPointerGetAttributes(&attributes.value, memory));
    EXPECT(attributes.value.type, cudaMemoryTypeManaged);
    Guarded<cudaResourceDesc> resource = {{cudaResourceTypeLinear}}, copy;
    resource.value.res.linear = {memory, cudaCreateChannelDesc<int>(), 8};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource.value, &sampling, nullptr));
    OK(cudaGetTextureObjectResourceDesc(&copy.value, texture));
    EXPECT(copy.value.res.linear.sizeInBytes, 8);
    fetch_second<<<1, 1>>>(texture, memory);
    OK(cudaThreadSynchronize());
    EXPECT(memory[0], 42);
}

CASE(graphs_without_edge_data)
{
    int *number = device_array();
    cudaGraphNode_t nodes[2];
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        for (int i = 0; i < 2; i++) {
            append<<<1, 1, 0, stream>>>(number, i + 1);
            cudaStreamCaptureStatus status;
            const cudaGraphNode_t *frontier;
            size_t count;
            OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &frontier, &count));
            EXPECT(count, 1);
            nodes[i] = *frontier;
            OK(cudaStreamUpdateCaptureDependencies(stream, nullptr, 0,
                                                   cudaStreamSetCaptureDependencies));
        }
    });
    OK(cudaGraphAddDependencies(graph, nodes + 1, nodes, 1));
    size_t count;
    OK(cudaGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count));
    EXPECT(count, 1);
    EXPECT(run(graph, number), 21);
}

// Launch routes and limits, and what the device and its kernels say about themselves.
#include <sched.h>

#include "cases.h"

// The runtime has the old launch calls, though CUDA 13's header no longer declares them.
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t, cudaStream_t);
extern "C" cudaError_t cudaSetupArgument(const void *, size_t, size_t);
extern "C" cudaError_t cudaLaunch(const void *);

// These have a header of their own, which NVIDIA's runtime package lacks.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

struct alignas(16) Wide {
    short values[9];
};

__global__ void mix(char small, double *sum, Wide wide, float factor)
{
    atomicAdd(sum, (small + wide.values[8]) * factor);
}

__global__ void __launch_bounds__(64) bounded()
{
}

__global__ void reverse_through_shared(int *result, int count)
{
    __shared__ int fixed[256];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = threadIdx.x;
    dynamic[count - 1 - threadIdx.x] = 1000;
    __syncthreads();
    result[threadIdx.x] = fixed[255 - threadIdx.x] + dynamic[count - 256 + threadIdx.x];
}

CASE(every_route_passes_the_arguments)
{
    char small = 3;
    double *sum = device_array<double>();
    Wide wide = {{0, 0, 0, 0, 0, 0, 0, 0, 7}};
    float factor = 2;
    void *arguments[] = {&small, &sum, &wide, &factor};
    const dim3 grid(2, 1, 3), block(5, 2);
    const int each = 60 * 20;

    mix<<<grid, block>>>(small, sum, wide, factor);
    EXPECT(fetch(sum), each);

    OK(cudaLaunchKernel(mix, grid, block, arguments));
    EXPECT(fetch(sum), 2 * each);

    cudaLaunchAttribute hint = {cudaLaunchAttributePriority};
    cudaLaunchConfig_t launch = {grid, block, 0, nullptr, &hint, 1};
    OK(cudaLaunchKernelEx(&launch, mix, small, sum, wide, factor));
    EXPECT(fetch(sum), 3 * each);

    cudaKernel_t handle;
    OK(cudaGetKernel(&handle, mix));
    OK(cudaLaunchKernel((const void *)handle, grid, block, arguments, 0, nullptr));
    EXPECT(fetch(sum), 4 * each);

    OK(cudaConfigureCall(grid, block, 0, nullptr));
    for (size_t i = 0; i < 4; i++) {
        size_t offset = 0, size = 0;
        OK(cudaFuncGetParamInfo((const void *)mix, i, &offset, &size));
        OK(cudaSetupArgument(arguments[i], size, offset));
    }
    OK(cudaLaunch((const void *)mix));
    EXPECT(fetch(sum), 5 * each);
    EXPECT(cudaLaunch((const void *)mix), cudaErrorMissingConfiguration);
}

CASE(launches_nest)
{
    double *sum = device_array<double>();
    mix<<<1, 10>>>((mix<<<1, 1>>>(1, sum, {}, 1), 100), sum, {}, 1);
    EXPECT(fetch(sum), 1001);
}

CASE(a_bad_launch_is_not_sticky)
{
    const dim3 bad[][2] = {{0, 1},          {1, 0},          {1, 1025},     {1, {32, 33}},
                           {1, {1, 1, 65}}, {{1, 65536}, 1}, {1U << 31, 1}, {1, {65536, 65536}}};
    for (auto &shape : bad) {
        bounded<<<shape[0], shape[1]>>>();
        EXPECT(cudaPeekAtLastError(), cudaErrorInvalidConfiguration);
        OK(cudaDeviceSynchronize());
        EXPECT(cudaGetLastError(), cudaErrorInvalidConfiguration);
        OK(cudaGetLastError());
    }
    EXPECT(cudaLaunchKernel(bounded, 1, 65, nullptr), cudaErrorInvalidValue);
    EXPECT(cudaLaunchKernel(mix, 1, 1, nullptr), cudaErrorInvalidValue);
    EXPECT(cudaLaunchKernel(puts, 1, 1, nullptr), cudaErrorInvalidDeviceFunction);
    EXPECT(cudaLaunchKernel(bounded, 1, 1, nullptr, 0, cudaStream_t(1234)),
           cudaErrorInvalidResourceHandle);
    OK(cudaLaunchKernel(bounded, 1, 64, nullptr));
    OK(cudaDeviceSynchronize());
}

CASE(large_shared_memory_is_opt_in)
{
    const int size = 160 << 10;
    const auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
    int *result = device_array(256);
    reverse_through_shared<<<1, 256, size>>>(result, size / 4);
    EXPECT(cudaGetLastError(), cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(reverse_through_shared, limit, size));
    reverse_through_shared<<<1, 256, size>>>(result, size / 4);
    OK(cudaGetLastError());
    EXPECT(fetch(result + 5), 1250);
    EXPECT(cudaFuncSetAttribute(reverse_through_shared, limit, 163 << 10), cudaErrorInvalidValue);
}

static int occupancy(int threads, size_t shared_size)
{
    int blocks = -1;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse_through_shared, threads,
                                                     shared_size));
    return blocks;
}

CASE(kernel_attributes)
{
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, reverse_through_shared));
    EXPECT(attributes.sharedSizeBytes, 1024);
    EXPECT(attributes.maxDynamicSharedSizeBytes, 47 << 10);
    EXPECT(attributes.ptxVersion, 80);
    OK(cudaFuncGetAttributes(&attributes, bounded));
    EXPECT(attributes.maxThreadsPerBlock, 64);
    OK(cudaFuncSetCacheConfig(bounded, cudaFuncCachePreferL1));

    EXPECT(occupancy(32, 0), 32);
    EXPECT(occupancy(257, 0), 7);
    EXPECT(occupancy(32, 39 << 10), 4);
    int grid = 0, block = 0;
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
    EXPECT(block, 64);
}

static int attribute(cudaDeviceAttr which)
{
    int value = -1;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

CASE(the_device)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    EXPECT(sched_setaffinity(0, sizeof one, &one), 0);

    int number = 0;
    OK(cudaGetDeviceCount(&number));
    EXPECT(number, 1);
    EXPECT(cudaSetDevice(1), cudaErrorInvalidDevice);
    OK(cudaRuntimeGetVersion(&number));
    EXPECT(number, 13000);
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    CHECK(strstr(properties.name, getenv("CROSSWARP_DEVICE")));
    EXPECT(properties.major * 10 + properties.minor, 80);
    EXPECT(properties.multiProcessorCount, 1);
    EXPECT(attribute(cudaDevAttrMultiProcessorCount), 1);
    EXPECT(attribute(cudaDevAttrWarpSize), 32);
    EXPECT(attribute(cudaDevAttrMaxBlockDimZ), 64);
    EXPECT(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin), 163 << 10);
    EXPECT(cudaDeviceGetAttribute(&number, cudaDevAttrMax, 0), cudaErrorInvalidValue);

    size_t limit = 0;
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    EXPECT(limit, 4096);
    EXPECT(cudaDeviceGetLimit(&limit, cudaLimit(7)), cudaErrorUnsupportedLimit);
    OK(cudaProfilerStart());
    OK(cudaProfilerStop());
}

CASE(error_names)
{
    EXPECT(strcmp(cudaGetErrorName(cudaErrorIllegalAddress), "cudaErrorIllegalAddress"), 0);
    EXPECT(strcmp(cudaGetErrorString(cudaSuccess), "no error"), 0);
    EXPECT(strcmp(cudaGetErrorString(cudaError_t(4321)), "unrecognized error code"), 0);
}

SCENARIO(missing_function)
{
    cudaIpcMemHandle_t handle;
    EXPECT(cudaIpcGetMemHandle(&handle, nullptr), cudaErrorNotSupported);
    EXPECT(cudaIpcGetMemHandle(&handle, nullptr), cudaErrorNotSupported);
    EXPECT(cudaGetLastError(), cudaErrorNotSupported);
    OK(cudaDeviceSynchronize());
}

SCENARIO(unknown_device)
{
    int count = -1;
    void *pointer;
    EXPECT(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    EXPECT(count, 0);
    EXPECT(cudaMalloc(&pointer, 4), cudaErrorNoDevice);
    EXPECT(cudaLaunchKernel(bounded, 1, 1, nullptr), cudaErrorNoDevice);
}

__global__ void count_threads(int *total)
{
    atomicAdd(total, 1);
}

CASE(extended_launch_in_a_hand_made_graph)
{
    OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    unsigned flags;
    OK(cudaGetDeviceFlags(&flags));
    EXPECT(flags & cudaDeviceScheduleMask, cudaDeviceScheduleBlockingSync);
    int blocks;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, count_threads, 96, 0,
                                                              cudaOccupancyDefault));
    CHECK(blocks >= 1 && blocks <= 2048 / 96);

    int *total, copied = 0;
    OK(cudaMallocManaged(&total, sizeof *total));
    *total = 0;
    OK(cudaStreamAttachMemAsync(cudaStreamPerThread, total, 0, cudaMemAttachSingle));
    cudaLaunchConfig_t configuration = {dim3(3, 2), dim3(96), 0, cudaStreamPerThread};
    void *arguments[] = {&total};
    OK(cudaLaunchKernelExC(&configuration, (void *)count_threads, arguments));

    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(total, 4, 4, 1);
    copy.dstPtr = make_cudaPitchedPtr(&copied, 4, 4, 1);
    copy.extent = make_cudaExtent(4, 1, 1);
    copy.kind = cudaMemcpyDefault;
    cudaGraph_t graph;
    cudaGraphNode_t node, listed[2];
    cudaGraphExec_t executable;
    size_t count = 2;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
    OK(cudaGraphGetNodes(graph, listed, &count));
    CHECK(count == 1 && listed[0] == node && !listed[1]);
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, cudaStreamPerThread));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    EXPECT(copied, 3 * 2 * 96);
}

CASE(image_objects_end_when_destroyed)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray}, found;
    OK(cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore));
    cudaTextureDesc sampler = {};
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    OK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    OK(cudaCreateSurfaceObject(&surface, &resource));
    OK(cudaDestroyTextureObject(texture));
    EXPECT(cudaGetTextureObjectResourceDesc(&found, texture), cudaErrorInvalidValue);
    OK(cudaGetSurfaceObjectResourceDesc(&found, surface));
    OK(cudaDestroySurfaceObject(surface));
    EXPECT(cudaGetSurfaceObjectResourceDesc(&found, surface), cudaErrorInvalidValue);
}

// Stream capture, and the kernels that a graph fuses.
#include "graphs.h"

#include <thread>

cudaEvent_t record(cudaStream_t stream)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, stream));
    return event;
}

CASE(a_capture_forks_and_joins)
{
    int *number = device_array(), result = 0;
    cudaStream_t side = new_stream();
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        append<<<1, 1, 0, stream>>>(number, 1);
        OK(cudaStreamWaitEvent(side, record(stream)));
        append<<<1, 1, 0, side>>>(number, 2);
        OK(cudaLaunchHostFunc(stream, [](void *) {}, nullptr));
        OK(cudaStreamWaitEvent(stream, record(side)));
        cudaStreamCaptureStatus status;
        const cudaGraphNode_t *frontier;
        size_t count;
        OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &frontier, nullptr, &count));
        CHECK(status == cudaStreamCaptureStatusActive && count == 2);
        OK(cudaMemcpyAsync(&result, number, sizeof result, cudaMemcpyDeviceToHost, stream));
    });
    EXPECT(fetch(number), 0);
    size_t count;
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    EXPECT(count, 4);
    EXPECT(run(graph, number), 12);
    EXPECT(result, 12);
    OK(cudaStreamSynchronize(side));
}

CASE(dependencies_can_be_replaced)
{
    int *number = device_array();
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        append<<<1, 1, 0, stream>>>(number, 1);
        OK(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0,
                                               cudaStreamSetCaptureDependencies));
        append<<<1, 1, 0, stream>>>(number, 1);
    });
    size_t count;
    OK(cudaGraphGetRootNodes(graph, nullptr, &count));
    EXPECT(count, 2);
}

CASE(ordered_allocations_become_nodes)
{
    int *number = device_array();
    cudaGraphExec_t executable = instantiate(capture([&](cudaStream_t stream) {
        int *scratch;
        OK(cudaMallocAsync(&scratch, 4, stream));
        OK(cudaMemsetAsync(scratch, 0, 4, stream));
        append<<<1, 1, 0, stream>>>(scratch, 6);
        OK(cudaMemcpyAsync(number, scratch, 4, cudaMemcpyDefault, stream));
        OK(cudaFreeAsync(scratch, stream));
    }));
    EXPECT(run(executable, number), 6);
    EXPECT(run(executable, number), 6);
}

template <class Mistake>
void expect_failure(cudaError_t error, Mistake mistake,
                    cudaError_t at_end = cudaErrorStreamCaptureInvalidated)
{
    cudaStream_t stream = new_stream(cudaStreamDefault);
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT(mistake(stream), error);
    EXPECT(cudaStreamEndCapture(stream, &graph), at_end);
    CHECK(graph == nullptr);
    OK(cudaStreamSynchronize(stream));
}

CASE(mistakes_invalidate_a_capture)
{
    int *number = device_array();
    EXPECT(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal),
           cudaErrorStreamCaptureUnsupported);
    expect_failure(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize);
    expect_failure(cudaErrorStreamCaptureUnsupported, [](auto) { return cudaDeviceSynchronize(); });
    expect_failure(cudaErrorStreamCaptureUnsupported, [&](auto) { return cudaFree(number); });
    expect_failure(cudaErrorStreamCaptureImplicit, [&](auto) { return cudaMemset(number, 0, 4); });
    expect_failure(cudaErrorCapturedEvent,
                   [](auto stream) { return cudaEventQuery(record(stream)); });
    expect_failure(
        cudaSuccess,
        [&](auto stream) {
            cudaStream_t side = new_stream();
            OK(cudaStreamWaitEvent(side, record(stream)));
            return cudaMemsetAsync(number, 0, 4, side);
        },
        cudaErrorStreamCaptureUnjoined);
}

CASE(the_mode_decides_who_may_allocate)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    void *memory;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    std::thread([&] { OK(cudaMalloc(&memory, 4)); }).join();
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    OK(cudaMalloc(&memory, 4));
    OK(cudaStreamEndCapture(stream, &graph));
}

// Fusion. Each graph must give what its kernels give one after another.

constexpr int THREADS = 128, BLOCKS = 1024, COUNT = THREADS * BLOCKS - 5;

__global__ void step(unsigned *to, const unsigned *from, int shift, long long *times)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < COUNT; i += THREADS * gridDim.x) {
        to[i] = from[i + shift] * 3 + i;
    }
    if (threadIdx.x == 0) {
        times[blockIdx.x] = clock64();
    }
}

// Returns whether the second kernel began before the first had ended.
bool check_pair(int target, int shift)
{
    constexpr int SIZE = 3 * THREADS * BLOCKS;
    unsigned *values = pinned_array<unsigned>(SIZE);
    long long *times = pinned_array<long long>(2 * BLOCKS);
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        step<<<BLOCKS, THREADS, 0, stream>>>(values, values, 0, times);
        step<<<BLOCKS, THREADS, 0, stream>>>(values + target, values, shift, times + BLOCKS);
    });
    OK(cudaGraphLaunch(instantiate(graph), 0));
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < COUNT; i++) {
        EXPECT(values[target + i], (i + shift < COUNT ? i + shift : 0) * 3 + i);
    }
    return *std::min_element(times + BLOCKS, times + 2 * BLOCKS) <
           *std::max_element(times, times + BLOCKS);
}

CASE(kernels_that_keep_to_their_blocks_are_fused)
{
    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    bool fuses = strcmp(device.name, "Crosswarp cpu") == 0;
    EXPECT(check_pair(0, 0), fuses);
    EXPECT(check_pair(THREADS * BLOCKS, 0), fuses);
}

CASE(kernels_that_read_other_blocks_are_not)
{
    CHECK(!check_pair(2 * THREADS * BLOCKS, 1));
    CHECK(!check_pair(2 * THREADS * BLOCKS, COUNT / 2));
}

// The first turn stays in the block, and the second does not.
__global__ void reverse_in_a_loop(unsigned *to, const unsigned *from, int turns)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    unsigned sum = 0;
    for (int place = i; turns-- > 0; place = COUNT - 1 - place) {
        sum += i < COUNT ? from[place] : 0;
    }
    to[i] = sum;
}

CASE(nor_are_those_whose_loops_lead_there)
{
    unsigned *values = pinned_array<unsigned>(2 * THREADS * BLOCKS),
             *sums = values + THREADS * BLOCKS;
    long long *times = device_array<long long>(BLOCKS);
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        step<<<BLOCKS, THREADS, 0, stream>>>(values, values, 0, times);
        reverse_in_a_loop<<<BLOCKS, THREADS, 0, stream>>>(sums, values, 2);
    });
    OK(cudaGraphLaunch(instantiate(graph), 0));
    OK(cudaDeviceSynchronize());
    EXPECT(std::count(sums, sums + COUNT, COUNT - 1), COUNT);
}

__global__ void trap_at_end(unsigned *values)
{
    if (values[blockIdx.x * THREADS + threadIdx.x] == COUNT - 1) {
        __trap();
    }
}

SCENARIO(fused_fault)
{
    unsigned *values = device_array<unsigned>(THREADS * BLOCKS);
    long long *times = device_array<long long>(BLOCKS);
    cudaGraph_t graph = capture([&](cudaStream_t stream) {
        step<<<BLOCKS, THREADS, 0, stream>>>(values, values, 0, times);
        trap_at_end<<<BLOCKS, THREADS, 0, stream>>>(values);
        step<<<BLOCKS, THREADS, 0, stream>>>(values, values, 0, times);
    });
    OK(cudaGraphLaunch(instantiate(graph), 0));
    EXPECT(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
}

/* Dynamic parallelism. It is built with -rdc=true. */
#include "harness/cases.cuh"

/* Each launch splits its range in two, until a thread has one element. */
__global__ void number_range(int *out, int begin, int end, int depth)
{
    int middle = (begin + end) / 2;
    if (end - begin == 1) {
        out[begin] = begin * 100 + depth;
        return;
    }
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    number_range<<<1, 1, 0, stream>>>(out, begin, middle, depth + 1);
    number_range<<<1, 1, 0, cudaStreamFireAndForget>>>(out, middle, end, depth + 1);
    cudaStreamDestroy(stream);
}

CASE(launches_nest)
{
    Buffer<int> out(64);
    number_range<<<1, 1>>>(out, 0, 64, 0);
    finish();
    EXPECT_EACH(64, out[i], i * 100 + 6);
}

struct Step {
    char scale;
    double term;
};

__global__ void transform(int *values, Step step)
{
    extern __shared__ int staged[];
    staged[threadIdx.x] = values[thread_in_grid()];
    values[thread_in_grid()] = staged[threadIdx.x] * step.scale + int(step.term);
}

__global__ void transform_rows(int *values)
{
    int *row = values + thread_in_grid() * 40;
    row[0] = 7;
    transform<<<2, 20, 80, cudaStreamTailLaunch>>>(row, {10, 0});
    transform<<<2, 20, 80>>>(row, {2, 1});
    transform<<<2, 20, 80>>>(row, {3, double(thread_in_grid())});
}

CASE(children_keep_their_order_and_a_tail_comes_last)
{
    Buffer<int> values(70 * 40);
    transform_rows<<<2, 35>>>(values);
    finish();
    EXPECT_EACH(70 * 40, values[i], ((i % 40 ? 1 : 15) * 3 + i / 40) * 10);
}

__global__ void call_the_runtime(int *results, char *bytes)
{
    transform<<<1, threadIdx.x ? 4000 : 1, 4>>>(results + 8, {1, 5});
    results[threadIdx.x] = cudaGetLastError();
    results[2 + threadIdx.x] = cudaPeekAtLastError();
    if (threadIdx.x == 0) {
        int warp_size = 0;
        cudaDeviceGetAttribute(&warp_size, cudaDevAttrWarpSize, 0);
        results[4] = warp_size;
        results[5] = cudaGetErrorName(cudaErrorInvalidValue)[9];
        cudaMemsetAsync(bytes, 3, 4);
        cudaMemcpyAsync(bytes + 8, bytes + 2, 4, cudaMemcpyDeviceToDevice);
    }
}

CASE(each_thread_has_its_own_last_error)
{
    Buffer<int> results(9);
    Buffer<char> bytes(12);
    call_the_runtime<<<1, 2>>>(results, bytes);
    finish();
    const int expected[] = {
        cudaSuccess, cudaErrorInvalidConfiguration, cudaSuccess, cudaSuccess, 32, 'I', 0, 0, 5};
    EXPECT_EACH(9, results[i], expected[i]);
    EXPECT_EACH(12, bytes[i], i < 4 || i == 8 || i == 9 ? 3 : 0);
}

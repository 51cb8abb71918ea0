// A little of everything that the runtime does. It prints the right answer or the first error.
#include <cstdio>
#include <unistd.h>

#define TRY(call)                               \
    if (cudaError_t error = (call)) {           \
        fputs(cudaGetErrorName(error), stderr); \
        return 3;                               \
    }

__device__ int offset = 5;

__device__ int triangle(int n)
{
    return n < 2 ? n : triangle(n - 1) + triangle(n % 2) - n % 2 + n;
}

__global__ void add_reversed(int *x)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = triangle(threadIdx.x % 4) + offset;
    __syncthreads();
    atomicAdd(x, __shfl_xor_sync(~0U, tile[63 - threadIdx.x], 1));
}

int main()
{
    int *x, answer;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    TRY(cudaStreamCreate(&stream));
    TRY(cudaEventCreate(&event));
    TRY(cudaMallocAsync(&x, 2 << 20, stream));
    TRY(cudaMemsetAsync(x, 0, sizeof *x, stream));
    TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add_reversed<<<2, 64, 0, stream>>>(x);
    TRY(cudaGetLastError());
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaGraphInstantiate(&executable, graph));
    TRY(cudaGraphLaunch(executable, stream));
    TRY(cudaEventRecord(event, stream));
    TRY(cudaStreamWaitEvent(0, event));
    add_reversed<<<1, 64>>>(x);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(&answer, x, sizeof answer, cudaMemcpyDeviceToHost));
    TRY(cudaFree(x));
    TRY(cudaDeviceReset());
    char text[16];
    return write(1, text, snprintf(text, sizeof text, "%d\n", answer)) < 0;
}

#include "planted.cuh"

// finds bad-copy
CASE(copy_too_long)
{
    std::vector<double> host(64);
    Buffer<float> device(bug ? 64 : 128);
    cudaMemcpy(device, host.data(), 64 * sizeof(double), cudaMemcpyHostToDevice); // here
}

// finds bad-copy
CASE(copy_the_wrong_way)
{
    int host[4];
    Buffer<int> device(4);
    cudaMemcpyKind kind = bug ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    cudaMemcpy(host, device, sizeof host, kind); // here
}

// finds bad-copy
CASE(memset_from_the_middle)
{
    Buffer<int> device(64);
    cudaMemset(device + 32, 0, (bug ? 64 : 32) * sizeof(int)); // here
}

// finds bad-copy
__constant__ float filter[9];
CASE(symbol_too_small)
{
    float host[25] = {};
    cudaMemcpyToSymbol(filter, host, bug ? sizeof host : sizeof filter); // here
}

// finds bad-copy
CASE(copy_onto_itself)
{
    Buffer<int> x(64);
    cudaMemcpy(x + (bug ? 1 : 32), x, 32 * sizeof(int), cudaMemcpyDeviceToDevice); // here
}

// finds after-free
CASE(copy_after_free)
{
    int host[4] = {}, *device = nullptr;
    cudaMalloc(&device, sizeof host);
    cudaFree(bug ? device : nullptr);                              // here
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice); // here
    cudaFree(bug ? nullptr : device);
}

// finds bad-free
CASE(double_free)
{
    int *x = nullptr;
    cudaMalloc(&x, 16);
    cudaFree(x);                 // here
    cudaFree(bug ? x : nullptr); // here
}

// finds bad-free
CASE(free_of_the_middle)
{
    Buffer<int> x(16);
    cudaFree(bug ? x + 4 : nullptr); // here
}

// finds bad-free
CASE(free_by_the_wrong_call)
{
    int *pinned = nullptr;
    cudaMallocHost(&pinned, 16);
    cudaFree(bug ? pinned : nullptr); // here
    cudaFreeHost(pinned);
}

// finds bad-free
__global__ void all_free(int freers)
{
    __shared__ void *scratch;
    if (threadIdx.x == 0) {
        scratch = malloc(64);
    }
    __syncthreads();
    if (threadIdx.x < freers) {
        free(scratch); // here
    }
}
CASE(every_thread_frees)
{
    all_free<<<1, 4>>>(bug ? 4 : 1);
}

// finds leak
CASE(leak_in_a_loop)
{
    int *x = nullptr;
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&x, 1000); // here
        cudaFree(bug && i < 2 ? nullptr : x);
    }
}

// finds leak
CASE(leak_before_a_reset)
{
    int *x = nullptr;
    cudaMallocManaged(&x, 1000); // here
    cudaFree(bug ? nullptr : x);
    cudaDeviceReset();
}

// finds leak
template <bool bug> __global__ void keep_node(void **out)
{
    *out = malloc(24); // here
    free(bug ? nullptr : *out);
}
CASE(leak_on_the_heap)
{
    Buffer<long> out(1);
    keep_node<bug><<<1, 1>>>((void **)out.data);
}

// For package.test.mjs.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

__device__ int own_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    if (int i = own_index(); i < n) {
        y[i] = a * x[i] + y[i];
    }
}

__global__ void store_twice(int *first, int *second)
{
    *first = 1;
    *second = 2;
    first[1] = *first;
}

__global__ void number_threads(unsigned *out)
{
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned i =
        ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[i] += i;
}

struct Pair {
    short small;
    const int *pointer;
};

__global__ void echo(char a, bool b, short c, long long d, double e, Pair f, int *none, double *out)
{
    double values[] = {double(a), double(b),       double(c),          double(d),
                       e,         double(f.small), double(*f.pointer), double(!none)};
    memcpy(out, values, sizeof values);
}

// Its names are all taken in WGSL.
namespace sums
{
template <class T> __global__ void loop(const T *heap, T *fn, int array)
{
    extern __shared__ float report[];
    if (threadIdx.x >= array) {
        return;
    }
    report[threadIdx.x] = heap[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 32) {
        float sum = report[threadIdx.x] + report[array - 1 - threadIdx.x];
        for (int step = 16; step; step /= 2) {
            sum += __shfl_xor_sync(~0u, sum, step);
        }
        atomicAdd(fn, T(sum));
    }
}
template __global__ void loop<float>(const float *, float *, int);
template __global__ void loop<double>(const double *, double *, int);
} // namespace sums

__global__ void overloaded(int *out)
{
    *out = 1;
}

__global__ void overloaded(float *out)
{
    *out = 2;
}

__constant__ int weights[4] = {1, 2, 3};
__device__ int total = 100;
__device__ int *total_address = &total;

__global__ void weigh()
{
    atomicAdd(total_address, weights[threadIdx.x]);
}

__global__ void greet(const char *name, double number)
{
    printf("%s, %.2f é %d\n", name, number, threadIdx.x);
}

__global__ void insist(int limit)
{
    assert(threadIdx.x < limit);
    if (limit == 99) {
        __trap();
    }
}

__global__ void use_malloc(int *out)
{
    int *volatile own = (int *)malloc(64);
    *own = own_index();
    atomicAdd(out, *own);
    free(own);
}

__global__ void pass_on(int *cells)
{
    cells[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    cells[gridDim.x + blockIdx.x] = cells[(blockIdx.x + 1) % gridDim.x];
}

__global__ void sample(cudaTextureObject_t image, const float2 *places, float4 *out)
{
    out[threadIdx.x] = tex2D<float4>(image, places[threadIdx.x].x, places[threadIdx.x].y);
}

__global__ void sample_volume(cudaTextureObject_t volume, float *out)
{
    out[threadIdx.x] = tex3D<float>(volume, threadIdx.x % 2, threadIdx.x / 2 % 2, threadIdx.x / 4);
}

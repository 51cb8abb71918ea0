#include "library.cuh"

__device__ int library_counter = 100;
__constant__ int library_table[4] = {2, 3, 5, 7};

/* main.cu has private things of the same names. */
static __device__ int private_value = 1000;

static __device__ __noinline__ int private_function(int value)
{
    return value + private_value;
}

__device__ int (*library_function)(int) = private_function;

__device__ int library_scale(int value)
{
    return main_offset(value) * library_table[value % 4];
}

__device__ int library_reverse(int value)
{
    __shared__ int cells[64];
    cells[threadIdx.x] = value;
    __syncthreads();
    return cells[blockDim.x - 1 - threadIdx.x];
}

__global__ void library_kernel(int *out)
{
    out[0] = library_counter;
    out[1] = next_number<int>();
    out[2] = private_value++;
}

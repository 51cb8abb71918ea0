/* What library.cu offers to main.cu. */
#pragma once

extern __device__ int library_counter;
extern __constant__ int library_table[4];
extern __device__ int (*library_function)(int);

__device__ int library_scale(int value);
__device__ int library_reverse(int value);
__global__ void library_kernel(int *out);

/* main.cu defines this for the library. */
__device__ int main_offset(int value);

/* Both files define this, and the copies must become one. */
template <class T> __device__ __noinline__ T next_number()
{
    static T number;
    return ++number;
}

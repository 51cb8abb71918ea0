// Builds with nvcc, and with clang and our own header. It prints the sum of 3 i + 1 for i below
// 1000.
#include <cuda_runtime.h>
#include <stdio.h>

__constant__ int factor;

__global__ void saxpy(char offset, int *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        values[i] = factor * values[i] + offset;
    }
}

extern "C" int sum_on_device()
{
    const int count = 1000, three = 3;
    int values[count], *on_device = nullptr, sum = 0;
    for (int i = 0; i < count; i++) {
        values[i] = i;
    }
    cudaMalloc(&on_device, sizeof values);
    cudaMemcpyToSymbol(factor, &three, sizeof three);
    cudaMemcpy(on_device, values, sizeof values, cudaMemcpyHostToDevice);
    saxpy<<<8, 128>>>(1, on_device, count);
    cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    for (int value : values) {
        sum += value;
    }
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? sum : -error;
}

int main()
{
    printf("%d\n", sum_on_device());
}

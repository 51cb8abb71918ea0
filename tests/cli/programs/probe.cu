// Prints what a kernel computed and then its own arguments. It exits with $PROBE_STATUS.
#include <cstdio>
#include <cstdlib>

struct Pair {
    char tag;
    double value;
};

__constant__ int weights[3] = {1, 2, 3};

__global__ void weigh(int *total, short offset, Pair pair)
{
    __shared__ int staged[24];
    staged[threadIdx.x] = threadIdx.x * weights[threadIdx.x % 3] + offset;
    __syncthreads();
    atomicAdd(total, staged[23 - threadIdx.x] * (int)pair.value);
}

int main(int argc, char **argv)
{
    int *total;
    cudaError_t error = cudaMallocManaged(&total, sizeof *total);
    if (error == cudaSuccess) {
        *total = 0;
        weigh<<<2, 24>>>(total, 5, {'p', 3.0});
        error = cudaGetLastError();
    }
    if (error != cudaSuccess || (error = cudaDeviceSynchronize()) != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorName(error));
        return 99;
    }
    printf("%d\n", *total);
    for (int i = 1; i < argc; i++) {
        printf("[%s]\n", argv[i]);
    }
    const char *status = getenv("PROBE_STATUS");
    return status ? atoi(status) : 0;
}

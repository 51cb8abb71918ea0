// The first CUDA program: crosswarp run examples/vector_add.cu
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void add(const float *a, const float *b, float *sum, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        sum[i] = a[i] + b[i];
    }
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

int main()
{
    const int count = 100000;
    const int block = 256;
    const size_t size = count * sizeof(float);
    std::vector<float> a(count), b(count), sum(count);
    for (int i = 0; i < count; i++) {
        a[i] = 0.5f * i;
        b[i] = 1.0f / (i + 1);
    }

    float *device_a, *device_b, *device_sum;
    check(cudaMalloc(&device_a, size));
    check(cudaMalloc(&device_b, size));
    check(cudaMalloc(&device_sum, size));
    check(cudaMemcpy(device_a, a.data(), size, cudaMemcpyHostToDevice));
    check(cudaMemcpy(device_b, b.data(), size, cudaMemcpyHostToDevice));
    add<<<(count + block - 1) / block, block>>>(device_a, device_b, device_sum, count);
    check(cudaGetLastError());
    check(cudaMemcpy(sum.data(), device_sum, size, cudaMemcpyDeviceToHost));
    check(cudaFree(device_a));
    check(cudaFree(device_b));
    check(cudaFree(device_sum));

    int right = 0;
    for (int i = 0; i < count; i++) {
        right += sum[i] == a[i] + b[i];
    }
    printf("%d of %d sums are right\n", right, count);
    return right == count ? EXIT_SUCCESS : EXIT_FAILURE;
}

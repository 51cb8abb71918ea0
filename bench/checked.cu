// Kernels for the speed of the vm and of `crosswarp check`. Each has one loop, so that checks.py
// can count its PTX instructions. It prints the seconds of one launch, and how often the loop ran.
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

constexpr int SIDE = 192, TILE = 16, THREADS = SIDE * SIDE;

extern "C" __global__ void arithmetic(const float *a, const float *b, float *out, int side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = a[i], y = b[i];
    unsigned hash = i;
#pragma unroll 1
    for (int k = 0; k < side; k++) {
        float next = 0.25f * (x * x - y * y) + 0.1f;
        y = 0.5f * x * y + 0.2f;
        x = next;
        hash = (hash ^ hash >> 15) * 0x2c1b3c6d + k;
    }
    out[i] = x + y + hash;
}

extern "C" __global__ void global_loads(const float *a, const float *b, float *out, int side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int row = i / side, column = i % side;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < side; k++) {
        sum += a[row * side + k] * b[k * side + column];
    }
    out[i] = sum;
}

extern "C" __global__ void shared_tiles(const float *a, const float *b, float *out, int side)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x % TILE, y = threadIdx.x / TILE;
    int row = blockIdx.x / (side / TILE) * TILE + y, column = blockIdx.x % (side / TILE) * TILE + x;
    float sum = 0;
#pragma unroll 1
    for (int first = 0; first < side; first += TILE) {
        left[y][x] = a[row * side + first + x];
        right[y][x] = b[(first + y) * side + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            sum += left[y][k] * right[k][x];
        }
        __syncthreads();
    }
    out[row * side + column] = sum;
}

extern "C" __global__ void atomics(const float *a, const float *b, float *out, int side)
{
    unsigned hash = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int k = 0; k < side; k++) {
        hash = hash * 0x2c1b3c6d + 1;
        atomicAdd(&out[hash >> 22], 1.0f);
    }
}

__global__ void add(const float *a, const float *b, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}

static int add_vectors()
{
    constexpr int COUNT = 1 << 20;
    std::vector<float> host(COUNT, 1.5f);
    float *vectors[3];
    for (float *&each : vectors) {
        cudaMalloc(&each, COUNT * sizeof(float));
        cudaMemcpy(each, host.data(), COUNT * sizeof(float), cudaMemcpyHostToDevice);
    }
    add<<<COUNT / 256, 256>>>(vectors[0], vectors[1], vectors[2]);
    cudaMemcpy(host.data(), vectors[2], COUNT * sizeof(float), cudaMemcpyDeviceToHost);
    for (float *each : vectors) {
        cudaFree(each);
    }
    return host != std::vector<float>(COUNT, 3.0f);
}

int main(int, char **words)
{
    std::string name = words[1];
    if (name == "vector_add") {
        return add_vectors();
    }
    auto kernel = name == "arithmetic"     ? arithmetic
                  : name == "global_loads" ? global_loads
                  : name == "shared_tiles" ? shared_tiles
                                           : atomics;
    float *memory;
    cudaMalloc(&memory, 3 * THREADS * sizeof(float));
    cudaMemset(memory, 0x3c, 3 * THREADS * sizeof(float));
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    kernel<<<THREADS / 256, 256>>>(memory, memory + THREADS, memory + 2 * THREADS, SIDE);
    cudaError_t error = cudaDeviceSynchronize();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    printf("%g %d\n", time.count(), THREADS * (kernel == shared_tiles ? SIDE / TILE : SIDE));
    return error || cudaFree(memory);
}

#include "planted.cuh"

// finds out-of-bounds
template <bool bug> __global__ void scale(float *x, int n)
{
    int i = global_index();
    if (bug ? i <= n : i < n) {
        x[i] = 2.0f * i; // here
    }
}
CASE(one_past_the_end)
{
    Buffer<float> x(100);
    scale<bug><<<1, 128>>>(x, 100);
}

// finds out-of-bounds
template <bool bug> __global__ void difference(const int *in, int *out)
{
    int i = global_index();
    if (bug || i > 0) {
        out[i] = in[i] - in[i - 1]; // here
    }
}
CASE(one_before_the_start)
{
    Buffer<int> in(64), out(64);
    difference<bug><<<1, 64>>>(in, out);
}

// finds out-of-bounds
__global__ void fill_rows(int *image, int pitch)
{
    image[blockIdx.x * pitch + threadIdx.x] = 1; // here
}
CASE(pitch_in_bytes)
{
    Buffer<int> image(64 * 64), neighbour(1 << 16);
    fill_rows<<<64, 64>>>(image, bug ? 64 * sizeof(int) : 64);
}

// finds out-of-bounds
__global__ void sum_fours(const float4 *in, float *out)
{
    float4 v = in[threadIdx.x]; // here
    out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
CASE(vector_over_the_tail)
{
    Buffer<float> in(bug ? 30 : 32), out(8);
    sum_fours<<<1, 8>>>((float4 *)in.data, out);
}

// finds out-of-bounds
__global__ void set_one(int *out)
{
    *out = 1; // here
}
CASE(host_pointer)
{
    std::vector<int> host(4);
    Buffer<int> device(4);
    set_one<<<1, 1>>>(bug ? host.data() : device.data);
    cudaDeviceSynchronize();
}

// finds out-of-bounds
__global__ void count_into(int *total)
{
    atomicAdd(total, 1); // here
}
CASE(null_pointer)
{
    Zeros total(1);
    count_into<<<1, 32>>>(bug ? nullptr : total.data);
}

// finds out-of-bounds
__device__ int table[64], next_table[64];
__global__ void fill_table()
{
    table[threadIdx.x] = threadIdx.x; // here
    if (threadIdx.x < 64) {
        next_table[threadIdx.x] = 1;
    }
}
CASE(device_variable)
{
    fill_table<<<1, bug ? 65 : 64>>>();
}

// finds out-of-bounds
__constant__ float weights[4] = {1, 2, 3, 4}, biases[4] = {5, 6, 7, 8};
__global__ void weigh(float *out)
{
    out[threadIdx.x] = weights[threadIdx.x] + biases[0]; // here
}
CASE(constant_variable)
{
    Buffer<float> out(8);
    weigh<<<1, bug ? 5 : 4>>>(out);
}

// finds out-of-bounds
template <int size> __global__ void two_tiles(int *out)
{
    __shared__ int first[size], second[64];
    first[threadIdx.x] = threadIdx.x; // here
    second[threadIdx.x] = 2 * threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = first[31 - threadIdx.x % 32] + second[63 - threadIdx.x];
}
CASE(shared_into_its_neighbour)
{
    Buffer<int> out(64);
    two_tiles<bug ? 32 : 64><<<1, 64>>>(out);
}

// finds out-of-bounds
__global__ void stage(float *out)
{
    extern __shared__ float staged[];
    staged[threadIdx.x] = threadIdx.x; // here
    __syncthreads();
    out[threadIdx.x] = staged[threadIdx.x % 16];
}
CASE(dynamic_shared_in_elements)
{
    Buffer<float> out(64);
    stage<<<1, 64, bug ? 64 : 64 * sizeof(float)>>>(out);
}

// finds out-of-bounds
__noinline__ __device__ void put(int *place, int index)
{
    place[index] = index; // here
}
__global__ void put_in_shared(int *out, int last)
{
    __shared__ int tile[8];
    for (int i = 0; i <= last; i++) {
        put(i % 2 && last < 0 ? out : tile, i);
    }
    put(out, 0);
    *out = tile[3];
}
CASE(shared_through_a_generic_pointer)
{
    Buffer<int> out(1);
    put_in_shared<<<1, 1>>>(out, bug ? 8 : 7);
}

// finds out-of-bounds
__global__ void histogram_in_registers(const int *in, int *out, int count)
{
    int bins[8] = {0};
    for (int i = 0; i < count; i++) {
        bins[in[i]]++; // here
    }
    *out = bins[count % 8];
}
CASE(local_array)
{
    Buffer<int> in(16), out(1);
    histogram_in_registers<<<1, 1>>>(in, out, bug ? 9 : 8);
}

// finds misaligned
__global__ void read_pairs(const float *in, float *out, int offset)
{
    float2 pair = *(const float2 *)(in + offset); // here
    *out = pair.x * pair.y;
}
CASE(misaligned_global)
{
    Buffer<float> in(8), out(1);
    read_pairs<<<1, 1>>>(in, out, bug ? 1 : 2);
}

// finds misaligned
__global__ void carve(double *out, int flags)
{
    extern __shared__ char bytes[];
    double *sums = (double *)(bytes + flags);
    sums[threadIdx.x] = threadIdx.x; // here
    __syncthreads();
    out[threadIdx.x] = sums[threadIdx.x ^ 1]; // here
}
CASE(misaligned_shared)
{
    Buffer<double> out(4);
    carve<<<1, 4, 64>>>(out, bug ? 4 : 8);
}

// finds after-free
__global__ void increase(int *x)
{
    x[threadIdx.x] += 1; // here
}
CASE(use_after_free)
{
    int *x = nullptr;
    cudaMalloc(&x, 256);
    cudaMemset(x, 0, 256);
    if (bug) {
        cudaFree(x); // here
    }
    Buffer<int> same_size(64);
    increase<<<1, 64>>>(x);
    if (!bug) {
        cudaFree(x);
    }
}

// finds after-free
template <bool bug> __global__ void use_heap(int *out)
{
    volatile int *node = (int *)malloc(sizeof(int));
    *node = 7;
    *out = *node;
    free((void *)node); // here
    if (bug) {
        *out = *node; // here
    }
}
CASE(heap_after_free)
{
    Buffer<int> out(1);
    use_heap<bug><<<1, 1>>>(out);
}

// finds fault
__global__ void insist(int n)
{
    if (threadIdx.x >= n) {
        __trap(); // here
    }
}
CASE(trap)
{
    insist<<<1, 32>>>(bug ? 31 : 32);
}

// finds fault
__device__ int descend(const int *x, int n)
{
    return n == 0 ? 0 : x[n & 3] ^ (3 * descend(x, n - 2) + descend(x, 0)); // here
}
__global__ void recurse(int *x, int n)
{
    *x = descend(x, n);
}
CASE(endless_recursion)
{
    Buffer<int> x(4);
    recurse<<<1, 1>>>(x, bug ? 5 : 6);
}

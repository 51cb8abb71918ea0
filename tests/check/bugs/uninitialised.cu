#include "planted.cuh"

// finds uninitialised
__global__ void accumulate(float *sum, const float *x)
{
    sum[threadIdx.x] += x[threadIdx.x]; // here
}
CASE(sum_never_cleared)
{
    Buffer<float> sum(32, !bug), x(32);
    accumulate<<<1, 32>>>(sum, x);
}

// finds uninitialised
__global__ void copy(int *out, const int *in)
{
    out[threadIdx.x] = in[threadIdx.x]; // here
}
CASE(last_element_not_sent)
{
    Buffer<int> out(32), in(32, false), staged(32, false);
    cudaMemset(staged, 1, (bug ? 31 : 32) * sizeof(int));
    cudaMemcpy(in, staged, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
    copy<<<1, 32>>>(out, in);
}

// finds uninitialised
template <bool bug> __global__ void count_bins(int *out)
{
    __shared__ int bins[8];
    if (!bug && threadIdx.x < 8) {
        bins[threadIdx.x] = 0;
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x % 8], 1); // here
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 8];
}
CASE(shared_bins_never_cleared)
{
    Buffer<int> out(64);
    count_bins<bug><<<1, 64>>>(out);
}

// finds uninitialised
template <bool bug> __global__ void sum_tile(const float *x, float *out, int n)
{
    __shared__ float tile[64];
    int t = threadIdx.x;
    if (t < n || !bug) {
        tile[t] = t < n ? x[t] : 0;
    }
    for (int half = 32; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) {
            tile[t] += tile[t + half]; // here
        }
    }
    if (t == 0) {
        *out = tile[0];
    }
}
CASE(ragged_tile)
{
    Buffer<float> x(50), out(1);
    sum_tile<bug><<<1, 64>>>(x, out, 50);
}

// finds uninitialised
__global__ void pick(const int *in, int *out, int count)
{
    int kept[16];
    for (int i = 0; i < count; i++) {
        kept[i] = in[i];
    }
    if (kept[in[10]] > 3) { // here
        *out = 1;
    }
}
CASE(local_array_decides)
{
    Buffer<int> in(16), out(1);
    pick<<<1, 1>>>(in, out, bug ? 4 : 16);
}

// finds uninitialised
__global__ void gather(const int *index, const float *in, float *out)
{
    int i = index[threadIdx.x]; // here
    out[threadIdx.x] = in[i];
}
CASE(indices_not_sent)
{
    Buffer<int> index(32, !bug);
    Buffer<float> in(32), out(32);
    gather<<<1, 32>>>(index, in, out);
}

// finds uninitialised
__global__ void show(const int *x)
{
    int value = *x; // here
    printf("%d\n", value);
}
CASE(printed)
{
    Buffer<int> x(1, !bug);
    show<<<1, 1>>>(x);
}

// finds uninitialised
CASE(result_of_no_kernel)
{
    int host[8];
    Buffer<int> result(8, !bug);
    cudaMemcpy(host, result, sizeof host, cudaMemcpyDeviceToHost); // here
}

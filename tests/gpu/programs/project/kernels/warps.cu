#include "warps.cuh"

constexpr unsigned ALL = 0xffffffff;

extern "C" __global__ void across_warps(unsigned *results)
{
    extern __shared__ unsigned partial_sums[];
    unsigned *out = results + threadIdx.x * RESULTS, lane = threadIdx.x % warpSize;
    unsigned x = threadIdx.x * 2654435761u >> 7;
    *out++ = __ballot_sync(ALL, x & 4);
    *out++ = __any_sync(ALL, threadIdx.x == 40) | __all_sync(ALL, threadIdx.x < 70) << 1;
    *out++ = __activemask();
    *out++ = __shfl_sync(ALL, x, 37);
    *out++ = __shfl_sync(ALL, x, x, 8);
    *out++ = __shfl_up_sync(ALL, x, 3);
    *out++ = __shfl_down_sync(ALL, x, 5, 16);
    *out++ = __shfl_xor_sync(ALL, x, 16);
    *out++ = __shfl_xor_sync(ALL, x, 9, 8);
    *out++ = __shfl_down_sync(ALL, (unsigned long long)x << 20, 1) >> 24;
    *out++ = __match_any_sync(ALL, x % 3);
#if __CUDA_ARCH__ >= 800
    *out++ = __reduce_add_sync(ALL, x);
    *out++ = __reduce_min_sync(ALL, int(x << 7));
#endif
    unsigned chosen = __ballot_sync(ALL, lane % 3 == 1);
    if (lane % 3 == 1) {
        out[0] = __ballot_sync(chosen, x & 1);
        out[1] = __shfl_sync(chosen, x, 4);
#if __CUDA_ARCH__ >= 800
        out[2] = __reduce_xor_sync(chosen, x);
#endif
    }
    out += 3;
    // Only one warp takes this, so a wave of 64 is half idle.
    if (threadIdx.x / warpSize == 1) {
        *out = __ballot_sync(ALL, x & 2);
    }
    out++;

    unsigned sum = x;
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(ALL, sum, distance);
    }
    if (lane == 0) {
        partial_sums[threadIdx.x / warpSize] = sum;
    }
    __syncthreads();
    for (int warp = 0; warp < blockDim.x / warpSize; warp++) {
        *out += partial_sums[warp];
    }
}

void run_warps(int threads, unsigned *results, cudaStream_t stream)
{
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    across_warps<<<1, threads, threads / properties.warpSize * sizeof(unsigned), stream>>>(results);
    CHECK(cudaGetLastError());
}

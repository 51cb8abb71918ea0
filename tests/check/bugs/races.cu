#include <cooperative_groups.h>
#include <cuda/atomic>

#include "planted.cuh"

// finds race
template <bool bug> __global__ void reverse(int *x)
{
    __shared__ int tile[128];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = x[threadIdx.x]; // here
    if (!bug) {
        __syncthreads();
    }
    x[threadIdx.x] = tile[127 - threadIdx.x]; // here
}
CASE(barrier_missing_after_a_write)
{
    Buffer<int> x(128);
    reverse<bug><<<1, 128>>>(x);
}

// finds race
template <bool bug> __global__ void sum_tiles(const int *x, int *out, int tiles)
{
    __shared__ int tile[64];
    int sum = 0;
    for (int i = 0; i < tiles; i++) {
        tile[threadIdx.x] = x[i * 64 + threadIdx.x]; // here
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // here
        if (!bug) {
            __syncthreads();
        }
    }
    out[threadIdx.x] = sum;
}
CASE(barrier_missing_before_reuse)
{
    Buffer<int> x(192), out(64);
    sum_tiles<bug><<<1, 64>>>(x, out, 3);
}

// finds race
template <bool bug> __global__ void sum_warp(int *x)
{
    __shared__ int part[32];
    int t = threadIdx.x;
    part[t] = x[t];
    __syncwarp();
    for (int half = 16; half > 0; half /= 2) {
        if (t < half) {
            part[t] += part[t + half]; // here
        }
        if (!bug) {
            __syncwarp();
        }
    }
    x[t] = part[t];
}
CASE(warp_taken_to_be_in_step)
{
    Buffer<int> x(32);
    sum_warp<bug><<<1, 32>>>(x);
}

// finds race
template <bool bug> __global__ void swap_warps(int *x)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = x[threadIdx.x]; // here
    bug ? __syncwarp() : __syncthreads();
    x[threadIdx.x] = tile[threadIdx.x ^ 32]; // here
}
CASE(syncwarp_between_warps)
{
    Buffer<int> x(64);
    swap_warps<bug><<<1, 64>>>(x);
}

// finds race
__global__ void swap_in_tiles(int *x, int distance)
{
    __shared__ int tile[32];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = x[threadIdx.x]; // here
    cooperative_groups::tiled_partition<16>(cooperative_groups::this_thread_block()).sync();
    x[threadIdx.x] = tile[threadIdx.x ^ distance]; // here
}
CASE(beyond_a_half_warp)
{
    Buffer<int> x(32);
    swap_in_tiles<<<1, 32>>>(x, bug ? 16 : 8);
}

// finds race
template <bool bug> __global__ void count(int *total)
{
    if (threadIdx.x == 0) {
        bug ? ++*total : atomicAdd(total, 1); // here
    }
}
CASE(counter_between_blocks)
{
    Zeros total(1);
    count<bug><<<8, 32>>>(total);
}

// finds race
__global__ void smooth(const int *in, int *out, int n)
{
    int i = global_index();
    int next = in[(i + 64) % n]; // here
    __syncthreads();
    out[i] = next + 1; // here
}
CASE(stencil_in_place)
{
    Buffer<int> x(256), y(256);
    smooth<<<4, 64>>>(x, bug ? x.data : y.data, 256);
}

// finds race
template <bool bug> __global__ void clear_and_add(int *total)
{
    if (bug && global_index() == 0) {
        *total = 0; // here
    }
    __syncthreads();
    atomicAdd(total, 1); // here
}
CASE(cleared_by_one_block)
{
    Zeros total(1);
    clear_and_add<bug><<<4, 32>>>(total);
}

// finds race
template <bool bug> __global__ void add_in_scope(int *total)
{
    bug ? atomicAdd_block(total, 1) : atomicAdd(total, 1); // here
}
CASE(atomic_with_a_narrow_scope)
{
    Zeros total(1);
    add_in_scope<bug><<<2, 32>>>(total);
}

// finds race
__global__ void write_winner(int *out, int writers)
{
    if (threadIdx.x < writers) {
        *out = threadIdx.x; // here
    }
}
CASE(two_writers)
{
    Buffer<int> out(1);
    write_winner<<<1, 32>>>(out, bug ? 2 : 1);
}

// finds race
__global__ void mark_bytes(char *bytes, int first)
{
    if (threadIdx.x == 0) {
        *(int *)bytes = 0x01010101; // here
    } else {
        bytes[first + threadIdx.x] = 7; // here
    }
}
CASE(byte_inside_a_word)
{
    Buffer<char> bytes(64);
    mark_bytes<<<1, 32>>>(bytes, bug ? 2 : 3);
}

// finds race
template <int fence> __global__ void last_block_sums(int *parts, unsigned *done, int *out)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = blockIdx.x + 7; // here
        fence == 2 ? __threadfence() : fence == 1 ? __threadfence_block() : void();
        is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) {
        atomicAdd(out, parts[threadIdx.x]); // here
    }
}
template <int fence> void sum_with()
{
    Zeros parts(8), done(1), out(1);
    last_block_sums<fence><<<8, 32>>>(parts, (unsigned *)done.data, out);
}
CASE(fence_missing)
{
    sum_with<bug ? 0 : 2>();
}
CASE(fence_with_a_narrow_scope)
{
    sum_with<bug ? 1 : 2>();
}

// finds race
template <bool bug> __global__ void add_under_lock(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *total += 1; // here
    if (!bug) {
        __threadfence();
    }
    atomicExch(lock, 0);
}
CASE(lock_without_a_fence)
{
    Zeros lock(1), total(1);
    add_under_lock<bug><<<4, 64>>>(lock, total);
}

// finds race
template <bool bug> __global__ void pass_message(int *flag, int *data)
{
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
    if (blockIdx.x == 1) {
        data[0] = 42; // here
        ready.store(1, cuda::memory_order_release);
    } else {
        while (!ready.load(bug ? cuda::memory_order_relaxed : cuda::memory_order_acquire)) {
        }
        data[1] = data[0]; // here
    }
}
CASE(relaxed_for_acquire)
{
    Zeros flag(1), data(2);
    pass_message<bug><<<2, 1>>>(flag, data);
}

// finds race
template <bool bug> __global__ void two_phases(int *x, int *out)
{
    int i = global_index();
    x[i] = i + 1; // here
    bug ? __syncthreads() : cooperative_groups::this_grid().sync();
    out[i] = x[127 - i]; // here
}
CASE(block_barrier_for_a_grid)
{
    Zeros x(128), out(128);
    void *arguments[] = {&x.data, &out.data};
    cudaLaunchCooperativeKernel(two_phases<bug>, 2, 64, arguments);
}

// finds race
template <bool bug> __global__ void produce_and_consume(int *out)
{
    __shared__ int tile[32];
    tile[threadIdx.x % 32] = 0;
    __syncthreads();
    if (threadIdx.x < 32) {
        if (bug) {
            asm volatile("bar.arrive 1, 64;" ::: "memory");
        }
        tile[threadIdx.x] = threadIdx.x + 1; // here
        if (!bug) {
            asm volatile("bar.arrive 1, 64;" ::: "memory");
        }
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[threadIdx.x] = tile[threadIdx.x - 32]; // here
    }
}
CASE(arrival_before_the_write)
{
    Buffer<int> out(64);
    produce_and_consume<bug><<<1, 64>>>(out);
}

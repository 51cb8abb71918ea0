#include "planted.cuh"

// finds barrier
template <bool bug> __global__ void half_wait(int *x)
{
    int value = x[threadIdx.x];
    if (!bug || threadIdx.x < 32) {
        __syncthreads(); // here
    }
    x[threadIdx.x] = value + 1; // here
}
CASE(barrier_under_a_condition)
{
    Buffer<int> x(64);
    half_wait<bug><<<1, 64>>>(x);
}

// finds barrier
__global__ void two_ways(int *x, int split)
{
    if (threadIdx.x < split) {
        x[threadIdx.x] = 1;
        __syncthreads(); // here
        x[threadIdx.x + 64] *= 3;
    } else {
        atomicAdd(&x[threadIdx.x], 2);
        __syncthreads(); // here
        atomicMax(&x[threadIdx.x + 64], 9);
    }
}
CASE(barrier_in_each_branch)
{
    Buffer<int> x(128);
    two_ways<<<1, 64>>>(x, bug ? 32 : 64);
}

// finds barrier
__global__ void uneven_rounds(const int *x, int *out, int n)
{
    int sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        sum += x[i];
        __syncthreads(); // here
    }
    out[threadIdx.x] = sum;
}
CASE(barrier_in_an_uneven_loop)
{
    Buffer<int> x(128), out(64);
    uneven_rounds<<<1, 64>>>(x, out, bug ? 100 : 128);
}

// finds mask
__global__ void broadcast(int *x, unsigned mask)
{
    x[threadIdx.x] = __shfl_sync(mask, x[threadIdx.x], 0); // here
}
CASE(lane_outside_its_mask)
{
    Buffer<int> x(32);
    broadcast<<<1, 32>>>(x, bug ? 0xffff : 0xffffffff);
}

// finds mask
__global__ void some_lanes(int *x, unsigned mask)
{
    int value = x[threadIdx.x];
    if (threadIdx.x < 16) {
        value += __shfl_xor_sync(mask, value, 1); // here
    }
    x[threadIdx.x] = value;
}
CASE(full_mask_in_a_branch)
{
    Buffer<int> x(32);
    some_lanes<<<1, 32>>>(x, bug ? 0xffffffff : 0xffff);
}

// finds mask
template <bool bug> __global__ void sum_lanes(const int *x, int *out, int n)
{
    if (bug && threadIdx.x >= n) {
        return;
    }
    int sum = threadIdx.x < n ? x[threadIdx.x] : 0;
    for (int offset = 16; offset > 0; offset /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, offset); // here
    }
    if (threadIdx.x == 0) {
        *out = sum;
    }
}
CASE(shuffle_from_a_lane_that_left)
{
    Buffer<int> x(20), out(1);
    sum_lanes<bug><<<1, 32>>>(x, out, 20);
}

// finds deadlock
__global__ void shuffle_then_wait(int *x, unsigned mask)
{
    int value = x[threadIdx.x];
    if (threadIdx.x >= 48) {
        value = __shfl_xor_sync(mask, value, 1); // here
    }
    __syncthreads();
    x[threadIdx.x] = value;
}
CASE(shuffle_against_a_barrier)
{
    Buffer<int> x(64);
    shuffle_then_wait<<<1, 64>>>(x, bug ? 0xffffffff : 0xffff0000);
}

// finds deadlock
__global__ void numbered_barriers(int step)
{
    asm volatile("bar.sync %0, 64;" ::"r"(threadIdx.x / 32 * step)); // here
}
CASE(barriers_with_different_numbers)
{
    numbered_barriers<<<1, 64>>>(bug ? 1 : 0);
}

// finds deadlock
template <bool bug> __global__ void take_lock(int *lock)
{
    while (atomicCAS(lock, 0, 1) != 0) { // here
    }
    if (!bug || blockIdx.x != 1) {
        atomicExch(lock, 0);
    }
}
CASE(lock_never_released)
{
    Zeros lock(1);
    take_lock<bug><<<4, 1>>>(lock);
}

// finds deadlock
__global__ void await_flag(volatile int *flag)
{
    while (*flag == 0) { // here
    }
}
__global__ void raise_flag(volatile int *flag)
{
    *flag = 1;
}
CASE(flag_raised_behind_its_waiter)
{
    Zeros flag(1);
    cudaStream_t streams[2];
    cudaStreamCreate(&streams[0]);
    cudaStreamCreate(&streams[1]);
    await_flag<<<1, 32, 0, streams[0]>>>(flag);
    raise_flag<<<1, 1, 0, streams[bug ? 0 : 1]>>>(flag);
}

/* Block barriers, wherever a program may put them (PTX ISA 9.7.13.1). */
#include "../harness/cases.cuh"

#include <initializer_list>

__device__ int block_size()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

/* Hands each thread's value to the thread before it. */
__device__ __forceinline__ unsigned rotate(unsigned value, int threads)
{
    __shared__ unsigned cells[1024];
    cells[thread_in_block()] = value;
    __syncthreads();
    value = cells[(thread_in_block() + 1) % threads];
    __syncthreads();
    return value;
}

__device__ __noinline__ unsigned rotate_in_callee(unsigned value)
{
    return rotate(value, block_size());
}

/* `rotations` says how many times a block should have rotated its threads' numbers. */
void expect_rotations(void kernel(unsigned *), int rotations(int block))
{
    constexpr int BLOCKS = 6;
    for (dim3 shape : {dim3(1), dim3(32), dim3(97), dim3(7, 5, 3), dim3(2, 33), dim3(1024)}) {
        int threads = shape.x * shape.y * shape.z;
        Buffer<unsigned> out(BLOCKS * threads);
        kernel<<<BLOCKS, shape>>>(out);
        finish();
        EXPECT_EACH(BLOCKS * threads, out[i], (i + rotations(i / threads)) % threads);
    }
}

__global__ void rotate_in_conditions(unsigned *out)
{
    unsigned value = thread_in_block();
    if (blockIdx.x % 2) {
        value = rotate(value, block_size());
        if (blockIdx.x > 2) {
            value = rotate(value, block_size());
        }
    } else if (blockIdx.x == 4) {
        value = rotate(rotate(rotate(value, block_size()), block_size()), block_size());
    }
    out[thread_in_grid()] = value;
}

CASE(in_conditions)
{
    expect_rotations(rotate_in_conditions,
                     [](int b) { return b % 2 ? 1 + (b > 2) : 3 * (b == 4); });
}

/* One use passes a device lambda and the other a host lambda. */
#pragma nv_exec_check_disable
template <class Step> HOST_DEVICE void run_nested_loops(int block, Step step)
{
    for (int outer = 0; outer < block; outer++) {
        for (int inner = outer; inner < 2 * block; inner++) {
            if (inner % 3 == 1) {
                continue;
            }
            step();
            if (inner + outer == 7) {
                break;
            }
        }
    }
}

__global__ void rotate_in_loops(unsigned *out)
{
    unsigned value = thread_in_block();
    run_nested_loops(blockIdx.x, [&] { value = rotate(value, block_size()); });
    out[thread_in_grid()] = value;
}

CASE(in_nested_loops)
{
    expect_rotations(rotate_in_loops, [](int block) {
        int count = 0;
        run_nested_loops(block, [&] { count++; });
        return count;
    });
}

/* Every thread loops as often, but by a count that no compiler can prove to be the same. */
__global__ void rotate_by_loaded_count(unsigned *out)
{
    volatile unsigned *own = &out[thread_in_grid()];
    *own = blockIdx.x;
    unsigned value = thread_in_block();
    for (unsigned trip = 0; trip < *own; trip++) {
        value = rotate(value, block_size());
    }
    *own = value;
}

CASE(in_a_loop_that_looks_divergent)
{
    expect_rotations(rotate_by_loaded_count, [](int block) { return block; });
}

__device__ __noinline__ unsigned rotate_recursively(unsigned value, int depth)
{
    return depth == 0 ? value
                      : rotate_in_callee(rotate_recursively(rotate_in_callee(value), depth - 1));
}

__device__ __noinline__ unsigned keep(unsigned value)
{
    return value;
}

__device__ unsigned (*steps[])(unsigned) = {keep, rotate_in_callee};

__global__ void rotate_in_callees(unsigned *out)
{
    out[thread_in_grid()] = rotate_in_callee(rotate_in_callee(thread_in_block()));
}

__global__ void rotate_in_unknown_callees(unsigned *out)
{
    out[thread_in_grid()] =
        steps[blockIdx.x % 2](rotate_recursively(thread_in_block(), blockIdx.x));
}

CASE(in_callees)
{
    expect_rotations(rotate_in_callees, [](int) { return 2; });
}

CASE(in_recursive_and_indirect_callees)
{
    expect_rotations(rotate_in_unknown_callees, [](int block) { return 2 * block + block % 2; });
}

HOST_DEVICE uint32_t keep_state_across_barriers(uint32_t t)
{
    uint32_t array[9] = {};
    uint64_t wide = t;
    double fraction = t;
    bool flag = t % 3;
    for (int trip = 0; trip < 6; trip++) {
        for (uint32_t i = 0; i < (t + trip) % 5; i++) {
            array[(t + i * trip) % 9] += wide >> 29;
            wide = wide * 0x1234567 + i;
            flag = !flag;
        }
#ifdef __CUDA_ARCH__
        __syncthreads();
#endif
        fraction = flag ? fraction / 2 : fraction + 3;
    }
    return array[t % 9] + (wide >> 32) + uint32_t(fraction * 64) + flag;
}

CASE(private_state_survives)
{
    expect_same_as_host<keep_state_across_barriers>();
}

/* Whole warps and parts of warps leave, before the first barrier and between later ones. */
__global__ void leave_early(unsigned *out)
{
    unsigned value = threadIdx.x;
    for (int threads = 100; threadIdx.x < threads; threads -= 19) {
        value = rotate(value, threads);
        out[threadIdx.x] = value;
        if (threads < 19) {
            return;
        }
    }
}

CASE(exited_threads_are_not_awaited)
{
    unsigned expected[160] = {};
    for (int i = 0; i < 100; i++) {
        expected[i] = i;
    }
    for (int threads = 100; threads > 0; threads -= 19) {
        unsigned first = expected[0];
        memmove(expected, expected + 1, (threads - 1) * sizeof(unsigned));
        expected[threads - 1] = first;
    }
    Buffer<unsigned> out(160);
    leave_early<<<1, 160>>>(out);
    finish();
    EXPECT_EACH(160, out[i], expected[i]);
}

__global__ void reduce_predicates(int4 *out)
{
    int t = thread_in_block(), limit = blockIdx.x * 35, trips = 0;
    while (__syncthreads_or(t > trips * 10)) {
        trips++;
    }
    out[thread_in_grid()] = {__syncthreads_count(t < limit), __syncthreads_and(t < limit) != 0,
                             __syncthreads_or(t < limit) != 0, trips};
}

CASE(count_and_or)
{
    Buffer<int4> out(4 * 75);
    reduce_predicates<<<4, dim3(15, 5)>>>(out);
    finish();
    EXPECT_EACH(300, out[i].x, min(i / 75 * 35, 75));
    EXPECT_EACH(300, out[i].y, i / 75 == 3);
    EXPECT_EACH(300, out[i].z, i / 75 > 0);
    EXPECT_EACH(300, out[i].w, 8);
}

__device__ void wait_at(int barrier, int threads)
{
    asm volatile("barrier.sync %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

__device__ void arrive_at(int barrier, int threads)
{
    asm volatile("barrier.arrive %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

/* Warp 2 produces for warp 0, and warp 1 takes no part. */
__global__ void produce_and_consume(int *out)
{
    enum { FULL = 1, EMPTY = 15 };
    __shared__ int cells[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int trip = 0; trip < 10; trip++) {
        if (warp == 2) {
            cells[lane] = trip * 100 + lane;
            arrive_at(FULL, 64);
            wait_at(EMPTY, 64);
        } else if (warp == 0) {
            wait_at(FULL, 64);
            out[trip * 32 + lane] = cells[31 - lane];
            arrive_at(EMPTY, 64);
        }
    }
    __syncthreads();
}

CASE(named_barriers_with_arrive)
{
    Buffer<int> out(320);
    produce_and_consume<<<1, 96>>>(out);
    finish();
    EXPECT_EACH(320, out[i], i / 32 * 100 + 31 - i % 32);
}

/* Each pair of warps has a barrier of its own, and goes round a different number of times. */
__global__ void work_in_teams(int *out, int *counts)
{
    __shared__ int cells[1024];
    int t = threadIdx.x, team = t / 64, value = t;
    for (int trip = 0; trip < team; trip++) {
        cells[t] = value;
        wait_at(team, 64);
        value = cells[team * 64 + (t + 3) % 64];
        wait_at(team, 64);
    }
    out[t] = value;
    asm volatile("{ .reg .pred p; setp.ge.s32 p, %1, %2; barrier.red.popc.u32 %0, %2, 64, !p; }"
                 : "=r"(counts[t])
                 : "r"(t % 64), "r"(team));
}

CASE(sixteen_barriers_at_once)
{
    Buffer<int> out(1024), counts(1024);
    work_in_teams<<<1, 1024>>>(out, counts);
    finish();
    EXPECT_EACH(1024, out[i], i / 64 * 64 + (i + i / 64 * 3) % 64);
    EXPECT_EACH(1024, counts[i], i / 64);
}

/* Without .aligned, the lanes of a warp may reach one barrier at different instructions. */
__global__ void meet_from_both_arms(int *out)
{
    __shared__ int cells[90];
    int t = threadIdx.x;
    if (t % 3) {
        cells[t] = t;
        asm volatile("barrier.sync 0;" : : : "memory");
        out[t] = cells[89 - t];
    } else {
        atomicExch(&cells[t], -t);
        asm volatile("barrier.cta.sync 0;" : : : "memory");
        out[t] = cells[89 - t] * 2;
    }
}

CASE(unaligned_barrier_in_both_arms)
{
    Buffer<int> out(90);
    meet_from_both_arms<<<1, 90>>>(out);
    finish();
    EXPECT_EACH(90, out[89 - i], (i % 3 ? i : -i) * ((89 - i) % 3 ? 1 : 2));
}

template <bool SYNCHRONISED> __global__ void reduce_with_last_warp(unsigned *out)
{
    __shared__ unsigned cells[256];
    int t = threadIdx.x;
    cells[t] = scramble(thread_in_grid());
    __syncthreads();
    for (int step = 128; step > 32; step /= 2) {
        if (t < step) {
            cells[t] += cells[t + step];
        }
        __syncthreads();
    }
    if (t < 32) {
        volatile unsigned *last = cells;
#pragma unroll
        for (int step = 32; step > 0; step /= 2) {
            unsigned sum = last[t] + last[t + step];
            if (SYNCHRONISED) {
                __syncwarp();
            }
            last[t] = sum;
            if (SYNCHRONISED) {
                __syncwarp();
            }
        }
    }
    if (t == 0) {
        out[blockIdx.x] = cells[0];
    }
}

template <bool SYNCHRONISED> void check_last_warp()
{
    Buffer<unsigned> out(5);
    reduce_with_last_warp<SYNCHRONISED><<<5, 256>>>(out);
    finish();
    unsigned sums[5] = {};
    for (int i = 0; i < 5 * 256; i++) {
        sums[i / 256] += scramble(i);
    }
    EXPECT_EACH(5, out[i], sums[i]);
}

CASE(last_warp_reduction)
{
    check_last_warp<true>();
}

/* No longer promised since sm_70, but a great deal of code counts on a warp staying in step. */
CASE(last_warp_reduction_with_only_volatile)
{
    check_last_warp<false>();
}

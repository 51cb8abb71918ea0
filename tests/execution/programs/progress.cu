/* Threads that wait for one another through memory must all finish (PTX ISA 3.2). */
#include "../harness/cases.cuh"

__device__ void lock(int *mutex)
{
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
    __threadfence();
}

__device__ void unlock(int *mutex)
{
    __threadfence();
    atomicExch(mutex, 0);
}

__global__ void count_under_lock(int *mutexes, volatile int *counts, int lock_count)
{
    for (int trip = 0; trip < 2; trip++) {
        int chosen = (thread_in_grid() + trip) % lock_count;
        lock(&mutexes[chosen]);
        counts[chosen] += 1;
        unlock(&mutexes[chosen]);
    }
}

CASE(spin_lock_among_siblings)
{
    for (int lock_count = 1; lock_count <= 5; lock_count += 4) {
        Buffer<int> mutexes(lock_count), counts(lock_count);
        count_under_lock<<<4, 70>>>(mutexes, counts, lock_count);
        finish();
        EXPECT_EACH(lock_count, counts[i], 560 / lock_count);
    }
}

__device__ __noinline__ void wait_until(const volatile int *cell, int value)
{
    while (*cell != value) {
    }
}

/* The last thread goes first, so every thread waits for later lanes and later warps. */
__global__ void go_in_reverse(int *order)
{
    __shared__ volatile int turn;
    if (threadIdx.x == 0) {
        turn = blockDim.x - 1;
    }
    __syncthreads();
    wait_until(&turn, threadIdx.x);
    __threadfence_block();
    order[threadIdx.x] = atomicAdd(&order[blockDim.x], 1);
    __threadfence_block();
    turn = threadIdx.x - 1;
}

CASE(turns_taken_in_reverse)
{
    Buffer<int> order(81);
    go_in_reverse<<<1, 80>>>(order);
    finish();
    EXPECT_EACH(80, order[i], 79 - i);
}

__device__ int load_acquire(const int *cell)
{
    int value;
    asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(value) : "l"(cell) : "memory");
    return value;
}

__device__ void store_release(int *cell, int value)
{
    asm volatile("st.release.gpu.s32 [%0], %1;" : : "l"(cell), "r"(value) : "memory");
}

/* Two threads in different arms of a branch answer one another. */
__global__ void play_ping_pong(int *ball, unsigned *history, int other)
{
    if (threadIdx.x == 0) {
        for (int hit = 0; hit < 20; hit += 2) {
            while (load_acquire(ball) != hit) {
            }
            *history = *history * 3 + 1;
            store_release(ball, hit + 1);
        }
    } else if (threadIdx.x == other) {
        for (int hit = 1; hit < 20; hit += 2) {
            while (load_acquire(ball) != hit) {
                __nanosleep(20);
            }
            *history ^= hit;
            store_release(ball, hit + 1);
        }
    }
    __syncthreads();
}

CASE(ping_pong_between_lanes_and_between_warps)
{
    unsigned expected = 0;
    for (int hit = 1; hit < 20; hit += 2) {
        expected = (expected * 3 + 1) ^ hit;
    }
    for (int other = 7; other < 96; other += 64) {
        Buffer<int> ball(1);
        Buffer<unsigned> history(1);
        play_ping_pong<<<1, 96>>>(ball, history, other);
        finish();
        EXPECT_EQUAL(history[0], expected);
    }
}

/* The whole first warp polls and votes, so its loop is not divergent. */
__global__ void wait_for_later_warp(volatile int *cells, int *out)
{
    int t = threadIdx.x;
    if (t < 32) {
        while (__any_sync(ALL_LANES, cells[t] == 0)) {
        }
        out[t] = cells[t];
    } else if (t >= 224) {
        cells[255 - t] = t;
    }
}

CASE(warp_waits_for_a_later_warp)
{
    Buffer<int> cells(32), out(32);
    wait_for_later_warp<<<1, 256>>>(cells, out);
    finish();
    EXPECT_EACH(32, out[i], 255 - i);
}

/* A block waits only for one that took its ticket earlier, and so is already running. */
__global__ void chain_blocks(int *tickets, int *sums)
{
    __shared__ int ticket, before;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(tickets, 1);
    }
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
        while ((before = load_acquire(&sums[ticket])) == 0) {
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        store_release(&sums[ticket + 1], before + ticket);
    }
}

CASE(block_waits_for_an_earlier_block)
{
    Buffer<int> tickets(1), sums(301);
    sums[0] = 1;
    chain_blocks<<<300, 40>>>(tickets, sums);
    finish();
    EXPECT_EACH(301, sums[i], 1 + i * (i - 1) / 2);
}

__global__ void meet_across_grid(int *arrivals, volatile int *cells, int *out)
{
    for (int round = 1; round <= 3; round++) {
        if (threadIdx.x == 0) {
            cells[round * gridDim.x + blockIdx.x] = round * 1000 + blockIdx.x;
            __threadfence();
            atomicAdd(arrivals, 1);
            while (load_acquire(arrivals) < round * gridDim.x) {
            }
        }
        __syncthreads();
        out[thread_in_grid()] += cells[round * gridDim.x + (blockIdx.x + 1) % gridDim.x];
    }
}

/* One small block for each multiprocessor is resident at once. */
CASE(resident_blocks_wait_for_one_another)
{
    int blocks;
    REQUIRE_SUCCESS(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
    Buffer<int> arrivals(1), cells(4 * blocks), out(blocks * 64);
    meet_across_grid<<<blocks, 64>>>(arrivals, cells, out);
    finish();
    EXPECT_EACH(blocks * 64, out[i], 6000 + 3 * ((i / 64 + 1) % blocks));
}

__global__ void wait_for_clocks(long long *elapsed)
{
    long long start = clock64(), first, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(first));
    while (clock64() - start < 10000) {
    }
    do {
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    } while (now == first);
    elapsed[threadIdx.x] = min(clock64() - start, now - first);
}

CASE(clocks_advance)
{
    Buffer<long long> elapsed(40);
    wait_for_clocks<<<1, 40>>>(elapsed);
    finish();
    EXPECT_EACH(40, elapsed[i] > 0, true);
}

/* Atomics under contention, and fences. instructions/accesses.cu has each form on its own. */
#include "../harness/cases.cuh"

#include <cuda_fp16.h>

constexpr int BLOCKS = 40, THREADS = 100, COUNT = BLOCKS * THREADS;

struct Totals {
    int sum, lowest, highest;
    unsigned all, any, parity, up, down;
    unsigned long long wide_sum, product;
    float float_sum;
    double double_sum;
};

__device__ void multiply_atomically(unsigned long long *target, unsigned factor)
{
    unsigned long long seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(target, assumed, assumed * factor);
    } while (seen != assumed);
}

__device__ void contribute(Totals *totals, unsigned value)
{
    atomicSub(&totals->sum, value % 1000);
    atomicMin(&totals->lowest, int(value));
    atomicMax(&totals->highest, int(value));
    atomicAnd(&totals->all, value | 0xf0f0);
    atomicOr(&totals->any, value & 0xf0f0);
    atomicXor(&totals->parity, value);
    atomicInc(&totals->up, 16);
    atomicDec(&totals->down, 16);
    atomicAdd(&totals->wide_sum, 1ull * value << 8);
    multiply_atomically(&totals->product, value | 1);
    atomicAdd(&totals->float_sum, value % 8 * 0.25f);
    atomicAdd(&totals->double_sum, double(value));
}

constexpr Totals START = {0, 0, 0, ~0u, 0, 0, 0, 0, 0, 1};

void expect_totals(const Totals &totals, int first, int count)
{
    Totals host = START;
    for (int i = first; i < first + count; i++) {
        unsigned value = scramble(i);
        host.sum -= value % 1000;
        host.lowest = min(host.lowest, int(value));
        host.highest = max(host.highest, int(value));
        host.all &= value | 0xf0f0;
        host.any |= value & 0xf0f0;
        host.parity ^= value;
        host.wide_sum += 1ull * value << 8;
        host.product *= value | 1;
        host.float_sum += value % 8 * 0.25f;
        host.double_sum += value;
    }
    EXPECT_EQUAL(totals.sum, host.sum);
    EXPECT_EQUAL(totals.lowest, host.lowest);
    EXPECT_EQUAL(totals.highest, host.highest);
    EXPECT_EQUAL(totals.all, host.all);
    EXPECT_EQUAL(totals.any, host.any);
    EXPECT_EQUAL(totals.parity, host.parity);
    EXPECT_EQUAL(totals.up, count % 17);
    EXPECT_EQUAL(totals.down, (17 - count % 17) % 17);
    EXPECT_EQUAL(totals.wide_sum, host.wide_sum);
    EXPECT_EQUAL(totals.product, host.product);
    EXPECT_EQUAL(totals.float_sum, host.float_sum);
    EXPECT_EQUAL(totals.double_sum, host.double_sum);
}

__global__ void total_grid(Totals *totals)
{
    contribute(totals, scramble(thread_in_grid()));
}

CASE(one_global_address)
{
    Buffer<Totals> totals(1);
    totals[0] = START;
    total_grid<<<BLOCKS, THREADS>>>(totals);
    finish();
    expect_totals(totals[0], 0, COUNT);
}

__global__ void total_blocks(Totals *totals, Totals start)
{
    __shared__ Totals shared;
    if (threadIdx.x == 0) {
        shared = start;
    }
    __syncthreads();
    contribute(&shared, scramble(thread_in_grid()));
    __syncthreads();
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = shared;
    }
}

CASE(one_shared_address)
{
    Buffer<Totals> totals(BLOCKS);
    total_blocks<<<BLOCKS, THREADS>>>(totals, START);
    finish();
    for (int block = 0; block < BLOCKS; block++) {
        expect_totals(totals[block], block * THREADS, THREADS);
    }
}

/* Whatever the order, each thread must be handed a different old value. */
__global__ void take_turns(int *counters, int *tickets, int *spans, int *exchanged)
{
    int t = thread_in_grid();
    if (t % 4 != 1) {
        tickets[atomicAdd(&counters[0], 1)]++;
    }
    int start = atomicAdd(&counters[1], t % 4);
    for (int i = 0; i < t % 4; i++) {
        spans[start + i]++;
    }
    exchanged[atomicExch(&counters[2], t + 1)]++;
    if (atomicCAS(&counters[3], 0, t + 1) == 0) {
        atomicAdd(&counters[4], t + 1);
    }
}

CASE(old_values_are_distinct)
{
    Buffer<int> counters(5), tickets(COUNT), spans(2 * COUNT), exchanged(COUNT + 1);
    take_turns<<<BLOCKS, THREADS>>>(counters, tickets, spans, exchanged);
    finish();
    EXPECT_EACH(COUNT, tickets[i], i < COUNT / 4 * 3);
    EXPECT_EACH(2 * COUNT, spans[i], i < COUNT / 4 * 6);
    EXPECT_EACH(COUNT + 1, exchanged[i], i != counters[2]);
    EXPECT_EQUAL(counters[3], counters[4]);
}

/* Neighbouring 16-bit cells share a word, and must not undo one another. */
__global__ void count_in_halves(__half *halves, __half2 *pair, unsigned short *shorts)
{
    int t = thread_in_grid();
    atomicAdd(&halves[t % 4], __float2half(1));
    atomicAdd(pair, __floats2half2_rn(t % 2, t % 4 == 0));
    unsigned short seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(&shorts[t % 2], assumed, (unsigned short)(assumed + 3));
    } while (seen != assumed);
}

CASE(sixteen_bit_neighbours)
{
    Buffer<__half> halves(4);
    Buffer<__half2> pair(1);
    Buffer<unsigned short> shorts(2);
    count_in_halves<<<BLOCKS, THREADS>>>(halves, pair, shorts);
    finish();
    EXPECT_EACH(4, __half2float(halves[i]), COUNT / 4);
    EXPECT_EQUAL(__half2float(pair[0].x), COUNT / 2);
    EXPECT_EQUAL(__half2float(pair[0].y), COUNT / 4);
    EXPECT_EACH(2, shorts[i], COUNT / 2 * 3);
}

__device__ unsigned finished_blocks;

/* The last block to finish adds up what the others published before their fences. */
__global__ void sum_in_one_pass(volatile unsigned *partial_sums, unsigned *total, int round)
{
    __shared__ unsigned sum;
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        sum = 0;
    }
    __syncthreads();
    atomicAdd_block(&sum, thread_in_grid() * round);
    __syncthreads();
    if (threadIdx.x == 0) {
        partial_sums[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) {
        atomicAdd_system(total, partial_sums[threadIdx.x]);
    }
}

CASE(last_block_reduction)
{
    Buffer<unsigned> partial_sums(BLOCKS), totals(20);
    for (int round = 0; round < 20; round++) {
        sum_in_one_pass<<<BLOCKS, THREADS>>>(partial_sums, &totals[round], round);
    }
    finish();
    EXPECT_EACH(20, totals[i], COUNT * (COUNT - 1) / 2 * i);
}

/* Asynchronous copies and mbarrier (PTX ISA 9.7.9.25 and 9.7.13.15). */
#include "../harness/cases.cuh"

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init

__device__ uint32_t in_shared(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

/* Thread i reads i % 17 bytes, so the last thread reads none, from beyond the source's end. */
constexpr int COPIERS = 35;

__global__ void copy_parts(const uint4 *source, uint4 *out)
{
    __shared__ uint4 parts[COPIERS][2];
    uint4 *mine = parts[threadIdx.x];
    mine[0] = mine[1] = make_uint4(~0u, ~0u, ~0u, ~0u);
    const uint4 *from = source + threadIdx.x;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(in_shared(mine)), "l"(from),
                 "r"(threadIdx.x % 17)
                 : "memory");
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0;"
                 "cp.async.ca.shared.global.L2::128B [%0+16], [%1], 8, p; }" ::"r"(in_shared(mine)),
                 "l"(from), "r"(threadIdx.x % 2)
                 : "memory");
    asm volatile("cp.async.ca.shared.global [%0+24], [%1], 4;" ::"r"(in_shared(mine)), "l"(source)
                 : "memory");
    asm volatile("cp.async.commit_group; cp.async.wait_group 0; cp.async.wait_all;" ::: "memory");
    out[threadIdx.x * 2] = mine[0];
    out[threadIdx.x * 2 + 1] = mine[1];
}

CASE(copies_are_padded_with_zeros)
{
    Buffer<uint4> source(COPIERS - 1), out(COPIERS * 2);
    uint8_t *bytes = (uint8_t *)(uint4 *)source;
    for (int i = 0; i < (COPIERS - 1) * 16; i++) {
        bytes[i] = scramble(i) | 1;
    }
    copy_parts<<<1, COPIERS>>>(source, out);
    finish();
    auto expected = [&](int thread, int i) -> int {
        if (i < 16) {
            return i < thread % 17 ? bytes[thread * 16 + i] : 0;
        }
        if (i < 24) {
            return thread % 2 ? bytes[thread * 16 + i - 16] : 0;
        }
        return i < 28 ? bytes[i - 24] : 0xff;
    };
    EXPECT_EACH(COPIERS * 32, int(((uint8_t *)(uint4 *)out)[i]), expected(i / 32, i % 32));
}

constexpr int THREADS = 77, ROUNDS = 6;

HOST_DEVICE int rounds_of(int thread)
{
    return thread % 3 ? ROUNDS : thread % ROUNDS;
}

/* Each round, the threads that remain add up what all of them wrote. */
__global__ void meet_and_leave(int *out)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int totals[ROUNDS];
    if (threadIdx.x == 0) {
        init(&barrier, THREADS);
        memset(totals, 0, sizeof totals);
    }
    __syncthreads();
    for (int round = 0; round < rounds_of(threadIdx.x); round++) {
        atomicAdd(&totals[round], threadIdx.x + round);
        barrier.arrive_and_wait();
        out[thread_in_grid()] += totals[round];
    }
    barrier.arrive_and_drop();
}

CASE(threads_drop_out_of_a_barrier)
{
    Buffer<int> out(3 * THREADS);
    meet_and_leave<<<3, THREADS>>>(out);
    finish();
    auto expected = [](int thread) {
        int sum = 0;
        for (int round = 0; round < rounds_of(thread); round++) {
            for (int other = 0; other < THREADS; other++) {
                sum += round < rounds_of(other) ? other + round : 0;
            }
        }
        return sum;
    };
    EXPECT_EACH(3 * THREADS, out[i], expected(i % THREADS));
}

__global__ void count_arrivals(uint32_t *out)
{
    __shared__ uint64_t barrier;
    asm volatile("{ .reg .b64 state; .reg .pred p;"
                 "mbarrier.init.shared.b64 [%5], 9;"
                 "mbarrier.arrive.noComplete.shared.b64 state, [%5], 5;"
                 "mbarrier.arrive_drop.noComplete.shared.b64 state, [%5], 2;"
                 "mbarrier.pending_count.b64 %0, state;"
                 "mbarrier.arrive.shared.b64 _, [%5];"
                 "mbarrier.test_wait.shared.b64 p, [%5], state; selp.u32 %1, 1, 0, p;"
                 "cp.async.mbarrier.arrive.noinc.shared.b64 [%5];"
                 "again: mbarrier.test_wait.parity.shared.b64 p, [%5], 0; @!p bra again;"
                 "mbarrier.test_wait.shared.b64 p, [%5], state; selp.u32 %2, 1, 0, p;"
                 "mbarrier.test_wait.parity.shared.b64 p, [%5], 1; selp.u32 %3, 1, 0, p;"
                 "mbarrier.arrive.noComplete.shared.b64 state, [%5], 1;"
                 "mbarrier.pending_count.b64 %4, state;"
                 "mbarrier.inval.shared.b64 [%5]; }"
                 : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3]), "=r"(out[4])
                 : "r"(in_shared(&barrier))
                 : "memory");
}

CASE(counts_and_phases)
{
    Buffer<uint32_t> out(5);
    count_arrivals<<<1, 1>>>(out);
    finish();
    const uint32_t expected[] = {4, false, true, false, 7};
    EXPECT_EACH(5, out[i], expected[i]);
}

constexpr int BATCHES = 7;

/* The first warp waits for the second to fetch each batch. */
__global__ void produce_and_consume(const int *source, int *out)
{
    __shared__ int stages[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    bool produces = threadIdx.x >= 32;
    int lane = threadIdx.x % 32;
    auto pipeline = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state,
                                        produces ? cuda::pipeline_role::producer
                                                 : cuda::pipeline_role::consumer);
    for (int batch = 0; batch < BATCHES; batch++) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&stages[batch % 2][lane], &source[batch * 32 + lane], sizeof(int),
                               pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            out[batch * 32 + lane] = stages[batch % 2][31 - lane];
            pipeline.consumer_release();
        }
    }
}

CASE(a_pipeline_between_warps)
{
    Buffer<int> source(BATCHES * 32), out(BATCHES * 32);
    for (int i = 0; i < BATCHES * 32; i++) {
        source[i] = int(scramble(i));
    }
    produce_and_consume<<<1, 64>>>(source, out);
    finish();
    EXPECT_EACH(BATCHES * 32, out[i], source[i ^ 31]);
}

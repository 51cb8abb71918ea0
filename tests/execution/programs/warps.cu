/* Shuffles, votes, match and redux (PTX ISA 9.7.9.6, 9.7.13.9 to 9.7.13.12). */
#include "../harness/cases.cuh"

#include <initializer_list>

enum Mode { UP, DOWN, BUTTERFLY, INDEX, MODE_COUNT };

/* The lane that is read, or -1 if it is out of range. */
int source_lane(int mode, int lane, unsigned b, unsigned c)
{
    int offset = b & 31, segment = c >> 8 & 31;
    int limit = (lane & segment) | (c & 31 & ~segment);
    int source = mode == UP          ? lane - offset
                 : mode == DOWN      ? lane + offset
                 : mode == BUTTERFLY ? lane ^ offset
                                     : (lane & segment) | (offset & ~segment);
    return (mode == UP ? source >= limit : source <= limit) ? source : -1;
}

/* Gives the lane that was read, plus 32 if the predicate was false. */
#define SHUFFLE(mode, result, b, c)                                     \
    asm volatile("{ .reg .pred p; shfl.sync." mode                      \
                 ".b32 %0|p, %1, %2, %3, -1; @!p add.u32 %0, %0, 32; }" \
                 : "=r"(result)                                         \
                 : "r"(threadIdx.x), "r"(b), "r"(c))

template <bool BY_LANE> HOST_DEVICE uint2 shuffle_operands(int block, int lane)
{
    unsigned seed = BY_LANE ? block * 32 + lane : block;
    return {scramble(seed), scramble(~seed)};
}

template <bool BY_LANE> __global__ void shuffle_at_random(int *out)
{
    uint2 operands = shuffle_operands<BY_LANE>(blockIdx.x, threadIdx.x);
    out += thread_in_grid() * MODE_COUNT;
    SHUFFLE("up", out[UP], operands.x, operands.y);
    SHUFFLE("down", out[DOWN], operands.x, operands.y);
    SHUFFLE("bfly", out[BUTTERFLY], operands.x, operands.y);
    SHUFFLE("idx", out[INDEX], operands.x, operands.y);
}

template <bool BY_LANE> void check_random_shuffles()
{
    constexpr int COUNT = 500 * 32 * MODE_COUNT;
    Buffer<int> out(COUNT);
    shuffle_at_random<BY_LANE><<<500, 32>>>(out);
    finish();
    auto expected = [](int mode, int thread) {
        uint2 operands = shuffle_operands<BY_LANE>(thread / 32, thread % 32);
        int source = source_lane(mode, thread % 32, operands.x, operands.y);
        return source < 0 ? thread % 32 + 32 : source;
    };
    EXPECT_EACH(COUNT, out[i], expected(i % MODE_COUNT, i / MODE_COUNT));
}

CASE(shuffle_operands_of_any_value)
{
    check_random_shuffles<false>();
    check_random_shuffles<true>();
}

constexpr int SHUFFLE_THREADS = 96;

/* Constant operands, which a compiler can turn into fixed permutations. */
__global__ void shuffle_by_constants(unsigned *out)
{
    unsigned value = scramble(thread_in_block());
    out += thread_in_block();
#pragma unroll
    for (int width = 2; width <= 32; width *= 2) {
#pragma unroll
        for (int step = 1; step <= 17; step += 8 - step % 3) {
            out[0] = __shfl_up_sync(ALL_LANES, value, step, width);
            out[SHUFFLE_THREADS] = __shfl_down_sync(ALL_LANES, value, step, width);
            out[2 * SHUFFLE_THREADS] = __shfl_xor_sync(ALL_LANES, value, step, width);
            out[3 * SHUFFLE_THREADS] = __shfl_sync(ALL_LANES, value, step, width);
            out += 4 * SHUFFLE_THREADS;
        }
    }
}

CASE(shuffle_widths)
{
    for (dim3 block : {dim3(96), dim3(3, 8, 4)}) {
        Buffer<unsigned> out(100 * SHUFFLE_THREADS);
        shuffle_by_constants<<<1, block>>>(out);
        finish();
        const unsigned *next = out;
        auto expect_sources = [&](auto source) {
            EXPECT_EACH(SHUFFLE_THREADS, next[i], scramble(source(i)));
            next += SHUFFLE_THREADS;
        };
        for (int width = 2; width <= 32; width *= 2) {
            for (int step = 1; step <= 17; step += 8 - step % 3) {
                expect_sources([=](int t) { return t % width >= step ? t - step : t; });
                expect_sources([=](int t) { return t % width + step < width ? t + step : t; });
                expect_sources(
                    [=](int t) { return (t ^ step) / width <= t / width ? t ^ step : t; });
                expect_sources([=](int t) { return t - t % width + step % width; });
            }
        }
    }
}

__global__ void shuffle_wide(double *doubles, long long *longs)
{
    int t = threadIdx.x;
    doubles[t] = __shfl_xor_sync(ALL_LANES, t / 3.0, 5);
    longs[t] = __shfl_sync(ALL_LANES, -0x123456789ll * t, t + 7);
}

CASE(shuffle_64_bits)
{
    Buffer<double> doubles(32);
    Buffer<long long> longs(32);
    shuffle_wide<<<1, 32>>>(doubles, longs);
    finish();
    EXPECT_EACH(32, doubles[i], (i ^ 5) / 3.0);
    EXPECT_EACH(32, longs[i], -0x123456789ll * ((i + 7) % 32));
}

/* What every lane of a group learns from the others. */
struct Findings {
    unsigned ballot, all, any, uniform, same, same_wide, all_same, first;
    unsigned sum, lowest, highest, signed_lowest, signed_highest, conjunction, disjunction, parity;
};

/* Some blocks hold one value, some a few, and some many. */
HOST_DEVICE unsigned lane_value(int block, int thread)
{
    return scramble(scramble(block * 1000 + thread) % (1 << block % 8) + block * 100);
}

__device__ Findings consult(unsigned mask, unsigned value, int first_lane)
{
    int ignored;
    return {__ballot_sync(mask, value & 1),
            unsigned(__all_sync(mask, value & 1) != 0),
            unsigned(__any_sync(mask, value & 1) != 0),
            unsigned(__uni_sync(mask, value & 1) != 0),
            __match_any_sync(mask, value),
            __match_any_sync(mask, 1ull * (value % 3) << 40),
            __match_all_sync(mask, value, &ignored),
            __shfl_sync(mask, value, first_lane),
            __reduce_add_sync(mask, value),
            __reduce_min_sync(mask, value),
            __reduce_max_sync(mask, value),
            unsigned(__reduce_min_sync(mask, int(value))),
            unsigned(__reduce_max_sync(mask, int(value))),
            __reduce_and_sync(mask, value),
            __reduce_or_sync(mask, value),
            __reduce_xor_sync(mask, value)};
}

Findings expected_findings(int block, int thread, unsigned group)
{
    Findings f = {};
    f.lowest = f.conjunction = ~0u, f.signed_lowest = INT32_MAX, f.signed_highest = INT32_MIN;
    unsigned own = lane_value(block, thread);
    for (int lane = 31; lane >= 0; lane--) {
        if (group >> lane & 1) {
            unsigned value = f.first = lane_value(block, thread / 32 * 32 + lane);
            f.ballot |= (value & 1) << lane;
            f.same |= unsigned(value == own) << lane;
            f.same_wide |= unsigned(value % 3 == own % 3) << lane;
            f.sum += value, f.conjunction &= value, f.disjunction |= value, f.parity ^= value;
            f.lowest = min(f.lowest, value), f.highest = max(f.highest, value);
            f.signed_lowest = min(int(f.signed_lowest), int(value));
            f.signed_highest = max(int(f.signed_highest), int(value));
        }
    }
    f.all = f.ballot == group, f.any = f.ballot != 0, f.uniform = f.all || !f.any;
    f.all_same = f.same == group ? group : 0;
    return f;
}

enum Meeting { WHOLE_WARP, TWO_MASKS, TWO_BRANCHES, SOME_EXIT, TWO_PLACES };

HOST_DEVICE unsigned chosen_lanes(int block)
{
    return scramble(block) | 1;
}

/* Which of the lanes that exist meet this one; 0 if it takes no part. */
HOST_DEVICE unsigned group_of(Meeting meeting, int block, int thread, int threads)
{
    int present = threads - thread / 32 * 32;
    unsigned existing = present >= 32 ? ALL_LANES : (1u << present) - 1,
             chosen = chosen_lanes(block);
    bool is_chosen = chosen >> thread % 32 & 1;
    if (meeting == WHOLE_WARP || meeting == TWO_PLACES) {
        return existing;
    }
    return existing & (is_chosen ? chosen : meeting == SOME_EXIT ? 0 : ~chosen);
}

template <Meeting MEETING> __global__ void meet(Findings *out, volatile int *scratch)
{
    int t = thread_in_block();
    unsigned value = lane_value(blockIdx.x, t);
    unsigned group = group_of(MEETING, blockIdx.x, t, blockDim.x * blockDim.y * blockDim.z);
    bool is_chosen = chosen_lanes(blockIdx.x) >> t % 32 & 1;
    if (group == 0) {
        return;
    }
    /* A mask may name lanes that have exited. */
    unsigned mask = MEETING == TWO_MASKS || MEETING == TWO_BRANCHES ? group : ALL_LANES;
    int own = thread_in_grid();
    /* The volatile accesses keep nvcc from merging the two arms. */
    if ((MEETING == TWO_BRANCHES || MEETING == TWO_PLACES) && is_chosen) {
        scratch[own] = 1;
        out[own] = consult(mask, value, __ffs(group) - 1);
        scratch[own] += 2;
    } else {
        out[own] = consult(mask, value, __ffs(group) - 1);
    }
}

template <Meeting MEETING> void check_meeting()
{
    constexpr int BLOCKS = 24, FIELDS = sizeof(Findings) / sizeof(unsigned);
    for (dim3 block : {dim3(64), dim3(45), dim3(5, 7, 2), dim3(1)}) {
        int threads = block.x * block.y * block.z;
        Buffer<Findings> out(BLOCKS * threads);
        Buffer<int> scratch(BLOCKS * threads);
        meet<MEETING><<<BLOCKS, block>>>(out, scratch);
        finish();
        for (int t = 0; t < BLOCKS * threads && failure_count == 0; t++) {
            unsigned group = group_of(MEETING, t / threads, t % threads, threads);
            Findings expected =
                group ? expected_findings(t / threads, t % threads, group) : Findings{};
            EXPECT_EACH(FIELDS, ((unsigned *)&out[t])[i], ((unsigned *)&expected)[i]);
        }
    }
}

CASE(whole_and_partial_warps)
{
    check_meeting<WHOLE_WARP>();
}

CASE(two_masks_at_one_instruction)
{
    check_meeting<TWO_MASKS>();
}

CASE(two_masks_in_two_branches)
{
    check_meeting<TWO_BRANCHES>();
}

CASE(exited_lanes_are_not_awaited)
{
    check_meeting<SOME_EXIT>();
}

CASE(lanes_meet_at_different_instructions)
{
    check_meeting<TWO_PLACES>();
}

__device__ __noinline__ int sum_over_warp(int value)
{
    for (int step = 16; step > 0; step /= 2) {
        value += __shfl_xor_sync(ALL_LANES, value, step);
    }
    return value;
}

__global__ void sum_from_two_calls(int *odd, int *even)
{
    int t = threadIdx.x;
    if (t % 2) {
        odd[t / 2] = sum_over_warp(t) + 1;
    } else {
        even[t / 2] = sum_over_warp(100) * 2;
    }
}

CASE(lanes_meet_through_different_calls)
{
    Buffer<int> odd(16), even(16);
    sum_from_two_calls<<<1, 32>>>(odd, even);
    finish();
    EXPECT_EACH(16, odd[i], 1857);
    EXPECT_EACH(16, even[i], 3712);
}

/* Each lane calls twice, but in trips of the loop that are its own. */
__global__ void vote_in_different_trips(unsigned *out, int trips)
{
    int t = threadIdx.x, calls = 0;
    for (int trip = 0; trip < trips; trip++) {
        if (trip == t % 3 || trip == 3 + t % 4) {
            out[32 * calls++ + t] = __ballot_sync(ALL_LANES, trip % 2);
        }
    }
}

CASE(lanes_meet_in_different_trips)
{
    Buffer<unsigned> out(64);
    vote_in_different_trips<<<1, 32>>>(out, 8);
    finish();
    EXPECT_EACH(64, out[i], i < 32 ? 0x92492492 : 0x55555555);
}

__global__ void shrink_mask(unsigned *out)
{
    unsigned t = threadIdx.x, mask = ALL_LANES, sum = 0;
    for (unsigned trip = 0;; trip++) {
        mask = __ballot_sync(mask, trip < t % 7);
        if (trip >= t % 7) {
            break;
        }
        sum += __popc(mask);
    }
    out[t] = sum;
}

CASE(mask_shrinks_as_lanes_leave_a_loop)
{
    Buffer<unsigned> out(32);
    shrink_mask<<<1, 32>>>(out);
    finish();
    const unsigned sums[] = {0, 27, 49, 66, 78, 86, 90};
    EXPECT_EACH(32, out[i], sums[i % 7]);
}

/* Nothing says which lanes are active together, so the result must not depend on it. */
__global__ void append_with_one_atomic(int *count, int *slots, unsigned *masks)
{
    int t = threadIdx.x;
    if (t % 3 == 0) {
        unsigned active = masks[t] = __activemask();
        int leader = __ffs(active) - 1, start = 0;
        if (t % 32 == leader) {
            start = atomicAdd(count, __popc(active));
        }
        slots[__shfl_sync(active, start, leader) + __popc(active & ((1u << t % 32) - 1))]++;
    }
}

CASE(active_mask)
{
    Buffer<int> count(1), slots(50);
    Buffer<unsigned> masks(50);
    append_with_one_atomic<<<1, 50>>>(count, slots, masks);
    finish();
    EXPECT_EACH(50, slots[i], i < 17);
    EXPECT_EACH(50, masks[i] >> i % 32 & 1, i % 3 == 0);
    EXPECT_EACH(50, masks[i] & ~(i < 32 ? 0x49249249 : 0x12492), 0);
}

__global__ void exchange_through_shared(int *out)
{
    __shared__ int cells[64];
    int t = threadIdx.x;
    if (t % 2) {
        cells[t] = t * t;
        __syncwarp();
        out[t] = cells[t - 1];
    } else {
        atomicExch(&cells[t], -t);
        __syncwarp();
        out[t] = cells[t + 1] + 1;
    }
}

CASE(warp_barrier_orders_memory)
{
    Buffer<int> out(64);
    exchange_through_shared<<<1, 64>>>(out);
    finish();
    EXPECT_EACH(64, out[i], i % 2 ? 1 - i : (i + 1) * (i + 1) + 1);
}

__global__ void use_predicate_operands(unsigned *out)
{
    asm volatile("{ .reg .pred p, q; setp.lt.u32 p, %2, 5; vote.ballot.sync.b32 %0, !p, -1;"
                 "match.all.sync.b32 _|q, %3, -1; selp.u32 %1, 7, 9, q; }"
                 : "=r"(out[threadIdx.x]), "=r"(out[64 + threadIdx.x])
                 : "r"(threadIdx.x), "r"(threadIdx.x / 40));
}

CASE(negated_and_second_predicates)
{
    Buffer<unsigned> out(128);
    use_predicate_operands<<<1, 64>>>(out);
    finish();
    EXPECT_EACH(64, out[i], i < 32 ? ~31u : ~0u);
    EXPECT_EACH(64, out[64 + i], i < 32 ? 7 : 9);
}

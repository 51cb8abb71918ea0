/* Cooperative groups. */
#include "../harness/cases.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace groups = cooperative_groups;

template <int SIZE> __global__ void use_tiles(int4 *out)
{
    auto tile = groups::tiled_partition<SIZE>(groups::this_thread_block());
    int t = thread_in_grid();
    out[t] = {groups::reduce(tile, t, groups::plus<int>()), groups::inclusive_scan(tile, 2),
              tile.shfl(t, SIZE - 1),
              int(groups::reduce(tile, t * 0.5f, groups::greater<float>()) * 2)};
}

template <int SIZE> void check_tiles()
{
    Buffer<int4> out(5 * 256);
    use_tiles<SIZE><<<5, dim3(8, 16, 2)>>>(out);
    finish();
    EXPECT_EACH(5 * 256, out[i].x, i / SIZE * SIZE * SIZE + SIZE * (SIZE - 1) / 2);
    EXPECT_EACH(5 * 256, out[i].y, 2 * (i % SIZE + 1));
    EXPECT_EACH(5 * 256, out[i].z, i | (SIZE - 1));
    EXPECT_EACH(5 * 256, out[i].w, i | (SIZE - 1));
}

CASE(tiles_within_a_warp)
{
    check_tiles<4>();
    check_tiles<32>();
}

/* These wait for one another by spinning on shared memory. */
CASE(tiles_of_several_warps)
{
    check_tiles<128>();
}

__global__ void use_partitions(int2 *out, int *count, int *slots)
{
    int t = threadIdx.x;
    auto warp = groups::tiled_partition<32>(groups::this_thread_block());
    auto alike = groups::labeled_partition(warp, t % 5);
    out[t] = {int(alike.thread_rank()), groups::reduce(alike, 1, groups::plus<int>())};
    if (t % 4 == 1) {
        auto active = groups::coalesced_threads();
        int start = active.thread_rank() == 0 ? atomicAdd(count, active.size()) : 0;
        slots[active.shfl(start, 0) + active.thread_rank()]++;
    }
}

CASE(labelled_and_coalesced_groups)
{
    Buffer<int2> out(64);
    Buffer<int> count(1), slots(64);
    use_partitions<<<1, 64>>>(out, count, slots);
    finish();
    EXPECT_EACH(64, out[i].x, i % 32 / 5);
    EXPECT_EACH(64, out[i].y, i % 32 % 5 < 2 ? 7 : 6);
    EXPECT_EACH(64, slots[i], i < 16);
}

/* In each round every thread reads what a thread of another block wrote in the round before. */
__global__ void pass_round_the_grid(int *values, int rounds)
{
    groups::grid_group grid = groups::this_grid();
    for (int round = 0; round < rounds; round++) {
        int next = values[(grid.thread_rank() + blockDim.x + 1) % grid.size()];
        grid.sync();
        values[grid.thread_rank()] = next + 1;
        grid.sync();
    }
}

CASE(grid_synchronisation)
{
    int per_processor = 0, processors = 0, rounds = 5, threads = 96;
    REQUIRE_SUCCESS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor,
                                                                  pass_round_the_grid, threads, 0));
    REQUIRE_SUCCESS(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    int blocks = per_processor * processors, count = blocks * threads;
    Buffer<int> values(count);
    for (int i = 0; i < count; i++) {
        values[i] = i;
    }
    int *start = values;
    void *arguments[] = {&start, &rounds};
    EXPECT_EQUAL(cudaLaunchCooperativeKernel(pass_round_the_grid, blocks + 1, threads, arguments),
                 cudaErrorCooperativeLaunchTooLarge);
    cudaGetLastError();
    REQUIRE_SUCCESS(cudaLaunchCooperativeKernel(pass_round_the_grid, blocks, threads, arguments));
    finish();
    EXPECT_EACH(count, values[i], (i + rounds * (threads + 1)) % count + rounds);
}

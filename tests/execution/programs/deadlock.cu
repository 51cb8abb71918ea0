/* The one program here that a GPU would not pass: it would hang, where we report an error. */
#include "../harness/cases.cuh"

__global__ void wait_at_different_barriers()
{
    asm volatile("barrier.sync %0, 64;" : : "r"(threadIdx.x / 32));
}

CASE(warps_at_different_barriers)
{
    wait_at_different_barriers<<<1, 64>>>();
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
}

__global__ void wait_for_warp_and_block(unsigned *out)
{
    if (threadIdx.x < 16) {
        *out = __ballot_sync(ALL_LANES, true);
    } else {
        asm volatile("barrier.sync 0;");
    }
}

CASE(lanes_split_between_a_vote_and_a_barrier)
{
    Buffer<unsigned> out(1);
    wait_for_warp_and_block<<<1, 32>>>(out);
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
}

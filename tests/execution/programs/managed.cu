/* Variables that the host and the device both use by name. */
#include "../harness/cases.cuh"

__managed__ int managed_total = 5;

__global__ void count_threads()
{
    atomicAdd(&managed_total, 1);
}

CASE(managed_variable)
{
    for (int round = 1; round <= 2; round++) {
        count_threads<<<1, 70>>>();
        finish();
        EXPECT_EQUAL(managed_total, 5 + 70 * round);
    }
}

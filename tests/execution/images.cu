/* Built for several architectures at once. EXPECTED_ARCHITECTURE is the one that must run. */
#include "harness/cases.cuh"

__device__ int table[4096] = {5, 6, 7};

__global__ void report_architecture(int *out)
{
#ifdef __CUDA_ARCH__
    out[threadIdx.x] = __CUDA_ARCH__ + table[threadIdx.x];
#endif
}

CASE(right_image_runs)
{
    Buffer<int> out(40);
    report_architecture<<<1, 40>>>(out);
    finish();
    EXPECT_EACH(40, out[i], EXPECTED_ARCHITECTURE + (i < 3 ? 5 + i : 0));
}

#include "../../execution/harness/cases.cuh"

__global__ void add(unsigned *target, const unsigned *source)
{
    target[blockIdx.x] += source[blockIdx.x] + blockIdx.x;
}

CASE(grids_beyond_the_dispatch_limit)
{
    constexpr unsigned COUNT = 140000;
    Buffer<unsigned> numbers(COUNT);
    memset(numbers, 0, COUNT * sizeof(unsigned));
    add<<<COUNT, 1>>>(numbers, numbers);
    finish();
    EXPECT_EACH(COUNT, numbers[i], i);
}

/* lavapipe binds 128 MiB at once. */
CASE(memory_beyond_one_binding)
{
    constexpr size_t COUNT = 25 << 20;
    unsigned *ends[3], found[2];
    for (unsigned *&end : ends) {
        REQUIRE_SUCCESS(cudaMalloc(&end, COUNT * sizeof *end));
        end += COUNT - 2;
        REQUIRE_SUCCESS(cudaMemset(end, 1, sizeof found));
    }
    add<<<2, 1>>>(ends[1], ends[0]);
    add<<<2, 1>>>(ends[1], ends[1]);
    add<<<2, 1>>>(ends[2], ends[1]);
    REQUIRE_SUCCESS(cudaMemcpy(found, ends[2], sizeof found, cudaMemcpyDeviceToHost));
    EXPECT_EACH(2, found[i], 0x05050505u + 4 * i);
}

CASE(copies_of_odd_bytes)
{
    char *memory = nullptr, found[16];
    REQUIRE_SUCCESS(cudaMalloc(&memory, sizeof found));
    REQUIRE_SUCCESS(cudaMemcpy(memory, "abcdefghijklmnop", sizeof found, cudaMemcpyHostToDevice));
    REQUIRE_SUCCESS(cudaMemset(memory + 1, '-', 2));
    REQUIRE_SUCCESS(cudaMemcpy(memory + 7, memory + 2, 3, cudaMemcpyDeviceToDevice));
    REQUIRE_SUCCESS(cudaMemcpy(memory + 12, memory, 4, cudaMemcpyDeviceToDevice));
    REQUIRE_SUCCESS(cudaMemcpy(found, memory + 1, 15, cudaMemcpyDeviceToHost));
    EXPECT_EACH(15, found[i], "--defg-dekla--d"[i]);
}

/* Device code in two files, built with -rdc=true. */
#include "../harness/cases.cuh"
#include "library.cuh"

static __device__ int private_value = 7;
__device__ int *counter_address = &library_counter;

static __device__ __noinline__ int private_function(int value)
{
    return value * private_value;
}

__device__ int main_offset(int value)
{
    return private_function(value) + 1;
}

__global__ void call_library(int *scaled, int *indirect, int *reversed)
{
    __shared__ int cells[64];
    int t = threadIdx.x;
    cells[t] = 500 * t;
    scaled[t] = library_scale(t);
    indirect[t] = library_function(t);
    reversed[t] = library_reverse(t);
    reversed[t] += cells[t ^ 1];
}

CASE(calls_in_both_directions)
{
    Buffer<int> scaled(50), indirect(50), reversed(50);
    call_library<<<1, 50>>>(scaled, indirect, reversed);
    finish();
    const int table[] = {2, 3, 5, 7};
    EXPECT_EACH(50, scaled[i], (i * 7 + 1) * table[i % 4]);
    EXPECT_EACH(50, indirect[i], i + 1000);
    EXPECT_EACH(50, reversed[i], 49 - i + 500 * (i ^ 1));
}

__global__ void change_variables()
{
    *counter_address += library_table[3];
    private_value += next_number<int>();
}

CASE(variables_are_shared_or_private_as_declared)
{
    Buffer<int> out(3);
    change_variables<<<1, 1>>>();
    library_kernel<<<1, 1>>>(out);
    finish();
    const int expected[] = {107, 2, 1000};
    EXPECT_EACH(3, out[i], expected[i]);
    int value;
    REQUIRE_SUCCESS(cudaMemcpyFromSymbol(&value, library_counter, sizeof value));
    EXPECT_EQUAL(value, 107);
    REQUIRE_SUCCESS(cudaMemcpyFromSymbol(&value, private_value, sizeof value));
    EXPECT_EQUAL(value, 8);
}

/* A kernel's fault is a sticky error, and the process lives. */
#include "../harness/cases.cuh"

#include <cassert>

__global__ void do_nothing()
{
}

void expect_sticky(cudaError_t error)
{
    EXPECT_EQUAL(cudaDeviceSynchronize(), error);
    cudaGetLastError();
    do_nothing<<<1, 1>>>();
    EXPECT_EQUAL(cudaDeviceSynchronize(), error);
    void *memory;
    EXPECT_EQUAL(cudaMalloc(&memory, 16), error);
}

/* For faults whose code the documentation leaves open. */
void expect_any_sticky_error()
{
    cudaError_t error = cudaDeviceSynchronize();
    EXPECT(error != cudaSuccess && error != cudaErrorNotSupported && error != cudaErrorInvalidPtx);
    expect_sticky(error);
}

template <class T> __global__ void copy_value(T *target, const T *source)
{
    target[threadIdx.x] = source[threadIdx.x];
}

int *const WILD = (int *)0x5eadbeef0000;

CASE(null_load)
{
    Buffer<int> valid(32);
    copy_value<int><<<1, 32>>>(valid, nullptr);
    expect_sticky(cudaErrorIllegalAddress);
}

CASE(null_store_in_every_block)
{
    Buffer<int> valid(32);
    copy_value<int><<<1000, 32>>>(nullptr, valid);
    expect_sticky(cudaErrorIllegalAddress);
}

CASE(wild_store)
{
    Buffer<int> valid(32);
    copy_value<int><<<1, 32>>>(WILD, valid);
    expect_sticky(cudaErrorIllegalAddress);
}

CASE(non_canonical_load)
{
    Buffer<int> valid(32);
    copy_value<int><<<1, 32>>>(valid, (int *)0xdeadbeefdeadbee0);
    expect_any_sticky_error();
}

__global__ void count_at(int *valid, int *invalid)
{
    atomicAdd(thread_in_grid() == 777 ? invalid : valid, 1);
    __syncthreads();
    atomicAdd(valid, 1);
}

CASE(wild_atomic_in_one_lane_before_a_barrier)
{
    Buffer<int> valid(1);
    count_at<<<20, 100>>>(valid, WILD);
    expect_sticky(cudaErrorIllegalAddress);
}

__global__ void fault_while_others_spin(volatile int *flag, volatile int *invalid)
{
    if (thread_in_grid() == 40) {
        *flag = *invalid;
    }
    while (*flag == 0) {
    }
}

CASE(fault_ends_threads_that_spin)
{
    Buffer<int> flag(1);
    fault_while_others_spin<<<2, 64>>>(flag, nullptr);
    expect_sticky(cudaErrorIllegalAddress);
}

__global__ void index_shared(int *out, int index)
{
    __shared__ volatile int cells[32];
    cells[index + threadIdx.x] = 1;
    *out = cells[0];
}

CASE(far_outside_shared_memory)
{
    Buffer<int> out(1);
    index_shared<<<1, 32>>>(out, 1 << 20);
    expect_any_sticky_error();
}

CASE(misaligned_word)
{
    Buffer<int> valid(64);
    copy_value<int><<<1, 32>>>(valid, (int *)((char *)&valid[0] + 2));
    expect_sticky(cudaErrorMisalignedAddress);
}

/* A compiler may split a float4's copy into parts that need less alignment. */
__global__ void store_vector(float *target)
{
    asm volatile("st.v4.f32 [%0], {%1, %1, %1, %1};" ::"l"(target + 4 * threadIdx.x), "f"(1.0f)
                 : "memory");
}

CASE(misaligned_vector)
{
    Buffer<float4> valid(65);
    store_vector<<<1, 32>>>(&valid[32].z);
    expect_sticky(cudaErrorMisalignedAddress);
}

__global__ void trap_beside_barrier(int *out, int culprit)
{
    for (int trip = 0; trip < 3; trip++) {
        if (threadIdx.x == culprit && trip == 1) {
            __trap();
        }
        __syncthreads();
        out[threadIdx.x]++;
    }
}

CASE(trap_releases_a_barrier)
{
    Buffer<int> out(100);
    trap_beside_barrier<<<1, 100>>>(out, -1);
    finish();
    EXPECT_EACH(100, out[i], 3);
    trap_beside_barrier<<<1, 100>>>(out, 70);
    expect_sticky(cudaErrorLaunchFailure);
}

__global__ void check_thread(int culprit)
{
    assert(thread_in_grid() != culprit);
    __syncthreads();
}

/* test_programs.py also checks the message. */
CASE(failed_assertion)
{
    check_thread<<<3, dim3(8, 8)>>>(-1);
    finish();
    check_thread<<<3, dim3(8, 8)>>>(2 * 64 + 5 * 8 + 3);
    expect_sticky(cudaErrorAssert);
}

__device__ __noinline__ unsigned recurse_for_ever(unsigned depth, unsigned step)
{
    return depth == 0 ? 0 : scramble(recurse_for_ever(depth + step, step));
}

__global__ void overflow_stack(unsigned *out, unsigned step)
{
    out[threadIdx.x] = recurse_for_ever(1, step);
}

CASE(unbounded_recursion)
{
    Buffer<unsigned> out(40);
    overflow_stack<<<2, 40>>>(out, 2);
    expect_any_sticky_error();
}

__device__ __noinline__ int identity(int value)
{
    return value;
}

__device__ int (*functions[2])(int) = {identity};

__global__ void call_each(int *out)
{
    out[threadIdx.x] = functions[threadIdx.x](1);
}

CASE(call_through_a_null_pointer)
{
    Buffer<int> out(2);
    call_each<<<1, 2>>>(out);
    expect_any_sticky_error();
}

CASE(bad_configuration_is_not_sticky)
{
    do_nothing<<<1, 1025>>>();
    EXPECT(cudaGetLastError() != cudaSuccess);
    do_nothing<<<1, 1024>>>();
    finish();
}

// printf, assert and malloc in kernels, and kernels that fault.
#include <cassert>
#include <csignal>
#include <cstdint>

#include "cases.h"

// The host's printf is the reference for the device's.
__host__ __device__ void print_formats()
{
    char local[] = {'l', 'o', 'c', 'a', 'l', 0};
    printf("plain 100%%\n");
    printf("%d %i %u %o %x %#X %c\n", -5, 6, 4000000000U, 8, 255, 255, 'z');
    printf("%hd %hu %ld %d %llu %llx\n", -2, 65535, -(1L << 40), 1, ~0ULL, 1ULL << 63);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d]\n", 1, 2, 3, 4, 5, 6);
    printf("%d %f %.2e %G %a %10.3f\n", 1, 1.5F, 12345.678, 1e-10, 0.75, -2.0 / 3);
    printf("[%s] [%8s] [%-8s] [%.3s] %p\n", "text", "right", local, "truncated", (void *)0x1234);
    printf("[%*d] [%.*f] [%*d]\n", 6, 7, 2, 3.14159, -4, 8);
}

__global__ void print_formats_on_device()
{
    print_formats();
}

SCENARIO(formats)
{
    print_formats_on_device<<<1, 1>>>();
    puts("host");
    print_formats();
    puts("device");
    OK(cudaDeviceSynchronize());
    // Synchronising must have flushed it all.
    _Exit(0);
}

__global__ void print_lines()
{
    printf("block %d thread %d %s\n", blockIdx.x, threadIdx.x, "end");
}

SCENARIO(many_lines)
{
    OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4096));
    print_lines<<<40, 50>>>();
    OK(cudaDeviceSynchronize());
}

__global__ void print_with(const char *format, const char *text, int *result)
{
    *result = printf(format, text, 2);
}

static char *device_text(const char *text)
{
    char *copy = device_array<char>(strlen(text) + 1);
    OK(cudaMemcpy(copy, text, strlen(text), cudaMemcpyHostToDevice));
    return copy;
}

SCENARIO(odd_formats)
{
    int *result = device_array();
    print_with<<<1, 1>>>(device_text("%s %n %y %d %"), nullptr, result);
    EXPECT(fetch(result), 2);
    print_with<<<1, 1>>>(nullptr, nullptr, result);
    EXPECT(fetch(result), -1);
}

__global__ void use_heap(size_t size, int *successes)
{
    if (char *block = (char *)malloc(size)) {
        memset(block, threadIdx.x, size);
        __syncthreads();
        atomicAdd(successes, ((volatile char *)block)[size - 1] == char(threadIdx.x));
        free(block);
    }
}

CASE(the_heap_has_a_limit)
{
    int *successes = device_array();
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 10));
    use_heap<<<1, 1>>>(65 << 10, successes);
    use_heap<<<1, 1>>>(SIZE_MAX, successes);
    EXPECT(fetch(successes), 0);
    for (int i = 0; i < 10; i++) {
        use_heap<<<1, 32>>>(1024, successes);
    }
    EXPECT(fetch(successes), 320);
}

__global__ void divide(int *values)
{
    values[2] = values[0] / values[1];
}

CASE(division_by_zero_does_not_trap)
{
    divide<<<1, 1>>>(device_array(3));
    OK(cudaDeviceSynchronize());
}

__global__ void store(int *target)
{
    *target = 1;
}

__global__ void release(void *pointer)
{
    free(pointer);
}

__global__ void require_small(int limit)
{
    assert(threadIdx.x < limit);
}

__global__ void trap()
{
    __trap();
}

static void expect_sticky(cudaError_t fault)
{
    void *pointer = nullptr;
    EXPECT(cudaDeviceSynchronize(), fault);
    EXPECT(cudaGetLastError(), fault);
    EXPECT(cudaGetLastError(), fault);
    EXPECT(cudaMalloc(&pointer, 4), fault);
    EXPECT(cudaStreamQuery(0), fault);
    EXPECT(cudaLaunchKernel(trap, 1, 1, nullptr), fault);

    OK(cudaDeviceReset());
    int *value = device_array();
    store<<<1, 1>>>(value);
    EXPECT(fetch(value), 1);
    OK(cudaGetLastError());
}

SCENARIO(null_address)
{
    static cudaError_t callback_status;
    static int *untouched = pinned_array();
    cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t status, void *) {
        callback_status = status;
    };
    store<<<4, 64>>>(nullptr);
    store<<<1, 1>>>(untouched);
    OK(cudaStreamAddCallback(0, callback, nullptr, 0));
    OK(cudaGetLastError());
    EXPECT(cudaStreamSynchronize(0), cudaErrorIllegalAddress);
    EXPECT(*untouched, 0);
    EXPECT(callback_status, cudaErrorIllegalAddress);
    expect_sticky(cudaErrorIllegalAddress);
}

// As in a program that takes its signals with sigwait.
SCENARIO(null_address_with_signals_blocked)
{
    sigset_t all;
    sigfillset(&all);
    EXPECT(pthread_sigmask(SIG_BLOCK, &all, nullptr), 0);
    null_address();
}

SCENARIO(wild_address)
{
    store<<<1, 1>>>((int *)0xDEADBEEFDEADBEE0);
    expect_sticky(cudaErrorIllegalAddress);
}

SCENARIO(past_a_large_allocation)
{
    int *first = device_array(1 << 20);
    device_array(1 << 20);
    store<<<1, 1>>>(first + (1 << 20) + (1 << 16));
    expect_sticky(cudaErrorIllegalAddress);
}

SCENARIO(wild_format)
{
    print_with<<<1, 1>>>((char *)64, nullptr, device_array());
    expect_sticky(cudaErrorIllegalAddress);
}

SCENARIO(wild_string)
{
    print_with<<<1, 1>>>(device_text("%s"), (char *)64, device_array());
    expect_sticky(cudaErrorIllegalAddress);
}

SCENARIO(wild_free)
{
    release<<<1, 1>>>(device_array());
    expect_sticky(cudaErrorIllegalAddress);
}

SCENARIO(trapped)
{
    trap<<<1, 1>>>();
    expect_sticky(cudaErrorLaunchFailure);
}

SCENARIO(failed_assertion)
{
    require_small<<<1, 6>>>(5);
    expect_sticky(cudaErrorAssert);
}

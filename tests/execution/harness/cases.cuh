/*
 * Named cases for self-checking CUDA programs. `PROGRAM NAME` runs one case. With no argument, each
 * case runs in a process of its own, because a kernel's fault spoils the context for good.
 */
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <type_traits>
#include <unistd.h>

#define HOST_DEVICE __host__ __device__

constexpr unsigned ALL_LANES = 0xffffffff;

struct Case {
    static inline const Case *last;
    const char *name;
    void (*run)();
    const Case *previous;

    Case(const char *name, void (*run)()) : name(name), run(run), previous(last)
    {
        last = this;
    }
};

/* test_programs.py finds the cases by this macro's name. */
#define CASE(name)                                    \
    static void run_##name();                         \
    static const Case case_##name(#name, run_##name); \
    static void run_##name()

inline int failure_count;

#define FAIL(format, ...) \
    (failure_count++, fprintf(stderr, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__))

template <class T> void print_value(T value)
{
    if constexpr (std::is_floating_point_v<T>) {
        fprintf(stderr, "%.17g", double(value));
    } else {
        fprintf(stderr, "%lld (%#llx)", (long long)value, (long long)value);
    }
}

template <class A, class B>
bool check_equal(A actual, B expected, const char *text, long index, const char *file, int line)
{
    if (actual == expected) {
        return true;
    }
    failure_count++;
    fprintf(stderr, "%s:%d: %s is ", file, line, text);
    print_value(actual);
    fprintf(stderr, ", not ");
    print_value(expected);
    fprintf(stderr, index < 0 ? "\n" : ", at i = %ld\n", index);
    return false;
}

#define EXPECT(condition) ((condition) ? 0 : FAIL("%s is false", #condition))
#define EXPECT_EQUAL(actual, expected) \
    check_equal(actual, expected, #actual, -1, __FILE__, __LINE__)

/* Both expressions may use the index `i`. Only the first difference is reported. */
#define EXPECT_EACH(count, actual, expected)                                  \
    for (int i = 0; i < int(count); i++) {                                    \
        if (!check_equal(actual, expected, #actual, i, __FILE__, __LINE__)) { \
            break;                                                            \
        }                                                                     \
    }

#define REQUIRE_SUCCESS(call)                               \
    if (cudaError_t error = (call); error != cudaSuccess) { \
        FAIL("%s gave %s", #call, cudaGetErrorName(error)); \
        exit(EXIT_FAILURE);                                 \
    }

/* Waits for the kernels launched so far, which must succeed. */
inline void finish()
{
    REQUIRE_SUCCESS(cudaGetLastError());
    REQUIRE_SUCCESS(cudaDeviceSynchronize());
}

/* An array that starts as zeros, and that the host and kernels both reach. */
template <class T> class Buffer
{
  public:
    explicit Buffer(size_t count)
    {
        REQUIRE_SUCCESS(cudaMallocManaged(&data, count * sizeof(T)));
        memset(static_cast<void *>(data), 0, count * sizeof(T));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        cudaFree(data);
    }
    operator T *() const
    {
        return data;
    }

  private:
    T *data;
};

/* Well-mixed bits that the host and the device can both work out from a seed. */
HOST_DEVICE inline uint32_t scramble(uint32_t seed)
{
    seed = (seed + 1) * 0x9e3779b1u;
    seed = (seed ^ seed >> 15) * 0x85ebca77u;
    return seed ^ seed >> 13;
}

__device__ inline int thread_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline int thread_in_grid()
{
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * (blockDim.x * blockDim.y * blockDim.z) + thread_in_block();
}

template <uint32_t function(uint32_t)> __global__ void apply_to_threads(uint32_t *out)
{
    out[thread_in_grid()] = function(thread_in_grid());
}

/* Runs a function of the thread's number on both sides. Each block ends in a partial warp. */
template <uint32_t function(uint32_t)> void expect_same_as_host()
{
    constexpr int BLOCKS = 3, THREADS = 77;
    Buffer<uint32_t> out(BLOCKS * THREADS);
    apply_to_threads<function><<<BLOCKS, THREADS>>>(out);
    finish();
    EXPECT_EACH(BLOCKS * THREADS, out[i], function(i));
}

/* A case that is such a function, of `t`. */
#define SAME_AS_HOST(name)                 \
    HOST_DEVICE uint32_t name(uint32_t t); \
    CASE(name)                             \
    {                                      \
        expect_same_as_host<name>();       \
    }                                      \
    HOST_DEVICE uint32_t name(uint32_t t)

inline int run_case(const Case &chosen)
{
    chosen.run();
    return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

inline bool passes_in_own_process(const Case &chosen)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        exit(run_case(chosen));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argument_count, char **arguments)
{
    bool all_passed = true;
    for (const Case *each = Case::last; each; each = each->previous) {
        if (argument_count == 1) {
            bool passed = passes_in_own_process(*each);
            fprintf(stderr, "%s %s\n", passed ? "passed" : "FAILED", each->name);
            all_passed &= passed;
        } else if (strcmp(arguments[1], each->name) == 0) {
            return run_case(*each);
        }
    }
    if (argument_count > 1) {
        fprintf(stderr, "there is no case named %s\n", arguments[1]);
        return 2;
    }
    return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

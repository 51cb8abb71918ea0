// What the programs that have no OpenCL or OpenMP peer share. Each checks its own answers.
#ifndef CW_BENCH_CUDA_ONLY_CUH
#define CW_BENCH_CUDA_ONLY_CUH

#include <err.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "benchmarks.h"

// In seconds.
struct Times {
    double compile, run;
};

// By name. Each repeats its kernel for so many seconds, and exits if the answer is wrong.
using Cases = std::map<std::string, Times (*)(double seconds)>;

static void check(cudaError_t error, const char *action)
{
    if (error != cudaSuccess) {
        errx(1, "%s: %s", action, cudaGetErrorString(error));
    }
}

static uint32_t random_word()
{
    static uint32_t count;
    return cw_hash(++count);
}

template <typename Make> static auto generate(size_t count, Make make)
{
    std::vector<decltype(make())> values(count);
    std::generate(values.begin(), values.end(), make);
    return values;
}

template <typename T> static T *upload(const std::vector<T> &values)
{
    T *buffer;
    size_t size = values.size() * sizeof(T);
    check(cudaMalloc(&buffer, size), "cudaMalloc");
    check(cudaMemcpy(buffer, values.data(), size, cudaMemcpyHostToDevice), "cudaMemcpy");
    return buffer;
}

template <typename T> static std::vector<T> download(const T *buffer, size_t count)
{
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), buffer, count * sizeof(T), cudaMemcpyDeviceToHost),
          "cudaMemcpy");
    return values;
}

static void expect(size_t index, double found, double wanted, double tolerance)
{
    // Written so that a NaN fails.
    if (!(fabs(found - wanted) <= tolerance)) {
        errx(1, "element %zu is %.10g, but the host has %.10g", index, found, wanted);
    }
}

static double now()
{
    auto elapsed = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(elapsed).count();
}

template <typename Launch> static double time_launch(Launch launch)
{
    double start = now();
    launch();
    check(cudaGetLastError(), "launch");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    return now() - start;
}

static __global__ void start_compiler()
{
}

// The compile time is what the first launch takes beyond the fastest.
template <typename Launch> static Times measure(double seconds, Launch launch)
{
    time_launch([] { start_compiler<<<1, 32>>>(); });
    double first = time_launch(launch);
    double least = INFINITY;
    double end = now() + seconds;
    do {
        least = std::min(least, time_launch(launch));
    } while (now() < end);
    return {first - least, least};
}

static void run_case(const Cases &cases, int argc, char **argv)
{
    char *end = nullptr;
    double seconds = argc == 3 ? strtod(argv[2], &end) : 0;
    if (end == nullptr || end == argv[2] || *end != '\0') {
        errx(2, "expected BENCHMARK SECONDS");
    }
    if (cases.count(argv[1]) == 0) {
        errx(2, "there is no benchmark '%s'", argv[1]);
    }
    Times times = cases.at(argv[1])(seconds);
    printf("{\"compile_time\": %g, \"run_time\": %g}\n", times.compile, times.run);
}

#endif

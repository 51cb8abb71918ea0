// Times two kernels of any length, on a grid of any size, to show how costs grow.
#include "cuda_only.cuh"

constexpr unsigned BLOCK = 256;
constexpr unsigned TABLE_SIZE = 4096;

// One step of the straight kernel: a load and some arithmetic.
static __host__ __device__ uint32_t mix(uint32_t value, const uint32_t *table, unsigned step)
{
    return (value ^ value >> 15) * 0x85ebca6bU + table[step];
}

// One step of the branching kernel: a load that only some lanes make.
static __host__ __device__ uint32_t merge(uint32_t own, uint32_t other, const uint32_t *table)
{
    return other & 16 ? own + table[other % TABLE_SIZE] : own * 5 + other;
}

template <unsigned STEPS> __global__ void straight(const uint32_t *table, uint32_t *out)
{
    uint32_t index = blockIdx.x * BLOCK + threadIdx.x, value = index;
#pragma unroll
    for (unsigned step = 0; step < STEPS; step++) {
        value = mix(value, table + threadIdx.x, step);
    }
    out[index] = value;
}

template <unsigned STEPS> __global__ void branching(const uint32_t *table, uint32_t *out)
{
    __shared__ uint32_t values[BLOCK];
    uint32_t index = blockIdx.x * BLOCK + threadIdx.x, value = index;
#pragma unroll
    for (unsigned step = 0; step < STEPS; step++) {
        values[threadIdx.x] = value;
        __syncthreads();
        value = merge(value, values[(threadIdx.x + step + 1) % BLOCK], table);
        __syncthreads();
    }
    out[index] = value;
}

// What a thread holds after a step, from what its block held before it.
using HostStep = uint32_t (*)(const uint32_t *values, const uint32_t *table, unsigned thread,
                              unsigned step);

static uint32_t straight_step(const uint32_t *values, const uint32_t *table, unsigned thread,
                              unsigned step)
{
    return mix(values[thread], table + thread, step);
}

static uint32_t branching_step(const uint32_t *values, const uint32_t *table, unsigned thread,
                               unsigned step)
{
    return merge(values[thread], values[(thread + step + 1) % BLOCK], table);
}

template <auto KERNEL, HostStep HOST_STEP, unsigned STEPS, unsigned GRID>
static Times run(double seconds)
{
    auto table = generate(TABLE_SIZE, random_word);
    uint32_t *device_table = upload(table);
    uint32_t *device_out = upload(std::vector<uint32_t>(GRID * BLOCK));
    Times times = measure(seconds, [=] { KERNEL<<<GRID, BLOCK>>>(device_table, device_out); });

    auto out = download(device_out, GRID * BLOCK);
    for (uint32_t start = 0; start < out.size(); start += BLOCK) {
        auto values = generate(BLOCK, [index = start]() mutable { return index++; });
        for (unsigned step = 0; step < STEPS; step++) {
            values = generate(BLOCK, [&, thread = 0U]() mutable {
                return HOST_STEP(values.data(), table.data(), thread++, step);
            });
        }
        for (unsigned thread = 0; thread < BLOCK; thread++) {
            expect(start + thread, out[start + thread], values[thread], 0);
        }
    }
    return times;
}

#define CASE(kernel, steps, grid) run<kernel<steps>, kernel##_step, steps, grid>

int main(int argc, char **argv)
{
    const Cases cases = {
        {"straight", CASE(straight, 100, 1000)},
        {"straight_long", CASE(straight, 1000, 1000)},
        {"straight_wide", CASE(straight, 100, 10000)},
        {"branching", CASE(branching, 10, 1000)},
        {"branching_long", CASE(branching, 100, 1000)},
        {"branching_wide", CASE(branching, 10, 10000)},
    };
    run_case(cases, argc, argv);
}

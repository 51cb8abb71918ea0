/*
 * Addresses that are consecutive across a warp, values that all its lanes share, and near misses of
 * both. A compiler that turns warps into vectors must tell them apart.
 */
#include "../harness/cases.cuh"

#include <initializer_list>

/* Indexes lie within REACH of the middle of an array. */
constexpr int REACH = 1 << 13, PATTERN_LIMIT = 40, THREAD_LIMIT = 128;

/* x, y and t place the thread in its block. n is the same for all, but unknown when compiling. */
HOST_DEVICE __forceinline__ void read_patterns(const int *in, int *out, int x, int y, int t, int n)
{
    const long indexes[] = {x,
                            y,
                            t,
                            n,
                            n - t,
                            t + n,
                            2 * t + 1,
                            t * n,
                            y * n + x,
                            x * n + y,
                            y * 16 + x,
                            t ^ n,
                            t ^ 1,
                            t | n,
                            t & n,
                            (t + n) & 31,
                            (t + n) % 48,
                            (t + n) / 32,
                            (t + n) >> 5,
                            (t - n) / 2,
                            t / 32 * 64 + t % 32,
                            long(unsigned(t + n) % 1000),
                            int8_t(t + n + 100),
                            uint8_t(t - n),
                            min(t + n, 50),
                            abs(t - n),
                            t < n ? t : t + 1,
                            int(unsigned(t) << 26) >> 26,
                            long(unsigned(t + n) << 27 >> 27),
                            (t & ~n) * 2 + (t & n),
                            long(unsigned(t - n) + 0x80000000u) - 0x80000000l};
    static_assert(sizeof indexes <= PATTERN_LIMIT * sizeof(long));
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (long index : indexes) {
        out[t] = in[index];
        out += THREAD_LIMIT;
    }
}

HOST_DEVICE bool takes_part(int t, unsigned lanes)
{
    return lanes >> t % 32 & 1;
}

__global__ void read_in_patterns(const int *in, int *out, int n, unsigned lanes)
{
    if (takes_part(thread_in_block(), lanes)) {
        read_patterns(in, out, threadIdx.x, threadIdx.y, thread_in_block(), n);
    }
}

CASE(load_patterns)
{
    constexpr int COUNT = PATTERN_LIMIT * THREAD_LIMIT;
    Buffer<int> in(2 * REACH);
    for (int i = 0; i < 2 * REACH; i++) {
        in[i] = i;
    }
    for (dim3 block : {dim3(128), dim3(16, 8), dim3(24, 5)}) {
        for (int n : {0, 1, 5, 16, 32, 45, -1, -19}) {
            for (unsigned lanes : {ALL_LANES, 0xffff0000, 0x24924924u, 0x80000000}) {
                Buffer<int> out(COUNT);
                read_in_patterns<<<1, block>>>(in + REACH, out, n, lanes);
                finish();
                int expected[COUNT] = {};
                for (int t = 0; t < block.x * block.y; t++) {
                    if (takes_part(t, lanes)) {
                        read_patterns(in + REACH, expected, t % block.x, t / block.x, t, n);
                    }
                }
                EXPECT_EACH(COUNT, out[i], expected[i]);
            }
        }
    }
}

constexpr int ROW = 512, ROW_COUNT = 7;

/* No two threads write one cell, and the cells between theirs must stay as they were. */
template <class T> HOST_DEVICE void write_patterns(T *out, int t, int n)
{
    out[t + n] = t;
    out[ROW + (t ^ n)] = t;
    out[2 * ROW + 200 - t] = t;
    out[3 * ROW + 3 * t + n] = t;
    out[4 * ROW + (t + n) % 96] = t;
    out[5 * ROW + 2 * t - (t & 7)] = t;
    if (t == n) {
        out[6 * ROW] = t;
    }
}

__global__ void write_in_patterns(short *global, double *copy, int n, unsigned lanes)
{
    __shared__ double shared[ROW * ROW_COUNT];
    for (int i = threadIdx.x; i < ROW * ROW_COUNT; i += blockDim.x) {
        shared[i] = global[i] = -1;
    }
    __syncthreads();
    if (takes_part(threadIdx.x, lanes)) {
        write_patterns(global, threadIdx.x, n);
        write_patterns(shared, threadIdx.x, n);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < ROW * ROW_COUNT; i += blockDim.x) {
        copy[i] = shared[i];
    }
}

CASE(store_patterns)
{
    constexpr int COUNT = ROW * ROW_COUNT;
    Buffer<short> global(COUNT);
    Buffer<double> shared(COUNT);
    for (int n : {0, 5, 32, 45}) {
        for (unsigned lanes : {ALL_LANES, 0xffff0000, 0x24924924u, 0u}) {
            write_in_patterns<<<1, 90>>>(global, shared, n, lanes);
            finish();
            int expected[COUNT];
            memset(expected, -1, sizeof expected);
            for (int t = 0; t < 90; t++) {
                if (takes_part(t, lanes)) {
                    write_patterns(expected, t, n);
                }
            }
            EXPECT_EACH(COUNT, global[i], expected[i]);
            EXPECT_EACH(COUNT, shared[i], expected[i]);
        }
    }
}

/* Each value is built only from things that the lanes share, but the path to it is their own. */
HOST_DEVICE __noinline__ uint32_t choose_by_path(uint32_t t, uint32_t n)
{
    if (t % 3 == 0) {
        return n / 3;
    }
    uint32_t value = n;
    for (uint32_t trip = 0; trip < t % 5; trip++) {
        value = scramble(value);
    }
    return value;
}

HOST_DEVICE uint32_t look_uniform(uint32_t t)
{
    volatile uint32_t cells[4] = {1, 2, 3, 4};
    uint32_t n = cells[2];
    if (t & 2) {
        cells[1] = n * 10;
    }
    cells[t % 4] = 77;
    return choose_by_path(t, n) + cells[1] + cells[n] * 1000;
}

CASE(values_that_only_look_uniform)
{
    expect_same_as_host<look_uniform>();
}

/* A lane that leaves keeps the pointer of its own last trip, so the pointers end up scattered. */
__global__ void walk_columns(const int *in, int *out, int width)
{
    const int *cell = in + threadIdx.x;
    while (*cell % 4 != 0) {
        cell += width;
    }
    out[threadIdx.x] = cell[1];
}

CASE(consecutive_pointers_leave_a_loop_apart)
{
    constexpr int WIDTH = 64, HEIGHT = 100;
    Buffer<int> in(WIDTH * HEIGHT), out(WIDTH);
    for (int i = 0; i < WIDTH * (HEIGHT - 2); i++) {
        in[i] = scramble(i) >> 8;
    }
    walk_columns<<<1, WIDTH>>>(in, out, WIDTH);
    finish();
    auto last_cell = [&](int cell) {
        while (in[cell] % 4 != 0) {
            cell += WIDTH;
        }
        return cell;
    };
    EXPECT_EACH(WIDTH, out[i], in[last_cell(i) + 1]);
}

/* The loaded value is the same in all lanes, but cannot be loaded again after the barrier. */
__global__ void keep_overwritten_value(int *cells, int *out)
{
    int own = cells[threadIdx.x / 32], first = cells[0];
    __syncthreads();
    if (threadIdx.x < 4) {
        cells[threadIdx.x] = -1;
    }
    __syncthreads();
    out[threadIdx.x] = own * 100 + first * 10 + cells[0];
}

CASE(warp_uniform_values_cross_a_barrier)
{
    Buffer<int> cells(4), out(100);
    for (int i = 0; i < 4; i++) {
        cells[i] = i + 5;
    }
    keep_overwritten_value<<<1, 100>>>(cells, out);
    finish();
    EXPECT_EACH(100, out[i], (i / 32 + 5) * 100 + 49);
}

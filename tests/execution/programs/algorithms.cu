/* Whole algorithms, as GPU programmers write them. */
#include "../harness/cases.cuh"

#include <algorithm>
#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <numeric>
#include <vector>

template <class T> std::vector<T> fill_randomly(Buffer<T> &buffer, int count, unsigned limit)
{
    static uint32_t seed;
    std::generate_n(&buffer[0], count, [=] { return scramble(seed++) % limit; });
    return {&buffer[0], &buffer[count]};
}

__device__ int scan_warp(int value)
{
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(ALL_LANES, value, step);
        if (threadIdx.x % 32 >= step) {
            value += before;
        }
    }
    return value;
}

__global__ void scan_blocks(int *values, int *totals, int count)
{
    __shared__ int warp_totals[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32;
    int sum = scan_warp(i < count ? values[i] : 0);
    if (threadIdx.x % 32 == 31) {
        warp_totals[warp] = sum;
    }
    __syncthreads();
    if (warp == 0) {
        warp_totals[threadIdx.x] =
            scan_warp(threadIdx.x < blockDim.x / 32 ? warp_totals[threadIdx.x] : 0);
    }
    __syncthreads();
    sum += warp > 0 ? warp_totals[warp - 1] : 0;
    if (i < count) {
        values[i] = sum;
    }
    if (totals && threadIdx.x == blockDim.x - 1) {
        totals[blockIdx.x] = sum;
    }
}

__global__ void add_totals(int *values, const int *totals, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < count) {
        values[i] += totals[blockIdx.x - 1];
    }
}

CASE(scan)
{
    constexpr int COUNT = 10007, BLOCKS = (COUNT + 255) / 256;
    Buffer<int> values(COUNT), totals(BLOCKS);
    auto expected = fill_randomly(values, COUNT, 100);
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    scan_blocks<<<BLOCKS, 256>>>(values, totals, COUNT);
    scan_blocks<<<1, 64>>>(totals, nullptr, BLOCKS);
    add_totals<<<BLOCKS, 256>>>(values, totals, COUNT);
    finish();
    EXPECT_EACH(COUNT, values[i], expected[i]);
}

__global__ void sort_blocks(float *values)
{
    extern __shared__ float keys[];
    unsigned t = threadIdx.x;
    keys[t] = values[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size *= 2) {
        for (unsigned stride = size / 2; stride > 0; stride /= 2) {
            unsigned other = t ^ stride;
            if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
                float key = keys[t];
                keys[t] = keys[other];
                keys[other] = key;
            }
            __syncthreads();
        }
    }
    values[blockIdx.x * blockDim.x + t] = keys[t];
}

CASE(bitonic_sort)
{
    Buffer<float> values(3 * 512);
    auto expected = fill_randomly(values, 3 * 512, 1000);
    for (int block = 0; block < 3; block++) {
        std::sort(expected.begin() + block * 512, expected.begin() + (block + 1) * 512);
    }
    sort_blocks<<<3, 512, 512 * sizeof(float)>>>(values);
    finish();
    EXPECT_EACH(3 * 512, values[i], expected[i]);
}

constexpr int TILE = 16;

__global__ void multiply(const float *a, const float *b, float *c, int rows, int depth, int columns)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y,
        column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        b_tile[y][x] =
            start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        __syncthreads();
    }
    if (row < rows && column < columns) {
        c[row * columns + column] = sum;
    }
}

CASE(tiled_product)
{
    constexpr int ROWS = 37, DEPTH = 70, COLUMNS = 53;
    Buffer<float> a(ROWS * DEPTH), b(DEPTH * COLUMNS), c(ROWS * COLUMNS);
    fill_randomly(a, ROWS * DEPTH, 50);
    fill_randomly(b, DEPTH * COLUMNS, 50);
    multiply<<<dim3(4, 3), dim3(TILE, TILE)>>>(a, b, c, ROWS, DEPTH, COLUMNS);
    finish();
    auto product = [&](int row, int column) {
        float sum = 0;
        for (int k = 0; k < DEPTH; k++) {
            sum += a[row * DEPTH + k] * b[k * COLUMNS + column];
        }
        return sum;
    };
    EXPECT_EACH(ROWS * COLUMNS, c[i], product(i / COLUMNS, i % COLUMNS));
}

__global__ void transpose(const int *in, int *out, int rows, int columns)
{
    __shared__ int tile[32][33];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += blockDim.y) {
        if (top + y < rows && left + x < columns) {
            tile[y][x] = in[(top + y) * columns + left + x];
        }
    }
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y) {
        if (left + y < columns && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}

CASE(tiled_transpose)
{
    Buffer<int> in(70 * 45), out(70 * 45);
    fill_randomly(in, 70 * 45, 1 << 30);
    transpose<<<dim3(2, 3), dim3(32, 8)>>>(in, out, 70, 45);
    finish();
    EXPECT_EACH(70 * 45, out[i], in[i % 70 * 45 + i / 70]);
}

__global__ void count_bytes(const uint8_t *bytes, size_t count, unsigned *histogram)
{
    __shared__ unsigned bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
        bins[bin] = 0;
    }
    __syncthreads();
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        atomicAdd(&bins[bytes[i]], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
        atomicAdd(&histogram[bin], bins[bin]);
    }
}

CASE(histogram)
{
    Buffer<uint8_t> bytes(30001);
    Buffer<unsigned> histogram(256);
    auto host = fill_randomly(bytes, 30001, 251);
    count_bytes<<<7, 96>>>(bytes, 30001, histogram);
    finish();
    EXPECT_EACH(256, histogram[i], std::count(host.begin(), host.end(), i));
}

/* A warp for each row, from bfloat16 to half. */
__global__ void softmax_rows(const __nv_bfloat16 *in, __half *out, int rows, int columns)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) {
        return;
    }
    in += row * columns, out += row * columns;
    float highest = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < columns; i += 32) {
        highest = fmaxf(highest, __bfloat162float(in[i]));
    }
    for (int step = 16; step > 0; step /= 2) {
        highest = fmaxf(highest, __shfl_xor_sync(ALL_LANES, highest, step));
    }
    for (int i = threadIdx.x; i < columns; i += 32) {
        sum += expf(__bfloat162float(in[i]) - highest);
    }
    for (int step = 16; step > 0; step /= 2) {
        sum += __shfl_xor_sync(ALL_LANES, sum, step);
    }
    for (int i = threadIdx.x; i < columns; i += 32) {
        out[i] = __float2half(expf(__bfloat162float(in[i]) - highest) / sum);
    }
}

CASE(softmax)
{
    constexpr int ROWS = 10, COLUMNS = 75, COUNT = ROWS * COLUMNS;
    Buffer<__nv_bfloat16> in(COUNT);
    Buffer<__half> out(COUNT);
    double powers[COUNT], sums[ROWS] = {};
    for (int i = 0; i < COUNT; i++) {
        in[i] = __float2bfloat16(100 + scramble(i) % 8 * 0.5f);
        sums[i / COLUMNS] += powers[i] = exp(double(__bfloat162float(in[i])));
    }
    softmax_rows<<<3, dim3(32, 4)>>>(in, out, ROWS, COLUMNS);
    finish();
    EXPECT_EACH(COUNT, fabs(__half2float(out[i]) * sums[i / COLUMNS] / powers[i] - 1) < 5e-4, true);
}

/* Visits one level of a graph in which node n leads to 2n + 1, 3n + 2 and so on. */
__global__ void visit_level(const int *frontier, int size, int *levels, int *next, int *next_size,
                            int nodes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) {
        return;
    }
    int node = frontier[i];
    for (int edge = 0; edge <= node % 5; edge++) {
        int target = (node * (edge + 2) + edge + 1) % nodes;
        if (atomicCAS(&levels[target], 0, levels[node] + 1) == 0) {
            next[atomicAdd(next_size, 1)] = target;
        }
    }
}

CASE(breadth_first_search)
{
    constexpr int NODES = 3001;
    std::vector<int> expected(NODES), queue = {0};
    expected[0] = 1;
    for (size_t i = 0; i < queue.size(); i++) {
        for (int node = queue[i], edge = 0; edge <= node % 5; edge++) {
            int target = (node * (edge + 2) + edge + 1) % NODES;
            if (expected[target] == 0) {
                expected[target] = expected[node] + 1;
                queue.push_back(target);
            }
        }
    }
    Buffer<int> levels(NODES), visited(NODES + 1), found(1);
    levels[0] = 1;
    for (int start = 0, size = 1; size > 0; start += size, size = found[0]) {
        found[0] = 0;
        visit_level<<<(size + 63) / 64, 64>>>(&visited[start], size, levels, &visited[start + size],
                                              found, NODES);
        finish();
    }
    EXPECT_EACH(NODES, levels[i], expected[i]);
}

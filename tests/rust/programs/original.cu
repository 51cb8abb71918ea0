/*
 * Ordinary CUDA C++, all of which must reach Rust as it was written. Each case checks itself
 * against the host, so the vm passes it too.
 */
#include <cassert>
#include <cmath>
#include <cooperative_groups.h>

#include "../../execution/harness/cases.cuh"

#pragma nv_diag_suppress 186, 550 // useless comparisons and unread variables are among the cases

SAME_AS_HOST(conditions)
{
    int a = scramble(t) % 19 - 9, b = scramble(t + 99) % 7, table[4] = {3, 1, 4, 1};
    bool inside = a >= 0 && a < 4 && table[a] > 1;
    bool either = !(a > b) || (b != 0 && a / b == 2);
    uint32_t result = inside ? 1 : either ? 2 : 3;
    if (!inside && !either) {
        result += 10;
    } else if (a == b || a == -b) {
        result += 20;
    } else if (!(a < 0 && b > 2)) {
        result += 30;
    } else {
        result += 40;
    }
    int calls = 0;
    if (a > 0 && ++calls && b > 3 && ++calls) {
        result += 100;
    }
    return result * 8 + calls + (a < b) * 4;
}

HOST_DEVICE int first_factor(int number)
{
    for (int factor = 2; factor * factor <= number; factor++) {
        if (number % factor == 0) {
            return factor;
        }
    }
    return number;
}

SAME_AS_HOST(loops)
{
    int n = t % 23, total = 0;
    for (int i = 0; i < n; i++) {
        if (i % 3 == 0) {
            continue;
        }
        for (int j = i; j <= n; j += 4) {
            if (j == 17) {
                break;
            }
            total += i * j;
        }
    }
    for (int i = n; i > 0; i >>= 1) {
        total++;
    }
    for (int unused = 0; unused < 3; unused++) {
        total *= 3;
    }
    for (int i = 0; i < n; i++) {
        n -= i & 1;
    }
    do {
        total += n;
    } while (--n > 5);
    int last;
    for (last = 0; last < 9 && last != n; last++) {
    }
    while (true) {
        if (total % 7 == 0) {
            total += 1000;
            break;
        }
        total++;
    }
    return total + last + first_factor(t + 50);
}

SAME_AS_HOST(jumps)
{
    uint32_t result = 0;
    switch (t % 7) {
    case 0:
    case 1: result = 5; break;
    case 2: result = 7; [[fallthrough]];
    case 3: result += 11; break;
    case 4: return 99;
    default: result = t;
    }
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) {
            if (i * j == int(t % 13)) {
                goto done;
            }
            result += j;
        }
    }
    result += 1000;
done:
    return result;
}

SAME_AS_HOST(integers)
{
    uint32_t hash = 5381;
    for (int i = 0; i < 12; i++) {
        hash = hash * 33 + t;
    }
    unsigned char byte = hash;
    signed char tiny = hash >> 8 | 1;
    short half = -int(hash & 0x3fff);
    byte += 200;
    tiny--;
    uint64_t wide = uint64_t(hash) * 0x9e3779b97f4a7c15 + half;
    long long negative = -(long long)(wide >> 9);
    uint32_t before = t - 100;
    hash ^= (1u << (t & 31)) | (hash >> (t % 32)) | uint32_t(int(hash) >> 3);
    hash += before + 200 + ~t + -t + byte * tiny + half / 3 + half % 5;
    int left = hash, right = before;
    int product = unsigned(left) * unsigned(right);
    hash += product;
    hash += uint32_t(negative / 1000) + uint32_t(wide % 77) + (before >= 0) + (byte < 256);
    return hash + (int(hash) < tiny) + (tiny < 0 ? 1 : 2) + unsigned(float(byte) * 1.5f);
}

struct Particle {
    char kind;
    double mass;
    float position[3];
    bool is_fixed;

    HOST_DEVICE double moment(int axis) const
    {
        return mass * position[axis];
    }
    HOST_DEVICE void shift(float distance)
    {
        for (float &coordinate : position) {
            coordinate += distance;
        }
    }
};

struct Vec {
    int x, y;
    HOST_DEVICE Vec(int x, int y) : x(x), y(y)
    {
    }
};

HOST_DEVICE Vec operator+(const Vec &a, const Vec &b)
{
    return Vec(a.x + b.x, a.y + b.y);
}

template <class T> HOST_DEVICE void exchange(T &a, T &b)
{
    T type = a;
    a = b;
    b = type;
}

HOST_DEVICE void add_twice(int &sum, const int &term)
{
    sum += term;
    sum += term;
}

SAME_AS_HOST(structures)
{
    Particle p = {'a', t * 0.5, {1, 2, float(t)}, t % 2 == 0};
    Particle q = p;
    q.shift(2);
    exchange(p, q);
    Vec v = Vec(t, 1) + Vec(2, 3);
    exchange(v.x, v.y);
    add_twice(v.x, v.x);
    return uint32_t(p.moment(t % 3) + q.moment(0)) + p.kind + p.is_fixed + v.x * 7 + v.y;
}

enum class Side : unsigned char { Left, Right = 200 };

struct Extent {
    int offset, size;
};

struct Window : Extent {
    Side side;
    Extent parts[2];

    HOST_DEVICE Window(int start, Side side)
        : Extent{start, 2}, side(side), parts{{1, 2}, {3, start}}
    {
    }
    HOST_DEVICE int &operator[](int index)
    {
        return parts[index].size;
    }
};

HOST_DEVICE int size_of(const bool &is_wide, const Window &window)
{
    return is_wide ? window.size * 2 : window.offset;
}

HOST_DEVICE int grow(Extent *extent, bool is_wide)
{
    extent->size += extent->offset++;
    is_wide = is_wide || extent->size > 100;
    return size_of(is_wide, Window(extent->size, Side::Left));
}

SAME_AS_HOST(classes)
{
    Window window(t, t % 2 ? Side::Left : Side::Right);
    window[t % 2] += 5;
    auto scaled = [factor = t % 3](int value) { return value * factor; };
    Extent chosen = t % 5 ? window.parts[0] : Extent{7, 8};
    int grown = grow(&window, t % 4 == 0);
    return scaled(grown) + window[0] + window[1] + window.offset + chosen.size + int(window.side);
}

HOST_DEVICE int sum_of(const int *first, const int *end)
{
    int sum = 0;
    while (first != end) {
        sum += *first++;
    }
    return sum;
}

SAME_AS_HOST(arrays)
{
    static constexpr int primes[] = {2, 3, 5, 7, 11};
    int grid[3][4] = {}, order[5] = {4, 3, 2, 1, 0}, count = 0;
    for (int i = 0; i < 12; i++) {
        grid[i / 4][i % 4] = primes[(t + i) % 5];
    }
    order[order[t % 5]] = 1;
    order[count++] += 2;
    order[count++] *= 3;
    int *chosen = t % 2 ? grid[1] : order;
    const int *none = nullptr;
    chosen[2] -= 9;
    float number = t + 0.25f;
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return sum_of(&grid[0][0], &grid[2][4]) + 100 * sum_of(order, order + 5) +
           (none ? *none : count) + (&chosen[3] - chosen) + bits;
}

SAME_AS_HOST(unread_values)
{
    int never = t * 3, overwritten = 0, counter = 0, late;
    float3 spare = {1, 2, 3};
    spare.x = 4;
    for (uint32_t i = 0; i < t; i++) {
        counter++;
    }
    if (t % 2) {
        overwritten = 1;
        late = 5;
    } else {
        overwritten = 2;
    }
    t = t % 2 ? late : overwritten;
    overwritten = 9;
    (void)never;
    return t;
}

HOST_DEVICE double formulas(float x, double y)
{
    return sqrtf(x) + expf(-x) * logf(x + 1) + powf(x, 1.5f) - fminf(sinf(x), cosf(x)) +
           fmod(y, 0.75) + tanh(y) + atan2(y, 2.0) + floor(-y) + fabs(-y) + 2 / (1 + exp(y)) +
           (std::isnan(x) ? 1 : 0) + std::sqrt(2.0f) - (x - (y - 1)) + erf(y / 16 - 1) + erff(x) +
           asinh(y);
}

__global__ void evaluate(double *out, float step, bool doubles)
{
    out[threadIdx.x] = formulas(threadIdx.x * step, doubles ? 2.0 * threadIdx.x : 1);
}

CASE(maths)
{
    Buffer<double> out(40);
    evaluate<<<1, 40>>>(out, 0.125f, true);
    finish();
    EXPECT_EACH(40, fabs(out[i] - formulas(i * 0.125f, 2.0 * i)) < 1e-5, true);
}

constexpr int TILE = 8;

__global__ void multiply(const float *a, float *b, float *c, int n)
{
    __shared__ float aTile[TILE][TILE], bTile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        aTile[ty][tx] = a[row * n + start + tx];
        bTile[ty][tx] = b[(start + ty) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += aTile[ty][k] * bTile[k][tx];
        }
        __syncthreads();
    }
    c[row * n + column] = sum;
}

CASE(tiles)
{
    constexpr int N = 3 * TILE;
    Buffer<float> a(N * N), c(N * N), expected(N * N);
    for (int i = 0; i < N * N; i++) {
        a[i] = scramble(i) % 9;
    }
    for (int i = 0; i < N * N * N; i++) {
        expected[i / N] += a[i / N / N * N + i % N] * a[i % N * N + i / N % N];
    }
    multiply<<<dim3(3, 3), dim3(TILE, TILE)>>>(a, a, c, N);
    finish();
    EXPECT_EACH(N * N, c[i], expected[i]);
}

template <class T> __device__ T sumOverWarp(T value)
{
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, distance);
    }
    return value;
}

__device__ void finishInStep(volatile int *partial, unsigned lane)
{
    for (unsigned distance = 32; distance > 0; distance >>= 1) {
        partial[lane] += partial[lane + distance];
    }
}

__device__ unsigned finished;
__constant__ int weights[3] = {1, 2, 3};

struct Totals {
    double sum;
    int most, evens, in_step;
    unsigned blocks;
};

__global__ void reduce(const int *values, unsigned count, Totals *totals)
{
    extern __shared__ int partial[];
    __shared__ bool isLast;
    int own = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += blockDim.x * gridDim.x) {
        own += values[i] * weights[i % 3];
        atomicMax(&totals->most, __ldg(values + i));
    }
    double sum = sumOverWarp<double>(own);
    partial[threadIdx.x] = own;
    int evens = __syncthreads_count(own % 2 == 0);
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&totals->sum, sum);
    }
    if (threadIdx.x < 32) {
        finishInStep(partial, threadIdx.x);
    }
    if (threadIdx.x == 0) {
        atomicAdd(&totals->evens, evens);
        atomicAdd(&totals->in_step, partial[0]);
        isLast = atomicInc(&finished, 100) == gridDim.x - 1;
    }
    __syncthreads();
    if (__all_sync(ALL_LANES, isLast) && threadIdx.x == 40) {
        totals->blocks = __popc(__activemask()) * gridDim.x;
    }
}

CASE(reduction)
{
    constexpr int COUNT = 1000, THREADS = 3 * 64;
    Buffer<int> values(COUNT), own(THREADS);
    Buffer<Totals> totals(1);
    int sum = 0, evens = 0;
    for (int i = 0; i < COUNT; i++) {
        values[i] = scramble(i) % 500;
        own[i % THREADS] += values[i] * (i % 3 + 1);
    }
    values[COUNT - 1] += 600;
    own[(COUNT - 1) % THREADS] += 600;
    for (int i = 0; i < THREADS; i++) {
        sum += own[i];
        evens += own[i] % 2 == 0;
    }
    reduce<<<3, 64, 64 * sizeof(int)>>>(values, COUNT, totals);
    finish();
    EXPECT_EQUAL(totals[0].sum, sum);
    EXPECT_EQUAL(totals[0].in_step, sum);
    EXPECT_EQUAL(totals[0].most, values[COUNT - 1]);
    EXPECT_EQUAL(totals[0].evens, evens);
    EXPECT_EQUAL(totals[0].blocks, 3u);
}

struct Matrix {
    int width;
    float *elements;
};

__global__ void smooth(Matrix in, Particle *out, float4 *packed, int radius)
{
    float sum = 0;
    for (int offset = -radius; offset <= radius; offset++) {
        sum += in.elements[threadIdx.x + radius + offset];
    }
    assert(in.width > 0);
    out[threadIdx.x].mass += sum;
    out[threadIdx.x].position[1] = in.elements[threadIdx.x + 1 - 1];
    out[threadIdx.x].shift(1);
    reinterpret_cast<float *>(packed)[4 * threadIdx.x + 2] = max(sum, 9.0f);
}

CASE(pointers_in_structures)
{
    Buffer<float> in(12);
    Buffer<Particle> out(10);
    Buffer<float4> packed(10);
    for (int i = 0; i < 12; i++) {
        in[i] = i;
    }
    smooth<<<1, 10>>>({12, in}, out, packed, 1);
    finish();
    EXPECT_EACH(10, out[i].mass, 3 * i + 3);
    EXPECT_EACH(10, out[i].position[1], i + 1);
    EXPECT_EACH(10, packed[i].z, std::max(3 * i + 3, 9));
}

namespace cg = cooperative_groups;

static __device__ int calls;

__device__ void count_call()
{
    __threadfence();
    atomicAdd_system(&calls, 1);
}

static __global__ void rotate(int *out, float *angles)
{
    __shared__ int ring[48];
    cg::thread_block cta = cg::this_thread_block();
    ring[cta.thread_rank()] = __ffs(cta.thread_rank()) + __mul24(-3, cta.thread_index().y);
    cg::sync(cta);
    out[cta.thread_rank()] = ring[(cta.thread_rank() + 1) % cta.size()];
    cta.sync();
    float sine;
    sincosf(angles[cta.thread_rank()], &sine, &angles[cta.thread_rank()]);
    angles[cta.thread_rank()] += sine;
    count_call();
}

CASE(groups_and_statics)
{
    Buffer<int> out(48);
    Buffer<float> angles(48);
    for (int i = 0; i < 48; i++) {
        angles[i] = i;
    }
    rotate<<<1, dim3(16, 3)>>>(out, angles);
    finish();
    EXPECT_EACH(48, out[i], __builtin_ffs((i + 1) % 48) - 3 * ((i + 1) % 48 / 16));
    EXPECT_EACH(48, fabs(angles[i] - sin(i) - cos(i)) < 1e-6, true);
    int count;
    REQUIRE_SUCCESS(cudaMemcpyFromSymbol(&count, calls, sizeof count));
    EXPECT_EQUAL(count, 48);
}

__global__ void make_seeds(int *seeds)
{
    int seed = (blockIdx.x * blockDim.x + threadIdx.x) * 16000057;
    seeds[blockIdx.x * blockDim.x + threadIdx.x] = seed;
}

CASE(a_position_can_seed_a_hash)
{
    Buffer<int> seeds(600);
    make_seeds<<<3, 200>>>(seeds);
    finish();
    EXPECT_EACH(600, seeds[i], int(i * 16000057u));
}

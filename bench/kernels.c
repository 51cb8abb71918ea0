/*
 * The results of kernels.cu, computed in the way that suits a CPU. These functions rely on the
 * sizes in benchmarks.c being multiples of their tiles.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "benchmarks.h"

#ifdef __AVX512F__
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif

typedef float floats __attribute__((ext_vector_type(LANES), aligned(4)));
typedef int integers __attribute__((ext_vector_type(LANES), aligned(4)));
typedef float aligned_floats __attribute__((ext_vector_type(LANES)));
/* For code that is written around particular shuffles. */
typedef int integers8 __attribute__((ext_vector_type(8)));
typedef float floats8 __attribute__((ext_vector_type(8)));

static floats load(const float *address)
{
    return *(const floats *)address;
}

/* Goes past the cache, which saves reading the line first. The address must be aligned. */
static void stream(float *address, floats value)
{
    __builtin_nontemporal_store(value, (aligned_floats *)address);
}

static void saxpy(void *const *buffers, const cw_word *scalars)
{
    const float *x = buffers[0];
    float *y = buffers[1];
    int n = scalars[0].integer;
    float a = scalars[1].real;
#pragma omp parallel for simd firstprivate(x, y, a)
    for (int i = 0; i < n; i++) {
        y[i] += a * x[i];
    }
}

static void grid_stride(void *const *buffers, const cw_word *scalars)
{
    const float *a = buffers[0], *b = buffers[1];
    float *out = buffers[2];
    int n = scalars[0].integer;
#pragma omp parallel for firstprivate(a, b, out)
    for (int i = 0; i < n; i += LANES) {
        stream(out + i, __builtin_elementwise_max(load(a + i) + load(b + i), (floats)0));
    }
}

static void blend_float4(void *const *buffers, const cw_word *scalars)
{
    const floats8 *front = buffers[0], *back = buffers[1];
    floats8 *out = buffers[2];
    int pairs = scalars[0].integer / 2;
#pragma omp parallel for firstprivate(front, back, out)
    for (int i = 0; i < pairs; i++) {
        __builtin_nontemporal_store(front[i] + (1 - front[i].s33337777) * back[i], out + i);
    }
}

enum { RADIUS = 3, TAPS = 2 * RADIUS + 1, STRIP_VECTORS = 8, STRIP = STRIP_VECTORS * LANES };

/* Enough sums at once to hide the latency of a multiply-add. */
static void convolve_strip(const float *const *rows, const float *filter, int x, float *out)
{
    floats sums[STRIP_VECTORS] = {0};
    for (int dy = 0; dy < TAPS; dy++) {
#pragma unroll
        for (int dx = 0; dx < TAPS; dx++) {
            for (int v = 0; v < STRIP_VECTORS; v++) {
                sums[v] += filter[dy * TAPS + dx] * load(rows[dy] + x + dx + v * LANES);
            }
        }
    }
    for (int v = 0; v < STRIP_VECTORS; v++) {
        stream(out + x + v * LANES, sums[v]);
    }
}

/* A band of rows passes through a ring of padded copies, so that no pixel needs a bounds check. */
static void convolve_band(const float *in, const float *filter, float *out, int width, int height,
                          int first, int end)
{
    float ring[TAPS][width + 2 * LANES];
    memset(ring, 0, sizeof ring);
    for (int newest = first - RADIUS; newest < end + RADIUS; newest++) {
        float *copy = ring[(newest + RADIUS) % TAPS] + RADIUS;
        if (newest >= 0 && newest < height) {
            memcpy(copy, in + newest * width, width * sizeof(float));
        } else {
            memset(copy, 0, width * sizeof(float));
        }
        int y = newest - RADIUS;
        if (y < first) {
            continue;
        }
        const float *rows[TAPS];
        for (int dy = 0; dy < TAPS; dy++) {
            rows[dy] = ring[(y + dy) % TAPS];
        }
        for (int x = 0; x < width; x += STRIP) {
            convolve_strip(rows, filter, x, out + y * width);
        }
    }
}

static void convolution(void *const *buffers, const cw_word *scalars)
{
    enum { BAND = 128 };
    int width = scalars[0].integer, height = scalars[1].integer;
#pragma omp parallel for
    for (int y = 0; y < height; y += BAND) {
        convolve_band(buffers[0], buffers[1], buffers[2], width, height, y, y + BAND);
    }
}

static void stencil(void *const *buffers, const cw_word *scalars)
{
    int width = scalars[0].integer, height = scalars[1].integer;
    float rate = scalars[2].real;
#pragma omp parallel for firstprivate(width, rate)
    for (int y = 1; y < height - 1; y++) {
        const float *in = (const float *)buffers[0] + y * width;
        float *out = (float *)buffers[1] + y * width;
        float left_edge = out[0], right_edge = out[width - 1];
        for (int x = 0; x < width; x += LANES) {
            const float *at = in + x;
            floats around = load(at - 1) + load(at + 1) + load(at - width) + load(at + width);
            floats next = load(at) + rate * (around - 4 * load(at));
            next[0] = x == 0 ? left_edge : next[0];
            next[LANES - 1] = x == width - LANES ? right_edge : next[LANES - 1];
            stream(out + x, next);
        }
    }
}

enum { PANEL_ROWS = 6, PANEL_VECTORS = 2, PANEL_COLUMNS = PANEL_VECTORS * LANES };

/* Twelve sums stay in registers for the whole of the inner dimension. */
static void multiply_panel(const float *a, const floats (*panel)[PANEL_VECTORS], float *c, int n)
{
    floats sums[PANEL_ROWS][PANEL_VECTORS] = {0};
#pragma unroll 4
    for (int k = 0; k < n; k++) {
        for (int row = 0; row < PANEL_ROWS; row++) {
            for (int v = 0; v < PANEL_VECTORS; v++) {
                sums[row][v] += a[row * n + k] * panel[k][v];
            }
        }
    }
    for (int row = 0; row < PANEL_ROWS; row++) {
        for (int v = 0; v < PANEL_VECTORS; v++) {
            *(floats *)(c + row * n + v * LANES) = sums[row][v];
        }
    }
}

static void matmul_tiled(void *const *buffers, const cw_word *scalars)
{
    const float *a = buffers[0], *b = buffers[1];
    float *c = buffers[2];
    int n = scalars[0].integer;
#pragma omp parallel for
    for (int column = 0; column < n; column += PANEL_COLUMNS) {
        _Alignas(64) floats panel[n][PANEL_VECTORS];
        for (int k = 0; k < n; k++) {
            memcpy(panel[k], b + k * n + column, sizeof panel[k]);
        }
        for (int row = 0; row < n; row += PANEL_ROWS) {
            multiply_panel(a + row * n, panel, c + row * n + column, n);
        }
    }
}

static void matmul_naive(void *const *buffers, const cw_word *scalars)
{
    matmul_tiled(buffers, scalars);
}

/* Reads 8 rows of 8 words and gives their columns. Three perfect shuffles make a transposition. */
static inline void transpose8(const int *in, int stride, integers8 *columns)
{
    integers8 rows[8];
    for (int i = 0; i < 8; i++) {
        rows[i] = *(const integers8 *)(in + i * stride);
    }
    for (int round = 0; round < 3; round++) {
        integers8 mixed[8];
        for (int i = 0; i < 4; i++) {
            mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] =
                __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
        memcpy(rows, mixed, sizeof rows);
    }
    memcpy(columns, rows, sizeof rows);
}

/* Sixteen rows at a time, so that each streaming store fills a cache line. */
static void transpose(void *const *buffers, const cw_word *scalars)
{
    const int *in = buffers[0];
    int *out = buffers[1];
    int width = scalars[0].integer, height = scalars[1].integer;
#pragma omp parallel for firstprivate(in, out, width, height)
    for (int y = 0; y < height; y += 16) {
        for (int x = 0; x < width; x += 8) {
            integers8 upper[8], lower[8];
            transpose8(in + y * width + x, width, upper);
            transpose8(in + (y + 8) * width + x, width, lower);
            for (int i = 0; i < 8; i++) {
                integers8 *line = (integers8 *)(out + (x + i) * height + y);
                __builtin_nontemporal_store(upper[i], line);
                __builtin_nontemporal_store(lower[i], line + 1);
            }
        }
    }
}

static void softmax(void *const *buffers, const cw_word *scalars)
{
    int rows = scalars[0].integer, columns = scalars[1].integer;
#pragma omp parallel for firstprivate(columns)
    for (int row = 0; row < rows; row++) {
        const float *x = (const float *)buffers[0] + row * columns;
        float *y = (float *)buffers[1] + row * columns;
        float powers[columns];
        float peak = -FLT_MAX;
        for (int i = 0; i < columns; i++) {
            peak = fmaxf(peak, x[i]);
        }
        float sum = 0;
#pragma omp simd simdlen(8) reduction(+ : sum)
        for (int i = 0; i < columns; i++) {
            powers[i] = expf(x[i] - peak);
            sum += powers[i];
        }
        for (int i = 0; i < columns; i += LANES) {
            stream(y + i, load(powers + i) * (1 / sum));
        }
    }
}

static inline float normal_cdf(float d)
{
    float k = 1 / (1 + 0.2316419F * fabsf(d));
    float series = k * (0.31938153F +
                        k * (-0.35656378F + k * (1.7814779F + k * (-1.821256F + k * 1.3302744F))));
    float tail = 0.39894228F * expf(-0.5F * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

static void black_scholes(void *const *buffers, const cw_word *scalars)
{
    const float *price = buffers[0], *strike = buffers[1], *years = buffers[2];
    float *call = buffers[3], *put = buffers[4];
    int n = scalars[0].integer;
    float rate = scalars[1].real, volatility = scalars[2].real;
#pragma omp parallel for simd simdlen(8) \
    firstprivate(price, strike, years, call, put, rate, volatility)
    for (int i = 0; i < n; i++) {
        float s = price[i], x = strike[i], t = years[i];
        float spread = volatility * sqrtf(t);
        float d1 = (logf(s / x) + (rate + 0.5F * volatility * volatility) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        float discounted = x * expf(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1 - n2) - s * (1 - n1);
    }
}

static void nbody(void *const *buffers, const cw_word *scalars)
{
    const float(*bodies)[4] = buffers[0];
    float(*accelerations)[4] = buffers[1];
    int n = scalars[0].integer;
    float softening = scalars[1].real;
    _Alignas(64) float x[n], y[n], z[n], mass[n];
    for (int i = 0; i < n; i++) {
        x[i] = bodies[i][0];
        y[i] = bodies[i][1];
        z[i] = bodies[i][2];
        mass[i] = bodies[i][3];
    }
#pragma omp parallel for firstprivate(softening)
    for (int i = 0; i < n; i++) {
        float sum_x = 0, sum_y = 0, sum_z = 0;
#pragma clang loop vectorize_width(LANES) interleave_count(2)
        for (int j = 0; j < n; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = mass[j] * inverse * inverse * inverse;
            sum_x += dx * pull;
            sum_y += dy * pull;
            sum_z += dz * pull;
        }
        memcpy(accelerations[i], (float[]){sum_x, sum_y, sum_z, 0}, sizeof accelerations[i]);
    }
}

enum { ORBIT_VECTORS = 2, ORBITS = ORBIT_VECTORS * LANES };

/* A point that has escaped keeps iterating, to infinity and NaN, so `inside` remembers it. */
static void follow_orbits(const float *cx, float cy, int limit, int *out)
{
    floats x[ORBIT_VECTORS] = {0}, y[ORBIT_VECTORS] = {0};
    integers counts[ORBIT_VECTORS] = {0}, inside[ORBIT_VECTORS];
    memset(inside, -1, sizeof inside);
    for (int step = 0; step < limit; step++) {
#pragma float_control(precise, on)
        integers any = 0;
        for (int v = 0; v < ORBIT_VECTORS; v++) {
            inside[v] &= x[v] * x[v] + y[v] * y[v] <= 4;
            counts[v] -= inside[v];
            any |= inside[v];
            floats next = x[v] * x[v] + (load(cx + v * LANES) - y[v] * y[v]);
            y[v] = (x[v] + x[v]) * y[v] + cy;
            x[v] = next;
        }
        if (__builtin_reduce_or(any) >= 0) {
            break;
        }
    }
    memcpy(out, counts, sizeof counts);
}

static void mandelbrot(void *const *buffers, const cw_word *scalars)
{
    int *counts = buffers[0];
    int width = scalars[0].integer, height = scalars[1].integer, limit = scalars[2].integer;
    float cx[width];
    for (int column = 0; column < width; column++) {
        cx[column] = -2 + 2.5F * (float)column / (float)width;
    }
#pragma omp parallel for schedule(dynamic, 4)
    for (int row = 0; row < height; row++) {
        float cy = -1.125F + 2.5F * (float)row / (float)height;
        for (int column = 0; column < width; column += ORBITS) {
            follow_orbits(cx + column, cy, limit, counts + row * width + column);
        }
    }
}

static void sparse_product(void *const *buffers, const cw_word *scalars)
{
    const int *starts = buffers[0], *columns = buffers[1];
    const float *values = buffers[2], *x = buffers[3];
    float *y = buffers[4];
    int rows = scalars[0].integer;
#pragma omp parallel for firstprivate(starts, columns, values, x, y)
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        /* Rows are short and uneven, so a vector or unrolled loop only adds mispredictions. */
#pragma clang loop vectorize(disable) unroll(disable)
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            sum += values[j] * x[columns[j]];
        }
        y[row] = sum;
    }
}

static void histogram(void *const *buffers, const cw_word *scalars)
{
    enum { BINS = 256, COPIES = 4 };
    const unsigned char *bytes = buffers[0];
    unsigned *bins = buffers[1];
    int n = scalars[0].integer;
#pragma omp parallel firstprivate(bytes)
    {
        /* Neighbouring bytes count in separate copies, so that equal ones need not wait. */
        unsigned copies[COPIES][BINS] = {0};
#pragma omp for nowait
        for (int i = 0; i < n; i += COPIES) {
            for (int copy = 0; copy < COPIES; copy++) {
                copies[copy][bytes[i + copy]]++;
            }
        }
#pragma omp critical
        for (int copy = 0; copy < COPIES; copy++) {
            for (int bin = 0; bin < BINS; bin++) {
                bins[bin] += copies[copy][bin];
            }
        }
    }
}

static void reduction(void *const *buffers, const cw_word *scalars)
{
    enum { SEGMENT = 512 };
    const float *in = buffers[0];
    float *sums = buffers[1];
    int segments = scalars[0].integer / SEGMENT;
#pragma omp parallel for firstprivate(in, sums)
    for (int segment = 0; segment < segments; segment++) {
        float sum = 0;
        for (int i = 0; i < SEGMENT; i++) {
            sum += in[segment * SEGMENT + i];
        }
        sums[segment] = sum;
    }
}

static void scan(void *const *buffers, const cw_word *scalars)
{
    enum { SEGMENT = 256 / 8 };
    const integers8 *in = buffers[0];
    integers8 *out = buffers[1];
    int vectors = scalars[0].integer / 8;
#pragma omp parallel for firstprivate(in, out)
    for (int start = 0; start < vectors; start += SEGMENT) {
        const integers8 zero = 0;
        integers8 carry = 0;
        for (int i = start; i < start + SEGMENT; i++) {
            integers8 sums = in[i];
            sums += __builtin_shufflevector(sums, zero, 8, 0, 1, 2, 8, 4, 5, 6);
            sums += __builtin_shufflevector(sums, zero, 8, 8, 0, 1, 8, 8, 4, 5);
            sums += __builtin_shufflevector(sums, zero, 8, 8, 8, 8, 3, 3, 3, 3);
            __builtin_nontemporal_store(sums + carry, out + i);
            carry += sums.s77777777;
        }
    }
}

enum { SORT_SEGMENT = 512 };

static inline void order(integers8 *low, integers8 *high)
{
    integers8 a = *low, b = *high;
    *low = __builtin_elementwise_min(a, b);
    *high = __builtin_elementwise_max(a, b);
}

/* Batcher's odd-even merge sort, which has fewer comparisons than the bitonic network. */
static void sort_lanes(integers8 *keys)
{
#pragma unroll
    for (int run = 1; run < SORT_SEGMENT; run *= 2) {
        for (integers8 *pair = keys; pair < keys + SORT_SEGMENT; pair += 2 * run) {
            for (int i = 0; i < run; i++) {
                order(pair + i, pair + i + run);
            }
#pragma unroll
            for (int stride = run / 2; stride > 0; stride /= 2) {
                for (int start = stride; start + stride < 2 * run; start += 2 * stride) {
                    for (int i = start; i < start + stride; i++) {
                        order(pair + i, pair + i + stride);
                    }
                }
            }
        }
    }
}

/* Eight segments at once, one in each lane. */
static void bitonic_sort(void *const *buffers, const cw_word *scalars)
{
    const int *in = buffers[0];
    int *out = buffers[1];
    int n = scalars[0].integer;
#pragma omp parallel for firstprivate(in, out)
    for (int start = 0; start < n; start += 8 * SORT_SEGMENT) {
        integers8 keys[SORT_SEGMENT];
        for (int i = 0; i < SORT_SEGMENT; i += 8) {
            transpose8(in + start + i, SORT_SEGMENT, keys + i);
        }
        sort_lanes(keys);
        for (int i = 0; i < SORT_SEGMENT; i += 8) {
            integers8 rows[8];
            transpose8((const int *)(keys + i), 8, rows);
            for (int lane = 0; lane < 8; lane++) {
                *(integers8 *)(out + start + lane * SORT_SEGMENT + i) = rows[lane];
            }
        }
    }
}

static void empty(void *const *buffers, const cw_word *scalars)
{
    /* The compiler would remove a region with nothing in it. */
#pragma omp parallel
    __asm__ volatile("");
}

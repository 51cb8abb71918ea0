#include "benchmarks.h"

enum {
    MEGA = 1 << 20,
    STREAM = 32 * MEGA, /* words: several times any last-level cache that two cores have */
    SIDE = 4096,
    IMAGE = SIDE * SIDE,
    ORDER = 960, /* not a power of two, where cache conflicts would hide the quality of the code */
    MATRIX = ORDER * ORDER,
    SOFTMAX_COLUMNS = 1024,
    SOFTMAX_ROWS = IMAGE / SOFTMAX_COLUMNS,
    OPTIONS = 8 * MEGA,
    BODIES = 8192,
    FRACTAL_SIDE = 2048,
    SPARSE_ROWS = MEGA,
    MEAN_ROW_LENGTH = 16,
    SPARSE_ENTRIES = (SPARSE_ROWS + 1) * MEAN_ROW_LENGTH,
    BAND_WIDTH = 1 << 16,
    KEYS = 4 * MEGA,
};

#define ROUNDING 1e-5

#define BENCHMARK(id, ...) [CW_BENCHMARK_##id] = {.name = #id, __VA_ARGS__}
#define SCALARS(...) \
    .scalars = {__VA_ARGS__}, .scalar_count = sizeof((cw_word[]){__VA_ARGS__}) / sizeof(cw_word)

// clang-format off
#define REALS(count, low, high) {CW_INPUT, CW_REALS, count, low, high}
#define REAL_OUTPUT(count) {CW_OUTPUT, CW_REALS, count, 0, 0}
#define INTEGER_OUTPUT(count) {CW_OUTPUT, CW_INTEGERS, count, 0, 0}

const cw_benchmark cw_benchmarks[CW_BENCHMARK_COUNT] = {
    BENCHMARK(saxpy, .grid = {STREAM / 256, 1}, .block = {256, 1},
              .buffers = {REALS(STREAM, -1, 1), {CW_UPDATED, CW_REALS, STREAM, -1, 1}},
              SCALARS({STREAM}, {.real = 2.5F}), .tolerance = ROUNDING),
    BENCHMARK(grid_stride, .grid = {1280, 1}, .block = {256, 1},
              .buffers = {REALS(STREAM, -1, 1), REALS(STREAM, -1, 1), REAL_OUTPUT(STREAM)},
              SCALARS({STREAM})),
    BENCHMARK(blend_float4, .grid = {STREAM / 4 / 256, 1}, .block = {256, 1},
              .buffers = {REALS(STREAM, 0, 1), REALS(STREAM, 0, 1), REAL_OUTPUT(STREAM)},
              SCALARS({STREAM / 4}), .tolerance = ROUNDING),
    BENCHMARK(convolution, .grid = {SIDE / 16, SIDE / 16}, .block = {16, 16},
              .buffers = {REALS(IMAGE, 0, 1), REALS(7 * 7, -1, 1), REAL_OUTPUT(IMAGE)},
              SCALARS({SIDE}, {SIDE}), .tolerance = ROUNDING),
    BENCHMARK(stencil, .grid = {SIDE / 32, 2 * SIDE / 8}, .block = {32, 8},
              .buffers = {REALS(2 * IMAGE, 0, 1), REAL_OUTPUT(2 * IMAGE)},
              SCALARS({SIDE}, {2 * SIDE}, {.real = 0.2F}), .tolerance = ROUNDING),
    BENCHMARK(matmul_naive, .grid = {ORDER / 16, ORDER / 16}, .block = {16, 16},
              .buffers = {REALS(MATRIX, -1, 1), REALS(MATRIX, -1, 1), REAL_OUTPUT(MATRIX)},
              SCALARS({ORDER}), .tolerance = ROUNDING),
    BENCHMARK(matmul_tiled, .grid = {ORDER / 16, ORDER / 16}, .block = {16, 16},
              .buffers = {REALS(MATRIX, -1, 1), REALS(MATRIX, -1, 1), REAL_OUTPUT(MATRIX)},
              SCALARS({ORDER}), .tolerance = ROUNDING),
    BENCHMARK(transpose, .grid = {SIDE / 32, 2 * SIDE / 32}, .block = {32, 8},
              .buffers = {REALS(2 * IMAGE, -1, 1), REAL_OUTPUT(2 * IMAGE)},
              SCALARS({SIDE}, {2 * SIDE})),
    BENCHMARK(softmax, .grid = {SOFTMAX_ROWS / 8, 1}, .block = {256, 1},
              .buffers = {REALS(IMAGE, -4, 4), REAL_OUTPUT(IMAGE)},
              SCALARS({SOFTMAX_ROWS}, {SOFTMAX_COLUMNS}), .tolerance = ROUNDING),
    BENCHMARK(black_scholes, .grid = {OPTIONS / 128, 1}, .block = {128, 1},
              .buffers = {REALS(OPTIONS, 5, 30), REALS(OPTIONS, 1, 100), REALS(OPTIONS, 0.25F, 10),
                          REAL_OUTPUT(OPTIONS), REAL_OUTPUT(OPTIONS)},
              SCALARS({OPTIONS}, {.real = 0.02F}, {.real = 0.3F}), .tolerance = ROUNDING),
    BENCHMARK(nbody, .grid = {BODIES / 256, 1}, .block = {256, 1},
              .buffers = {REALS(4 * BODIES, 0, 1), REAL_OUTPUT(4 * BODIES)},
              SCALARS({BODIES}, {.real = 0.01F}), .tolerance = ROUNDING),
    /* Near the set's edge, one rounding changes a point's count by a lot. */
    BENCHMARK(mandelbrot, .grid = {FRACTAL_SIDE / 16, FRACTAL_SIDE / 16}, .block = {16, 16},
              .buffers = {INTEGER_OUTPUT(FRACTAL_SIDE * FRACTAL_SIDE)},
              SCALARS({FRACTAL_SIDE}, {FRACTAL_SIDE}, {256}), .tolerance = 2e-2),
    BENCHMARK(sparse_product, .grid = {SPARSE_ROWS / 128, 1}, .block = {128, 1},
              .buffers = {{CW_INPUT, CW_ROW_STARTS, SPARSE_ROWS + 1, 0, 0},
                          {CW_INPUT, CW_BAND_COLUMNS, SPARSE_ENTRIES, 0, SPARSE_ROWS},
                          REALS(SPARSE_ENTRIES, -1, 1), REALS(SPARSE_ROWS, -1, 1),
                          REAL_OUTPUT(SPARSE_ROWS)},
              SCALARS({SPARSE_ROWS}), .tolerance = ROUNDING),
    BENCHMARK(histogram, .grid = {480, 1}, .block = {256, 1},
              .buffers = {{CW_INPUT, CW_BITS, 16 * MEGA, 0, 0},
                          {CW_UPDATED, CW_INTEGERS, 256, 0, 0}},
              SCALARS({64 * MEGA})),
    BENCHMARK(reduction, .grid = {2 * STREAM / 512, 1}, .block = {256, 1},
              .buffers = {REALS(2 * STREAM, -1, 1), REAL_OUTPUT(2 * STREAM / 512)},
              SCALARS({2 * STREAM}), .tolerance = ROUNDING),
    BENCHMARK(scan, .grid = {STREAM / 256, 1}, .block = {256, 1},
              .buffers = {{CW_INPUT, CW_INTEGERS, STREAM, -1000, 1000}, INTEGER_OUTPUT(STREAM)},
              SCALARS({STREAM})),
    BENCHMARK(bitonic_sort, .grid = {KEYS / 512, 1}, .block = {512, 1},
              .buffers = {{CW_INPUT, CW_BITS, KEYS, 0, 0}, INTEGER_OUTPUT(KEYS)},
              SCALARS({KEYS})),
    BENCHMARK(empty, .grid = {1, 1}, .block = {32, 1}),
};
// clang-format on

static cw_word make_word(cw_buffer buffer, uint32_t index, uint32_t random)
{
    float uniform = buffer.low + (buffer.high - buffer.low) * (float)(random >> 8) * 0x1p-24F;
    switch (buffer.contents) {
    case CW_REALS: return (cw_word){.real = uniform};
    case CW_INTEGERS: return (cw_word){(int32_t)uniform};
    case CW_ROW_STARTS: return (cw_word){index * MEAN_ROW_LENGTH + random % MEAN_ROW_LENGTH};
    case CW_BAND_COLUMNS:
        return (cw_word){(index / MEAN_ROW_LENGTH + random % BAND_WIDTH) % (uint32_t)buffer.high};
    case CW_BITS: break;
    }
    return (cw_word){random};
}

void cw_fill_buffer(const cw_buffer *buffer, uint32_t seed, cw_word *words)
{
    cw_buffer description = *buffer;
    uint32_t start = cw_hash(seed + 1);
    for (uint32_t index = 0; index < description.word_count; index++) {
        words[index] = make_word(description, index, cw_hash(start + index));
    }
}

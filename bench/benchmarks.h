/* What each benchmark computes on and how it is launched. All contenders read this description. */
#ifndef CW_BENCH_BENCHMARKS_H
#define CW_BENCH_BENCHMARKS_H

#include <stddef.h>
#include <stdint.h>

/* Each name is a kernel in kernels.cu and kernels.cl, and a function in kernels.c. */
#define CW_BENCHMARKS(X) \
    X(saxpy)             \
    X(grid_stride)       \
    X(blend_float4)      \
    X(convolution)       \
    X(stencil)           \
    X(matmul_naive)      \
    X(matmul_tiled)      \
    X(transpose)         \
    X(softmax)           \
    X(black_scholes)     \
    X(nbody)             \
    X(mandelbrot)        \
    X(sparse_product)    \
    X(histogram)         \
    X(reduction)         \
    X(scan)              \
    X(bitonic_sort)      \
    X(empty)

enum { CW_MAX_BUFFERS = 5, CW_MAX_SCALARS = 3 };

typedef union {
    int32_t integer;
    float real;
} cw_word;

typedef enum {
    CW_INPUT,
    CW_OUTPUT,
    CW_UPDATED, /* read and written, so it is filled again before each launch */
} cw_role;

typedef enum {
    CW_REALS,       /* uniform from `low` to `high` */
    CW_INTEGERS,    /* uniform from `low` to just below `high` */
    CW_BITS,        /* any word at all */
    CW_ROW_STARTS,  /* of a sparse matrix whose rows have 1 to 31 entries */
    CW_BAND_COLUMNS /* of that matrix's entries, near the diagonal and below `high` */
} cw_contents;

typedef struct {
    cw_role role;
    cw_contents contents;
    size_t word_count;
    float low, high;
} cw_buffer;

typedef struct {
    unsigned x, y;
} cw_shape;

/* The kernel's parameters are the buffers and then the scalars. */
typedef struct {
    const char *name;
    cw_shape grid, block;
    cw_buffer buffers[CW_MAX_BUFFERS]; /* ended by one with no words */
    cw_word scalars[CW_MAX_SCALARS];
    unsigned scalar_count;
    double tolerance; /* of a checksum, as a fraction of the output's Euclidean norm */
} cw_benchmark;

#define CW_BENCHMARK_ENUM(name) CW_BENCHMARK_##name,
typedef enum { CW_BENCHMARKS(CW_BENCHMARK_ENUM) CW_BENCHMARK_COUNT } cw_benchmark_id;

extern const cw_benchmark cw_benchmarks[CW_BENCHMARK_COUNT];

/* Gives the same words for the same buffer and seed in every program. */
void cw_fill_buffer(const cw_buffer *buffer, uint32_t seed, cw_word *words);

static inline uint32_t cw_hash(uint32_t value)
{
    value = (value ^ value >> 16) * 0x85ebca6bU;
    value = (value ^ value >> 13) * 0xc2b2ae35U;
    return value ^ value >> 16;
}

#endif

/* Operands for the instruction tables: every pair of edge values, then seeded random ones. */
#pragma once

#include "cases.cuh"
#include "numbers.cuh"

constexpr int EDGE_COUNT = 48, ROW_COUNT = 4096, OPERAND_COUNT = 4;

HOST_DEVICE constexpr int operand_index(Pool pool, int position, int row)
{
    return (pool * OPERAND_COUNT + position) * ROW_COUNT + row;
}

inline uint64_t random_bits()
{
    static uint32_t seed;
    uint64_t high = scramble(seed++);
    return high << 32 | scramble(seed++);
}

inline int random_below(int limit)
{
    return random_bits() % limit;
}

/* Often a value with a tail of zeros, or its neighbour: a tie or near-tie for some rounding. */
inline uint64_t with_random_tail(uint64_t value, int width)
{
    return random_below(2) ? value : (value & ~0ull << random_below(width)) + random_below(3) - 1;
}

/* The second half of the edges complements the first. */
template <class T> uint64_t integer_edge(int index)
{
    const uint64_t top = 1ull << (T::width - 1), root = 1ull << T::width / 2;
    const uint64_t edges[EDGE_COUNT / 2] = {
        0,        1,    2,        3,       7,       10,      127,      128,
        255,      256,  2049,     0x7fff,  0x8000,  65520,   0x7fffff, 0x1000001,
        root - 1, root, root / 2, top - 1, top - 2, top / 2, top / 3,  top / 2 + 1};
    return index < EDGE_COUNT / 2 ? edges[index] : ~edges[index - EDGE_COUNT / 2];
}

template <class T> uint64_t random_integer()
{
    int length = random_below(2) ? T::width : 1 + random_below(T::width);
    uint64_t value = with_random_tail(random_bits() >> (64 - length), length);
    return random_below(2) ? value : -value;
}

inline uint64_t bit_count_edge(int index)
{
    const uint32_t large[] = {40,  48,  63,  64,    65,       127, 128,
                              255, 256, 260, 65537, 1u << 31, ~0u, ~30u};
    return index < 34 ? index : large[index - 34];
}

/* The bits of 2^exponent, or of the nearest normal power of two. */
template <class T> uint64_t power_of_two(int exponent)
{
    exponent = exponent > T::bias ? T::bias : exponent <= -T::bias ? 1 - T::bias : exponent;
    return uint64_t(exponent + T::bias) << T::fraction_width;
}

/* The second half of the edges negates the first. */
template <class T> uint64_t float_edge(int index)
{
    const auto power = power_of_two<T>;
    const uint64_t unit = 1ull << T::fraction_width, infinity = power(T::bias) + unit;
    const uint64_t edges[EDGE_COUNT / 2] = {
        0, 1, unit - 1, unit, power(-T::fraction_width - 1), power(-1) - 1, power(-1), power(0) - 1,
        power(0), power(0) + 1, power(0) + unit / 2, power(1) + unit / 4,
        /* Just above a tie in f16; from f64, it is exactly a tie once rounded to f32. */
        power(0) + (unit >> 11) + 1, power(8) - 1, power(16) - (unit >> 11), power(31) - 1,
        power(31), power(32), power(63), power(64), infinity - 1, infinity, infinity + 1,
        infinity + unit / 2};
    return edges[index % (EDGE_COUNT / 2)] | uint64_t(index >= EDGE_COUNT / 2) << (T::width - 1);
}

template <class T> uint64_t random_float()
{
    /* Near 1, across the integer types, down to the subnormals of f16 and f32, and anywhere. */
    const int ranges[][2] = {{-3, 3},  {-3, 9},      {0, 65},
                             {-26, 0}, {-152, -120}, {-T::bias, T::bias}};
    const int *range = ranges[random_below(6)];
    uint64_t exponent = power_of_two<T>(range[0] + random_below(range[1] - range[0] + 1));
    uint64_t fraction = with_random_tail(random_bits(), T::fraction_width);
    return (random_below(16) ? exponent : 0) | (fraction & ((1ull << T::fraction_width) - 1)) |
           uint64_t(random_below(2)) << (T::width - 1);
}

inline void fill_pool(uint64_t *operands, Pool pool, uint64_t edge(int), uint64_t random())
{
    for (int row = 0; row < ROW_COUNT; row++) {
        const int edges[OPERAND_COUNT] = {row / EDGE_COUNT, row % EDGE_COUNT,
                                          random_below(EDGE_COUNT), random_below(EDGE_COUNT)};
        for (int position = 0; position < OPERAND_COUNT; position++) {
            operands[operand_index(pool, position, row)] =
                row < EDGE_COUNT * EDGE_COUNT ? edge(edges[position]) : random();
        }
    }
}

/* Makes a*b+c cancel in some rows, where only a fused operation leaves anything. */
template <class T> void add_cancellation(uint64_t *operands)
{
    for (int row = EDGE_COUNT * EDGE_COUNT; row < ROW_COUNT; row += 8) {
        typename T::Register c = -T::decode(operands[operand_index(T::pool, 0, row)]) *
                                 T::decode(operands[operand_index(T::pool, 1, row)]);
        memcpy(&operands[operand_index(T::pool, 2, row)], &c, sizeof c);
    }
}

/* The x2 types find another row's value in their upper half. */
inline void add_upper_halves(uint64_t *operands, Pool pool)
{
    for (int position = 0; position < OPERAND_COUNT; position++) {
        uint64_t *column = operands + operand_index(pool, position, 0);
        for (int row = 0; row < ROW_COUNT; row++) {
            column[row] |= (column[ROW_COUNT - 1 - row] & 0xffff) << 16;
        }
    }
}

inline void fill_operands(uint64_t *operands)
{
    fill_pool(operands, INT16, integer_edge<u16>, random_integer<u16>);
    fill_pool(operands, INT32, integer_edge<u32>, random_integer<u32>);
    fill_pool(operands, INT64, integer_edge<u64>, random_integer<u64>);
    fill_pool(operands, BIT_COUNT, bit_count_edge, []() -> uint64_t { return random_below(70); });
    fill_pool(operands, FLOAT16, float_edge<f16>, random_float<f16>);
    fill_pool(operands, BFLOAT16, float_edge<bf16>, random_float<bf16>);
    fill_pool(operands, FLOAT32, float_edge<f32>, random_float<f32>);
    fill_pool(operands, FLOAT64, float_edge<f64>, random_float<f64>);
    add_cancellation<f32>(operands);
    add_cancellation<f64>(operands);
    add_upper_halves(operands, FLOAT16);
    add_upper_halves(operands, BFLOAT16);
}

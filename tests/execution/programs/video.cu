/* The video instructions (PTX ISA 9.7.18), against the ISA's pseudocode in wide integers. */
#include "../harness/cases.cuh"

#include <algorithm>

using Wide = __int128;

Wide u(uint32_t word, int offset = 0, int bits = 32)
{
    return word >> offset & UINT32_MAX >> (32 - bits);
}

Wide s(uint32_t word, int offset = 0, int bits = 32)
{
    return int32_t(word << (32 - offset - bits)) >> (32 - bits);
}

Wide sat_u(Wide value, int bits = 32)
{
    return std::clamp(value, Wide(0), (Wide(1) << bits) - 1);
}

Wide sat_s(Wide value, int bits = 32)
{
    return std::clamp(value, -(Wide(1) << (bits - 1)), (Wide(1) << (bits - 1)) - 1);
}

Wide distance(Wide a, Wide b)
{
    return a < b ? b - a : a - b;
}

Wide average(Wide a, Wide b)
{
    return a + b >= 0 ? (a + b + 1) >> 1 : (a + b) >> 1;
}

uint32_t merge(uint32_t word, int offset, int bits, Wide value)
{
    uint32_t mask = UINT32_MAX >> (32 - bits) << offset;
    return (word & ~mask) | (uint32_t(value) << offset & mask);
}

template <class Part> uint32_t each(int bits, Part part)
{
    uint32_t word = 0;
    for (int at = 0; at < 32; at += bits) {
        word = merge(word, at, bits, part(at));
    }
    return word;
}

/* The instruction, with d, a, b and c as %0 to %3, and its result. */
#define INSTRUCTIONS(X)                                                                            \
    X("vadd.s32.u32.s32.sat %0, %1, %2.h1", sat_s(u(a) + s(b, 16, 16)))                            \
    X("vsub.u32.s32.u32.sat %0.b2, %1.b3, %2.b0, %3",                                              \
      merge(c, 16, 8, sat_u(s(a, 24, 8) - u(b, 0, 8), 8)))                                         \
    X("vsub.s32.u32.u32.min %0, %1, %2, %3", std::min(u(a) - u(b), s(c)))                          \
    X("vabsdiff.u32.s32.u32.add %0, %1, %2, %3", distance(s(a), u(b)) + u(c))                      \
    X("vmin.s32.s32.u32.sat %0.h1, %1, %2, %3", merge(c, 16, 16, sat_s(std::min(s(a), u(b)), 16))) \
    X("vmax.u32.s32.s32.max %0, %1.h0, %2, %3", std::max({s(a, 0, 16), s(b), u(c)}))               \
    X("vshl.u32.u32.u32.clamp %0, %1, %2", u(a) << std::min(b, 32u))                               \
    X("vshl.u32.u32.u32.sat.wrap %0, %1.h0, %2", sat_u(u(a, 0, 16) << (b & 15) << (b & 16)))       \
    X("vshr.s32.s32.u32.clamp %0, %1, %2.b0", s(a) >> std::min(b & 255, 32u))                      \
    X("vshr.u32.u32.u32.wrap.add %0, %1, %2, %3", (a >> (b & 31)) + c)                             \
    X("vset.s32.u32.lt %0, %1, %2", s(a) < u(b))                                                   \
    X("vset.u32.s32.ge.add %0, %1.b1, %2.b1, %3", (u(a, 8, 8) >= s(b, 8, 8)) + c)                  \
    X("vmad.u32.u32.u32.sat %0, %1, %2, %3", sat_u(u(a) * u(b) + u(c)))                            \
    X("vmad.u32.u32.u32.po.shr15 %0, %1, %2, %3", (u(a) * u(b) + u(c) + 1) >> 15)                  \
    X("vmad.s32.u32.u32.sat.shr7 %0, -%1, %2, %3", sat_s((s(c) - u(a) * u(b)) >> 7))               \
    X("vmad.s32.s32.u32.sat %0, %1.h1, %2.h0, -%3", sat_s(s(a, 16, 16) * u(b, 0, 16) - s(c)))      \
    X("vadd2.s32.s32.u32.sat %0, %1, %2, %3",                                                      \
      each(16, [&](int at) { return sat_s(s(a, at, 16) + u(b, at, 16), 16); }))                    \
    X("vsub2.u32.u32.u32 %0.h1, %1.h30, %2.h02, %3", merge(c, 16, 16, u(b, 16, 16) - u(a, 0, 16))) \
    X("vavrg2.s32.s32.s32 %0, %1, %2, %3",                                                         \
      each(16, [&](int at) { return average(s(a, at, 16), s(b, at, 16)); }))                       \
    X("vabsdiff2.u32.u32.u32.add %0.h0, %1, %2, %3", distance(u(a, 0, 16), u(b, 0, 16)) + c)       \
    X("vmin2.s32.s32.s32.add %0, %1, %2, %3",                                                      \
      std::min(s(a, 0, 16), s(b, 0, 16)) + std::min(s(a, 16, 16), s(b, 16, 16)) + c)               \
    X("vmax2.u32.u32.u32 %0, %1, %2, %3",                                                          \
      each(16, [&](int at) { return std::max(u(a, at, 16), u(b, at, 16)); }))                      \
    X("vset2.s32.s32.le %0, %1, %2, %3",                                                           \
      each(16, [&](int at) { return s(a, at, 16) <= s(b, at, 16); }))                              \
    X("vadd4.u32.u32.u32 %0, %1.b0123, %2, %3",                                                    \
      each(8, [&](int at) { return u(a, 24 - at, 8) + u(b, at, 8); }))                             \
    X("vsub4.u32.u32.u32.sat %0, %1, %2, %3",                                                      \
      each(8, [&](int at) { return sat_u(u(a, at, 8) - u(b, at, 8), 8); }))                        \
    X("vavrg4.u32.u32.u32 %0, %1, %2, %3",                                                         \
      each(8, [&](int at) { return average(u(a, at, 8), u(b, at, 8)); }))                          \
    X("vabsdiff4.s32.s32.s32.sat %0, %1, %2, %3",                                                  \
      each(8, [&](int at) { return sat_s(distance(s(a, at, 8), s(b, at, 8)), 8); }))               \
    X("vmin4.s32.s32.u32 %0.b31, %1, %2, %3",                                                      \
      each(8, [&](int at) { return at & 8 ? std::min(s(a, at, 8), u(b, at, 8)) : u(c, at, 8); }))  \
    X("vmax4.s32.s32.s32 %0, %1, %2.b4444, %3",                                                    \
      each(8, [&](int at) { return std::max(s(a, at, 8), s(b, 0, 8)); }))                          \
    X("vset4.u32.u32.gt %0, %1, %2, %3",                                                           \
      each(8, [&](int at) { return u(a, at, 8) > u(b, at, 8); }))                                  \
    X("vset4.u32.u32.ne.add %0.b20, %1, %2, %3",                                                   \
      (u(a, 0, 8) != u(b, 0, 8)) + (u(a, 16, 8) != u(b, 16, 8)) + c)                               \
    X("vset4.s32.u32.eq %0, %1, %2, %3",                                                           \
      each(8, [&](int at) { return s(a, at, 8) == u(b, at, 8); }))

#define COUNT_ONE(text, expected) +1
constexpr int FORM_COUNT = 0 INSTRUCTIONS(COUNT_ONE), THREADS = 2048;

/* Half of the operands are at the edges of a byte's, a half's or a word's range. */
HOST_DEVICE uint32_t operand(uint32_t seed)
{
    const uint32_t edges[] = {0, 1, 32, UINT32_MAX, 0x80000000, 0x7fffffff, 0x80807f7f, 0x7fff8000};
    uint32_t choice = scramble(~seed) % 16;
    return choice < 8 ? edges[choice] : scramble(seed);
}

__global__ void run_each(uint32_t *out)
{
    int seed = thread_in_grid() * 3;
    uint32_t a = operand(seed), b = operand(seed + 1), c = operand(seed + 2);
    out += thread_in_grid() * FORM_COUNT;
#define RUN(text, expected) asm(text ";" : "=r"(*out++) : "r"(a), "r"(b), "r"(c));
    INSTRUCTIONS(RUN)
}

CASE(each_instruction)
{
    Buffer<uint32_t> out(THREADS * FORM_COUNT);
    run_each<<<THREADS / 128, 128>>>(out);
    finish();
    const uint32_t *next = out;
    for (int i = 0; i < THREADS && !failure_count; i++) {
        uint32_t a = operand(i * 3), b = operand(i * 3 + 1), c = operand(i * 3 + 2);
#define CHECK(text, expected) check_equal(*next++, uint32_t(expected), text, i, __FILE__, __LINE__);
        INSTRUCTIONS(CHECK)
    }
}

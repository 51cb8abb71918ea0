/*
 * SplitMix64, so that a seed means the same everywhere. C leaves the order of arguments open, so
 * draw at most once in an expression.
 */
#ifndef CW_BASE_RANDOM_H
#define CW_BASE_RANDOM_H

#include "base/bits.h"

typedef struct {
    uint64_t state;
} cw_random;

static inline uint64_t cw_random_bits(cw_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t cw_random_below(cw_random *random, uint64_t limit)
{
    return (uint32_t)((cw_random_bits(random) >> 32) * limit >> 32);
}

static inline bool cw_random_chance(cw_random *random, uint32_t percent)
{
    return cw_random_below(random, 100) < percent;
}

#define CW_RANDOM_PICK(random, array) ((array)[cw_random_below(random, CW_COUNT_OF(array))])

#endif

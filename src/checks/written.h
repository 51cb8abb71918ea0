/* Bit sets that say which bytes have been written. */
#ifndef CW_CHECKS_WRITTEN_H
#define CW_CHECKS_WRITTEN_H

#include "base/bits.h"

/* These two take up to 64 bits. */
static inline uint64_t cw_get_bits(const uint64_t *set, uint64_t first, unsigned count)
{
    uint64_t bits = set[first / 64] >> first % 64;
    if (first % 64 + count > 64) {
        bits |= set[(first / 64) + 1] << (64 - first % 64);
    }
    return bits & cw_low_bits(count);
}

static inline void cw_put_bits(uint64_t *set, uint64_t first, unsigned count, uint64_t bits)
{
    uint64_t changes = bits ^ cw_get_bits(set, first, count);
    set[first / 64] ^= changes << first % 64;
    if (first % 64 + count > 64) {
        set[(first / 64) + 1] ^= changes >> (64 - first % 64);
    }
}

#endif

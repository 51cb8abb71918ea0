/* Operations across a warp. */
#include "devlib/amdgpu/wave.h"

ROUTINE uint32_t cw_lane(void)
{
    return place_in_wave() % CW_WARP_SIZE;
}

ROUTINE uint32_t cw_ballot(uint32_t members, uint32_t vote)
{
    return (uint32_t)(wave_ballot(vote != 0) >> (place_in_wave() & CW_WARP_SIZE)) & members;
}

ROUTINE uint32_t cw_active_lanes(void)
{
    return cw_ballot(~0U, true);
}

ROUTINE void cw_warp_sync(uint32_t members)
{
    (void)members;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

ROUTINE uint32_t cw_shuffle(uint32_t members, uint32_t value, uint32_t lane)
{
    (void)members;
    uint32_t place = (place_in_wave() & CW_WARP_SIZE) | lane;
    return (uint32_t)__builtin_amdgcn_ds_bpermute((int)(place * sizeof value), (int)value);
}

/*
 * The next two give every lane of the wave the same number of turns. Nothing then depends on where
 * the compiler lets lanes that leave a loop meet again.
 */

ROUTINE uint32_t cw_match(uint32_t members, uint64_t value)
{
    uint32_t peers = 0;
    for (uint32_t left = cw_active_lanes(); wave_ballot(left != 0);) {
        uint32_t lane = left ? (uint32_t)__builtin_ctz(left) : 0;
        uint64_t high = cw_shuffle(members, (uint32_t)(value >> 32), lane);
        uint64_t other = high << 32 | cw_shuffle(members, (uint32_t)value, lane);
        uint32_t same = cw_ballot(left, other == value);
        peers |= other == value ? same : 0;
        left &= ~same;
    }
    return peers & members;
}

static uint32_t combined(cw_combine combine, uint32_t a, uint32_t b)
{
    switch (combine) {
    case CW_COMBINE_MIN_S: return (int32_t)a < (int32_t)b ? a : b;
    case CW_COMBINE_MIN_U: return a < b ? a : b;
    case CW_COMBINE_MAX_S: return (int32_t)a > (int32_t)b ? a : b;
    case CW_COMBINE_MAX_U: return a > b ? a : b;
    case CW_COMBINE_AND: return a & b;
    case CW_COMBINE_OR: return a | b;
    case CW_COMBINE_XOR: return a ^ b;
    default: return a + b;
    }
}

ROUTINE uint32_t cw_warp_reduce(uint32_t members, uint32_t value, cw_combine combine)
{
    uint32_t peers = cw_ballot(members, true);
    uint32_t total = value;
    if (!wave_ballot(peers != ~0U)) {
        for (uint32_t distance = 1; distance < CW_WARP_SIZE; distance *= 2) {
            total = combined(combine, total, cw_shuffle(members, total, cw_lane() ^ distance));
        }
        return total;
    }
    for (uint32_t left = peers & ~(1U << cw_lane()); wave_ballot(left != 0); left &= left - 1) {
        uint32_t other = cw_shuffle(members, value, left ? (uint32_t)__builtin_ctz(left) : 0);
        total = left ? combined(combine, total, other) : total;
    }
    return total;
}

// CUDA's warps of 32 lanes. A wave of 64 holds two. Include runtime.h.
#pragma once

constexpr int cw_warpSize = 32;

namespace cw
{

// Where this thread's warp starts in its wave.
__device__ inline unsigned first_lane()
{
    return __lane_id() & cw_warpSize;
}

__device__ inline unsigned lane()
{
    return __lane_id() % cw_warpSize;
}

template <class T> __device__ T value_in_lane(T value, unsigned lane)
{
    int words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, (const void *)&value, sizeof value);
    for (int &word : words) {
        word = __builtin_amdgcn_ds_bpermute(int(first_lane() | lane) * 4, word);
    }
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

__device__ inline bool any_in_wave(bool vote)
{
    return __ballot(vote) != 0;
}

} // namespace cw

__device__ inline unsigned cw_ballot_sync(unsigned mask, int vote)
{
    return unsigned(__ballot(vote) >> cw::first_lane()) & mask;
}

__device__ inline unsigned cw_activemask()
{
    return cw_ballot_sync(~0U, true);
}

__device__ inline int cw_any_sync(unsigned mask, int vote)
{
    return cw_ballot_sync(mask, vote) != 0;
}

__device__ inline int cw_all_sync(unsigned mask, int vote)
{
    return !cw_any_sync(mask, !vote);
}

__device__ inline int cw_uni_sync(unsigned mask, int vote)
{
    unsigned ayes = cw_ballot_sync(mask, vote);
    unsigned noes = cw_ballot_sync(mask, !vote);
    return !ayes || !noes;
}

__device__ inline void cw_syncwarp(unsigned = ~0U)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class T> __device__ T cw_shfl_sync(unsigned, T value, int source, int width = cw_warpSize)
{
    return cw::value_in_lane(value, (cw::lane() & -width) | (source & (width - 1)));
}

template <class T>
__device__ T cw_shfl_up_sync(unsigned, T value, unsigned distance, int width = cw_warpSize)
{
    unsigned lane = cw::lane();
    distance %= cw_warpSize;
    return cw::value_in_lane(value, distance <= (lane & (width - 1)) ? lane - distance : lane);
}

template <class T>
__device__ T cw_shfl_down_sync(unsigned, T value, unsigned distance, int width = cw_warpSize)
{
    unsigned lane = cw::lane();
    unsigned source = lane + distance % cw_warpSize;
    return cw::value_in_lane(value, source <= (lane | (width - 1)) ? source : lane);
}

template <class T>
__device__ T cw_shfl_xor_sync(unsigned, T value, int bits, int width = cw_warpSize)
{
    unsigned lane = cw::lane();
    unsigned source = (lane ^ bits) % cw_warpSize;
    return cw::value_in_lane(value, source <= (lane | (width - 1)) ? source : lane);
}

// The forms from before masks.
#define cw_shfl(...) cw_shfl_sync(~0U, __VA_ARGS__)
#define cw_shfl_up(...) cw_shfl_up_sync(~0U, __VA_ARGS__)
#define cw_shfl_down(...) cw_shfl_down_sync(~0U, __VA_ARGS__)
#define cw_shfl_xor(...) cw_shfl_xor_sync(~0U, __VA_ARGS__)
#define cw_ballot(...) cw_ballot_sync(~0U, __VA_ARGS__)
#define cw_any(...) cw_any_sync(~0U, __VA_ARGS__)
#define cw_all(...) cw_all_sync(~0U, __VA_ARGS__)

namespace cw
{

// Calls visit(lane, its value) for each of the mask's lanes that is here. All the wave's lanes make
// the same number of turns, so nothing depends on where those that leave a loop meet again.
template <class T, class Visit> __device__ void each_peer(unsigned mask, T value, Visit visit)
{
    for (unsigned left = cw_ballot_sync(mask, true); any_in_wave(left); left &= left - 1) {
        unsigned peer = left ? __builtin_ctz(left) : 0;
        T other = value_in_lane(value, peer);
        if (left) {
            visit(peer, other);
        }
    }
}

template <class T, class Combine> __device__ T reduce(unsigned mask, T value, Combine combine)
{
    T total = value;
    if (any_in_wave(cw_ballot_sync(mask, true) != ~0U)) {
        each_peer(mask, value, [&](unsigned peer, T other) {
            total = peer == lane() ? total : combine(total, other);
        });
        return total;
    }
    for (int distance = 1; distance < cw_warpSize; distance *= 2) {
        total = combine(total, cw_shfl_xor_sync(mask, total, distance));
    }
    return total;
}

} // namespace cw

template <class T> __device__ unsigned cw_match_any_sync(unsigned mask, T value)
{
    unsigned long long bits = 0;
    unsigned same = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    cw::each_peer(mask, bits,
                  [&](unsigned peer, auto other) { same |= unsigned(other == bits) << peer; });
    return same;
}

template <class T> __device__ unsigned cw_match_all_sync(unsigned mask, T value, int *all_same)
{
    unsigned peers = cw_ballot_sync(mask, true);
    *all_same = cw_match_any_sync(mask, value) == peers;
    return *all_same ? peers : 0;
}

#define CW_REDUCTION(name, T, result)                                       \
    __device__ inline T cw_reduce_##name##_sync(unsigned mask, T value)     \
    {                                                                       \
        return cw::reduce(mask, value, [](T a, T b) { return T(result); }); \
    }
CW_REDUCTION(add, int, unsigned(a) + b)
CW_REDUCTION(add, unsigned, a + b)
CW_REDUCTION(min, int, min(a, b))
CW_REDUCTION(min, unsigned, min(a, b))
CW_REDUCTION(max, int, max(a, b))
CW_REDUCTION(max, unsigned, max(a, b))
CW_REDUCTION(and, unsigned, (a & b))
CW_REDUCTION(or, unsigned, a | b)
CW_REDUCTION(xor, unsigned, a ^ b)
#undef CW_REDUCTION

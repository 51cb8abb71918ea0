/* CUDA's warps on AMD's waves. A wave of 32 lanes is one warp, and a wave of 64 is two. */
#ifndef CW_DEVLIB_AMDGPU_WAVE_H
#define CW_DEVLIB_AMDGPU_WAVE_H

#include "devlib/amdgpu/abi.h"

#define ROUTINE __attribute__((always_inline))

/* clang's own built-in would tie the library to one size of wave. */
uint64_t wave_ballot(bool vote) __asm__("llvm.amdgcn.ballot.i64");

static inline uint32_t place_in_wave(void)
{
    return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

/* warps.c. Each is the IR's operation of that name, among the lanes that are here together. */
uint32_t cw_lane(void);
uint32_t cw_active_lanes(void);
void cw_warp_sync(uint32_t members);
uint32_t cw_shuffle(uint32_t members, uint32_t value, uint32_t lane);
uint32_t cw_ballot(uint32_t members, uint32_t vote);
uint32_t cw_match(uint32_t members, uint64_t value);
uint32_t cw_warp_reduce(uint32_t members, uint32_t value, cw_combine combine);

/* barriers.c */
void cw_barrier(void);
uint32_t cw_barrier_count(cw_barrier_state *state, uint32_t vote);
void cw_clear_barriers(cw_barrier_state *state);
/* For all of a warp's live lanes at once. Returns whether they may go on. */
bool cw_try_counted_barrier(cw_barrier_state *state, cw_meeting *own);

/* threads.c */
uint32_t cw_special_register(cw_special special);

#endif

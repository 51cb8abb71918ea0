/* The hardware has one barrier, for all of a block's live waves. The others are built in memory. */
#include "devlib/amdgpu/wave.h"

typedef union {
    struct {
        uint16_t arrivals;
        uint16_t votes;
        uint16_t last_votes; /* of the phase before */
        uint16_t phase;
    };
    uint64_t packed;
} counted_barrier;

ROUTINE void cw_barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

ROUTINE uint32_t cw_barrier_count(cw_barrier_state *state, uint32_t vote)
{
    __atomic_store_n(&state->votes, 0, __ATOMIC_RELAXED);
    cw_barrier();
    if (vote) {
        __atomic_fetch_add(&state->votes, 1, __ATOMIC_RELAXED);
    }
    cw_barrier();
    uint32_t count = (uint32_t)state->votes;
    cw_barrier();
    return count;
}

ROUTINE void cw_clear_barriers(cw_barrier_state *state)
{
    for (unsigned i = 0; i < CW_BARRIER_COUNT; i++) {
        __atomic_store_n(&state->counted[i], 0, __ATOMIC_RELAXED);
    }
    cw_barrier();
}

/* Gives the phase that the warp arrived in. */
static uint32_t arrive(uint64_t *barrier, uint32_t threads, uint32_t votes)
{
    counted_barrier old = {.packed = __atomic_load_n(barrier, __ATOMIC_RELAXED)};
    counted_barrier next;
    do {
        next = old;
        next.arrivals += CW_WARP_SIZE;
        next.votes += votes;
        if (next.arrivals >= threads) {
            next = (counted_barrier){.last_votes = next.votes, .phase = old.phase + 1};
        }
    } while (!__atomic_compare_exchange_n(barrier, &old.packed, next.packed, false,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return old.phase;
}

ROUTINE bool cw_try_counted_barrier(cw_barrier_state *state, cw_meeting *own)
{
    uint64_t *barrier = &state->counted[own->detail % CW_BARRIER_COUNT];
    if (!own->phase) {
        uint32_t leader = (uint32_t)__builtin_ctz(cw_active_lanes());
        uint32_t votes = (uint32_t)__builtin_popcount(cw_ballot(~0U, (uint32_t)own->value));
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        uint32_t phase = cw_lane() == leader ? arrive(barrier, own->members, votes) : 0;
        own->phase = cw_shuffle(~0U, phase, leader) + 1;
    }
    counted_barrier now = {.packed = __atomic_load_n(barrier, __ATOMIC_RELAXED)};
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    own->value = now.last_votes;
    return own->op == CW_OP_BARRIER_ARRIVE || now.phase + 1U != own->phase;
}

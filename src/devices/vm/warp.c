/* Where the lanes of a warp wait for one another. */
#include <assert.h>

#include "devices/vm/arithmetic.h"
#include "devices/vm/observer.h"

static uint64_t value_of(const cw_vm_warp *warp, uint32_t lane)
{
    return cw_vm_source(&warp->threads[lane], 1);
}

static uint32_t peers_with(const cw_vm_warp *warp, uint32_t peers, uint64_t value)
{
    uint32_t found = 0;
    CW_VM_EACH_BIT (lane, peers) {
        found |= (uint32_t)(value_of(warp, lane) == value) << lane;
    }
    return found;
}

static uint64_t reduce(const cw_vm_warp *warp, uint32_t peers, cw_combine combine)
{
    uint64_t total = value_of(warp, (uint32_t)__builtin_ctz(peers));
    CW_VM_EACH_BIT (lane, peers & (peers - 1)) {
        total = cw_vm_combine_integers(combine, 32, total, value_of(warp, lane));
    }
    return total;
}

static uint64_t shuffle(const cw_vm_warp *warp, uint32_t peers, uint64_t lane)
{
    return lane < CW_WARP_SIZE && peers >> lane & 1 ? value_of(warp, (uint32_t)lane) : 0;
}

static uint64_t result_for(const cw_vm_thread *thread, uint32_t peers)
{
    const cw_vm_warp *warp = cw_vm_warp_of(thread);
    const cw_vm_step *step = thread->step;
    switch (step->op) {
    case CW_OP_SHUFFLE: return shuffle(warp, peers, cw_vm_source(thread, 2));
    case CW_OP_BALLOT: return peers_with(warp, peers, true);
    case CW_OP_MATCH: return peers_with(warp, peers, cw_vm_source(thread, 1));
    default:
        assert(step->op == CW_OP_WARP_REDUCE);
        return reduce(warp, peers, step->origin->attributes.combine);
    }
}

/* A result never takes the slot of one of its own sources, so the order of lanes is free. */
static void complete_meeting(cw_vm_warp *warp, uint32_t peers)
{
    CW_VM_TELL(cw_vm_grid_of(warp->threads), meet, warp, peers);
    CW_VM_EACH_BIT (lane, peers) {
        cw_vm_thread *thread = &warp->threads[lane];
        if (thread->step->op != CW_OP_WARP_SYNC) {
            cw_vm_give(thread, result_for(thread, peers));
        }
    }
    CW_VM_EACH_BIT (lane, peers) {
        warp->threads[lane].step++;
    }
    warp->meeting &= ~peers;
    warp->ready |= peers;
}

static bool is_same_meeting(const cw_vm_thread *a, const cw_vm_thread *b)
{
    return a->step->op == b->step->op && cw_vm_source(a, 0) == cw_vm_source(b, 0) &&
           a->step->origin->attributes.combine == b->step->origin->attributes.combine;
}

static void try_meeting(cw_vm_warp *warp, const cw_vm_thread *thread)
{
    uint32_t peers = (uint32_t)cw_vm_source(thread, 0) & warp->live;
    /* PTX leaves a lane outside its own mask undefined. Nobody waits for it, so it meets alone. */
    if (!(peers & cw_vm_lane_bit(thread))) {
        peers = cw_vm_lane_bit(thread);
    }
    if (peers & ~warp->meeting) {
        return;
    }
    CW_VM_EACH_BIT (lane, peers) {
        if (!is_same_meeting(thread, &warp->threads[lane])) {
            return;
        }
    }
    complete_meeting(warp, peers);
}

cw_vm_outcome cw_vm_meet(cw_vm_thread *thread)
{
    cw_vm_warp *warp = cw_vm_warp_of(thread);
    warp->meeting |= cw_vm_lane_bit(thread);
    try_meeting(warp, thread);
    return CW_VM_WAITING;
}

void cw_vm_review_meetings(cw_vm_warp *warp)
{
    CW_VM_EACH_BIT (lane, warp->meeting) {
        if (warp->meeting >> lane & 1) {
            try_meeting(warp, &warp->threads[lane]);
        }
    }
}

void cw_vm_release_gathering(cw_vm_warp *warp)
{
    const cw_vm_thread *earliest = &warp->threads[__builtin_ctz(warp->gathering)];
    uint32_t group = 0;
    CW_VM_EACH_BIT (lane, warp->gathering) {
        const cw_vm_thread *thread = &warp->threads[lane];
        int order = cw_vm_compare_places(thread, earliest);
        if (order < 0) {
            earliest = thread;
            group = 0;
        }
        group |= (uint32_t)(order <= 0) << lane;
    }
    CW_VM_EACH_BIT (lane, group) {
        warp->threads[lane].companions = group;
        warp->threads[lane].step++;
    }
    CW_VM_TELL(cw_vm_grid_of(earliest), gather, warp, group);
    warp->gathering &= ~group;
    warp->ready |= group;
}

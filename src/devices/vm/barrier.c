/* A block's barriers. Lanes first wait for the rest of their warp, which then arrives as one. */
#include <inttypes.h>

#include "devices/vm/observer.h"

/* A barrier also opens when the only warps that it lacks have exited. */
static bool is_complete(const cw_vm_block *block, const cw_vm_barrier *barrier)
{
    if (barrier->expected && barrier->arrivals >= barrier->expected) {
        return true;
    }
    return !(block->live_warps & ~barrier->warps) &&
           barrier->expected <= block->warp_count * CW_WARP_SIZE;
}

static void release_waiting(cw_vm_warp *warp, uint32_t number, uint32_t true_count)
{
    CW_VM_EACH_BIT (lane, warp->waiting[number]) {
        cw_vm_thread *thread = &warp->threads[lane];
        if (thread->step->op == CW_OP_BARRIER_COUNT) {
            cw_vm_give(thread, true_count);
        }
        thread->step++;
    }
    warp->ready_later |= warp->waiting[number];
    warp->waiting[number] = 0;
}

static void count_warp(cw_vm_block *block, cw_vm_warp *warp, uint32_t number)
{
    CW_VM_TELL(block->worker->grid, arrive, warp, number);
    cw_vm_barrier *barrier = &block->barriers[number];
    barrier->warps |= UINT32_C(1) << (warp - block->warps);
    barrier->arrivals += CW_WARP_SIZE;
    CW_VM_EACH_BIT (lane, warp->arriving[number]) {
        cw_vm_thread *thread = &warp->threads[lane];
        barrier->expected = (uint32_t)cw_vm_source(thread, 1);
        if (thread->step->op == CW_OP_BARRIER_COUNT) {
            barrier->true_count += (uint32_t)cw_vm_source(thread, 2);
        }
        if (thread->step->op == CW_OP_BARRIER_ARRIVE) {
            thread->step++;
            warp->ready_later |= cw_vm_lane_bit(thread);
        } else {
            warp->waiting[number] |= cw_vm_lane_bit(thread);
        }
    }
    warp->arriving[number] = 0;
}

static void review_barrier(cw_vm_block *block, cw_vm_warp *warp, uint32_t number)
{
    if (warp->live && warp->arriving[number] == warp->live) {
        count_warp(block, warp, number);
    }
    cw_vm_barrier *barrier = &block->barriers[number];
    if (barrier->warps && is_complete(block, barrier)) {
        CW_VM_TELL(block->worker->grid, open, block, number);
        CW_VM_EACH_BIT (index, barrier->warps) {
            release_waiting(&block->warps[index], number, barrier->true_count);
        }
        *barrier = (cw_vm_barrier){0};
    }
}

cw_vm_outcome cw_vm_arrive(cw_vm_thread *thread)
{
    uint32_t number = (uint32_t)cw_vm_source(thread, 0);
    uint32_t expected = (uint32_t)cw_vm_source(thread, 1);
    if (number >= CW_BARRIER_COUNT) {
        return cw_vm_fault(thread, CW_ILLEGAL_INSTRUCTION, "there is no barrier %" PRIu32, number);
    }
    if (expected % CW_WARP_SIZE) {
        return cw_vm_fault(thread, CW_ILLEGAL_INSTRUCTION,
                           "a barrier's count of %" PRIu32 " threads is not a multiple of %d",
                           expected, CW_WARP_SIZE);
    }
    cw_vm_warp *warp = cw_vm_warp_of(thread);
    warp->arriving[number] |= cw_vm_lane_bit(thread);
    review_barrier(thread->block, warp, number);
    return CW_VM_WAITING;
}

void cw_vm_review_barriers(cw_vm_block *block, cw_vm_warp *warp)
{
    for (uint32_t number = 0; number < CW_BARRIER_COUNT; number++) {
        if (warp->arriving[number] || block->barriers[number].warps) {
            review_barrier(block, warp, number);
        }
    }
}

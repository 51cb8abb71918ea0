/*
 * Threads that miss a barrier or a warp-wide operation. One that has returned early does no harm.
 * One that went round it, and stored something in the code beyond, was live and should have come.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/threads.h"

static const cw_vm_step *kernel_step_of(const cw_vm_thread *thread)
{
    return thread->call_depth ? cw_notes_of(thread)->call : thread->step;
}

static bool reaches(const cw_block *from, const cw_block *to)
{
    uint32_t count = from->function->blocks.count;
    bool *seen = cw_check_allocate(count, sizeof *seen);
    const cw_block **pending = (const cw_block **)cw_check_allocate(count + 1, sizeof(cw_block *));
    pending[0] = from;
    for (uint32_t left = 1; left;) {
        const cw_block *block = pending[--left];
        CW_EACH (successor, block->successors) {
            if (!seen[(*successor)->id]) {
                seen[(*successor)->id] = true;
                pending[left++] = *successor;
            }
        }
    }
    bool is_reached = seen[to->id];
    free(seen);
    free((void *)pending);
    return is_reached;
}

static bool has_gone_round(const cw_vm_thread *absent, const cw_vm_step *meeting)
{
    enum { UNKNOWN, NO, YES };
    const cw_vm_step *store = cw_notes_of(absent)->last_store;
    if (!store) {
        return false;
    }
    const cw_site_id key[] = {cw_site_of(absent, meeting), cw_site_of(absent, store)};
    uint64_t *answer = cw_check_value_of(key, sizeof key);
    if (*answer == UNKNOWN) {
        const cw_block *first = meeting->origin->block;
        const cw_block *second = store->origin->block;
        *answer = reaches(first, second) && !reaches(second, first) ? YES : NO;
    }
    return *answer == YES;
}

static const cw_vm_thread *find_absentee(const cw_vm_warp *warp, uint32_t lanes,
                                         const cw_vm_thread *present)
{
    uint32_t existing =
        (uint32_t)cw_low_bits(cw_vm_grid_of(present)->block_threads - warp->threads->index);
    CW_VM_EACH_BIT (lane, lanes & existing & ~warp->live) {
        if (has_gone_round(&warp->threads[lane], kernel_step_of(present))) {
            return &warp->threads[lane];
        }
    }
    return NULL;
}

static cw_finding describe_absence(cw_check_kind kind, const cw_vm_thread *present,
                                   const cw_vm_thread *absent)
{
    return (cw_finding){kind, cw_place_of(present, present->step),
                        cw_place_of(absent, cw_notes_of(absent)->store_itself),
                        .other_role = "another thread went on without it, to here"};
}

void cw_check_meeting(const cw_vm_warp *warp, uint32_t peers)
{
    const cw_vm_thread *thread = &warp->threads[__builtin_ctz(peers)];
    uint32_t mask = (uint32_t)cw_vm_source(thread, 0);
    if (mask == peers) {
        return;
    }
    bool is_outside = !(mask & cw_vm_lane_bit(thread));
    const cw_vm_thread *absent = is_outside ? NULL : find_absentee(warp, mask, thread);
    if (!(is_outside || absent) ||
        !cw_is_news(CW_FINDS_MASK, cw_site_of(thread, thread->step), 0)) {
        return;
    }
    if (is_outside) {
        cw_report_finding(&(cw_finding){CW_FINDS_MASK, .place = cw_place_of(thread, thread->step)},
                          "mask 0x%08" PRIx32 " leaves out lane %d, which calls with it", mask,
                          __builtin_ctz(peers));
    } else {
        cw_finding finding = describe_absence(CW_FINDS_MASK, thread, absent);
        cw_report_finding(&finding,
                          "mask 0x%08" PRIx32
                          " names live lanes that do not come; those of 0x%08" PRIx32 " do",
                          mask, peers);
    }
}

/* The compiler may copy a barrier, so it is the lines that must agree. */
static bool are_on_one_line(const cw_vm_step *a, const cw_vm_step *b)
{
    cw_location first = a->origin->location;
    cw_location second = b->origin->location;
    return a == b || !first.file || !second.file ||
           (first.line == second.line && strcmp(first.file, second.file) == 0);
}

static void check_attendance(const cw_vm_warp *warp, const cw_vm_thread *first)
{
    cw_site_id site = cw_site_of(first, first->step);
    const cw_vm_thread *absent = find_absentee(warp, UINT32_MAX, first);
    if (absent && cw_is_news(CW_FINDS_BARRIER, site, 0)) {
        cw_finding finding = describe_absence(CW_FINDS_BARRIER, first, absent);
        cw_report_finding(&finding, "only some of the block's live threads reach this barrier");
    }
    CW_VM_EACH_BIT (lane, warp->live) {
        const cw_vm_thread *other = &warp->threads[lane];
        bool may_differ = first->step->immediate && other->step->immediate;
        if (!may_differ && !are_on_one_line(first->step, other->step)) {
            if (cw_is_news(CW_FINDS_BARRIER, site, cw_site_of(other, other->step))) {
                cw_report_finding(&(cw_finding){CW_FINDS_BARRIER, cw_place_of(first, first->step),
                                                cw_place_of(other, other->step),
                                                .other_role = "another thread waits here instead"},
                                  "only some of the block's live threads reach this barrier");
            }
            return;
        }
    }
}

void cw_check_barrier(const cw_vm_block *block, uint32_t barrier)
{
    /* One with a count is meant for only some threads. */
    if (block->barriers[barrier].expected || !block->live_warps) {
        return;
    }
    const cw_vm_warp *warp = &block->warps[__builtin_ctz(block->live_warps)];
    const cw_vm_thread *first = &warp->threads[__builtin_ctz(warp->live)];
    for (uint32_t i = 0; i < block->warp_count; i++) {
        check_attendance(&block->warps[i], first);
    }
    cw_block_notes *notes = block->notes;
    for (uint32_t i = 0; i < block->worker->grid->block_threads; i++) {
        notes->threads[i].last_store = NULL;
    }
}

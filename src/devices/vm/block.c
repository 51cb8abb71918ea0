/*
 * Schedules the threads of one block. Warps take turns, and within a warp's turn each lane runs
 * until it has to wait. A lane that spins or runs out of time sits out the rest of the turn.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "devices/vm/observer.h"

enum {
    SHARED_ALIGNMENT = 1024,
    /* A busy lane may be waiting for a gathering one, which therefore goes on after this long. */
    LONGEST_HOLD = 64,
    IDLE_LIMIT = 256,
    IDLENESS_OF_SPINNING = 32,
};

/* A set of the outcomes of threads' turns. */
typedef unsigned outcome_set;

enum {
    OUT_OF_TIME = 1U << CW_VM_POLLING | 1U << CW_VM_COMPUTING,
    GAVE_WAY = OUT_OF_TIME | 1U << CW_VM_SPINNING,
};

static bool has(outcome_set outcomes, cw_vm_outcome outcome)
{
    return outcomes >> outcome & 1;
}

cw_vm_block *cw_vm_block_create(cw_vm_worker *worker)
{
    const cw_vm_grid *grid = worker->grid;
    cw_vm_block *block = calloc(1, sizeof *block + grid->block_threads * sizeof *block->threads);
    if (!block) {
        return NULL;
    }
    block->worker = worker;
    block->warp_count = (grid->block_threads + CW_WARP_SIZE - 1) / CW_WARP_SIZE;
    block->shared =
        aligned_alloc(SHARED_ALIGNMENT, cw_align_up(grid->shared_size + 1, SHARED_ALIGNMENT));
    if (!block->shared) {
        free(block);
        return NULL;
    }
    return block;
}

void cw_vm_block_destroy(cw_vm_block *block)
{
    CW_VM_TELL(block->worker->grid, destroy_block, block);
    for (uint32_t i = 0; i < block->worker->grid->block_threads; i++) {
        cw_vm_release_stack(&block->threads[i]);
    }
    free(block->shared);
    free(block);
}

void cw_vm_block_start(cw_vm_block *block, uint64_t index)
{
    const cw_vm_grid *grid = block->worker->grid;
    block->number = index;
    block->index = cw_vm_position(index, grid->launch->grid);
    block->live_warps = (uint32_t)cw_low_bits(block->warp_count);
    block->idleness = 0;
    memset(block->shared, 0, grid->shared_size);
    memset(block->barriers, 0, sizeof block->barriers);
    for (uint32_t first = 0; first < grid->block_threads; first += CW_WARP_SIZE) {
        uint32_t lanes = (uint32_t)cw_low_bits(grid->block_threads - first);
        block->warps[first / CW_WARP_SIZE] =
            (cw_vm_warp){.threads = &block->threads[first], .live = lanes, .ready_later = lanes};
    }
    for (uint32_t i = 0; i < grid->block_threads; i++) {
        block->threads[i] =
            (cw_vm_thread){.block = block, .index = i, .time_left = CW_VM_TIME_SLICE};
    }
    CW_VM_TELL(grid, start_block, block);
}

static void retire(cw_vm_thread *thread)
{
    cw_vm_block *block = thread->block;
    cw_vm_warp *warp = cw_vm_warp_of(thread);
    CW_VM_TELL(block->worker->grid, retire, thread);
    cw_vm_release_stack(thread);
    warp->live &= ~cw_vm_lane_bit(thread);
    if (!warp->live) {
        block->live_warps &= ~(UINT32_C(1) << thread->index / CW_WARP_SIZE);
    }
    cw_vm_review_meetings(warp);
    /* A warp with a lane still to run cannot have arrived anywhere. */
    if (!warp->ready) {
        cw_vm_review_barriers(block, warp);
    }
}

/* Removes the next lane or warp from a mask, and returns its number. */
static uint32_t take_next(uint32_t *mask, cw_vm_order order)
{
    int next = order == CW_VM_ASCENDING ? __builtin_ctz(*mask) : 31 - __builtin_clz(*mask);
    *mask &= ~(UINT32_C(1) << next);
    return (uint32_t)next;
}

static outcome_set run_ready_lanes(cw_vm_warp *warp, cw_vm_order order)
{
    outcome_set outcomes = 0;
    while (warp->ready && !has(outcomes, CW_VM_FAULTED)) {
        cw_vm_thread *thread = &warp->threads[take_next(&warp->ready, order)];
        cw_vm_outcome outcome = cw_vm_run_thread(thread);
        if (outcome == CW_VM_EXITED) {
            retire(thread);
        } else if (has(GAVE_WAY, outcome)) {
            warp->ready_later |= cw_vm_lane_bit(thread);
        }
        outcomes |= 1U << outcome;
    }
    return outcomes;
}

static outcome_set run_warp(cw_vm_warp *warp, cw_vm_order order)
{
    warp->ready = warp->ready_later;
    warp->ready_later = 0;
    outcome_set outcomes = run_ready_lanes(warp, order);
    while (warp->gathering && !has(outcomes, CW_VM_FAULTED)) {
        if ((outcomes & OUT_OF_TIME) && warp->turns_held < LONGEST_HOLD) {
            warp->turns_held++;
            return outcomes;
        }
        cw_vm_release_gathering(warp);
        outcomes |= run_ready_lanes(warp, order);
    }
    warp->turns_held = 0;
    return outcomes;
}

static outcome_set run_warps(cw_vm_block *block)
{
    cw_vm_order order = block->worker->grid->order;
    outcome_set outcomes = 0;
    for (uint32_t rest = block->live_warps; rest && !has(outcomes, CW_VM_FAULTED);) {
        outcomes |= run_warp(&block->warps[take_next(&rest, order)], order);
    }
    return outcomes;
}

static void report_deadlock(const cw_vm_block *block)
{
    /* Lanes that wait for each other keep their warp from any barrier, so they are the cause. */
    const cw_vm_warp *warp = &block->warps[__builtin_ctz(block->live_warps)];
    CW_VM_EACH_BIT (index, block->live_warps) {
        warp = !warp->meeting && block->warps[index].meeting ? &block->warps[index] : warp;
    }
    const cw_vm_thread *thread =
        &warp->threads[__builtin_ctz(warp->meeting ? warp->meeting : warp->live)];
    uint32_t source = (uint32_t)cw_vm_source(thread, 0);
    if (warp->meeting) {
        cw_vm_fault(thread, CW_DEADLOCK,
                    "deadlock: not all the lanes of mask 0x%08" PRIx32 " can come to this %s",
                    source, cw_op_table[thread->step->op].name);
    } else {
        cw_vm_fault(thread, CW_DEADLOCK,
                    "deadlock: not all the threads that barrier %" PRIu32 " needs can come to it",
                    source);
    }
}

void cw_vm_block_run(cw_vm_block *block)
{
    const cw_vm_grid *grid = block->worker->grid;
    while (block->live_warps && !atomic_load(&grid->failed)) {
        outcome_set outcomes = run_warps(block);
        if (!outcomes) {
            report_deadlock(block);
        } else if (has(outcomes, CW_VM_EXITED)) {
            block->idleness = 0;
        } else if (outcomes & GAVE_WAY) {
            uint32_t growth = has(outcomes, CW_VM_COMPUTING) ? 1 : IDLENESS_OF_SPINNING;
            block->idleness = CW_MIN(block->idleness + growth, IDLE_LIMIT);
            return;
        }
    }
}

bool cw_vm_block_is_idle(const cw_vm_block *block)
{
    return block->idleness == IDLE_LIMIT;
}

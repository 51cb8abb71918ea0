/*
 * Happens-before within a launch, after the PTX memory model (ISA chapter 8). A block has one time,
 * which goes up at each synchronisation. Barriers and whole warps need only note it. All else is
 * passed on in clocks.
 *
 * Some idioms that the model does not cover hold on GPUs, and NVIDIA's libraries use them. They
 * pass:
 * - a fence counts for all who then meet at a barrier or a shuffle;
 * - those two acquire what was seen before them, and so does a strong access;
 * - reads are over by the next shuffle or barrier, and a strong store then releases them unfenced.
 */
#include "checks/threads.h"

/* Gives a time that covers every access so far. At the end of time, everything is in order. */
static uint32_t tick(cw_block_notes *block)
{
    return block->now == UINT32_MAX ? block->now : block->now++;
}

static uint64_t key_of_warp(const cw_vm_thread *thread)
{
    return cw_block_notes_of(thread)->key + CW_KEY_WARPS + (thread->index / CW_WARP_SIZE);
}

/* Adds the thread's past to the clock. */
static void publish(cw_clock **clock, const cw_vm_thread *thread)
{
    cw_block_notes *block = cw_block_notes_of(thread);
    cw_clock *own = NULL;
    cw_clock_advance(&own, block->key + thread->index, tick(block));
    cw_clock_advance(&own, key_of_warp(thread), block->warp_times[thread->index / CW_WARP_SIZE]);
    cw_clock_advance(&own, block->key + CW_KEY_BLOCK, block->barrier_time);
    cw_clock_join(&own, cw_launch_notes_of(thread)->job.clock);
    cw_clock_join(&own, cw_notes_of(thread)->known);
    cw_clock_join(clock, own);
    cw_clock_assign(&own, NULL);
    block->has_clocks = true;
}

static cw_level level_of(const cw_vm_step *step)
{
    return step->origin->attributes.scope == CW_SCOPE_BLOCK ? CW_IN_BLOCK : CW_IN_DEVICE;
}

static bool acquires(cw_order order)
{
    return order >= CW_ORDER_ACQUIRE && order != CW_ORDER_RELEASE;
}

static bool releases(cw_order order)
{
    return order >= CW_ORDER_RELEASE;
}

void cw_order_fence(cw_vm_thread *thread)
{
    cw_thread_notes *notes = cw_notes_of(thread);
    cw_order order = thread->step->origin->attributes.order;
    cw_level level = level_of(thread->step);
    if (acquires(order)) {
        cw_clock_join(&notes->known, notes->seen[level]);
    }
    if (releases(order) && cw_is_checked(CW_FINDS_RACE)) {
        publish(&notes->fenced[CW_IN_BLOCK], thread);
        cw_clock_assign(&notes->fenced[level], notes->fenced[CW_IN_BLOCK]);
    }
}

/* Accesses */

static void receive(cw_vm_thread *thread, const cw_signal *signal)
{
    cw_block_notes *block = cw_block_notes_of(thread);
    cw_thread_notes *notes = cw_notes_of(thread);
    bool is_near = signal->block == block->key;
    cw_clock *news[] = {
        is_near ? signal->clocks[CW_IN_BLOCK] : NULL,
        is_near || level_of(thread->step) == CW_IN_DEVICE ? signal->clocks[CW_IN_DEVICE] : NULL};
    block->has_clocks = true;
    cw_clock_join(&block->finished_reads, signal->finished_reads);
    if (acquires(thread->step->origin->attributes.order)) {
        cw_clock_join(&notes->known, news[CW_IN_BLOCK]);
        cw_clock_join(&notes->known, news[CW_IN_DEVICE]);
        return;
    }
    cw_clock_join(&notes->seen[CW_IN_BLOCK], news[CW_IN_BLOCK]);
    cw_clock_join(&notes->seen[CW_IN_DEVICE], news[CW_IN_BLOCK]);
    cw_clock_join(&notes->seen[CW_IN_DEVICE], news[CW_IN_DEVICE]);
}

static void send(cw_vm_thread *thread, cw_history *history, uint64_t address)
{
    const cw_vm_step *step = thread->step;
    const cw_thread_notes *notes = cw_notes_of(thread);
    bool is_release = releases(step->origin->attributes.order);
    cw_block_notes *own = cw_block_notes_of(thread);
    bool ends_reads = step->op == CW_OP_STORE && own->barrier_time && !history->is_shared;
    cw_signal *signal =
        cw_history_signal(history, address, is_release || ends_reads || notes->fenced[CW_IN_BLOCK]);
    if (!signal) {
        return;
    }
    if (ends_reads) {
        cw_clock_advance(&own->finished_reads, own->key + CW_KEY_BLOCK, own->barrier_time);
        cw_clock_assign(&signal->finished_reads, own->finished_reads);
    }
    /* An atomic operation carries on what came before it. So does a store to part of a word. */
    bool replaces = step->op == CW_OP_STORE && cw_vm_access_size(step) >= sizeof(uint32_t);
    if (replaces || signal->block != own->key) {
        cw_clock_assign(&signal->clocks[CW_IN_BLOCK], NULL);
    }
    if (replaces) {
        cw_clock_assign(&signal->clocks[CW_IN_DEVICE], NULL);
    }
    signal->block = own->key;
    cw_level widest = history->is_shared ? CW_IN_BLOCK : level_of(step);
    for (cw_level level = CW_IN_BLOCK; level <= widest; level++) {
        if (is_release) {
            publish(&signal->clocks[level], thread);
        } else {
            cw_clock_join(&signal->clocks[level], notes->fenced[level]);
        }
    }
}

static bool holds_source(const cw_vm_thread *thread, uint64_t address, uint32_t index)
{
    uint64_t value = cw_vm_source(thread, index);
    const uint8_t *memory = (const uint8_t *)(uintptr_t)address;
    for (uint32_t bit = 0; bit < thread->step->bits; bit += 8) {
        if (memory[bit / 8] != (uint8_t)(value >> bit)) {
            return false;
        }
    }
    return true;
}

static unsigned manner_of(const cw_vm_thread *thread, uint64_t address)
{
    const cw_vm_step *step = thread->step;
    unsigned manner = 0;
    if (!step->is_weak) {
        manner = CW_IS_STRONG | (level_of(step) == CW_IN_BLOCK ? CW_HAS_BLOCK_SCOPE : 0);
    }
    if (step->op != CW_OP_STORE) {
        bool writes = step->op == CW_OP_ATOMIC ||
                      (step->op == CW_OP_COMPARE_SWAP && holds_source(thread, address, 1));
        return manner | (writes ? CW_WRITES : 0);
    }
    bool is_same = true;
    for (uint32_t i = 0; is_same && i < step->components; i++) {
        is_same = holds_source(thread, address + (i * step->bits / 8), 1 + i);
    }
    return manner | CW_WRITES | (is_same ? CW_REWRITES : 0);
}

void cw_order_access(cw_vm_thread *thread, cw_history *history, const cw_object *object,
                     uint64_t address)
{
    if (!cw_is_checked(CW_FINDS_RACE)) {
        return;
    }
    const cw_vm_step *step = thread->step;
    const cw_block_notes *block = cw_block_notes_of(thread);
    const cw_thread_notes *notes = cw_notes_of(thread);
    cw_plain_read read = cw_plain_read_by(thread, step);
    if (step->is_weak && step->op == CW_OP_LOAD &&
        cw_history_add_read(history, &read, address, cw_vm_access_size(step))) {
        return;
    }
    const cw_signal *signal = step->is_weak || step->op == CW_OP_STORE
                                  ? NULL
                                  : cw_history_signal(history, address, false);
    if (signal) {
        receive(thread, signal);
    }
    cw_access access = {
        .job = &cw_launch_notes_of(thread)->job,
        .thread = block->key + thread->index,
        .time = block->now,
        .warp_time = block->warp_times[thread->index / CW_WARP_SIZE],
        .exchange_time = block->exchange_times[thread->index / CW_WARP_SIZE],
        .block_time = block->barrier_time,
        .known = notes->known,
        .also_known = step->is_weak ? NULL : notes->seen[CW_IN_DEVICE],
        .finished_reads = block->finished_reads,
        .site = cw_site_of(thread, step),
        .manner = manner_of(thread, address),
        .object = object,
        .address = address,
        .size = cw_vm_access_size(step),
    };
    cw_history_add(history, &access);
    if (!step->is_weak && (access.manner & CW_WRITES)) {
        send(thread, history, address);
    }
}

/* Meetings */

/* What threads that meet have between them. */
typedef struct {
    cw_clock *known;
    cw_clock *fenced[CW_LEVEL_COUNT];
} pool;

static void contribute(pool *self, const cw_vm_warp *warp, uint32_t lanes)
{
    CW_VM_EACH_BIT (lane, lanes) {
        cw_thread_notes *notes = cw_notes_of(&warp->threads[lane]);
        cw_clock_join(&self->known, notes->known);
        cw_clock_join(&self->known, notes->seen[CW_IN_DEVICE]);
        for (cw_level level = 0; level < CW_LEVEL_COUNT; level++) {
            cw_clock_join(&self->fenced[level], notes->fenced[level]);
            cw_clock_assign(&notes->seen[level], NULL);
        }
    }
}

static void share_out(const pool *self, const cw_vm_warp *warp, uint32_t lanes)
{
    CW_VM_EACH_BIT (lane, lanes) {
        cw_thread_notes *notes = cw_notes_of(&warp->threads[lane]);
        cw_clock_assign(&notes->known, self->known);
        for (cw_level level = 0; level < CW_LEVEL_COUNT; level++) {
            cw_clock_assign(&notes->fenced[level], self->fenced[level]);
        }
    }
}

static void drain(pool *self)
{
    cw_clock_assign(&self->known, NULL);
    cw_clock_assign(&self->fenced[CW_IN_BLOCK], NULL);
    cw_clock_assign(&self->fenced[CW_IN_DEVICE], NULL);
}

void cw_order_lanes(cw_vm_warp *warp, uint32_t peers)
{
    const cw_vm_thread *first = warp->threads;
    cw_block_notes *block = cw_block_notes_of(first);
    uint32_t time = tick(block);
    pool common = {0};
    /* Lanes that have exited count only if the mask names them. */
    const cw_vm_thread *peer = &warp->threads[__builtin_ctz(peers)];
    uint32_t named = (uint32_t)cw_vm_source(peer, 0);
    bool is_exchange = peer->step->op != CW_OP_WARP_SYNC;
    if (named == UINT32_MAX) {
        (is_exchange ? block->exchange_times : block->warp_times)[first->index / CW_WARP_SIZE] =
            time;
    } else if (!is_exchange) {
        CW_VM_EACH_BIT (lane, named) {
            cw_clock_advance(&common.known, block->key + first->index + lane, time);
        }
        block->has_clocks = true;
    }
    if (block->has_clocks) {
        contribute(&common, warp, peers);
        share_out(&common, warp, peers);
        drain(&common);
    }
}

void cw_order_arrival(cw_vm_warp *warp, uint32_t barrier)
{
    const cw_vm_thread *first = &warp->threads[__builtin_ctz(warp->live)];
    cw_block_notes *block = cw_block_notes_of(first);
    if (cw_vm_source(first, 1)) {
        cw_clock_advance(&block->arrivals[barrier], key_of_warp(first), tick(block));
        pool common = {0};
        contribute(&common, warp, warp->live);
        share_out(&common, warp, warp->live);
        cw_clock_join(&block->arrivals[barrier], common.known);
        drain(&common);
        block->has_clocks = true;
    }
}

void cw_order_barrier(cw_vm_block *block, uint32_t barrier)
{
    cw_block_notes *notes = block->notes;
    pool common = {0};
    if (!block->barriers[barrier].expected) {
        notes->barrier_time = tick(notes);
    }
    for (uint32_t i = 0; notes->has_clocks && i < block->warp_count; i++) {
        contribute(&common, &block->warps[i], block->warps[i].waiting[barrier]);
    }
    cw_clock_join(&common.known, notes->arrivals[barrier]);
    cw_clock_assign(&notes->arrivals[barrier], NULL);
    for (uint32_t i = 0; notes->has_clocks && i < block->warp_count; i++) {
        share_out(&common, &block->warps[i], block->warps[i].waiting[barrier]);
    }
    drain(&common);
}

void cw_drop_clocks(cw_vm_block *block)
{
    cw_block_notes *notes = block->notes;
    for (uint32_t i = 0; notes->has_clocks && i < block->worker->grid->block_threads; i++) {
        cw_thread_notes *thread = &notes->threads[i];
        cw_clock_assign(&thread->known, NULL);
        for (cw_level level = 0; level < CW_LEVEL_COUNT; level++) {
            cw_clock_assign(&thread->seen[level], NULL);
            cw_clock_assign(&thread->fenced[level], NULL);
        }
    }
    for (uint32_t i = 0; i < CW_BARRIER_COUNT; i++) {
        cw_clock_assign(&notes->arrivals[i], NULL);
    }
    cw_clock_assign(&notes->finished_reads, NULL);
    notes->has_clocks = false;
}

/*
 * Decides which groups of a block run next. Compiled code handles plain barriers by itself, and
 * comes here only for lanes that wait apart from their group, spin, or use a counted barrier.
 */
#include "targets/simd/host/schedule.h"

#include <string.h>

enum {
    MAX_WARPS = CW_MAX_BLOCK_THREADS / CW_WARP_SIZE,
    WHOLE_BLOCK = CW_BARRIER_COUNT, /* the barrier's index */
    TURNS = 16,                     /* passes with spinning lanes, before other blocks get to run */
};

static cw_simd_group *group_at(const cw_schedule *block, uint32_t index)
{
    return (cw_simd_group *)(block->abi.groups + (size_t)index * block->layout->group_size);
}

static uint32_t warp_of(const cw_simd_group *group)
{
    return group->first_thread / CW_WARP_SIZE;
}

static uint32_t first_lane_of(const cw_simd_group *group)
{
    return group->first_thread % CW_WARP_SIZE;
}

static uint32_t lanes_of(const cw_simd_group *group)
{
    return group->mask << first_lane_of(group);
}

void cw_simd_start_groups(cw_schedule *block)
{
    const cw_simd_layout *layout = block->layout;
    uint32_t threads = block->thread_count;
    block->abi.scheduled = false;
    block->abi.group_count = 0;
    for (uint32_t first = 0; first < threads; first += layout->width) {
        cw_simd_group *group = group_at(block, block->abi.group_count++);
        group->state = CW_GROUP_READY;
        group->resume = 0;
        group->mask = (uint32_t)cw_low_bits(CW_MIN(threads - first, layout->width));
        group->first_thread = first;
    }
    for (uint32_t first = 0; first < threads; first += CW_WARP_SIZE) {
        block->abi.live_lanes[first / CW_WARP_SIZE] =
            (uint32_t)cw_low_bits(CW_MIN(threads - first, CW_WARP_SIZE));
    }
    block->has_waited = false;
}

/* The index of a group with just those lanes: the same one, or a copy that takes them from it. */
static uint32_t isolate(cw_schedule *block, uint32_t index, uint32_t mask)
{
    cw_simd_group *group = group_at(block, index);
    if (group->mask == mask) {
        return index;
    }
    uint32_t fresh = block->abi.group_count++;
    memcpy(group_at(block, fresh), group, block->layout->group_size);
    block->waits[fresh] = block->waits[index];
    group_at(block, fresh)->mask = mask;
    group->mask &= ~mask;
    return fresh;
}

void cw_simd_wait_at(cw_simd_block *abi, cw_simd_group *group, uint32_t mask, uint32_t resume,
                     cw_op op, cw_combine combine)
{
    cw_schedule *block = (cw_schedule *)abi;
    uint32_t index = isolate(
        block, (uint32_t)((size_t)((char *)group - abi->groups) / block->layout->group_size), mask);
    group = group_at(block, index);
    group->state = CW_GROUP_HELD;
    group->resume = resume;
    abi->scheduled = true;

    cw_simd_wait *wait = &block->waits[index];
    *wait = (cw_simd_wait){.op = op, .combine = combine};
    for (uint32_t rest = op == CW_OP_PAUSE ? 0 : mask; rest; rest &= rest - 1) {
        unsigned lane = cw_trailing_zeros(rest);
        for (size_t source = 0; source < CW_COUNT_OF(block->operands[0]); source++) {
            block->operands[warp_of(group)][source][first_lane_of(group) + lane] =
                abi->operands[source][lane];
        }
    }
    if (cw_is_barrier(op)) {
        uint64_t number = abi->operands[0][cw_trailing_zeros(mask)];
        wait->expected = (uint32_t)abi->operands[1][cw_trailing_zeros(mask)];
        wait->barrier = block->layout->counts_threads ? (uint32_t)number : WHOLE_BLOCK;
        if (number >= CW_BARRIER_COUNT || wait->expected % CW_WARP_SIZE) {
            block->fail(block, CW_ILLEGAL_INSTRUCTION, "barrier with a bad number or thread count");
        }
    }
}

/* The held groups of one warp. */
typedef struct {
    uint32_t number;
    uint32_t count;
    uint16_t groups[CW_WARP_SIZE];
} warp_groups;

static bool is_held(const cw_schedule *block, uint32_t index)
{
    return group_at(block, index)->state == CW_GROUP_HELD;
}

/* The warp's lanes that wait at the same operation, and have not been counted at a barrier. */
static uint32_t lanes_waiting_like(const cw_schedule *block, const warp_groups *warp,
                                   const cw_simd_wait *wait)
{
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < warp->count; i++) {
        const cw_simd_wait *other = &block->waits[warp->groups[i]];
        bool same =
            cw_is_barrier(wait->op)
                ? cw_is_barrier(other->op) && other->barrier == wait->barrier && !other->arrived
                : other->op == wait->op && other->combine == wait->combine;
        lanes |= same && is_held(block, warp->groups[i])
                     ? lanes_of(group_at(block, warp->groups[i]))
                     : 0;
    }
    return lanes;
}

/* Gives results to those of the group's lanes whose peers have all come. Returns their mask. */
static uint32_t complete_lanes(cw_schedule *block, const warp_groups *warp, uint32_t index)
{
    cw_simd_group *group = group_at(block, index);
    const cw_simd_wait *wait = &block->waits[index];
    const uint64_t(*operands)[CW_WARP_SIZE] =
        (const uint64_t(*)[CW_WARP_SIZE])block->operands[warp->number];
    uint32_t present = lanes_waiting_like(block, warp, wait);
    uint32_t complete = 0;
    for (uint32_t rest = group->mask; rest; rest &= rest - 1) {
        unsigned position = cw_trailing_zeros(rest);
        unsigned lane = first_lane_of(group) + position;
        uint32_t peers = (uint32_t)operands[0][lane] & block->abi.live_lanes[warp->number];
        bool ready = (peers & ~present) == 0;
        for (uint32_t others = ready ? peers : 0; others; others &= others - 1) {
            ready &= operands[0][cw_trailing_zeros(others)] == operands[0][lane];
        }
        if (ready) {
            group->results[position] =
                cw_simd_warp_result(wait->op, wait->combine, operands, peers, lane);
            complete |= 1U << position;
        }
    }
    return complete;
}

static void complete_warp_operations(cw_schedule *block, const warp_groups *warp)
{
    /* No lane leaves until all have their results, since its peers still count it as present. */
    uint32_t complete[CW_WARP_SIZE];
    for (uint32_t i = 0; i < warp->count; i++) {
        cw_op op = block->waits[warp->groups[i]].op;
        bool is_warp_wide = !cw_is_barrier(op) && op != CW_OP_PAUSE;
        complete[i] = is_warp_wide ? complete_lanes(block, warp, warp->groups[i]) : 0;
    }
    for (uint32_t i = 0; i < warp->count; i++) {
        if (complete[i]) {
            group_at(block, isolate(block, warp->groups[i], complete[i]))->state = CW_GROUP_READY;
        }
    }
}

static void open_barrier(cw_schedule *block, uint32_t number)
{
    for (uint32_t index = 0; index < block->abi.group_count; index++) {
        const cw_simd_wait *wait = &block->waits[index];
        if (is_held(block, index) && wait->arrived && wait->barrier == number) {
            cw_simd_group *group = group_at(block, index);
            group->state = CW_GROUP_READY;
            for (unsigned lane = 0; lane < CW_WARP_SIZE; lane++) {
                group->results[lane] = block->barriers[number].votes;
            }
        }
    }
    block->barriers[number] = (cw_simd_barrier){0};
}

/* A warp arrives once all its live lanes have. */
static void arrive_at_barrier(cw_schedule *block, const warp_groups *warp)
{
    cw_simd_wait first = block->waits[warp->groups[0]];
    if (!cw_is_barrier(first.op) ||
        lanes_waiting_like(block, warp, &first) != block->abi.live_lanes[warp->number]) {
        return;
    }
    cw_simd_barrier *barrier = &block->barriers[first.barrier];
    for (uint32_t i = 0; i < warp->count; i++) {
        cw_simd_group *group = group_at(block, warp->groups[i]);
        cw_simd_wait *wait = &block->waits[warp->groups[i]];
        wait->arrived = true;
        for (uint32_t rest = wait->op == CW_OP_BARRIER_COUNT ? lanes_of(group) : 0; rest;
             rest &= rest - 1) {
            barrier->votes += (uint32_t)block->operands[warp->number][2][cw_trailing_zeros(rest)];
        }
        if (wait->op == CW_OP_BARRIER_ARRIVE) {
            group->state = CW_GROUP_READY;
        }
    }
    barrier->warps |= 1U << warp->number;
    barrier->threads += CW_WARP_SIZE;
    if (barrier->threads == first.expected) {
        open_barrier(block, first.barrier);
    }
}

/* Holds the groups that the pass left at a plain barrier, and lets spinning ones go on. */
static bool sort_groups(cw_schedule *block, warp_groups *warps)
{
    bool spinning = false;
    for (uint32_t index = 0; index < block->abi.group_count; index++) {
        cw_simd_group *group = group_at(block, index);
        if (group->state == CW_GROUP_READY) {
            group->state = CW_GROUP_HELD;
            block->waits[index] = (cw_simd_wait){.op = CW_OP_BARRIER, .barrier = WHOLE_BLOCK};
        } else if (group->state == CW_GROUP_TURNED) {
            group->state = CW_GROUP_READY;
        } else if (group->state == CW_GROUP_HELD && block->waits[index].op == CW_OP_PAUSE) {
            group->state = CW_GROUP_READY;
            spinning = true;
        }
        if (group->state == CW_GROUP_HELD) {
            warp_groups *warp = &warps[warp_of(group)];
            warp->groups[warp->count++] = (uint16_t)index;
        }
    }
    return spinning;
}

/* Releases all that can go on. Returns whether any lanes are spinning. */
static bool schedule(cw_schedule *block)
{
    uint32_t warp_count = (block->thread_count + CW_WARP_SIZE - 1) / CW_WARP_SIZE;
    warp_groups warps[MAX_WARPS];
    uint32_t live_warps = 0;
    for (uint32_t number = 0; number < MAX_WARPS; number++) {
        warps[number].number = number;
        warps[number].count = 0;
        live_warps |= (uint32_t)(number < warp_count && block->abi.live_lanes[number]) << number;
    }
    if (!block->has_waited) {
        block->has_waited = true;
        memset(block->barriers, 0, sizeof block->barriers);
    }
    bool spinning = sort_groups(block, warps);
    for (uint32_t number = 0; number < warp_count; number++) {
        if (warps[number].count) {
            complete_warp_operations(block, &warps[number]);
            arrive_at_barrier(block, &warps[number]);
        }
    }
    /* Threads that have exited do not keep a barrier shut. */
    for (uint32_t number = 0; number < CW_COUNT_OF(block->barriers); number++) {
        if (block->barriers[number].warps && (live_warps & ~block->barriers[number].warps) == 0) {
            open_barrier(block, number);
        }
    }
    return spinning;
}

bool cw_simd_run_groups(cw_schedule *block)
{
    for (unsigned turns = 0; turns < TURNS;) {
        cw_simd_enter(block->entry, &block->abi);
        if (!block->abi.scheduled && !(block->abi.states & CW_SOME_AT_BARRIER)) {
            return !(block->abi.states & CW_SOME_TURNED);
        }
        turns += schedule(block);
        bool ready = false;
        block->abi.scheduled = false;
        for (uint32_t index = 0; index < block->abi.group_count; index++) {
            ready |= group_at(block, index)->state == CW_GROUP_READY;
            block->abi.scheduled |= is_held(block, index);
        }
        if (!ready && block->abi.scheduled) {
            block->fail(block, CW_DEADLOCK,
                        "deadlock: every thread waits for others that cannot come");
        }
    }
    return false;
}

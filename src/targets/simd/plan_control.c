/*
 * Partial linearisation, after Moll and Hack: a uniform branch stays a branch, and only the targets
 * of divergent ones are put in a row.
 */
#include "targets/simd/plan.h"
#include "targets/simd/speculate.h"

bool cw_may_wait(const cw_plan *plan, const cw_instruction *instruction)
{
    if (cw_op_is(instruction->op, CW_WARP_WIDE)) {
        return !plan->blocks[instruction->block->id].whole || plan->layout.width != CW_WARP_SIZE;
    }
    return cw_is_barrier(instruction->op) || instruction->op == CW_OP_PAUSE;
}

const cw_block *cw_next_block(const cw_plan *plan, const cw_block *block, const cw_block *target)
{
    const cw_block_list *deferred = &plan->blocks[block->id].deferred;
    const cw_block *first = deferred->count ? deferred->items[0] : NULL;
    return !first || (target && target->id < first->id) ? target : first;
}

/* Notes that lanes may be pending at `later` while `block` runs. True if that is news. */
static bool defer(cw_plan *plan, const cw_block *block, cw_block *later)
{
    cw_block_list *deferred = &plan->blocks[block->id].deferred;
    uint32_t position = 0;
    while (position < deferred->count && deferred->items[position]->id < later->id) {
        position++;
    }
    if (later == block || (position < deferred->count && deferred->items[position] == later)) {
        return false;
    }
    CW_PUSH(plan->arena, *deferred, later);
    for (uint32_t i = deferred->count - 1; i > position; i--) {
        deferred->items[i] = deferred->items[i - 1];
    }
    deferred->items[position] = later;
    plan->blocks[later->id].guarded = true;
    return true;
}

/* Control passes on from the block with lanes for these targets, which may be NULL. */
static bool pass_on(cw_plan *plan, const cw_block *block, cw_block *first, cw_block *second)
{
    const cw_block *next =
        cw_next_block(plan, block, second && second->id < first->id ? second : first);
    bool changed = false;
    CW_EACH (later, plan->blocks[block->id].deferred) {
        changed |= defer(plan, next, *later);
    }
    changed |= first && defer(plan, next, first);
    changed |= second && defer(plan, next, second);
    return changed;
}

static bool linearise_block(cw_plan *plan, const cw_block *block)
{
    cw_block *const *targets = block->successors.items;
    /* It may be skipped, or its lanes may all stop. */
    bool changed = pass_on(plan, block, NULL, NULL);
    if (plan->divergence.blocks[block->id].diverges) {
        plan->blocks[targets[0]->id].guarded = true;
        plan->blocks[targets[1]->id].guarded = true;
        return pass_on(plan, block, targets[0], targets[1]) || changed;
    }
    for (uint32_t i = 0; i < block->successors.count; i++) {
        changed |= pass_on(plan, block, targets[i], NULL);
    }
    return changed;
}

static bool has_wait(const cw_plan *plan, const cw_block *block)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        if (cw_may_wait(plan, instruction)) {
            return true;
        }
    }
    return false;
}

static bool has_warp_operation(const cw_block *block)
{
    bool found = false;
    CW_EACH_INSTRUCTION (instruction, block) {
        found |= cw_op_is(instruction->op, CW_WARP_WIDE);
    }
    return found;
}

/* A wait among some of the lanes splits the group, and the parts never join again. */
static void find_whole_blocks(cw_plan *plan)
{
    bool *after_split = CW_NEW_ARRAY(plan->arena, bool, plan->function->blocks.count);
    cw_block_list work = {0};
    CW_EACH (block, plan->function->blocks) {
        bool partial = plan->divergence.blocks[(*block)->id].partial;
        plan->blocks[(*block)->id].whole = !partial;
        /* A narrow group can also split when only some of its lanes find their peers. */
        if ((partial || (plan->layout.width < CW_WARP_SIZE && has_warp_operation(*block))) &&
            has_wait(plan, *block)) {
            plan->blocks[(*block)->id].whole = false;
            CW_PUSH(plan->arena, work, *block);
        }
    }
    while (work.count) {
        const cw_block *block = CW_POP(work);
        const cw_block_list *onward[] = {&block->successors, &plan->blocks[block->id].deferred};
        for (size_t i = 0; i < CW_COUNT_OF(onward); i++) {
            CW_EACH (next, *onward[i]) {
                if (!after_split[(*next)->id]) {
                    after_split[(*next)->id] = true;
                    plan->blocks[(*next)->id].whole = false;
                    CW_PUSH(plan->arena, work, *next);
                }
            }
        }
    }
}

static bool counts_threads(const cw_function *function)
{
    bool found = false;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            found |=
                cw_is_barrier(instruction->op) && (!cw_is_constant(cw_source(instruction, 1)) ||
                                                   cw_source(instruction, 1)->attributes.immediate);
        }
    }
    return found;
}

void cw_plan_control(cw_plan *plan)
{
    plan->layout.counts_threads = counts_threads(plan->function);
    plan->is_rare = cw_find_rare_blocks(plan->arena, plan->function);
    plan->blocks = CW_NEW_ARRAY(plan->arena, cw_block_plan, plan->function->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, plan->function->blocks) {
            changed |= linearise_block(plan, *block);
        }
    }
    find_whole_blocks(plan);
    CW_EACH (block, plan->function->blocks) {
        cw_block_plan *here = &plan->blocks[(*block)->id];
        /* With no lanes anywhere else, they must be here. */
        here->guarded &= !here->whole || here->deferred.count;
    }
}

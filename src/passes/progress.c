/*
 * Decides whether a kernel can simply run in step. NVIDIA's lanes make progress on their own, and
 * those of other GPUs do not. That shows if a lane spins on memory, if a barrier is for only part
 * of a block, or if lanes that part expect to meet at different instructions, or in different turns
 * of a loop.
 */
#include "passes/progress.h"

typedef struct {
    const cw_function *function;
    cw_dominators dominators;
    bool *varies; /* by value id: whether it may differ within a block */
} analysis;

bool cw_is_counted_barrier(const cw_instruction *instruction)
{
    if (!cw_is_barrier(instruction->op)) {
        return false;
    }
    const cw_value *count = cw_source(instruction, 1);
    return !cw_is_constant(count) || count->attributes.immediate != 0;
}

static bool parts_lanes(const analysis *self, const cw_block *block)
{
    return block->last->op == CW_OP_BRANCH && self->varies[cw_source(block->last, 0)->id];
}

static bool joins_lanes(const analysis *self, const cw_block *block)
{
    for (uint32_t id = self->dominators.nodes[block->id].parent->id; id < block->id; id++) {
        if (parts_lanes(self, self->function->blocks.items[id])) {
            return true;
        }
    }
    return false;
}

static bool may_vary(const analysis *self, const cw_value *value)
{
    CW_EACH (source, value->sources) {
        if (self->varies[(*source)->id]) {
            return true;
        }
    }
    uint64_t special = value->attributes.immediate;
    cw_space space = value->attributes.space;
    switch (value->op) {
    case CW_OP_SPECIAL:
        return special <= CW_SPECIAL_THREAD_Z || special == CW_SPECIAL_LANE ||
               special == CW_SPECIAL_WARP;
    case CW_OP_PHI: return joins_lanes(self, value->block);
    case CW_OP_LOAD: return space == CW_SPACE_LOCAL || space == CW_SPACE_GENERIC;
    default: return cw_op_is(value->op, CW_EFFECT);
    }
}

static void find_varying(analysis *self)
{
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, self->function->blocks) {
            CW_EACH_INSTRUCTION (value, *block) {
                if (!self->varies[value->id] && may_vary(self, value)) {
                    changed = self->varies[value->id] = true;
                }
            }
        }
    }
}

/* Lanes meet only at operations of one kind. */
static bool has_kind(const cw_block *block, cw_op kind)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        if ((cw_is_barrier(instruction->op) ? CW_OP_BARRIER : instruction->op) == kind) {
            return true;
        }
    }
    return false;
}

/* Whether lanes that go one way at the block's branch could go the other way in a later turn. */
static bool may_drift(const analysis *self, const cw_loop *loop, const cw_block *block, cw_op kind)
{
    if (!loop || !cw_loop_contains(loop, block->successors.items[0]) ||
        !cw_loop_contains(loop, block->successors.items[1]) ||
        !cw_loop_contains(loop, cw_source(block->last, 0)->block)) {
        return false;
    }
    /* A barrier in every turn holds them together. */
    for (const cw_block *each = loop->latch; each != loop->header;
         each = self->dominators.nodes[each->id].parent) {
        if (kind != CW_OP_BARRIER &&
            has_kind(self->dominators.nodes[each->id].parent, CW_OP_BARRIER)) {
            return false;
        }
    }
    return true;
}

/* Whether each side of some branch leads, within one turn of any loop, to a wait of its own, or one
 * side does and the other may come to it later. */
static bool waits_apart(cw_arena *arena, const analysis *self, const cw_loop_forest *forest,
                        cw_op kind)
{
    const cw_block_list *blocks = &self->function->blocks;
    size_t words = cw_bitset_words(blocks->count);
    uint64_t *ahead = CW_NEW_ARRAY(arena, uint64_t, blocks->count *words);
    for (size_t id = blocks->count; id-- > 0;) {
        const cw_block *block = blocks->items[id];
        const cw_loop *loop = forest->innermost[id];
        const cw_block_list *next =
            loop && loop->latch == block ? &loop->exits : &block->successors;
        bool only_first = false;
        bool only_later = false;
        CW_EACH (successor, *next) {
            for (size_t i = 0; i < words; i++) {
                uint64_t so_far = ahead[(id * words) + i];
                uint64_t added = ahead[((*successor)->id * words) + i];
                only_first |= (so_far & ~added) != 0;
                only_later |= successor != next->items && (added & ~so_far) != 0;
                ahead[(id * words) + i] |= added;
            }
        }
        if ((only_first || only_later) && parts_lanes(self, block) &&
            (only_first == only_later || may_drift(self, loop, block, kind))) {
            return true;
        }
        if (has_kind(block, kind)) {
            cw_bitset_add(&ahead[id * words], id);
        }
    }
    return false;
}

bool cw_needs_turns(cw_arena *arena, const cw_function *function, const cw_loop_forest *forest)
{
    uint32_t counts[CW_OP_COUNT] = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->op == CW_OP_PAUSE || cw_is_counted_barrier(instruction)) {
                return true;
            }
            counts[cw_is_barrier(instruction->op) ? CW_OP_BARRIER : instruction->op]++;
        }
    }
    analysis self = {function, cw_find_dominators(arena, function),
                     CW_NEW_ARRAY(arena, bool, function->value_count)};
    find_varying(&self);
    for (cw_op kind = 0; kind < CW_OP_COUNT; kind++) {
        if (cw_is_wait(kind) && counts[kind] && waits_apart(arena, &self, forest, kind)) {
            return true;
        }
    }
    return false;
}

void cw_isolate_waits(cw_arena *arena, cw_function *function, bool (*waits)(cw_op op))
{
    cw_value_list firsts = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (waits(instruction->op)) {
                CW_PUSH(arena, firsts, instruction);
                CW_PUSH(arena, firsts, instruction->next);
            }
        }
    }
    CW_EACH (first, firsts) {
        cw_builder builder = cw_builder_at_end((*first)->block);
        cw_jump(&builder, cw_split_block(*first));
    }
}

void cw_pause_before(cw_instruction *instruction)
{
    if (!instruction->previous || instruction->previous->op != CW_OP_PAUSE) {
        cw_builder builder = cw_builder_before(instruction);
        cw_leaf(&builder, CW_OP_PAUSE, CW_VOID, CW_PAUSE_TURN);
    }
}

void cw_keep_lanes_in_step(cw_function *function)
{
    cw_value_list stores = cw_find_instructions(function->program->arena, function, CW_OP_STORE);
    CW_EACH (store, stores) {
        const cw_attributes *attributes = &(*store)->attributes;
        if (attributes->space == CW_SPACE_SHARED && attributes->order == CW_ORDER_VOLATILE) {
            cw_pause_before(*store);
            cw_pause_before((*store)->next);
        }
    }
}

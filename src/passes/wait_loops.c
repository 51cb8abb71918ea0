/*
 * A loop can be waiting for another thread only if what it reads from that thread steers it. So
 * this follows the loop's branch conditions back to the reads that they depend on. A counting loop
 * that merely contains atomic operations is left alone.
 */
#include "passes/passes.h"

/* Whether the instruction can see, or helps a plain load to see, another thread's progress. */
static bool observes_others(const cw_instruction *instruction)
{
    switch (instruction->op) {
    case CW_OP_LOAD: return instruction->attributes.order != CW_ORDER_WEAK;
    case CW_OP_ATOMIC:
    case CW_OP_COMPARE_SWAP:
    case CW_OP_FENCE:
    case CW_OP_PAUSE: return true;
    default: return false;
    }
}

/* A plain load may be fenced, or may pick up what was observed from the block's own memory. */
static bool may_bring_news(const cw_instruction *access, bool fenced)
{
    cw_space space = access->attributes.space;
    if (space == CW_SPACE_GLOBAL) {
        return fenced || observes_others(access);
    }
    return space != CW_SPACE_PARAMETER && space != CW_SPACE_CONSTANT;
}

typedef struct {
    cw_arena *scratch;
    const cw_function *function;
    const cw_loop **seen_for; /* by value id */
    bool *used;               /* by value id */
} finder;

static const cw_value *without_bitcasts(const cw_value *value)
{
    return value->op == CW_OP_BITCAST ? without_bitcasts(cw_source(value, 0)) : value;
}

/*
 * Whether the loop turns only when a swap has failed, and then expects what that swap saw. Each
 * turn means that another thread has got on, so there is no waiting.
 */
static bool only_retries(const cw_loop *loop)
{
    const cw_block *block = loop->latch->predecessors.items[0];
    const cw_value *test = block->last->op == CW_OP_BRANCH ? cw_source(block->last, 0) : NULL;
    if (!test || loop->latch->predecessors.count != 1 ||
        test->op != (block->successors.items[0] == loop->latch ? CW_OP_NE : CW_OP_EQ)) {
        return false;
    }
    uint32_t side = cw_source(test, 1)->op == CW_OP_COMPARE_SWAP;
    const cw_value *swap = cw_source(test, side);
    const cw_value *phi = without_bitcasts(cw_source(test, 1 - side));
    return swap->op == CW_OP_COMPARE_SWAP && without_bitcasts(cw_source(swap, 1)) == phi &&
           phi->op == CW_OP_PHI && phi->block == loop->header &&
           without_bitcasts(cw_source(phi, cw_predecessor_index(phi->block, loop->latch))) == swap;
}

static bool is_wait_loop(finder *self, const cw_loop *loop)
{
    cw_value_list work = {0};
    bool observes = false;
    bool fenced = false;
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        CW_EACH_INSTRUCTION (instruction, self->function->blocks.items[id]) {
            observes |= observes_others(instruction) &&
                        (instruction->type == CW_VOID || self->used[instruction->id]);
            fenced |= cw_is_barrier(instruction->op) || instruction->op == CW_OP_FENCE ||
                      instruction->op == CW_OP_PAUSE;
            if (instruction->op == CW_OP_BRANCH) {
                CW_PUSH(self->scratch, work, instruction);
            }
        }
    }
    while (observes && work.count) {
        const cw_value *value = CW_POP(work);
        if (cw_is_access(value) && may_bring_news(value, fenced)) {
            return true;
        }
        CW_EACH (source, value->sources) {
            if (cw_loop_contains(loop, (*source)->block) && self->seen_for[(*source)->id] != loop) {
                self->seen_for[(*source)->id] = loop;
                CW_PUSH(self->scratch, work, *source);
            }
        }
    }
    return false;
}

void cw_mark_wait_loops(cw_function *function, const cw_loop_forest *forest)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    finder self = {
        .scratch = scratch,
        .function = function,
        .seen_for = CW_NEW_ARRAY(scratch, const cw_loop *, function->value_count),
        .used = CW_NEW_ARRAY(scratch, bool, function->value_count),
    };
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            CW_EACH (source, instruction->sources) {
                self.used[(*source)->id] = true;
            }
        }
    }
    cw_value_list hints = cw_find_instructions(scratch, function, CW_OP_PAUSE);
    CW_EACH (loop, forest->loops) {
        if (!only_retries(*loop) && is_wait_loop(&self, *loop)) {
            cw_builder builder = cw_builder_before((*loop)->latch->last);
            cw_leaf(&builder, CW_OP_PAUSE, CW_VOID, CW_PAUSE_WAIT);
        }
    }
    CW_EACH (hint, hints) {
        cw_remove(*hint);
    }
    cw_arena_destroy(scratch);
}

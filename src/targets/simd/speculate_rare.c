/* The code that runs when a speculation fails, and what only that code needs. */
#include "targets/simd/speculate.h"

static bool asks_again(const cw_block *block)
{
    /* Leaving a loop puts an exit block in between. */
    block = block->last->op == CW_OP_JUMP ? block->successors.items[0] : block;
    return cw_asks_for_agreement(block) && block->predecessors.count == 1;
}

/* A speculation asks twice, and what follows two refusals is rare until other paths join it. */
bool *cw_find_rare_blocks(cw_arena *arena, const cw_function *function)
{
    bool *is_rare = CW_NEW_ARRAY(arena, bool, function->blocks.count);
    for (uint32_t id = 1; id < function->blocks.count; id++) {
        const cw_block *block = function->blocks.items[id];
        is_rare[id] = true;
        CW_EACH (predecessor, block->predecessors) {
            bool refused = cw_asks_for_agreement(*predecessor) &&
                           (*predecessor)->successors.items[1] == block && !asks_again(block);
            is_rare[id] &= (*predecessor)->id > id || is_rare[(*predecessor)->id] || refused;
        }
    }
    return is_rare;
}

enum { MOST_COPIES = 8 };

typedef struct {
    cw_instruction *user;
    uint32_t source;
} use;

typedef struct {
    CW_ARRAY(use) uses; /* the rare ones */
    bool stays;
} usage;

typedef struct {
    cw_arena *scratch;

    const bool *is_rare;
    usage *usages; /* by value id */
} sinker;

static void record_uses(sinker *self, cw_instruction *user)
{
    for (uint32_t i = 0; i < user->sources.count; i++) {
        usage *found = &self->usages[cw_source(user, i)->id];
        found->stays |= !self->is_rare[user->block->id] || user->op == CW_OP_PHI ||
                        found->uses.count == MOST_COPIES;
        if (!found->stays) {
            CW_PUSH(self->scratch, found->uses, (use){user, i});
        }
    }
}

static bool can_sink(const sinker *self, const cw_value *value)
{
    const usage *found = &self->usages[value->id];
    return !self->is_rare[value->block->id] && cw_op_is(value->op, CW_PURE) &&
           value->sources.count && !found->stays && found->uses.count;
}

static void sink(sinker *self, cw_value *value)
{
    CW_EACH (at, self->usages[value->id].uses) {
        cw_builder builder = cw_builder_before(at->user);
        cw_value *copy = cw_build(&builder, value->op, value->type, value->attributes,
                                  value->sources.count, value->sources.items);
        at->user->sources.items[at->source] = copy;
        record_uses(self, copy);
    }
    cw_remove(value);
}

/* It goes backwards, so it meets each value after all its users but the phis of loops. */
void cw_sink_into_rare_blocks(cw_function *function)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    sinker self = {scratch, cw_find_rare_blocks(scratch, function),
                   CW_NEW_ARRAY(scratch, usage, function->value_count)};
    cw_value_list phis = cw_find_instructions(scratch, function, CW_OP_PHI);
    CW_EACH (phi, phis) {
        record_uses(&self, *phi);
    }

    for (uint32_t id = function->blocks.count; id-- > 0;) {
        for (cw_value *value = function->blocks.items[id]->last, *previous; value;
             value = previous) {
            previous = value->previous;
            if (can_sink(&self, value)) {
                sink(&self, value);

            } else {
                record_uses(&self, value);
            }
        }
    }
    cw_arena_destroy(scratch);
}

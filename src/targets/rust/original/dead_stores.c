/*
 * Goes backwards with the set of cells and values that something needs. A read counts only if its
 * own result is needed, so a counter that only counts goes too.
 */
#include <string.h>

#include "targets/rust/original/routine.h"

typedef struct {
    cw_routine *routine;
    uint32_t *numbers; /* of the cells, by value id */
    size_t words;
    uint64_t *entering; /* for each block, the cells that are read before they are assigned */
    uint64_t *live;
    bool *is_needed; /* by value id */
    bool changes;
} sweep;

/* `x = x`. */
static bool changes_nothing(const sweep *self, const cw_instruction *store)
{
    const cw_value *load = cw_source(store, 1);
    const cw_value *between = store->previous;
    while (between && between != load && between->op != CW_OP_STORE) {
        between = between->previous;
    }
    return between && between == load && load->op == CW_OP_LOAD &&
           cw_is_same_place(self->routine, cw_source(load, 0), cw_source(store, 0));
}

static bool must_stay(const sweep *self, const cw_instruction *instruction)
{
    const cw_value *cell = cw_cell_accessed_by(self->routine, instruction);
    if (instruction->op == CW_OP_STORE && cell) {
        return cw_bitset_has(self->live, self->numbers[cell->id]) &&
               !changes_nothing(self, instruction);
    }
    return self->is_needed[instruction->id] || cw_op_is(instruction->op, CW_TERMINATOR) ||
           cw_acts(self->routine, instruction);
}

static void need(sweep *self, const cw_value *value)
{
    self->changes |= !self->is_needed[value->id];
    self->is_needed[value->id] = true;
}

static void sweep_block(sweep *self, const cw_block *block)
{
    size_t size = self->words * sizeof *self->live;
    memset(self->live, 0, size);
    CW_EACH (successor, block->successors) {
        for (size_t i = 0; i < self->words; i++) {
            self->live[i] |= self->entering[((*successor)->id * self->words) + i];
        }
    }
    for (const cw_value *value = block->last; value; value = value->previous) {
        const cw_value *cell = cw_cell_accessed_by(self->routine, value);
        if (value->op == CW_OP_FRAME && cw_noted(self->routine, value)->name) {
            cw_bitset_remove(self->live, self->numbers[value->id]);
        }
        if (!must_stay(self, value)) {
            continue;
        }
        need(self, value);
        CW_EACH (source, value->sources) {
            need(self, *source);
        }
        if (cell && value->op == CW_OP_LOAD) {
            cw_bitset_add(self->live, self->numbers[cell->id]);
        } else if (cell && cell == cw_source(value, 0)) {
            cw_bitset_remove(self->live, self->numbers[cell->id]);
        }
    }
    uint64_t *entering = &self->entering[block->id * self->words];
    self->changes |= memcmp(entering, self->live, size) != 0;
    memcpy(entering, self->live, size);
}

void cw_remove_unread(cw_routine *self)
{
    const cw_function *code = self->code;
    cw_arena *scratch = cw_arena_child(self->arena);
    cw_value_list frames = cw_find_instructions(scratch, code, CW_OP_FRAME);
    sweep own = {self, CW_NEW_ARRAY(scratch, uint32_t, code->value_count),
                 cw_bitset_words(frames.count + 1), .changes = true};
    own.entering = CW_NEW_ARRAY(scratch, uint64_t, own.words * code->blocks.count);
    own.live = CW_NEW_ARRAY(scratch, uint64_t, own.words);
    own.is_needed = CW_NEW_ARRAY(scratch, bool, code->value_count);
    for (uint32_t i = 0; i < frames.count; i++) {
        own.numbers[frames.items[i]->id] = i;
    }
    while (own.changes) {
        own.changes = false;
        for (uint32_t id = code->blocks.count; id-- > 0;) {
            sweep_block(&own, code->blocks.items[id]);
        }
    }
    CW_EACH_VALUE (value, self) {
        if (!own.is_needed[value->id]) {
            cw_remove(value);
        }
    }
    cw_arena_destroy(scratch);
    cw_survey_routine(self);
}

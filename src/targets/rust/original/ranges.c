/* Finds the loops that are `for i in a..b`. */
#include "targets/rust/original/writer.h"

static bool is_load_of(cw_writer *self, const cw_value *value, const cw_value *cell)
{
    return value->op == CW_OP_LOAD && cw_cell_moved_by(self->routine, value) == cell;
}

/* The last thing before the one way into the block, if it is a store to that cell. */
static const cw_instruction *store_before(const cw_block *block, const cw_value *cell)
{
    const cw_instruction *last = block->predecessors.items[0]->last;
    bool fits = block->predecessors.count == 1 && last->op == CW_OP_JUMP && last->previous &&
                last->previous->op == CW_OP_STORE && cw_source(last->previous, 0) == cell;
    return fits ? last->previous : NULL;
}

static bool is_invariant(cw_writer *self, const cw_loop *loop, const cw_value *value)
{
    if (value->op == CW_OP_FRAME) {
        CW_EACH_VALUE (store, self->routine) {
            if (store->op == CW_OP_STORE && cw_cell_accessed_by(self->routine, store) == value &&
                cw_loop_contains(loop, store->block)) {
                return false;
            }
        }
        return true;
    }
    bool holds = cw_op_is(value->op, CW_PURE) || cw_cell_accessed_by(self->routine, value);
    CW_EACH (source, value->sources) {
        holds = holds && is_invariant(self, loop, *source);
    }
    return holds;
}

static bool is_read_only_within(cw_writer *self, const cw_loop *loop, const cw_value *cell)
{
    CW_EACH_VALUE (load, self->routine) {
        if (is_load_of(self, load, cell) && !cw_loop_contains(loop, load->block)) {
            return false;
        }
    }
    return true;
}

static bool counts_up(cw_writer *self, const cw_value *sum, const cw_value *cell)
{
    const cw_value *step = sum->op == CW_OP_ADD ? cw_source(sum, 1) : NULL;
    return step && cw_fact_of(self->routine, sum)->is_inline &&
           is_load_of(self, cw_source(sum, 0), cell) && cw_is_constant(step) &&
           step->attributes.immediate - 1 < INT16_MAX;
}

static void find_range(cw_writer *self, const cw_step *step)
{
    cw_routine *routine = self->routine;
    const cw_loop *loop = self->forest.innermost[step->target->id];
    const cw_step *exit = cw_rust_test_of(&self->body, step);
    const cw_value *test = exit && exit->is_negated ? exit->condition : NULL;
    if (!test || test->op < CW_OP_LT_S || test->op > CW_OP_LE_U) {
        return;
    }
    const cw_value *cell = cw_cell_moved_by(routine, cw_source(test, 0));
    if (!cell || cw_fact_of(routine, cell)->stores != 2 ||
        self->body.expressions.forms[cell->id] == CW_FORM_VARIABLE ||
        cw_source_type_of(routine, cell)->element != cw_operand_type(routine, test) ||
        !cw_is_integer_kind(cw_operand_type(routine, test)->kind)) {
        return;
    }
    cw_rust_range range = {store_before(routine->code->blocks.items[loop->header->id - 1], cell),
                           test, store_before(loop->latch, cell)};
    if (range.start && range.advance && counts_up(self, cw_source(range.advance, 1), cell) &&
        is_invariant(self, loop, cw_source(test, 1)) && is_read_only_within(self, loop, cell) &&
        cw_source(range.start, 1)->op != CW_OP_ARGUMENT) {
        self->ranges[step->id] = range;
        self->is_counter[cell->id] = true;
    }
}

void cw_find_ranges(cw_writer *self)
{
    const cw_step_list *steps = &self->body.structure->all;
    self->ranges = CW_NEW_ARRAY(self->arena, cw_rust_range, steps->count);
    self->is_counter = CW_NEW_ARRAY(self->arena, bool, self->routine->code->value_count);
    CW_EACH (step, *steps) {
        if ((*step)->kind == CW_STEP_LOOP) {
            find_range(self, *step);
        }
    }
}

/*
 * Lanes leave a loop in different iterations, so a value has to be captured where each one leaves.
 * A round closes each value's innermost loop. The phis that it adds may need the next round.
 */
#include "passes/loops.h"

typedef struct {
    cw_function *function;
    const cw_loop_forest *forest;
    cw_dominators tree;
    uint32_t *registers; /* by value id, plus one */
    uint32_t value_count;
} closer;

static uint32_t capture(closer *self, cw_value *value, const cw_loop *loop)
{
    if (!self->registers[value->id]) {
        uint32_t number = cw_add_register(self->function, value->type);
        self->registers[value->id] = number + 1;
        CW_EACH (exit, loop->exits) {
            if (cw_dominates(&self->tree, value->block, *exit)) {
                cw_builder builder = cw_builder_before(cw_after_phis(*exit));
                cw_set(&builder, number, cw_unary(&builder, CW_OP_PHI, value));
            }
        }
    }
    return self->registers[value->id] - 1;
}

static void close_sources(closer *self, cw_instruction *user)
{
    for (uint32_t i = 0; i < user->sources.count; i++) {
        cw_value *source = cw_source(user, i);
        const cw_loop *loop = self->forest->innermost[source->block->id];
        cw_instruction *use =
            user->op == CW_OP_PHI ? user->block->predecessors.items[i]->last : user;
        if (!loop || cw_loop_contains(loop, use->block)) {
            continue;
        }
        /* What passes straight through one exit needs no phi in the others. */
        const cw_block_list *before = &use->block->predecessors;
        if (user->op == CW_OP_PHI && before->count == 1 &&
            cw_loop_contains(loop, before->items[0])) {
            cw_builder builder = cw_builder_before(use->block->first);
            user->sources.items[i] = cw_unary(&builder, CW_OP_PHI, source);
        } else {
            uint32_t number = capture(self, source, loop);
            cw_builder builder = cw_builder_before(use);
            user->sources.items[i] = cw_get(&builder, number);
        }
    }
}

void cw_close_loops(cw_function *function, const cw_loop_forest *forest)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    closer self = {
        .function = function, .forest = forest, .tree = cw_find_dominators(scratch, function)};
    for (bool again = true; again;) {
        self.value_count = function->value_count;
        self.registers = CW_NEW_ARRAY(scratch, uint32_t, self.value_count);
        CW_EACH (block, function->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                if (instruction->id < self.value_count) {
                    close_sources(&self, instruction);
                }
            }
        }
        again = function->registers.count != 0;
        if (again) {
            cw_promote_registers_in_place(function);
        }
    }
    cw_arena_destroy(scratch);
}

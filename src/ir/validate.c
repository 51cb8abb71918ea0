/* Checks the shape of a program. The rules for single instructions are in their own file. */
#include <inttypes.h>

#include "ir/ir.h"
#include "ir/names.h"
#include "ir/validate_instruction.h"

typedef struct {
    const cw_instruction *instruction;
    uint32_t position; /* within its block */
} definition;

typedef struct {
    cw_arena *scratch;
    cw_diagnostic *diagnostic;
    const cw_function *function;
    definition *definitions; /* by value id */
    cw_dominators tree;
} validator;

static cw_status reject_block(const validator *self, const cw_block *block, const char *problem)
{
    return cw_fail(
        self->diagnostic, CW_INVALID_IR, block->last ? block->last->location : CW_NOWHERE,
        "invalid IR in '%s': block b%" PRIu32 " %s", self->function->name, block->id, problem);
}

static cw_status reject(const validator *self, const cw_instruction *instruction,
                        const char *problem)
{
    cw_text types = {.arena = self->scratch};
    CW_EACH (source, instruction->sources) {
        cw_text_format(&types, "%s%s", types.length ? ", " : "",
                       *source ? cw_name_of(cw_type_names, (*source)->type) : "null");
    }
    return cw_fail(self->diagnostic, CW_INVALID_IR, instruction->location,
                   "invalid IR in '%s', block b%" PRIu32 ": '%s %s(%s)' %s", self->function->name,
                   instruction->block->id, cw_name_of(cw_type_names, instruction->type),
                   cw_op_table[instruction->op].name, cw_text_string(&types), problem);
}

static bool owns_block(const cw_function *function, const cw_block *block)
{
    return block && block->id < function->blocks.count &&
           function->blocks.items[block->id] == block && block->function == function;
}

static bool has_block(const cw_block_list *list, const cw_block *block)
{
    CW_EACH (item, *list) {
        if (*item == block) {
            return true;
        }
    }
    return false;
}

static cw_status record_instructions(validator *self, const cw_block *block)
{
    const cw_instruction *previous = NULL;
    uint32_t position = 0;
    CW_EACH_INSTRUCTION (instruction, block) {
        if (instruction->block != block || instruction->previous != previous ||
            instruction->op >= CW_OP_COUNT) {
            return reject_block(self, block, "has a broken list of instructions");
        }
        if (instruction->id >= self->function->value_count ||
            self->definitions[instruction->id].instruction) {
            return reject(self, instruction, "has no id of its own");
        }
        if (previous && cw_op_is(previous->op, CW_TERMINATOR)) {
            return reject(self, instruction, "follows a terminator");
        }
        if (instruction->op == CW_OP_PHI && previous && previous->op != CW_OP_PHI) {
            return reject(self, instruction, "does not come first in its block");
        }
        self->definitions[instruction->id] = (definition){instruction, position++};
        previous = instruction;
    }
    if (!previous || previous != block->last || !cw_op_is(previous->op, CW_TERMINATOR)) {
        return reject_block(self, block, "does not end in a terminator");
    }
    return CW_OK;
}

static uint32_t successor_count_of(cw_op terminator)
{
    return terminator == CW_OP_BRANCH ? 2 : terminator == CW_OP_JUMP;
}

/* `arrivals` counts, by block id, the edges that lead there. */
static cw_status check_successors(const validator *self, const cw_block *block, uint32_t *arrivals)
{
    const cw_block_list *successors = &block->successors;
    if (successors->count != successor_count_of(block->last->op)) {
        return reject(self, block->last, "has the wrong number of successors");
    }
    if (successors->count == 2 && successors->items[0] == successors->items[1]) {
        return reject(self, block->last, "has the same successor twice");
    }
    CW_EACH (successor, *successors) {
        if (!owns_block(self->function, *successor) || (*successor)->id == 0) {
            return reject(self, block->last, "leads to the entry or out of the function");
        }
        arrivals[(*successor)->id]++;
    }
    return CW_OK;
}

/* `listed_by` holds, by block id, the last block to list it as a predecessor. */
static cw_status check_predecessors(const validator *self, const cw_block *block, uint32_t arrivals,
                                    const cw_block **listed_by)
{
    if (block->predecessors.count != arrivals) {
        return reject_block(self, block, "has the wrong number of predecessors");
    }
    CW_EACH (predecessor, block->predecessors) {
        if (!owns_block(self->function, *predecessor) || listed_by[(*predecessor)->id] == block ||
            !has_block(&(*predecessor)->successors, block)) {
            return reject_block(self, block, "has a predecessor that does not lead to it");
        }
        listed_by[(*predecessor)->id] = block;
    }
    return CW_OK;
}

static cw_status check_structure(validator *self)
{
    const cw_block_list *blocks = &self->function->blocks;
    uint32_t *arrivals = CW_NEW_ARRAY(self->scratch, uint32_t, blocks->count);
    const cw_block **listed_by = CW_NEW_ARRAY(self->scratch, const cw_block *, blocks->count);
    for (uint32_t id = 0; id < blocks->count; id++) {
        const cw_block *block = blocks->items[id];
        if (block->id != id || block->function != self->function) {
            return reject_block(self, block, "is not at its place in the function");
        }
        CW_TRY(record_instructions(self, block));
        CW_TRY(check_successors(self, block, arrivals));
    }
    CW_EACH (block, *blocks) {
        CW_TRY(check_predecessors(self, *block, arrivals[(*block)->id], listed_by));
    }
    return CW_OK;
}

static bool is_defined(const validator *self, const cw_value *value)
{
    return value && value->id < self->function->value_count &&
           self->definitions[value->id].instruction == value;
}

static bool is_available(const validator *self, const cw_value *value, const cw_instruction *user)
{
    if (value->block != user->block) {
        bool is_reachable = self->tree.nodes[user->block->id].enter != 0;
        return !is_reachable || cw_dominates(&self->tree, value->block, user->block);
    }
    return self->definitions[value->id].position < self->definitions[user->id].position;
}

static cw_status check_instruction(const validator *self, const cw_instruction *instruction)
{
    CW_EACH (source, instruction->sources) {
        if (!is_defined(self, *source)) {
            return reject(self, instruction, "uses a value that is not in the function");
        }
    }
    const char *problem = cw_instruction_problem(instruction);
    if (problem) {
        return reject(self, instruction, problem);
    }
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        const cw_value *source = cw_source(instruction, i);
        /* A phi reads its source at the end of the predecessor. */
        const cw_instruction *user = instruction->op == CW_OP_PHI
                                         ? instruction->block->predecessors.items[i]->last
                                         : instruction;
        if (!is_available(self, source, user)) {
            return reject(self, instruction, "uses a value that does not dominate it");
        }
        if (source->op == CW_OP_LOAD && source->attributes.immediate > 1 &&
            instruction->op != CW_OP_COMPONENT) {
            return reject(self, instruction, "uses a load of several components directly");
        }
    }
    return CW_OK;
}

static cw_status reject_named(cw_diagnostic *diagnostic, const char *name, const char *problem)
{
    return cw_fail(diagnostic, CW_INVALID_IR, CW_NOWHERE, "invalid IR: '%s' %s",
                   name ? name : "(unnamed)", problem);
}

static cw_status check_heading(const cw_function *function, cw_diagnostic *diagnostic)
{
    if (!function->blocks.count) {
        return reject_named(diagnostic, function->name, "has no blocks");
    }
    if (function->id == 0 && (function->arguments.count || function->result != CW_VOID)) {
        return reject_named(diagnostic, function->name, "is a kernel with arguments or a result");
    }
    CW_EACH (object, function->frame) {
        if (!cw_is_power_of_two(object->alignment)) {
            return reject_named(diagnostic, object->name, "is not aligned to a power of two");
        }
    }
    return CW_OK;
}

static cw_status check_function(cw_arena *scratch, const cw_function *function,
                                cw_diagnostic *diagnostic)
{
    validator self = {
        .scratch = scratch,
        .diagnostic = diagnostic,
        .function = function,
        .definitions = CW_NEW_ARRAY(scratch, definition, function->value_count),
    };
    CW_TRY(check_heading(function, diagnostic));
    CW_TRY(check_structure(&self));
    self.tree = cw_find_dominators(scratch, function);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            CW_TRY(check_instruction(&self, instruction));
        }
    }
    return CW_OK;
}

static bool lies_within(const cw_variable *variable, uint32_t size)
{
    return variable->place <= size && variable->size <= size - variable->place;
}

static bool is_well_placed(const cw_program *program, const cw_variable *variable)
{
    switch (variable->space) {
    case CW_SPACE_GLOBAL:
    case CW_SPACE_CONSTANT: return true;
    case CW_SPACE_SHARED: return variable->size == 0 || lies_within(variable, program->shared_size);
    case CW_SPACE_PARAMETER: return lies_within(variable, program->parameter_size);
    default: return false;
    }
}

static cw_status check_program(void *context, cw_diagnostic *diagnostic)
{
    const cw_program *program = context;
    if (!program->functions.count) {
        return cw_fail(diagnostic, CW_INVALID_IR, CW_NOWHERE, "invalid IR: there is no kernel");
    }
    CW_EACH (variable, program->variables) {
        if (!is_well_placed(program, variable)) {
            return reject_named(diagnostic, variable->name, "does not fit in its space");
        }
    }
    for (uint32_t id = 0; id < program->functions.count; id++) {
        const cw_function *function = program->functions.items[id];
        if (function->id != id) {
            return reject_named(diagnostic, function->name, "is not at its place in the program");
        }
        cw_arena *scratch = cw_arena_child(program->arena);
        cw_status status = check_function(scratch, function, diagnostic);
        cw_arena_destroy(scratch);
        CW_TRY(status);
    }
    return CW_OK;
}

cw_status cw_program_validate(const cw_program *program, cw_diagnostic *diagnostic)
{
    /* Threads may share the program, so scratch space cannot come from its arena. */
    cw_program view = *program;
    view.arena = cw_arena_create();
    if (!view.arena) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    cw_status status = cw_arena_guard(check_program, &view, diagnostic);
    cw_arena_destroy(view.arena);
    return status;
}

/* Lowers the body of one function: its labels, guards and instructions, in order. */
#include "ptx/state.h"

cw_block *cw_ptx_block_of(cw_ptx_lowering *self, const cw_ptx_label *label)
{
    cw_block **block = &self->function->blocks[label->number];
    if (!*block) {
        *block = cw_add_block(self->function->ir);
    }
    return *block;
}

void cw_ptx_start_block(cw_ptx_lowering *self)
{
    self->builder->block = cw_add_block(self->function->ir);
}

static void continue_in(cw_ptx_lowering *self, cw_block *block)
{
    cw_jump(self->builder, block);
    self->builder->block = block;
}

cw_value *cw_ptx_guard_value(cw_ptx_lowering *self)
{
    const cw_ptx_operand *guard = self->instruction->guard;
    return guard ? cw_ptx_read(self, guard, CW_PTX_PRED) : NULL;
}

/* The program may outlive the module, so it gets its own copy of each file's name. */
static cw_location own_location(cw_ptx_function_state *function, cw_location location)
{
    cw_ptx_program_state *state = function->program;
    void **slot = cw_map_slot(&state->file_names, (const void *)&location.file, sizeof(char *));
    if (!*slot) {
        *slot = cw_arena_format(state->program->arena, "%s", location.file);
    }
    location.file = *slot;
    return location;
}

static cw_ptx_lowering lowering_of(cw_ptx_function_state *function,
                                   const cw_ptx_instruction *instruction)
{
    function->builder.location = own_location(function, instruction->source_location);
    function->ir->program->has_source_lines |=
        instruction->source_location.file != instruction->location.file;
    return (cw_ptx_lowering){
        .builder = &function->builder, .instruction = instruction, .function = function};
}

static void lower_instruction(cw_ptx_lowering *self)
{
    const cw_ptx_instruction *instruction = self->instruction;
    if (instruction->label) {
        continue_in(self, cw_ptx_block_of(self, instruction->label));
    } else if (!instruction->guard || cw_ptx_word_is(instruction->opcode, "bra")) {
        cw_ptx_dispatch(self); /* a branch makes its own use of its guard */
    } else {
        cw_block *guarded = cw_add_block(self->function->ir);
        cw_block *after = cw_add_block(self->function->ir);
        cw_branch(self->builder, cw_ptx_guard_value(self), guarded, after);
        self->builder->block = guarded;
        cw_ptx_dispatch(self);
        continue_in(self, after);
    }
}

static void lower_body(cw_ptx_function_state *function)
{
    const cw_diagnostic *diagnostic = function->program->diagnostic;
    const cw_ptx_symbol *symbol = function->symbol;
    /* It stands for the code at the two ends, which no instruction asks for. */
    cw_ptx_instruction header = {.location = symbol->location,
                                 .source_location = symbol->location,
                                 .full_name = symbol->name};
    cw_ptx_lowering ends = lowering_of(function, &header);
    cw_ptx_enter_function(&ends);
    for (const cw_ptx_instruction *instruction = function->body.first;
         instruction && diagnostic->status == CW_OK; instruction = instruction->next) {
        cw_ptx_lowering self = lowering_of(function, instruction);
        lower_instruction(&self);
    }
    cw_ptx_return(&ends);
}

void cw_ptx_lower_function(cw_ptx_program_state *state, cw_function *function)
{
    const cw_ptx_symbol *symbol = state->functions.items[function->id];
    cw_ptx_token directive = symbol->unsupported_directive;
    if (directive.word.length) {
        cw_fail(state->diagnostic, CW_UNSUPPORTED, directive.location,
                "%.*s: clusters are not implemented", CW_PTX_WORD(directive.word));
        return;
    }
    cw_ptx_function_state self = {
        .program = state,
        .symbol = symbol,
        .ir = function,
        .builder = cw_builder_at_end(cw_entry_of(function)),
        .body = cw_ptx_parse_body(state->scratch, symbol, &state->opcodes, state->diagnostic),
    };
    if (state->diagnostic->status != CW_OK) {
        return;
    }
    self.blocks = CW_NEW_ARRAY(state->scratch, cw_block *, self.body.label_count);
    CW_EACH (type, self.body.registers) {
        cw_add_register(function, *type);
    }
    lower_body(&self);
    if (state->diagnostic->status == CW_OK) {
        cw_promote_registers(function);
    }
}

#include "ir/program.h"

#include <string.h>

#include "ir/edit.h"

cw_program *cw_program_create(cw_arena *arena)
{
    cw_program *program = CW_NEW(arena, cw_program);
    program->arena = arena;
    return program;
}

static cw_function *add_bare_function(cw_program *program, const char *name)
{
    cw_function *function = CW_NEW(program->arena, cw_function);
    *function = (cw_function){.id = program->functions.count, .name = name, .program = program};
    CW_PUSH(program->arena, program->functions, function);
    return function;
}

cw_function *cw_add_function(cw_program *program, const char *name)
{
    cw_function *function = add_bare_function(program, name);
    cw_add_block(function);
    return function;
}

cw_block *cw_add_block(cw_function *function)
{
    cw_block *block = CW_NEW(function->program->arena, cw_block);
    block->id = function->blocks.count;
    block->function = function;
    CW_PUSH(function->program->arena, function->blocks, block);
    return block;
}

uint32_t cw_add_register(cw_function *function, cw_type type)
{
    CW_PUSH(function->program->arena, function->registers, type);
    return function->registers.count - 1;
}

bool cw_has_effect(const cw_instruction *instruction)
{
    return cw_op_is(instruction->op, CW_EFFECT) || instruction->attributes.order != CW_ORDER_WEAK;
}

cw_value_list cw_find_instructions(cw_arena *arena, const cw_function *function, cw_op op)
{
    cw_value_list found = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->op == op) {
                CW_PUSH(arena, found, instruction);
            }
        }
    }
    return found;
}

cw_type cw_access_type(const cw_instruction *access)
{
    return access->op == CW_OP_STORE ? cw_source(access, 1)->type : access->type;
}

uint32_t cw_access_components(const cw_instruction *access)
{
    switch (access->op) {
    case CW_OP_LOAD: return (uint32_t)access->attributes.immediate;
    case CW_OP_STORE: return access->sources.count - 1;
    default: return 1;
    }
}

/* One copy of each string, since every instruction names a file. */
static const char *intern(cw_map *strings, const char *string)
{
    if (!string) {
        return NULL;
    }
    size_t length = strlen(string);
    void **slot = cw_map_slot(strings, string, length);
    if (!*slot) {
        *slot = cw_arena_copy(strings->arena, string, length);
    }
    return *slot;
}

static cw_variable_list clone_variables(cw_map *strings, const cw_variable_list *variables)
{
    cw_variable_list copies = {0};
    CW_EACH (variable, *variables) {
        CW_PUSH(strings->arena, copies, *variable);
        CW_LAST(copies).name = intern(strings, variable->name);
    }
    return copies;
}

static void clone_function(cw_program *program, cw_map *strings, const cw_function *function)
{
    cw_function *copy = add_bare_function(program, intern(strings, function->name));
    copy->address = function->address;
    copy->result = function->result;
    CW_EACH (type, function->arguments) {
        CW_PUSH(program->arena, copy->arguments, *type);
    }
    CW_EACH (type, function->registers) {
        cw_add_register(copy, *type);
    }
    copy->frame = clone_variables(strings, &function->frame);
    cw_copy_blocks(copy, function);
    CW_EACH (block, copy->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            instruction->location.file = intern(strings, instruction->location.file);
        }
    }
}

cw_program *cw_program_clone(cw_arena *arena, const cw_program *program)
{
    cw_map strings = {.arena = arena};
    cw_program *copy = cw_program_create(arena);
    copy->parameter_size = program->parameter_size;
    copy->shared_size = program->shared_size;
    copy->has_source_lines = program->has_source_lines;
    copy->variables = clone_variables(&strings, &program->variables);
    CW_EACH (function, program->functions) {
        clone_function(copy, &strings, *function);
    }
    return copy;
}

const cw_instruction *cw_find_service(const cw_program *program, cw_service service)
{
    CW_EACH (function, program->functions) {
        CW_EACH (block, (*function)->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                if (instruction->op == CW_OP_SERVICE &&
                    instruction->attributes.immediate == service) {
                    return instruction;
                }
            }
        }
    }
    return NULL;
}

/*
 * Writes the text form, which parse.c describes. The text keys the kernel cache, so it holds all
 * that affects meaning, and printf is too slow for it.
 */
#include <string.h>

#include "ir/ir.h"
#include "ir/names.h"

typedef struct {
    cw_text *out;
    bool with_locations;
    const cw_function *function;
    uint32_t *numbers;     /* by value id: its number in the text, plus one */
    const char *separator; /* what goes before the next operand */
} printer;

static void put(printer *self, const char *string)
{
    cw_text_append(self->out, string, strlen(string));
}

static void put_digits(printer *self, const char *prefix, uint64_t value, unsigned base)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    put(self, prefix);
    cw_text_append(self->out, digits + start, sizeof digits - start);
}

static void put_number(printer *self, const char *prefix, uint64_t value)
{
    put_digits(self, prefix, value, 10);
}

static void put_string(printer *self, const char *string)
{
    put(self, "\"");
    for (const char *c = string; c && *c; c++) {
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\') {
            cw_text_format(self->out, "\\%02x", (unsigned char)*c);
        } else {
            cw_text_append(self->out, c, 1);
        }
    }
    put(self, "\"");
}

static void start_operand(printer *self)
{
    put(self, self->separator);
    self->separator = ", ";
}

static void put_value(printer *self, const cw_value *value)
{
    if (value && value->block && value->block->function == self->function) {
        put_number(self, "%", self->numbers[value->id] - 1);
    } else {
        put(self, "%?");
    }
}

static void put_attribute(printer *self, cw_names names, unsigned value, bool even_if_zero)
{
    if (value || even_if_zero) {
        put(self, ".");
        put(self, cw_name_of(names, value));
    }
}

static void put_attributes(printer *self, cw_op op, const cw_attributes *attributes)
{
    put_attribute(self, cw_combine_names, attributes->combine, cw_op_is(op, CW_HAS_COMBINE));
    put_attribute(self, cw_rounding_names, attributes->rounding, false);
    put_attribute(self, cw_space_names, attributes->space, cw_op_is(op, CW_HAS_SPACE));
    put_attribute(self, cw_order_names, attributes->order, false);
    put_attribute(self, cw_scope_names, attributes->scope, false);
}

static void put_immediate(printer *self, const cw_instruction *instruction)
{
    uint64_t immediate = instruction->attributes.immediate;
    if (!cw_op_is(instruction->op, CW_HAS_IMMEDIATE) ||
        (instruction->op == CW_OP_LOAD && immediate == 1) ||
        (cw_is_barrier(instruction->op) && !immediate)) {
        return;
    }
    start_operand(self);
    cw_names names = cw_immediate_names(instruction->op);
    if (names.count) {
        put(self, cw_name_of(names, immediate));
    } else if (immediate > UINT16_MAX) {
        put_digits(self, "0x", immediate, 16);
    } else {
        put_number(self, "", immediate);
    }
}

static void put_sources(printer *self, const cw_instruction *instruction)
{
    const cw_block_list *predecessors = &instruction->block->predecessors;
    for (uint32_t i = 0; i < instruction->sources.count; i++) {
        start_operand(self);
        if (instruction->op == CW_OP_PHI && i < predecessors->count) {
            put_number(self, "b", predecessors->items[i]->id);
            put(self, " ");
        }
        put_value(self, cw_source(instruction, i));
    }
}

static void put_location(printer *self, cw_location location)
{
    if (self->with_locations && (location.file || location.line)) {
        put(self, " @ ");
        put_string(self, location.file);
        put_number(self, ":", location.line);
        put_number(self, ":", location.column);
    }
}

static void put_instruction(printer *self, const cw_instruction *instruction)
{
    put(self, "    ");
    if (instruction->type != CW_VOID) {
        put_value(self, instruction);
        put(self, " = ");
        put(self, cw_name_of(cw_type_names, instruction->type));
        put(self, " ");
    }
    put(self, cw_op_table[instruction->op].name);
    put_attributes(self, instruction->op, &instruction->attributes);
    self->separator = " ";
    put_immediate(self, instruction);
    put_sources(self, instruction);
    if (cw_op_is(instruction->op, CW_TERMINATOR)) {
        CW_EACH (successor, instruction->block->successors) {
            start_operand(self);
            put_number(self, "b", (*successor)->id);
        }
    }
    put_location(self, instruction->location);
    put(self, "\n");
}

static void put_extent(printer *self, const char *keyword, const cw_variable *variable)
{
    put(self, keyword);
    put_string(self, variable->name);
    put_number(self, " size ", variable->size);
    put_number(self, " align ", variable->alignment);
}

static void put_heading(printer *self, const cw_function *function)
{
    put(self, "\nfunction ");
    put_string(self, function->name);
    put(self, "(");
    self->separator = "";
    CW_EACH (type, function->arguments) {
        start_operand(self);
        put(self, cw_name_of(cw_type_names, *type));
    }
    put(self, ")");
    if (function->result != CW_VOID) {
        put(self, " gives ");
        put(self, cw_name_of(cw_type_names, function->result));
    }
    if (function->address) {
        put_digits(self, " address 0x", function->address, 16);
    }
    put(self, "\n");
    CW_EACH (type, function->registers) {
        put(self, "    register ");
        put(self, cw_name_of(cw_type_names, *type));
        put(self, "\n");
    }
    CW_EACH (object, function->frame) {
        put_extent(self, "    object ", object);
        put(self, "\n");
    }
}

static void number_values(printer *self)
{
    uint32_t count = 0;
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->type != CW_VOID) {
                self->numbers[instruction->id] = ++count;
            }
        }
    }
}

static void put_function(printer *self, const cw_function *function)
{
    cw_arena *scratch = cw_arena_child(self->out->arena);
    self->function = function;
    self->numbers = CW_NEW_ARRAY(scratch, uint32_t, function->value_count);
    number_values(self);
    put_heading(self, function);
    CW_EACH (block, function->blocks) {
        put_number(self, "b", (*block)->id);
        put(self, ":\n");
        CW_EACH_INSTRUCTION (instruction, *block) {
            put_instruction(self, instruction);
        }
    }
    cw_arena_destroy(scratch);
}

void cw_program_print(cw_text *out, const cw_program *program, bool with_locations)
{
    printer self = {.out = out, .with_locations = with_locations};
    put_number(&self, "parameter_size ", program->parameter_size);
    put_number(&self, "\nshared_size ", program->shared_size);
    put(&self, "\n");
    CW_EACH (variable, program->variables) {
        put_extent(&self, "variable ", variable);
        put(&self, " in ");
        put(&self, cw_name_of(cw_space_names, variable->space));
        put_number(&self, " at ", variable->place);
        put(&self, "\n");
    }
    CW_EACH (function, program->functions) {
        put_function(&self, *function);
    }
}

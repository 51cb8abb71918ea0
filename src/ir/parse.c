/*
 * Reads the text form. It has one statement a line, and a comment runs from `;` to the line's end.
 *
 *     parameter_size 8
 *     shared_size 0
 *     variable "out" size 8 align 8 in parameter at 0
 *
 *     function "count"(i32) gives i32 address 0x10
 *         register i32
 *         object "array" size 16 align 4
 *     b0:
 *         %first = i32 argument 0
 *         jump b1
 *     b1:
 *         %i = i32 phi b0 %first, b1 %next
 *         %next = i32 add %i, i32 1 @ "count.cu":3:5
 *         %more = i1 lt_u %next, i32 10
 *         branch %more, b1, b2
 *     b2:
 *         return %next
 *
 * Attributes follow an operation's name, each after a dot. Its operands are the immediate, the
 * sources and the successors, in that order. A type and a number stand for a constant.
 */
#include <string.h>

#include "ir/ir.h"
#include "ir/names.h"
#include "ir/scanner.h"

/* A use of a name that may be defined further on. */
typedef struct {
    cw_instruction *user;
    uint32_t index; /* among the user's sources */
    cw_word value;  /* empty for a successor or a constant */
    cw_word block;  /* a successor, or where a phi's source comes from; else empty */
} reference;

typedef struct {
    cw_scanner scanner;
    cw_arena *scratch;
    cw_program *program;
    cw_map ops;
    /* The rest is for one function. */
    cw_function *function;
    cw_block *block;
    cw_map values;
    cw_map blocks;
    CW_ARRAY(reference) successors;
    CW_ARRAY(reference) sources;
} parser;

static bool find_name(cw_names names, cw_word word, unsigned *value)
{
    for (*value = 0; *value < names.count; ++*value) {
        if (cw_word_is(word, names.names[*value])) {
            return true;
        }
    }
    return false;
}

static cw_status parse_name(parser *self, cw_names names, const char *what, unsigned *value)
{
    cw_word word = cw_scan_word(&self->scanner);
    return find_name(names, word, value) ? CW_OK : cw_scan_expected(&self->scanner, word, what);
}

static cw_status parse_type(parser *self, cw_type *type)
{
    cw_word word = cw_scan_word(&self->scanner);
    unsigned value;
    bool found = find_name(cw_type_names, word, &value) && value != CW_VOID;
    *type = found ? (cw_type)value : CW_VOID;
    return found ? CW_OK : cw_scan_expected(&self->scanner, word, "a type");
}

static cw_status parse_field(parser *self, const char *keyword, uint32_t *value)
{
    CW_TRY(cw_scan_expect(&self->scanner, keyword));
    return cw_scan_u32(&self->scanner, value);
}

static cw_status parse_extent(parser *self, cw_variable *variable)
{
    CW_TRY(cw_scan_string(&self->scanner, self->program->arena, &variable->name));
    CW_TRY(cw_scan_expect(&self->scanner, "size"));
    CW_TRY(cw_scan_u64(&self->scanner, &variable->size));
    return parse_field(self, "align", &variable->alignment);
}

static cw_status parse_variable(parser *self)
{
    cw_variable variable = {0};
    unsigned space;
    CW_TRY(parse_extent(self, &variable));
    CW_TRY(cw_scan_expect(&self->scanner, "in"));
    CW_TRY(parse_name(self, cw_space_names, "a space", &space));
    CW_TRY(parse_field(self, "at", &variable.place));
    variable.space = (cw_space)space;
    CW_PUSH(self->program->arena, self->program->variables, variable);
    return CW_OK;
}

static cw_status parse_object(parser *self)
{
    cw_variable object = {.space = CW_SPACE_LOCAL};
    CW_TRY(parse_extent(self, &object));
    CW_PUSH(self->program->arena, self->function->frame, object);
    return CW_OK;
}

static cw_status parse_register(parser *self)
{
    cw_type type;
    CW_TRY(parse_type(self, &type));
    cw_add_register(self->function, type);
    return CW_OK;
}

static cw_status define(parser *self, cw_map *names, cw_word word, void *meaning)
{
    void **slot = cw_map_slot(names, word.text, word.length);
    if (*slot) {
        return cw_scan_reject(&self->scanner, word, "is defined twice");
    }
    *slot = meaning;
    return CW_OK;
}

static cw_status look_up(parser *self, const cw_map *names, cw_word word, void **meaning)
{
    *meaning = cw_map_get(names, word.text, word.length);
    return *meaning ? CW_OK : cw_scan_reject(&self->scanner, word, "is not defined");
}

static cw_status parse_attribute(parser *self, cw_attributes *attributes)
{
    cw_word word = cw_scan_word(&self->scanner);
    unsigned value;
    if (find_name(cw_rounding_names, word, &value)) {
        attributes->rounding = (cw_rounding)value;
    } else if (find_name(cw_space_names, word, &value)) {
        attributes->space = (cw_space)value;
    } else if (find_name(cw_order_names, word, &value)) {
        attributes->order = (cw_order)value;
    } else if (find_name(cw_scope_names, word, &value)) {
        attributes->scope = (cw_scope)value;
    } else if (find_name(cw_combine_names, word, &value)) {
        attributes->combine = (cw_combine)value;
    } else {
        return cw_scan_expected(&self->scanner, word, "an attribute");
    }
    return CW_OK;
}

static cw_status parse_immediate(parser *self, cw_instruction *instruction)
{
    cw_names names = cw_immediate_names(instruction->op);
    if (!names.count) {
        return cw_scan_u64(&self->scanner, &instruction->attributes.immediate);
    }
    unsigned value;
    CW_TRY(parse_name(self, names, "one of the operation's kinds", &value));
    instruction->attributes.immediate = value;
    return CW_OK;
}

/* It goes at the start of the entry, where it is available to any user. */
static cw_status parse_constant(parser *self, const cw_instruction *user, cw_value **constant)
{
    cw_type type;
    uint64_t bits;
    CW_TRY(parse_type(self, &type));
    bool is_negative = cw_scan_accept(&self->scanner, "-");
    cw_word digits = cw_scan_peek(&self->scanner);
    CW_TRY(cw_scan_u64(&self->scanner, &bits));
    if (bits > cw_low_bits(cw_type_bits(type))) {
        return cw_scan_reject(&self->scanner, digits, "does not fit its type");
    }
    cw_builder builder = cw_builder_before(cw_entry_of(self->function)->first);
    builder.location = user->location;
    *constant = cw_constant(&builder, type, is_negative ? 0 - bits : bits);
    return CW_OK;
}

static cw_status parse_source(parser *self, cw_instruction *user)
{
    reference use = {.user = user, .index = user->sources.count};
    cw_value *constant = NULL;
    if (user->op == CW_OP_PHI) {
        CW_TRY(cw_scan_name(&self->scanner, "a block", &use.block));
    }
    if (cw_scan_accept(&self->scanner, "%")) {
        CW_TRY(cw_scan_name(&self->scanner, "a value's name", &use.value));
    } else {
        CW_TRY(parse_constant(self, user, &constant));
    }
    cw_add_source(user, constant);
    CW_PUSH(self->scratch, self->sources, use);
    return CW_OK;
}

static cw_status parse_operand(parser *self, cw_instruction *user, bool is_first)
{
    if (is_first && cw_op_is(user->op, CW_HAS_IMMEDIATE)) {
        bool is_optional = user->op == CW_OP_LOAD || cw_is_barrier(user->op);
        if (!is_optional || cw_word_is_number(cw_scan_peek(&self->scanner))) {
            return parse_immediate(self, user);
        }
    }
    if (user->op == CW_OP_JUMP || (user->op == CW_OP_BRANCH && !is_first)) {
        reference edge = {.user = user};
        CW_TRY(cw_scan_name(&self->scanner, "a block", &edge.block));
        CW_PUSH(self->scratch, self->successors, edge);
        return CW_OK;
    }
    return parse_source(self, user);
}

static cw_status parse_operands(parser *self, cw_instruction *instruction)
{
    cw_scanner *scanner = &self->scanner;
    bool is_empty = cw_scan_at_line_end(scanner) || cw_word_is(cw_scan_peek(scanner), "@");
    if (is_empty && !cw_op_is(instruction->op, CW_HAS_IMMEDIATE)) {
        return CW_OK;
    }
    CW_TRY(parse_operand(self, instruction, true));
    while (cw_scan_accept(scanner, ",")) {
        CW_TRY(parse_operand(self, instruction, false));
    }
    return CW_OK;
}

static cw_status parse_location(parser *self, cw_location *location)
{
    CW_TRY(cw_scan_string(&self->scanner, self->program->arena, &location->file));
    CW_TRY(parse_field(self, ":", &location->line));
    return parse_field(self, ":", &location->column);
}

static cw_status parse_instruction(parser *self, cw_type type, cw_word name)
{
    const cw_op_info *info = cw_map_get(&self->ops, name.text, name.length);
    if (!info) {
        return cw_scan_expected(&self->scanner, name, "an operation");
    }
    if (!self->block) {
        return cw_scan_reject(&self->scanner, name, "comes before any block");
    }
    cw_op op = (cw_op)(info - cw_op_table);
    cw_builder builder = {.block = self->block, .location = name.location};
    cw_instruction *instruction = cw_leaf(&builder, op, type, op == CW_OP_LOAD);
    while (cw_scan_accept(&self->scanner, ".")) {
        CW_TRY(parse_attribute(self, &instruction->attributes));
    }
    CW_TRY(parse_operands(self, instruction));
    return cw_scan_accept(&self->scanner, "@") ? parse_location(self, &instruction->location)
                                               : CW_OK;
}

static cw_status parse_definition(parser *self)
{
    cw_word name;
    cw_type type;
    CW_TRY(cw_scan_name(&self->scanner, "a value's name", &name));
    CW_TRY(cw_scan_expect(&self->scanner, "="));
    CW_TRY(parse_type(self, &type));
    CW_TRY(parse_instruction(self, type, cw_scan_word(&self->scanner)));
    return define(self, &self->values, name, self->block->last);
}

/* The first phi of a block decides the order of its predecessors, so that text reads back as is. */
static cw_status place_predecessor(parser *self, const reference *use)
{
    void *from;
    CW_TRY(look_up(self, &self->blocks, use->block, &from));
    cw_block_list *predecessors = &use->user->block->predecessors;
    uint32_t end = use->user->previous ? use->index + 1 : predecessors->count;
    for (uint32_t i = use->index; i < CW_MIN(end, predecessors->count); i++) {
        if (predecessors->items[i] == from) {
            predecessors->items[i] = predecessors->items[use->index];
            predecessors->items[use->index] = from;
            return CW_OK;
        }
    }
    return cw_scan_reject(&self->scanner, use->block, "is not the predecessor that belongs here");
}

static cw_status resolve_references(parser *self)
{
    void *meaning;
    CW_EACH (edge, self->successors) {
        CW_TRY(look_up(self, &self->blocks, edge->block, &meaning));
        cw_add_edge(edge->user->block, meaning);
    }
    CW_EACH (use, self->sources) {
        if (use->value.length) {
            CW_TRY(look_up(self, &self->values, use->value, &meaning));
            use->user->sources.items[use->index] = meaning;
        }
        if (use->block.length) {
            CW_TRY(place_predecessor(self, use));
        }
    }
    self->successors.count = self->sources.count = 0;
    return CW_OK;
}

static cw_status parse_arguments(parser *self)
{
    CW_TRY(cw_scan_expect(&self->scanner, "("));
    if (cw_scan_accept(&self->scanner, ")")) {
        return CW_OK;
    }
    do {
        cw_type type;
        CW_TRY(parse_type(self, &type));
        CW_PUSH(self->program->arena, self->function->arguments, type);
    } while (cw_scan_accept(&self->scanner, ","));
    return cw_scan_expect(&self->scanner, ")");
}

static cw_status parse_function(parser *self)
{
    const char *name;
    CW_TRY(resolve_references(self));
    CW_TRY(cw_scan_string(&self->scanner, self->program->arena, &name));
    self->function = cw_add_function(self->program, name);
    self->block = NULL;
    self->values = self->blocks = (cw_map){.arena = self->scratch};
    CW_TRY(parse_arguments(self));
    if (cw_scan_accept(&self->scanner, "gives")) {
        CW_TRY(parse_type(self, &self->function->result));
    }
    return cw_scan_accept(&self->scanner, "address")
               ? cw_scan_u64(&self->scanner, &self->function->address)
               : CW_OK;
}

static cw_status parse_function_statement(parser *self, cw_word first)
{
    if (cw_word_is(first, "%")) {
        return parse_definition(self);
    }
    if (cw_scan_accept(&self->scanner, ":")) {
        self->block = self->block ? cw_add_block(self->function) : cw_entry_of(self->function);
        return define(self, &self->blocks, first, self->block);
    }
    if (cw_word_is(first, "register")) {
        return parse_register(self);
    }
    return cw_word_is(first, "object") ? parse_object(self)
                                       : parse_instruction(self, CW_VOID, first);
}

static cw_status parse_statement(parser *self)
{
    cw_word first = cw_scan_word(&self->scanner);
    if (cw_word_is(first, "function")) {
        return parse_function(self);
    }
    if (self->function) {
        return parse_function_statement(self, first);
    }
    if (cw_word_is(first, "parameter_size")) {
        return cw_scan_u32(&self->scanner, &self->program->parameter_size);
    }
    if (cw_word_is(first, "shared_size")) {
        return cw_scan_u32(&self->scanner, &self->program->shared_size);
    }
    return cw_word_is(first, "variable") ? parse_variable(self)
                                         : cw_scan_expected(&self->scanner, first, "a declaration");
}

static cw_status parse_program(parser *self)
{
    for (cw_op op = 0; op < CW_OP_COUNT; op++) {
        const cw_op_info *info = &cw_op_table[op];
        *cw_map_slot(&self->ops, info->name, strlen(info->name)) = (void *)info;
    }
    while (cw_scan_next_line(&self->scanner)) {
        CW_TRY(parse_statement(self));
        if (!cw_scan_at_line_end(&self->scanner)) {
            return cw_scan_expected(&self->scanner, cw_scan_peek(&self->scanner),
                                    "the end of the line");
        }
    }
    CW_TRY(resolve_references(self));
    return cw_program_validate(self->program, self->scanner.diagnostic);
}

cw_status cw_program_parse(cw_arena *arena, const char *file, const char *text, size_t length,
                           cw_program **program, cw_diagnostic *diagnostic)
{
    cw_arena *scratch = cw_arena_child(arena);
    parser self = {
        .scanner =
            cw_scanner_of(cw_arena_copy(arena, file, strlen(file)), text, length, diagnostic),
        .scratch = scratch,
        .program = cw_program_create(arena),
        .ops = {.arena = scratch},
    };
    cw_status status = parse_program(&self);
    cw_arena_destroy(scratch);
    if (status == CW_OK) {
        *program = self.program;
    } else if (strcmp(diagnostic->file, file) == 0) {
        cw_diagnostic_quote(diagnostic, text, length);
    }
    return status;
}

#include "ptx/body.h"

struct cw_ptx_scope {
    cw_ptx_scope *parent;
    cw_map symbols;
    cw_map ranges; /* such as `%r<100>`, by the part before the `<` */
    cw_map labels;
};

typedef struct {
    cw_arena *arena;
    cw_ptx_reader *reader;
    const cw_ptx_unit *unit;
    const cw_map *opcodes;
    cw_ptx_scope *scope;
    cw_location source_location;
    bool is_library_function; /* it begins in a header of Thrust, CUB or libcu++ */
    cw_ptx_body body;
    cw_ptx_instruction **tail;
} parser;

static void open_scope(parser *self)
{
    cw_ptx_scope *scope = CW_NEW(self->arena, cw_ptx_scope);
    cw_map empty = {.arena = self->arena};
    *scope = (cw_ptx_scope){self->scope, empty, empty, empty};
    self->scope = scope;
}

static void bind(parser *self, cw_map *map, cw_ptx_word name, cw_location location, void *meaning)
{
    void **slot = cw_map_slot(map, name.text, name.length);
    if (*slot) {
        cw_ptx_reject(self->reader, CW_INVALID_PTX, location,
                      "'%.*s' is already declared in this scope", CW_PTX_WORD(name));
    }
    *slot = meaning;
}

static uint32_t register_parts(const cw_ptx_layout *layout)
{
    return layout->type == CW_PTX_B128 ? 2 : layout->components;
}

static void declare(parser *self, cw_ptx_scope *scope, cw_ptx_symbol *symbol)
{
    bind(self, symbol->is_range ? &scope->ranges : &scope->symbols, symbol->name, symbol->location,
         symbol);
    if (symbol->kind == CW_PTX_SYMBOL_REGISTER && !symbol->is_range) {
        symbol->number = self->body.registers.count;
        for (uint32_t i = 0; i < register_parts(&symbol->layout); i++) {
            CW_PUSH(self->arena, self->body.registers, cw_ptx_ir_type(symbol->layout.type));
        }
        if (self->body.registers.count > CW_PTX_MAX_REGISTERS) {
            cw_ptx_reject(self->reader, CW_UNSUPPORTED, symbol->location,
                          "a function can have at most %d registers", CW_PTX_MAX_REGISTERS);
        }
    }
}

static cw_ptx_symbol *declare_copy(parser *self, cw_ptx_scope *scope, const cw_ptx_symbol *model,
                                   cw_ptx_word name)
{
    cw_ptx_symbol *symbol = CW_NEW(self->arena, cw_ptx_symbol);
    *symbol = *model;
    symbol->name = name;
    symbol->is_range = false;
    declare(self, scope, symbol);
    return symbol;
}

/* A range's members are declared as they are used, since most never are. */
static const cw_ptx_symbol *find_in_ranges(parser *self, cw_ptx_scope *scope, cw_ptx_word name)
{
    uint64_t number = 0;
    uint64_t weight = 1;
    for (uint32_t start = name.length - 1; start > 0 && weight <= UINT32_MAX; start--) {
        char digit = name.text[start];
        if (digit < '0' || digit > '9') {
            break;
        }
        number += (uint64_t)(digit - '0') * weight;
        const cw_ptx_symbol *range = cw_map_get(&scope->ranges, name.text, start);
        if (range && number < range->range && (digit != '0' || weight == 1)) {
            return declare_copy(self, scope, range, name);
        }
        weight *= 10;
    }
    return NULL;
}

static const cw_ptx_symbol *find_symbol(parser *self, cw_ptx_word name)
{
    for (cw_ptx_scope *scope = self->scope; scope && name.length; scope = scope->parent) {
        const cw_ptx_symbol *symbol = cw_map_get(&scope->symbols, name.text, name.length);
        symbol = symbol ? symbol : find_in_ranges(self, scope, name);
        if (symbol) {
            return symbol;
        }
    }
    return cw_ptx_find_symbol(self->unit, name);
}

const cw_ptx_label *cw_ptx_find_label(const cw_ptx_scope *scope, cw_ptx_word name)
{
    for (; scope; scope = scope->parent) {
        const cw_ptx_label *label = cw_map_get(&scope->labels, name.text, name.length);
        if (label) {
            return label;
        }
    }
    return NULL;
}

static void parse_register(parser *self, cw_ptx_operand *operand)
{
    const cw_ptx_layout *layout = &operand->symbol->layout;
    operand->kind = CW_PTX_OPERAND_REGISTER;
    operand->type = layout->type == CW_PTX_B128 ? CW_PTX_B64 : layout->type;
    operand->register_number = operand->symbol->number;
    if (register_parts(layout) == 1) {
        return;
    }
    int component = cw_ptx_word_index(self->reader->token.word, ".x .y .z .w .r .g .b .a");
    if (layout->components > 1 && component >= 0 && (uint32_t)component % 4 < layout->components) {
        cw_ptx_advance(self->reader);
        operand->register_number += (uint32_t)component % 4;
        return;
    }
    cw_ptx_operand part = *operand;
    operand->kind = CW_PTX_OPERAND_VECTOR;
    for (uint32_t i = 0; i < register_parts(layout); i++, part.register_number++) {
        CW_PUSH(self->arena, operand->elements, part);
    }
}

/* The offset of `array[index]`. */
static uint64_t parse_index(parser *self, const cw_ptx_layout *layout)
{
    uint64_t index = cw_ptx_parse_integer(self->reader);
    cw_ptx_expect(self->reader, "]");
    return index * (cw_ptx_type_bits(layout->type) / 8) * layout->components;
}

static cw_ptx_operand parse_name(parser *self)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_token token = cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NAME, "a name");
    cw_ptx_operand operand = {.kind = CW_PTX_OPERAND_NAME,
                              .location = token.location,
                              .name = token.word,
                              .symbol = find_symbol(self, token.word)};
    if (cw_ptx_word_is(token.word, "_")) {
        operand.kind = CW_PTX_OPERAND_SINK;
    } else if (!operand.symbol) {
        bool has_component = reader->token.kind == CW_PTX_TOKEN_DOTTED &&
                             reader->token.word.text == token.word.text + token.word.length;
        operand.name.length += has_component ? cw_ptx_advance(reader).word.length : 0;
    } else if (operand.symbol->kind == CW_PTX_SYMBOL_REGISTER) {
        parse_register(self, &operand);
    } else if (operand.symbol->layout.dimension_count && cw_ptx_accept(reader, "[")) {
        operand.bits = parse_index(self, &operand.symbol->layout);
    }
    return operand;
}

static bool at_name(const cw_ptx_reader *reader)
{
    return reader->token.kind == CW_PTX_TOKEN_NAME && !cw_ptx_at(reader, "WARP_SZ");
}

static cw_ptx_operand parse_scalar(parser *self)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_reader start = *reader;
    bool is_negated = cw_ptx_accept(reader, "!");
    if (at_name(reader)) {
        cw_ptx_operand operand = parse_name(self);
        operand.is_negated = is_negated;
        operand.bits += cw_ptx_parse_offset(reader);
        return operand;
    }
    *reader = start;
    if (cw_ptx_word_index(reader->token.word, ", ; ] } )") >= 0) {
        cw_ptx_reject_token(reader, "an operand");
    }
    cw_ptx_constant constant = cw_ptx_parse_constant(reader);
    return (cw_ptx_operand){.kind = CW_PTX_OPERAND_LITERAL,
                            .location = start.token.location,
                            .type = constant.type,
                            .bits = constant.bits};
}

static cw_ptx_operand parse_group(parser *self, cw_ptx_operand_kind kind, const char *closer)
{
    cw_ptx_operand group = {.kind = kind, .location = cw_ptx_advance(self->reader).location};
    if (kind != CW_PTX_OPERAND_LIST || !cw_ptx_at(self->reader, closer)) {
        do {
            CW_PUSH(self->arena, group.elements, parse_scalar(self));
        } while (cw_ptx_accept(self->reader, ","));
    }
    cw_ptx_expect(self->reader, closer);
    return group;
}

static cw_ptx_operand parse_value(parser *self)
{
    if (!cw_ptx_at(self->reader, "{")) {
        return parse_scalar(self);
    }
    cw_ptx_operand vector = parse_group(self, CW_PTX_OPERAND_VECTOR, "}");
    return vector.elements.count == 1 ? vector.elements.items[0] : vector;
}

static cw_ptx_operand parse_address(parser *self)
{
    cw_ptx_operand address = {.kind = CW_PTX_OPERAND_ADDRESS,
                              .location = cw_ptx_advance(self->reader).location};
    CW_PUSH(self->arena, address.elements, parse_scalar(self));
    while (cw_ptx_accept(self->reader, ",")) {
        address.kind = CW_PTX_OPERAND_TEXEL;
        CW_PUSH(self->arena, address.elements, parse_value(self));
    }
    cw_ptx_expect(self->reader, "]");
    return address;
}

static cw_ptx_operand parse_operand(parser *self, bool is_call)
{
    if (cw_ptx_at(self->reader, "[")) {
        return parse_address(self);
    }
    if (is_call && cw_ptx_at(self->reader, "(")) {
        return parse_group(self, CW_PTX_OPERAND_LIST, ")");
    }
    cw_ptx_operand first = parse_value(self);
    if (!cw_ptx_accept(self->reader, "|")) {
        return first;
    }
    cw_ptx_operand pair = {.kind = CW_PTX_OPERAND_PAIR, .location = first.location};
    CW_PUSH(self->arena, pair.elements, first);
    CW_PUSH(self->arena, pair.elements, parse_name(self));
    return pair;
}

static cw_ptx_operand parse_video_operand(parser *self)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_reader start = *reader;
    bool has_minus = cw_ptx_accept(reader, "-") && at_name(reader);
    if (!has_minus) {
        *reader = start;
    }
    cw_ptx_operand operand = parse_scalar(self);
    operand.has_minus = has_minus;
    operand.selector = (cw_ptx_word){"", 0};
    if (reader->token.kind == CW_PTX_TOKEN_DOTTED) {
        operand.selector = cw_ptx_advance(reader).word;
    }
    return operand;
}

static cw_ptx_instruction *append(parser *self, cw_location location)
{
    cw_ptx_instruction *instruction = CW_NEW(self->arena, cw_ptx_instruction);
    instruction->location = location;
    instruction->source_location = self->source_location.line ? self->source_location : location;
    instruction->scope = self->scope;
    *self->tail = instruction;
    self->tail = &instruction->next;
    return instruction;
}

static void parse_modifiers(parser *self, cw_ptx_instruction *instruction)
{
    while (self->reader->token.kind == CW_PTX_TOKEN_DOTTED) {
        cw_ptx_word dotted = cw_ptx_advance(self->reader).word;
        cw_ptx_word word = {dotted.text + 1, dotted.length - 1};
        CW_PUSH(self->arena, instruction->modifiers,
                (cw_ptx_modifier){word, cw_ptx_type_named(word.text, word.length)});
        cw_ptx_word *name = &instruction->full_name;
        name->length += dotted.text == name->text + name->length ? dotted.length : 0;
    }
}

/* The operands of an instruction that we lack may have a syntax of their own. */
static bool has_known_operands(const parser *self, const cw_ptx_instruction *instruction)
{
    CW_EACH (modifier, instruction->modifiers) {
        if (cw_ptx_word_is(modifier->word, "bulk")) {
            return false;
        }
    }
    return cw_map_get(self->opcodes, instruction->opcode.text, instruction->opcode.length);
}

static void parse_instruction(parser *self, cw_ptx_token opcode, const cw_ptx_operand *guard)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_instruction *instruction = append(self, opcode.location);
    instruction->guard = guard;
    instruction->opcode = opcode.word;
    instruction->full_name = opcode.word;
    parse_modifiers(self, instruction);
    if (instruction->modifiers.count <= CW_PTX_MAX_MODIFIERS &&
        !has_known_operands(self, instruction)) {
        cw_ptx_skip_statement(reader);
        return;
    }
    if (!cw_ptx_at(reader, ";")) {
        bool is_call = cw_ptx_word_is(opcode.word, "call");
        bool is_video = opcode.word.text[0] == 'v' && !cw_ptx_word_is(opcode.word, "vote");
        do {
            CW_PUSH(self->arena, instruction->operands,
                    is_video ? parse_video_operand(self) : parse_operand(self, is_call));
        } while (cw_ptx_accept(reader, ","));
    }
    if (instruction->modifiers.count > CW_PTX_MAX_MODIFIERS ||
        instruction->operands.count > CW_PTX_MAX_OPERANDS) {
        cw_ptx_reject(reader, CW_INVALID_PTX, opcode.location,
                      "no instruction has this many modifiers or operands");
    }
    cw_ptx_expect(reader, ";");
}

static void parse_label(parser *self, cw_ptx_token name)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_label *label = CW_NEW(self->arena, cw_ptx_label);
    label->scope = self->scope;
    bind(self, &self->scope->labels, name.word, name.location, label);
    if (cw_ptx_accept(reader, ".callprototype")) {
        label->signature =
            &cw_ptx_parse_function_header(self->arena, reader, CW_PTX_SYMBOL_FUNCTION)->signature;
        cw_ptx_expect(reader, ";");
    } else if (cw_ptx_accept(reader, ".branchtargets") || cw_ptx_accept(reader, ".calltargets")) {
        do {
            CW_PUSH(self->arena, label->targets, parse_name(self));
        } while (cw_ptx_accept(reader, ","));
        cw_ptx_expect(reader, ";");
    } else {
        label->is_code = true;
        label->number = self->body.label_count++;
        append(self, name.location)->label = label;
    }
}

static cw_location parse_position(parser *self)
{
    uint32_t file = cw_ptx_parse_count(self->reader);
    cw_location location = {.file = cw_map_get(&self->unit->files, &file, sizeof file)};
    location.line = cw_ptx_parse_count(self->reader);
    location.column = cw_ptx_parse_count(self->reader);
    return location;
}

static bool is_in_library(cw_location location)
{
    return location.file && strstr(location.file, "/include/cccl/");
}

static bool would_help(const parser *self, cw_location location)
{
    return location.file && !strstr(location.file, "/bin/../") &&
           (self->is_library_function || !is_in_library(location));
}

static void parse_source_location(parser *self)
{
    cw_location location = parse_position(self);
    if (!self->source_location.line) {
        self->is_library_function = is_in_library(location);
    }
    while (cw_ptx_accept(self->reader, ",")) {
        if (cw_ptx_accept(self->reader, "inlined_at")) {
            cw_location caller = parse_position(self);
            /* A line in nvcc's own headers would not help. The one before is the nearest outside.
             */
            if (location.file && !would_help(self, location)) {
                location = would_help(self, caller) ? caller : self->source_location;
            }
        } else {
            cw_ptx_expect(self->reader, "function_name");
            cw_ptx_advance(self->reader);
            cw_ptx_parse_offset(self->reader);
        }
    }
    if (location.file && location.line) {
        self->source_location = location;
    }
}

static void parse_declarations(parser *self)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_token space = reader->token;
    if (cw_ptx_word_index(space.word, ".global .const") >= 0) {
        cw_ptx_reject(reader, CW_UNSUPPORTED, space.location,
                      "'%.*s' inside a function is not implemented; move it to module scope",
                      CW_PTX_WORD(space.word));
    }
    cw_ptx_symbol specifiers = cw_ptx_parse_specifiers(reader);
    specifiers.is_defined = true;
    do {
        declare(self, self->scope, cw_ptx_parse_declarator(self->arena, reader, &specifiers));
    } while (cw_ptx_accept(reader, ","));
    cw_ptx_expect(reader, ";");
}

static void parse_block(parser *self);

static void parse_statement(parser *self)
{
    cw_ptx_reader *reader = self->reader;
    if (reader->token.kind == CW_PTX_TOKEN_NAME) {
        cw_ptx_token name = cw_ptx_advance(reader);
        if (cw_ptx_accept(reader, ":")) {
            parse_label(self, name);
        } else {
            parse_instruction(self, name, NULL);
        }
    } else if (cw_ptx_accept(reader, "@")) {
        cw_ptx_operand *guard = CW_NEW(self->arena, cw_ptx_operand);
        *guard = parse_scalar(self);
        parse_instruction(self, cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NAME, "an opcode"), guard);
    } else if (cw_ptx_at(reader, "{")) {
        parse_block(self);
    } else if (cw_ptx_accept(reader, ".loc")) {
        parse_source_location(self);
    } else if (cw_ptx_accept(reader, ".pragma")) {
        cw_ptx_skip_statement(reader);
    } else if (cw_ptx_at_declaration(reader)) {
        parse_declarations(self);
    } else if (!cw_ptx_accept(reader, ";")) {
        cw_ptx_reject_token(reader, "an instruction, a label or a declaration");
    }
}

static void parse_block(parser *self)
{
    cw_ptx_enter(self->reader);
    cw_ptx_expect(self->reader, "{");
    open_scope(self);
    while (!cw_ptx_at_end(self->reader) && !cw_ptx_at(self->reader, "}")) {
        parse_statement(self);
    }
    self->scope = self->scope->parent;
    cw_ptx_expect(self->reader, "}");
    cw_ptx_leave(self->reader);
}

cw_ptx_body cw_ptx_parse_body(cw_arena *arena, const cw_ptx_symbol *function, const cw_map *opcodes,
                              cw_diagnostic *diagnostic)
{
    cw_ptx_reader reader = cw_ptx_resume(function->contents, diagnostic);
    parser self = {.arena = arena, .reader = &reader, .unit = function->unit, .opcodes = opcodes};
    self.tail = &self.body.first;
    open_scope(&self);
    CW_EACH (formal, function->signature.formals) {
        CW_PUSH(arena, self.body.formals,
                declare_copy(&self, self.scope, *formal, (*formal)->name));
    }
    parse_block(&self);
    return self.body;
}

/* It goes by tokens alone, so a body that does not parse cannot fail another kernel. */
static void mark_pointed_at(const cw_ptx_symbol *owner, bool *marks)
{
    cw_diagnostic ignored = {.status = CW_OK};
    cw_ptx_reader reader = cw_ptx_resume(owner->contents, &ignored);
    bool is_in_call = false;
    for (int64_t depth = 0; !cw_ptx_at_end(&reader);) {
        cw_ptx_token token = cw_ptx_advance(&reader);
        bool ends_statement = cw_ptx_word_is(token.word, ";");
        bool closes = cw_ptx_word_is(token.word, "}");
        depth += cw_ptx_word_is(token.word, "{") - closes;
        if (depth == 0 && (closes || ends_statement || cw_ptx_word_is(token.word, ","))) {
            return;
        }
        is_in_call = !ends_statement && (is_in_call || cw_ptx_word_is(token.word, "call"));
        if (token.kind == CW_PTX_TOKEN_NAME && !is_in_call) {
            const cw_ptx_symbol *symbol = cw_ptx_find_symbol(owner->unit, token.word);
            if (symbol && symbol->kind == CW_PTX_SYMBOL_FUNCTION && symbol->is_defined) {
                marks[symbol->number] = true;
            }
        }
    }
}

bool *cw_ptx_find_pointed_at(cw_arena *arena, const cw_ptx_module *module)
{
    bool *marks = CW_NEW_ARRAY(arena, bool, module->functions.count);
    const cw_ptx_symbol_list lists[] = {module->functions, module->kernel_symbols,
                                        module->variable_symbols};
    for (size_t i = 0; i < CW_COUNT_OF(lists); i++) {
        CW_EACH (owner, lists[i]) {
            if ((*owner)->contents) {
                mark_pointed_at(*owner, marks);
            }
        }
    }
    return marks;
}

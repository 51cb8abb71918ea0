/* Parses what lies at module scope. */
#include "ptx/module.h"

typedef struct {
    cw_arena *arena;
    cw_ptx_unit *unit;
    cw_ptx_reader *reader;
    CW_ARRAY(cw_ptx_token) aliases; /* in pairs: the alias, then the function */
} indexer;

static void parse_target(indexer *self)
{
    do {
        cw_ptx_token token = cw_ptx_expect_kind(self->reader, CW_PTX_TOKEN_NAME, "a target");
        cw_ptx_word word = token.word;
        const char *underscore = memchr(word.text, '_', word.length);
        cw_ptx_word family = {word.text, underscore ? (uint32_t)(underscore - word.text) : 0};
        if (cw_ptx_word_index(family, "sm compute") >= 0) {
            unsigned number = 0;
            for (uint32_t i = family.length + 1;
                 i < word.length && word.text[i] >= '0' && word.text[i] <= '9'; i++) {
                number = number * 10 + (unsigned)(word.text[i] - '0');
            }
            self->unit->architecture = number;
        } else if (cw_ptx_word_is(word, "map_f64_to_f32")) {
            self->unit->narrows_doubles = true;
        } else if (cw_ptx_word_index(word, "debug texmode_unified texmode_independent") < 0) {
            cw_ptx_reject(self->reader, CW_UNSUPPORTED, token.location,
                          "the target '%.*s' is not implemented", CW_PTX_WORD(word));
        }
    } while (cw_ptx_accept(self->reader, ","));
}

static void parse_address_size(indexer *self)
{
    cw_location location = self->reader->token.location;
    uint32_t bits = cw_ptx_parse_count(self->reader);
    if (bits != 64) {
        cw_ptx_reject(self->reader, CW_UNSUPPORTED, location,
                      "%u-bit addresses are not implemented; compile for a 64-bit host", bits);
    }
}

/* Compilers write a byte that is not ASCII as three octal digits. */
static const char *parse_string(indexer *self)
{
    cw_ptx_word word = cw_ptx_expect_kind(self->reader, CW_PTX_TOKEN_STRING, "a string").word;
    char *text = cw_arena_allocate(self->arena, word.length + 1, 1);
    char *out = text;
    for (uint32_t i = 1; i + 1 < word.length; i++) {
        const char *rest = &word.text[i + 1];
        if (word.text[i] != '\\') {
            *out++ = word.text[i];
        } else if (i + 4 < word.length && rest[0] >= '0' && rest[0] <= '3') {
            *out++ = (char)((rest[0] & 3) << 6 | (rest[1] & 7) << 3 | (rest[2] & 7));
            i += 3;
        } else {
            *out++ = word.text[++i];
        }
    }
    return text;
}

static void parse_file(indexer *self)
{
    uint32_t number = cw_ptx_parse_count(self->reader);
    const char *name = parse_string(self);
    if (self->reader->token.kind == CW_PTX_TOKEN_STRING) {
        const char *within = parse_string(self);
        name = within[0] == '/' ? within : cw_arena_format(self->arena, "%s/%s", name, within);
    }
    *cw_map_slot(&self->unit->files, &number, sizeof number) = (void *)name;
    while (cw_ptx_accept(self->reader, ",")) { /* the file's time and size */
        cw_ptx_parse_integer(self->reader);
    }
}

static void parse_section(indexer *self)
{
    cw_ptx_advance(self->reader);
    cw_ptx_skip_block(self->reader);
}

static void parse_alias(indexer *self)
{
    CW_PUSH(self->arena, self->aliases,
            cw_ptx_expect_kind(self->reader, CW_PTX_TOKEN_NAME, "a name"));
    cw_ptx_expect(self->reader, ",");
    CW_PUSH(self->arena, self->aliases,
            cw_ptx_expect_kind(self->reader, CW_PTX_TOKEN_NAME, "a name"));
    cw_ptx_expect(self->reader, ";");
}

static void parse_pragma(indexer *self)
{
    cw_ptx_skip_statement(self->reader);
}

static void add_symbol(indexer *self, cw_ptx_symbol *symbol, cw_ptx_linkage linkage)
{
    symbol->unit = self->unit;
    symbol->linkage = linkage;
    CW_PUSH(self->arena, self->unit->symbols, symbol);
    void **slot = cw_map_slot(&self->unit->symbols_by_name, symbol->name.text, symbol->name.length);
    const cw_ptx_symbol *earlier = *slot;
    if (earlier && (earlier->kind != symbol->kind || (earlier->is_defined && symbol->is_defined))) {
        cw_ptx_reject(self->reader, CW_INVALID_PTX, symbol->location,
                      "'%.*s' is already declared, on line %u", CW_PTX_WORD(symbol->name),
                      earlier->location.line);
    } else if (!earlier || symbol->is_defined) {
        *slot = symbol;
    }
}

static const cw_ptx_reader *bookmark(indexer *self)
{
    return cw_arena_copy(self->arena, self->reader, sizeof *self->reader);
}

static void parse_function(indexer *self, cw_ptx_symbol_kind kind, cw_ptx_linkage linkage)
{
    cw_ptx_symbol *function = cw_ptx_parse_function_header(self->arena, self->reader, kind);
    if (!cw_ptx_accept(self->reader, ";")) {
        function->is_defined = true;
        function->contents = bookmark(self);
        cw_ptx_skip_block(self->reader);
    }
    add_symbol(self, function, linkage);
}

static void parse_variables(indexer *self, cw_ptx_linkage linkage)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_token space = reader->token;
    if (cw_ptx_word_index(space.word, ".global .const .shared") < 0) {
        cw_ptx_reject(reader, CW_UNSUPPORTED, space.location,
                      "'%.*s' outside a function is not implemented", CW_PTX_WORD(space.word));
    }
    cw_ptx_symbol specifiers = cw_ptx_parse_specifiers(reader);
    do {
        cw_ptx_symbol *variable = cw_ptx_parse_declarator(self->arena, reader, &specifiers);
        variable->is_defined = linkage != CW_PTX_LINK_EXTERN;
        if (variable->is_range) {
            cw_ptx_reject(reader, CW_UNSUPPORTED, variable->location,
                          "a range of names outside a function is not implemented");
        }
        if (variable->is_defined && variable->layout.space != CW_SPACE_SHARED &&
            cw_ptx_accept(reader, "=")) {
            variable->contents = bookmark(self);
            cw_ptx_skip_initialiser(reader, variable);
        }
        add_symbol(self, variable, linkage);
    } while (cw_ptx_accept(reader, ","));
    cw_ptx_expect(reader, ";");
}

static void parse_declaration(indexer *self)
{
    cw_ptx_reader *reader = self->reader;
    cw_ptx_linkage linkage = CW_PTX_LINK_LOCAL;
    int index = cw_ptx_word_index(reader->token.word, ".extern .weak .common .visible");
    if (index >= 0) {
        linkage = CW_PTX_LINK_EXTERN + index;
        cw_ptx_advance(reader);
    }
    if (cw_ptx_accept(reader, ".entry")) {
        parse_function(self, CW_PTX_SYMBOL_KERNEL, linkage);
    } else if (cw_ptx_accept(reader, ".func")) {
        parse_function(self, CW_PTX_SYMBOL_FUNCTION, linkage);
    } else if (cw_ptx_at_declaration(reader)) {
        parse_variables(self, linkage);
    } else {
        cw_ptx_reject_token(reader, "a kernel, a function, a variable or a directive");
    }
}

static void parse_statement(indexer *self)
{
    static const struct {
        const char *name;
        void (*parse)(indexer *self);
    } directives[] = {
        {".target", parse_target}, {".address_size", parse_address_size},
        {".file", parse_file},     {".section", parse_section},
        {".alias", parse_alias},   {".pragma", parse_pragma},
    };
    for (size_t i = 0; i < CW_COUNT_OF(directives); i++) {
        if (cw_ptx_accept(self->reader, directives[i].name)) {
            directives[i].parse(self);
            return;
        }
    }
    if (!cw_ptx_accept(self->reader, ";")) {
        parse_declaration(self);
    }
}

static void bind_alias(indexer *self, cw_ptx_token alias_name, cw_ptx_token function_name)
{
    const cw_map *symbols = &self->unit->symbols_by_name;
    cw_ptx_symbol *alias = cw_map_get(symbols, alias_name.word.text, alias_name.word.length);
    const cw_ptx_symbol *function =
        cw_map_get(symbols, function_name.word.text, function_name.word.length);
    if (!alias || alias->kind != CW_PTX_SYMBOL_FUNCTION || alias->is_defined) {
        cw_ptx_reject(self->reader, CW_INVALID_PTX, alias_name.location,
                      "an alias must be declared as a function with no body");
    } else if (!function || function->kind != CW_PTX_SYMBOL_FUNCTION || !function->contents) {
        cw_ptx_reject(self->reader, CW_INVALID_PTX, function_name.location,
                      "'%.*s' is not a function that this file defines",
                      CW_PTX_WORD(function_name.word));
    } else {
        alias->is_defined = true;
        alias->aliased = function;
    }
}

void cw_ptx_index_unit(cw_arena *arena, cw_ptx_unit *unit, cw_diagnostic *diagnostic)
{
    cw_ptx_reader reader =
        cw_ptx_read_text(unit->source.name, unit->source.text, unit->source.length, diagnostic);
    indexer self = {.arena = arena, .unit = unit, .reader = &reader};
    if (!cw_ptx_accept(&reader, ".version")) {
        cw_ptx_reject_token(&reader, "'.version', with which PTX starts");
    }
    cw_ptx_expect_kind(&reader, CW_PTX_TOKEN_NUMBER, "a version");
    cw_ptx_expect(&reader, ".target");
    parse_target(&self);
    while (!cw_ptx_at_end(&reader)) {
        parse_statement(&self);
    }
    for (uint32_t i = 0; i < self.aliases.count; i += 2) {
        bind_alias(&self, self.aliases.items[i], self.aliases.items[i + 1]);
    }
}

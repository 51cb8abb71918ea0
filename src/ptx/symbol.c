#include "ptx/symbol.h"

/* Far beyond any real memory, and small enough that sums of sizes cannot overflow. */
#define MAX_VARIABLE_SIZE (UINT64_C(1) << 46)

enum { MAX_ALIGNMENT = 1 << 23 };

static int space_index(const cw_ptx_reader *reader)
{
    return cw_ptx_word_index(reader->token.word, ".reg .global .const .shared .local .param");
}

bool cw_ptx_at_declaration(const cw_ptx_reader *reader)
{
    return space_index(reader) >= 0;
}

static uint32_t parse_alignment(cw_ptx_reader *reader)
{
    cw_location location = reader->token.location;
    uint32_t alignment = cw_ptx_parse_count(reader);
    if (!cw_is_power_of_two(alignment) || alignment > MAX_ALIGNMENT) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location,
                      "an alignment must be a power of two, up to %d", MAX_ALIGNMENT);
        return 1;
    }
    return alignment;
}

static void parse_attributes(cw_ptx_reader *reader, cw_ptx_layout *layout)
{
    cw_ptx_expect(reader, "(");
    do {
        if (cw_ptx_at(reader, ".unified")) {
            cw_ptx_reject(reader, CW_UNSUPPORTED, reader->token.location,
                          "the attribute '.unified' is not implemented");
        }
        cw_ptx_expect(reader, ".managed");
        layout->managed = true;
    } while (cw_ptx_accept(reader, ","));
    cw_ptx_expect(reader, ")");
}

/* These describe what a kernel's parameter points at, not the parameter. */
static void skip_pointer_attributes(cw_ptx_reader *reader)
{
    if (cw_ptx_at_declaration(reader)) {
        cw_ptx_advance(reader);
    }
    if (cw_ptx_accept(reader, ".align")) {
        parse_alignment(reader);
    }
}

static void parse_type(cw_ptx_reader *reader, cw_ptx_symbol *symbol)
{
    cw_ptx_word word = reader->token.word;
    cw_ptx_type type = cw_ptx_type_named(word.text + 1, word.length - 1);
    if (cw_ptx_word_index(word, ".texref .samplerref .surfref") >= 0) {
        symbol->kind = CW_PTX_SYMBOL_OPAQUE;
        type = CW_PTX_B64;
    }
    if (!type || symbol->layout.type) {
        cw_ptx_reject_token(reader, type ? "a name" : "a type");
    }
    symbol->layout.type = type;
    cw_ptx_advance(reader);
}

static void parse_specifier(cw_ptx_reader *reader, cw_ptx_symbol *symbol)
{
    if (cw_ptx_accept(reader, ".align")) {
        symbol->layout.alignment = parse_alignment(reader);
    } else if (cw_ptx_accept(reader, ".attribute")) {
        parse_attributes(reader, &symbol->layout);
    } else if (cw_ptx_accept(reader, ".v2")) {
        symbol->layout.components = 2;
    } else if (cw_ptx_accept(reader, ".v4")) {
        symbol->layout.components = 4;
    } else if (cw_ptx_accept(reader, ".ptr")) {
        skip_pointer_attributes(reader);
    } else {
        parse_type(reader, symbol);
    }
}

cw_ptx_symbol cw_ptx_parse_specifiers(cw_ptx_reader *reader)
{
    static const cw_space spaces[] = {CW_SPACE_GENERIC, CW_SPACE_GLOBAL, CW_SPACE_CONSTANT,
                                      CW_SPACE_SHARED,  CW_SPACE_LOCAL,  CW_SPACE_PARAMETER};
    int index = space_index(reader);
    cw_location location = cw_ptx_advance(reader).location;
    cw_ptx_symbol symbol = {
        .kind = index == 0 ? CW_PTX_SYMBOL_REGISTER : CW_PTX_SYMBOL_VARIABLE,
        .layout = {.space = spaces[CW_MAX(index, 0)], .components = 1},
    };
    cw_ptx_layout *layout = &symbol.layout;
    while (reader->token.kind == CW_PTX_TOKEN_DOTTED) {
        parse_specifier(reader, &symbol);
    }
    if (!layout->type) {
        cw_ptx_reject_token(reader, "a type");
        layout->type = CW_PTX_B8;
    }
    if (layout->type == CW_PTX_PRED && symbol.kind != CW_PTX_SYMBOL_REGISTER) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location, "only a register can be a predicate");
    }
    uint32_t element_size = (cw_ptx_type_bits(layout->type) + 7) / 8 * layout->components;
    if (layout->type == CW_PTX_B128 && layout->components > 1) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location, "there are no vectors of .b128");
    }
    layout->alignment = CW_MAX(layout->alignment, element_size);
    return symbol;
}

void cw_ptx_measure(cw_ptx_reader *reader, cw_ptx_symbol *variable)
{
    cw_ptx_layout *layout = &variable->layout;
    layout->size = (uint64_t)(cw_ptx_type_bits(layout->type) + 7) / 8 * layout->components;
    /* From the inside out, since only the outermost length can still be unknown. */
    for (uint32_t i = layout->dimension_count; i-- > 0;) {
        if (__builtin_mul_overflow(layout->size, layout->dimensions[i], &layout->size) ||
            layout->size > MAX_VARIABLE_SIZE) {
            cw_ptx_reject(reader, CW_INVALID_PTX, variable->location, "'%.*s' is too large",
                          CW_PTX_WORD(variable->name));
        }
    }
}

static void parse_dimension(cw_ptx_reader *reader, cw_ptx_symbol *symbol)
{
    cw_ptx_layout *layout = &symbol->layout;
    if (layout->dimension_count == CW_PTX_MAX_DIMENSIONS) {
        cw_ptx_reject(reader, CW_UNSUPPORTED, symbol->location,
                      "an array can have at most %d dimensions", CW_PTX_MAX_DIMENSIONS);
        return;
    }
    bool is_open = layout->dimension_count == 0 && cw_ptx_at(reader, "]");
    uint64_t length = is_open ? 0 : cw_ptx_parse_integer(reader);
    if (length == 0 && layout->dimension_count > 0) {
        cw_ptx_reject(reader, CW_INVALID_PTX, symbol->location, "an array's rows cannot be empty");
    }
    layout->dimensions[layout->dimension_count++] = length;
    cw_ptx_expect(reader, "]");
}

cw_ptx_symbol *cw_ptx_parse_declarator(cw_arena *arena, cw_ptx_reader *reader,
                                       const cw_ptx_symbol *specifiers)
{
    cw_ptx_token name = cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NAME, "a name");
    cw_ptx_symbol *symbol = CW_NEW(arena, cw_ptx_symbol);
    *symbol = *specifiers;
    symbol->name = name.word;
    symbol->location = name.location;
    if (cw_ptx_accept(reader, "<")) {
        symbol->is_range = true;
        symbol->range = cw_ptx_parse_count(reader);

        cw_ptx_expect(reader, ">");
    }
    while (symbol->kind != CW_PTX_SYMBOL_REGISTER && cw_ptx_accept(reader, "[")) {
        parse_dimension(reader, symbol);
    }
    cw_ptx_measure(reader, symbol);
    return symbol;
}

static void parse_formals(cw_arena *arena, cw_ptx_reader *reader, cw_ptx_symbol *function)
{
    if (!cw_ptx_accept(reader, "(") || cw_ptx_accept(reader, ")")) {
        return;
    }
    do {
        bool is_register = function->kind != CW_PTX_SYMBOL_KERNEL && cw_ptx_at(reader, ".reg");
        if (!is_register && !cw_ptx_at(reader, ".param")) {
            cw_ptx_reject_token(reader, "'.param'");
        }
        cw_ptx_symbol specifiers = cw_ptx_parse_specifiers(reader);
        specifiers.is_defined = true;
        specifiers.is_formal = true;
        specifiers.position = function->signature.formals.count;
        CW_PUSH(arena, function->signature.formals,
                cw_ptx_parse_declarator(arena, reader, &specifiers));
    } while (cw_ptx_accept(reader, ","));
    cw_ptx_expect(reader, ")");
}

static void parse_shape(cw_ptx_reader *reader, uint32_t shape[3])
{
    shape[0] = cw_ptx_parse_count(reader);
    for (int axis = 1; axis < 3; axis++) {
        shape[axis] = cw_ptx_accept(reader, ",") ? cw_ptx_parse_count(reader) : 1;
    }
}

static uint32_t saturating_product(uint32_t a, uint32_t b)
{
    return (uint32_t)CW_MIN((uint64_t)a * b, UINT32_MAX);
}

static bool parse_function_directive(cw_ptx_reader *reader, cw_ptx_symbol *function)
{
    static const char hints[] = ".maxnreg .minnctapersm .maxnctapersm .maxclusterrank "
                                ".abi_preserve .abi_preserve_control .local_maxnreg";
    static const char for_clusters[] = ".reqnctapercluster .explicitcluster .blocksareclusters";
    uint32_t shape[3];
    if (cw_ptx_accept(reader, ".maxntid")) {
        parse_shape(reader, shape);
        function->max_threads =
            saturating_product(saturating_product(shape[0], shape[1]), shape[2]);
    } else if (cw_ptx_accept(reader, ".reqntid")) {
        parse_shape(reader, function->required_block);
    } else if (cw_ptx_accept(reader, ".pragma")) {
        cw_ptx_skip_statement(reader);
    } else if (cw_ptx_word_index(reader->token.word, hints) >= 0) {
        cw_ptx_advance(reader);
        cw_ptx_parse_count(reader);
    } else if (cw_ptx_word_index(reader->token.word, for_clusters) >= 0) {
        function->unsupported_directive = cw_ptx_advance(reader);
        if (reader->token.kind == CW_PTX_TOKEN_NUMBER) {
            parse_shape(reader, shape);
        }
    } else {
        return cw_ptx_accept(reader, ".noreturn");
    }
    return true;
}

cw_ptx_symbol *cw_ptx_parse_function_header(cw_arena *arena, cw_ptx_reader *reader,
                                            cw_ptx_symbol_kind kind)
{
    cw_ptx_symbol *function = CW_NEW(arena, cw_ptx_symbol);
    function->kind = kind;
    if (kind != CW_PTX_SYMBOL_KERNEL) {
        if (cw_ptx_accept(reader, ".attribute")) {
            parse_attributes(reader, &function->layout);
        }
        parse_formals(arena, reader, function);
        function->signature.result_count = function->signature.formals.count;
    }
    cw_ptx_token name = cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NAME, "a name");
    function->name = name.word;
    function->location = name.location;
    parse_formals(arena, reader, function);
    while (parse_function_directive(reader, function)) {
    }
    return function;
}

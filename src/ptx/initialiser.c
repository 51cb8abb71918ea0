/* Initialisers (ISA 5.4.4). Each is read twice, to check it and to write it, and is never stored.
 */
#include "ptx/module.h"

typedef struct {
    cw_ptx_reader *reader;
    const cw_ptx_symbol *variable;
    /* Both are NULL while checking. */
    const uint64_t *addresses;
    char *memory;
} initialiser;

static uint64_t address_of(initialiser *self, cw_ptx_token name)
{
    const cw_ptx_symbol *symbol = cw_ptx_find_symbol(self->variable->unit, name.word);
    if (!symbol || !symbol->is_defined) {
        /* A table of virtual functions may name one that is never called. */
        if (!symbol || symbol->kind != CW_PTX_SYMBOL_FUNCTION) {
            cw_ptx_reject(self->reader, CW_INVALID_PTX, name.location, "'%.*s' is not defined",
                          CW_PTX_WORD(name.word));
        }
    } else if (symbol->kind == CW_PTX_SYMBOL_FUNCTION || symbol->kind == CW_PTX_SYMBOL_KERNEL) {
        return cw_ptx_function_address(symbol);
    } else if (symbol->kind == CW_PTX_SYMBOL_VARIABLE && symbol->layout.space != CW_SPACE_SHARED) {
        return self->addresses[symbol->number];
    } else {
        cw_ptx_reject(self->reader, CW_INVALID_PTX, name.location,
                      "'%.*s' has no address that an initialiser can hold", CW_PTX_WORD(name.word));
    }
    return 0;
}

static cw_ptx_constant parse_address_or_constant(initialiser *self)
{
    cw_ptx_reader *reader = self->reader;
    if (reader->token.kind != CW_PTX_TOKEN_NAME || cw_ptx_at(reader, "WARP_SZ")) {
        return cw_ptx_parse_constant(reader);
    }
    cw_ptx_token name = cw_ptx_advance(reader);
    /* Our global and constant addresses are generic already. */
    if (cw_ptx_word_is(name.word, "generic") && cw_ptx_accept(reader, "(")) {
        name = cw_ptx_expect_kind(reader, CW_PTX_TOKEN_NAME, "a name");
        cw_ptx_expect(reader, ")");
    }
    uint64_t address = self->memory ? address_of(self, name) : 0;
    return (cw_ptx_constant){CW_PTX_U64, address + cw_ptx_parse_offset(reader)};
}

static void write_scalar(initialiser *self, uint64_t offset)
{
    cw_ptx_reader *reader = self->reader;
    cw_location location = reader->token.location;
    cw_ptx_constant value = parse_address_or_constant(self);
    if (cw_ptx_accept(reader, "(")) { /* as in 0xFF00(name), which picks one byte */
        uint64_t mask = value.bits;
        value = parse_address_or_constant(self);
        value.bits = mask ? (value.bits & mask) >> __builtin_ctzll(mask) : 0;
        cw_ptx_expect(reader, ")");
    }
    cw_ptx_type type = self->variable->layout.type;
    uint64_t bits;
    if (!cw_ptx_constant_bits(value, type, &bits)) {
        cw_ptx_reject(reader, CW_INVALID_PTX, location, "a .%s cannot hold this float",
                      cw_ptx_type_name(type));
    } else if (self->memory) {
        memcpy(self->memory + offset, &bits, CW_MIN(cw_ptx_type_bits(type) / 8, sizeof bits));
    }
}

/* The bytes in one item of a list at that depth. A vector's components are the deepest list. */
static uint64_t item_size(const cw_ptx_layout *layout, uint32_t depth)
{
    uint64_t size = cw_ptx_type_bits(layout->type) / 8;
    for (uint32_t i = depth + 1; i < layout->dimension_count; i++) {
        size *= layout->dimensions[i];
    }
    return depth < layout->dimension_count ? size * layout->components : size;
}

/* Returns the number of items in the list. */
static uint64_t write_value(initialiser *self, uint32_t depth, uint64_t offset)
{
    cw_ptx_reader *reader = self->reader;
    const cw_ptx_layout *layout = &self->variable->layout;
    if (depth == layout->dimension_count + (layout->components > 1)) {
        write_scalar(self, offset);
        return 1;
    }
    uint64_t room =
        depth < layout->dimension_count ? layout->dimensions[depth] : layout->components;
    uint64_t size = item_size(layout, depth);
    uint64_t count = 0;
    cw_ptx_expect(reader, "{");
    if (cw_ptx_accept(reader, "}")) {
        return 0;
    }
    do {
        if (room && count == room) {
            cw_ptx_reject(reader, CW_INVALID_PTX, reader->token.location,
                          "'%.*s' has no room for this value", CW_PTX_WORD(self->variable->name));
            break;
        }
        write_value(self, depth + 1, offset + count++ * size);
    } while (cw_ptx_accept(reader, ","));
    cw_ptx_expect(reader, "}");
    return count;
}

void cw_ptx_skip_initialiser(cw_ptx_reader *reader, cw_ptx_symbol *variable)
{
    initialiser self = {.reader = reader, .variable = variable};
    uint64_t count = write_value(&self, 0, 0);
    if (variable->layout.size == 0) {
        variable->layout.dimensions[0] = count;
        cw_ptx_measure(reader, variable);
    }
}

static cw_status write_variable(void *context, cw_diagnostic *diagnostic)
{
    initialiser self = *(initialiser *)context;
    cw_ptx_reader reader = cw_ptx_resume(self.variable->contents, diagnostic);
    self.reader = &reader;
    write_value(&self, 0, 0);
    return cw_ptx_quote(self.variable->unit, diagnostic);
}

cw_status cw_ptx_initialise_variable(const cw_ptx_module *module, size_t index,
                                     const uint64_t *addresses, void *memory,
                                     cw_diagnostic *diagnostic)
{
    initialiser self = {
        .variable = module->variable_symbols.items[index],
        .addresses = addresses,
        .memory = memory,
    };
    return self.variable->contents ? cw_ptx_guard(write_variable, &self, diagnostic) : CW_OK;
}

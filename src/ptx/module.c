/* Opens a module: indexes each image's PTX, and links them. */
#include "ptx/module.h"

#include <fenv.h>

enum {
    MAX_PARAMETER_SIZE = 32764,
    /* An address must be even: C++ marks a pointer to a virtual member with the lowest bit. */
    ADDRESS_STEP = 16,
    KERNEL_MARK = 8,
};

cw_status cw_ptx_guard(cw_status (*work)(void *context, cw_diagnostic *diagnostic), void *context,
                       cw_diagnostic *diagnostic)
{
    fenv_t hosts;
    fegetenv(&hosts);
    fesetenv(FE_DFL_ENV);
    diagnostic->status = CW_OK;
    cw_status status = cw_arena_guard(work, context, diagnostic);
    fesetenv(&hosts);
    return status;
}

cw_status cw_ptx_quote(const cw_ptx_unit *unit, cw_diagnostic *diagnostic)
{
    if (diagnostic->status != CW_OK) {
        cw_diagnostic_quote(diagnostic, unit->source.text, unit->source.length);
    }
    return diagnostic->status;
}

static const cw_ptx_symbol *linked(const cw_ptx_symbol *symbol)
{
    if (symbol->linkage == CW_PTX_LINK_LOCAL) {
        return symbol;
    }
    const cw_ptx_symbol *winner =
        cw_map_get(&symbol->unit->module->exported, symbol->name.text, symbol->name.length);
    return winner ? winner : symbol;
}

const cw_ptx_symbol *cw_ptx_find_symbol(const cw_ptx_unit *unit, cw_ptx_word name)
{
    const cw_ptx_symbol *symbol = cw_map_get(&unit->symbols_by_name, name.text, name.length);
    if (!symbol) {
        return NULL;
    }
    symbol = linked(symbol);
    return symbol->aliased ? linked(symbol->aliased) : symbol;
}

uint64_t cw_ptx_function_address(const cw_ptx_symbol *function)
{
    return (function->number + UINT64_C(1)) * ADDRESS_STEP +
           (function->kind == CW_PTX_SYMBOL_KERNEL ? KERNEL_MARK : 0);
}

static cw_status export_symbol(cw_ptx_module *module, cw_ptx_symbol *symbol,
                               cw_diagnostic *diagnostic)
{
    void **slot = cw_map_slot(&module->exported, symbol->name.text, symbol->name.length);
    const cw_ptx_symbol *rival = *slot;
    bool is_tie = rival && rival->linkage == symbol->linkage;
    if (rival &&
        (rival->kind != symbol->kind || (is_tie && rival->linkage == CW_PTX_LINK_VISIBLE))) {
        return cw_fail(diagnostic, CW_INVALID_PTX, symbol->location,
                       "'%.*s' is already defined, at %s:%u", CW_PTX_WORD(symbol->name),
                       rival->location.file, rival->location.line);
    }
    bool is_larger_common =
        is_tie && rival->linkage == CW_PTX_LINK_COMMON && symbol->layout.size > rival->layout.size;
    if (!rival || symbol->linkage > rival->linkage || is_larger_common) {
        *slot = symbol;
    }
    return CW_OK;
}

static const char *copy_name(cw_ptx_module *module, const cw_ptx_symbol *symbol)
{
    return cw_arena_copy(module->arena, symbol->name.text, symbol->name.length);
}

static void add_to(cw_ptx_module *module, cw_ptx_symbol_list *list, cw_ptx_symbol *symbol)
{
    symbol->number = list->count;
    CW_PUSH(module->arena, *list, symbol);
    void **slot = cw_map_slot(&module->names, symbol->name.text, symbol->name.length);
    if (!*slot || symbol->linkage != CW_PTX_LINK_LOCAL) {
        *slot = symbol;
    }
}

static cw_status add_kernel(cw_ptx_module *module, cw_ptx_symbol *symbol, cw_diagnostic *diagnostic)
{
    cw_ptx_kernel kernel = {
        .name = copy_name(module, symbol),
        .max_threads = symbol->max_threads,
        .architecture = symbol->unit->architecture,
    };
    memcpy(kernel.required_block, symbol->required_block, sizeof kernel.required_block);
    CW_EACH (formal, symbol->signature.formals) {
        const cw_ptx_layout *layout = &(*formal)->layout;
        uint64_t offset = cw_align_up(kernel.parameter_size, layout->alignment);
        if (offset + layout->size > MAX_PARAMETER_SIZE) {
            return cw_fail(diagnostic, CW_INVALID_PTX, (*formal)->location,
                           "a kernel's parameters can take at most %d bytes", MAX_PARAMETER_SIZE);
        }
        CW_PUSH(module->arena, kernel.parameters,
                (cw_variable){copy_name(module, *formal), CW_SPACE_PARAMETER, layout->size,
                              layout->alignment, (uint32_t)offset});
        bool is_scalar = !layout->dimension_count &&
                         layout->size * 8 == cw_type_bits(cw_ptx_ir_type(layout->type));
        CW_PUSH(module->arena, kernel.parameter_types,
                is_scalar ? cw_ptx_ir_type(layout->type) : CW_VOID);
        kernel.parameter_size = (uint32_t)(offset + layout->size);
    }
    CW_PUSH(module->arena, module->kernels, kernel);
    add_to(module, &module->kernel_symbols, symbol);
    return CW_OK;
}

static cw_status add_definition(cw_ptx_module *module, cw_ptx_symbol *symbol,
                                cw_diagnostic *diagnostic)
{
    const cw_ptx_layout *layout = &symbol->layout;
    if (symbol->kind == CW_PTX_SYMBOL_KERNEL) {
        return add_kernel(module, symbol, diagnostic);
    }
    if (symbol->kind == CW_PTX_SYMBOL_FUNCTION && !symbol->aliased) {
        symbol->number = module->functions.count;
        CW_PUSH(module->arena, module->functions, symbol);
    } else if (symbol->kind == CW_PTX_SYMBOL_VARIABLE && layout->space != CW_SPACE_SHARED) {
        add_to(module, &module->variable_symbols, symbol);
        CW_PUSH(module->arena, module->variables,
                (cw_ptx_variable){copy_name(module, symbol), layout->space, layout->size,
                                  layout->alignment, layout->managed, symbol->contents != NULL});
    }
    return CW_OK;
}

typedef struct {
    cw_arena *arena;
    cw_ptx_module *module;
    const cw_image *images;
    size_t image_count;
    unsigned architecture;
} opening;

/*
 * nvcc links NVIDIA's device runtime into programs built with -rdc, used or not. It is of no use
 * without their driver. It is the one text that defines, not declares, a __cudaCDP function.
 */
static bool is_device_runtime(cw_ptx_text ptx)
{
    static const char prefix[] = " __cudaCDP";
    static const char definition[] = ".visible .func";
    const char *end = ptx.text + ptx.length;
    for (const char *rest = ptx.text, *found;
         (found = memmem(rest, (size_t)(end - rest), prefix, strlen(prefix))); rest = found + 1) {
        const char *newline = memrchr(rest, '\n', (size_t)(found - rest));
        if (newline && memmem(newline, (size_t)(found - newline), definition, strlen(definition))) {
            return true;
        }
    }
    return false;
}

static cw_status add_unit(opening *self, cw_image image, cw_diagnostic *diagnostic)
{
    cw_arena *arena = self->arena;
    cw_ptx_unit *unit = CW_NEW(arena, cw_ptx_unit);
    *unit =
        (cw_ptx_unit){.module = self->module, .symbols_by_name.arena = arena, .files.arena = arena};
    CW_TRY(cw_image_extract_ptx(arena, image, self->architecture, &unit->source, diagnostic));
    if (self->image_count > 1 && is_device_runtime(unit->source)) {
        return CW_OK;
    }
    CW_PUSH(self->module->arena, self->module->units, unit);
    diagnostic->status = CW_OK;
    cw_ptx_index_unit(arena, unit, diagnostic);
    CW_TRY(cw_ptx_quote(unit, diagnostic));
    CW_EACH (symbol, unit->symbols) {
        if ((*symbol)->is_defined && (*symbol)->linkage != CW_PTX_LINK_LOCAL &&
            export_symbol(self->module, *symbol, diagnostic) != CW_OK) {
            return cw_ptx_quote(unit, diagnostic);
        }
    }
    return CW_OK;
}

static cw_status add_units(opening *self, cw_diagnostic *diagnostic)
{
    cw_diagnostic absence;
    cw_fail(&absence, CW_NO_PTX, CW_NOWHERE, "there is no device code");
    for (size_t i = 0; i < self->image_count; i++) {
        cw_status status = add_unit(self, self->images[i], diagnostic);
        if (status == CW_NO_PTX) {
            absence = *diagnostic; /* that matters only to the kernels that use this object */
        } else if (status != CW_OK) {
            return status;
        }
    }
    if (self->module->units.count == 0) {
        *diagnostic = absence;
        return CW_NO_PTX;
    }
    return CW_OK;
}

static cw_status add_definitions(opening *self, cw_diagnostic *diagnostic)
{
    CW_EACH (unit, self->module->units) {
        CW_EACH (symbol, (*unit)->symbols) {
            if ((*symbol)->is_defined && linked(*symbol) == *symbol &&
                add_definition(self->module, *symbol, diagnostic) != CW_OK) {
                return cw_ptx_quote(*unit, diagnostic);
            }
        }
    }
    return CW_OK;
}

static cw_status create_module(void *context, cw_diagnostic *diagnostic)
{
    opening *self = context;
    self->module = CW_NEW(self->arena, cw_ptx_module);
    *self->module = (cw_ptx_module){
        .arena = self->arena, .exported.arena = self->arena, .names.arena = self->arena};
    CW_TRY(add_units(self, diagnostic));
    return add_definitions(self, diagnostic);
}

cw_status cw_ptx_module_open(const cw_image *images, size_t image_count, unsigned architecture,
                             cw_ptx_module **module, cw_diagnostic *diagnostic)
{
    *module = NULL;
    opening self = {.arena = cw_arena_create(),
                    .images = images,
                    .image_count = image_count,
                    .architecture = architecture};
    if (!self.arena) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    cw_status status = cw_ptx_guard(create_module, &self, diagnostic);
    if (status == CW_OK) {
        *module = self.module;
    } else {
        cw_arena_destroy(self.arena);
    }
    return status;
}

void cw_ptx_module_close(cw_ptx_module *module)
{
    if (module) {
        cw_arena_destroy(module->arena);
    }
}

static const cw_ptx_symbol *find_name(const cw_ptx_module *module, const char *name,
                                      cw_ptx_symbol_kind kind)
{
    const cw_ptx_symbol *symbol = cw_map_get(&module->names, name, strlen(name));
    return symbol && symbol->kind == kind ? symbol : NULL;
}

size_t cw_ptx_text_count(const cw_ptx_module *module)
{
    return module->units.count;
}

const cw_ptx_text *cw_ptx_text_at(const cw_ptx_module *module, size_t index)
{
    return &module->units.items[index]->source;
}

size_t cw_ptx_variable_count(const cw_ptx_module *module)
{
    return module->variables.count;
}

const cw_ptx_variable *cw_ptx_variable_at(const cw_ptx_module *module, size_t index)
{
    return &module->variables.items[index];
}

bool cw_ptx_find_variable(const cw_ptx_module *module, const char *name, size_t *index)
{
    const cw_ptx_symbol *symbol = find_name(module, name, CW_PTX_SYMBOL_VARIABLE);
    if (symbol) {
        *index = symbol->number;
    }
    return symbol != NULL;
}

size_t cw_ptx_kernel_count(const cw_ptx_module *module)
{
    return module->kernels.count;
}

const cw_ptx_kernel *cw_ptx_kernel_at(const cw_ptx_module *module, size_t index)
{
    return &module->kernels.items[index];
}

const cw_ptx_kernel *cw_ptx_find_kernel(const cw_ptx_module *module, const char *name)
{
    const cw_ptx_symbol *symbol = find_name(module, name, CW_PTX_SYMBOL_KERNEL);
    return symbol ? &module->kernels.items[symbol->number] : NULL;
}

bool cw_ptx_find_kernel_at(const cw_ptx_module *module, uint64_t address, size_t *index)
{
    *index = (address / ADDRESS_STEP) - 1;
    return address % ADDRESS_STEP == KERNEL_MARK && *index < module->kernels.count;
}

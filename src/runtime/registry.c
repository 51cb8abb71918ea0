/* What a program's constructors register. A program may have thousands, so this does little. */
#include <stdlib.h>

#include "runtime/context.h"
#include "runtime/modules.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_module *modules;
static cw_map symbols; /* by address */

cw_module *cw_module_register(const void *wrapper)
{
    cw_module *module = malloc(sizeof *module);
    if (module) {
        pthread_mutex_lock(&lock);
        *module =
            (cw_module){.wrapper = wrapper, .next = modules, .lock = PTHREAD_MUTEX_INITIALIZER};
        modules = module;
        pthread_mutex_unlock(&lock);
    }
    return module;
}

/* Each file that instantiates a template registers the same address. The first one serves. */
static cw_status index_symbol(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    cw_symbol *symbol = context;
    void **slot = cw_map_slot(&symbols, (const void *)&symbol->address, sizeof symbol->address);
    if (!*slot) {
        *slot = symbol;
    }
    return CW_OK;
}

/* Registration cannot fail, so without memory the symbol is just not found later. */
static void add_symbol(cw_symbol description)
{
    cw_symbol *symbol = description.module ? malloc(sizeof *symbol) : NULL;
    if (!symbol) {
        return;
    }
    *symbol = description;
    pthread_mutex_lock(&lock);
    symbol->next = symbol->module->symbols;
    symbol->module->symbols = symbol;
    if (!symbols.arena) {
        symbols.arena = cw_arena_create();
    }
    if (symbols.arena) {
        cw_diagnostic diagnostic;
        (void)cw_arena_guard(index_symbol, symbol, &diagnostic);
    }
    pthread_mutex_unlock(&lock);
}

void cw_module_register_kernel(cw_module *module, const void *symbol, const char *name)
{
    add_symbol((cw_symbol){CW_SYMBOL_KERNEL, symbol, name, module,
                           .kernel = {.lock = PTHREAD_MUTEX_INITIALIZER}});
}

void cw_module_register_variable(cw_module *module, const void *symbol, const char *name)
{
    add_symbol((cw_symbol){CW_SYMBOL_VARIABLE, symbol, name, module, .next = NULL});
}

void cw_module_register_managed(cw_module *module, void **pointer, const char *name, size_t size)
{
    add_symbol((cw_symbol){CW_SYMBOL_MANAGED, (const void *)pointer, name, module,
                           .managed = {pointer, size}});
}

static cw_symbol *look_up(const void *address)
{
    return cw_map_get(&symbols, (const void *)&address, sizeof address);
}

cw_symbol *cw_symbol_find(const void *address, cw_symbol_kind kind)
{
    pthread_mutex_lock(&lock);
    cw_symbol *symbol = look_up(address);
    pthread_mutex_unlock(&lock);
    return symbol && symbol->kind == kind ? symbol : NULL;
}

static cw_status unindex_symbols(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    const cw_module *module = context;
    for (const cw_symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
        if (look_up(symbol->address) == symbol) {
            *cw_map_slot(&symbols, (const void *)&symbol->address, sizeof symbol->address) = NULL;
        }
    }
    return CW_OK;
}

/* Returns whether nothing in the registry refers to the module any more. */
static bool forget(cw_module *module)
{
    pthread_mutex_lock(&lock);
    cw_module **link = &modules;
    while (*link && *link != module) {
        link = &(*link)->next;
    }
    cw_diagnostic diagnostic;
    bool forgotten = *link && cw_arena_guard(unindex_symbols, module, &diagnostic) == CW_OK;
    if (forgotten) {
        *link = module->next;
    }
    pthread_mutex_unlock(&lock);
    return forgotten;
}

void cw_module_unregister(cw_module *module)
{
    if (!module) {
        return;
    }
    /* Only a library that is being unloaded gives its module up. At exit it may still be used. */
    if (cw_is_exiting()) {
        cw_finish_pending_work();
        return;
    }
    if (!forget(module) || (module->ptx && !cw_finish_pending_work())) {
        return;
    }
    cw_module_close(module);
    while (module->symbols) {
        cw_symbol *symbol = module->symbols;
        module->symbols = symbol->next;
        free(symbol);
    }
    free(module);
}

cw_error cw_modules_reset(void)
{
    cw_error error = CW_SUCCESS;
    pthread_mutex_lock(&lock);
    for (cw_module *module = modules; module && error == CW_SUCCESS; module = module->next) {
        error = cw_module_reset(module);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

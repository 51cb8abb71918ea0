/* What a program's constructors register. A program may have thousands, so this does little. */
#include <stdlib.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/modules/modules.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_module *modules;
static cw_map symbols; /* by address */

void cw_modules_add(cw_module *module)
{
    pthread_mutex_lock(&lock);
    module->next = modules;
    modules = module;
    pthread_mutex_unlock(&lock);
}

cw_module *cw_module_register(const void *wrapper)
{
    cw_module *module = malloc(sizeof *module);
    if (module) {
        *module = (cw_module){.wrapper = wrapper, .lock = PTHREAD_MUTEX_INITIALIZER};
        cw_modules_add(module);
    }
    return module;
}

/* Where the list points at the module, or at nothing. */
static cw_module **link_to(const cw_module *module)
{
    cw_module **link = &modules;
    while (*link && *link != module) {
        link = &(*link)->next;
    }
    return link;
}

bool cw_module_is_loaded(const cw_module *module)
{
    pthread_mutex_lock(&lock);
    bool is_loaded = *link_to(module) && !module->wrapper;
    pthread_mutex_unlock(&lock);
    return is_loaded;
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

/* Needs the lock. With no address, the symbol stands for itself. */
static cw_symbol *insert_symbol(cw_symbol description)
{
    cw_symbol *symbol = malloc(sizeof *symbol);
    if (!symbol) {
        return NULL;
    }
    *symbol = description;
    symbol->address = symbol->address ? symbol->address : symbol;
    symbol->next = symbol->module->symbols;
    symbol->module->symbols = symbol;
    if (!symbols.arena) {
        symbols.arena = cw_arena_create();
    }
    cw_diagnostic diagnostic;
    return symbols.arena && cw_arena_guard(index_symbol, symbol, &diagnostic) == CW_OK ? symbol
                                                                                       : NULL;
}

/* Registration cannot fail, so without memory the symbol is just not found later. */
static void add_symbol(cw_symbol description)
{
    if (description.module) {
        pthread_mutex_lock(&lock);
        insert_symbol(description);
        pthread_mutex_unlock(&lock);
    }
}

static cw_symbol describe_kernel(cw_module *module, const void *symbol, const char *name)
{
    return (cw_symbol){CW_SYMBOL_KERNEL, symbol, name, module,
                       .kernel = {.lock = PTHREAD_MUTEX_INITIALIZER}};
}

void cw_module_register_kernel(cw_module *module, const void *symbol, const char *name)
{
    add_symbol(describe_kernel(module, symbol, name));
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

static cw_symbol *find_or_insert_kernel(cw_module *module, const char *name)
{
    for (cw_symbol *symbol = module->wrapper ? module->symbols : NULL; symbol;
         symbol = symbol->next) {
        if (symbol->kind == CW_SYMBOL_KERNEL && strcmp(symbol->name, name) == 0 &&
            look_up(symbol->address) == symbol) {
            return symbol;
        }
    }
    return insert_symbol(describe_kernel(module, NULL, name));
}

const void *cw_symbol_for_kernel(cw_module *module, size_t index)
{
    pthread_mutex_lock(&lock);
    if (!module->kernels) {
        module->kernels =
            (cw_symbol **)calloc(cw_ptx_kernel_count(module->ptx), sizeof(cw_symbol *));
    }
    if (module->kernels && !module->kernels[index]) {
        module->kernels[index] =
            find_or_insert_kernel(module, cw_ptx_kernel_at(module->ptx, index)->name);
    }
    const void *address =
        module->kernels && module->kernels[index] ? module->kernels[index]->address : NULL;
    pthread_mutex_unlock(&lock);
    return address;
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
    cw_module **link = link_to(module);
    cw_diagnostic diagnostic;
    bool forgotten = *link && cw_arena_guard(unindex_symbols, module, &diagnostic) == CW_OK;
    if (forgotten) {
        *link = module->next;
    }
    pthread_mutex_unlock(&lock);
    return forgotten;
}

static void destroy(cw_module *module)
{
    cw_module_close(module);
    while (module->symbols) {
        cw_symbol *symbol = module->symbols;
        module->symbols = symbol->next;
        free(symbol);
    }
    free(module);
}

void cw_module_unregister(cw_module *module)
{
    if (!module) {
        return;
    }
    /* Only a library that is being unloaded gives its module up. At exit it may still be used. */
    if (cw_is_exiting()) {
        cw_finish_pending_work();
    } else if (forget(module) && (!module->ptx || cw_finish_pending_work())) {
        destroy(module);
    }
}

static cw_module *find_owned(const cw_context *context)
{
    pthread_mutex_lock(&lock);
    cw_module *module = modules;
    while (module && module->owner != context) {
        module = module->next;
    }
    pthread_mutex_unlock(&lock);
    return module;
}

cw_error cw_modules_reset(cw_context *context, bool is_reused)
{
    for (cw_module *owned = find_owned(context); owned && forget(owned);
         owned = find_owned(context)) {
        destroy(owned);
    }
    cw_error error = CW_SUCCESS;
    pthread_mutex_lock(&lock);
    for (cw_module *module = modules; module && error == CW_SUCCESS; module = module->next) {
        error = cw_module_reset(module, context, is_reused);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

/* Opening a module at its first use, and closing it. */
#include "runtime/modules/modules.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/context.h"

cw_error cw_run_once(cw_lazy_step *step, pthread_mutex_t *lock, cw_error (*run)(void *object),
                     void *object)
{
    if (step->tried) {
        return step->error;
    }
    pthread_mutex_lock(lock);
    if (!step->tried) {
        step->error = run(object);
        step->tried = step->error != CW_ERROR_OUT_OF_MEMORY;
    }
    cw_error error = step->error;
    pthread_mutex_unlock(lock);
    return error;
}

typedef struct {
    cw_module *module;
    cw_image_lister *list;
    const void *source;
} reading;

static cw_status read_images(void *context, cw_diagnostic *diagnostic)
{
    const reading *self = context;
    cw_image_list images = {0};
    CW_TRY(self->list(self->source, self->module->arena, &images, diagnostic));
    return cw_ptx_module_open(images.items, images.count, cw_runtime_architecture()->number,
                              &self->module->ptx, diagnostic);
}

cw_status cw_module_read(cw_module *module, cw_image_lister *list, const void *source,
                         cw_diagnostic *diagnostic)
{
    module->arena = cw_arena_create();
    if (!module->arena) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    if (cw_arena_guard(read_images, &(reading){module, list, source}, diagnostic) != CW_OK ||
        cw_variables_create(module, diagnostic) != CW_OK) {
        cw_module_close(module);
        return diagnostic->status;
    }
    return CW_OK;
}

/* Diagnostics name the program or library that holds the wrapper. */
static cw_status list_registered(const void *wrapper, cw_arena *arena, cw_image_list *images,
                                 cw_diagnostic *diagnostic)
{
    Dl_info info;
    bool known = dladdr(wrapper, &info) && info.dli_fname && *info.dli_fname;
    const char *name = cw_arena_format(arena, "%s", known ? info.dli_fname : "<fat binary>");
    return cw_images_of_wrapper(arena, wrapper, name, images, diagnostic);
}

static cw_error open_module(cw_module *module)
{
    CW_CHECK(cw_runtime_start());
    cw_diagnostic diagnostic;
    if (cw_module_read(module, list_registered, module->wrapper, &diagnostic) != CW_OK) {
        return cw_report(&diagnostic);
    }
    cw_prepare_for_exit();
    return CW_SUCCESS;
}

/* The host uses a managed variable with no way to check for an error, so it always gets memory. */
static void point_at_managed_variable(const cw_symbol *symbol)
{
    const cw_module *module = symbol->module;
    size_t index = 0;
    if (module->ptx && cw_ptx_find_variable(module->ptx, symbol->name, &index)) {
        *symbol->managed.pointer = cw_pointer_to(module->variables.addresses[index]);
    } else if (!*symbol->managed.pointer) {
        *symbol->managed.pointer = calloc(1, symbol->managed.size);
    }
}

static void point_at_managed_variables(const cw_module *module)
{
    for (const cw_symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind == CW_SYMBOL_MANAGED) {
            point_at_managed_variable(symbol);
        }
    }
}

static cw_error open_and_publish(void *module)
{
    cw_error error = open_module(module);
    point_at_managed_variables(module);
    return error;
}

cw_error cw_module_open(cw_module *module)
{
    if (!module) {
        return CW_ERROR_INVALID_HANDLE;
    }
    return cw_run_once(&module->opening, &module->lock, open_and_publish, module);
}

cw_error cw_module_reset(cw_module *module, cw_context *context, bool is_reused)
{
    if (!module->opening.tried || !module->ptx) {
        return CW_SUCCESS;
    }
    for (cw_symbol *symbol = module->symbols; symbol && is_reused; symbol = symbol->next) {
        if (symbol->kind == CW_SYMBOL_KERNEL && symbol->kernel.lowering.tried &&
            symbol->kernel.program) {
            cw_kernel_reset(&symbol->kernel);
        }
    }
    CW_CHECK(cw_variables_reset(module, context, is_reused));
    point_at_managed_variables(module);
    return CW_SUCCESS;
}

void cw_module_close(cw_module *module)
{
    for (cw_symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind == CW_SYMBOL_KERNEL) {
            cw_kernel_unload(&symbol->kernel);
        }
    }
    cw_variables_destroy(module);
    if (module->ptx) {
        cw_ptx_module_close(module->ptx);
    }
    cw_arena_destroy(module->arena);
    free((void *)module->kernels);
    module->kernels = NULL;
    module->ptx = NULL;
    module->arena = NULL;
}

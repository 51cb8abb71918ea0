/* Modules that a program loads while it runs, and the linker that can put one together. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runtime/handles.h"
#include "runtime/modules/modules.h"
#include "runtime/process.h"

typedef struct {
    cw_image code;
    cw_arena *arena;
    cw_image_list *texts;
} unpacking;

static cw_status unpack_guarded(void *context, cw_diagnostic *diagnostic)
{
    const unpacking *self = context;
    return cw_image_copy_ptx(self->arena, self->code, cw_runtime_architecture()->number,
                             self->texts, diagnostic);
}

/* Adds copies of the code's PTX, since the program may free its own at once. */
static cw_status list_code(const void *source, cw_arena *arena, cw_image_list *texts,
                           cw_diagnostic *diagnostic)
{
    const cw_code *code = source;
    unpacking self = {{code->name ? code->name : "<module>", code->data, code->size}, arena, texts};
    cw_file file = {0};
    if (code->path) {
        CW_TRY(cw_file_read(code->path, &file, diagnostic));
        self.code = (cw_image){code->path, file.data, file.size};
    }
    cw_status status = cw_arena_guard(unpack_guarded, &self, diagnostic);
    cw_file_release(&file);
    return status;
}

static cw_error report_code(cw_code code, const cw_diagnostic *diagnostic)
{
    cw_error error = cw_report(diagnostic);
    bool is_unreadable =
        diagnostic->status == CW_NOT_FOUND || diagnostic->status == CW_SYSTEM_ERROR;
    return code.path && is_unreadable ? CW_ERROR_FILE_NOT_FOUND : error;
}

/* Modules */

cw_error cw_module_load(cw_code code, bool is_library, cw_module **module,
                        cw_diagnostic *diagnostic)
{
    diagnostic->status = CW_OK;
    CW_CHECK(is_library ? cw_runtime_start() : cw_runtime_check());
    cw_module *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (cw_module){.owner = is_library ? NULL : cw_context_current(),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .opening.tried = true};
    if (cw_module_read(fresh, list_code, &code, diagnostic) != CW_OK) {
        free(fresh);
        return report_code(code, diagnostic);
    }
    cw_modules_add(fresh);
    *module = fresh;
    return CW_SUCCESS;
}

static cw_error check_loaded(const cw_module *module)
{
    return cw_module_is_loaded(module) ? CW_SUCCESS : CW_ERROR_INVALID_HANDLE;
}

cw_error cw_module_unload(cw_module *module)
{
    CW_CHECK(check_loaded(module));
    cw_module_unregister(module);
    return CW_SUCCESS;
}

cw_error cw_module_kernel_count(cw_module *module, size_t *count)
{
    CW_CHECK(check_loaded(module));
    *count = cw_ptx_kernel_count(module->ptx);
    return CW_SUCCESS;
}

cw_error cw_module_kernel_at(cw_module *module, size_t index, const void **symbol)
{
    CW_CHECK(check_loaded(module));
    *symbol = cw_symbol_for_kernel(module, index);
    return *symbol ? CW_SUCCESS : CW_ERROR_OUT_OF_MEMORY;
}

cw_error cw_module_find_kernel(cw_module *module, const char *name, const void **symbol)
{
    CW_CHECK(check_loaded(module));
    const cw_ptx_kernel *kernel = cw_ptx_find_kernel(module->ptx, name);
    return kernel ? cw_module_kernel_at(module, (size_t)(kernel - cw_ptx_kernel_at(module->ptx, 0)),
                                        symbol)
                  : CW_ERROR_NOT_FOUND;
}

cw_error cw_module_find_variable(cw_module *module, const char *name, uint64_t *address,
                                 uint64_t *size)
{
    CW_CHECK(cw_runtime_check());
    CW_CHECK(check_loaded(module));
    return cw_variables_find(module, name, address, size);
}

/* The linker */

typedef struct {
    cw_arena *arena;
    cw_image_list texts;
    cw_image linked;
} linker_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_handle_table linkers;

static linker_state *find_linker(cw_linker linker, bool removes)
{
    pthread_mutex_lock(&lock);
    linker_state *state =
        removes ? cw_handle_remove(&linkers, linker) : cw_handle_find(&linkers, linker);
    pthread_mutex_unlock(&lock);
    return state;
}

cw_error cw_linker_create(cw_linker *linker)
{
    CW_CHECK(cw_runtime_start());
    linker_state *state = calloc(1, sizeof *state);
    cw_arena *arena = cw_arena_create();
    pthread_mutex_lock(&lock);
    *linker = state && arena ? cw_handle_add(&linkers, state) : 0;
    pthread_mutex_unlock(&lock);
    if (!*linker) {
        free(state);
        cw_arena_destroy(arena);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    state->arena = arena;
    return CW_SUCCESS;
}

cw_error cw_linker_add(cw_linker linker, cw_code code, cw_diagnostic *diagnostic)
{
    diagnostic->status = CW_OK;
    linker_state *state = find_linker(linker, false);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    return list_code(&code, state->arena, &state->texts, diagnostic) == CW_OK
               ? CW_SUCCESS
               : report_code(code, diagnostic);
}

/* Opening the texts finds what is defined twice. What is never defined shows when it is used. */
static cw_status link_texts(void *context, cw_diagnostic *diagnostic)
{
    linker_state *state = context;
    cw_ptx_module *trial = NULL;
    CW_TRY(cw_ptx_module_open(state->texts.items, state->texts.count,
                              cw_runtime_architecture()->number, &trial, diagnostic));
    cw_ptx_module_close(trial);
    state->linked = cw_image_join(state->arena, state->texts);
    return CW_OK;
}

cw_error cw_linker_complete(cw_linker linker, void **image, size_t *size, cw_diagnostic *diagnostic)
{
    diagnostic->status = CW_OK;
    linker_state *state = find_linker(linker, false);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    if (cw_arena_guard(link_texts, state, diagnostic) != CW_OK) {
        return cw_report(diagnostic);
    }
    *image = (void *)state->linked.data;
    *size = state->linked.size;
    return CW_SUCCESS;
}

cw_error cw_linker_destroy(cw_linker linker)
{
    linker_state *state = find_linker(linker, true);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    cw_arena_destroy(state->arena);
    free(state);
    return CW_SUCCESS;
}

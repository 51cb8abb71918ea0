/* Calls to the device library. Each of its functions takes one structure. */
#include <pthread.h>

#include "devlib/devlib.h"
#include "ptx/state.h"

/* It is opened at its first use, and stays. */
static const cw_ptx_module *open_library(cw_diagnostic *diagnostic)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cw_ptx_module *library;
    cw_image image = {"<Crosswarp's texture unit>", cw_devlib_ptx, strlen(cw_devlib_ptx)};
    pthread_mutex_lock(&lock);
    if (!library && cw_ptx_module_open(&image, 1, 0, &library, diagnostic) != CW_OK) {
        library = NULL;
    }
    const cw_ptx_module *opened = library;
    pthread_mutex_unlock(&lock);
    return opened;
}

bool cw_ptx_begin_library_call(cw_ptx_lowering *self, const char *name, cw_ptx_library_call *call)
{
    cw_ptx_program_state *state = self->function->program;
    const cw_ptx_module *library =
        state->diagnostic->status == CW_OK ? open_library(state->diagnostic) : NULL;
    const cw_ptx_symbol *function =
        library ? cw_map_get(&library->exported, name, strlen(name)) : NULL;
    if (!function) {
        cw_ptx_fail(self, CW_INVALID_PTX, "it does not take this geometry with these operands");
        return false;
    }
    const cw_ptx_signature *signature = &function->signature;
    *call =
        (cw_ptx_library_call){self->builder, cw_ptx_require_function(state, function), NULL, NULL};
    call->result =
        signature->result_count ? cw_ptx_add_frame_object(self, signature->formals.items[0]) : NULL;
    call->argument = cw_ptx_add_frame_object(self, CW_LAST(signature->formals));
    return true;
}

void cw_ptx_pass_member(const cw_ptx_library_call *call, size_t offset, cw_value *value)
{
    cw_store(call->builder, CW_SPACE_LOCAL,
             cw_binary_constant(call->builder, CW_OP_ADD, call->argument, offset), value);
}

void cw_ptx_end_library_call(const cw_ptx_library_call *call)
{
    cw_value *addresses[] = {call->result, call->argument};
    cw_build(call->builder, CW_OP_CALL, CW_VOID, (cw_attributes){.immediate = call->function->id},
             call->result ? 2 : 1, addresses + !call->result);
}

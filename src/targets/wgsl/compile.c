/* The steps from a kernel as it was lowered to its text, in order. */
#include "targets/wgsl/translator.h"

enum { MAX_LOCAL_SIZE = 128 << 10 };

cw_status cw_wgsl_check(const cw_program *program, cw_diagnostic *diagnostic)
{
    const cw_instruction *request = cw_find_service(program, CW_SERVICE_RUNTIME);
    return request ? cw_fail(diagnostic, CW_UNSUPPORTED, request->location,
                             "kernel '%s' uses the device runtime, and a shader cannot launch work",
                             cw_kernel_of(program)->name)
                   : CW_OK;
}

static void normalise(cw_wgsl *self)
{
    cw_make_reducible(self->function);
    self->forest = cw_normalise_loops(self->arena, self->function);
    cw_close_loops(self->function, &self->forest);
}

static void arrange_waits(cw_wgsl *self)
{
    normalise(self);
    cw_mark_wait_loops(self->function, &self->forest);
    self->takes_turns = cw_needs_turns(self->arena, self->function, &self->forest);
    cw_keep_lanes_in_step(self->function);
    if (self->takes_turns) {
        cw_wgsl_take_turns(self);
        self->forest = cw_normalise_loops(self->arena, self->function);
    }
}

static cw_status compile(cw_arena *arena, const cw_program *source, const cw_wgsl_options *options,
                         cw_wgsl_shader *shader, cw_diagnostic *diagnostic)
{
    cw_program *program = cw_program_clone(arena, source);
    cw_function *kernel = cw_kernel_of(program);
    *shader = (cw_wgsl_shader){.text.arena = arena};
    cw_wgsl self = {arena, options, shader, program, kernel, .names.arena = arena};
    if (options->binds_textures) {
        cw_wgsl_bind_textures(&self);
    }
    self.local_size =
        cw_make_one_function(program, &cw_limits_of_any_block, options->stack_size).size;
    CW_TRY(cw_wgsl_check(program, diagnostic));
    if (self.local_size > MAX_LOCAL_SIZE) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, cw_entry_of(kernel)->last->location,
                       "kernel '%s' needs %u bytes of local memory, and a shader can have %u",
                       kernel->name, self.local_size, MAX_LOCAL_SIZE);
    }
    cw_wgsl_open_library(&self);
    shader->entry = cw_wgsl_claim_name(&self, options->name ? options->name : kernel->name);
    shader->prints = cw_find_service(program, CW_SERVICE_PRINTF);
    shader->allocates = cw_uses_heap(program);

    cw_expand_operations(kernel, CW_KEEP_DOT4 | CW_KEEP_ROUNDING);
    cw_simplify(kernel, &cw_limits_of_any_block);
    cw_wgsl_resolve_spaces(&self);
    cw_wgsl_legalise_accesses(&self);
    cw_simplify(kernel, &cw_limits_of_any_block);
    cw_wgsl_assign_arrays(&self);
    cw_wgsl_name_textures(&self);
    cw_wgsl_lower_spaces(&self);
    cw_simplify(kernel, &cw_limits_of_any_block);
    cw_wgsl_legalise_operations(&self);
    arrange_waits(&self);
    cw_wgsl_plan_control(&self);
    self.bounds = cw_find_bounds(arena, kernel, &cw_limits_of_any_block);
    cw_wgsl_write_shader(&self);
    return CW_OK;
}

cw_status cw_wgsl_compile(cw_arena *arena, const cw_program *source, const cw_wgsl_options *options,
                          cw_wgsl_shader *shader, cw_diagnostic *diagnostic)
{
    cw_arena *scratch = cw_arena_child(arena);
    cw_wgsl_shader own;
    CW_TRY(compile(scratch, source, options, &own, diagnostic));
    *shader = own;
    shader->text = (cw_text){.arena = arena};
    cw_text_append(&shader->text, own.text.data, own.text.length);
    shader->entry = cw_arena_format(arena, "%s", own.entry);
    shader->buffers.count = shader->buffers.capacity = 0;
    CW_EACH (buffer, own.buffers) {
        CW_PUSH(arena, shader->buffers,
                (cw_wgsl_buffer){cw_arena_format(arena, "%s", buffer->name), buffer->source});
    }
    shader->variables.count = shader->variables.capacity = 0;
    CW_EACH (place, own.variables) {
        CW_PUSH(arena, shader->variables, *place);
    }
    shader->textures.count = shader->textures.capacity = 0;
    CW_EACH (texture, own.textures) {
        CW_PUSH(arena, shader->textures, *texture);
    }
    cw_arena_destroy(scratch);
    return CW_OK;
}

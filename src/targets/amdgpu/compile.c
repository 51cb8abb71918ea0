/* The steps from a kernel as it was lowered to its text, in order. */
#include "targets/amdgpu/emitter.h"

enum { MAX_LOCAL_SIZE = 128 << 10 };

static cw_status check_size(const cw_program *program, const char *memory, uint32_t size,
                            uint32_t limit, cw_diagnostic *diagnostic)
{
    return size <= limit
               ? CW_OK
               : cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                         "kernel '%s' needs %u bytes of %s memory, and AMD's GPUs have %u",
                         cw_kernel_of(program)->name, size, memory, limit);
}

cw_status cw_amdgpu_check(const cw_program *program, cw_diagnostic *diagnostic)
{
    const cw_instruction *request = cw_find_service(program, CW_SERVICE_RUNTIME);
    if (request) {
        return cw_fail(
            diagnostic, CW_UNSUPPORTED, request->location,
            "kernel '%s' uses the device runtime, which is not implemented for AMD's GPUs",
            cw_kernel_of(program)->name);
    }
    return check_size(program, "shared", program->shared_size, CW_AMD_SHARED_SIZE, diagnostic);
}

static uint32_t reserved_size(cw_arena *arena, const cw_function *function)
{
    bool is_needed = cw_find_instructions(arena, function, CW_OP_BARRIER_COUNT).count != 0;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            is_needed |= cw_is_counted_barrier(instruction);
        }
    }
    return is_needed ? cw_align_up(sizeof(cw_barrier_state), 16) : 0;
}

static cw_status compile(cw_amd_emitter *self, cw_program *program, cw_diagnostic *diagnostic)
{
    cw_arena *arena = program->arena;
    const cw_amdgpu_options *options = &self->module->options;
    cw_function *kernel = self->function = cw_kernel_of(program);
    self->local_size = cw_make_one_function(program, NULL, options->stack_size).size;
    cw_expand_operations(kernel, options->architecture->has_dot4 ? CW_KEEP_DOT4 : 0);
    cw_simplify(kernel, NULL);
    self->reserved_size = reserved_size(arena, kernel);
    self->module->prints |= cw_find_service(program, CW_SERVICE_PRINTF) != NULL;
    CW_TRY(cw_amdgpu_check(program, diagnostic));
    CW_TRY(check_size(program, "local", self->local_size, MAX_LOCAL_SIZE, diagnostic));
    CW_TRY(check_size(program, "shared", self->reserved_size + program->shared_size,
                      CW_AMD_SHARED_SIZE, diagnostic));

    cw_make_reducible(kernel);
    cw_loop_forest forest = cw_normalise_loops(arena, kernel);
    cw_close_loops(kernel, &forest);
    cw_mark_wait_loops(kernel, &forest);
    self->takes_turns = cw_needs_turns(arena, kernel, &forest);
    if (self->takes_turns) {
        cw_isolate_waits(arena, kernel, cw_is_wait);
    }
    cw_demote_to_registers(kernel);
    self->values = CW_NEW_ARRAY(arena, cw_llvm_value, kernel->value_count);
    cw_amd_emit_kernel(self);
    return CW_OK;
}

cw_status cw_amdgpu_add_kernel(cw_amdgpu_module *module, const cw_program *program,
                               uint32_t max_threads, cw_diagnostic *diagnostic)
{
    /* The writer's text stays in the module's arena, but the names that it makes can go. */
    cw_arena *lasting = module->out.arena;
    cw_arena *scratch = module->out.arena = cw_arena_child(lasting);
    cw_amd_emitter self = {.module = module,
                           .out = &module->out,
                           .max_threads = max_threads,
                           .resumptions = {.arena = scratch}};
    cw_status status = compile(&self, cw_program_clone(scratch, program), diagnostic);
    module->out.arena = lasting;
    cw_arena_destroy(scratch);
    return status;
}

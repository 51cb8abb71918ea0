/* The steps from a kernel as it was lowered to its text, in order. */
#include "targets/rust/translator.h"

enum { MAX_PARAMETERS = 32, MAX_LOCAL_SIZE = 512 << 10 };

cw_status cw_rust_check(const cw_program *program, cw_diagnostic *diagnostic)
{
    static const char *const lacking[] = {[CW_SERVICE_PRINTF] = "printf",
                                          [CW_SERVICE_MALLOC] = "malloc",
                                          [CW_SERVICE_FREE] = "free",
                                          [CW_SERVICE_RUNTIME] = "the device runtime"};
    const cw_function *kernel = cw_kernel_of(program);
    for (cw_service service = 0; service < CW_COUNT_OF(lacking); service++) {
        const cw_instruction *request = lacking[service] ? cw_find_service(program, service) : NULL;
        if (request) {
            return cw_fail(diagnostic, CW_UNSUPPORTED, request->location,
                           "kernel '%s' uses %s, which is not implemented in Rust", kernel->name,
                           lacking[service]);
        }
    }
    uint32_t count = 0;
    CW_EACH (variable, program->variables) {
        count += variable->space == CW_SPACE_PARAMETER;
    }
    return count <= MAX_PARAMETERS
               ? CW_OK
               : cw_fail(diagnostic, CW_UNSUPPORTED, cw_entry_of(kernel)->last->location,
                         "kernel '%s' has %u parameters, and in Rust it can have %d", kernel->name,
                         count, MAX_PARAMETERS);
}

/* The only calls that are left are these, and a callee's name is the message. */
static void report_before(cw_instruction *instruction, const char *problem)
{
    cw_builder builder = cw_builder_before(instruction);
    cw_location place = instruction->location;
    cw_arena *arena = builder.block->function->program->arena;
    cw_call_named(&builder,
                  place.file
                      ? cw_arena_format(arena, "%s at %s:%u", problem, place.file, place.line)
                      : problem,
                  CW_VOID, 0, NULL);
}

static void lower_faults(cw_function *function)
{
    static const char *const traps[] = {[CW_TRAP_EXPLICIT] = "a trap",
                                        [CW_TRAP_STACK_OVERFLOW] = "a stack overflow",
                                        [CW_TRAP_BAD_CALL] =
                                            "a call through a bad function pointer"};
    cw_exit_after_assertions(function);
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->op == CW_OP_SERVICE) {
                report_before(instruction, "a failed assertion");
                cw_remove(instruction);
            } else if (instruction->op == CW_OP_TRAP) {
                report_before(instruction, traps[instruction->attributes.immediate]);
                instruction->op = CW_OP_EXIT;
                instruction->attributes.immediate = 0;
            }
        }
    }
    cw_remove_dead_code(function);
}

static void arrange_control(cw_rust *self)
{
    cw_function *function = self->function;
    cw_make_reducible(function);
    self->forest = cw_normalise_loops(self->arena, function);
    cw_close_loops(function, &self->forest);
    cw_mark_wait_loops(function, &self->forest);
    cw_keep_lanes_in_step(function);
}

static cw_status translate(cw_rust *self, cw_text *out, cw_diagnostic *diagnostic)
{
    const cw_special_limits *limits = &cw_limits_of_any_block;
    self->local_size = cw_make_one_function(self->program, limits, self->options->stack_size).size;
    CW_TRY(cw_rust_check(self->program, diagnostic));
    if (self->local_size > MAX_LOCAL_SIZE) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, cw_entry_of(self->function)->last->location,
                       "kernel '%s' needs %u bytes of local memory, and can have %d",
                       self->function->name, self->local_size, MAX_LOCAL_SIZE);
    }
    cw_expand_operations(self->function, 0);
    CW_TRY(cw_rust_split_accesses(self, diagnostic));
    cw_simplify(self->function, limits);
    lower_faults(self->function);
    arrange_control(self);
    cw_rust_find_places(self);
    self->bounds = cw_find_bounds(self->arena, self->function, limits);
    cw_rust_write_function(self, out);
    return CW_OK;
}

cw_status cw_rust_write_kernel(cw_text *out, const cw_program *source,
                               const cw_rust_options *options, cw_rust_traits *traits,
                               cw_diagnostic *diagnostic)
{
    cw_rust self = {cw_arena_child(out->arena), .options = options};
    self.program = cw_program_clone(self.arena, source);
    self.function = cw_kernel_of(self.program);
    cw_status status = translate(&self, out, diagnostic);
    *traits = (cw_rust_traits){.is_unsafe = self.is_unsafe};
    cw_value_list pauses = cw_find_instructions(self.arena, self.function, CW_OP_PAUSE);
    CW_EACH (pause, pauses) {
        traits->spins |= (*pause)->attributes.immediate == CW_PAUSE_WAIT;
    }
    cw_arena_destroy(self.arena);
    return status;
}

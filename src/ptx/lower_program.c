/* Lowers a kernel with all that it can reach, and gives each variable its place. */
#include "ptx/state.h"

enum {
    DYNAMIC_SHARED_ALIGNMENT = 16,
    /* What cooperative groups expect to find at %reserved_smem_offset_1. */
    GROUP_SCRATCH_SIZE = 288,
    /* Devices have smaller limits of their own. This one keeps offsets from overflowing. */
    MAX_WINDOW_SIZE = 1 << 30,
};

static const uint32_t *find_number(const cw_ptx_program_state *state, const cw_ptx_symbol *symbol)
{
    return cw_map_get(&state->numbers, (const void *)&symbol, sizeof(cw_ptx_symbol *));
}

static uint32_t set_number(cw_ptx_program_state *state, const cw_ptx_symbol *symbol,
                           uint32_t number)
{
    void *copy = cw_arena_copy(state->scratch, &number, sizeof number);
    *cw_map_slot(&state->numbers, (const void *)&symbol, sizeof(cw_ptx_symbol *)) = copy;
    return number;
}

static cw_variable describe(cw_program *program, const cw_ptx_symbol *symbol, cw_space space)
{
    return (cw_variable){
        .name = cw_arena_copy(program->arena, symbol->name.text, symbol->name.length),
        .space = space,
        .size = CW_MAX(symbol->layout.size, 1),
        .alignment = symbol->layout.alignment,
    };
}

cw_function *cw_ptx_require_function(cw_ptx_program_state *state, const cw_ptx_symbol *function)
{
    cw_program *program = state->program;
    const uint32_t *number = find_number(state, function);
    if (number) {
        return program->functions.items[*number];
    }
    cw_function *added = cw_add_function(
        program, cw_arena_copy(program->arena, function->name.text, function->name.length));
    for (uint32_t i = 0; added->id > 0 && i < function->signature.formals.count; i++) {
        CW_PUSH(program->arena, added->arguments, CW_I32);
    }
    set_number(state, function, added->id);
    CW_PUSH(state->scratch, state->functions, function);
    return added;
}

/* Makes room for the variable in a window that holds `*size` bytes, and returns its offset. */
static uint32_t reserve(cw_ptx_lowering *self, const cw_variable *variable, uint32_t *size)
{
    uint64_t offset = cw_align_up(*size, variable->alignment);
    if (offset + variable->size > MAX_WINDOW_SIZE) {
        cw_ptx_fail(self, CW_INVALID_PTX, "'%s' does not fit in %s memory", variable->name,
                    variable->space == CW_SPACE_SHARED ? "shared" : "local");
        return 0;
    }
    *size = (uint32_t)(offset + variable->size);
    return (uint32_t)offset;
}

cw_value *cw_ptx_add_frame_object(cw_ptx_lowering *self, const cw_ptx_symbol *like)
{
    cw_function *function = self->function->ir;
    cw_variable object = describe(function->program, like, CW_SPACE_LOCAL);
    reserve(self, &object, &self->function->frame_size);
    CW_PUSH(function->program->arena, function->frame, object);
    return cw_leaf(self->builder, CW_OP_FRAME, CW_I32, function->frame.count - 1);
}

static uint32_t add_variable(cw_ptx_lowering *self, const cw_ptx_symbol *symbol)
{
    cw_ptx_program_state *state = self->function->program;
    cw_program *program = state->program;
    cw_variable variable = describe(program, symbol, symbol->layout.space);
    if (variable.space != CW_SPACE_SHARED) {
        variable.place = symbol->number;
    } else if (symbol->is_defined) {
        variable.place = reserve(self, &variable, &program->shared_size);
    } else {
        variable.size = 0;
        CW_PUSH(state->scratch, state->dynamic_shared, program->variables.count);
    }
    CW_PUSH(program->arena, program->variables, variable);
    return set_number(state, symbol, program->variables.count - 1);
}

cw_ptx_address cw_ptx_variable_address(cw_ptx_lowering *self, const cw_ptx_symbol *variable)
{
    cw_ptx_function_state *function = self->function;
    cw_builder *builder = self->builder;
    cw_space space = variable->layout.space;
    if (variable->is_formal && function->symbol->kind == CW_PTX_SYMBOL_KERNEL) {
        return (cw_ptx_address){space,
                                cw_leaf(builder, CW_OP_VARIABLE, CW_I32, variable->position)};
    }
    if (variable->is_formal) {
        return (cw_ptx_address){CW_SPACE_LOCAL, function->arguments[variable->position]};
    }
    const uint32_t *known = find_number(function->program, variable);
    if (space != CW_SPACE_LOCAL && space != CW_SPACE_PARAMETER) {
        uint32_t number = known ? *known : add_variable(self, variable);
        return (cw_ptx_address){space,
                                cw_leaf(builder, CW_OP_VARIABLE, cw_address_type(space), number)};
    }
    if (known) {
        return (cw_ptx_address){CW_SPACE_LOCAL, cw_leaf(builder, CW_OP_FRAME, CW_I32, *known)};
    }
    set_number(function->program, variable, function->ir->frame.count);
    return (cw_ptx_address){CW_SPACE_LOCAL, cw_ptx_add_frame_object(self, variable)};
}

cw_value *cw_ptx_dynamic_shared_address(cw_ptx_lowering *self)
{
    static const char name[] = "dynamic_shared";
    static const cw_ptx_symbol array = {
        .kind = CW_PTX_SYMBOL_VARIABLE,
        .name = {name, sizeof name - 1},
        .layout = {.space = CW_SPACE_SHARED, .alignment = DYNAMIC_SHARED_ALIGNMENT},
    };
    return cw_ptx_variable_address(self, &array).value;
}

static const char group_scratch_name[] = "group_scratch";
static const cw_ptx_symbol group_scratch = {
    .kind = CW_PTX_SYMBOL_VARIABLE,
    .name = {group_scratch_name, sizeof group_scratch_name - 1},
    .layout = {.space = CW_SPACE_SHARED, .size = GROUP_SCRATCH_SIZE, .alignment = sizeof(uint64_t)},
    .is_defined = true,
};

cw_value *cw_ptx_group_scratch_address(cw_ptx_lowering *self)
{
    return cw_ptx_variable_address(self, &group_scratch).value;
}

/* Tiles of several warps keep barriers there, and take it that a block starts with zeros. */
static void clear_group_scratch(cw_ptx_program_state *state)
{
    const uint32_t *number = find_number(state, &group_scratch);
    if (!number) {
        return;
    }
    cw_builder builder =
        cw_builder_before(state->program->functions.items[0]->blocks.items[0]->first);
    cw_value *start = cw_leaf(&builder, CW_OP_VARIABLE, CW_I32, *number);
    cw_value *zeros = cw_constant(&builder, CW_I64, 0);
    for (uint32_t offset = 0; offset < GROUP_SCRATCH_SIZE; offset += sizeof(uint64_t)) {
        cw_store(&builder, CW_SPACE_SHARED, cw_binary_constant(&builder, CW_OP_ADD, start, offset),
                 zeros);
    }
    cw_value *zero = cw_constant(&builder, CW_I32, 0);
    cw_binary(&builder, CW_OP_BARRIER, zero, zero);
}

static void place_dynamic_shared(cw_ptx_program_state *state)
{
    cw_program *program = state->program;
    uint32_t alignment = DYNAMIC_SHARED_ALIGNMENT;
    CW_EACH (number, state->dynamic_shared) {
        alignment = CW_MAX(alignment, program->variables.items[*number].alignment);
    }
    program->shared_size = (uint32_t)cw_align_up(program->shared_size, alignment);
    CW_EACH (number, state->dynamic_shared) {
        program->variables.items[*number].place = program->shared_size;
    }
}

/* The fault will name the place that could not be lowered. */
static void replace_with_trap(cw_function *function, const cw_diagnostic *cause)
{
    function->blocks.count = 0;
    function->registers.count = 0;
    function->frame.count = 0;
    cw_builder builder = cw_builder_at_end(cw_add_block(function));
    builder.location = (cw_location){cw_arena_format(function->program->arena, "%s", cause->file),
                                     cause->line, cause->column};
    cw_leaf(&builder, CW_OP_TRAP, CW_VOID, CW_TRAP_BAD_CALL);
}

static void add_indirect_targets(cw_ptx_program_state *state, const bool *is_pointed_at)
{
    CW_EACH (entry, state->module->functions) {
        const cw_ptx_symbol *function = *entry;
        uint32_t count = function->signature.formals.count;
        if (is_pointed_at[function->number] &&
            cw_map_get(&state->indirect_calls, &count, sizeof count)) {
            cw_ptx_require_function(state, function)->address = cw_ptx_function_address(function);
        }
    }
}

/* These may well never be called from this kernel, so one that cannot be lowered just traps. */
static void lower_indirect_targets(cw_ptx_program_state *state)
{
    const bool *is_pointed_at = cw_ptx_find_pointed_at(state->scratch, state->module);
    uint32_t next = state->functions.count;
    for (size_t counts_seen = 0; counts_seen < state->indirect_calls.count;) {
        counts_seen = state->indirect_calls.count;
        add_indirect_targets(state, is_pointed_at);
        for (; next < state->functions.count; next++) {
            cw_function *function = state->program->functions.items[next];
            cw_ptx_lower_function(state, function);
            if (state->diagnostic->status != CW_OK) {
                state->diagnostic->status = CW_OK;
                replace_with_trap(function, state->diagnostic);
            }
        }
    }
}

typedef struct {
    const cw_ptx_module *module;
    const cw_ptx_kernel *kernel;
    cw_arena *arena;
    cw_arena *scratch;
    cw_program **program;
    bool has_matrix_unit;
} request;

static cw_program *create_program(cw_arena *arena, const cw_ptx_kernel *kernel)
{
    cw_program *program = cw_program_create(arena);
    program->parameter_size = kernel->parameter_size;
    CW_EACH (parameter, kernel->parameters) {
        CW_PUSH(arena, program->variables, *parameter);
        CW_LAST(program->variables).name = cw_arena_format(arena, "%s", parameter->name);
    }
    return program;
}

static cw_status lower_kernel(void *context, cw_diagnostic *diagnostic)
{
    request *self = context;
    const cw_ptx_module *module = self->module;
    cw_arena *scratch = self->scratch = cw_arena_child(self->arena);
    cw_ptx_program_state state = {
        .module = module,
        .program = create_program(self->arena, self->kernel),
        .scratch = scratch,
        .diagnostic = diagnostic,
        .has_matrix_unit = self->has_matrix_unit,
        .opcodes = cw_ptx_index_opcodes(scratch),
        .numbers.arena = scratch,
        .file_names.arena = scratch,
        .indirect_calls.arena = scratch,
    };
    cw_ptx_require_function(&state,
                            module->kernel_symbols.items[self->kernel - module->kernels.items]);
    for (uint32_t i = 0; i < state.functions.count; i++) {
        cw_ptx_lower_function(&state, state.program->functions.items[i]);
        CW_TRY(cw_ptx_quote(state.functions.items[i]->unit, diagnostic));
    }
    if (state.indirect_calls.count) {
        lower_indirect_targets(&state);
    }
    clear_group_scratch(&state);
    place_dynamic_shared(&state);
    *self->program = state.program;
    return CW_OK;
}

cw_status cw_ptx_lower(const cw_ptx_module *module, const cw_ptx_kernel *kernel, cw_arena *arena,
                       cw_program **program, cw_diagnostic *diagnostic)
{
    return cw_ptx_lower_for(module, kernel, false, arena, program, diagnostic);
}

cw_status cw_ptx_lower_for(const cw_ptx_module *module, const cw_ptx_kernel *kernel,
                           bool has_matrix_unit, cw_arena *arena, cw_program **program,
                           cw_diagnostic *diagnostic)
{
    *program = NULL;
    request self = {.module = module,
                    .kernel = kernel,
                    .arena = arena,
                    .program = program,
                    .has_matrix_unit = has_matrix_unit};
    cw_status status = cw_ptx_guard(lower_kernel, &self, diagnostic);
    cw_arena_destroy(self.scratch);
    return status;
}

/*
 * Lays out local memory, and turns the calls that inlining left into jumps.
 *
 * Each remaining function is copied into the kernel once. Its frame holds a link to the caller, its
 * objects, and every value that outlives a block, so it can be entered again before it returns. A
 * return reads the call's number from the link and branches on it. Barriers and divergence then
 * work at any depth, on a target that has no calls at all.
 */
#include "passes/passes.h"

/* The link, at the start of a frame. */
enum { LINK_CALL = 0, LINK_FRAME = 4, LINK_TOP = 8, LINK_SIZE = 12 };

typedef struct {
    cw_block *entry; /* NULL until the function is copied */
    cw_block *exit;
    cw_block_list continuations; /* by call number */
    uint32_t first_argument;     /* registers of the kernel, for passing values */
    uint32_t result;
} callee_state;

typedef struct {
    cw_arena *scratch;
    cw_function *kernel;
    callee_state *callees;
    CW_ARRAY(cw_function *) pending;
    uint32_t frame_register;
    uint32_t top_register;
    uint32_t alignment; /* of every frame */
    uint32_t limit;
} stack_builder;

/* Where a function's objects and registers lie in its frame. */
typedef struct {
    uint64_t *objects;
    uint64_t *registers;
    uint64_t size;
} frame_layout;

static uint64_t reserve(frame_layout *layout, uint64_t size, uint64_t alignment)
{
    uint64_t offset = cw_align_up(layout->size, alignment);
    layout->size = offset + size;
    return offset;
}

static cw_type stored_type(cw_type type)
{
    return type == CW_I1 ? CW_I32 : type;
}

static frame_layout lay_out_frame(stack_builder *self, const cw_function *function, uint64_t start)
{
    frame_layout layout = {
        .objects = CW_NEW_ARRAY(self->scratch, uint64_t, function->frame.count),
        .registers = CW_NEW_ARRAY(self->scratch, uint64_t, function->registers.count),
        .size = start,
    };
    bool *placed = CW_NEW_ARRAY(self->scratch, bool, function->frame.count);
    cw_value_list uses = cw_find_instructions(self->scratch, function, CW_OP_FRAME);
    CW_EACH (use, uses) {
        uint64_t number = (*use)->attributes.immediate;
        const cw_variable *object = &function->frame.items[number];
        if (!placed[number]) {
            placed[number] = true;
            layout.objects[number] = reserve(&layout, object->size, object->alignment);
        }
    }
    for (uint32_t i = 0; i < function->registers.count; i++) {
        unsigned size = cw_type_size(stored_type(function->registers.items[i]));
        layout.registers[i] = reserve(&layout, size, size);
    }
    layout.size = CW_MIN(cw_align_up(layout.size, self->alignment), INT32_MAX);
    return layout;
}

static cw_value *in_frame(const stack_builder *self, cw_builder *builder, uint64_t offset)
{
    return cw_binary_constant(builder, CW_OP_ADD, cw_get(builder, self->frame_register), offset);
}

/* Ends the builder's block with a check of the new top, and goes on in `next`. */
static void move_top(stack_builder *self, cw_builder *builder, cw_value *top, cw_block *next)
{
    cw_builder overflow = {.block = cw_add_block(self->kernel), .location = builder->location};
    cw_leaf(&overflow, CW_OP_TRAP, CW_VOID, CW_TRAP_STACK_OVERFLOW);
    cw_set(builder, self->top_register, top);
    cw_branch(builder, cw_binary_constant(builder, CW_OP_LE_U, top, self->limit), next,
              overflow.block);
}

static callee_state *request_callee(stack_builder *self, cw_function *function)
{
    callee_state *callee = &self->callees[function->id];
    if (!callee->entry) {
        callee->entry = cw_add_block(self->kernel);
        callee->exit = cw_add_block(self->kernel);
        callee->first_argument = self->kernel->registers.count;
        CW_EACH (type, function->arguments) {
            cw_add_register(self->kernel, *type);
        }
        if (function->result != CW_VOID) {
            callee->result = cw_add_register(self->kernel, function->result);
        }
        CW_PUSH(self->scratch, self->pending, function);
    }
    return callee;
}

static void rewrite_call(stack_builder *self, cw_instruction *call)
{
    cw_function *function = self->kernel->program->functions.items[call->attributes.immediate];
    callee_state *callee = request_callee(self, function);
    cw_builder builder = {.block = call->block, .location = call->location};
    cw_block *rest = cw_split_block(call);
    for (uint32_t i = 0; i < call->sources.count; i++) {
        cw_set(&builder, callee->first_argument + i, cw_source(call, i));
    }
    cw_value *top = cw_get(&builder, self->top_register);
    cw_value *caller_frame = cw_get(&builder, self->frame_register);
    cw_value *frame = cw_binary_constant(&builder, CW_OP_ADD, top, self->alignment - 1);
    cw_set(&builder, self->frame_register,
           cw_binary_constant(&builder, CW_OP_AND, frame, 0 - self->alignment));
    cw_value *number = cw_constant(&builder, CW_I32, callee->continuations.count);
    cw_store(&builder, CW_SPACE_LOCAL, in_frame(self, &builder, LINK_CALL), number);
    cw_store(&builder, CW_SPACE_LOCAL, in_frame(self, &builder, LINK_FRAME), caller_frame);
    cw_store(&builder, CW_SPACE_LOCAL, in_frame(self, &builder, LINK_TOP), top);
    cw_jump(&builder, callee->entry);
    CW_PUSH(self->scratch, callee->continuations, rest);

    if (call->type == CW_VOID) {
        cw_remove(call);
    } else {
        builder = cw_builder_before(call);
        cw_replace(call, cw_get(&builder, callee->result));
    }
}

/* Rewrites what kernel and callee have alike. It may split the block before the instruction. */
static void rewrite_stack_use(stack_builder *self, cw_instruction *instruction)
{
    cw_builder builder = cw_builder_before(instruction);
    if (instruction->op == CW_OP_CALL) {
        rewrite_call(self, instruction);
    } else if (instruction->op == CW_OP_STACK_TOP) {
        cw_replace(instruction, cw_get(&builder, self->top_register));
    } else if (instruction->op == CW_OP_SET_STACK_TOP) {
        builder.before = NULL;
        move_top(self, &builder, cw_source(instruction, 0), cw_split_block(instruction));
        cw_remove(instruction);
    }
}

static void rewrite_callee_instruction(stack_builder *self, const callee_state *callee,
                                       const frame_layout *layout, cw_instruction *instruction)
{
    cw_builder builder = cw_builder_before(instruction);
    uint64_t number = instruction->attributes.immediate;
    switch (instruction->op) {
    case CW_OP_ARGUMENT:
        cw_replace(instruction, cw_get(&builder, callee->first_argument + (uint32_t)number));
        break;
    case CW_OP_FRAME:
        cw_replace(instruction, in_frame(self, &builder, layout->objects[number]));
        break;
    case CW_OP_GET: {
        cw_value *address = in_frame(self, &builder, layout->registers[number]);
        cw_value *stored =
            cw_load(&builder, CW_SPACE_LOCAL, stored_type(instruction->type), address);
        cw_replace(instruction, cw_resize(&builder, instruction->type, stored, false));
        break;
    }
    case CW_OP_SET: {
        cw_value *value = cw_source(instruction, 0);
        value = cw_resize(&builder, stored_type(value->type), value, false);
        cw_store(&builder, CW_SPACE_LOCAL, in_frame(self, &builder, layout->registers[number]),
                 value);
        cw_remove(instruction);
        break;
    }
    case CW_OP_RETURN:
        if (instruction->sources.count) {
            cw_set(&builder, callee->result, cw_source(instruction, 0));
        }
        cw_jump(&builder, callee->exit);
        cw_remove(instruction);
        break;
    default: rewrite_stack_use(self, instruction); break;
    }
}

/* Afterwards no value is used across a call, except through a register. */
static void demote_around_calls(stack_builder *self, cw_function *function)
{
    /* Arguments are read before any call can overwrite the registers that pass them. */
    cw_value_list arguments = cw_find_instructions(self->scratch, function, CW_OP_ARGUMENT);
    CW_EACH (argument, arguments) {
        cw_remove(*argument);
        cw_insert(cw_entry_of(function), cw_entry_of(function)->first, *argument);
    }
    cw_value_list calls = cw_find_instructions(self->scratch, function, CW_OP_CALL);
    while (calls.count) {
        cw_instruction *call = CW_POP(calls);
        cw_builder builder = {.block = call->block, .location = call->location};
        cw_jump(&builder, cw_split_block(call->next));
    }
    cw_demote_to_registers(function);
}

static void copy_callee(stack_builder *self, cw_function *function)
{
    demote_around_calls(self, function);
    const callee_state *callee = &self->callees[function->id];
    frame_layout layout = lay_out_frame(self, function, LINK_SIZE);
    cw_block **copies = cw_copy_blocks(self->kernel, function);
    cw_builder builder = {.block = callee->entry, .location = copies[0]->last->location};
    move_top(self, &builder, in_frame(self, &builder, layout.size), copies[0]);
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        CW_EACH_INSTRUCTION (instruction, copies[i]) {
            rewrite_callee_instruction(self, callee, &layout, instruction);
        }
    }
}

static void build_exit(stack_builder *self, const callee_state *callee)
{
    cw_builder builder = cw_builder_at_end(callee->exit);
    cw_value *number =
        cw_load(&builder, CW_SPACE_LOCAL, CW_I32, in_frame(self, &builder, LINK_CALL));
    cw_set(&builder, self->top_register,
           cw_load(&builder, CW_SPACE_LOCAL, CW_I32, in_frame(self, &builder, LINK_TOP)));
    cw_set(&builder, self->frame_register,
           cw_load(&builder, CW_SPACE_LOCAL, CW_I32, in_frame(self, &builder, LINK_FRAME)));
    cw_dispatch(&builder, number, &callee->continuations);
}

static uint32_t largest_alignment(const cw_program *program)
{
    uint32_t alignment = 16;
    CW_EACH (function, program->functions) {
        CW_EACH (object, (*function)->frame) {
            alignment = CW_MAX(alignment, object->alignment);
        }
    }
    return alignment;
}

static bool uses_stack(cw_arena *scratch, const cw_function *kernel)
{
    return cw_find_instructions(scratch, kernel, CW_OP_CALL).count ||
           cw_find_instructions(scratch, kernel, CW_OP_STACK_TOP).count ||
           cw_find_instructions(scratch, kernel, CW_OP_SET_STACK_TOP).count;
}

static void build_stack(stack_builder *self, uint64_t fixed_size)
{
    cw_function *kernel = self->kernel;
    demote_around_calls(self, kernel);
    self->frame_register = cw_add_register(kernel, CW_I32);
    self->top_register = cw_add_register(kernel, CW_I32);
    cw_builder builder = cw_builder_before(cw_entry_of(kernel)->first);
    cw_set(&builder, self->frame_register, cw_constant(&builder, CW_I32, 0));
    cw_set(&builder, self->top_register, cw_constant(&builder, CW_I32, fixed_size));

    for (uint32_t i = 0, count = kernel->blocks.count; i < count; i++) {
        CW_EACH_INSTRUCTION (instruction, kernel->blocks.items[i]) {
            rewrite_stack_use(self, instruction);
        }
    }
    for (uint32_t i = 0; i < self->pending.count; i++) {
        copy_callee(self, self->pending.items[i]);
    }
    CW_EACH (function, self->pending) {
        build_exit(self, &self->callees[(*function)->id]);
    }
    cw_apply_replacements(kernel);
    cw_promote_registers(kernel);
}

cw_stack_layout cw_lay_out_stack(cw_program *program, uint32_t stack_size)
{
    cw_arena *scratch = cw_arena_child(program->arena);
    cw_function *kernel = cw_kernel_of(program);
    stack_builder self = {
        .scratch = scratch,
        .kernel = kernel,
        .callees = CW_NEW_ARRAY(scratch, callee_state, program->functions.count),
        .alignment = largest_alignment(program),
    };
    frame_layout fixed = lay_out_frame(&self, kernel, 0);
    cw_value_list objects = cw_find_instructions(scratch, kernel, CW_OP_FRAME);
    CW_EACH (object, objects) {
        (*object)->op = CW_OP_CONSTANT;
        (*object)->attributes.immediate = (uint32_t)fixed.objects[(*object)->attributes.immediate];
    }
    uint64_t size = fixed.size;
    if (uses_stack(scratch, kernel)) {
        self.limit = (uint32_t)CW_MIN(cw_align_up(size + stack_size, self.alignment), INT32_MAX);
        /* A call writes its link before the callee checks the limit. */
        size = self.limit + (uint64_t)self.alignment;
        build_stack(&self, fixed.size);
    }
    cw_stack_layout layout = {(uint32_t)size, self.pending.count != 0};
    kernel->frame.count = 0;
    program->functions.count = 1;
    cw_arena_destroy(scratch);
    return layout;
}

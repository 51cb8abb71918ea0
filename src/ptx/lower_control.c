/* Control flow (ISA 9.7.12), the stack (9.7.17) and the miscellaneous instructions (9.7.19). */
#include "ptx/state.h"

static cw_block *target_block(cw_ptx_lowering *self, const cw_ptx_scope *scope,
                              const cw_ptx_operand *operand)
{
    bool is_name = operand->name.length && !operand->bits && !operand->is_negated;
    const cw_ptx_label *label = is_name ? cw_ptx_find_label(scope, operand->name) : NULL;
    if (!label || !label->is_code) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "there is no such label in reach");
        return self->builder->block;
    }
    return cw_ptx_block_of(self, label);
}

static void lower_branch(cw_ptx_lowering *self)
{
    cw_ptx_take(self, "uni");
    cw_block *target = target_block(self, self->instruction->scope, cw_ptx_operand_at(self, 0));
    cw_block *next = cw_add_block(self->function->ir);
    cw_value *guard = cw_ptx_guard_value(self);
    if (guard) {
        cw_branch(self->builder, guard, target, next);
    } else {
        cw_jump(self->builder, target);
    }
    self->builder->block = next;
}

/* A binary search of the targets from `first` to `last`. An index past the end takes the last. */
static void branch_by_index(cw_ptx_lowering *self, cw_value *index, cw_block *const *targets,
                            uint32_t first, uint32_t last)
{
    uint32_t same = first;
    while (same < last && targets[same + 1] == targets[first]) {
        same++;
    }
    if (same == last) {
        cw_jump(self->builder, targets[first]);
        return;
    }
    uint32_t middle = first + (last - first) / 2;
    cw_block *low = cw_add_block(self->function->ir);
    cw_block *high = cw_add_block(self->function->ir);
    cw_branch(self->builder, cw_binary_constant(self->builder, CW_OP_LE_U, index, middle), low,
              high);
    self->builder->block = low;
    branch_by_index(self, index, targets, first, middle);
    self->builder->block = high;
    branch_by_index(self, index, targets, middle + 1, last);
}

static void lower_indexed_branch(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "idx");
    cw_ptx_take(self, "uni");
    cw_value *index = cw_ptx_source_as(self, 0, CW_PTX_U32);
    const cw_ptx_operand *operand = cw_ptx_operand_at(self, 1);
    const cw_ptx_label *list =
        operand->name.length ? cw_ptx_find_label(self->instruction->scope, operand->name) : NULL;
    if (!list || list->targets.count == 0) {
        cw_ptx_fail_at(self, operand, CW_INVALID_PTX, "expected the label of a .branchtargets");
        return;
    }
    uint32_t count = list->targets.count;
    cw_block **targets = CW_NEW_ARRAY(self->function->program->scratch, cw_block *, count);
    for (uint32_t i = 0; i < count; i++) {
        targets[i] = target_block(self, list->scope, &list->targets.items[i]);
    }
    branch_by_index(self, index, targets, 0, count - 1);
    cw_ptx_start_block(self);
}

static void lower_return(cw_ptx_lowering *self)
{
    cw_ptx_take(self, "uni");
    cw_ptx_return(self);
    cw_ptx_start_block(self);
}

static void lower_exit(cw_ptx_lowering *self)
{
    cw_leaf(self->builder, CW_OP_EXIT, CW_VOID, 0);
    cw_ptx_start_block(self);
}

static void lower_trap(cw_ptx_lowering *self)
{
    cw_leaf(self->builder, CW_OP_TRAP, CW_VOID, CW_TRAP_EXPLICIT);
    cw_ptx_start_block(self);
}

static void write_local_address(cw_ptx_lowering *self, cw_value *address)
{
    cw_ptx_result(self, cw_resize(self->builder, cw_ptx_ir_type(self->type), address, false));
}

static void lower_stack_save(cw_ptx_lowering *self)
{
    write_local_address(self, cw_leaf(self->builder, CW_OP_STACK_TOP, CW_I32, 0));
}

static void lower_stack_restore(cw_ptx_lowering *self)
{
    cw_value *top = cw_resize(self->builder, CW_I32, cw_ptx_source(self, 0), false);
    cw_unary(self->builder, CW_OP_SET_STACK_TOP, top);
}

static void lower_alloca(cw_ptx_lowering *self)
{
    enum { LEAST_ALIGNMENT = 8, GREATEST_ALIGNMENT = 1 << 23, BEYOND_ANY_STACK = 1 << 30 };
    cw_builder *builder = self->builder;
    uint64_t alignment = cw_ptx_operand_count(self) > 2 ? cw_ptx_literal(self, 2) : 0;
    alignment = CW_MAX(alignment, LEAST_ALIGNMENT);
    if (!cw_is_power_of_two(alignment) || alignment > GREATEST_ALIGNMENT) {
        cw_ptx_fail(self, CW_INVALID_PTX, "the alignment must be a power of two, up to 2^23");
    }
    /* Clamped, so that a huge size overflows the stack instead of wrapping. */
    cw_value *size =
        cw_binary_constant(builder, CW_OP_MIN_U, cw_ptx_source(self, 1), BEYOND_ANY_STACK);
    size = cw_resize(builder, CW_I32, size, false);
    cw_value *start = cw_leaf(builder, CW_OP_STACK_TOP, CW_I32, 0);
    start = cw_binary_constant(builder, CW_OP_ADD, start, alignment - 1);
    start = cw_binary_constant(builder, CW_OP_AND, start, -alignment);
    cw_unary(builder, CW_OP_SET_STACK_TOP, cw_binary(builder, CW_OP_ADD, start, size));
    write_local_address(self, start);
}

/* The ISA lets the sleep be as short as zero. */
static void lower_sleep(cw_ptx_lowering *self)
{
    cw_ptx_source(self, 0);
    cw_leaf(self->builder, CW_OP_PAUSE, CW_VOID, 0);
}

/* There is no profiler to tell. */
static void lower_profiler_event(cw_ptx_lowering *self)
{
    cw_ptx_take(self, "mask");
    cw_ptx_literal(self, 0);
}

/* A grid never starts before those that it depends on have finished. */
static void lower_grid_dependence(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "launch_dependents wait");
}

static void lower_register_limit(cw_ptx_lowering *self)
{
    cw_ptx_require_one_of(self, "inc dec");
    cw_ptx_require_one_of(self, "sync");
    cw_ptx_require_one_of(self, "aligned");
    cw_ptx_literal(self, 0);
}

const cw_ptx_row cw_ptx_control_instructions[] = {
    {"bra", 0, lower_branch, 0},
    {"brx", 0, lower_indexed_branch, 0},
    {"call", 0, cw_ptx_lower_call, 0},
    {"ret", 0, lower_return, 0},
    {"exit", 0, lower_exit, 0},
    {"trap", 0, lower_trap, 0},
    {"brkpt", 0, lower_trap, 0},
    {"stacksave", CW_PTX_U32 | CW_PTX_U64, lower_stack_save, 0},
    {"stackrestore", CW_PTX_U32 | CW_PTX_U64, lower_stack_restore, 0},
    {"alloca", CW_PTX_U32 | CW_PTX_U64, lower_alloca, 0},
    {"nanosleep", CW_PTX_U32, lower_sleep, 0},
    {"pmevent", 0, lower_profiler_event, 0},
    {"griddepcontrol", 0, lower_grid_dependence, 0},
    {"setmaxnreg", CW_PTX_U32, lower_register_limit, 0},
    {0},
};

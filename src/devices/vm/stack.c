/* Calls, and each thread's two stacks: one of slots, and one of local memory. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "devices/vm/observer.h"

/*
 * Slots take no local memory, so the depth of calls has a limit of its own. It errs on the high
 * side: a GPU needs at least SMALLEST_CALL bytes of the launch's stack for each.
 */
enum { FREE_CALL_DEPTH = 4096, SMALLEST_CALL = 8 };

enum { LOCAL_ALIGNMENT = 64 };

static cw_vm_outcome run_out_of_memory(const cw_vm_thread *thread)
{
    return cw_vm_fault(thread, CW_OUT_OF_MEMORY, "out of memory for a thread's stack");
}

static cw_vm_outcome overflow(const cw_vm_thread *thread)
{
    return cw_vm_fault(thread, CW_STACK_OVERFLOW, "stack overflow at a call depth of %" PRIu32,
                       thread->call_depth);
}

static cw_vm_stack *take_stack(cw_vm_worker *worker)
{
    cw_vm_stack *stack = worker->spare_stacks;
    if (stack) {
        worker->spare_stacks = stack->next_spare;
        return stack;
    }
    stack = calloc(1, sizeof *stack);
    const cw_vm_grid *grid = worker->grid;
    if (stack && grid->local_size) {
        size_t alignment = CW_MAX(grid->code->local_alignment, LOCAL_ALIGNMENT);
        stack->local = aligned_alloc(alignment, cw_align_up(grid->local_size + 1, alignment));
        if (!stack->local) {
            free(stack);
            return NULL;
        }
    }
    return stack;
}

void cw_vm_release_stack(cw_vm_thread *thread)
{
    if (thread->stack) {
        cw_vm_worker *worker = thread->block->worker;
        thread->stack->next_spare = worker->spare_stacks;
        worker->spare_stacks = thread->stack;
        thread->stack = NULL;
    }
}

void cw_vm_free_stacks(cw_vm_worker *worker)
{
    while (worker->spare_stacks) {
        cw_vm_stack *stack = worker->spare_stacks;
        worker->spare_stacks = stack->next_spare;
        free(stack->slots);
        free(stack->local);
        free(stack);
    }
}

static bool reserve_slots(cw_vm_stack *stack, size_t count)
{
    if (stack->slots && count <= stack->slot_capacity) {
        return true;
    }
    size_t capacity = count + stack->slot_capacity;
    uint64_t *slots = realloc(stack->slots, capacity * sizeof *slots);
    if (!slots) {
        return false;
    }
    stack->slots = slots;
    stack->slot_capacity = capacity;
    return true;
}

/* Memory that comes into use is zeroed, so that no answer depends on the thread before. */
static bool move_stack_top(cw_vm_thread *thread, uint64_t top)
{
    if (top > cw_vm_grid_of(thread)->local_size) {
        return false;
    }
    if (top > thread->stack_top) {
        memset(thread->stack->local + thread->stack_top, 0, top - thread->stack_top);
    }
    thread->stack_top = (uint32_t)top;
    return true;
}

static cw_vm_outcome enter(cw_vm_thread *thread, const cw_vm_function *function, size_t first_slot)
{
    const cw_vm_step *steps = cw_vm_grid_of(thread)->code->steps.items;
    uint32_t old_top = thread->stack_top;
    uint64_t frame = cw_align_up(old_top, function->frame_alignment);
    if (!move_stack_top(thread, frame + function->frame_size)) {
        return overflow(thread);
    }
    if (!reserve_slots(thread->stack, first_slot + function->slot_extent)) {
        return run_out_of_memory(thread);
    }
    thread->slots = thread->stack->slots + first_slot;
    thread->slots[CW_VM_SLOT_CALL] = (uint64_t)(thread->step - steps);
    thread->slots[CW_VM_SLOT_STACK_TOP] = old_top;
    thread->slots[CW_VM_SLOT_FRAME] = frame;
    thread->step = &steps[function->entry];
    CW_VM_TELL(cw_vm_grid_of(thread), grow_stack, thread, old_top,
               thread->step->origin->block->function);
    return CW_VM_CONTINUE;
}

cw_vm_outcome cw_vm_start(cw_vm_thread *thread)
{
    const cw_vm_code *code = cw_vm_grid_of(thread)->code;
    thread->step = code->steps.items;
    thread->stack = take_stack(thread->block->worker);
    return thread->stack ? enter(thread, &code->functions[0], 0) : run_out_of_memory(thread);
}

static bool fits_call(const cw_function *function, const cw_instruction *call)
{
    bool fits =
        function->result == call->type && function->arguments.count + 1 == call->sources.count;
    for (uint32_t i = 0; fits && i < function->arguments.count; i++) {
        fits = function->arguments.items[i] == cw_source(call, i + 1)->type;
    }
    return fits;
}

/* Gives 0, the kernel's number, if there is no such function. */
static uint32_t find_callee(const cw_program *program, const cw_instruction *call, uint64_t address)
{
    for (uint32_t id = 1; address && id < program->functions.count; id++) {
        const cw_function *function = program->functions.items[id];
        if (function->address == address && fits_call(function, call)) {
            return id;
        }
    }
    return 0;
}

/* Of the function that holds the step. A callee's slots lie this far from its own. */
static uint32_t slot_count_at(const cw_vm_code *code, const cw_vm_step *step)
{
    return code->functions[step->origin->block->function->id].slot_count;
}

cw_vm_outcome cw_vm_call(cw_vm_thread *thread)
{
    const cw_vm_grid *grid = cw_vm_grid_of(thread);
    const cw_vm_code *code = grid->code;
    const cw_vm_step *step = thread->step;
    uint64_t callee = step->op == CW_OP_CALL
                          ? step->immediate
                          : find_callee(code->program, step->origin, cw_vm_source(thread, 0));
    if (!callee) {
        return cw_vm_fault(thread, CW_ILLEGAL_INSTRUCTION,
                           "call through 0x%" PRIx64 ", which is no function of that type",
                           cw_vm_source(thread, 0));
    }
    if (++thread->call_depth > FREE_CALL_DEPTH + grid->launch->stack_size / SMALLEST_CALL) {
        return overflow(thread);
    }
    size_t first_slot = (size_t)(thread->slots - thread->stack->slots) + slot_count_at(code, step);
    return enter(thread, &code->functions[callee], first_slot);
}

/* Moves a thread, or a copy of one, back to the step that made its innermost call. */
static void unwind(cw_vm_thread *thread)
{
    const cw_vm_code *code = cw_vm_grid_of(thread)->code;
    thread->step = &code->steps.items[thread->slots[CW_VM_SLOT_CALL]];
    thread->stack_top = (uint32_t)thread->slots[CW_VM_SLOT_STACK_TOP];
    thread->slots -= slot_count_at(code, thread->step);
    thread->call_depth--;
}

cw_vm_outcome cw_vm_return(cw_vm_thread *thread)
{
    if (!thread->call_depth) {
        return CW_VM_EXITED;
    }
    uint64_t result = cw_vm_source(thread, 0);
    unwind(thread);
    if (thread->step->bits) {
        cw_vm_give(thread, result);
    }
    thread->step++;
    return CW_VM_CONTINUE;
}

cw_vm_outcome cw_vm_set_stack_top(cw_vm_thread *thread)
{
    uint32_t old_top = thread->stack_top;
    if (!move_stack_top(thread, cw_vm_source(thread, 0))) {
        return overflow(thread);
    }
    CW_VM_TELL(cw_vm_grid_of(thread), grow_stack, thread, old_top, NULL);
    thread->step++;
    return CW_VM_CONTINUE;
}

static int compare_steps(const cw_vm_thread *a, const cw_vm_thread *b)
{
    return (a->step > b->step) - (a->step < b->step);
}

int cw_vm_compare_places(const cw_vm_thread *a, const cw_vm_thread *b)
{
    cw_vm_thread first = *a;
    cw_vm_thread second = *b;
    while (first.call_depth != second.call_depth) {
        unwind(first.call_depth > second.call_depth ? &first : &second);
    }
    /* The outermost difference decides. */
    int order = compare_steps(&first, &second);
    while (first.call_depth) {
        unwind(&first);
        unwind(&second);
        order = first.step == second.step ? order : compare_steps(&first, &second);
    }
    return order;
}

uint64_t cw_vm_digest_thread(uint64_t digest, const cw_vm_thread *thread)
{
    const cw_vm_stack *stack = thread->stack;
    if (!stack) {
        return digest;
    }
    const uint64_t *end = thread->slots + slot_count_at(cw_vm_grid_of(thread)->code, thread->step);
    digest = cw_digest(digest ^ (uintptr_t)thread->step, stack->slots,
                       (size_t)(end - stack->slots) * sizeof *end);
    return cw_digest(digest, stack->local, thread->stack_top);
}

/* Runs one thread until it has to wait. */
#include <assert.h>
#include <math.h>

#include "devices/vm/arithmetic.h"
#include "devices/vm/observer.h"

enum {
    /* After this many rounds that see the same, a loop counts as spinning. */
    SPIN_ROUNDS = 4,
    /* A round with an atomic or volatile access may be part of a wait, so it gives way sooner. */
    POLLING_ROUND_COST = 8,
};

static cw_vm_outcome spend_time(cw_vm_thread *thread, uint32_t cost, cw_vm_outcome if_spent)
{
    if (thread->time_left > cost) {
        thread->time_left -= cost;
        return CW_VM_CONTINUE;
    }
    thread->time_left = CW_VM_TIME_SLICE;
    return if_spent;
}

static cw_vm_outcome end_round(cw_vm_thread *thread)
{
    if (!thread->seen) {
        return spend_time(thread, 1, CW_VM_COMPUTING);
    }
    thread->same_rounds = thread->seen == thread->seen_before ? thread->same_rounds + 1 : 0;
    thread->seen_before = thread->seen;
    thread->seen = 0;
    if (thread->same_rounds == SPIN_ROUNDS) {
        thread->same_rounds = 0;
        return CW_VM_SPINNING;
    }
    return spend_time(thread, POLLING_ROUND_COST, CW_VM_POLLING);
}

static cw_vm_outcome call(cw_vm_thread *thread)
{
    cw_vm_outcome outcome = cw_vm_call(thread);
    return outcome == CW_VM_CONTINUE ? spend_time(thread, 1, CW_VM_COMPUTING) : outcome;
}

static cw_vm_outcome trap(const cw_vm_thread *thread)
{
    switch (thread->step->immediate) {
    case CW_TRAP_STACK_OVERFLOW: return cw_vm_fault(thread, CW_STACK_OVERFLOW, "stack overflow");
    case CW_TRAP_BAD_CALL:
        return cw_vm_fault(thread, CW_ILLEGAL_INSTRUCTION, "call through a bad function pointer");
    default: return cw_vm_fault(thread, CW_TRAPPED, "trap");
    }
}

static cw_vm_outcome perform_effect(cw_vm_thread *thread)
{
    switch (thread->step->op) {
    case CW_OP_ATOMIC:
    case CW_OP_COMPARE_SWAP: return cw_vm_update(thread);
    case CW_OP_BARRIER:
    case CW_OP_BARRIER_COUNT:
    case CW_OP_BARRIER_ARRIVE: return cw_vm_arrive(thread);
    case CW_OP_CALL:
    case CW_OP_CALL_INDIRECT: return call(thread);
    case CW_OP_RETURN: return cw_vm_return(thread);
    case CW_OP_SET_STACK_TOP: return cw_vm_set_stack_top(thread);
    case CW_OP_SERVICE: return cw_vm_serve(thread);
    case CW_OP_EXIT: return CW_VM_EXITED;
    case CW_OP_TRAP: return trap(thread);
    case CW_OP_FENCE:
        CW_VM_TELL(cw_vm_grid_of(thread), fence, thread);
        atomic_thread_fence(memory_order_seq_cst);
        break;
    case CW_OP_PAUSE: cw_vm_see(thread, 0); break;
    default: assert(cw_op_is(thread->step->op, CW_WARP_WIDE)); return cw_vm_meet(thread);
    }
    thread->step++;
    return CW_VM_CONTINUE;
}

static cw_vm_outcome perform(cw_vm_thread *thread, const cw_vm_step *steps)
{
    switch (thread->step->action) {
    case CW_VM_LOAD: return cw_vm_load(thread);
    case CW_VM_STORE: return cw_vm_store(thread);
    case CW_VM_QUERY:
        cw_vm_give(thread, cw_vm_query(thread));
        thread->step++;
        return CW_VM_CONTINUE;
    case CW_VM_LOOP: thread->step = &steps[thread->step->immediate]; return end_round(thread);
    case CW_VM_GATHER:
        cw_vm_warp_of(thread)->gathering |= cw_vm_lane_bit(thread);
        return CW_VM_WAITING;
    default: return perform_effect(thread);
    }
}

/* What the inner loop keeps at hand. */
typedef struct {
    const cw_vm_step *step;
    uint64_t *slots;
    const cw_vm_step *steps;
    cw_vm_thread *thread;
    const cw_vm_worker *worker;
    const cw_vm_observer *observer; /* if it looks at accesses */
    cw_address_range shared;
} registers;

/* Leaves whatever is in doubt to cw_vm_load(). As a call, it would force `self` into memory. */
__attribute__((always_inline)) static inline bool load_word(const registers *self, bool is_shared,
                                                            uint64_t address, uint64_t *word)
{
    address += is_shared ? self->shared.begin : 0;
    if (address % sizeof(uint32_t) ||
        !(is_shared ? cw_vm_holds(self->shared, address, sizeof(uint32_t))
                    : cw_vm_knows(self->worker, address, sizeof(uint32_t)))) {
        return false;
    }
    if (self->observer && !self->observer->allows_read(self->thread, self->step, address)) {
        return false;
    }
    *word = __atomic_load_n((const uint32_t *)(uintptr_t)address, __ATOMIC_RELAXED);
    return true;
}

/* Runs the step and moves on, if it changes nothing but a slot. */
__attribute__((always_inline)) static inline bool compute(registers *self)
{
    const cw_vm_step *step = self->step;
    uint64_t *result = &self->slots[step->result];
    uint64_t a = self->slots[step->sources[0]];
    uint64_t b = self->slots[step->sources[1]];
    const uint64_t *c = &self->slots[step->sources[2]];
    switch (step->shortcut) {
    case CW_VM_CONSTANT: *result = step->immediate; break;
    case CW_VM_COPY: *result = a; break;
    case CW_VM_INTEGER: *result = cw_vm_integer(step, a, b, *c); break;
    case CW_VM_FLOAT: *result = cw_vm_float(step, a, b, *c); break;
    case CW_VM_JUMP: self->step = &self->steps[step->immediate]; return true;
    case CW_VM_BRANCH: self->step = a ? &self->steps[step->immediate] : step + 1; return true;
    case CW_VM_ADD: *result = cw_vm_wrap(step, a + b); break;
    case CW_VM_MUL: *result = cw_vm_wrap(step, a * b); break;
    case CW_VM_AND: *result = a & b; break;
    case CW_VM_XOR: *result = a ^ b; break;
    case CW_VM_EXTEND_S:
        *result = cw_vm_wrap(step, (uint64_t)cw_sign_extend(a, step->source_bits));
        break;
    case CW_VM_EQ: *result = a == b; break;
    case CW_VM_NE: *result = a != b; break;
    case CW_VM_LT_S:
        *result = cw_sign_extend(a, step->source_bits) < cw_sign_extend(b, step->source_bits);
        break;
    case CW_VM_FADD32: *result = cw_vm_from_float(cw_vm_as_float(a) + cw_vm_as_float(b)); break;
    case CW_VM_FMUL32: *result = cw_vm_from_float(cw_vm_as_float(a) * cw_vm_as_float(b)); break;
    case CW_VM_FMA32:
        *result = cw_vm_from_float(fmaf(cw_vm_as_float(a), cw_vm_as_float(b), cw_vm_as_float(*c)));
        break;
    case CW_VM_LOAD_SHARED32:
    case CW_VM_LOAD_GLOBAL32:
        if (!load_word(self, step->shortcut == CW_VM_LOAD_SHARED32, a, result)) {
            return false;
        }
        break;
    default: return false;
    }
    self->step++;
    return true;
}

static void compute_all(cw_vm_thread *thread, const cw_vm_step *steps)
{
    const cw_vm_grid *grid = cw_vm_grid_of(thread);
    uintptr_t shared = (uintptr_t)thread->block->shared;
    registers self = {thread->step,
                      thread->slots,
                      steps,
                      thread,
                      thread->block->worker,
                      grid->observer && grid->observer->access ? grid->observer : NULL,
                      {shared, shared + grid->shared_size}};
    if (thread->is_traced) {
        do {
            thread->step = self.step;
            CW_VM_TELL(grid, trace, thread);
        } while (compute(&self));
        return;
    }
    while (compute(&self)) {
    }
    thread->step = self.step;
}

cw_vm_outcome cw_vm_run_thread(cw_vm_thread *thread)
{
    const cw_vm_step *steps = cw_vm_grid_of(thread)->code->steps.items;
    cw_vm_outcome outcome = thread->stack ? CW_VM_CONTINUE : cw_vm_start(thread);
    while (outcome == CW_VM_CONTINUE) {
        compute_all(thread, steps);
        outcome = perform(thread, steps);
    }
    return outcome;
}

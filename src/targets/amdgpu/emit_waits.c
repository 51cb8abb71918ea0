/*
 * Barriers and warp operations. In most kernels they happen where they stand. Where lanes must take
 * turns, the whole kernel is one loop: a lane that waits leaves for the loop's head, where
 * devlib/amdgpu/meetings.c says whether it may go back.
 */
#include "targets/amdgpu/emitter.h"

/* The arguments of cw_wait_for(), after the first two. */
typedef struct {
    cw_llvm_value members;
    cw_llvm_value value;
    cw_llvm_value detail;
} request;

static request no_request(const cw_amd_emitter *self)
{
    cw_llvm_value zero = cw_amd_word(self, 0);
    return (request){zero, zero, zero};
}

static request request_of(cw_amd_emitter *self, const cw_instruction *wait)
{
    request result = no_request(self);
    cw_llvm_value *barrier_order[] = {&result.detail, &result.members, &result.value};
    cw_llvm_value *warp_order[] = {&result.members, &result.value, &result.detail};
    for (uint32_t i = 0; i < CW_MIN(wait->sources.count, CW_COUNT_OF(warp_order)); i++) {
        *(cw_is_barrier(wait->op) ? barrier_order : warp_order)[i] = cw_amd_source(self, wait, i);
    }
    if (wait->op == CW_OP_WARP_REDUCE) {
        result.detail = cw_amd_word(self, wait->attributes.combine);
    }
    result.value =
        cw_llvm_resize(self->out, result.value, wait->op == CW_OP_MATCH ? 64 : 32, false);
    return result;
}

static cw_llvm_value emit_in_step(cw_amd_emitter *self, const cw_instruction *wait, request own)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_type type = wait->type == CW_VOID ? CW_LLVM_NO_TYPE : CW_LLVM_I32;
    const char *routine = cw_arena_format(out->arena, "cw_%s", cw_op_table[wait->op].name);
    cw_llvm_value arguments[] = {own.members, own.value, own.detail};
    switch (wait->op) {
    case CW_OP_BARRIER: return cw_llvm_call(out, type, routine, 0, NULL);
    case CW_OP_BARRIER_COUNT:
        return cw_llvm_call(out, type, routine, CW_LLVM_ARGUMENTS(self->barriers, own.value));
    case CW_OP_WARP_REDUCE: return cw_llvm_call(out, type, routine, 3, arguments);
    default: return cw_llvm_call(out, type, routine, wait->sources.count, arguments);
    }
}

static void leave_for_meeting(cw_amd_emitter *self, cw_op op, request own, uint32_t number)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value value = cw_llvm_resize(out, own.value, 64, false);
    cw_llvm_call(
        out, CW_LLVM_NO_TYPE, "cw_wait_for",
        CW_LLVM_ARGUMENTS(self->meeting, cw_amd_word(self, op), own.members, value, own.detail));
    cw_llvm_line(out, "store i32 %u, ptr addrspace(5) %%resumption", number);
}

cw_llvm_value cw_amd_emit_wait(cw_amd_emitter *self, const cw_instruction *wait)
{
    cw_llvm_writer *out = self->out;
    request own = request_of(self, wait);
    if (!self->takes_turns) {
        return emit_in_step(self, wait, own);
    }
    cw_llvm_label resumption = cw_llvm_new_label(out);
    self->wait_kinds |= cw_meeting_bit(wait->op);
    leave_for_meeting(self, wait->op, own, ++self->wait_count);
    cw_llvm_jump(out, "gather");
    cw_text_format(&self->resumptions, " i32 %u, label %%%s", self->wait_count, resumption);
    cw_llvm_begin(out, resumption);
    return cw_llvm_call(out, CW_LLVM_I32, "cw_meeting_result", 1, &self->meeting);
}

/*
 * Code that leads straight to a return would be outside the loop. It would then run only once all
 * lanes had left, and it may be what releases a lock.
 */
void cw_amd_emit_exit(cw_amd_emitter *self)
{
    if (self->takes_turns) {
        leave_for_meeting(self, CW_OP_JUMP, no_request(self), UINT32_MAX);
    }
    cw_llvm_line(self->out, self->takes_turns ? "br label %%gather" : "ret void");
}

void cw_amd_emit_start(cw_amd_emitter *self)
{
    cw_llvm_writer *out = self->out;
    if (!self->takes_turns) {
        cw_llvm_jump(out, "b0");
        return;
    }
    cw_llvm_line(out, "%%resumption = alloca i32, addrspace(5)");
    self->meeting = cw_amd_to_flat(self, cw_llvm_define(out, cw_llvm_pointer(CW_AMD_PRIVATE),
                                                        "alloca [%zu x i8], align 8, addrspace(5)",
                                                        sizeof(cw_meeting)));
    if (self->reserved_size) {
        cw_llvm_call(out, CW_LLVM_NO_TYPE, "cw_clear_barriers", 1, &self->barriers);
    }
    leave_for_meeting(self, CW_OP_JUMP, no_request(self), 0);
    cw_llvm_jump(out, "meet");
}

void cw_amd_emit_meeting_place(cw_amd_emitter *self)
{
    cw_llvm_writer *out = self->out;
    if (!self->takes_turns) {
        return;
    }
    /* LLVM may not copy a convergent call, so the loop keeps its one back edge. */
    cw_llvm_begin(out, "gather");
    cw_llvm_call(out, CW_LLVM_NO_TYPE, "llvm.amdgcn.wave.barrier", 0, NULL);
    cw_llvm_jump(out, "meet");

    cw_llvm_begin(out, "meet");
    cw_llvm_value is_ready = cw_llvm_call(
        out, CW_LLVM_I32, "cw_meet",
        CW_LLVM_ARGUMENTS(self->meeting, self->barriers, cw_amd_word(self, self->wait_kinds)));
    cw_llvm_branch(out, cw_llvm_compare_constant(out, "ne", is_ready, 0), "resume", "gather");

    cw_llvm_begin(out, "resume");
    cw_llvm_value number =
        cw_llvm_define(out, CW_LLVM_I32, "load i32, ptr addrspace(5) %%resumption");
    cw_llvm_line(out, "switch %s, label %%end [ i32 0, label %%b0%s ]", number.text,
                 cw_text_string(&self->resumptions));
    cw_llvm_begin(out, "end");
    cw_llvm_line(out, "ret void");
}

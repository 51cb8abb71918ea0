/* The module: a function for one group, inlined into an entry point that loops over the groups. */
#include "targets/simd/emitter.h"

/* Whether all the kernel's accesses to the window go through the window's own pointer. */
static const char *alias_attribute(const cw_plan *plan, cw_space space)
{
    cw_value_list conversions = cw_find_instructions(plan->arena, plan->function, CW_OP_TO_GENERIC);
    CW_EACH (conversion, conversions) {
        if ((*conversion)->attributes.space == space) {
            return "";
        }
    }
    return "noalias ";
}

static void emit_epilogue(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_begin(out, "done");
    cw_llvm_value aligned =
        cw_llvm_compare_constant(out, "eq", cw_llvm_load(out, CW_LLVM_I32, self->misaligned), 0);
    cw_llvm_branch_likely(out, aligned, "end", "fault");
    cw_llvm_begin(out, "fault");
    cw_call_host(self, CW_LLVM_NO_TYPE, CW_IN_BLOCK(self, misaligned), 1, &self->context);
    cw_llvm_line(out, "unreachable");
    cw_llvm_begin(out, "end");
    cw_llvm_line(out, "ret void");
}

static void emit_group_function(cw_emitter *self, cw_text *module)
{
    const cw_plan *plan = self->plan;
    self->misaligned = cw_add_variable(self, CW_LLVM_I32, "%misaligned");
    cw_emit_blocks(self);
    emit_epilogue(self);

    cw_text_format(module,
                   "define internal void @group(ptr %%context, ptr noalias %%group, ptr "
                   "%%parameters, ptr %s%%shared, "
                   "ptr %s%%local, i32 %%first_thread, i32 %%group_mask, i32 %%resume) "
                   "alwaysinline #0 {\nentry:\n",
                   alias_attribute(plan, CW_SPACE_SHARED), alias_attribute(plan, CW_SPACE_LOCAL));
    cw_text_append(module, self->prologue.data, self->prologue.length);
    cw_text_format(module, "  switch i32 %%resume, label %%block0 [");
    for (uint32_t resume = 1; resume <= self->resume_count; resume++) {
        cw_text_format(module, " i32 %u, label %%resume%u", resume, resume);
    }
    cw_text_format(module, " ]\n");
    cw_text_append(module, self->out->code.data, self->out->code.length);
    cw_text_format(module, "}\n\n");
    self->out->code.length = 0;
}

static void call_group(cw_emitter *self, cw_llvm_value first_thread, cw_llvm_value mask,
                       cw_llvm_value resume)
{
    cw_llvm_line(self->out, "call void @group(%s, %s, %s, %s, %s, %s, %s, %s)", self->context.text,
                 self->group.text, self->windows[CW_SPACE_PARAMETER].text,
                 self->windows[CW_SPACE_SHARED].text, self->windows[CW_SPACE_LOCAL].text,
                 first_thread.text, mask.text, resume.text);
}

/* Begins a loop whose counter starts at 0. The body ends with end_loop(). */
static cw_llvm_value begin_loop(cw_llvm_writer *out)
{
    cw_llvm_label before = out->label;
    cw_llvm_jump(out, "loop");
    cw_llvm_begin(out, "loop");
    return cw_llvm_define(out, CW_LLVM_I32, "phi i32 [0, %%%s], [%%next, %%step]", before);
}

static void end_loop(cw_llvm_writer *out, cw_llvm_value counter, uint32_t step, cw_llvm_value end)
{
    cw_llvm_jump(out, "step");
    cw_llvm_begin(out, "step");
    cw_llvm_line(out, "%%next = add nuw nsw %s, %u", counter.text, step);
    cw_llvm_branch(out, cw_llvm_compare(out, "ult", cw_llvm_named(out, CW_LLVM_I32, "%next"), end),
                   "loop", "after");
    cw_llvm_begin(out, "after");
}

/* With no waits, each group runs to its end, and needs no record. */
static void emit_single_pass(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    const uint32_t *block = self->plan->options->block;
    uint32_t threads = block[0] * block[1] * block[2];
    uint32_t leftover = threads % self->width;
    cw_llvm_value first = begin_loop(out);
    cw_llvm_value mask = cw_word(self, cw_low_bits(self->width));
    if (leftover) {
        mask = cw_llvm_select(out, cw_llvm_compare_constant(out, "eq", first, threads - leftover),
                              cw_word(self, cw_low_bits(leftover)), mask);
    }
    self->group = cw_llvm_named(out, CW_LLVM_PTR, "null");
    call_group(self, first, mask, cw_word(self, 0));
    end_loop(out, first, self->width, cw_word(self, threads));
}

static void emit_passes(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value groups = cw_llvm_load(out, CW_LLVM_PTR, CW_IN_BLOCK(self, groups));
    cw_llvm_jump(out, "pass");
    cw_llvm_begin(out, "pass");
    cw_llvm_store(out, cw_word(self, false), CW_IN_BLOCK(self, at_barrier));
    cw_llvm_store(out, cw_word(self, false), CW_IN_BLOCK(self, turned));
    cw_llvm_value count = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, group_count));

    cw_llvm_value index = begin_loop(out);
    self->group = cw_llvm_index(out, groups, index, self->plan->layout.group_size);
    cw_llvm_value state = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, state));
    cw_llvm_branch_likely(out, cw_llvm_compare_constant(out, "ule", state, CW_GROUP_TURNED), "run",
                          "step");
    cw_llvm_begin(out, "run");
    cw_llvm_store(out, cw_word(self, CW_GROUP_FINISHED), CW_IN_GROUP(self, state));
    cw_llvm_value first_thread = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, first_thread));
    cw_llvm_value mask = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, mask));
    call_group(self, first_thread, mask, cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, resume)));
    end_loop(out, index, 1, count);

    cw_llvm_value at_barrier = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, at_barrier));
    cw_llvm_value scheduled = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, scheduled));
    scheduled = cw_llvm_binary(out, "or", scheduled,
                               cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, turned)));
    cw_llvm_branch(out, cw_llvm_compare(out, "ugt", at_barrier, scheduled), "pass", "end");
    cw_llvm_begin(out, "end");
}

static void emit_entry_point(cw_emitter *self, cw_text *module)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_begin(out, "entry");
    self->windows[CW_SPACE_PARAMETER] =
        cw_llvm_define(out, CW_LLVM_PTR, "load ptr, %s, !dereferenceable !{i64 %u}, !nonnull !{}",
                       CW_IN_BLOCK(self, parameters).text,
                       CW_MAX(self->plan->function->program->parameter_size, 1));
    self->windows[CW_SPACE_SHARED] = cw_llvm_load(out, CW_LLVM_PTR, CW_IN_BLOCK(self, shared));
    self->windows[CW_SPACE_LOCAL] = cw_llvm_load(out, CW_LLVM_PTR, CW_IN_BLOCK(self, local));
    (self->plan->layout.group_size ? emit_passes : emit_single_pass)(self);
    cw_llvm_line(out, "ret void");
    cw_text_format(module, "define void @%s(ptr dereferenceable(%zu) %%context) #0 {\n%s}\n\n",
                   CW_SIMD_ENTRY_SYMBOL, sizeof(cw_simd_block), out->code.data);
}

void cw_emit_module(const cw_plan *plan, cw_text *llvm)
{
    cw_llvm_writer out = cw_llvm_writer_create(plan->arena);
    cw_emitter self = {
        .plan = plan,
        .width = plan->layout.width,
        .out = &out,
        .prologue = {.arena = plan->arena},
        .forms = CW_NEW_ARRAY(plan->arena, cw_forms, plan->function->value_count),
        .alignment_checks =
            CW_NEW_ARRAY(plan->arena, cw_alignment_check, plan->function->value_count),
        .context = cw_llvm_named(&out, CW_LLVM_PTR, "%context"),
        .group = cw_llvm_named(&out, CW_LLVM_PTR, "%group"),
        .first_thread = cw_llvm_named(&out, CW_LLVM_I32, "%first_thread"),
        .group_mask = cw_llvm_named(&out, CW_LLVM_I32, "%group_mask"),
        .windows[CW_SPACE_PARAMETER] = cw_llvm_named(&out, CW_LLVM_PTR, "%parameters"),
        .windows[CW_SPACE_SHARED] = cw_llvm_named(&out, CW_LLVM_PTR, "%shared"),
        .windows[CW_SPACE_LOCAL] = cw_llvm_named(&out, CW_LLVM_PTR, "%local"),
    };
    emit_group_function(&self, llvm);
    emit_entry_point(&self, llvm);
    uint64_t fields[sizeof plan->layout / sizeof(uint32_t)] = {0};
    for (size_t i = 0; i < CW_COUNT_OF(fields); i++) {
        fields[i] = ((const uint32_t *)&plan->layout)[i];
    }
    cw_text_format(llvm, "@%s = constant %s\n\n%s\n", CW_SIMD_LAYOUT_SYMBOL,
                   cw_llvm_table(&out, cw_llvm_integer(32, CW_COUNT_OF(fields)), fields).text,
                   cw_text_string(&out.declarations));
    /* Address 0 must fault when it is used, and not let LLVM drop the access. */
    cw_text_format(
        llvm,
        "attributes #0 = { nounwind null_pointer_is_valid \"probe-stack\"=\"inline-asm\" }\n");
}

/* The module: a function for one group, which the entry point inlines, and the layout. */
#include "targets/simd/emitter.h"

#if defined(__x86_64__)
static const char portable[] = "\"target-cpu\"=\"x86-64\" \"target-features\"=\"+cx16\"";
#else
static const char portable[] = "\"target-cpu\"=\"generic\" \"target-features\"=\"\"";
#endif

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

/* The two lists are apart so that the passes' copy of the function drops the stages' code. */
static void write_resumption(cw_emitter *self, cw_text *module)
{
    bool *is_stage = CW_NEW_ARRAY(self->plan->arena, bool, self->resume_count + 1);
    CW_EACH (stage, self->plan->stages) {
        is_stage[cw_resume_of(self, stage)] = true;
    }
    cw_text_format(module, "  %%common = select i1 %%in_stage, ptr %%variable, ptr %%group\n"
                           "  br i1 %%in_stage, label %%resumption1, label %%resumption0\n");
    for (int in_stage = 0; in_stage < 2; in_stage++) {
        cw_text_format(module, "resumption%d:\n  switch i32 %%resume, label %%nowhere [", in_stage);
        for (uint32_t resume = 0; resume <= self->resume_count; resume++) {
            if (is_stage[resume] == in_stage) {
                cw_text_format(module, " i32 %u, label %%%s%u", resume, resume ? "resume" : "block",
                               resume);
            }
        }
        cw_text_format(module, " ]\n");
    }
    cw_text_format(module, "nowhere:\n  unreachable\n");
}

static void emit_group_function(cw_emitter *self, cw_text *module)
{
    const cw_plan *plan = self->plan;
    self->misaligned = cw_add_variable(self, CW_LLVM_I32, "%misaligned");
    cw_emit_blocks(self);
    emit_epilogue(self);

    cw_text_format(module,
                   "define internal void @group(ptr %%context, ptr noalias %%group, "
                   "ptr noalias %%variable, ptr %%parameters, ptr %s%%shared, ptr %s%%local, "
                   "i32 %%block_x, i32 %%first_thread, i32 %%group_mask, i32 %%resume, "
                   "i1 %%in_stage) alwaysinline #0 {\nentry:\n",
                   alias_attribute(plan, CW_SPACE_SHARED), alias_attribute(plan, CW_SPACE_LOCAL));
    cw_text_append(module, self->prologue.data, self->prologue.length);
    write_resumption(self, module);
    cw_text_append(module, self->out->code.data, self->out->code.length);
    cw_text_format(module, "}\n\n");
    self->out->code.length = 0;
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
        .resumes = CW_NEW_ARRAY(plan->arena, uint32_t, plan->function->value_count),
        .context = cw_llvm_named(&out, CW_LLVM_PTR, "%context"),
        .group = cw_llvm_named(&out, CW_LLVM_PTR, "%group"),
        .common = cw_llvm_named(&out, CW_LLVM_PTR, "%common"),
        .block_x = cw_llvm_named(&out, CW_LLVM_I32, "%block_x"),
        .first_thread = cw_llvm_named(&out, CW_LLVM_I32, "%first_thread"),
        .group_mask = cw_llvm_named(&out, CW_LLVM_I32, "%group_mask"),
        .windows[CW_SPACE_PARAMETER] = cw_llvm_named(&out, CW_LLVM_PTR, "%parameters"),
        .windows[CW_SPACE_SHARED] = cw_llvm_named(&out, CW_LLVM_PTR, "%shared"),
        .windows[CW_SPACE_LOCAL] = cw_llvm_named(&out, CW_LLVM_PTR, "%local"),
    };
    cw_text_format(llvm, "%s", plan->options->is_quick ? CW_SIMD_QUICK_HEADING : "");
    emit_group_function(&self, llvm);
    cw_emit_entry_point(&self, llvm);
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
        "attributes #0 = { nounwind null_pointer_is_valid \"probe-stack\"=\"inline-asm\" %s }\n",
        plan->options->is_portable ? portable : "");
}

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

const char *cw_describe_function(cw_emitter *self)
{
    const cw_function *kernel = self->plan->function;
    if (!kernel->program->has_source_lines || self->plan->options->is_wasm) {
        return "";
    }
    return cw_llvm_describe_function(self->out, kernel->name, cw_entry_of(kernel)->last->location);
}

static void begin_function(const cw_emitter *self, const char *name, const char *description,
                           cw_text *module)
{
    cw_text_format(module,
                   "define internal void @%s(ptr %%context, ptr noalias %%group, "
                   "ptr noalias %%variable, ptr %%parameters, ptr %s%%shared, ptr %s%%local, "
                   "i32 %%block_x, i32 %%first_thread, i32 %%group_mask, i32 %%resume, "
                   "i1 %%in_stage) alwaysinline #0%s {\nentry:\n"
                   "  %%common = select i1 %%in_stage, ptr %%variable, ptr %%group\n",
                   name, alias_attribute(self->plan, CW_SPACE_SHARED),
                   alias_attribute(self->plan, CW_SPACE_LOCAL), description);
}

/* The two lists are apart so that the passes' copy of the function drops the stages' code. */
static void write_resumption(cw_emitter *self, cw_text *module)
{
    bool *is_stage = CW_NEW_ARRAY(self->plan->arena, bool, self->resume_count + 1);
    bool *is_paired = CW_NEW_ARRAY(self->plan->arena, bool, self->resume_count + 1);
    CW_EACH (stage, self->plan->stages) {
        is_stage[cw_resume_of(self, stage)] = true;
        is_paired[cw_resume_of(self, stage)] = stage->is_paired;
    }
    cw_text_format(module, "  br i1 %%in_stage, label %%resumption1, label %%resumption0\n");
    for (int in_stage = 0; in_stage < 2; in_stage++) {
        cw_text_format(module, "resumption%d:\n  switch i32 %%resume, label %%nowhere [", in_stage);
        for (uint32_t resume = 0; resume <= self->resume_count; resume++) {
            if (is_stage[resume] == in_stage && !is_paired[resume]) {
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
    const char *description = cw_describe_function(self);
    self->misaligned = cw_add_variable(self, CW_LLVM_I32, "%misaligned");
    cw_emit_blocks(self);
    emit_epilogue(self);

    begin_function(self, "group", description, module);
    cw_text_append(module, self->prologue.data, self->prologue.length);
    write_resumption(self, module);
    cw_text_append(module, self->out->code.data, self->out->code.length);
    cw_text_format(module, "}\n\n");
    self->out->code.length = 0;
}

/* An emitter with tables of its own, for one of the two groups in paired stages. */
static cw_emitter make_twin(const cw_emitter *self, const char *scratch_name)
{
    const cw_plan *plan = self->plan;
    cw_emitter twin = *self;
    twin.forms = CW_NEW_ARRAY(plan->arena, cw_forms, plan->function->value_count);
    twin.alignment_checks =
        CW_NEW_ARRAY(plan->arena, cw_alignment_check, plan->function->value_count);
    twin.remembered.count = twin.remembered.capacity = 0;
    twin.scratch_name = scratch_name;
    twin.mask = cw_word(&twin, cw_low_bits(self->width));
    twin.is_full = true;
    twin.is_rare = false;
    return twin;
}

static void start_twin(cw_emitter *twin, const cw_emitter *self, const cw_stage *stage,
                       uint32_t index)
{
    cw_forget(twin, 0);
    twin->prologue = (cw_text){.arena = self->plan->arena};
    twin->scratch_count = 0;
    twin->block = stage->barrier->block;
    twin->group =
        cw_llvm_offset(self->out, self->group, (int64_t)index * self->plan->layout.group_size);
    twin->first_thread = cw_llvm_binary_constant(self->out, "add nuw nsw", self->first_thread,
                                                 (uint64_t)index * self->width);
}

/* It takes the same arguments as the function for one group, and so does the work of two calls. */
static void emit_pair_function(cw_emitter *self, cw_emitter *twins, const cw_stage *stage,
                               cw_text *module)
{
    cw_llvm_writer *out = self->out;
    const char *description = cw_describe_function(self);
    cw_llvm_begin(out, "start");
    start_twin(&twins[0], self, stage, 0);
    start_twin(&twins[1], self, stage, 1);
    cw_add_variable(&twins[0], CW_LLVM_I32, self->misaligned.name);
    const cw_instruction *at = stage->barrier->next;
    for (; at->op != CW_OP_BARRIER; at = at->next) {
        cw_emit_instruction(&twins[0], at);
        cw_emit_instruction(&twins[1], at);
    }
    cw_llvm_store(out, cw_word(self, self->resumes[at->id]), CW_IN_COMMON(self, resume));
    cw_llvm_jump(out, "done");
    emit_epilogue(self);

    begin_function(self, cw_arena_format(out->arena, "pair%u", cw_resume_of(self, stage)),
                   description, module);
    cw_text_format(module, "%s%s  br label %%start\n%s}\n\n", cw_text_string(&twins[0].prologue),
                   cw_text_string(&twins[1].prologue), out->code.data);
    out->code.length = 0;
}

static void emit_pair_functions(cw_emitter *self, cw_text *module)
{
    cw_emitter twins[2] = {0};
    CW_EACH (stage, self->plan->stages) {
        if (stage->is_paired && !twins[0].plan) {
            twins[0] = make_twin(self, "%scratch");
            twins[1] = make_twin(self, "%second_scratch");
        }
        if (stage->is_paired) {
            emit_pair_function(self, twins, stage, module);
        }
    }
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
        .scratch_name = "%scratch",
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
    cw_text_format(llvm, "%s",
                   plan->options->is_wasm    ? CW_SIMD_WASM_HEADING
                   : plan->options->is_quick ? CW_SIMD_QUICK_HEADING
                                             : "");
    emit_group_function(&self, llvm);
    emit_pair_functions(&self, llvm);
    cw_emit_entry_point(&self, llvm);
    uint64_t fields[sizeof plan->layout / sizeof(uint32_t)] = {0};
    for (size_t i = 0; i < CW_COUNT_OF(fields); i++) {
        fields[i] = ((const uint32_t *)&plan->layout)[i];
    }
    cw_text_format(llvm, "@%s = constant %s\n\n%s\n", CW_SIMD_LAYOUT_SYMBOL,
                   cw_llvm_table(&out, cw_llvm_integer(32, CW_COUNT_OF(fields)), fields).text,
                   cw_text_string(&out.declarations));
    /* Address 0 must fault when it is used, and not let LLVM drop the access. */
    cw_text_format(llvm, "attributes #0 = { nounwind null_pointer_is_valid %s %s }\n",
                   plan->options->is_wasm ? "" : "\"probe-stack\"=\"inline-asm\"",
                   plan->options->is_portable ? portable : "");
    cw_llvm_finish_line_table(&out, llvm);
}

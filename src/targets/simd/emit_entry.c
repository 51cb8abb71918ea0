/* The entry point, which runs a block's groups: once each, in stages, or in passes. */
#include "targets/simd/emitter.h"

typedef struct {
    cw_llvm_value counter;
    cw_llvm_label head;
} loop;

/* Begins a loop that runs at least once, and whose counter starts at 0. */
static loop begin_loop(cw_llvm_writer *out)
{
    cw_llvm_label before = out->label;
    cw_llvm_label head = cw_llvm_new_label(out);
    cw_llvm_jump(out, head);
    cw_llvm_begin(out, head);
    return (loop){cw_llvm_define(out, CW_LLVM_I32, "phi i32 [0, %%%s], [%%%s.next, %%%s.step]",
                                 before, head, head),
                  head};
}

static void end_loop(cw_llvm_writer *out, loop self, cw_llvm_value count)
{
    cw_llvm_label step = cw_arena_format(out->arena, "%s.step", self.head);
    cw_llvm_label after = cw_llvm_new_label(out);
    cw_llvm_value next =
        cw_llvm_named(out, CW_LLVM_I32, cw_arena_format(out->arena, "%%%s.next", self.head));
    cw_llvm_jump(out, step);
    cw_llvm_begin(out, step);
    cw_llvm_line(out, "%s = add nuw nsw %s, 1", next.name, self.counter.text);
    cw_llvm_branch(out, cw_llvm_compare(out, "ult", next, count), self.head, after);
    cw_llvm_begin(out, after);
}

static uint32_t group_count(const cw_emitter *self)
{
    return (cw_thread_count(self->plan->options) - 1) / self->width + 1;
}

static cw_llvm_value count_groups(cw_emitter *self)
{
    cw_llvm_value threads = cw_count_threads(self);
    return self->plan->options->openness == CW_BLOCK_FIXED
               ? cw_word(self, group_count(self))
               : cw_llvm_binary_constant(
                     self->out, "udiv",
                     cw_llvm_binary_constant(self->out, "add", threads, self->width - 1),
                     self->width);
}

static cw_llvm_value record_at(cw_emitter *self, cw_llvm_value index)
{
    return cw_llvm_index(self->out, cw_variable_named(self, "%records"), index,
                         CW_MAX(self->plan->layout.group_size, 1));
}

static void call_group(cw_emitter *self, cw_llvm_value first_thread, cw_llvm_value mask,
                       cw_llvm_value resume, const cw_stage *stage)
{
    const char *name = stage && stage->is_paired
                           ? cw_arena_format(self->plan->arena, "pair%u", cw_resume_of(self, stage))
                           : "group";
    cw_llvm_line(self->out, "call void @%s(%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, i1 %d)", name,
                 self->context.text, self->group.text, self->common.text,
                 self->windows[CW_SPACE_PARAMETER].text, self->windows[CW_SPACE_SHARED].text,
                 self->windows[CW_SPACE_LOCAL].text, self->block_x.text, first_thread.text,
                 mask.text, resume.text, stage != NULL);
}

/* Runs a group that still has all the lanes that it started with. */
static void call_whole_group(cw_emitter *self, cw_llvm_value index, cw_llvm_value first_thread,
                             const cw_stage *stage)
{
    cw_llvm_writer *out = self->out;
    uint32_t leftover = cw_thread_count(self->plan->options) % self->width;
    cw_llvm_value mask = cw_word(self, cw_low_bits(self->width));
    if (self->plan->options->openness == CW_BLOCK_ANY) {
        cw_llvm_value left = cw_llvm_binary(out, "sub", cw_count_threads(self), first_thread);
        cw_llvm_value part = cw_llvm_binary_constant(
            out, "sub", cw_llvm_binary(out, "shl", cw_word(self, 1), left), 1);
        mask = cw_llvm_select(out, cw_llvm_compare_constant(out, "ult", left, self->width), part,
                              mask);
    } else if (leftover) {
        mask =
            cw_llvm_select(out, cw_llvm_compare_constant(out, "eq", index, group_count(self) - 1),
                           cw_word(self, cw_low_bits(leftover)), mask);
    }
    self->group = record_at(self, index);
    call_group(self, first_thread, mask, cw_word(self, stage ? cw_resume_of(self, stage) : 0),
               stage);
}

static cw_llvm_value first_thread_of(cw_emitter *self, cw_llvm_value index)
{
    return cw_llvm_binary_constant(self->out, "mul nuw nsw", index, self->width);
}

/* With no waits, each group runs to its end, and needs no record. */
static void emit_single_pass(cw_emitter *self)
{
    cw_llvm_value span = cw_llvm_load(self->out, CW_LLVM_I32, CW_IN_BLOCK(self, span));
    loop groups = begin_loop(self->out);
    cw_llvm_value first_thread = first_thread_of(self, groups.counter);
    if (self->plan->layout.joins_blocks) {
        loop blocks = begin_loop(self->out);
        self->block_x = cw_llvm_binary(self->out, "add nuw nsw", self->block_x, blocks.counter);
        /* The host names the block if it faults. */
        cw_llvm_line(self->out, "store volatile %s, %s", self->block_x.text,
                     CW_IN_BLOCK(self, specials[CW_SPECIAL_BLOCK_X]).text);
        call_whole_group(self, groups.counter, first_thread, NULL);
        end_loop(self->out, blocks, span);
    } else {
        call_whole_group(self, groups.counter, first_thread, NULL);
    }
    end_loop(self->out, groups, count_groups(self));
    cw_llvm_jump(self->out, "end");
}

static void copy_common_values(cw_emitter *self, cw_llvm_value from, cw_llvm_value to)
{
    cw_llvm_writer *out = self->out;
    CW_EACH (value, self->plan->common_values) {
        uint32_t offset = self->plan->values[(*value)->id].offset;
        cw_llvm_value copy =
            cw_llvm_load(out, cw_part_type(self, *value), cw_llvm_offset(out, from, offset));
        cw_llvm_store(out, copy, cw_llvm_offset(out, to, offset));
    }
}

static cw_llvm_label label_of_stage(cw_emitter *self, const cw_stage *stage)
{
    return cw_arena_format(self->plan->arena, "stage%u", cw_resume_of(self, stage));
}

static void switch_to_stage(cw_emitter *self, cw_llvm_value resume, cw_llvm_label otherwise)
{
    cw_text cases = {.arena = self->plan->arena};
    CW_EACH (stage, self->plan->stages) {
        cw_text_format(&cases, " i32 %u, label %%%s", cw_resume_of(self, stage),
                       label_of_stage(self, stage));
    }
    cw_llvm_line(self->out, "switch %s, label %%%s [%s ]", resume.text, otherwise,
                 cw_text_string(&cases));
}

/* Each group starts from the common values as the stage found them. */
static void run_group_in_stage(cw_emitter *self, const cw_stage *stage, cw_llvm_value index,
                               cw_llvm_value first_thread)
{
    copy_common_values(self, cw_variable_named(self, "%before"), self->common);
    cw_llvm_store(self->out, cw_word(self, 0), CW_IN_COMMON(self, resume));
    call_whole_group(self, index, first_thread, stage);
}

/* All groups stop in the same place, so the last speaks for them. Finishing leaves `resume` 0. */
static void leave_stage(cw_emitter *self, const cw_stage *stage)
{
    cw_llvm_value resume = cw_llvm_load(self->out, CW_LLVM_I32, CW_IN_COMMON(self, resume));
    cw_text cases = {.arena = self->plan->arena};
    CW_EACH (barrier, stage->ends) {
        uint32_t number = self->resumes[(*barrier)->id];
        bool is_stage = self->plan->starts_stage[(*barrier)->id];
        cw_text_format(&cases, " i32 %u, label %%%s", number,
                       is_stage ? cw_arena_format(self->plan->arena, "stage%u", number)
                                : "scatter");
    }
    cw_llvm_line(self->out, "switch %s, label %%end [%s ]", resume.text, cw_text_string(&cases));
}

static void emit_stage(cw_emitter *self, const cw_stage *stage)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_begin(out, label_of_stage(self, stage));
    copy_common_values(self, self->common, cw_variable_named(self, "%before"));
    if (stage->is_unrolled && !stage->is_paired) {
        for (uint32_t index = 0; index < group_count(self); index++) {
            run_group_in_stage(self, stage, cw_word(self, index),
                               cw_word(self, (uint64_t)index * self->width));
        }
    } else {
        loop groups = begin_loop(out);
        /* LLVM would move a shared tile's loads out of the loop, only to spill them. */
        cw_llvm_line(out, "fence syncscope(\"singlethread\") seq_cst");
        uint32_t together = stage->is_paired ? 2 : 1;
        cw_llvm_value index = cw_llvm_binary_constant(out, "mul nuw nsw", groups.counter, together);
        run_group_in_stage(self, stage, index, first_thread_of(self, index));
        end_loop(out, groups,
                 stage->is_paired ? cw_word(self, group_count(self) / 2) : count_groups(self));
    }
    leave_stage(self, stage);
}

/* From stages to passes: each record learns where its group is. */
static void emit_scatter(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_begin(out, "scatter");
    cw_llvm_value resume = cw_llvm_load(out, CW_LLVM_I32, CW_IN_COMMON(self, resume));
    loop groups = begin_loop(out);
    self->group = record_at(self, groups.counter);
    copy_common_values(self, self->common, self->group);
    cw_llvm_store(out, resume, CW_IN_GROUP(self, resume));
    end_loop(out, groups, count_groups(self));
    cw_llvm_jump(out, "groups");
}

/* From passes to stages. If the first group may start one, so may all. */
static void emit_gather(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    self->group = record_at(self, cw_word(self, 0));
    cw_llvm_value state = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, state));
    cw_llvm_branch(out, cw_llvm_compare_constant(out, "eq", state, CW_GROUP_READY), "gather",
                   "groups");
    cw_llvm_begin(out, "gather");
    copy_common_values(self, self->group, self->common);
    switch_to_stage(self, cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, resume)), "groups");
}

/* Runs the group if it is ready, and adds a bit for its state afterwards to `states`. */
static void run_group_in_pass(cw_emitter *self, cw_llvm_value states)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value state = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, state));
    cw_llvm_branch_likely(out, cw_llvm_compare_constant(out, "ule", state, CW_GROUP_TURNED), "run",
                          "ran");
    cw_llvm_begin(out, "run");
    cw_llvm_store(out, cw_word(self, CW_GROUP_FINISHED), CW_IN_GROUP(self, state));
    cw_llvm_value first_thread = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, first_thread));
    cw_llvm_value mask = cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, mask));
    call_group(self, first_thread, mask, cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, resume)),
               NULL);
    cw_llvm_value bit = cw_llvm_binary(out, "shl", cw_word(self, 1),
                                       cw_llvm_load(out, CW_LLVM_I32, CW_IN_GROUP(self, state)));
    cw_llvm_store(out, cw_llvm_binary(out, "or", cw_llvm_load(out, CW_LLVM_I32, states), bit),
                  states);
    cw_llvm_jump(out, "ran");
    cw_llvm_begin(out, "ran");
}

static void emit_passes(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    cw_llvm_value states = cw_llvm_define(out, CW_LLVM_PTR, "alloca i32");
    cw_llvm_jump(out, "pass");
    cw_llvm_begin(out, "pass");
    cw_llvm_store(out, cw_word(self, 0), CW_IN_BLOCK(self, states));
    if (self->plan->stages.count) {
        emit_gather(self);
        emit_scatter(self);
    } else {
        cw_llvm_jump(out, "groups");
    }
    cw_llvm_begin(out, "groups");
    cw_llvm_store(out, cw_word(self, 0), states);
    cw_llvm_value count = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, group_count));
    loop groups = begin_loop(out);
    self->group = record_at(self, groups.counter);
    run_group_in_pass(self, states);
    end_loop(out, groups, count);

    cw_llvm_value seen = cw_llvm_binary_constant(out, "and", cw_llvm_load(out, CW_LLVM_I32, states),
                                                 CW_SOME_AT_BARRIER | CW_SOME_TURNED);
    cw_llvm_store(out, seen, CW_IN_BLOCK(self, states));
    cw_llvm_value scheduled = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, scheduled));
    cw_llvm_branch(out,
                   cw_both(self, cw_llvm_compare_constant(out, "eq", seen, CW_SOME_AT_BARRIER),
                           cw_llvm_compare_constant(out, "eq", scheduled, 0)),
                   "pass", "end");
}

static void read_context(cw_emitter *self)
{
    cw_llvm_writer *out = self->out;
    self->windows[CW_SPACE_PARAMETER] =
        cw_llvm_define(out, CW_LLVM_PTR, "load ptr, %s, !dereferenceable !{i64 %u}, !nonnull !{}",
                       CW_IN_BLOCK(self, parameters).text,
                       CW_MAX(self->plan->function->program->parameter_size, 1));
    self->windows[CW_SPACE_SHARED] = cw_llvm_load(out, CW_LLVM_PTR, CW_IN_BLOCK(self, shared));
    self->windows[CW_SPACE_LOCAL] = cw_llvm_load(out, CW_LLVM_PTR, CW_IN_BLOCK(self, local));
    self->block_x = cw_llvm_load(out, CW_LLVM_I32, CW_IN_BLOCK(self, specials[CW_SPECIAL_BLOCK_X]));
    cw_llvm_line(out, "%%records = load ptr, %s", CW_IN_BLOCK(self, groups).text);
}

void cw_emit_entry_point(cw_emitter *self, cw_text *module)
{
    cw_llvm_writer *out = self->out;
    const cw_plan *plan = self->plan;
    const char *description = cw_describe_function(self);
    cw_llvm_begin(out, "entry");
    /* Only a few scalars of these two are used, and LLVM keeps those in registers. */
    cw_llvm_line(out, "%%common = alloca [%u x i8], align 64", plan->layout.group_size);
    cw_llvm_line(out, "%%before = alloca [%u x i8], align 64", plan->layout.group_size);
    read_context(self);
    if (plan->layout.has_passes) {
        emit_passes(self);
    } else if (plan->stages.count) {
        cw_llvm_jump(out, "stage0");
    } else {
        emit_single_pass(self);
    }
    CW_EACH (stage, plan->stages) {
        emit_stage(self, stage);
    }
    cw_llvm_begin(out, "end");
    cw_llvm_line(out, "ret void");
    const char *symbol = CW_SIMD_ENTRY_SYMBOL;
    if (!plan->options->is_wasm) {
        /* Profilers show this. A plain C name could be that of a routine which the code calls. */
        const char *name = plan->function->name;
        symbol = cw_arena_format(out->arena, "\"%s%s\"", name,
                                 cw_starts_with(name, "_Z") ? "" : ".kernel");
        cw_text_format(module, "@%s = constant ptr @%s\n", CW_SIMD_ENTRY_SYMBOL, symbol);
    }
    cw_text_format(module,
                   "define %svoid @%s(ptr dereferenceable(%zu) %%context) #0%s !prof "
                   "!{!\"function_entry_count\", i64 1000} {\n%s}\n\n",
                   plan->options->is_wasm ? "" : "internal ", symbol, sizeof(cw_simd_block),
                   description, out->code.data);
}

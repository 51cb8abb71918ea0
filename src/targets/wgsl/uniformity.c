/*
 * WGSL allows a barrier only where it can prove that all the block's threads come. So all threads
 * run both sides of a branch that has a wait in it, and masks say whose effects count. Pure values
 * need no mask, which keeps those that were the same for all threads provably so.
 *
 * This analysis must never know more than WGSL's own.
 */
#include <string.h>

#include "targets/wgsl/translator.h"

typedef struct {
    cw_wgsl *wgsl;
    bool *varies;       /* by value id */
    bool *flag_varies;  /* by block id */
    bool *loop_varies;  /* by the header's id */
    bool *avoids_break; /* the same */
    bool changed;
} analysis;

static bool is_meeting(const cw_instruction *instruction)
{
    return instruction->op == CW_OP_CALL && strcmp(cw_callee_name(instruction), "meet") == 0;
}

bool cw_wgsl_is_wait(const cw_instruction *instruction)
{
    return cw_is_convergent(instruction->op) || is_meeting(instruction);
}

static bool has_wait(const cw_block *block)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        if (cw_wgsl_is_wait(instruction)) {
            return true;
        }
    }
    return false;
}

static void mark(analysis *self, bool *flag, bool value)
{
    self->changed |= value && !*flag;
    *flag |= value;
}

static bool may_vary(const analysis *self, const cw_value *value)
{
    if (value->op == CW_OP_BARRIER_COUNT || is_meeting(value)) {
        return false;
    }
    CW_EACH (source, value->sources) {
        if (self->varies[(*source)->id]) {
            return true;
        }
    }
    uint64_t special = value->attributes.immediate;
    switch (value->op) {
    case CW_OP_SPECIAL:
        return special <= CW_SPECIAL_THREAD_Z || special == CW_SPECIAL_LANE ||
               special == CW_SPECIAL_WARP;
    case CW_OP_PHI: return false;
    case CW_OP_LOAD: return value->attributes.space != CW_SPACE_PARAMETER;
    default: return !cw_op_is(value->op, CW_PURE);
    }
}

/* A step keeps its new context from one walk to the next, so that contexts can be compared. */
static cw_wgsl_context *part(analysis *self, cw_wgsl_step_state *state, uint32_t arm)
{
    if (!state->inner[arm]) {
        state->inner[arm] = CW_NEW(self->wgsl->arena, cw_wgsl_context);
        self->changed = true;
    }
    state->inner[arm]->is_apart = state->context->is_apart || !state->waits;
    return state->inner[arm];
}

static void walk(analysis *self, const cw_step_list *steps, cw_wgsl_context *context,
                 const cw_step *loop);

static void walk_branch(analysis *self, const cw_step *step, const cw_step *loop)
{
    cw_wgsl_step_state *state = &self->wgsl->steps[step->id];
    bool varies =
        step->condition ? self->varies[step->condition->id] : self->flag_varies[step->target->id];
    if (!step->condition) {
        self->wgsl->flag_contexts[step->target->id] = state->context;
    }
    for (uint32_t arm = 0; arm < 2; arm++) {
        walk(self, &step->arms[arm], varies ? part(self, state, arm) : state->context, loop);
    }
}

static void walk_loop(analysis *self, const cw_step *step, const cw_wgsl_context *top)
{
    cw_wgsl_step_state *state = &self->wgsl->steps[step->id];
    uint32_t id = step->target->id;
    /* Threads that do not count must stay out of a loop that they could not end. */
    bool parts =
        self->loop_varies[id] || self->avoids_break[id] || (!state->waits && state->context != top);
    cw_wgsl_context *inner = parts ? part(self, state, 0) : state->context;
    self->wgsl->flag_contexts[id] = inner;
    walk(self, &step->arms[0], inner, step);
}

static void walk(analysis *self, const cw_step_list *steps, cw_wgsl_context *context,
                 const cw_step *loop)
{
    cw_wgsl *wgsl = self->wgsl;
    CW_EACH (each, *steps) {
        const cw_step *step = *each;
        wgsl->steps[step->id].context = context;
        if (step->kind == CW_STEP_BLOCK) {
            wgsl->block_contexts[step->block->id] = context;
            CW_EACH_INSTRUCTION (value, step->block) {
                mark(self, &self->varies[value->id], context->is_apart || may_vary(self, value));
            }
        } else if (step->kind == CW_STEP_IF) {
            walk_branch(self, step, loop);
        } else if (step->kind == CW_STEP_LOOP) {
            walk_loop(self, step, wgsl->steps[0].context);
        } else if (step->kind == CW_STEP_BREAK && loop) {
            mark(self, &self->loop_varies[loop->target->id],
                 context != wgsl->flag_contexts[loop->target->id]);
        }
    }
}

/* What is assigned in one context and read in another varies. */
static void follow_edge(analysis *self, const cw_step *edge)
{
    const cw_wgsl *wgsl = self->wgsl;
    const cw_wgsl_context *context = wgsl->steps[edge->id].context;
    uint32_t id = edge->target->id;
    for (const cw_value *phi = edge->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        mark(self, &self->varies[phi->id], context != wgsl->block_contexts[id]);
    }
    if (cw_sets_flag(wgsl->structure, edge)) {
        mark(self, &self->flag_varies[id], context != wgsl->flag_contexts[id]);
    }
}

static void analyse(analysis *self)
{
    cw_wgsl *wgsl = self->wgsl;
    const cw_step_list *all = &wgsl->structure->all;
    uint32_t count = wgsl->function->blocks.count;
    wgsl->steps = CW_NEW_ARRAY(wgsl->arena, cw_wgsl_step_state, all->count);
    for (uint32_t id = all->count; id-- > 0;) {
        const cw_step *step = all->items[id];
        wgsl->steps[id].waits |= step->kind == CW_STEP_BLOCK && has_wait(step->block);
        if (step->parent) {
            wgsl->steps[step->parent->id].waits |= wgsl->steps[id].waits;
        }
    }
    self->varies = CW_NEW_ARRAY(wgsl->arena, bool, wgsl->function->value_count);
    self->flag_varies = CW_NEW_ARRAY(wgsl->arena, bool, count);
    self->loop_varies = CW_NEW_ARRAY(wgsl->arena, bool, count);
    cw_wgsl_context *top = CW_NEW(wgsl->arena, cw_wgsl_context);
    do {
        self->changed = false;
        walk(self, &wgsl->structure->steps, top, NULL);
        CW_EACH (step, *all) {
            if ((*step)->kind == CW_STEP_EDGE) {
                follow_edge(self, *step);
            }
        }
    } while (self->changed);
}

void cw_wgsl_plan_control(cw_wgsl *wgsl)
{
    uint32_t count = wgsl->function->blocks.count;
    analysis self = {wgsl, .avoids_break = CW_NEW_ARRAY(wgsl->arena, bool, count)};
    wgsl->block_contexts = CW_NEW_ARRAY(wgsl->arena, cw_wgsl_context *, count);
    wgsl->flag_contexts = CW_NEW_ARRAY(wgsl->arena, cw_wgsl_context *, count);
    cw_structure_options options = {.may_return = true, .avoids_break = self.avoids_break};
    CW_EACH (block, wgsl->function->blocks) {
        options.may_return &= !has_wait(*block);
    }
    do {
        wgsl->structure = cw_find_structure(wgsl->arena, wgsl->function, &wgsl->forest, options);
        analyse(&self);
        CW_EACH (step, wgsl->structure->all) {
            if ((*step)->kind == CW_STEP_LOOP && wgsl->steps[(*step)->id].waits) {
                uint32_t id = (*step)->target->id;
                mark(&self, &self.avoids_break[id], self.loop_varies[id]);
            }
        }
    } while (self.changed);
}

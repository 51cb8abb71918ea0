/* Walks the statements as rustc does, so that a declaration has neither too little nor too much. */
#include <string.h>

#include "targets/rust/body.h"

/* Of the variables, by their numbers. */
typedef struct {
    bool is_reached;
    uint64_t *surely_set;
    uint64_t *maybe_set;
} state;

typedef struct {
    cw_rust_body *body;
    uint32_t *numbers; /* by value id; 0 for what is not a variable */
    bool *is_set;      /* by value id */
    size_t words;
} walker;

static state new_state(const walker *self)
{
    uint64_t *sets = CW_NEW_ARRAY(self->body->arena, uint64_t, 2 * self->words);
    return (state){false, sets, sets + self->words};
}

static void merge(const walker *self, state *into, const state *other)
{
    for (size_t i = 0; other->is_reached && i < self->words; i++) {
        into->surely_set[i] =
            other->surely_set[i] & (into->is_reached ? into->surely_set[i] : UINT64_MAX);
        into->maybe_set[i] = other->maybe_set[i] | (into->is_reached ? into->maybe_set[i] : 0);
    }
    into->is_reached |= other->is_reached;
}

static bool is_variable(const walker *self, const cw_value *value)
{
    return self->numbers[value->id] != 0;
}

static void read_value(const walker *self, const state *now, const cw_value *value)
{
    if (is_variable(self, value) && !cw_bitset_has(now->surely_set, self->numbers[value->id])) {
        self->body->variables[value->id].needs_value = true;
    }
}

static void set_value(const walker *self, const state *now, const cw_value *value)
{
    if (is_variable(self, value)) {
        cw_rust_variable *variable = &self->body->variables[value->id];
        variable->is_mutable |= cw_bitset_has(now->maybe_set, self->numbers[value->id]);
        self->is_set[value->id] = true;
        cw_bitset_add(now->surely_set, self->numbers[value->id]);
        cw_bitset_add(now->maybe_set, self->numbers[value->id]);
    }
}

static void forget_value(const walker *self, const state *now, const cw_value *value)
{
    cw_bitset_remove(now->surely_set, self->numbers[value->id]);
    cw_bitset_remove(now->maybe_set, self->numbers[value->id]);
}

static void walk_block(const walker *self, const state *now, const cw_block *block)
{
    const cw_rust_body *body = self->body;
    for (const cw_value *value = cw_after_phis(block); value; value = value->next) {
        bool assigns = value->op == CW_OP_STORE && body->variables[cw_source(value, 0)->id].is_cell;
        for (uint32_t i = assigns; i < value->sources.count; i++) {
            read_value(self, now, cw_source(value, i));
        }
        if (!body->variables[value->id].is_cell) {
            set_value(self, now, assigns ? cw_source(value, 0) : value);
        } else if (body->expressions.forms[value->id] != CW_FORM_VARIABLE) {
            forget_value(self, now, value);
        }
    }
}

static void walk_edge(const walker *self, const state *now, const cw_step *edge)
{
    uint32_t index = cw_predecessor_index(edge->target, edge->block);
    for (const cw_value *phi = edge->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        if (cw_source(phi, index) != phi) {
            read_value(self, now, cw_source(phi, index));
        }
    }
    for (const cw_value *phi = edge->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        if (cw_source(phi, index) != phi) {
            set_value(self, now, phi);
        }
    }
}

static void walk(const walker *self, const cw_step_list *steps, state *now, state *broken,
                 bool is_trial);

/* A trial turn finds what earlier turns may have set. */
static void walk_loop(const walker *self, const cw_step *loop, state *now, bool is_trial)
{
    state broken = new_state(self);
    state trial = new_state(self);
    merge(self, &trial, now);
    walk(self, &loop->arms[0], &trial, &broken, true);
    merge(self, now, &trial);
    if (!is_trial) {
        broken.is_reached = false;
        walk(self, &loop->arms[0], now, &broken, false);
    }
    for (size_t i = 0; is_trial && i < self->words; i++) {
        broken.maybe_set[i] |= now->maybe_set[i];
    }
    *now = broken;
}

static void walk(const walker *self, const cw_step_list *steps, state *now, state *broken,
                 bool is_trial)
{
    CW_EACH (each, *steps) {
        const cw_step *step = *each;
        CW_EACH (variable, self->body->expressions.declarations[step->id].variables) {
            forget_value(self, now, *variable);
        }
        if (step->kind == CW_STEP_BLOCK) {
            walk_block(self, now, step->block);
        } else if (step->kind == CW_STEP_EDGE) {
            walk_edge(self, now, step);
        } else if (step->kind == CW_STEP_LOOP) {
            walk_loop(self, step, now, is_trial);
        } else if (step->kind == CW_STEP_IF) {
            state other = new_state(self);
            merge(self, &other, now);
            walk(self, &step->arms[0], now, broken, is_trial);
            walk(self, &step->arms[1], &other, broken, is_trial);
            merge(self, now, &other);
        } else {
            if (step->kind == CW_STEP_BREAK) {
                merge(self, broken, now);
            }
            now->is_reached = false;
        }
    }
}

/*
 * Goes backwards, with the flags that will be read. A flag is read in the turn of a loop in which
 * it is set, if at all.
 */
static void follow_flags(const cw_rust_body *body, const cw_step_list *steps, uint64_t *read,
                         const uint64_t *after_loop)
{
    size_t words = cw_bitset_words(body->function->blocks.count);
    for (uint32_t i = steps->count; i-- > 0;) {
        const cw_step *step = steps->items[i];
        uint64_t *later = NULL;
        if (step->kind == CW_STEP_IF || step->kind == CW_STEP_LOOP) {
            later = memcpy(CW_NEW_ARRAY(body->arena, uint64_t, words), read, words * sizeof *read);
        }
        if (step->kind == CW_STEP_EDGE && cw_sets_flag(body->structure, step)) {
            body->sets_flag[step->id] = cw_bitset_has(read, step->target->id);
            cw_bitset_remove(read, step->target->id);
        } else if (step->kind == CW_STEP_IF) {
            follow_flags(body, &step->arms[0], read, after_loop);
            follow_flags(body, &step->arms[1], later, after_loop);
            for (size_t k = 0; k < words; k++) {
                read[k] |= later[k];
            }
            if (!step->condition) {
                cw_bitset_add(read, step->target->id);
            }
        } else if (step->kind == CW_STEP_BREAK && after_loop) {
            memcpy(read, after_loop, words * sizeof *read);
        } else if (step->kind == CW_STEP_LOOP || step->kind == CW_STEP_RETURN) {
            memset(read, 0, words * sizeof *read);
            follow_flags(body, &step->arms[0], read, later);
        }
    }
}

void cw_rust_follow_assignments(cw_rust_body *body)
{
    const cw_function *function = body->function;
    walker self = {body, CW_NEW_ARRAY(body->arena, uint32_t, function->value_count),
                   CW_NEW_ARRAY(body->arena, bool, function->value_count), 0};
    uint32_t count = 1;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            bool is_late = body->expressions.forms[value->id] == CW_FORM_VARIABLE;
            self.numbers[value->id] = is_late || body->variables[value->id].is_cell ? count++ : 0;
        }
    }
    self.words = cw_bitset_words(count);
    state start = new_state(&self);
    state nowhere = new_state(&self);
    start.is_reached = true;
    walk(&self, &body->structure->steps, &start, &nowhere, false);
    for (uint32_t id = 0; id < function->value_count; id++) {
        body->variables[id].is_mutable |= body->variables[id].needs_value && self.is_set[id];
    }

    size_t words = cw_bitset_words(function->blocks.count);
    body->sets_flag = CW_NEW_ARRAY(body->arena, bool, body->structure->all.count);
    follow_flags(body, &body->structure->steps, CW_NEW_ARRAY(body->arena, uint64_t, words), NULL);
}

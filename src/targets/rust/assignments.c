/* Walks the statements as rustc does, so that a declaration has neither too little nor too much. */
#include "targets/rust/translator.h"

/* Of the variables, by their numbers. */
typedef struct {
    bool is_reached;
    uint64_t *surely_set;
    uint64_t *maybe_set;
} state;

typedef struct {
    cw_rust *rust;
    uint32_t *numbers; /* by value id */
    size_t words;
} walker;

static state new_state(const walker *self)
{
    uint64_t *sets = CW_NEW_ARRAY(self->rust->arena, uint64_t, 2 * self->words);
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
    return self->rust->expressions.forms[value->id] == CW_FORM_VARIABLE;
}

static void read_value(const walker *self, const state *now, const cw_value *value)
{
    if (is_variable(self, value) && !cw_bitset_has(now->surely_set, self->numbers[value->id])) {
        self->rust->notes[value->id].needs_value = self->rust->notes[value->id].is_mutable = true;
    }
}

static void set_value(const walker *self, const state *now, const cw_value *value)
{
    if (is_variable(self, value)) {
        self->rust->notes[value->id].is_mutable |=
            cw_bitset_has(now->maybe_set, self->numbers[value->id]);
        cw_bitset_add(now->surely_set, self->numbers[value->id]);
        cw_bitset_add(now->maybe_set, self->numbers[value->id]);
    }
}

static void walk_block(const walker *self, const state *now, const cw_block *block)
{
    for (const cw_value *value = cw_after_phis(block); value; value = value->next) {
        CW_EACH (source, value->sources) {
            read_value(self, now, *source);
        }
        set_value(self, now, value);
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
        CW_EACH (variable, self->rust->expressions.declarations[step->id].variables) {
            cw_bitset_remove(now->surely_set, self->numbers[(*variable)->id]);
            cw_bitset_remove(now->maybe_set, self->numbers[(*variable)->id]);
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

void cw_rust_follow_assignments(cw_rust *self)
{
    walker own = {self, CW_NEW_ARRAY(self->arena, uint32_t, self->function->value_count), 0};
    uint32_t count = 0;
    for (uint32_t id = 0; id < self->function->value_count; id++) {
        own.numbers[id] = self->expressions.forms[id] == CW_FORM_VARIABLE ? count++ : 0;
    }
    own.words = cw_bitset_words(count);
    state start = new_state(&own);
    state nowhere = new_state(&own);
    start.is_reached = true;
    walk(&own, &self->structure->steps, &start, &nowhere, false);
}

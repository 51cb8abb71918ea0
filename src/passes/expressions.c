#include "passes/expressions.h"

enum { MAX_OPERATIONS = 5 }; /* in one expression */

typedef struct {
    uint32_t count;
    const cw_instruction *user; /* the last */
    const cw_block *block;      /* where that one reads it */
    const cw_step *scope;       /* holds all the uses */
    uint32_t effects;           /* how many come before it is evaluated */
    const cw_instruction *root; /* of the expression that it is in */
    uint32_t size;              /* of the expression that it is the root of */
} usage;

typedef struct {
    cw_expression_rules rules;
    usage *usages;
    cw_form *forms;
} planner;

static void remove_copies(cw_function *function, const cw_structure *structure)
{
    for (uint32_t id = 1; id < structure->all.count; id++) {
        const cw_step *edge = structure->all.items[id - 1];
        const cw_step *next = structure->all.items[id];
        if (edge->kind == CW_STEP_EDGE && next->kind == CW_STEP_BLOCK &&
            next->siblings == edge->siblings && next->block == edge->target &&
            next->block->predecessors.count == 1) {
            while (next->block->first->op == CW_OP_PHI) {
                cw_replace(next->block->first, cw_source(next->block->first, 0));
            }
        }
    }
    cw_apply_replacements(function);
}

static void note_use(const planner *self, const cw_step *step, const cw_instruction *user,
                     uint32_t index)
{
    usage *use = &self->usages[cw_source(user, index)->id];
    use->count += self->rules.repeats(self->rules.context, user, index) ? 2 : 1;
    use->user = user;
    use->block = step->block;
    use->scope = cw_common_step(use->scope, step);
}

static void note_step(const planner *self, const cw_step *step)
{
    if (step->kind == CW_STEP_EDGE) {
        uint32_t index = cw_predecessor_index(step->target, step->block);
        for (const cw_value *phi = step->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
            note_use(self, step, phi, index);
            self->usages[phi->id].scope = cw_common_step(self->usages[phi->id].scope, step);
        }
    } else if (step->kind == CW_STEP_BLOCK) {
        for (const cw_value *user = cw_after_phis(step->block); user; user = user->next) {
            for (uint32_t i = 0; i < user->sources.count; i++) {
                note_use(self, step, user, i);
            }
        }
    }
}

/* Where in its own block the value's one use is, or NULL if it may not move there. */
static const cw_instruction *site_of(const planner *self, const cw_value *value)
{
    const usage *use = &self->usages[value->id];
    if (use->count != 1 || use->block != value->block || cw_has_effect(value) ||
        self->rules.is_named[value->id]) {
        return NULL;
    }
    if (use->user->op != CW_OP_PHI) {
        return use->user;
    }
    /* The phis of a header take their values all at once, and may be each other's sources. */
    bool is_plain_jump =
        value->block->last->op == CW_OP_JUMP && use->user->block->id > value->block->id;
    return is_plain_jump ? value->block->last : NULL;
}

static bool joins_expression(const planner *self, const cw_value *value)
{
    const cw_instruction *site = site_of(self, value);
    if (!site) {
        return false;
    }
    usage *own = &self->usages[value->id];
    const cw_instruction *root = self->usages[site->id].root;
    usage *whole = &self->usages[root->id];
    if (whole->size == MAX_OPERATIONS ||
        (!cw_op_is(value->op, CW_PURE) && whole->effects != own->effects)) {
        return false;
    }
    whole->size++;
    own->root = root;
    return true;
}

static void choose_forms(const planner *self, const cw_step *step)
{
    uint32_t effects = 0;
    CW_EACH_INSTRUCTION (value, step->block) {
        self->usages[value->id].effects = effects;
        self->usages[value->id].root = value;
        effects += cw_has_effect(value);
    }
    for (const cw_value *value = step->block->last; value; value = value->previous) {
        usage *use = &self->usages[value->id];
        cw_form *form = &self->forms[value->id];
        if (value->op == CW_OP_PHI) {
            *form = CW_FORM_VARIABLE;
        } else if (self->rules.is_atom(self->rules.context, value) ||
                   joins_expression(self, value)) {
            *form = CW_FORM_INLINE;
        } else if (use->count == 0) {
            *form = CW_FORM_UNUSED;
        } else {
            use->scope = cw_common_step(use->scope, step);
            *form = use->scope == step ? CW_FORM_CONSTANT : CW_FORM_VARIABLE;
        }
    }
}

/* A loop's own flag is new in each turn. */
static const cw_step *flag_user(const cw_structure *structure, const cw_step *step)
{
    switch (step->kind) {
    case CW_STEP_EDGE: return cw_sets_flag(structure, step) ? step : NULL;
    case CW_STEP_IF: return step->condition ? NULL : step;
    case CW_STEP_LOOP: return structure->has_flag[step->target->id] ? step->arms[0].items[0] : NULL;
    default: return NULL;
    }
}

cw_expressions cw_plan_expressions(cw_arena *arena, cw_function *function,
                                   const cw_structure *structure, cw_expression_rules rules)
{
    remove_copies(function, structure);
    planner self = {rules, CW_NEW_ARRAY(arena, usage, function->value_count),
                    CW_NEW_ARRAY(arena, cw_form, function->value_count)};
    const cw_step **flag_scopes = CW_NEW_ARRAY(arena, const cw_step *, function->blocks.count);
    CW_EACH (step, structure->all) {
        note_step(&self, *step);
        const cw_step *user = flag_user(structure, *step);
        if (user) {
            const cw_step **scope = &flag_scopes[(*step)->target->id];
            *scope = cw_common_step(*scope, user);
        }
    }
    CW_EACH (step, structure->all) {
        if ((*step)->kind == CW_STEP_BLOCK) {
            choose_forms(&self, *step);
        }
    }
    cw_declarations *declarations = CW_NEW_ARRAY(arena, cw_declarations, structure->all.count);
    CW_EACH (block, function->blocks) {
        if (flag_scopes[(*block)->id]) {
            CW_PUSH(arena, declarations[flag_scopes[(*block)->id]->id].flags, *block);
        }
        CW_EACH_INSTRUCTION (value, *block) {
            if (self.forms[value->id] == CW_FORM_VARIABLE) {
                CW_PUSH(arena, declarations[self.usages[value->id].scope->id].variables, value);
            }
        }
    }
    return (cw_expressions){self.forms, declarations};
}

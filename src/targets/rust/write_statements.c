/* A kernel's body. */
#include "targets/rust/translator.h"

#define TEXT(...) CW_RUST_TEXT(self->rust, __VA_ARGS__)

typedef struct {
    cw_rust *rust;
    cw_text *out;
    uint32_t depth;
} writer;

static void put_line(const writer *self, const char *text)
{
    cw_text_format(self->out, "%*s%s\n", (int)(4 * self->depth), "", text);
}

static void write_block(const writer *self, const cw_block *block)
{
    cw_rust *rust = self->rust;
    for (const cw_value *value = cw_after_phis(block); value->next; value = value->next) {
        cw_form form = rust->expressions.forms[value->id];
        if (form == CW_FORM_INLINE) {
            continue;
        }
        const char *text = cw_rust_define(rust, value);
        put_line(self, form == CW_FORM_UNUSED
                           ? TEXT("%s%s;", cw_has_effect(value) ? "" : "_ = ", text)
                           : TEXT("%s%s = %s;", form == CW_FORM_CONSTANT ? "let " : "",
                                  cw_rust_name_of(rust, value), text));
    }
}

/* The phis take their values all at once. */
static void write_edge(const writer *self, const cw_step *edge)
{
    cw_rust *rust = self->rust;
    uint32_t index = cw_predecessor_index(edge->target, edge->block);
    CW_ARRAY(const char *) moves = {0};
    for (const cw_value *phi = edge->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        const cw_value *source = cw_source(phi, index);
        if (source == phi) {
            continue;
        }
        const char *text = cw_rust_use(rust, source);
        if (source->op == CW_OP_PHI && source->block == edge->target) {
            put_line(self, TEXT("let v%u = %s;", ++rust->name_count, text));
            text = TEXT("v%u", rust->name_count);
        }
        CW_PUSH(rust->arena, moves, TEXT("%s = %s;", cw_rust_name_of(rust, phi), text));
    }
    CW_EACH (move, moves) {
        put_line(self, *move);
    }
    if (cw_sets_flag(rust->structure, edge)) {
        put_line(self, TEXT("go%u = true;", edge->target->id));
    }
}

static void write_steps(const writer *self, const cw_step_list *steps);

/* The steps as text of their own, one level further in. */
static const char *write_nested(const writer *self, const cw_step_list *steps)
{
    cw_text text = {.arena = self->rust->arena};
    write_steps(&(writer){self->rust, &text, self->depth + 1}, steps);
    return cw_text_string(&text);
}

static const char *condition_of(const writer *self, const cw_step *step, bool is_negated)
{
    if (!step->condition) {
        return TEXT("%sgo%u", is_negated ? "!" : "", step->target->id);
    }
    return (is_negated == step->is_negated ? cw_rust_use : cw_rust_negate)(self->rust,
                                                                           step->condition);
}

/* An `if` with nothing in it stays, since its condition may be a value's only use. */
static void write_if(const writer *self, const cw_step *step)
{
    const char *first = write_nested(self, &step->arms[0]);
    const char *second = write_nested(self, &step->arms[1]);
    put_line(self, TEXT("if %s {", condition_of(self, step, !*first)));
    cw_text_format(self->out, "%s", first);
    if (*first && *second) {
        put_line(self, "} else {");
    }
    cw_text_format(self->out, "%s", second);
    put_line(self, "}");
}

static void declare(const writer *self, const cw_value *variable)
{
    const cw_rust_note *note = &self->rust->notes[variable->id];
    const char *zero = variable->type == CW_I1            ? "false"
                       : cw_type_is_float(variable->type) ? "0.0"
                                                          : "0";
    put_line(self, TEXT("let %s%s: %s%s;", note->is_mutable ? "mut " : "",
                        cw_rust_name_of(self->rust, variable), cw_rust_type_name(variable->type),
                        note->needs_value ? TEXT(" = %s", zero) : ""));
}

static void write_steps(const writer *self, const cw_step_list *steps)
{
    CW_EACH (each, *steps) {
        const cw_step *step = *each;
        const cw_declarations *declarations = &self->rust->expressions.declarations[step->id];
        CW_EACH (variable, declarations->variables) {
            declare(self, *variable);
        }
        CW_EACH (block, declarations->flags) {
            put_line(self, TEXT("let mut go%u = false;", (*block)->id));
        }
        switch (step->kind) {
        case CW_STEP_BLOCK: write_block(self, step->block); break;
        case CW_STEP_EDGE: write_edge(self, step); break;
        case CW_STEP_IF: write_if(self, step); break;
        case CW_STEP_BREAK: put_line(self, "break;"); break;
        case CW_STEP_RETURN: put_line(self, "return;"); break;
        case CW_STEP_LOOP:
            put_line(self, "loop {");
            cw_text_format(self->out, "%s", write_nested(self, &step->arms[0]));
            put_line(self, "}");
            break;
        }
    }
}

static bool is_atom(const void *rust, const cw_value *value)
{
    return cw_rust_is_atom(rust, value);
}

/*
 * An atomic operation's closure runs again and again, an index must not borrow the pointer that it
 * assigns through, and one `unsafe` must not hold another.
 */
static bool repeats(const void *context, const cw_instruction *user, uint32_t index)
{
    const cw_rust *rust = context;
    cw_rust_route route = rust->notes[user->id].route;
    bool is_place = cw_is_access(user) && index == 0;
    return user->op == CW_OP_ATOMIC || user->op == CW_OP_IN_SPACE ||
           (is_place &&
            (route == CW_RUST_RAW || (route == CW_RUST_INDEX && user->op == CW_OP_STORE)));
}

void cw_rust_write_body(cw_rust *self, cw_text *out)
{
    cw_expression_rules rules = {
        is_atom, repeats, CW_NEW_ARRAY(self->arena, bool, self->function->value_count), self};
    self->expressions = cw_plan_expressions(self->arena, self->function, self->structure, rules);
    cw_rust_follow_assignments(self);
    write_steps(&(writer){self, out, 1}, &self->structure->steps);
}

/* Control flow. */
#include <string.h>

#include "targets/rust/body.h"

#define TEXT(...) cw_arena_format(self->body->arena, __VA_ARGS__)

typedef struct {
    cw_rust_body *body;
    cw_text *out;
    uint32_t depth;
} writer;

const char *cw_rust_name_of(cw_rust_body *body, const cw_value *value)
{
    cw_rust_variable *variable = &body->variables[value->id];
    if (!variable->name) {
        variable->name = cw_arena_format(body->arena, "v%u", ++body->name_count);
    }
    return variable->name;
}

/* Shapes */

static bool declares(const cw_rust_body *body, const cw_step *step)
{
    const cw_declarations *declarations = &body->expressions.declarations[step->id];
    return declarations->variables.count || declarations->flags.count;
}

static bool is_silent(const cw_rust_body *body, const cw_step *step)
{
    if (step->kind == CW_STEP_EDGE) {
        return step->target->first->op != CW_OP_PHI && !body->sets_flag[step->id];
    }
    const cw_value *value = step->kind == CW_STEP_BLOCK ? cw_after_phis(step->block) : NULL;
    while (value && value->next && body->expressions.forms[value->id] == CW_FORM_INLINE) {
        value = value->next;
    }
    return value && !value->next;
}

/* The one step that says anything, if it is of that kind. */
static const cw_step *find_only(const cw_rust_body *body, const cw_step_list *steps,
                                cw_step_kind kind)
{
    const cw_step *found = NULL;
    CW_EACH (step, *steps) {
        if (declares(body, *step) || (found && !is_silent(body, *step))) {
            return NULL;
        }
        found = is_silent(body, *step) ? found : *step;
    }
    return found && found->kind == kind ? found : NULL;
}

const cw_step *cw_rust_test_of(const cw_rust_body *body, const cw_step *loop)
{
    const cw_step_list *steps = &loop->arms[0];
    const cw_step *test = steps->items[1];
    bool fits = is_silent(body, steps->items[0]) && test->kind == CW_STEP_IF &&
                !test->arms[1].count && find_only(body, &test->arms[0], CW_STEP_BREAK);
    return fits ? test : NULL;
}

/* Text */

static void put_lines(const writer *self, const char *text)
{
    while (text && *text) {
        int length = (int)strcspn(text, "\n");
        cw_text_format(self->out, "%*s%.*s\n", (int)(4 * self->depth), "", length, text);
        text += length + (text[length] != '\0');
    }
}

static void write_block(const writer *self, const cw_block *block)
{
    const cw_rust_body *body = self->body;
    for (const cw_value *value = cw_after_phis(block); value->next; value = value->next) {
        if (body->expressions.forms[value->id] != CW_FORM_INLINE) {
            put_lines(self, body->style->statement(body->context, value));
        }
    }
}

/* The phis take their values all at once. */
static void write_edge(const writer *self, const cw_step *edge)
{
    cw_rust_body *body = self->body;
    uint32_t index = cw_predecessor_index(edge->target, edge->block);
    cw_text moves = {.arena = body->arena};
    for (const cw_value *phi = edge->target->first; phi->op == CW_OP_PHI; phi = phi->next) {
        const cw_value *source = cw_source(phi, index);
        if (source == phi) {
            continue;
        }
        const char *text = body->style->assigned(body->context, phi, source);
        if (source->op == CW_OP_PHI && source->block == edge->target) {
            put_lines(self, TEXT("let v%u = %s;", ++body->name_count, text));
            text = TEXT("v%u", body->name_count);
        }
        cw_text_format(&moves, "%s = %s;\n", cw_rust_name_of(body, phi), text);
    }
    put_lines(self, moves.data);
    if (body->sets_flag[edge->id]) {
        put_lines(self, TEXT("go%u = true;", edge->target->id));
    }
}

static void write_steps(const writer *self, const cw_step_list *steps, const cw_step *omitted);

/* The steps as text of their own, one level further in. */
static const char *write_nested(const writer *self, const cw_step_list *steps,
                                const cw_step *omitted)
{
    cw_text text = {.arena = self->body->arena};
    write_steps(&(writer){self->body, &text, self->depth + 1}, steps, omitted);
    return cw_text_string(&text);
}

static const char *condition_of(const writer *self, const cw_step *step, bool is_negated)
{
    const cw_rust_body *body = self->body;
    return step->condition ? body->style->condition(body->context, step->condition,
                                                    is_negated != step->is_negated)
                           : TEXT("%sgo%u", is_negated ? "!" : "", step->target->id);
}

/* An `if` with nothing in it stays, since its condition may be a value's only use. */
static void write_if(const writer *self, const cw_step *step, const char *lead)
{
    const char *first = write_nested(self, &step->arms[0], NULL);
    const cw_step *next = *first ? find_only(self->body, &step->arms[1], CW_STEP_IF) : NULL;
    const char *second = next ? "" : write_nested(self, &step->arms[1], NULL);
    put_lines(self, TEXT("%sif %s {", lead, condition_of(self, step, !*first)));
    cw_text_format(self->out, "%s", first);
    if (next) {
        write_if(self, next, "} else ");
        return;
    }
    put_lines(self, *first && *second ? "} else {" : NULL);
    cw_text_format(self->out, "%s", second);
    put_lines(self, "}");
}

static void write_loop(const writer *self, const cw_step *loop)
{
    const cw_rust_body *body = self->body;
    const cw_step *test = cw_rust_test_of(body, loop);
    const char *heading =
        test && body->style->heading ? body->style->heading(body->context, loop) : NULL;
    put_lines(self, heading ? TEXT("%s {", heading)
                    : test  ? TEXT("while %s {", condition_of(self, test, true))
                            : "loop {");
    cw_text_format(self->out, "%s", write_nested(self, &loop->arms[0], test));
    put_lines(self, "}");
}

static void write_steps(const writer *self, const cw_step_list *steps, const cw_step *omitted)
{
    const cw_rust_body *body = self->body;
    CW_EACH (each, *steps) {
        const cw_step *step = *each;
        const cw_declarations *declarations = &body->expressions.declarations[step->id];
        CW_EACH (variable, declarations->variables) {
            put_lines(self, body->style->declaration(body->context, *variable));
        }
        CW_EACH (block, declarations->flags) {
            put_lines(self, TEXT("let mut go%u = false;", (*block)->id));
        }
        if (step == omitted) {
            continue;
        }
        switch (step->kind) {
        case CW_STEP_BLOCK: write_block(self, step->block); break;
        case CW_STEP_EDGE: write_edge(self, step); break;
        case CW_STEP_IF: write_if(self, step, ""); break;
        case CW_STEP_LOOP: write_loop(self, step); break;
        case CW_STEP_BREAK: put_lines(self, "break;"); break;
        case CW_STEP_RETURN: put_lines(self, body->has_result ? NULL : "return;"); break;
        }
    }
}

void cw_rust_write_statements(cw_rust_body *body, cw_text *out)
{
    write_steps(&(writer){body, out, 1}, &body->structure->steps, NULL);
}

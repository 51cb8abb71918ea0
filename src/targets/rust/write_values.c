/* The statements that give the values of PTX their names. */
#include "targets/rust/translator.h"

#define TEXT(...) CW_RUST_TEXT(self, __VA_ARGS__)

static const char *write_statement(void *context, const cw_value *value)
{
    cw_rust *self = context;
    cw_form form = self->body.expressions.forms[value->id];
    const char *text = cw_rust_define(self, value);
    return form == CW_FORM_UNUSED ? TEXT("%s%s;", cw_has_effect(value) ? "" : "_ = ", text)
                                  : TEXT("%s%s = %s;", form == CW_FORM_CONSTANT ? "let " : "",
                                         cw_rust_name_of(&self->body, value), text);
}

static const char *declare(void *context, const cw_value *value)
{
    cw_rust *self = context;
    const cw_rust_variable *variable = &self->body.variables[value->id];
    const char *zero = value->type == CW_I1 ? "false" : cw_type_is_float(value->type) ? "0.0" : "0";
    return TEXT("let %s%s: %s%s;", variable->is_mutable ? "mut " : "",
                cw_rust_name_of(&self->body, value), cw_rust_type_name(value->type),
                variable->needs_value ? TEXT(" = %s", zero) : "");
}

static const char *write_assigned(void *context, const cw_value *target, const cw_value *source)
{
    (void)target;
    return cw_rust_use(context, source);
}

static const char *write_condition(void *context, const cw_value *value, bool is_negated)
{
    return (is_negated ? cw_rust_negate : cw_rust_use)(context, value);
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
    static const cw_rust_style style = {write_statement, declare, write_assigned, write_condition,
                                        NULL};
    cw_function *function = self->function;
    cw_rust_body *body = &self->body;
    cw_expression_rules rules = {is_atom, repeats,
                                 CW_NEW_ARRAY(self->arena, bool, function->value_count), self};
    *body = (cw_rust_body){self->arena, &style, self, .function = function};
    body->variables = CW_NEW_ARRAY(self->arena, cw_rust_variable, function->value_count);
    body->structure = cw_find_structure(self->arena, function, &self->forest,
                                        (cw_structure_options){.may_return = true});
    body->expressions = cw_plan_expressions(self->arena, function, body->structure, rules);
    cw_rust_follow_assignments(body);
    cw_rust_write_statements(body, out);
}

/* Which variables lie on a path from an input to an output. The order of statements is ignored. */
#include "python/passes.h"

static bool is_varied(const cw_py_expression *expression)
{
    if (cw_py_has_variable(expression)) {
        return expression->variable->is_varied;
    }
    bool varies = cw_py_is_atomic(expression) && cw_py_is_real(expression->type);
    for (unsigned i = 0; i < expression->count && !varies; i++) {
        varies = cw_py_passes_gradient(expression, i) && is_varied(expression->operands[i]);
    }
    return varies;
}

/* These three tell whether they have marked anything new. */
static bool spread_variation(cw_py_block block)
{
    bool grew = false;
    CW_PY_EACH (statement, block) {
        cw_py_variable *changed = cw_py_changed(statement);
        if (changed && !changed->is_varied && statement->value && is_varied(statement->value)) {
            changed->is_varied = grew = true;
        }
        grew |= spread_variation(statement->body);
        grew |= spread_variation(statement->otherwise);
    }
    return grew;
}

static bool mark_useful(const cw_py_expression *expression)
{
    bool grew = false;
    if (cw_py_has_variable(expression)) {
        grew = !expression->variable->is_useful;
        expression->variable->is_useful = true;
        return grew;
    }
    for (unsigned i = 0; i < expression->count; i++) {
        grew |= cw_py_passes_gradient(expression, i) && mark_useful(expression->operands[i]);
    }
    return grew;
}

static bool spread_use(cw_py_block block)
{
    bool grew = false;
    for (const cw_py_statement *statement = block.last; statement;
         statement = statement->previous) {
        const cw_py_variable *changed = cw_py_changed(statement);
        const cw_py_expression *value = statement->value;
        if (cw_py_is_atomic(value)) {
            grew |= mark_useful(value->operands[1]);
        } else if (value && (statement->kind == CW_PY_RETURN || (changed && changed->is_useful))) {
            grew |= mark_useful(value);
        }
        grew |= spread_use(statement->body);
        grew |= spread_use(statement->otherwise);
    }
    return grew;
}

void cw_py_find_activity(cw_py_routine *routine)
{
    CW_EACH (each, routine->parameters) {
        cw_py_variable *parameter = *each;
        parameter->is_varied = parameter->is_useful =
            cw_py_is_real(parameter->type) && (parameter->type.dimensions || !routine->is_kernel);
    }
    while (spread_variation(routine->straight_body)) {
    }
    while (spread_use(routine->straight_body)) {
    }
}

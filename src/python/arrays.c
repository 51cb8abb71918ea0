/* How a routine uses its arrays, which decides what is const and what must be atomic. */
#include "python/passes.h"

static bool is_own_element(const cw_py_routine *routine, const cw_py_expression *element)
{
    bool is_own = routine->is_kernel && element->count == routine->dimensions;
    for (unsigned i = 0; i < element->count && is_own; i++) {
        const cw_py_expression *index = element->operands[i];
        is_own = index->kind == CW_PY_THREAD
                     ? index->axis == i
                     : index->kind == CW_PY_VARIABLE && index->variable == routine->indices[i];
    }
    return is_own;
}

static void survey(cw_py_routine *routine, const cw_py_expression *expression, bool is_read)
{
    if (cw_py_has_variable(expression) && expression->variable->type.dimensions) {
        expression->variable->is_read |= is_read;
        expression->variable->is_shared |= !is_own_element(routine, expression);
    }
    if (cw_py_is_atomic(expression)) {
        cw_py_variable *array = expression->operands[0]->variable;
        bool is_extremum = cw_py_is_extremum(expression);
        array->is_extremum |= is_extremum;
        array->is_stored |= !is_extremum;
        routine->has_extremum |= is_extremum && cw_py_is_real(array->type);
    }
    for (unsigned i = 0; i < expression->count; i++) {
        bool is_target =
            cw_py_is_atomic(expression) || (expression->kind == CW_PY_COMPONENT && !is_read);
        survey(routine, expression->operands[i], i > 0 || !is_target);
    }
}

static void survey_block(cw_py_routine *routine, cw_py_block block)
{
    CW_PY_EACH (statement, block) {
        const cw_py_expression *parts[] = CW_PY_PARTS(statement);
        for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
            if (parts[i]) {
                survey(routine, parts[i], i > 0);
            }
        }
        if (statement->target) {
            cw_py_root(statement->target)->is_stored = true;
        }
        survey_block(routine, statement->body);
        survey_block(routine, statement->otherwise);
    }
}

void cw_py_survey_arrays(cw_py_routine *routine)
{
    survey_block(routine, routine->body);
}

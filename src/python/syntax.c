#include "python/syntax.h"

cw_py_type cw_py_component_type(cw_py_type type)
{
    return (cw_py_type){type.scalar, type.rank - 1, type.rank == 2 ? type.size : 0, 0};
}

const char *cw_py_type_name(cw_arena *arena, cw_py_type type)
{
    static const char *const scalars[] = {"None", "bool", "int32", "float32", "float64"};
    static const char *const composites[2][CW_PY_MAX_SIZE - 1][2] = {
        {{"vec2", "vec2d"}, {"vec3", "vec3d"}, {"vec4", "vec4d"}},
        {{"mat22", "mat22d"}, {"mat33", "mat33d"}, {"mat44", "mat44d"}},
    };
    const char *name = type.rank
                           ? composites[type.rank - 1][type.size - 2][type.scalar == CW_PY_DOUBLE]
                           : scalars[type.scalar];
    return type.dimensions ? cw_arena_format(arena, "array%ud(dtype=%s)", type.dimensions, name)
                           : name;
}

cw_py_variable *cw_py_new_variable(cw_arena *arena, cw_py_routine *routine, const char *name,
                                   cw_py_type type)
{
    cw_py_variable *variable = CW_NEW(arena, cw_py_variable);
    variable->name = name;
    variable->type = type;
    variable->id = routine->variable_count++;
    variable->original = variable;
    return variable;
}

cw_py_expression *cw_py_node(cw_arena *arena, cw_py_expression_kind kind, cw_py_type type,
                             unsigned count, cw_py_expression *const *operands)
{
    cw_py_expression *node =
        cw_arena_allocate(arena, 1, sizeof *node + count * sizeof(cw_py_expression *));
    node->kind = kind;
    node->type = type;
    node->count = (uint8_t)count;
    uint64_t weight = 1;
    for (unsigned i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        node->depth = CW_MAX(node->depth, operands[i]->depth + 1);
        node->is_gradient |= operands[i]->is_gradient;
        weight += operands[i]->weight;
    }
    node->weight = (uint32_t)CW_MIN(weight, UINT32_MAX);
    return node;
}

cw_py_expression *cw_py_rebuild(cw_arena *arena, const cw_py_expression *model,
                                cw_py_expression *const *operands)
{
    cw_py_expression *node = cw_py_node(arena, model->kind, model->type, model->count, operands);
    node->line = model->line;
    node->column = model->column;
    node->axis = model->axis;
    /* These two span the union. */
    memcpy(&node->number, &model->number, sizeof node->number);
    node->digits = model->digits;
    return node;
}

cw_py_expression *cw_py_literal(cw_arena *arena, cw_py_type type, double number)
{
    cw_py_expression *node = cw_py_node(arena, CW_PY_LITERAL, type, 0, NULL);
    node->number = number;
    return node;
}

cw_py_expression *cw_py_reference(cw_arena *arena, cw_py_variable *variable)
{
    cw_py_expression *node = cw_py_node(arena, CW_PY_VARIABLE, variable->type, 0, NULL);
    node->variable = variable;
    return node;
}

cw_py_expression *cw_py_element(cw_arena *arena, cw_py_variable *array,
                                cw_py_expression *const *indices)
{
    cw_py_type type = array->type;
    type.dimensions = 0;
    cw_py_expression *node =
        cw_py_node(arena, CW_PY_ELEMENT, type, array->type.dimensions, indices);
    node->variable = array;
    return node;
}

cw_py_expression *cw_py_component(cw_arena *arena, cw_py_expression *whole, cw_py_expression *index)
{
    return cw_py_node(arena, CW_PY_COMPONENT, cw_py_component_type(whole->type), 2,
                      (cw_py_expression *[]){whole, index});
}

cw_py_statement *cw_py_insert(cw_arena *arena, cw_py_block *block, cw_py_statement *next,
                              const cw_py_statement *model)
{
    cw_py_statement *statement = CW_NEW(arena, cw_py_statement);
    *statement = *model;
    statement->live = NULL;
    statement->next = next;
    statement->previous = next ? next->previous : block->last;
    *(statement->previous ? &statement->previous->next : &block->first) = statement;
    *(next ? &next->previous : &block->last) = statement;
    return statement;
}

void cw_py_remove(cw_py_block *block, cw_py_statement *statement)
{
    *(statement->previous ? &statement->previous->next : &block->first) = statement->next;
    *(statement->next ? &statement->next->previous : &block->last) = statement->previous;
}

cw_py_variable *cw_py_root(const cw_py_expression *place)
{
    while (place->kind == CW_PY_COMPONENT) {
        place = place->operands[0];
    }
    return cw_py_has_variable(place) ? place->variable : NULL;
}

bool cw_py_mentions(const cw_py_expression *expression, const cw_py_variable *variable)
{
    bool found = cw_py_has_variable(expression) && expression->variable == variable;
    for (unsigned i = 0; i < expression->count && !found; i++) {
        found = cw_py_mentions(expression->operands[i], variable);
    }
    return found;
}

bool cw_py_contains(cw_py_block block, cw_py_statement_kind kind, bool in_loops)
{
    CW_PY_EACH (statement, block) {
        if (statement->kind == kind || ((in_loops || !cw_py_is_loop(statement)) &&
                                        (cw_py_contains(statement->body, kind, in_loops) ||
                                         cw_py_contains(statement->otherwise, kind, in_loops)))) {
            return true;
        }
    }
    return false;
}

cw_py_variable *cw_py_changed(const cw_py_statement *statement)
{
    return statement->kind == CW_PY_DECLARE ? statement->variable
           : statement->target              ? cw_py_root(statement->target)
                                            : NULL;
}

bool cw_py_always_jumps(cw_py_block block)
{
    CW_PY_EACH (statement, block) {
        if (statement->kind >= CW_PY_BREAK ||
            (statement->kind == CW_PY_IF && cw_py_always_jumps(statement->body) &&
             cw_py_always_jumps(statement->otherwise))) {
            return true;
        }
    }
    return false;
}

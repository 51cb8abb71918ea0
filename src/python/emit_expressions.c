/* Types and expressions in C++. */
#include <ctype.h>
#include <float.h>
#include <math.h>

#include "python/emitter.h"

/* The operators on bits have one level, as each gets brackets among the others. */
typedef enum { CHOICE, OR, AND, BITS, COMPARISON, SUM, PRODUCT, PREFIX, PRIMARY } precedence;

static void add(const cw_py_emitter *self, const char *text)
{
    cw_text_add(self->out, text);
}

void cw_py_emit_type(cw_py_emitter *self, cw_py_type type)
{
    static const char *const scalars[] = {"void", "bool", "int", "float", "double"};
    if (!type.rank) {
        add(self, scalars[type.scalar]);
        return;
    }
    type.dimensions = 0;
    self->uses_composite[type.rank - 1][type.size][type.scalar == CW_PY_DOUBLE] = true;
    self->needs[type.rank == 1 ? CW_PY_KEY_VEC : CW_PY_KEY_MAT] = true;
    self->needs[CW_PY_KEY_ALIASES] = true;
    add(self, cw_py_type_name(self->arena, type));
}

static bool is_unfused_product(const cw_py_emitter *self, const cw_py_expression *expression)
{
    return self->is_unfused && cw_py_is_op(expression, CW_PY_OP_MULTIPLY) &&
           cw_py_is_real(expression->type);
}

static precedence precedence_of(const cw_py_emitter *self, const cw_py_expression *expression)
{
    if (expression->kind != CW_PY_BUILTIN) {
        return expression->kind == CW_PY_CHOICE                                   ? CHOICE
               : expression->kind == CW_PY_LITERAL && signbit(expression->number) ? PREFIX
                                                                                  : PRIMARY;
    }
    const char *code = expression->builtin->code;
    if (isalpha(code[0]) || is_unfused_product(self, expression)) {
        return PRIMARY;
    }
    if (expression->count == 1) {
        return PREFIX;
    }
    if (expression->type.scalar == CW_PY_BOOL) {
        return code[0] == '|' ? OR : code[0] == '&' ? AND : COMPARISON;
    }
    return strchr("+-", code[0]) ? SUM : strchr("*/%", code[0]) ? PRODUCT : BITS;
}

static void emit_at_least(cw_py_emitter *self, const cw_py_expression *expression, precedence floor)
{
    bool has_brackets = precedence_of(self, expression) < floor;
    add(self, has_brackets ? "(" : "");
    cw_py_emit_expression(self, expression);
    add(self, has_brackets ? ")" : "");
}

static void emit_real(const cw_py_emitter *self, const cw_py_expression *literal)
{
    bool is_single = literal->type.scalar == CW_PY_FLOAT;
    double size = fabs(literal->number);
    add(self, signbit(literal->number) ? "-" : "");
    if (!(size <= (is_single ? FLT_MAX : DBL_MAX))) {
        cw_text_format(self->out, is_single ? "%s" : "double(%s)",
                       isnan(size) ? "NAN" : "INFINITY");
        return;
    }
    if (literal->digits && size >= FLT_MIN) {
        add(self, literal->digits);
    } else if (size < 1e9 && size == floor(size)) {
        cw_text_add_integer(self->out, (int64_t)size);
        add(self, ".0");
    } else {
        const char *digits =
            cw_shortest_decimal(self->arena, is_single ? (float)size : size, is_single);
        add(self, digits);
        add(self, strpbrk(digits, ".e") ? "" : ".0");
    }
    add(self, is_single ? "f" : "");
}

/* A vector or a matrix as a literal is always zero. */
static void emit_literal(cw_py_emitter *self, const cw_py_expression *literal)
{
    if (literal->type.rank) {
        cw_py_emit_type(self, literal->type);
        add(self, "{}");
    } else if (literal->type.scalar == CW_PY_BOOL) {
        add(self, literal->number != 0 ? "true" : "false");
    } else if (literal->type.scalar == CW_PY_INT) {
        cw_text_add_integer(self->out, (int64_t)literal->number);
    } else {
        emit_real(self, literal);
    }
}

static const char *spelling_of(const cw_py_variable *variable)
{
    while (variable->same_as) {
        variable = variable->same_as;
    }
    return variable->spelling;
}

/* Rows lie one after another. */
static void emit_element(cw_py_emitter *self, const cw_py_expression *element)
{
    add(self, spelling_of(element->variable));
    add(self, "[");
    for (unsigned i = 2; i < element->count; i++) {
        add(self, "(");
    }
    emit_at_least(self, element->operands[0], element->count > 1 ? PRODUCT : CHOICE);
    for (unsigned i = 1; i < element->count; i++) {
        add(self, i > 1 ? ") * " : " * ");
        add(self, element->variable->original->extent_spellings[i]);
        add(self, " + ");
        emit_at_least(self, element->operands[i], PRODUCT);
    }
    add(self, "]");
}

static void emit_construction(cw_py_emitter *self, const cw_py_expression *construction)
{
    bool is_matrix = construction->type.rank == 2;
    cw_py_emit_type(self, construction->type);
    add(self, is_matrix ? "{{{" : "{");
    for (unsigned i = 0; i < construction->count; i++) {
        add(self, i == 0 ? "" : i % construction->type.size ? ", " : "}, {");
        cw_py_emit_expression(self, construction->operands[i]);
    }
    add(self, is_matrix ? "}}}" : "}");
}

static void emit_operator(cw_py_emitter *self, const cw_py_expression *expression, precedence own)
{
    const char *code = expression->builtin->code;
    if (own == PREFIX) {
        add(self, code);
        emit_at_least(self, expression->operands[0], PRIMARY);
        return;
    }
    /* Compilers ask for more brackets than the grammar does. */
    precedence right = own == BITS ? PREFIX : own == OR ? BITS : (precedence)(own + 1);
    bool chains =
        own != BITS && own != COMPARISON && precedence_of(self, expression->operands[0]) == own;
    bool compares_bools = own == COMPARISON && expression->operands[0]->type.scalar == CW_PY_BOOL;
    emit_at_least(self, expression->operands[0], compares_bools ? PRIMARY : chains ? own : right);
    add(self, " ");
    add(self, code);
    add(self, " ");
    emit_at_least(self, expression->operands[1], right);
}

static void emit_builtin(cw_py_emitter *self, const cw_py_expression *expression)
{
    self->needs[expression->builtin->op] = true;
    precedence own = precedence_of(self, expression);
    if (own != PRIMARY) {
        emit_operator(self, expression, own);
        return;
    }
    const char *name = is_unfused_product(self, expression) ? "product" : expression->builtin->code;
    const char *bar = strchr(name, '|');
    name = bar && self->device == CW_PY_CPU ? bar + 1 : name;
    size_t length = strcspn(name, "|#");
    cw_text_append(self->out, name, length);
    add(self, name[length] == '#' && expression->type.scalar == CW_PY_FLOAT ? "f(" : "(");
    add(self, expression->builtin->is_atomic ? "&" : "");
    for (unsigned i = 0; i < expression->count; i++) {
        add(self, i ? ", " : "");
        cw_py_emit_expression(self, expression->operands[i]);
    }
    add(self, ")");
}

static void emit_call(cw_py_emitter *self, const cw_py_expression *call)
{
    cw_py_callee *callee = cw_py_callee_of(self, call->function);
    callee->routine = call->function;
    add(self, callee->spelling);
    add(self, "(");
    for (unsigned i = 0; i < call->count; i++) {
        const cw_py_variable *parameter = call->function->parameters.items[i];
        add(self, i ? ", " : "");
        cw_py_emit_expression(self, call->operands[i]);
        for (unsigned axis = 0; parameter->has_shape && axis < parameter->type.dimensions; axis++) {
            add(self, ", ");
            add(self, call->operands[i]->variable->original->extent_spellings[axis]);
        }
    }
    add(self, ")");
}

void cw_py_emit_expression(cw_py_emitter *self, const cw_py_expression *expression)
{
    cw_py_expression *const *operands = expression->operands;
    switch (expression->kind) {
    case CW_PY_LITERAL: emit_literal(self, expression); break;
    case CW_PY_VARIABLE: add(self, spelling_of(expression->variable)); break;
    case CW_PY_THREAD: add(self, self->routine->indices[expression->axis]->spelling); break;
    case CW_PY_EXTENT: add(self, expression->variable->extent_spellings[expression->axis]); break;
    case CW_PY_ELEMENT: emit_element(self, expression); break;
    case CW_PY_COMPONENT:
        emit_at_least(self, operands[0], PRIMARY);
        add(self, "[");
        cw_py_emit_expression(self, operands[1]);
        add(self, "]");
        break;
    case CW_PY_CONSTRUCT: emit_construction(self, expression); break;
    case CW_PY_CONVERT:
        cw_py_emit_type(self, expression->type);
        add(self, "(");
        cw_py_emit_expression(self, operands[0]);
        add(self, ")");
        break;
    case CW_PY_CHOICE:
        emit_at_least(self, operands[0], OR);
        add(self, " ? ");
        emit_at_least(self, operands[1], OR);
        add(self, " : ");
        cw_py_emit_expression(self, operands[2]);
        break;
    case CW_PY_BUILTIN: emit_builtin(self, expression); break;
    case CW_PY_CALL: emit_call(self, expression); break;
    }
}

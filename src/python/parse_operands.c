/* Numbers and names, with the subscripts and attributes that follow them. */
#include <math.h>
#include <stdlib.h>

#include "python/parser.h"

static cw_py_expression *weak_literal(cw_py_parser *parser, double number)
{
    cw_py_expression *literal = cw_py_literal(parser->arena, CW_PY_TYPE(FLOAT), number);
    literal->is_weak = true;
    return literal;
}

static cw_py_expression *parse_number(cw_py_parser *parser)
{
    const cw_py_token *token = cw_py_advance(parser);
    char *digits = cw_arena_allocate(parser->arena, token->length + 1, 1);
    size_t length = 0;
    for (uint32_t i = 0; i < token->length; i++) {
        if (token->text[i] != '_') {
            digits[length++] = token->text[i];
        }
    }
    int mark = digits[0] == '0' ? digits[1] | 32 : 0;
    int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
    bool is_real = base == 10 && strpbrk(digits, ".eE");
    char *end = NULL;
    double number = is_real ? strtod(digits, &end)
                            : (double)strtoull(digits + (base == 10 ? 0 : 2), &end, base);
    if (*end) {
        return cw_py_refuse(parser, token, "'%.*s' is not a number that a kernel can use",
                            CW_PY_TEXT(token));
    }
    if (!is_real) {
        return number <= INT32_MAX
                   ? cw_py_literal(parser->arena, CW_PY_TYPE(INT), number)
                   : cw_py_refuse(parser, token, "%.*s does not fit in int32", CW_PY_TEXT(token));
    }
    cw_py_expression *literal = weak_literal(parser, number);
    literal->digits = digits;
    return literal;
}

/* Gives NULL for another name. */
static cw_py_expression *mathematical_constant(cw_py_parser *parser, const cw_py_token *name)
{
    static const struct {
        const char *lower;
        const char *upper;
        double number;
    } constants[] = {
        {"pi", "PI", M_PI},       {"tau", "TAU", 2 * M_PI}, {"half_pi", "HALF_PI", M_PI_2},
        {"e", "E", M_E},          {"ln2", "LN2", M_LN2},    {"ln10", "LN10", M_LN10},
        {"inf", "INF", INFINITY}, {"nan", "NAN", NAN},
    };
    for (size_t i = 0; i < CW_COUNT_OF(constants); i++) {
        if (cw_py_is(name, constants[i].lower) || cw_py_is(name, constants[i].upper)) {
            return weak_literal(parser, constants[i].number);
        }
    }
    return NULL;
}

static cw_py_expression *parse_member(cw_py_parser *parser, const cw_py_token *module, bool is_warp)
{
    cw_py_expect(parser, ".");
    const cw_py_token *name = cw_py_expect_name(parser);
    if (cw_py_is(parser->token, "(") && (is_warp || !parser->frame)) {
        return cw_py_parse_builtin(parser, name);
    }
    cw_py_expression *constant = mathematical_constant(parser, name);
    return constant ? constant
                    : cw_py_refuse(parser, module, "'%.*s.%.*s' is not supported in a kernel",
                                   CW_PY_TEXT(module), CW_PY_TEXT(name));
}

static cw_py_expression *read_local(cw_py_parser *parser, const cw_py_token *name,
                                    cw_py_local *local)
{
    if (!local->is_assigned) {
        return cw_py_refuse(parser, name,
                            "'%.*s' may have no value here; assign it before the branch or loop",
                            CW_PY_TEXT(name));
    }
    cw_py_use_local(local);
    cw_py_expression *value = cw_py_reference(parser->arena, local->variable);
    value->line = name->line;
    value->column = name->column;
    return value;
}

static cw_py_expression *parse_name(cw_py_parser *parser)
{
    const cw_py_token *name = parser->token;
    if (parser->bindings) {
        cw_py_advance(parser);
        return name->length == 1
                   ? parser
                         ->bindings[strchr(CW_PY_FORMULA_NAMES, *name->text) - CW_PY_FORMULA_NAMES]
                   : cw_py_parse_builtin(parser, name);
    }
    cw_py_local *local = cw_py_find_local(parser, name);
    if (local) {
        return read_local(parser, cw_py_advance(parser), local);
    }
    cw_py_type type;
    if (cw_py_accept_type(parser, &type)) {
        return cw_py_parse_construction(parser, name, type);
    }
    cw_py_global *global = cw_py_find_global(parser, cw_py_advance(parser));
    if (global && global->kind <= CW_PY_MATH) {
        return parse_member(parser, name, global->kind == CW_PY_WARP);
    }
    if (global) {
        cw_py_resolve(parser, global, name);
        return parser->has_failed ? cw_py_unexpected(parser, "a value")
               : global->function ? cw_py_parse_call(parser, name, global->function)
                                  : global->value;
    }
    if (cw_py_is(name, "True") || cw_py_is(name, "False")) {
        return cw_py_literal(parser->arena, CW_PY_TYPE(BOOL), name->text[0] == 'T');
    }
    if (cw_py_is(name, "abs") || cw_py_is(name, "min") || cw_py_is(name, "max") ||
        cw_py_is(name, "pow") || cw_py_is(name, "len")) {
        return cw_py_parse_builtin(parser, name);
    }
    bool is_known = cw_py_is_keyword(name) || cw_py_is(name, "print");
    return cw_py_refuse(parser, name,
                        is_known ? "'%.*s' is not supported in a kernel" : "'%.*s' is not defined",
                        CW_PY_TEXT(name));
}

cw_py_expression *cw_py_extent(cw_py_parser *parser, cw_py_variable *array, unsigned axis)
{
    cw_py_expression *extent = cw_py_node(parser->arena, CW_PY_EXTENT, CW_PY_TYPE(INT), 0, NULL);
    extent->variable = array;
    extent->axis = (uint8_t)axis;
    array->has_shape = true;
    return extent;
}

cw_py_expression *cw_py_check_element(cw_py_parser *parser, const cw_py_token *token,
                                      cw_py_variable *array, unsigned count,
                                      cw_py_expression **indices)
{
    if (count != array->type.dimensions) {
        return cw_py_refuse(parser, token, "'%s' needs %u %s, but has %u here", array->name,
                            array->type.dimensions,
                            array->type.dimensions == 1 ? "index" : "indices", count);
    }
    for (unsigned i = 0; i < count; i++) {
        indices[i] = cw_py_require(parser, token, indices[i], CW_PY_TYPE(INT), "an index");
        if (indices[i]->kind == CW_PY_LITERAL && indices[i]->number < 0) {
            indices[i] =
                cw_py_operate(parser->arena, "-", cw_py_extent(parser, array, i),
                              cw_py_literal(parser->arena, CW_PY_TYPE(INT), -indices[i]->number));
        }
    }
    cw_py_expression *element = cw_py_element(parser->arena, array, indices);
    element->line = token->line;
    element->column = token->column;
    return element;
}

/* A constant index, which may count from the end. */
static unsigned check_position(cw_py_parser *parser, const cw_py_token *token, double index,
                               unsigned size)
{
    if (index < -(double)size || index >= size) {
        cw_py_refuse(parser, token, "the index %.0f is outside 0 to %u", index, size - 1);
        return 0;
    }
    return (unsigned)(index < 0 ? index + size : index);
}

static cw_py_expression *check_component(cw_py_parser *parser, const cw_py_token *token,
                                         cw_py_expression *whole, cw_py_expression *index)
{
    if (!whole->type.rank || whole->type.dimensions) {
        return cw_py_refuse(parser, token, "%s has no components", CW_PY_TYPE_OF(parser, whole));
    }
    index = cw_py_require(parser, token, index, CW_PY_TYPE(INT), "an index");
    if (index->kind == CW_PY_LITERAL) {
        index = cw_py_literal(parser->arena, index->type,
                              check_position(parser, token, index->number, whole->type.size));
    }
    cw_py_expression *component = cw_py_component(parser->arena, whole, index);
    component->line = token->line;
    component->column = token->column;
    return component;
}

static cw_py_expression *parse_subscript(cw_py_parser *parser, const cw_py_token *start,
                                         cw_py_expression *whole)
{
    cw_py_expression *indices[CW_PY_MAX_DIMENSIONS];
    unsigned count = 0;
    /* An array takes a[i][j] for a[i, j]. */
    do {
        do {
            if (cw_py_is(parser->token, ":")) {
                break;
            }
            indices[count++] = cw_py_parse_expression(parser);
        } while (count < CW_COUNT_OF(indices) && cw_py_accept(parser, ","));
        if (cw_py_is(parser->token, ":")) {
            return cw_py_refuse(parser, parser->token, "slices are not supported");
        }
        cw_py_expect(parser, "]");
    } while (count < whole->type.dimensions && cw_py_accept(parser, "["));
    if (whole->type.dimensions && whole->kind == CW_PY_VARIABLE) {
        return cw_py_check_element(parser, start, whole->variable, count, indices);
    }
    for (unsigned i = 0; i < count; i++) {
        whole = check_component(parser, start, whole, indices[i]);
    }
    return whole;
}

static cw_py_expression *parse_attribute(cw_py_parser *parser, cw_py_expression *whole)
{
    static const char axes[] = "xyzw";
    const cw_py_token *name = cw_py_expect_name(parser);
    cw_py_type type = whole->type;
    if (type.dimensions && cw_py_is(name, "shape")) {
        cw_py_expect(parser, "[");
        const cw_py_expression *axis = cw_py_parse_expression(parser);
        cw_py_expect(parser, "]");
        if (axis->kind != CW_PY_LITERAL || axis->type.scalar != CW_PY_INT) {
            return cw_py_refuse(parser, name, "the index of a shape must be a constant integer");
        }
        return cw_py_extent(parser, whole->variable,
                            check_position(parser, name, axis->number, type.dimensions));
    }
    const char *axis = name->length == 1 ? strchr(axes, name->text[0]) : NULL;
    if (axis && type.rank == 1 && !type.dimensions && axis - axes < type.size) {
        return check_component(
            parser, name, whole,
            cw_py_literal(parser->arena, CW_PY_TYPE(INT), (double)(axis - axes)));
    }
    return cw_py_refuse(parser, name, "%s has no attribute '%.*s' here",
                        CW_PY_TYPE_OF(parser, whole), CW_PY_TEXT(name));
}

cw_py_expression *cw_py_parse_operand(cw_py_parser *parser)
{
    const cw_py_token *start = parser->token;
    cw_py_expression *value = NULL;
    if (start->kind == CW_PY_NUMBER) {
        value = parse_number(parser);
    } else if (start->kind == CW_PY_NAME) {
        value = parse_name(parser);
    } else if (cw_py_accept(parser, "(")) {
        value = cw_py_parse_expression(parser);
        cw_py_expect(parser, ")");
    } else if (start->kind == CW_PY_STRING || cw_py_is(start, "[") || cw_py_is(start, "{")) {
        return cw_py_refuse(parser, start, "strings, lists and dictionaries are not supported");
    } else {
        return cw_py_unexpected(parser, "a value");
    }
    for (;;) {
        if (cw_py_accept(parser, "[")) {
            value = parse_subscript(parser, start, value);
        } else if (cw_py_accept(parser, ".")) {
            value = parse_attribute(parser, value);
        } else {
            return value;
        }
    }
}

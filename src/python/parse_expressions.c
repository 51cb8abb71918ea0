/* Operators, by precedence climbing. */
#include <assert.h>
#include <math.h>

#include "python/parser.h"
#include "python/passes.h"

typedef enum {
    NONE,
    OR,
    AND,
    NOT,
    COMPARISON,
    BITS_OR,
    BITS_XOR,
    BITS_AND,
    SHIFT,
    SUM,
    PRODUCT,
    SIGN,
    POWER
} precedence;

static precedence precedence_of(const cw_py_token *token)
{
    if (token->kind != CW_PY_SYMBOL) {
        return cw_py_is(token, "or") ? OR : cw_py_is(token, "and") ? AND : NONE;
    }
    char first = token->text[0];
    if (token->text[token->length - 1] == '=') {
        return token->length == 2 && strchr("<>=!", first) ? COMPARISON : NONE;
    }
    bool is_doubled = token->length == 2;
    switch (first) {
    case '<':
    case '>': return is_doubled ? SHIFT : COMPARISON;
    case '|': return BITS_OR;
    case '^': return BITS_XOR;
    case '&': return BITS_AND;
    case '+':
    case '-': return is_doubled ? NONE : SUM;
    case '*': return is_doubled ? POWER : PRODUCT;
    case '/':
    case '%':
    case '@': return PRODUCT;
    default: return NONE;
    }
}

cw_py_expression *cw_py_require(cw_py_parser *parser, const cw_py_token *token,
                                cw_py_expression *value, cw_py_type type, const char *what)
{
    value = cw_py_adapt(parser->arena, value, type);
    if (cw_py_same_type(value->type, type)) {
        return value;
    }
    cw_py_refuse(parser, token, "%s must be %s, but is %s", what,
                 cw_py_type_name(parser->arena, type), CW_PY_TYPE_OF(parser, value));
    return cw_py_literal(parser->arena, type, 1);
}

static cw_py_expression *as_condition(cw_py_parser *parser, const cw_py_token *token,
                                      cw_py_expression *value)
{
    cw_py_type type = value->type;
    if (type.scalar >= CW_PY_INT && !type.rank && !type.dimensions) {
        return cw_py_operate(parser->arena, "!=", value, cw_py_literal(parser->arena, type, 0));
    }
    return cw_py_require(parser, token, value, CW_PY_TYPE(BOOL), "a condition");
}

cw_py_expression *cw_py_check_builtin(cw_py_parser *parser, const cw_py_token *token,
                                      const cw_py_builtin *builtin, unsigned count,
                                      cw_py_expression *const *operands)
{
    cw_py_expression *result = cw_py_apply(parser->arena, builtin, count, operands);
    if (result) {
        result->line = token->line;
        result->column = token->column;
        return result;
    }
    cw_text types = {.arena = parser->arena};
    bool are_mixed = false;
    for (unsigned i = 0; i < count; i++) {
        cw_text_format(&types, "%s%s", i ? ", " : "", CW_PY_TYPE_OF(parser, operands[i]));
        are_mixed |= operands[i]->type.scalar != operands[0]->type.scalar;
    }
    return cw_py_refuse(parser, token, "'%.*s' does not take (%s)%s", CW_PY_TEXT(token),
                        cw_text_string(&types),
                        are_mixed ? "; convert with float(), int() or wp.float64()" : "");
}

cw_py_expression *cw_py_check_choice(cw_py_parser *parser, const cw_py_token *token,
                                     cw_py_expression *condition, cw_py_expression *one,
                                     cw_py_expression *other)
{
    one = cw_py_adapt(parser->arena, one, other->type);
    if (one->type.dimensions) {
        return cw_py_refuse(parser, token, "a choice between arrays is not supported");
    }
    cw_py_expression *operands[] = {
        as_condition(parser, token, condition), one,
        cw_py_require(parser, token, other, one->type, "the second alternative")};
    return cw_py_node(parser->arena, CW_PY_CHOICE, one->type, 3, operands);
}

static bool is_plain_number(const cw_py_expression *value)
{
    return value->kind == CW_PY_LITERAL && value->type.scalar >= CW_PY_INT && !value->type.rank;
}

/* Outside a kernel, numbers follow Python's rules. */
static cw_py_expression *fold(cw_py_parser *parser, const cw_py_token *token, cw_py_op op,
                              const cw_py_expression *left, const cw_py_expression *right)
{
    double a = left->number;
    double b = right->number;
    cw_py_type type = {.scalar = CW_MAX(left->type.scalar, right->type.scalar)};
    bool is_fraction = op == CW_PY_OP_DIVIDE || (op == CW_PY_OP_POWER && b < 0);
    type.scalar = CW_MAX(type.scalar, is_fraction ? CW_PY_FLOAT : CW_PY_INT);
    double result = op == CW_PY_OP_ADD         ? a + b
                    : op == CW_PY_OP_SUBTRACT  ? a - b
                    : op == CW_PY_OP_MULTIPLY  ? a * b
                    : op == CW_PY_OP_DIVIDE    ? a / b
                    : op == CW_PY_OP_QUOTIENT  ? floor(a / b)
                    : op == CW_PY_OP_REMAINDER ? a - b * floor(a / b)
                                               : pow(a, b);
    if (!parser->bindings &&
        (isnan(result) || (type.scalar == CW_PY_INT && fabs(result) > INT32_MAX))) {
        return cw_py_refuse(parser, token, "this constant has no value as %s",
                            cw_py_type_name(parser->arena, type));
    }
    cw_py_expression *folded = cw_py_literal(parser->arena, type, result);
    folded->is_weak = type.scalar == CW_PY_FLOAT;
    return folded;
}

cw_py_expression *cw_py_check_operator(cw_py_parser *parser, const cw_py_token *token,
                                       size_t length, cw_py_expression *left,
                                       cw_py_expression *right)
{
    const cw_py_builtin *builtin =
        cw_py_find_builtin(token->text[0] == '@' ? "*" : token->text, length);
    if (!builtin) {
        return cw_py_refuse(parser, token, "'%.*s' is not supported here", CW_PY_TEXT(token));
    }
    if (!parser->frame && builtin->op <= CW_PY_OP_POWER && is_plain_number(right)) {
        if (is_plain_number(left)) {
            return fold(parser, token, builtin->op, left, right);
        }
        if (builtin->op == CW_PY_OP_POWER && right->number == 1) {
            return left;
        }
    }
    bool divides = builtin->op == CW_PY_OP_DIVIDE || builtin->op == CW_PY_OP_QUOTIENT ||
                   builtin->op == CW_PY_OP_REMAINDER;
    if (divides && left->type.scalar == CW_PY_INT && is_plain_number(right) && right->number == 0) {
        return cw_py_refuse(parser, token, "this divides an integer by zero");
    }
    return cw_py_check_builtin(parser, token, builtin, 2, (cw_py_expression *[]){left, right});
}

static cw_py_expression *parse_above(cw_py_parser *parser, precedence floor);

static cw_py_expression *parse_prefixed(cw_py_parser *parser)
{
    const cw_py_token *token = parser->token;
    bool is_not = cw_py_is(token, "not");
    if (!is_not && !cw_py_is(token, "-") && !cw_py_is(token, "+") && !cw_py_is(token, "~")) {
        return cw_py_parse_operand(parser);
    }
    cw_py_advance(parser);
    cw_py_descend(parser);
    cw_py_expression *operand = parse_above(parser, is_not ? NOT : SIGN);
    parser->nesting--;
    if (token->text[0] == '+') {
        return operand;
    }
    if (token->text[0] == '-' && is_plain_number(operand)) {
        cw_py_expression *negated = cw_py_rebuild(parser->arena, operand, NULL);
        negated->number = cw_py_is_real(operand->type) ? -operand->number : 0 - operand->number;
        negated->is_weak = operand->is_weak;
        return negated;
    }
    if (token->text[0] == '-' && cw_py_is_negation(operand)) {
        return operand->operands[0];
    }
    operand = is_not ? as_condition(parser, token, operand) : operand;
    return cw_py_check_builtin(parser, token, cw_py_find_builtin(token->text, token->length), 1,
                               &operand);
}

/* Takes the operators that bind more tightly than `floor`. */
static cw_py_expression *parse_above(cw_py_parser *parser, precedence floor)
{
    cw_py_expression *left = parse_prefixed(parser);
    cw_py_expression *compared = NULL; /* the `b` of `a < b < c` */
    for (precedence level; (level = precedence_of(parser->token)) > floor;) {
        const cw_py_token *token = cw_py_advance(parser);
        cw_py_descend(parser);
        cw_py_expression *right = parse_above(parser, level == POWER ? SIGN : level);
        parser->nesting--;
        if (level <= AND) {
            left = cw_py_operate(parser->arena, level == OR ? "or" : "and",
                                 as_condition(parser, token, left),
                                 as_condition(parser, token, right));
        } else if (level == COMPARISON && compared) {
            cw_py_expression *next =
                cw_py_check_operator(parser, token, token->length, compared, right);
            left = parser->has_failed ? next : cw_py_operate(parser->arena, "and", left, next);
        } else {
            left = cw_py_check_operator(parser, token, token->length, left, right);
        }
        compared = level == COMPARISON ? right : NULL;
        if (!parser->bindings && left->depth > CW_PY_MAX_DEPTH) {
            return cw_py_refuse(parser, token, "the expression is more than %d operators deep",
                                CW_PY_MAX_DEPTH);
        }
    }
    return left;
}

cw_py_expression *cw_py_parse_expression(cw_py_parser *parser)
{
    const cw_py_token *start = parser->token;
    uint64_t weight = parser->frame ? parser->frame->weight : 0;
    cw_py_descend(parser);
    cw_py_expression *value = parse_above(parser, NONE);
    const cw_py_token *token = parser->token;
    if (cw_py_accept(parser, "if")) {
        cw_py_expression *condition = parse_above(parser, NONE);
        cw_py_expect(parser, "else");
        value = cw_py_check_choice(parser, token, condition, value, cw_py_parse_expression(parser));
    }
    parser->nesting--;
    weight += value->weight;
    if (parser->frame) {
        cw_py_routine *routine = parser->frame->routine;
        routine->depth = CW_MAX(routine->depth, value->depth + parser->nesting + 1);
        parser->frame->weight = weight;
    }
    if (!parser->bindings && (weight > CW_PY_MAX_WEIGHT || value->depth > 2 * CW_PY_MAX_DEPTH)) {
        return cw_py_refuse(parser, start, "the code is too large; the limit is %d operations",
                            CW_PY_MAX_WEIGHT);
    }
    return value;
}

cw_py_expression *cw_py_parse_condition(cw_py_parser *parser)
{
    const cw_py_token *start = parser->token;
    return as_condition(parser, start, cw_py_parse_expression(parser));
}

cw_py_expression *cw_py_parse_formula(cw_py_module *module, const char *formula,
                                      cw_py_expression *const *bindings)
{
    cw_diagnostic diagnostic;
    cw_py_parser parser = {
        .arena = module->arena, .module = module, .bindings = bindings, .diagnostic = &diagnostic};
    if (!formula[1]) {
        return bindings[strchr(CW_PY_FORMULA_NAMES, formula[0]) - CW_PY_FORMULA_NAMES];
    }
    cw_status status =
        cw_py_scan(module->arena, NULL, formula, strlen(formula), &parser.token, &diagnostic);
    assert(status == CW_OK);
    cw_py_expression *result = cw_py_parse_expression(&parser);
    assert(!parser.has_failed);
    return result;
}

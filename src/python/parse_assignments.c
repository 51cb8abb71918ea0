/* Assignments, and calls that stand alone. */
#include "python/parser.h"

/* An atomic function is the whole value of its statement, so that its place in the order is plain.
 */
static cw_py_expression *parse_value(cw_py_parser *parser)
{
    const cw_py_token *start = parser->token;
    if (cw_py_accept_warp(parser) && parser->token->length > strlen("atomic_") &&
        cw_starts_with(parser->token->text, "atomic_")) {
        cw_py_expression *value = cw_py_parse_atomic(parser, cw_py_advance(parser));
        if (parser->token->kind <= CW_PY_NEWLINE || cw_py_is(parser->token, ";")) {
            return value;
        }
    }
    cw_py_seek(parser, start);
    return cw_py_parse_expression(parser);
}

static void note_write(cw_py_parser *parser, const cw_py_token *token, cw_py_expression *target)
{
    cw_py_variable *root = cw_py_root(target);
    const cw_py_local *local = cw_py_find_local(parser, token);
    if (!root || target->type.dimensions) {
        cw_py_refuse(parser, token,
                     "only a variable, an array's element or a component can be assigned to");
    } else if (local && local->is_counter) {
        cw_py_refuse(parser, token, "the variable of a for loop cannot be assigned to");
    } else if (root->type.dimensions && !parser->frame->routine->is_kernel) {
        cw_py_refuse(parser, token, "a function may only read arrays; write in the kernel");
    } else {
        root->writes++;
    }
}

static void assign_to_name(cw_py_parser *parser, cw_py_statement *statement,
                           const cw_py_token *name, cw_py_expression *value)
{
    cw_py_frame *frame = parser->frame;
    cw_py_local *local = cw_py_find_local(parser, name);
    if (value->type.dimensions) {
        cw_py_refuse(parser, name, "an array cannot be given another name");
    }
    if (!local || (local->is_counter && !local->is_assigned)) {
        local = cw_py_add_local(parser, name, value->type);
        local->home = frame->scope;
        local->first_use = statement;
    }
    cw_py_use_local(local);
    if (!local->is_assigned) {
        local->is_assigned = true;
        CW_PUSH(parser->arena, frame->assigned, local);
    }
    statement->kind = CW_PY_ASSIGN;
    statement->target = cw_py_reference(parser->arena, local->variable);
    note_write(parser, name, statement->target);
    statement->value = cw_py_require(parser, name, value, local->variable->type, "the value");
}

/* `i, j = wp.tid()` and `a, b = b, a`. */
static void parse_unpacking(cw_py_parser *parser, cw_py_statement *statement)
{
    cw_arena *arena = parser->arena;
    const cw_py_token *names[CW_PY_MAX_DIMENSIONS];
    cw_py_expression *values[CW_PY_MAX_DIMENSIONS];
    unsigned count = 0;
    do {
        names[count++] = cw_py_expect_name(parser);
    } while (count < CW_COUNT_OF(names) && cw_py_accept(parser, ","));
    cw_py_expect(parser, "=");
    const cw_py_token *start = parser->token;
    bool is_thread = cw_py_accept_warp(parser) && cw_py_accept(parser, "tid") &&
                     cw_py_accept(parser, "(") && cw_py_accept(parser, ")") &&
                     !cw_py_is(parser->token, ",");
    cw_py_seek(parser, is_thread ? parser->token : start);
    for (unsigned i = 0; i < count; i++) {
        if (is_thread) {
            values[i] = cw_py_thread(parser, start, i, count);
            continue;
        }
        if (i > 0) {
            cw_py_expect(parser, ",");
        }
        values[i] = cw_py_parse_expression(parser);
    }
    /* Values are set aside only if a target already holds something. */
    bool may_overlap = false;
    for (unsigned i = 0; i < count; i++) {
        may_overlap |= !is_thread && cw_py_find_local(parser, names[i]);
    }
    for (unsigned i = 0; i < count && may_overlap; i++) {
        if (values[i]->kind != CW_PY_LITERAL) {
            cw_py_variable *held =
                cw_py_new_variable(arena, parser->frame->routine, "next", values[i]->type);
            cw_py_precede(parser,
                          &(cw_py_statement){CW_PY_DECLARE, .variable = held, .value = values[i]});
            values[i] = values[i]->type.dimensions ? values[i] : cw_py_reference(arena, held);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        assign_to_name(parser,
                       i + 1 < count ? cw_py_precede(parser, &(cw_py_statement){0}) : statement,
                       names[i], values[i]);
    }
}

/* A sum that lands on its own first operand has a much simpler adjoint. */
static void find_accumulation(cw_py_parser *parser, cw_py_statement *statement)
{
    const cw_py_expression *target = statement->target;
    cw_py_expression *value = statement->value;
    if (value->kind != CW_PY_BUILTIN || value->builtin->op > CW_PY_OP_SUBTRACT_EACH) {
        return;
    }
    const cw_py_expression *left = value->operands[0];
    if (left == target || (left->kind == CW_PY_VARIABLE && target->kind == CW_PY_VARIABLE &&
                           left->variable == target->variable)) {
        statement->kind = CW_PY_ACCUMULATE;
        statement->value = value->builtin->name[0] == '+'
                               ? value->operands[1]
                               : cw_py_operate(parser->arena, "-", value->operands[1], NULL);
    }
}

static bool is_augmented(const cw_py_token *token)
{
    return token->kind == CW_PY_SYMBOL && token->length > 1 &&
           token->text[token->length - 1] == '=';
}

void cw_py_parse_assignment(cw_py_parser *parser, cw_py_statement *statement)
{
    const cw_py_token *first = parser->token;
    bool is_name = first->kind == CW_PY_NAME;
    if (is_name && cw_py_is(first + 1, ",")) {
        parse_unpacking(parser, statement);
        return;
    }
    if (is_name && (cw_py_is(first + 1, "=") || cw_py_is(first + 1, ":"))) {
        cw_py_advance(parser);
        if (cw_py_is_keyword(first)) {
            cw_py_refuse(parser, first, "'%.*s' is not supported here", CW_PY_TEXT(first));
        }
        cw_py_type type = cw_py_accept(parser, ":") ? cw_py_parse_type(parser) : (cw_py_type){0};
        cw_py_expect(parser, "=");
        cw_py_expression *value = parse_value(parser);
        assign_to_name(parser, statement, first,
                       type.scalar ? cw_py_require(parser, first, value, type, "the value")
                                   : value);
        find_accumulation(parser, statement);
        return;
    }
    cw_py_expression *target = parse_value(parser);
    const cw_py_token *sign = parser->token;
    if (!cw_py_is(sign, "=") && !is_augmented(sign)) {
        statement->value = target;
        if (!cw_py_is_atomic(target) && sign->kind <= CW_PY_NEWLINE) {
            cw_py_refuse(parser, first, "this statement has no effect");
        }
        return;
    }
    cw_py_advance(parser);
    cw_py_expression *value = is_augmented(sign)
                                  ? cw_py_check_operator(parser, sign, sign->length - 1, target,
                                                         cw_py_parse_expression(parser))
                                  : cw_py_parse_expression(parser);
    note_write(parser, first, target);
    statement->kind = CW_PY_ASSIGN;
    statement->target = target;
    statement->value = cw_py_require(parser, sign, value, target->type, "the value");
    find_accumulation(parser, statement);
}

/* Blocks and control flow, with the check that each variable is assigned before it is read. */
#include "python/parser.h"

typedef CW_ARRAY(cw_py_local *) local_list;

cw_py_statement *cw_py_precede(cw_py_parser *parser, const cw_py_statement *model)
{
    cw_py_scope *scope = parser->frame->scope;
    return cw_py_insert(parser->arena, scope->block, scope->current, model);
}

static cw_py_scope *open_scope(cw_py_parser *parser, cw_py_block *block)
{
    cw_py_scope *scope = CW_NEW(parser->arena, cw_py_scope);
    *scope = (cw_py_scope){.parent = parser->frame->scope, .block = block};
    parser->frame->scope = scope;
    cw_py_descend(parser);
    return scope;
}

static void close_scope(cw_py_parser *parser, cw_py_scope *scope)
{
    parser->nesting--;
    parser->frame->scope = scope->parent;
    scope->is_closed = true;
    scope->current = scope->parent ? scope->parent->current : NULL;
}

/* Takes back the assignments since `mark`, and gives them. */
static local_list forget_since(cw_py_parser *parser, uint32_t mark)
{
    local_list forgotten = {0};
    while (parser->frame->assigned.count > mark) {
        cw_py_local *local = CW_POP(parser->frame->assigned);
        local->is_assigned = false;
        CW_PUSH(parser->arena, forgotten, local);
    }
    return forgotten;
}

static bool continues_with(const cw_py_parser *parser, const cw_py_token *header, const char *word)
{
    return parser->token->indent == header->indent && cw_py_is(parser->token, word);
}

static void parse_if(cw_py_parser *parser, cw_py_statement *statement)
{
    cw_py_frame *frame = parser->frame;
    const cw_py_token *header = cw_py_advance(parser);
    uint32_t mark = frame->assigned.count;
    statement->kind = CW_PY_IF;
    statement->condition = cw_py_parse_condition(parser);
    cw_py_parse_block(parser, header, &statement->body);
    local_list first = forget_since(parser, mark);
    if (continues_with(parser, header, "elif")) {
        cw_py_scope *scope = open_scope(parser, &statement->otherwise);
        scope->current = CW_PY_APPEND(parser->arena, scope->block, CW_PY_IF);
        parse_if(parser, scope->current);
        close_scope(parser, scope);
    } else if (continues_with(parser, header, "else")) {
        cw_py_parse_block(parser, cw_py_advance(parser), &statement->otherwise);
    }
    if (cw_py_always_jumps(statement->body)) {
        return;
    }
    bool only_first_goes_on = cw_py_always_jumps(statement->otherwise);
    local_list kept = {0};
    CW_EACH (local, first) {
        if ((*local)->is_assigned || only_first_goes_on) {
            CW_PUSH(parser->arena, kept, *local);
        }
    }
    forget_since(parser, mark);
    CW_EACH (local, kept) {
        (*local)->is_assigned = true;
        CW_PUSH(parser->arena, frame->assigned, *local);
    }
}

static void parse_loop_body(cw_py_parser *parser, const cw_py_token *header, cw_py_statement *loop)
{
    uint32_t mark = parser->frame->assigned.count;
    parser->frame->loop_depth++;
    cw_py_parse_block(parser, header, &loop->body);
    parser->frame->loop_depth--;
    forget_since(parser, mark);
    if (continues_with(parser, header, "else")) {
        cw_py_refuse(parser, parser->token, "'else' after a loop is not supported");
    }
}

static bool assigns_to_any_of(cw_py_block block, const cw_py_expression *expression)
{
    CW_PY_EACH (statement, block) {
        const cw_py_variable *root = statement->target ? cw_py_root(statement->target) : NULL;
        if ((root && cw_py_mentions(expression, root)) ||
            assigns_to_any_of(statement->body, expression) ||
            assigns_to_any_of(statement->otherwise, expression)) {
            return true;
        }
    }
    return false;
}

static bool reads_memory(const cw_py_expression *expression)
{
    bool reads = expression->kind == CW_PY_ELEMENT || expression->kind == CW_PY_CALL;
    for (unsigned i = 0; i < expression->count; i++) {
        reads |= reads_memory(expression->operands[i]);
    }
    return reads;
}

/* Python evaluates a range once, so a bound that could change gets a variable. */
static cw_py_expression *fix_bound(cw_py_parser *parser, const cw_py_statement *loop,
                                   cw_py_expression *bound, const char *name)
{
    if (!reads_memory(bound) && !assigns_to_any_of(loop->body, bound)) {
        return bound;
    }
    cw_py_variable *fixed =
        cw_py_new_variable(parser->arena, parser->frame->routine, name, bound->type);
    cw_py_precede(parser, &(cw_py_statement){CW_PY_DECLARE, .variable = fixed, .value = bound});
    return cw_py_reference(parser->arena, fixed);
}

static cw_py_expression *range_condition(cw_arena *arena, cw_py_variable *counter,
                                         cw_py_expression *end, cw_py_expression *step)
{
    cw_py_expression *at = cw_py_reference(arena, counter);
    if (step->kind == CW_PY_LITERAL) {
        return cw_py_operate(arena, step->number > 0 ? "<" : ">", at, end);
    }
    cw_py_expression *zero = cw_py_literal(arena, step->type, 0);
    cw_py_expression *rises = cw_py_operate(arena, "and", cw_py_operate(arena, ">", step, zero),
                                            cw_py_operate(arena, "<", at, end));
    cw_py_expression *falls = cw_py_operate(arena, "and", cw_py_operate(arena, "<", step, zero),
                                            cw_py_operate(arena, ">", at, end));
    return cw_py_operate(arena, "or", rises, falls);
}

static void parse_for(cw_py_parser *parser, cw_py_statement *loop)
{
    cw_arena *arena = parser->arena;
    const cw_py_token *header = cw_py_advance(parser);
    const cw_py_token *name = cw_py_expect_name(parser);
    cw_py_expect(parser, "in");
    if (!cw_py_accept(parser, "range")) {
        cw_py_refuse(parser, parser->token, "a for loop must run over range(...)");
    }
    cw_py_expect(parser, "(");
    cw_py_expression *bounds[3] = {0};
    unsigned count = 0;
    do {
        const cw_py_token *start = parser->token;
        bounds[count++] = cw_py_require(parser, start, cw_py_parse_expression(parser),
                                        CW_PY_TYPE(INT), "a bound of a range");
    } while (cw_py_accept(parser, ",") && count < 3 && !cw_py_is(parser->token, ")"));
    cw_py_expect(parser, ")");
    cw_py_expression *step = count == 3 ? bounds[2] : cw_py_literal(arena, CW_PY_TYPE(INT), 1);
    if (step->kind == CW_PY_LITERAL && step->number == 0) {
        cw_py_refuse(parser, header, "the step of a range must not be 0");
    }
    const cw_py_local *earlier = cw_py_find_local(parser, name);
    if (earlier && (!earlier->is_counter || earlier->is_assigned)) {
        cw_py_refuse(parser, name, "'%.*s' is in use; give the loop a variable of its own",
                     CW_PY_TEXT(name));
    }
    cw_py_local *counter = cw_py_add_local(parser, name, CW_PY_TYPE(INT));
    counter->is_counter = counter->is_assigned = true;
    loop->kind = CW_PY_FOR;
    loop->variable = counter->variable;
    parse_loop_body(parser, header, loop);
    counter->is_assigned = false;

    loop->value = count > 1 ? fix_bound(parser, loop, bounds[0], "start")
                            : cw_py_literal(arena, CW_PY_TYPE(INT), 0);
    cw_py_expression *end = fix_bound(parser, loop, bounds[count > 1], "end");
    loop->step = fix_bound(parser, loop, step, "step");
    loop->condition = range_condition(arena, loop->variable, end, loop->step);
}

static void parse_return(cw_py_parser *parser, const cw_py_token *word, cw_py_statement *statement)
{
    cw_py_routine *routine = parser->frame->routine;
    routine->returns_from_loop |= parser->frame->loop_depth > 0;
    bool has_value = parser->token->kind > CW_PY_NEWLINE && !cw_py_is(parser->token, ";");
    if (has_value == routine->is_kernel) {
        cw_py_refuse(parser, word,
                     has_value ? "a kernel returns nothing; it writes to an array"
                               : "a function must return a value");
    } else if (has_value) {
        cw_py_expression *value = cw_py_parse_expression(parser);
        routine->result = routine->result.scalar ? routine->result : value->type;
        statement->value = cw_py_require(parser, word, value, routine->result, "the result");
        if (routine->result.dimensions || cw_py_is(parser->token, ",")) {
            cw_py_refuse(parser, word, "a function returns one number, vector or matrix");
        }
    }
}

static void parse_simple(cw_py_parser *parser, cw_py_statement *statement)
{
    const cw_py_token *word = parser->token;
    if (cw_py_accept(parser, "return")) {
        statement->kind = CW_PY_RETURN;
        parse_return(parser, word, statement);
    } else if (cw_py_accept(parser, "break") || cw_py_accept(parser, "continue")) {
        statement->kind = word->text[0] == 'b' ? CW_PY_BREAK : CW_PY_CONTINUE;
        if (parser->frame->loop_depth == 0) {
            cw_py_refuse(parser, word, "'%.*s' is outside any loop", CW_PY_TEXT(word));
        }
    } else {
        cw_py_parse_assignment(parser, statement);
        return;
    }
    parser->frame->routine->has_jumps = true;
    if (++parser->frame->jump_count > CW_PY_MAX_JUMPS) {
        cw_py_refuse(parser, word, "there are more than %d of return, break and continue",
                     CW_PY_MAX_JUMPS);
    }
}

static cw_py_statement *begin_statement(cw_py_parser *parser)
{
    cw_py_scope *scope = parser->frame->scope;
    scope->current = CW_PY_APPEND(parser->arena, scope->block, CW_PY_EVALUATE);
    return scope->current;
}

static void parse_line(cw_py_parser *parser)
{
    do {
        if (parser->token->kind == CW_PY_STRING || cw_py_is(parser->token, "pass")) {
            cw_py_advance(parser);
        } else {
            parse_simple(parser, begin_statement(parser));
        }
    } while (cw_py_accept(parser, ";") && parser->token->kind > CW_PY_NEWLINE);
    if (parser->token->kind != CW_PY_NEWLINE) {
        cw_py_unexpected(parser, "the end of the statement");
    }
    cw_py_advance(parser);
}

static void parse_statement(cw_py_parser *parser)
{
    const cw_py_token *word = parser->token;
    if (cw_py_is(word, "if")) {
        parse_if(parser, begin_statement(parser));
    } else if (cw_py_is(word, "for")) {
        parse_for(parser, begin_statement(parser));
    } else if (cw_py_accept(parser, "while")) {
        cw_py_statement *loop = begin_statement(parser);
        loop->kind = CW_PY_WHILE;
        loop->condition = cw_py_parse_condition(parser);
        parse_loop_body(parser, word, loop);
    } else {
        parse_line(parser);
    }
}

void cw_py_parse_block(cw_py_parser *parser, const cw_py_token *header, cw_py_block *block)
{
    cw_py_expect(parser, ":");
    cw_py_scope *scope = open_scope(parser, block);
    if (parser->token->kind != CW_PY_NEWLINE) {
        parse_line(parser);
    } else {
        cw_py_advance(parser);
        uint16_t indent = parser->token->indent;
        if (indent <= header->indent) {
            cw_py_refuse(parser, header, "an indented block must follow this line");
        }
        while (parser->token->kind != CW_PY_END && parser->token->indent == indent) {
            parse_statement(parser);
        }
    }
    if (parser->token->indent > header->indent) {
        cw_py_refuse(parser, parser->token, "this line's indentation matches no block");
    }
    close_scope(parser, scope);
}

/* A kernel or a function: its signature, and its variables, which C++ wants declared. */
#include "python/parser.h"
#include "python/passes.h"

cw_py_local *cw_py_find_local(const cw_py_parser *parser, const cw_py_token *name)
{
    return parser->frame ? cw_map_get(&parser->frame->names, name->text, name->length) : NULL;
}

cw_py_local *cw_py_add_local(cw_py_parser *parser, const cw_py_token *name, cw_py_type type)
{
    cw_py_frame *frame = parser->frame;
    if (cw_py_is_keyword(name)) {
        cw_py_refuse(parser, name, "'%.*s' is not supported in a kernel", CW_PY_TEXT(name));
    }
    cw_py_local *local = CW_NEW(parser->arena, cw_py_local);
    local->variable =
        cw_py_new_variable(parser->arena, frame->routine,
                           cw_arena_copy(parser->arena, name->text, name->length), type);
    *cw_map_slot(&frame->names, name->text, name->length) = local;
    CW_PUSH(parser->arena, frame->locals, local);
    return local;
}

void cw_py_use_local(cw_py_local *local)
{
    while (local->home && local->home->is_closed) {
        /* A closed scope's `current` is the statement that holds it. */
        local->first_use = local->home->current;
        local->home = local->home->parent;
    }
}

static void parse_parameters(cw_py_parser *parser, cw_py_routine *routine)
{
    cw_py_expect(parser, "(");
    while (parser->token->kind != CW_PY_END && !cw_py_is(parser->token, ")")) {
        const cw_py_token *name = cw_py_expect_name(parser);
        if (!cw_py_accept(parser, ":")) {
            cw_py_refuse(parser, name, "the parameter '%.*s' needs a type", CW_PY_TEXT(name));
        } else if (cw_py_find_local(parser, name)) {
            cw_py_refuse(parser, name, "two parameters are named '%.*s'", CW_PY_TEXT(name));
        } else if (routine->parameters.count == CW_PY_MAX_PARAMETERS) {
            cw_py_refuse(parser, name, "there are more than %d parameters", CW_PY_MAX_PARAMETERS);
        }
        /* An annotation does not see the parameters before it. */
        cw_py_frame *frame = parser->frame;
        parser->frame = NULL;
        cw_py_type type = cw_py_parse_type(parser);
        parser->frame = frame;
        cw_py_local *local = cw_py_add_local(parser, name, type);
        local->is_assigned = true;
        local->variable->has_shape = type.dimensions > 1;
        CW_PUSH(parser->arena, routine->parameters, local->variable);
        if (cw_py_is(parser->token, "=")) {
            cw_py_refuse(parser, parser->token, "default values are not supported");
        }
        if (!cw_py_accept(parser, ",")) {
            break;
        }
    }
    cw_py_expect(parser, ")");
}

/* The first line of a docstring that comes after the colon. */
static const char *read_summary(cw_py_parser *parser)
{
    const cw_py_token *token = parser->token;
    if (!cw_py_is(token, ":") || token[1].kind != CW_PY_NEWLINE || token[2].kind != CW_PY_STRING) {
        return NULL;
    }
    const char *text = cw_arena_copy(parser->arena, token[2].text, token[2].length);
    text += strcspn(text, "\"'");
    size_t quotes = text[1] == text[0] && text[2] == text[0] ? 3 : 1;
    const char *end = text + strlen(text);
    end -= CW_MIN(quotes, (size_t)(end - text) - quotes);
    text += quotes;
    text += strspn(text, " \t\r\n");
    size_t length = CW_MIN(strcspn(text, "\r\n"), text < end ? (size_t)(end - text) : 0);
    return length ? cw_arena_copy(parser->arena, text, length) : NULL;
}

static void declare_locals(cw_py_parser *parser)
{
    CW_EACH (each, parser->frame->locals) {
        const cw_py_local *local = *each;
        cw_py_statement *first = local->first_use;
        if (!local->home) {
            continue;
        }
        if (first->kind == CW_PY_ASSIGN && first->target->kind == CW_PY_VARIABLE &&
            first->target->variable == local->variable) {
            first->kind = CW_PY_DECLARE;
            first->variable = local->variable;
            first->target = NULL;
        } else {
            cw_py_insert(parser->arena, local->home->block, first,
                         &(cw_py_statement){CW_PY_DECLARE, .variable = local->variable});
        }
    }
}

/* A parameter that is assigned to becomes a local, so that parameters never change. */
static void copy_parameters(cw_arena *arena, cw_py_routine *routine)
{
    CW_EACH (parameter, routine->parameters) {
        cw_py_variable *local = *parameter;
        if (local->writes && !local->type.dimensions) {
            *parameter = cw_py_new_variable(arena, routine, local->name, local->type);
            cw_py_insert(arena, &routine->body, routine->body.first,
                         &(cw_py_statement){CW_PY_DECLARE, .variable = local,
                                            .value = cw_py_reference(arena, *parameter)});
        }
    }
}

/* `tid = wp.tid()` names the counter of the loop over the threads. */
static void choose_indices(cw_arena *arena, cw_py_routine *kernel)
{
    static const char *const usual[] = {"i", "j", "k", "l"};
    CW_PY_EACH (statement, kernel->body) {
        const cw_py_expression *value = statement->value;
        if (statement->kind == CW_PY_DECLARE && value && value->kind == CW_PY_THREAD &&
            statement->variable->writes == 1 && !kernel->indices[value->axis]) {
            kernel->indices[value->axis] = statement->variable;
            cw_py_remove(&kernel->body, statement);
        }
    }
    kernel->dimensions = CW_MAX(kernel->dimensions, 1);
    for (uint32_t axis = 0; axis < kernel->dimensions; axis++) {
        if (!kernel->indices[axis]) {
            kernel->indices[axis] = cw_py_new_variable(
                arena, kernel, kernel->dimensions == 1 ? "tid" : usual[axis], CW_PY_TYPE(INT));
        }
    }
}

cw_py_routine *cw_py_parse_routine(cw_py_parser *parser, bool is_kernel)
{
    cw_arena *arena = parser->arena;
    cw_py_routine *routine = CW_NEW(arena, cw_py_routine);
    cw_py_frame frame = {.routine = routine, .names.arena = arena};
    parser->frame = &frame;
    const cw_py_token *header = parser->token;
    cw_py_expect(parser, "def");
    const cw_py_token *name = cw_py_expect_name(parser);
    routine->name = cw_arena_copy(arena, name->text, name->length);
    routine->line = name->line;
    routine->is_kernel = is_kernel;
    parse_parameters(parser, routine);
    if (cw_py_accept(parser, "->") && !cw_py_accept(parser, "None")) {
        routine->result = cw_py_parse_type(parser);
        if (is_kernel) {
            cw_py_refuse(parser, name, "a kernel returns nothing; it writes to an array");
        }
    }
    routine->summary = read_summary(parser);
    cw_py_parse_block(parser, header, &routine->body);
    if (!is_kernel && !cw_py_always_jumps(routine->body)) {
        cw_py_refuse(parser, name, "'%s' must return a value on every path", routine->name);
    }
    if (!parser->has_failed) {
        routine->last_line = parser->token[-1].line;
        declare_locals(parser);
        copy_parameters(arena, routine);
        if (is_kernel) {
            choose_indices(arena, routine);
        }
        cw_py_survey_arrays(routine);
        cw_py_remove_jumps(arena, routine);
    }
    parser->frame = NULL;
    return routine;
}

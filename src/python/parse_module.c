/* The top level of a file: finds what it defines, without running it, and parses its kernels. */
#include "python/parser.h"
#include "python/python.h"

typedef struct {
    const cw_py_token *def;
    uint32_t decorator_line;
} kernel_start;

typedef CW_ARRAY(kernel_start) start_list;

cw_py_global *cw_py_find_global(const cw_py_parser *parser, const cw_py_token *name)
{
    return name->kind != CW_PY_NAME || parser->bindings || cw_py_find_local(parser, name)
               ? NULL
               : cw_map_get(&parser->globals, name->text, name->length);
}

bool cw_py_accept_warp(cw_py_parser *parser)
{
    const cw_py_token *token = parser->token;
    if (token->kind != CW_PY_NAME || !cw_py_is(token + 1, ".")) {
        return false;
    }
    const cw_py_global *global = cw_py_find_global(parser, token);
    bool is_warp = global && global->kind == CW_PY_WARP;
    parser->token += is_warp ? 2 : 0;
    return is_warp;
}

void cw_py_resolve(cw_py_parser *parser, cw_py_global *global, const cw_py_token *use)
{
    if (global->value || global->function) {
        return;
    }
    if (global->again || global->kind == CW_PY_FOREIGN) {
        cw_py_refuse(parser, use,
                     global->again ? "'%.*s' is defined again at line %u; a kernel may use only "
                                     "what has one definition"
                                   : "'%.*s' (line %u) is neither a constant nor a @wp.func at the "
                                     "top level of this file",
                     CW_PY_TEXT(use), (global->again ? global->again : global->start)->line);
        return;
    }
    if (global->is_being_parsed) {
        cw_py_refuse(parser, use, "'%.*s' depends on itself, and recursion is not supported",
                     CW_PY_TEXT(use));
        return;
    }
    global->is_being_parsed = true;
    cw_py_frame *frame = parser->frame;
    const cw_py_token *resume = cw_py_seek(parser, global->start);
    parser->frame = NULL;
    cw_py_descend(parser);
    if (global->kind == CW_PY_FUNCTION) {
        global->function = cw_py_parse_routine(parser, false);
        global->function->number = parser->module->functions.count;
        CW_PUSH(parser->arena, parser->module->functions, global->function);
    } else {
        global->value = cw_py_parse_expression(parser);
        if (parser->token->kind != CW_PY_NEWLINE) {
            cw_py_unexpected(parser, "the end of the constant");
        }
    }
    parser->nesting--;
    parser->frame = frame;
    cw_py_seek(parser, resume);
}

static void define(cw_py_parser *parser, const cw_py_token *name, cw_py_global definition)
{
    cw_py_global **slot = (cw_py_global **)cw_map_slot(&parser->globals, name->text, name->length);
    if (*slot && (*slot)->kind > CW_PY_MATH) {
        (*slot)->again = name;
    } else {
        *slot = CW_NEW(parser->arena, cw_py_global);
        **slot = definition;
    }
}

static void define_import(cw_py_parser *parser, const cw_py_token *name, const cw_py_token *alias)
{
    if (cw_py_is(name, "warp")) {
        define(parser, alias, (cw_py_global){.kind = CW_PY_WARP});
    } else if (cw_py_is(name, "math") || cw_py_is(name, "numpy")) {
        define(parser, alias, (cw_py_global){.kind = CW_PY_MATH});
    }
}

static void survey_import(cw_py_parser *parser)
{
    do {
        const cw_py_token *name = cw_py_advance(parser);
        define_import(parser, name, cw_py_accept(parser, "as") ? cw_py_advance(parser) : name);
    } while (cw_py_accept(parser, ","));
}

/* Notes every name that the line binds. Only `NAME = ...` at the top level gives a constant. */
static void survey_binding(cw_py_parser *parser, bool is_top_level)
{
    const cw_py_token *first = parser->token;
    const cw_py_token *name = first + (cw_py_is(first, "for") || cw_py_is(first, "global"));
    const cw_py_token *sign = name + (name->kind == CW_PY_NAME);
    if (is_top_level && name == first && cw_py_is(sign, ":") && !cw_py_is_keyword(name)) {
        while (sign->kind > CW_PY_NEWLINE && !cw_py_is(sign, "=")) {
            sign++;
        }
    }
    if (is_top_level && name == first && name->kind == CW_PY_NAME && cw_py_is(sign, "=")) {
        define(parser, name, (cw_py_global){.kind = CW_PY_VALUE, .start = sign + 1});
        return;
    }
    for (; name->kind == CW_PY_NAME; name += 2) {
        sign = name + 1;
        bool is_listed = cw_py_is(sign, ",");
        if (is_listed || name != first ||
            (sign->kind == CW_PY_SYMBOL && sign->text[sign->length - 1] == '=')) {
            define(parser, name, (cw_py_global){.kind = CW_PY_FOREIGN, .start = name});
        }
        if (!is_listed) {
            break;
        }
    }
}

static void survey(cw_py_parser *parser, start_list *kernels)
{
    const uint16_t top = parser->token->indent;
    const cw_py_token *decorator = NULL;
    uint32_t decorator_line = 0;             /* of the first in a row */
    uint32_t definition_indent = UINT32_MAX; /* of the outermost def or class that we are in */
    while (parser->token->kind != CW_PY_END) {
        const cw_py_token *first = parser->token;
        definition_indent = first->indent <= definition_indent ? UINT32_MAX : definition_indent;
        bool is_global = definition_indent == UINT32_MAX;
        if (cw_py_accept(parser, "@")) {
            decorator_line = decorator_line ? decorator_line : first->line;
            if (cw_py_accept_warp(parser) &&
                (cw_py_is(parser->token, "kernel") || cw_py_is(parser->token, "func"))) {
                decorator = parser->token;
            }
        } else if (cw_py_accept(parser, "def") || cw_py_accept(parser, "class")) {
            bool is_kernel = decorator && cw_py_is(decorator, "kernel");
            if (is_kernel && first->indent > top) {
                cw_py_refuse(parser, first, "a kernel must be at the top level of its file");
            } else if (is_kernel) {
                CW_PUSH(parser->arena, *kernels, (kernel_start){first, decorator_line});
            }
            bool is_function = decorator && !is_kernel && first->indent <= top;
            if (is_global) {
                define(
                    parser, parser->token,
                    (cw_py_global){is_function ? CW_PY_FUNCTION : CW_PY_FOREIGN, .start = first});
                definition_indent = first->indent;
            }
            decorator = NULL;
            decorator_line = 0;
        } else if (cw_py_accept(parser, "import")) {
            survey_import(parser);
        } else if (is_global) {
            survey_binding(parser, first->indent <= top);
        }
        cw_py_seek(parser, first);
        while (cw_py_advance(parser)->kind > CW_PY_NEWLINE) {
        }
    }
}

static void parse_kernels(cw_py_parser *parser)
{
    /* A kernel that was cut from its file has no imports. */
    static const cw_py_token usual[] = {
        {"warp", .length = 4}, {"wp", .length = 2}, {"math", .length = 4}};
    define_import(parser, &usual[0], &usual[1]);
    define_import(parser, &usual[2], &usual[2]);
    start_list starts = {0};
    survey(parser, &starts);
    CW_EACH (start, starts) {
        const cw_py_token *name = start->def + 1;
        const cw_py_global *global = cw_py_find_global(parser, name);
        if (global && global->again && cw_py_is(global->again - 1, "def")) {
            cw_py_refuse(parser, global->again, "'%.*s' is defined twice", CW_PY_TEXT(name));
        }
        cw_py_seek(parser, start->def);
        CW_PUSH(parser->arena, parser->module->kernels, cw_py_parse_routine(parser, true));
        CW_LAST(parser->module->kernels)->first_line = start->decorator_line;
    }
    if (starts.count == 0) {
        cw_py_refuse(parser, &(cw_py_token){.line = 1, .column = 1},
                     "the source has no function marked @wp.kernel");
    }
}

cw_status cw_py_parse(cw_arena *arena, const char *file, const char *source, size_t size,
                      cw_py_module **module, cw_diagnostic *diagnostic)
{
    if (size > CW_PY_MAX_SOURCE) {
        return cw_fail(diagnostic, CW_INVALID_PYTHON, (cw_location){.file = file},
                       "the source is larger than %d MiB", CW_PY_MAX_SOURCE >> 20);
    }
    *module = CW_NEW(arena, cw_py_module);
    **module = (cw_py_module){.arena = arena, .file = file, .source = source, .size = size};
    cw_py_parser parser = {
        .arena = arena, .module = *module, .globals.arena = arena, .diagnostic = diagnostic};
    if (cw_py_scan(arena, file, source, size, &parser.token, diagnostic) == CW_OK) {
        parse_kernels(&parser);
        if (!parser.has_failed) {
            return CW_OK;
        }
    }
    cw_diagnostic_quote(diagnostic, source, size);
    return CW_INVALID_PYTHON;
}

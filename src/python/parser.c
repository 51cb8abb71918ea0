#include "python/parser.h"

cw_py_expression *cw_py_refuse(cw_py_parser *parser, const cw_py_token *token, const char *format,
                               ...)
{
    /* The parser looks a few tokens ahead. */
    static const cw_py_token ends[4] = {{.text = ""}, {.text = ""}, {.text = ""}, {.text = ""}};
    if (!parser->has_failed) {
        va_list arguments;
        va_start(arguments, format);
        cw_vfail(parser->diagnostic, CW_INVALID_PYTHON,
                 (cw_location){parser->module->file, token->line, token->column}, format,
                 arguments);
        va_end(arguments);
    }
    parser->has_failed = true;
    parser->token = ends;
    return cw_py_literal(parser->arena, CW_PY_TYPE(INT), 1);
}

cw_py_expression *cw_py_unexpected(cw_py_parser *parser, const char *wanted)
{
    const cw_py_token *token = parser->token;
    if (token->kind <= CW_PY_NEWLINE) {
        return cw_py_refuse(parser, token, "expected %s before the end of the line", wanted);
    }
    return cw_py_refuse(parser, token, "expected %s, not '%.*s'", wanted, CW_PY_TEXT(token));
}

void cw_py_expect(cw_py_parser *parser, const char *text)
{
    if (!cw_py_accept(parser, text)) {
        cw_py_unexpected(parser, cw_arena_format(parser->arena, "'%s'", text));
    }
}

const cw_py_token *cw_py_expect_name(cw_py_parser *parser)
{
    if (parser->token->kind != CW_PY_NAME) {
        cw_py_unexpected(parser, "a name");
    }
    return cw_py_advance(parser);
}

void cw_py_descend(cw_py_parser *parser)
{
    if (++parser->nesting > CW_PY_MAX_NESTING) {
        cw_py_refuse(parser, parser->token, "the code nests more than %d deep", CW_PY_MAX_NESTING);
    }
}

const cw_py_token *cw_py_seek(cw_py_parser *parser, const cw_py_token *token)
{
    const cw_py_token *before = parser->token;
    parser->token = parser->has_failed ? before : token;
    return before;
}

bool cw_py_is_keyword(const cw_py_token *token)
{
    static const char *const keywords[] = {
        "None",  "and",    "as",   "assert", "async",  "await",    "break", "class", "continue",
        "def",   "del",    "elif", "else",   "except", "finally",  "for",   "from",  "global",
        "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",   "or",    "pass",
        "raise", "return", "try",  "while",  "with",   "yield",    "True",  "False",
    };
    for (size_t i = 0; i < CW_COUNT_OF(keywords); i++) {
        if (cw_py_is(token, keywords[i])) {
            return true;
        }
    }
    return false;
}

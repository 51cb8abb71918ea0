/* Types, as annotations and as the names of constructors. */
#include "python/parser.h"

/* vec2 to vec4 and mat22 to mat44, with f, d or nothing after. */
static bool read_composite(const cw_py_token *name, cw_py_type *type)
{
    if (name->length < 4) {
        return false;
    }
    const char *text = name->text;
    unsigned rank = memcmp(text, "vec", 3) == 0 ? 1 : memcmp(text, "mat", 3) == 0 ? 2 : 0;
    uint32_t stem = 3 + rank;
    if (rank == 0 || name->length < stem || name->length > stem + 1 || text[3] < '2' ||
        text[3] > '0' + CW_PY_MAX_SIZE || text[stem - 1] != text[3]) {
        return false;
    }
    int suffix = name->length > stem ? text[stem] : 'f';
    *type = (cw_py_type){suffix == 'd' ? CW_PY_DOUBLE : CW_PY_FLOAT, rank, text[3] - '0', 0};
    return suffix == 'f' || suffix == 'd';
}

static bool read_name(const cw_py_token *name, bool is_warps, cw_py_type *type)
{
    cw_py_scalar scalar = cw_py_is(name, "bool")                           ? CW_PY_BOOL
                          : cw_py_is(name, is_warps ? "int32" : "int")     ? CW_PY_INT
                          : cw_py_is(name, is_warps ? "float32" : "float") ? CW_PY_FLOAT
                          : is_warps && cw_py_is(name, "float64")          ? CW_PY_DOUBLE
                                                                           : CW_PY_NOTHING;
    *type = (cw_py_type){.scalar = scalar};
    return scalar != CW_PY_NOTHING || (is_warps && read_composite(name, type));
}

static bool accept_plain_type(cw_py_parser *parser, cw_py_type *type)
{
    const cw_py_token *start = parser->token;
    bool is_warps = cw_py_accept_warp(parser);
    bool is_type = read_name(parser->token, is_warps, type);
    parser->token = is_type ? parser->token + 1 : start;
    return is_type;
}

bool cw_py_accept_type(cw_py_parser *parser, cw_py_type *type)
{
    const cw_py_global *alias = cw_py_find_global(parser, parser->token);
    if (!alias || alias->kind != CW_PY_VALUE || alias->again) {
        return accept_plain_type(parser, type);
    }
    const cw_py_token *name = cw_py_seek(parser, alias->start);
    bool is_type = accept_plain_type(parser, type) && parser->token->kind == CW_PY_NEWLINE;
    cw_py_seek(parser, name + is_type);
    return is_type;
}

static cw_py_type parse_value_type(cw_py_parser *parser)
{
    cw_py_type type;
    if (cw_py_accept_type(parser, &type)) {
        return type;
    }
    cw_py_accept_warp(parser);
    cw_py_refuse(
        parser, parser->token,
        "the type '%.*s' is not supported; there are bool, int, float, wp.float64, wp.vec2 "
        "to wp.vec4d, wp.mat22 to wp.mat44d, and arrays of those",
        CW_PY_TEXT(parser->token));
    return CW_PY_TYPE(INT);
}

/* What follows `wp.array`: (dtype=T, ndim=N) or [T]. */
static cw_py_type parse_array(cw_py_parser *parser, const cw_py_token *name, unsigned dimensions)
{
    cw_py_type type = {0};
    if (cw_py_accept(parser, "[")) {
        type = parse_value_type(parser);
        cw_py_expect(parser, "]");
    } else if (cw_py_accept(parser, "(")) {
        do {
            if (cw_py_accept(parser, "dtype")) {
                cw_py_expect(parser, "=");
                type = parse_value_type(parser);
            } else if (cw_py_accept(parser, "ndim")) {
                cw_py_expect(parser, "=");
                const cw_py_token *digit = cw_py_advance(parser);
                dimensions = digit->length == 1 ? (unsigned)(digit->text[0] - '0') : 0;
            }
        } while (cw_py_accept(parser, ","));
        cw_py_expect(parser, ")");
    }
    if (type.scalar == CW_PY_NOTHING) {
        cw_py_refuse(parser, name, "an array needs a type, as in wp.array(dtype=float)");
    } else if (dimensions < 1 || dimensions > CW_PY_MAX_DIMENSIONS) {
        cw_py_refuse(parser, name, "an array has from 1 to %d dimensions", CW_PY_MAX_DIMENSIONS);
    } else {
        type.dimensions = (uint8_t)dimensions;
    }
    return type;
}

cw_py_type cw_py_parse_type(cw_py_parser *parser)
{
    static const char *const arrays[] = {"array", "array1d", "array2d", "array3d", "array4d"};
    const cw_py_token *start = parser->token;
    if (cw_py_accept_warp(parser)) {
        for (unsigned i = 0; i < CW_COUNT_OF(arrays); i++) {
            if (cw_py_accept(parser, arrays[i])) {
                return parse_array(parser, start, CW_MAX(i, 1));
            }
        }
        parser->token = start;
    }
    return parse_value_type(parser);
}

/*
 * What the parse_*.c files share. One pass parses and checks types.
 *
 * After the first error the parser stands at an end token, and gives stand-ins for what it was
 * asked to parse. So every loop ends, and no caller need test for failure.
 */
#ifndef CW_PYTHON_PARSER_H
#define CW_PYTHON_PARSER_H

#include "python/builtins.h"
#include "python/tokens.h"

/* docs/python.md states these. */
enum {
    CW_PY_MAX_SOURCE = 16 << 20,
    CW_PY_MAX_NESTING = 100,  /* of blocks, expressions in brackets, and definitions in use */
    CW_PY_MAX_DEPTH = 250,    /* of an expression's tree */
    CW_PY_MAX_WEIGHT = 50000, /* nodes and statements in one routine */
    CW_PY_MAX_JUMPS = 100,
};

/* A name at the top level of the file. It is parsed when a kernel first uses it. */
typedef struct {
    enum { CW_PY_WARP, CW_PY_MATH, CW_PY_VALUE, CW_PY_FUNCTION, CW_PY_FOREIGN } kind;
    const cw_py_token *start;
    const cw_py_token *again; /* a second definition */
    bool is_being_parsed;
    cw_py_expression *value;
    cw_py_routine *function;
} cw_py_global;

typedef struct cw_py_scope {
    struct cw_py_scope *parent;
    cw_py_block *block;
    cw_py_statement *current;
    bool is_closed;
} cw_py_scope;

typedef struct {
    cw_py_variable *variable;
    bool is_assigned; /* on every path to here */
    bool is_counter;  /* of a for loop */
    /* Where it must be declared. A parameter or a counter has no home. */
    cw_py_scope *home;
    cw_py_statement *first_use;
} cw_py_local;

/* The state of the routine that is being parsed. */
typedef struct {
    cw_py_routine *routine;
    cw_map names;
    CW_ARRAY(cw_py_local *) locals;
    CW_ARRAY(cw_py_local *) assigned; /* in the order in which they became so */
    cw_py_scope *scope;
    const cw_py_token *thread_use;
    uint32_t loop_depth;
    uint32_t jump_count;
    uint64_t weight;
} cw_py_frame;

typedef struct {
    cw_arena *arena;
    cw_py_module *module;
    const cw_py_token *token;
    cw_map globals;
    cw_py_frame *frame;                /* NULL in a constant or a formula */
    cw_py_expression *const *bindings; /* of a formula */
    uint32_t nesting;
    bool has_failed;
    cw_diagnostic *diagnostic;
} cw_py_parser;

/* parser.c */
cw_py_expression *cw_py_refuse(cw_py_parser *parser, const cw_py_token *token, const char *format,
                               ...) CW_PRINTF(3, 4);
/* Says that `wanted` should stand at the current token. */
cw_py_expression *cw_py_unexpected(cw_py_parser *parser, const char *wanted);
void cw_py_expect(cw_py_parser *parser, const char *text);
const cw_py_token *cw_py_expect_name(cw_py_parser *parser);
/* Counts a level of recursion, which the caller takes off `nesting` again. */
void cw_py_descend(cw_py_parser *parser);
/* Goes on from another token, unless the parser has failed. Returns where it stood. */
const cw_py_token *cw_py_seek(cw_py_parser *parser, const cw_py_token *token);
bool cw_py_is_keyword(const cw_py_token *token);

static inline const cw_py_token *cw_py_advance(cw_py_parser *parser)
{
    return parser->token->kind == CW_PY_END ? parser->token : parser->token++;
}

static inline bool cw_py_accept(cw_py_parser *parser, const char *text)
{
    bool matches = cw_py_is(parser->token, text);
    parser->token += matches;
    return matches;
}

#define CW_PY_TEXT(token) (int)CW_MIN((token)->length, 80), (token)->text
#define CW_PY_TYPE_OF(parser, expression) cw_py_type_name((parser)->arena, (expression)->type)

/* parse_module.c. A local hides a global. */
cw_py_global *cw_py_find_global(const cw_py_parser *parser, const cw_py_token *name);
/* Takes `wp.` or the like, if that comes next. */
bool cw_py_accept_warp(cw_py_parser *parser);
/* Parses a constant or a function, at its first use. */
void cw_py_resolve(cw_py_parser *parser, cw_py_global *global, const cw_py_token *use);

/* parse_routine.c */
cw_py_routine *cw_py_parse_routine(cw_py_parser *parser, bool is_kernel);
cw_py_local *cw_py_find_local(const cw_py_parser *parser, const cw_py_token *name);
cw_py_local *cw_py_add_local(cw_py_parser *parser, const cw_py_token *name, cw_py_type type);
/* Notes that the current statement uses it. */
void cw_py_use_local(cw_py_local *local);

/* parse_statements.c. It starts at the colon of `header`'s line. */
void cw_py_parse_block(cw_py_parser *parser, const cw_py_token *header, cw_py_block *block);

/* parse_assignments.c: any statement that begins with an expression. */
void cw_py_parse_assignment(cw_py_parser *parser, cw_py_statement *statement);
/* Puts a statement before the current one. */
cw_py_statement *cw_py_precede(cw_py_parser *parser, const cw_py_statement *model);

/* parse_types.c. The first takes nothing unless a type that is no array comes next. */
bool cw_py_accept_type(cw_py_parser *parser, cw_py_type *type);
cw_py_type cw_py_parse_type(cw_py_parser *parser);

/* parse_expressions.c */
cw_py_expression *cw_py_parse_expression(cw_py_parser *parser);
cw_py_expression *cw_py_parse_condition(cw_py_parser *parser);
/* These two check types, and blame `token`. */
cw_py_expression *cw_py_check_builtin(cw_py_parser *parser, const cw_py_token *token,
                                      const cw_py_builtin *builtin, unsigned count,
                                      cw_py_expression *const *operands);
cw_py_expression *cw_py_check_choice(cw_py_parser *parser, const cw_py_token *token,
                                     cw_py_expression *condition, cw_py_expression *one,
                                     cw_py_expression *other);
cw_py_expression *cw_py_require(cw_py_parser *parser, const cw_py_token *token,
                                cw_py_expression *value, cw_py_type type, const char *what);
/* The operator of a token such as `@` or `+=`, whose first `length` bytes name it. */
cw_py_expression *cw_py_check_operator(cw_py_parser *parser, const cw_py_token *token,
                                       size_t length, cw_py_expression *left,
                                       cw_py_expression *right);

/* parse_operands.c */
cw_py_expression *cw_py_parse_operand(cw_py_parser *parser);
cw_py_expression *cw_py_check_element(cw_py_parser *parser, const cw_py_token *token,
                                      cw_py_variable *array, unsigned count,
                                      cw_py_expression **indices);
cw_py_expression *cw_py_extent(cw_py_parser *parser, cw_py_variable *array, unsigned axis);

/* parse_calls.c. Each starts at the bracket. */
cw_py_expression *cw_py_parse_construction(cw_py_parser *parser, const cw_py_token *name,
                                           cw_py_type type);
cw_py_expression *cw_py_parse_call(cw_py_parser *parser, const cw_py_token *name,
                                   cw_py_routine *function);
cw_py_expression *cw_py_parse_builtin(cw_py_parser *parser, const cw_py_token *name);
cw_py_expression *cw_py_parse_atomic(cw_py_parser *parser, const cw_py_token *name);
/* Checks that the kernel's launch has that many dimensions. */
cw_py_expression *cw_py_thread(cw_py_parser *parser, const cw_py_token *token, unsigned axis,
                               unsigned dimensions);

#endif

/* A function's statements, whether its values come from PTX or from the source. */
#ifndef CW_TARGETS_RUST_BODY_H
#define CW_TARGETS_RUST_BODY_H

#include "passes/expressions.h"

typedef struct {
    const char *name;
    bool is_cell;     /* a frame that is just a variable, which loads read and stores assign */
    bool needs_value; /* Rust cannot prove that it is set before it is read */
    bool is_mutable;
} cw_rust_variable;

/* How values are written. Text may have several lines. */
typedef struct {
    /* For one that is not inline. It may give NULL. */
    const char *(*statement)(void *context, const cw_value *value);
    const char *(*declaration)(void *context, const cw_value *variable);
    /* For a place of the target's type. */
    const char *(*assigned)(void *context, const cw_value *target, const cw_value *source);
    const char *(*condition)(void *context, const cw_value *value, bool is_negated);
    /* What stands before the brace of a loop that has a test, or NULL. This may be NULL too. */
    const char *(*heading)(void *context, const cw_step *loop);
} cw_rust_style;

typedef struct {
    cw_arena *arena;
    const cw_rust_style *style;
    void *context;
    cw_function *function;
    cw_structure *structure;
    cw_expressions expressions;
    bool has_result;             /* then each `return` is a value's statement */
    cw_rust_variable *variables; /* by value id */
    bool *sets_flag;             /* by step id */
    uint32_t name_count;
} cw_rust_body;

/* assignments.c */

/* Finds what rustc will: which variables need a first value or `mut`, and which flags are read. */
void cw_rust_follow_assignments(cw_rust_body *body);

/* write_statements.c */

const char *cw_rust_name_of(cw_rust_body *body, const cw_value *value);
/* The `if` that makes a `while` of the loop, or NULL. */
const cw_step *cw_rust_test_of(const cw_rust_body *body, const cw_step *loop);
void cw_rust_write_statements(cw_rust_body *body, cw_text *out);

#endif

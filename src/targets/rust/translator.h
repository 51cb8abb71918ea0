/* What the files that translate PTX share. */
#ifndef CW_TARGETS_RUST_TRANSLATOR_H
#define CW_TARGETS_RUST_TRANSLATOR_H

#include "passes/passes.h"
#include "targets/rust/body.h"
#include "targets/rust/rust.h"

typedef struct {
    const cw_variable *variable;
    const char *name;
    cw_type type; /* CW_VOID for a structure */
    bool is_used;
    /* For one that accesses go through. */
    bool is_pointer;
    bool is_written;
    bool is_assigned; /* by index, so it must be `mut` */
    cw_type element;
} cw_rust_parameter;

/* How an access finds its place. Its first source is an index, an address, an offset or an address.
 */
typedef enum {
    CW_RUST_INDEX,
    CW_RUST_AT,
    CW_RUST_BYTE,
    CW_RUST_RAW,
    CW_RUST_PARAMETER
} cw_rust_route;

/* What the passes note about a value for the writer. */
typedef struct {
    cw_rust_route route;
    const char *base; /* the pointer that checks an access, or the parameter that it reads */
    bool is_pointer;  /* that parameter is */
} cw_rust_note;

typedef struct {
    cw_arena *arena;
    const cw_rust_options *options;
    cw_program *program;
    cw_function *function;
    uint32_t local_size;
    CW_ARRAY(cw_rust_parameter) parameters;
    bool uses_window[CW_SPACE_COUNT];
    bool is_unsafe;
    cw_rust_note *notes; /* by value id */

    cw_loop_forest forest;
    cw_bounds bounds;
    cw_rust_body body;
} cw_rust;

#define CW_RUST_TEXT(self, ...) cw_arena_format((self)->arena, __VA_ARGS__)

/* places.c */

const char *cw_rust_window_name(cw_space space);
/* Leaves only accesses of one number. */
cw_status cw_rust_split_accesses(cw_rust *self, cw_diagnostic *diagnostic);
/* Types the parameters and routes the accesses. It makes the notes, so no value may be added later.
 */
void cw_rust_find_places(cw_rust *self);

/* write_expressions.c */

bool cw_rust_is_atom(const cw_rust *self, const cw_value *value);
/* What computes the value, whether or not it has a name. A store is a statement. */
const char *cw_rust_define(cw_rust *self, const cw_value *value);
/* For a place that has a type. */
const char *cw_rust_use(cw_rust *self, const cw_value *value);
const char *cw_rust_negate(cw_rust *self, const cw_value *condition);

/* write_values.c */

void cw_rust_write_body(cw_rust *self, cw_text *out);

/* write_items.c */

void cw_rust_write_function(cw_rust *self, cw_text *out);

#endif

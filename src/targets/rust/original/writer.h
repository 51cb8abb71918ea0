/* What the files that write a routine share. */
#ifndef CW_TARGETS_RUST_ORIGINAL_WRITER_H
#define CW_TARGETS_RUST_ORIGINAL_WRITER_H

#include "targets/rust/body.h"
#include "targets/rust/original/original.h"
#include "targets/rust/original/routine.h"

struct cw_rust_originals {
    cw_arena *arena;
    cw_imported imported;
    const cw_diagnostic *refusal; /* of the whole file */
    cw_map *names;
    cw_map type_names;
    cw_map structures; /* a cw_rust_structure for each type */
    cw_map owners;     /* the routine that declares each shared variable */
};

typedef struct {
    const char *name;
    bool is_in_file; /* or in the crate */
} cw_rust_structure;

/* A loop that counts. */
typedef struct {
    const cw_instruction *start; /* a store */
    const cw_value *test;
    const cw_instruction *advance; /* a store */
} cw_rust_range;

typedef struct {
    cw_arena *arena;
    cw_rust_originals *file;
    cw_routine *routine;
    const cw_program *program; /* from the PTX of a kernel that needs the routine */
    const char *variables;
    cw_loop_forest forest;
    cw_rust_body body;
    const char **parameter_names;
    const cw_instruction **first_stores; /* by a frame's id: the store that declares it */
    cw_rust_range *ranges;               /* by the id of a loop's step */
    bool *is_counter;                    /* by a frame's id */
    bool is_in_unsafe;
} cw_writer;

#define CW_WRITE(self, ...) cw_arena_format((self)->arena, __VA_ARGS__)

/* How tightly an expression holds together. */
typedef enum {
    CW_BINDS_PRIMARY,
    CW_BINDS_UNARY,
    CW_BINDS_CAST,
    CW_BINDS_PRODUCT,
    CW_BINDS_SUM,
    CW_BINDS_BITS,
    CW_BINDS_COMPARISON,
    CW_BINDS_AND,
    CW_BINDS_OR,
    CW_BINDS_LOOSELY,
} cw_binding;

typedef struct {
    const char *text;
    cw_binding binding;
    const char *sign; /* of its outermost operator, if that has two operands */
} cw_phrase;

static inline cw_phrase cw_primary(const char *text)
{
    return (cw_phrase){text, .binding = CW_BINDS_PRIMARY};
}

static inline const char *cw_enclose(const cw_writer *self, cw_phrase phrase, cw_binding limit)
{
    return phrase.binding <= limit ? phrase.text : CW_WRITE(self, "(%s)", phrase.text);
}

/* write_types.c */

/* Of a variable or a value. */
const char *cw_write_type(cw_writer *self, const cw_source_type *type);
/* Of what lies in memory. */
const char *cw_write_stored_type(cw_writer *self, const cw_source_type *type);
cw_phrase cw_write_number(cw_writer *self, const cw_source_type *type, uint64_t bits,
                          bool shows_type);
/* Without contents, it is all zeros. */
const char *cw_write_contents(cw_writer *self, const cw_source_type *type, const char *contents);
const char *cw_write_literal(cw_writer *self, const cw_source_type *type,
                             const char *const *fields);
const char *cw_field_name(const cw_writer *self, const cw_source_type *whole,
                          const cw_member *member);
/* Adds it and those that it holds, unless the file has them. */
void cw_write_structure(cw_writer *self, const cw_source_type *type, cw_text *out);

/* write_values.c */

/* Whether rustc could not tell its type from its text. */
bool cw_is_untyped(cw_writer *self, const cw_value *value);
/* What computes the value, whether or not it has a name. */
cw_phrase cw_define_value(cw_writer *self, const cw_value *value, const cw_source_type *type,
                          bool shows_type);
/* The value as that type. With `shows_type` it is never untyped. */
cw_phrase cw_use_value(cw_writer *self, const cw_value *value, const cw_source_type *type,
                       bool shows_type);
cw_phrase cw_write_truth(cw_writer *self, const cw_value *value, bool is_negated);
/* What stands between its two sources in that type, or NULL if it is a call. */
const char *cw_operator_of(cw_writer *self, const cw_value *value);
/* What follows that. */
cw_phrase cw_write_second(cw_writer *self, const cw_value *value);

/* write_calls.c */

cw_phrase cw_write_call(cw_writer *self, const cw_value *call);
/* As a bool. It has no text unless the call is of a library's function that gives one as an int. */
cw_phrase cw_write_test_call(cw_writer *self, const cw_value *call);

/* write_places.c */

/* `is_assigned` notes which variable must be `mut`. */
cw_phrase cw_write_place(cw_writer *self, const cw_value *address, bool is_assigned);
cw_phrase cw_write_load(cw_writer *self, const cw_value *load);
/* For a frame, a variable, or an address with a role. */
cw_phrase cw_write_pointer(cw_writer *self, const cw_value *address);
/* What a shared, global or constant variable is set to. */
const char *cw_write_variable(cw_writer *self, const cw_value *value);

/* ranges.c */

/* Fills in `ranges` and `is_counter`. */
void cw_find_ranges(cw_writer *self);

/* names.c */

const char *cw_claim_routine_name(cw_map *names, const cw_source_function *function);
/* Names the parameters and variables. Two may have one name if they are not in use together. */
void cw_name_variables(cw_writer *self);

/* write_routine.c */

/* Gives its text, or refuses it. A kernel has `name`, and a helper takes one. */
void cw_write_routine(cw_writer *self, const char *name);

#endif

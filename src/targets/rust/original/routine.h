/* One function of the source, and the passes that make it ready to be written. */
#ifndef CW_TARGETS_RUST_ORIGINAL_ROUTINE_H
#define CW_TARGETS_RUST_ORIGINAL_ROUTINE_H

#include "source/import/import.h"

/* These spread between values. On a cell they tell of what it holds. */
typedef enum {
    CW_MARK_WRITTEN = 1 << 0,   /* a pointer that something is written through */
    CW_MARK_CONTENDED = 1 << 1, /* a pointer to what another block may be writing */
    CW_MARK_INDEX = 1 << 2,     /* an integer that becomes an index */
    CW_MARK_SIGNED = 1 << 3,    /* an integer that is stored as signed */
    CW_MARK_WILD = 1 << 4,      /* an integer that may have wrapped on purpose */
} cw_mark;

typedef struct {
    uint32_t uses;
    cw_instruction *user; /* the last */
    uint32_t stores;      /* to all or part of a frame */
    bool escapes;         /* a frame whose address is taken */
    unsigned marks;
    bool is_inline;
} cw_fact;

typedef struct {
    const char *name;
    unsigned marks;
    bool is_copied; /* a reference that is passed as a value */
} cw_routine_parameter;

typedef struct {
    cw_arena *arena;
    cw_imported *imported;
    cw_source_function *source;
    cw_function *code;
    CW_ARRAY(cw_fact *) facts;
    cw_routine_parameter *parameters;
    bool has_effect; /* beyond its cells */
    bool waits;
    bool returns_object; /* a constructor that has lost its `this` */

    /* For the writer. */
    const char *name;
    const char *text;
    CW_ARRAY(const cw_source_type *) structures; /* that the text names */
    bool is_unsafe;
    bool is_in_file;
} cw_routine;

#define CW_EACH_VALUE(value, routine)                \
    CW_EACH (value##_block, (routine)->code->blocks) \
        CW_EACH_INSTRUCTION (value, *value##_block)

static inline cw_source_note *cw_noted(const cw_routine *self, const cw_value *value)
{
    return cw_note_of(self->source, value);
}

static inline const cw_source_type *cw_source_type_of(const cw_routine *self, const cw_value *value)
{
    return cw_noted(self, value)->type;
}

/* NULL unless it calls a function that has code. */
static inline cw_routine *cw_routine_called_by(const cw_routine *self, const cw_value *value)
{
    const cw_source_function *callee = cw_noted(self, value)->callee;
    return callee ? callee->own : NULL;
}

/* library.c */

typedef enum { CW_LIBRARY_PURE, CW_LIBRARY_ACTS, CW_LIBRARY_WAITS } cw_library_kind;

/* write_calls.c tells how a pattern is read. It is NULL for a function that makes a vector. */
typedef struct {
    const char *names;
    const char *signature;
    const char *pattern;
    cw_library_kind kind;
} cw_library_rule;

const cw_library_rule *cw_find_library_rule(const cw_source_function *function);
bool cw_ignores_arguments(const cw_source_function *function);

/* survey.c */

cw_fact *cw_fact_of(cw_routine *self, const cw_value *value);
/* Counts the uses and stores afresh, and finds which frames escape. */
void cw_survey_routine(cw_routine *self);
/* The first refusal stands. */
void cw_refuse_routine(cw_routine *self, cw_location location, const char *reason);

/* The address that this one is a member or an element of, at any depth. */
const cw_value *cw_whole_of(const cw_routine *self, const cw_value *address);
/* The same, but also through steps and casts. */
const cw_value *cw_root_of(const cw_routine *self, const cw_value *address);
/* Whether two addresses are one, or the same member of one. */
bool cw_is_same_place(const cw_routine *self, const cw_value *a, const cw_value *b);
/* A cell is a frame that does not escape. This gives the one that an access is within, or NULL. */
const cw_value *cw_cell_accessed_by(cw_routine *self, const cw_instruction *access);
/* The same, if the access is to all of it. */
const cw_value *cw_cell_moved_by(cw_routine *self, const cw_instruction *access);

/* Whether it waits, or changes anything but a cell. */
bool cw_acts(cw_routine *self, const cw_instruction *instruction);
bool cw_waits(const cw_routine *self, const cw_instruction *instruction);

typedef struct {
    const cw_value *from;
    const cw_value *to;
} cw_flow;

typedef CW_ARRAY(cw_flow) cw_flows;

void cw_spread_marks(cw_routine *self, cw_flows flows, unsigned forwards, unsigned backwards);

/* pointers.c */

/* What a pointer has its marks on: a cell or a value. It is the frame itself for a local's address.
 */
const cw_value *cw_bearer_of(cw_routine *self, const cw_value *pointer);
/* Its callees must have had their turn. */
void cw_find_written_pointers(cw_routine *self);
/* Its callers must have had their turn. */
void cw_find_contended_pointers(cw_routine *self);

/* references.c */

/* Its callees must have had their turn. It also finds whether it has an effect, and waits. */
void cw_replace_references(cw_routine *self);

/* tidy.c */

/* Leaves each address just before its one use, and no temporary that can be done without. */
void cw_tidy_routine(cw_routine *self);
void cw_forward_temporaries(cw_routine *self);

/* literals.c */

void cw_gather_literals(cw_routine *self);

/* dead_stores.c */

/* Removes what rustc would warn of: all that is computed or assigned and never read. */
void cw_remove_unread(cw_routine *self);

/* conditions.c */

/* Turns the branches of &&, || and ?: into lazy values. */
void cw_fold_conditions(cw_routine *self);

/* types.c */

/* Decides each integer's sign and whether it wraps, and which pointers can write. */
void cw_settle_types(cw_routine *self);
/* Whether it can be written as an integer of either sign. */
bool cw_has_either_sign(const cw_routine *self, const cw_value *value);
/* The type that an operation on two integers or floats reads them as. */
const cw_source_type *cw_operand_type(const cw_routine *self, const cw_value *value);

/* inlining.c */

/* Decides which values are written where they are used. */
void cw_choose_inline(cw_routine *self);

#endif

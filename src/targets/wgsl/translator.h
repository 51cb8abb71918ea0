/* What the files of the WGSL target share. */
#ifndef CW_TARGETS_WGSL_TRANSLATOR_H
#define CW_TARGETS_WGSL_TRANSLATOR_H

#include "passes/expressions.h"
#include "passes/origins.h"
#include "passes/passes.h"
#include "targets/wgsl/wgsl.h"

/* The memory that accesses index. Shared and local memory come first, and then the buffers. */
typedef struct {
    const char *name;
    bool is_used;
    bool is_atomic;
    bool has_integers; /* else its elements can be floats */
} cw_wgsl_array;

enum { CW_WGSL_SHARED, CW_WGSL_LOCAL, CW_WGSL_FIRST_BUFFER };

/* What the passes note about a value for the writer. */
typedef struct {
    const char *name;
    uint32_t array; /* of an access */
} cw_wgsl_note;

/* Where threads may have parted. Each arm of a branch that varies is a new one. */
typedef struct {
    const char *mask; /* if all threads run the code anyway: which of them count; NULL for all */
    bool is_apart;    /* only some threads run the code */
} cw_wgsl_context;

typedef struct {
    bool waits;
    cw_wgsl_context *context;
    cw_wgsl_context *inner[2];
} cw_wgsl_step_state;

typedef struct {
    const char *name;
    const char *text;
    size_t length;
} cw_wgsl_item;

typedef struct {
    cw_arena *arena;
    const cw_wgsl_options *options;
    cw_wgsl_shader *shader;
    cw_program *program;
    cw_function *function;
    uint32_t local_size;
    bool takes_turns;
    CW_ARRAY(cw_wgsl_array) arrays;
    CW_ARRAY(cw_wgsl_note) notes;
    CW_ARRAY(const char *) launch_words; /* their names, from CW_WGSL_ADDRESSES on */
    CW_ARRAY(const char *) texture_names;

    cw_loop_forest forest;
    cw_structure *structure;
    cw_wgsl_step_state *steps;        /* by step id */
    cw_wgsl_context **block_contexts; /* by block id: where it runs */
    cw_wgsl_context **flag_contexts;  /* and where its flag is tested */
    cw_expressions expressions;
    cw_bounds bounds;

    const char *
        *argument_words; /* the text of each word of the parameters; NULL if they are an array */
    cw_type *argument_types;
    cw_map names;
    cw_map library;
    uint32_t name_count;
} cw_wgsl;

/* The pointer is valid until the next call. */
static inline cw_wgsl_note *cw_wgsl_note_of(cw_wgsl *self, const cw_value *value)
{
    while (self->notes.count <= value->id) {
        CW_PUSH(self->arena, self->notes, (cw_wgsl_note){0});
    }
    return &self->notes.items[value->id];
}

/* Kernels have no arguments in the IR, so that operation reads a word of `launch`. */
static inline cw_value *cw_wgsl_launch_word(cw_builder *builder, uint32_t word)
{
    return cw_leaf(builder, CW_OP_ARGUMENT, CW_I32, word);
}

/* textures.c */

void cw_wgsl_bind_textures(cw_wgsl *self);
/* Their words of `launch` come last. */
void cw_wgsl_name_textures(cw_wgsl *self);

/* spaces.c */

/* The high words of generic addresses in the windows are this plus the space. */
enum { CW_WGSL_WINDOW_TAG = 0x10000 };

/* Gives each generic access a space, with branches if need be. */
void cw_wgsl_resolve_spaces(cw_wgsl *self);
/* Removes the operations that convert and test addresses. */
void cw_wgsl_lower_spaces(cw_wgsl *self);

/* accesses.c */

/* Leaves the accesses that WGSL or the library has: scalars, and indivisible runs of words. */
void cw_wgsl_legalise_accesses(cw_wgsl *self);

/* buffers.c */

/* Gives each access an array, and for an address the index of a word, or else of a byte. */
void cw_wgsl_assign_arrays(cw_wgsl *wgsl);

/* legalise.c */

cw_value *cw_wgsl_join_words(cw_builder *builder, cw_value *low, cw_value *high);
cw_value *cw_wgsl_high_word(cw_builder *builder, cw_value *value);
/* Services and traps become calls, and the arithmetic of narrow integers is done in words. */
void cw_wgsl_legalise_operations(cw_wgsl *self);

/* turns.c */

/* Makes the kernel one loop, in which each thread runs to its next wait and then all meet. */
void cw_wgsl_take_turns(cw_wgsl *self);

/* uniformity.c */

bool cw_wgsl_is_wait(const cw_instruction *instruction);
/* Finds a structure in which WGSL can prove that every thread comes to every barrier. */
void cw_wgsl_plan_control(cw_wgsl *wgsl);

/* names.c */

/* A name of WGSL's that is near the wish, and that nothing else has. */
const char *cw_wgsl_claim_name(cw_wgsl *self, const char *wish);
const char *cw_wgsl_parameter_name(const cw_wgsl *self, uint32_t offset);
const char *cw_wgsl_name_of(cw_wgsl *self, const cw_value *value);

/* library.c */

void cw_wgsl_open_library(cw_wgsl *self);
/* The item of that name, or the one that it is an instance of, or NULL. */
const cw_wgsl_item *cw_wgsl_find_item(const cw_wgsl *self, const char *name, size_t length);
/* Appends all that the text refers to, and returns the set of their names. */
cw_map cw_wgsl_link(cw_wgsl *self, cw_text *text);

/* write_expressions.c */

typedef enum { CW_WGSL_PRIMARY, CW_WGSL_PRODUCT, CW_WGSL_SUM, CW_WGSL_LOOSE } cw_wgsl_binding;

typedef struct {
    const char *text;
    cw_wgsl_binding binding;
} cw_wgsl_expression;

const char *cw_wgsl_type_name(const cw_wgsl *self, cw_type type);
bool cw_wgsl_is_atom(const cw_value *value);
/* What computes the value, whether or not it has a name. */
cw_wgsl_expression cw_wgsl_define(cw_wgsl *self, const cw_value *value);
cw_wgsl_expression cw_wgsl_use(cw_wgsl *self, const cw_value *value);
cw_wgsl_expression cw_wgsl_negate(cw_wgsl *self, const cw_value *condition);
/* The same as a use, fit to stand beside any operator or before a comma. */
const char *cw_wgsl_operand(cw_wgsl *self, const cw_value *value);
/* Between a value's own type and its bits. */
const char *cw_wgsl_to_bits(const cw_wgsl *self, cw_type type, const char *text);
const char *cw_wgsl_from_bits(const cw_wgsl *self, cw_type type, const char *text);

/* write_memory.c */

bool cw_wgsl_holds_floats(const cw_wgsl *self, const cw_wgsl_array *array);
/* Whether the access is done under a lock, since WGSL's atomics are a word wide. */
bool cw_wgsl_is_locked(const cw_instruction *access);
/* An expression, or for a store one or more statements without the last semicolon. */
const char *cw_wgsl_write_access(cw_wgsl *self, const cw_instruction *access);

/* write_statements.c */

void cw_wgsl_write_body(cw_wgsl *wgsl, cw_text *out);

/* write_shader.c */

void cw_wgsl_write_shader(cw_wgsl *self);

#endif

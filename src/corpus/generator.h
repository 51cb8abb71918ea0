/* What the parts of the generator share. It writes Python text, which is then compiled as any is.
 */
#ifndef CW_CORPUS_GENERATOR_H
#define CW_CORPUS_GENERATOR_H

#include "base/random.h"
#include "corpus/corpus.h"

/* A row of grammar.def. */
typedef struct {
    cw_category category;
    const char *kinds;
    const char *text;
    const char *names;
    const char *phrase;
} cw_rule;

/* Each list holds names with | between them. Those of inputs have regular plurals. */
typedef struct {
    const char *item;
    bool may_be_grid;
    const char *inputs[3]; /* floats, vectors and matrices */
    const char *outputs[3];
} cw_theme;

typedef enum {
    CW_HOLE_VALUE,    /* of one of `kinds`, or of the rule's own */
    CW_HOLE_CONSTANT, /* one of `literals`, or a parameter with one of `names` */
    CW_HOLE_TABLE,    /* an array of floats */
    CW_HOLE_LOOKUP,   /* the thread's element of an array of integers */
    CW_HOLE_COUNT,    /* either of those, or a constant */
    CW_HOLE_OUTPUT,   /* an array with an element for each thread */
    CW_HOLE_TARGET,   /* an array for atomic functions; `literals` are prefixes for its name */
    CW_HOLE_COUNTER,  /* a new name */
    CW_HOLE_ELEMENT,  /* of a new array, at the loop's counter */
    CW_HOLE_TIME,     /* the loop's counter, scaled */
    CW_HOLE_OWN,      /* the rule's variable, as an operand */
    CW_HOLE_ZERO,
    CW_HOLE_AXIS,
} cw_hole_role;

typedef struct {
    const char *word;
    cw_hole_role role;
    const char *kinds; /* as in grammar.def, and i for an integer */
    const char *names;
    const char *literals;
} cw_hole;

typedef enum {
    CW_BINDS_LOOSELY,
    CW_BINDS_AS_SUM,
    CW_BINDS_AS_PRODUCT,
    CW_BINDS_AS_NAME
} cw_binding;

typedef struct {
    const char *text;
    char kind;
    cw_binding binding;
    /* A bit for each value of which this is a linear function. Operands that shared one could
     * cancel, as in `cross(v, 2.0 * v)`. */
    uint64_t sources;
    bool is_used;
    bool is_varying; /* with some array of floats */
} cw_term;

typedef enum {
    CW_INPUT_ARRAYS,
    CW_SETTINGS,
    CW_OUTPUT_ARRAYS,
    CW_PARAMETER_GROUPS
} cw_parameter_group;

typedef struct {
    const char *name;
    const char *type;
} cw_draft_parameter;

/* A kernel in the making. */
typedef struct {
    cw_arena *arena;
    cw_random random;
    cw_category category;
    const cw_theme *theme;
    unsigned size; /* of vectors */
    bool is_grid;
    bool loads_first; /* each input into a variable */
    bool wants_function;
    int budget; /* of rules */
    bool is_spoiled;

    cw_paths names;
    CW_ARRAY(cw_draft_parameter) parameters[CW_PARAMETER_GROUPS];
    CW_ARRAY(cw_term) loaded;
    CW_ARRAY(cw_term) in_scope;
    unsigned source_count;
    unsigned depth;
    cw_text function;
    cw_text loads;
    cw_text body;

    CW_ARRAY(const cw_rule *) rules; /* that were used, outermost first */
    cw_paths actions;                /* what the description says of each output */
    const char *subject;             /* of the first output */
} cw_draft;

/* words.c */
const cw_theme *cw_pick_theme(cw_random *random);
const cw_hole *cw_find_hole(const char *word, size_t length);
const char *cw_pick_word(cw_draft *draft, const char *list);
/* Gives one that the kernel does not have yet. */
const char *cw_claim_word(cw_draft *draft, const char *list);
const char *cw_plural(cw_draft *draft, const char *word);
/* Its arguments end with NULL. */
const char *cw_join(cw_draft *draft, ...) __attribute__((sentinel));

/* leaves.c */
static inline unsigned cw_rank_of(char kind)
{
    return kind == 'v' || kind == 'd' ? 1 : kind == 'm' || kind == 'q' ? 2 : 0;
}
const char *cw_draft_type(cw_draft *draft, char kind);
const char *cw_draft_index(const cw_draft *draft);
uint64_t cw_new_source(cw_draft *draft);
void cw_draft_line(cw_draft *draft, const char *text);
/* Gives the term a variable with one of the names. */
cw_term cw_name_term(cw_draft *draft, cw_term term, const char *names);
/* An input of kind x, v or m. */
cw_term cw_new_input(cw_draft *draft, char kind);
/* For any role but CW_HOLE_VALUE. `own` and `counter` are the rule's. */
cw_term cw_fill_leaf(cw_draft *draft, const cw_hole *hole, cw_term own, const char *counter);

/* expand.c. It adds one output, with all that leads to it. */
void cw_draft_output(cw_draft *draft);

#endif

/* Decides which values of structured code get a name, and where each is declared. */
#ifndef CW_PASSES_EXPRESSIONS_H
#define CW_PASSES_EXPRESSIONS_H

#include "passes/structure.h"

typedef enum {
    CW_FORM_INLINE,   /* written out where it is used */
    CW_FORM_UNUSED,   /* a statement with no result */
    CW_FORM_CONSTANT, /* declared where it is defined */
    CW_FORM_VARIABLE, /* declared ahead of a step, and assigned later */
} cw_form;

typedef struct {
    cw_value_list variables;
    cw_block_list flags;
} cw_declarations;

typedef struct {
    cw_form *forms;                /* by value id */
    cw_declarations *declarations; /* by step id: what must be declared just before it */
} cw_expressions;

typedef struct {
    /* Whether the value is as short as a name, and can be written anywhere. */
    bool (*is_atom)(const void *context, const cw_value *value);
    /* Whether the user's text has that source more than once. */
    bool (*repeats)(const void *context, const cw_instruction *user, uint32_t index);
    const bool *is_named; /* by value id: values that are to keep a name */
    const void *context;
} cw_expression_rules;

/* Loops must be closed. It first removes the phis that the structure has made needless. */
cw_expressions cw_plan_expressions(cw_arena *arena, cw_function *function,
                                   const cw_structure *structure, cw_expression_rules rules);

#endif

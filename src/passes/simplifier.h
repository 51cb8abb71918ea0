/* What simplify.c, which walks the function, shares with algebra.c, which knows the rules. */
#ifndef CW_PASSES_SIMPLIFIER_H
#define CW_PASSES_SIMPLIFIER_H

#include "passes/passes.h"

typedef struct {
    cw_dominators tree;
    cw_bounds bounds;
    cw_map values;      /* the latest value of each form */
    cw_builder builder; /* ahead of the instruction being simplified */
    unsigned depth;     /* of rules applied to the results of rules */
} cw_simplifier;

/* Simplifies a value that was just built, and returns it or what replaced it. */
cw_value *cw_simplify_value(cw_simplifier *self, cw_value *value);

/* A simpler value that equals this pure one, or NULL. It may reorder the value's sources. */
cw_value *cw_apply_algebra(cw_simplifier *self, cw_value *value);

/* Moves a generic access into the space that its address came from, if that is known. */
void cw_narrow_access_space(cw_simplifier *self, cw_instruction *access);

#endif

/* Inputs for a kernel, and what its Python source makes of them. No compiled code has a say. */
#ifndef CW_CORPUS_TRIAL_H
#define CW_CORPUS_TRIAL_H

#include "corpus/corpus.h"

/* One parameter's numbers. Only an array of floats has the last two. */
typedef struct {
    size_t count;
    double *before;
    double *after;
    double *weights;  /* the adjoint that the backward kernel is given */
    double *gradient; /* at `before`, of the weighted sum of all arrays afterwards */
} cw_trial_argument;

typedef struct {
    uint32_t extent; /* of the launch and of every array, along each axis */
    cw_trial_argument *arguments;
} cw_trial;

/* It depends only on the pair and on `number`. */
cw_status cw_trial_make(cw_arena *arena, const cw_pair *pair, unsigned number, cw_trial *trial,
                        cw_diagnostic *diagnostic);

#endif

/* The names of kernels' parameters, which PTX has lost. */
#ifndef CW_SOURCE_SIGNATURES_H
#define CW_SOURCE_SIGNATURES_H

#include "source/source.h"

typedef struct {
    const char *name;
    cw_words parameters; /* "" for one without a name */
} cw_signature;

typedef CW_ARRAY(cw_signature) cw_signatures;

/* The kernels and their templates that the file defines. `flags` are nvcc's. */
cw_status cw_read_signatures(cw_arena *arena, const char *source, cw_words flags,
                             unsigned architecture, cw_signatures *signatures,
                             cw_diagnostic *diagnostic);

/* NULL if there is no such kernel, or if its overloads disagree. `name` has no scope. */
const char *const *cw_find_parameter_names(const cw_signatures *signatures, const char *name,
                                           uint32_t count);

#endif

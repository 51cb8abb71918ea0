/* What the parts of the emitter share. */
#ifndef CW_PYTHON_EMITTER_H
#define CW_PYTHON_EMITTER_H

#include "python/builtins.h"
#include "python/python.h"

/* The keys of helpers.cuh that are not rows of builtins.def. */
#define CW_PY_OTHER_KEYS(X) X(PRODUCT) X(VEC) X(MAT) X(ALIASES) X(ADD_TO) X(SUBTRACT_FROM) X(SWAP)
enum {
    CW_PY_LAST_ROW = CW_PY_OP_COUNT - 1,
#define KEY(name) CW_PY_KEY_##name,
    CW_PY_OTHER_KEYS(KEY)
#undef KEY
        CW_PY_KEY_COUNT
};

typedef struct {
    const cw_py_routine *routine; /* once something calls it */
    const char *spelling;
    cw_text text;
} cw_py_callee;

typedef struct {
    cw_arena *arena;
    cw_py_device device;
    bool is_unfused;
    const cw_py_routine *routine;
    cw_text *out;
    unsigned depth;
    cw_py_callee *callees; /* each function, and then its adjoint */
    bool needs[CW_PY_KEY_COUNT];
    bool uses_composite[2][CW_PY_MAX_SIZE + 1][2]; /* by rank - 1, size, and whether it is double */
    cw_map names;
    CW_ARRAY(bool *) in_scope;
} cw_py_emitter;

static inline cw_py_callee *cw_py_callee_of(const cw_py_emitter *self,
                                            const cw_py_routine *function)
{
    return &self->callees[2 * function->number + (function->primal != NULL)];
}

/* names.c */

/* The name in the letters that C++ allows. */
const char *cw_py_identifier(cw_arena *arena, const char *name);
/* Gives a spelling that hides nothing, and keeps it until its scope is left. */
const char *cw_py_claim_name(cw_py_emitter *self, const char *name);
/* `mark` is what `in_scope.count` was when the scope began. */
void cw_py_leave_scope(cw_py_emitter *self, uint32_t mark);

/* emit_expressions.c. The first gives the type of an element, for an array. */
void cw_py_emit_type(cw_py_emitter *self, cw_py_type type);
void cw_py_emit_expression(cw_py_emitter *self, const cw_py_expression *expression);

/* emit_statements.c. It writes what lies between the braces. */
void cw_py_emit_block(cw_py_emitter *self, cw_py_block block);
void cw_py_begin_line(cw_py_emitter *self);

/* helpers.c. It writes what the code so far has needed, each with an empty line after it. */
void cw_py_emit_helpers(cw_py_emitter *self);

#endif

/* The operators and functions of builtins.def, and the choice among their overloads. */
#ifndef CW_PYTHON_BUILTINS_H
#define CW_PYTHON_BUILTINS_H

#include "python/syntax.h"

typedef enum {
#define ROW(id, ...) CW_PY_OP_##id,
#include "python/builtins.def"
#undef ROW
    CW_PY_OP_COUNT
} cw_py_op;

enum { CW_PY_MAX_OPERANDS = 3 };

/* The names in a formula of builtins.def, and where their values go. */
#define CW_PY_FORMULA_NAMES "abcrgk"
enum { CW_PY_RESULT = CW_PY_MAX_OPERANDS, CW_PY_GRADIENT, CW_PY_COMMON, CW_PY_BINDING_COUNT };

typedef struct cw_py_builtin {
    cw_py_op op;
    const char *id;
    const char *name;
    const char *signature;
    const char *code;
    const char *adjoints[CW_PY_MAX_OPERANDS];
    const char *common;
    bool is_atomic;
    bool is_private; /* for adjoints; Warp has no such function */
} cw_py_builtin;

extern const cw_py_builtin cw_py_builtins[CW_PY_OP_COUNT];

/* The first row of that name, or NULL. */
const cw_py_builtin *cw_py_find_builtin(const char *name, size_t length);
/* Gives NULL if no row from `first` on has its name and takes those operands. */
cw_py_expression *cw_py_apply(cw_arena *arena, const cw_py_builtin *first, unsigned count,
                              cw_py_expression *const *operands);
/* For operands that are known to fit. `right` may be NULL. */
cw_py_expression *cw_py_operate(cw_arena *arena, const char *name, cw_py_expression *left,
                                cw_py_expression *right);
/* Gives a weak literal the precision of `type`, and leaves anything else as it is. */
cw_py_expression *cw_py_adapt(cw_arena *arena, cw_py_expression *value, cw_py_type type);

static inline bool cw_py_is_op(const cw_py_expression *expression, cw_py_op op)
{
    return expression->kind == CW_PY_BUILTIN && expression->builtin->op == op;
}

static inline bool cw_py_is_negation(const cw_py_expression *expression)
{
    return cw_py_is_op(expression, CW_PY_OP_NEGATE) ||
           cw_py_is_op(expression, CW_PY_OP_NEGATE_EACH);
}

/* An atomic function is always the whole value of its statement. Accepts NULL. */
static inline bool cw_py_is_atomic(const cw_py_expression *value)
{
    return value && value->kind == CW_PY_BUILTIN && value->builtin->is_atomic;
}

static inline bool cw_py_is_extremum(const cw_py_expression *value)
{
    return cw_py_is_atomic(value) && value->builtin->op >= CW_PY_OP_ATOMIC_MIN &&
           value->builtin->op <= CW_PY_OP_ATOMIC_MAX_INT;
}

/* Whether that operand may go unevaluated. */
static inline bool cw_py_is_guarded(const cw_py_expression *expression, unsigned operand)
{
    return operand > 0 &&
           (expression->kind == CW_PY_CHOICE || cw_py_is_op(expression, CW_PY_OP_AND) ||
            cw_py_is_op(expression, CW_PY_OP_OR));
}

/* Whether a gradient passes from the expression to that operand. */
bool cw_py_passes_gradient(const cw_py_expression *expression, unsigned operand);

#endif

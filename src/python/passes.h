/* The steps between the parser and the emitter. */
#ifndef CW_PYTHON_PASSES_H
#define CW_PYTHON_PASSES_H

#include "python/builtins.h"

/* A formula of builtins.def, with the values of CW_PY_FORMULA_NAMES put in. */
cw_py_expression *cw_py_parse_formula(cw_py_module *module, const char *formula,
                                      cw_py_expression *const *bindings);

/* Notes in each array how the routine uses it. */
void cw_py_survey_arrays(cw_py_routine *routine);

/* Sets `straight_body`. Each for loop that is left in it has constant bounds or a step of 1 or -1.
 */
void cw_py_remove_jumps(cw_arena *arena, cw_py_routine *routine);
/* Of a for loop, or -1 unless its bounds are constants. */
int64_t cw_py_turn_count(const cw_py_statement *loop);

/* Sets `is_varied` and `is_useful`. A variable with both needs an adjoint. */
void cw_py_find_activity(cw_py_routine *routine);

/* Removes dead code from a block without jumps, and declares each variable where it is needed. */
void cw_py_tidy(cw_arena *arena, const cw_py_routine *routine, cw_py_block *block);

/* Adds the statements that carry `gradient` from `value` to the adjoints of what that reads. */
void cw_py_propagate(cw_py_module *module, cw_py_routine *adjoint, cw_py_block *out,
                     cw_py_expression *value, cw_py_expression *gradient);
/* The same place in the adjoint of its variable. */
cw_py_expression *cw_py_adjoint_place(cw_arena *arena, const cw_py_expression *place);

#endif

/* What the evaluator's walk over the tree shares with its arithmetic. */
#ifndef CW_PYTHON_EVALUATE_H
#define CW_PYTHON_EVALUATE_H

#include "python/builtins.h"
#include "python/python.h"

typedef union {
    double numbers[CW_PY_MAX_NUMBERS]; /* a matrix's go by rows */
    const cw_py_argument *array;
} cw_py_value;

/*
 * Any builtin but `and` and `or`. An atomic one takes its target's value, and gives the new one.
 * It lowers `*margin` to the operands' distance from a kink, a jump or a pole.
 */
void cw_py_calculate(const cw_py_expression *call, const cw_py_value *operands, cw_py_value *result,
                     double *margin);
/* As a conversion to that type does. */
double cw_py_convert(double number, cw_py_scalar scalar, double *margin);

#endif

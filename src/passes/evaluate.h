/* Computes integer operations at compile time. */
#ifndef CW_PASSES_EVALUATE_H
#define CW_PASSES_EVALUATE_H

#include "ir/ir.h"

/*
 * The instruction's result for these bits of its sources, zero-extended. False for an operation
 * that it does not compute, which includes all that round.
 */
bool cw_evaluate(const cw_instruction *instruction, const uint64_t sources[3], uint64_t *result);

#endif

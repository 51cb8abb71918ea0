/* Rewrites the operations that LLVM lacks in terms of those that it has. */
#ifndef CW_PASSES_EXPAND_H
#define CW_PASSES_EXPAND_H

#include "ir/program.h"

/*
 * Removes permute_bytes, dot4 unless it is kept, and every rounding mode but nearest from all
 * operations but fround. The function is in SSA form, and its blocks stay as they are. Constant
 * sources give shorter code, so fold constants first.
 */
void cw_expand_operations(cw_function *function, bool keeps_dot4);

#endif

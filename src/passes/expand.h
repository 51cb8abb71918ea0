/* Rewrites the operations that LLVM lacks in terms of those that it has. */
#ifndef CW_PASSES_EXPAND_H
#define CW_PASSES_EXPAND_H

#include "ir/program.h"

enum { CW_KEEP_DOT4 = 1, CW_KEEP_ROUNDING = 2 };

/*
 * Removes permute_bytes, and unless they are kept, dot4 and every rounding mode but nearest from
 * all operations but fround. The function is in SSA form, and its blocks stay as they are. Constant
 * sources give shorter code, so fold constants first.
 */
void cw_expand_operations(cw_function *function, unsigned kept);

/* Replaces an `atomic` with a loop around a swap. The caller applies the replacement. */
void cw_expand_atomic(cw_instruction *atomic);

/* Moves a load's or store's bytes as pieces of that type. The caller applies the replacements. */
void cw_reshape_access(cw_instruction *access, cw_type type, bool keeps_together);

#endif

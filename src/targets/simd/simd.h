/* The SIMD compiler: a kernel becomes LLVM IR that runs a whole block, a warp to a vector. */
#ifndef CW_TARGETS_SIMD_H
#define CW_TARGETS_SIMD_H

#include "ir/ir.h"
#include "targets/simd/abi.h"

/* The code is specialised for all of these. They are all 32-bit, so they can be hashed as bytes. */
typedef struct {
    uint32_t block[3];
    uint32_t max_grid_x; /* a low limit proves that global indexes do not wrap */
    uint32_t stack_size; /* bytes of local memory for recursion */
    uint32_t width;      /* lanes: 1, 8, 16 or 32; 0 leaves the choice to the compiler */
    uint32_t has_avx2;   /* use its instructions by name where LLVM would not find them */
} cw_simd_options;

/* Call it under cw_arena_guard(). It does not change the program. */
cw_status cw_simd_compile(cw_arena *arena, const cw_program *source, const cw_simd_options *options,
                          cw_text *llvm, cw_diagnostic *diagnostic);

#endif

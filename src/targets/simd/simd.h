/* The SIMD compiler: a kernel becomes LLVM IR that runs a whole block, a warp to a vector. */
#ifndef CW_TARGETS_SIMD_H
#define CW_TARGETS_SIMD_H

#include "ir/ir.h"
#include "targets/simd/abi.h"

/* Some of the first 32 words of the parameters. The other values are zero. */
typedef struct {
    uint32_t mask;
    uint32_t values[32];
} cw_fixed_words;

/* What the code may take for granted about a block whose shape it learns only when it runs. */
typedef enum {
    CW_BLOCK_FIXED,
    CW_BLOCK_REGULAR, /* it has whole warps, and rows that are a multiple of CW_REGULAR_ROW */
    CW_BLOCK_ANY,     /* the code must be quick */
} cw_openness;

enum { CW_REGULAR_ROW = 8 };

/* The code is specialised for all of these. They are all 32-bit, so they can be hashed as bytes. */
typedef struct {
    /* What the launch is like. */
    uint32_t block[3];
    uint32_t openness;   /* a cw_openness; unless the block is fixed, it is {1024, 1, 1} above */
    uint32_t max_grid_x; /* a low limit proves that global indexes do not wrap */
    uint32_t stack_size; /* bytes of local memory for recursion */
    uint32_t has_huge_memory; /* some allocation is near 4 GiB or beyond */
    uint32_t doubts_pointers; /* they may not be as the layout's `aligned_parameters` ask */
    cw_fixed_words arguments;

    /* How to compile it. */
    uint32_t is_quick;    /* compile time matters, and run time does not */
    uint32_t width;       /* lanes: 1, 8, 16 or 32; 0 leaves the choice to the compiler */
    uint32_t keeps_loops; /* never interchange a loop with the loop over the warps */
    uint32_t has_avx2;    /* use its instructions by name where LLVM would not find them */
    uint32_t is_portable; /* use only what every processor of this architecture has */
    uint32_t is_wasm;
    uint32_t unfuses; /* a multiply-add may round twice where that does little harm */
} cw_simd_options;

static inline uint32_t cw_thread_count(const cw_simd_options *options)
{
    return options->block[0] * options->block[1] * options->block[2];
}

/* Call it under cw_arena_guard(). It does not change the program. */
cw_status cw_simd_compile(cw_arena *arena, const cw_program *source, const cw_simd_options *options,
                          cw_text *llvm, cw_diagnostic *diagnostic);

#endif

/* The SIMD compiler, set up for WebAssembly. runtime/ is linked with what it gives. */
#ifndef CW_TARGETS_WASM_H
#define CW_TARGETS_WASM_H

#include "targets/simd/simd.h"

typedef struct {
    cw_openness openness;
    uint32_t block[3]; /* if it is fixed */
    bool exact_floats;
} cw_wasm_options;

/* Refuses a kernel that needs what the runtime lacks. */
cw_status cw_wasm_check(const cw_program *program, cw_diagnostic *diagnostic);

/* Call it under cw_arena_guard(). The program must have been lowered without matrix operations. */
cw_status cw_wasm_compile(cw_arena *arena, const cw_program *program,
                          const cw_wasm_options *options, cw_text *llvm, cw_diagnostic *diagnostic);

#endif

#include "targets/wasm/wasm.h"

#include <string.h>

enum { STACK_SIZE = 32 << 10 };

cw_status cw_wasm_check(const cw_program *program, cw_diagnostic *diagnostic)
{
    const cw_instruction *request = cw_find_service(program, CW_SERVICE_RUNTIME);
    return request
               ? cw_fail(
                     diagnostic, CW_UNSUPPORTED, request->location,
                     "kernel '%s' uses the device runtime, which is not implemented in WebAssembly",
                     cw_kernel_of(program)->name)
               : CW_OK;
}

cw_status cw_wasm_compile(cw_arena *arena, const cw_program *program,
                          const cw_wasm_options *options, cw_text *llvm, cw_diagnostic *diagnostic)
{
    CW_TRY(cw_wasm_check(program, diagnostic));
    cw_simd_options simd = {
        .block = {CW_MAX_BLOCK_THREADS, 1, 1},
        .openness = options->openness,
        .max_grid_x = INT32_MAX,
        .stack_size = STACK_SIZE,
        .doubts_pointers = true,
        .is_quick = options->openness == CW_BLOCK_ANY,
        .is_wasm = true,
        .unfuses = !options->exact_floats,
    };
    if (options->openness == CW_BLOCK_FIXED) {
        memcpy(simd.block, options->block, sizeof simd.block);
    }
    return cw_simd_compile(arena, program, &simd, llvm, diagnostic);
}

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

/* LLVM 19 copies the sign into a narrow lane when it shifts each by a count of its own. */
static void widen_shifts(cw_function *function)
{
    cw_value_list shifts = cw_find_instructions(function->program->arena, function, CW_OP_SHR_U);
    CW_EACH (shift, shifts) {
        if (cw_type_bits((*shift)->type) < 32) {
            cw_builder builder = cw_builder_before(*shift);
            cw_value *value = cw_resize(&builder, CW_I32, cw_source(*shift, 0), false);
            value = cw_binary(&builder, CW_OP_SHR_U, value,
                              cw_resize(&builder, CW_I32, cw_source(*shift, 1), false));
            cw_replace(*shift, cw_resize(&builder, (*shift)->type, value, false));
        }
    }
    cw_apply_replacements(function);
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
        .doubts_pointers = options->openness == CW_BLOCK_ANY,
        .is_quick = options->openness == CW_BLOCK_ANY,
        .is_wasm = true,
        .unfuses = !options->exact_floats,
    };
    if (options->openness == CW_BLOCK_FIXED) {
        memcpy(simd.block, options->block, sizeof simd.block);
    }
    cw_program *copy = cw_program_clone(arena, program);
    CW_EACH (function, copy->functions) {
        widen_shifts(*function);
    }
    return cw_simd_compile(arena, copy, &simd, llvm, diagnostic);
}

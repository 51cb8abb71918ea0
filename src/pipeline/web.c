#include "pipeline/web.h"

#include "pipeline/worker_client.h"

cw_status cw_wasm_build(cw_arena *arena, const cw_program *program, const cw_wasm_options *options,
                        cw_file *module, cw_diagnostic *diagnostic)
{
    cw_text llvm = {.arena = cw_arena_child(arena)};
    CW_TRY(cw_wasm_compile(llvm.arena, program, options, &llvm, diagnostic));
    cw_status status = cw_worker_compile(llvm.data, llvm.length, module, diagnostic);
    cw_arena_destroy(llvm.arena);
    return status;
}

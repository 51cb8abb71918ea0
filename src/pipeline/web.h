/* From a program to WebAssembly, through the compiler worker. */
#ifndef CW_PIPELINE_WEB_H
#define CW_PIPELINE_WEB_H

#include "base/file.h"
#include "targets/wasm/wasm.h"

/* Call it under cw_arena_guard(). The caller releases `module`. */
cw_status cw_wasm_build(cw_arena *arena, const cw_program *program, const cw_wasm_options *options,
                        cw_file *module, cw_diagnostic *diagnostic);

#endif

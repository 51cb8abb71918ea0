/* Rust that reads like the CUDA source: its functions, variables, types and loops. */
#ifndef CW_TARGETS_RUST_ORIGINAL_H
#define CW_TARGETS_RUST_ORIGINAL_H

#include "source/import/import.h"
#include "targets/rust/rust.h"

typedef struct cw_rust_originals cw_rust_originals;

/*
 * Reads the kernels that the request names; its `has_routine` is not used. Helpers take their names
 * from `names`. If clang cannot read the file, each kernel has that for its refusal.
 */
cw_status cw_rust_read_originals(cw_arena *arena, cw_import_request request, cw_map *names,
                                 cw_rust_originals **result, cw_diagnostic *diagnostic);

/*
 * Writes the kernel of that number, after the types and functions that it is the first to need.
 * `program` and `traits` are those of its PTX. It adds nothing if it gives CW_UNSUPPORTED.
 */
cw_status cw_rust_write_original(cw_rust_originals *originals, uint32_t number,
                                 const cw_program *program, const cw_rust_options *options,
                                 cw_rust_traits traits, cw_text *out, cw_diagnostic *diagnostic);

#endif

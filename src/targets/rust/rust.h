/* From the IR to Rust, for the crate in bindings/rust. */
#ifndef CW_TARGETS_RUST_H
#define CW_TARGETS_RUST_H

#include "targets/rust/syntax.h"

typedef struct {
    const char *name;              /* from cw_rust_claim_name() */
    const char *const *parameters; /* their names in the source, or NULL */
    const cw_type *types;          /* theirs in the PTX, or NULL */
    const char *variables;         /* the static that holds its module's variables */
    uint32_t stack_size;
} cw_rust_options;

/* What the translation of a kernel has shown. */
typedef struct {
    bool is_unsafe;
    bool spins; /* a loop waits for other threads */
} cw_rust_traits;

/* What a file starts with. */
void cw_rust_write_heading(cw_text *out);
void cw_rust_write_variables(cw_text *out, const char *name, const cw_stored_variable *variables,
                             uint32_t count);

/* Refuses a kernel that needs what the crate lacks. */
cw_status cw_rust_check(const cw_program *program, cw_diagnostic *diagnostic);
/* Call it under cw_arena_guard(). It does not change the program, and adds nothing if it fails. */
cw_status cw_rust_write_kernel(cw_text *out, const cw_program *source,
                               const cw_rust_options *options, cw_rust_traits *traits,
                               cw_diagnostic *diagnostic);

#endif

/* What the source calls a kernel and its parameters. */
#ifndef CW_CLI_KERNEL_NAMES_H
#define CW_CLI_KERNEL_NAMES_H

#include "cli/input.h"
#include "source/signatures.h"

typedef struct {
    const char *full; /* with any scope and template arguments */
    const char *unscoped;
    const char *const *parameters; /* NULL if they are unknown */
} cw_kernel_names;

/* For a .cu file, it also adds the flag that keeps the source's lines. */
cw_status cw_read_source_names(cw_arena *arena, cw_options *options, cw_signatures *signatures,
                               cw_diagnostic *diagnostic);

cw_kernel_names cw_name_kernel(cw_arena *arena, const cw_ptx_kernel *kernel,
                               const cw_signatures *signatures);

#endif

/* One kernel's files for the web, and its entry in the manifest. docs/web.md gives the format. */
#ifndef CW_CLI_WEB_KERNEL_H
#define CW_CLI_WEB_KERNEL_H

#include "cli/reports.h"
#include "ptx/ptx.h"
#include "targets/wasm/wasm.h"

typedef CW_ARRAY(cw_wasm_options) cw_wasm_variants;

typedef struct {
    const char *folder;
    bool has_wgsl;
    bool exact_floats;
    cw_wasm_variants wasm; /* the best first */
} cw_web_request;

typedef struct {
    const cw_ptx_module *module;
    const cw_ptx_kernel *kernel;
    const char *name;              /* as in the source, with any scope and template arguments */
    const char *identifier;        /* a plainer form of that, which no other kernel has */
    const char *stem;              /* of its files */
    const char *const *parameters; /* their names, or NULL */
    uint32_t first_variable;       /* where its module's start, in the manifest */
} cw_web_kernel;

/* A target's refusal is no failure. It goes to stderr, and into the entry. */
cw_status cw_write_web_kernel(cw_arena *arena, const cw_web_request *request,
                              const cw_web_kernel *kernel, cJSON **entry,
                              cw_diagnostic *diagnostic);

#endif

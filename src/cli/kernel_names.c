#include "cli/kernel_names.h"

#include <string.h>

#include "cli/reports.h"

cw_status cw_read_source_names(cw_arena *arena, cw_options *options, cw_signatures *signatures,
                               cw_diagnostic *diagnostic)
{
    unsigned architecture = 0;
    if (!cw_is_cuda_source(options->file)) {
        return CW_OK;
    }
    CW_PUSH(arena, options->nvcc_flags, "-lineinfo");
    CW_TRY(cw_input_architecture(options, &architecture, diagnostic));
    return cw_read_signatures(arena, options->file, options->nvcc_flags, architecture, signatures,
                              diagnostic);
}

/* Cuts off a bracketed part that ends the text. */
static void cut_brackets(char *text, char open, char close)
{
    char *at = text + strlen(text);
    for (int depth = 0; at > text && (depth || at[-1] == close) && (depth || !*at); at--) {
        depth += (at[-1] == close) - (at[-1] == open);
    }
    *at = '\0';
}

cw_kernel_names cw_name_kernel(cw_arena *arena, const cw_ptx_kernel *kernel,
                               const cw_signatures *signatures)
{
    const char *signature = cw_demangle(arena, kernel->name);
    char *name =
        cw_arena_format(arena, "%s", signature + (strncmp(signature, "void ", 5) == 0 ? 5 : 0));
    cut_brackets(name, '(', ')');
    char *base = cw_arena_format(arena, "%s", name);
    cut_brackets(base, '<', '>');
    size_t scope_length = strrchr(base, ':') ? (size_t)(strrchr(base, ':') + 1 - base) : 0;
    return (cw_kernel_names){
        name, name + scope_length,
        cw_find_parameter_names(signatures, base + scope_length, kernel->parameters.count)};
}

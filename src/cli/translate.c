/* crosswarp translate. The whole output is made before any of it is written. */
#include <string.h>
#include <sys/stat.h>

#include "cli/input.h"

static cw_status append_ptx(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    cw_text *out = context;
    CW_EACH (image, input->images) {
        cw_ptx_text ptx;
        cw_status status =
            cw_image_extract_ptx(out->arena, *image, input->architecture, &ptx, diagnostic);
        if (status == CW_NO_PTX) {
            continue;
        }
        CW_TRY(status);
        if (out->length) {
            cw_text_format(out, "\n// ---- next module ----\n");
        }
        cw_text_append(out, ptx.text, strnlen(ptx.text, ptx.length));
    }
    return CW_OK;
}

static cw_status append_ir(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    cw_text *out = context;
    for (size_t i = 0; i < cw_ptx_kernel_count(input->module); i++) {
        cw_arena *scratch = cw_arena_child(out->arena);
        cw_program *program = NULL;
        const cw_ptx_kernel *kernel = cw_ptx_kernel_at(input->module, i);
        CW_TRY(cw_ptx_lower(input->module, kernel, scratch, &program, diagnostic));
        if (out->length) {
            cw_text_format(out, "\n");
        }
        cw_program_print(out, program, false);
        cw_arena_destroy(scratch);
    }
    return CW_OK;
}

static const struct {
    const char *name;
    cw_module_visitor *append;
} targets[] = {
    {"ptx", append_ptx},
    {"ir", append_ir},
};

static cw_status find_target(cw_arena *arena, const char *name, cw_module_visitor **append,
                             cw_diagnostic *diagnostic)
{
    cw_text names = {.arena = arena};
    for (size_t i = 0; i < CW_COUNT_OF(targets); i++) {
        if (name && strcmp(name, targets[i].name) == 0) {
            *append = targets[i].append;
            return CW_OK;
        }
        cw_text_format(&names, "%s%s", i ? ", " : "", targets[i].name);
    }
    if (!name) {
        return CW_MISUSE(diagnostic, "--to must name a target: %s", names.data);
    }
    return CW_MISUSE(diagnostic, "there is no target named '%s'; the targets are: %s", name,
                     names.data);
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static cw_status translate(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    cw_module_visitor *append = NULL;
    CW_TRY(find_target(arena, options->target, &append, diagnostic));
    bool to_stdout = !options->output || strcmp(options->output, "-") == 0;
    if (!to_stdout && is_same_file(options->file, options->output)) {
        return CW_MISUSE(diagnostic, "the output '%s' would replace the input", options->output);
    }

    cw_text out = {.arena = arena};
    CW_TRY(cw_visit_modules(arena, options, append, &out, diagnostic));
    if (to_stdout) {
        fwrite(cw_text_string(&out), 1, out.length, stdout);
        return CW_OK;
    }
    return cw_file_write(options->output, out.data, out.length, 0666, diagnostic);
}

const cw_cli_command cw_translate_command = {
    .name = "translate",
    .summary = "write a file's device code in another form",
    .help = "usage: crosswarp translate --to TARGET [--arch ARCH] [NVCC FLAGS] FILE [-o OUTPUT]\n"
            "\n"
            "FILE is a .cu file, PTX, a fat binary, or a program, shared library or object file.\n"
            "\n"
            "  --to ptx      the PTX that Crosswarp would run\n"
            "  --to ir       Crosswarp's own form of each kernel; for debugging, and may change\n"
            "  --arch ARCH   the architecture to compile for or to pick; sm_80 by default\n"
            "  -o OUTPUT     where to write; stdout by default\n"
            "  NVCC FLAGS    for a .cu file, in their form with one dash\n",
    .takes = CW_TAKES_FILE | CW_TAKES_TARGET,
    .run = translate,
};

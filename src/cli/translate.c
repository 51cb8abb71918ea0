/* crosswarp translate. A whole file is made before any of it is written. */
#include "cli/translate.h"

#include <string.h>

#include "base/walk.h"
#include "cli/input.h"
#include "cli/python.h"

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

static cw_status write_text(cw_arena *arena, const cw_options *options, cw_module_visitor *append,
                            cw_diagnostic *diagnostic)
{
    cw_text out = {.arena = arena};
    CW_TRY(cw_visit_modules(arena, options, append, &out, diagnostic));
    return cw_write_output(options, out, diagnostic);
}

static cw_status to_ptx(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    return write_text(arena, options, append_ptx, diagnostic);
}

static cw_status to_ir(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    return write_text(arena, options, append_ir, diagnostic);
}

bool cw_output_is_stdout(const cw_options *options)
{
    return !options->output || strcmp(options->output, "-") == 0;
}

cw_status cw_write_output(const cw_options *options, cw_text text, cw_diagnostic *diagnostic)
{
    if (cw_output_is_stdout(options)) {
        fwrite(cw_text_string(&text), 1, text.length, stdout);
        return CW_OK;
    }
    return cw_file_write(options->output, text.data, text.length, 0666, diagnostic);
}

bool cw_output_is_folder(const cw_options *options)
{
    return options->output &&
           (cw_path_has_suffix(options->output, "/") || cw_is_folder(options->output));
}

cw_status cw_update_file(cw_arena *arena, const char *path, cw_file contents, bool *changed,
                         cw_diagnostic *diagnostic)
{
    cw_file old = {0};
    *changed = !cw_is_regular_file(path) || cw_file_map(path, &old, diagnostic) != CW_OK ||
               old.size != contents.size ||
               (old.size && memcmp(old.data, contents.data, old.size) != 0);
    cw_file_release(&old);
    if (!*changed) {
        return CW_OK;
    }
    CW_TRY(cw_folder_create(cw_folder_of(arena, path), 0777, diagnostic));
    return cw_file_write(path, contents.data, contents.size, 0666, diagnostic);
}

typedef struct {
    const char *name;
    cw_cli_action *run;
} target;

static const target targets[] = {
    {"hip", cw_translate_to_hip},
    {"hsaco", cw_translate_to_hsaco},
    {"wgsl", cw_translate_to_web},
    {"wasm", cw_translate_to_web},
    {"web", cw_translate_to_web},
    {"rust", cw_translate_to_rust},
    {"ptx", to_ptx},
    {"ir", to_ir},
    {"cuda", cw_translate_python},
    {"cpp", cw_translate_python},
};

static cw_status run_target(cw_arena *arena, const target *chosen, const cw_options *options,
                            cw_diagnostic *diagnostic)
{
    const struct {
        const char *name;
        bool is_given;
        const char *targets;
    } limited[] = {
        {"--embed", options->embed != NULL, "hsaco"},
        {"--fast-math", options->fast_math, "hsaco"},
        {"--force", options->force, "hip, rust, wgsl, wasm or web"},
        {"--crate", options->makes_crate, "rust"},
        {"--exact-floats", options->exact_floats, "rust, wgsl, wasm or web"},
        {"--block", options->blocks.count != 0, "wasm or web"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(limited); i++) {
        if (limited[i].is_given && !strstr(limited[i].targets, chosen->name)) {
            return CW_MISUSE(diagnostic, "%s is only for --to %s", limited[i].name,
                             limited[i].targets);
        }
    }
    if (options->output && !cw_is_folder(options->file) &&
        cw_is_same_file(options->file, options->output)) {
        return CW_MISUSE(diagnostic, "the output '%s' would replace the input", options->output);
    }
    return cw_is_python_source(options->file) && chosen->run != cw_translate_python
               ? cw_run_on_python(arena, chosen->run, options, diagnostic)
               : chosen->run(arena, options, diagnostic);
}

static cw_status translate(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    cw_text names = {.arena = arena};
    for (size_t i = 0; i < CW_COUNT_OF(targets); i++) {
        if (options->target && strcmp(options->target, targets[i].name) == 0) {
            return run_target(arena, &targets[i], options, diagnostic);
        }
        cw_text_format(&names, "%s%s", i ? ", " : "", targets[i].name);
    }
    if (!options->target) {
        return CW_MISUSE(diagnostic, "--to must name a target: %s", names.data);
    }
    return CW_MISUSE(diagnostic, "there is no target named '%s'; the targets are: %s",
                     options->target, names.data);
}

const cw_cli_command cw_translate_command = {
    .name = "translate",
    .summary = "write CUDA code in another form",
    .help =
        "usage: crosswarp translate --to TARGET [OPTIONS] [NVCC FLAGS] INPUT [-o OUTPUT]\n"
        "\n"
        "INPUT is a .cu file, PTX, a fat binary, or a program, shared library or object file.\n"
        "For hip it is source. For hsaco it may also be a .hip file. Both take a folder too.\n"
        "Every target takes a .py file of kernels in Warp's dialect, and adds their adjoints.\n"
        "\n"
        "  --to hip        HIP source, with its headers\n"
        "  --to hsaco      code objects for AMD's GPUs\n"
        "  --to wgsl       shaders for WebGPU, with a manifest\n"
        "  --to wasm       WebAssembly, with a manifest\n"
        "  --to web        both of those, in a folder that a page can import\n"
        "  --to rust       Rust, for the crosswarp crate\n"
        "  --to cuda       from Python: CUDA source\n"
        "  --to cpp        from Python: C++ for the CPU\n"
        "  --to ptx        the PTX that Crosswarp would run\n"
        "  --to ir         Crosswarp's own form of each kernel; for debugging, and may change\n"
        "  --arch ARCH     the architecture to compile for or to pick; sm_80 by default\n"
        "                  for hsaco, gfx90a by default, and it may be repeated\n"
        "  --embed LANG    for hsaco: put the code objects in a source file, in c or rust\n"
        "  --fast-math     for hsaco: trade exact division and subnormals for speed\n"
        "  --exact-floats  round as CUDA does; the web's code is slower, and Rust follows the PTX\n"
        "  --block X,Y,Z   for wasm and web: add faster code for that block; may be repeated\n"
        "  --crate         for rust: write a whole crate in the folder that -o names\n"
        "  --force         for hip, the web and --crate: replace output that has been edited\n"
        "  -o OUTPUT       a file or a folder; text goes to stdout by default\n"
        "  NVCC FLAGS      for source, in their form with one dash\n"
        "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_FILE | CW_TAKES_TARGET | CW_TAKES_OUTPUT,
    .run = translate,
};

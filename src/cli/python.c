#include "cli/python.h"

#include "base/walk.h"
#include "cli/translate.h"
#include "python/python.h"
#include "source/scratch.h"

/* A kernel without a derivative is still of use, so that is only a warning. */
static cw_status compile(const char *path, cw_py_device device, cw_text *out,
                         cw_diagnostic *diagnostic)
{
    cw_file source;
    cw_py_module *module = NULL;
    CW_TRY(cw_read_into_arena(out->arena, path, &source, diagnostic));
    CW_TRY(cw_py_parse(out->arena, path, source.data, source.size, &module, diagnostic));
    CW_EACH (kernel, module->kernels) {
        cw_text_add(out, out->length ? "\n" : "");
        cw_py_emit(out, module, *kernel, device);
        if (cw_py_differentiate(module, *kernel, diagnostic) == CW_OK) {
            cw_text_add(out, "\n");
            cw_py_emit(out, module, (*kernel)->adjoint, device);
        } else {
            cw_diagnostic_print_as(diagnostic, "warning", stderr);
        }
    }
    return CW_OK;
}

cw_status cw_translate_python(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    if (!cw_is_python_source(options->file)) {
        return CW_MISUSE(diagnostic, "--to %s takes Python kernels, in a .py file",
                         options->target);
    }
    if (options->architectures.count || options->nvcc_flags.count) {
        return CW_MISUSE(diagnostic, "--to %s takes no architecture and no nvcc flags",
                         options->target);
    }
    bool is_cuda = strcmp(options->target, "cuda") == 0;
    cw_text out = {.arena = arena};
    CW_TRY(compile(options->file, is_cuda ? CW_PY_CUDA : CW_PY_CPU, &out, diagnostic));
    cw_options destination = *options;
    if (cw_output_is_folder(options)) {
        CW_TRY(cw_folder_create(options->output, 0777, diagnostic));
        destination.output =
            cw_arena_format(arena, "%s/%s.%s", options->output, cw_stem_of(arena, options->file),
                            is_cuda ? "cu" : "cpp");
    }
    return cw_write_output(&destination, out, diagnostic);
}

typedef struct {
    cw_cli_action *action;
    cw_options options;
    cw_text cuda;
    char folder[PATH_MAX];
} detour;

static cw_status run_on_cuda(void *context, cw_diagnostic *diagnostic)
{
    detour *self = context;
    cw_arena *arena = self->cuda.arena;
    self->options.file =
        cw_arena_format(arena, "%s/%s.cu", self->folder, cw_stem_of(arena, self->options.file));
    CW_TRY(cw_file_write(self->options.file, self->cuda.data, self->cuda.length, 0600, diagnostic));
    return self->action(arena, &self->options, diagnostic);
}

cw_status cw_run_on_python(cw_arena *arena, cw_cli_action *action, const cw_options *options,
                           cw_diagnostic *diagnostic)
{
    detour self = {.action = action, .options = *options, .cuda.arena = arena};
    CW_TRY(compile(options->file, CW_PY_CUDA, &self.cuda, diagnostic));
    return cw_with_scratch(self.folder, run_on_cuda, &self, diagnostic);
}

/* translate --to rust: one file, or with --crate a crate that has a copy of ours in it. */
#include <string.h>

#include "base/walk.h"
#include "cli/kernel_names.h"
#include "cli/manifest.h"
#include "cli/reports.h"
#include "cli/translate.h"
#include "targets/rust/original/original.h"

enum { STACK_SIZE = 8 << 10 };

typedef struct {
    cw_arena *arena;
    const cw_options *options;
    cw_signatures signatures;
    cw_rust_originals *originals; /* NULL if all is to come from PTX */
    cw_map names;
    cw_text text;
    uint32_t module_count;
    uint32_t kernel_count;
    uint32_t refusal_count;
    uint32_t fallback_count; /* of kernels that could not follow the source */
} rust_job;

/* The PTX decides whether a kernel can be translated, and stands in where the source cannot. */
static cw_status write_kernel(rust_job *self, const cw_program *program, uint32_t number,
                              const cw_rust_options *options, cw_diagnostic *diagnostic)
{
    cw_text text = {.arena = program->arena};
    cw_rust_traits traits;
    CW_TRY(cw_rust_write_kernel(&text, program, options, &traits, diagnostic));
    if (self->originals && cw_rust_write_original(self->originals, number, program, options, traits,
                                                  &self->text, diagnostic) == CW_OK) {
        return CW_OK;
    }
    cw_text_format(&self->text, "\n");
    if (self->originals) {
        const char *slash = strrchr(diagnostic->file, '/');
        const char *place =
            diagnostic->line
                ? cw_arena_format(self->arena, "%s:%u: ", slash ? slash + 1 : diagnostic->file,
                                  diagnostic->line)
                : "";
        cw_rust_write_comment(&self->text, cw_arena_format(self->arena, "From PTX. %s%s.", place,
                                                           diagnostic->message));
        self->fallback_count++;
    }
    cw_text_append(&self->text, text.data, text.length);
    return CW_OK;
}

static cw_status add_kernel(rust_job *self, const cw_ptx_module *module, uint32_t number,
                            const cw_rust_options *options, cw_diagnostic *diagnostic)
{
    cw_arena *scratch = cw_arena_child(self->arena);
    cw_program *program = NULL;
    cw_status status =
        cw_ptx_lower(module, cw_ptx_kernel_at(module, number), scratch, &program, diagnostic);
    status = status == CW_OK ? write_kernel(self, program, number, options, diagnostic) : status;
    cw_arena_destroy(scratch);
    self->kernel_count++;
    if (status != CW_UNSUPPORTED) {
        return status;
    }
    self->refusal_count++;
    cw_print_refusal(self->arena, diagnostic);
    return CW_OK;
}

static cw_status add_kernels(rust_job *self, const cw_input_module *input, const char *variables,
                             cw_diagnostic *diagnostic)
{
    const cw_options *options = self->options;
    cw_import_request request = {options->file, options->nvcc_flags,
                                 .architecture = input->architecture};
    CW_ARRAY(cw_rust_options) kernels = {0};
    for (size_t i = 0; i < cw_ptx_kernel_count(input->module); i++) {
        const cw_ptx_kernel *kernel = cw_ptx_kernel_at(input->module, i);
        cw_kernel_names names = cw_name_kernel(self->arena, kernel, &self->signatures);
        CW_PUSH(self->arena, request.symbols, kernel->name);
        CW_PUSH(self->arena, kernels,
                (cw_rust_options){cw_rust_claim_name(&self->names, names.unscoped),
                                  names.parameters, kernel->parameter_types.items, variables,
                                  STACK_SIZE});
    }
    if (cw_is_cuda_source(options->file) && !options->exact_floats) {
        CW_TRY(cw_rust_read_originals(self->arena, request, &self->names, &self->originals,
                                      diagnostic));
    }
    for (uint32_t i = 0; i < kernels.count; i++) {
        CW_TRY(add_kernel(self, input->module, i, &kernels.items[i], diagnostic));
    }
    return CW_OK;
}

static cw_status add_module(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    rust_job *self = context;
    const char *name = self->module_count++
                           ? cw_arena_format(self->arena, "VARIABLES_%u", self->module_count)
                           : "VARIABLES";
    size_t start = self->text.length;
    CW_TRY(add_kernels(self, input, name, diagnostic));
    if (!strstr(self->text.data + start, name)) {
        return CW_OK;
    }
    uint32_t count = (uint32_t)cw_ptx_variable_count(input->module);
    cw_stored_variable *variables = NULL;
    CW_TRY(cw_ptx_store_variables(self->arena, input->module, &variables, diagnostic));
    for (uint32_t i = 0; i < count; i++) {
        variables[i].variable.name = cw_demangle(self->arena, variables[i].variable.name);
    }
    cw_rust_write_variables(&self->text, name, variables, count);
    return CW_OK;
}

static cw_status write_crate(const rust_job *self, const cw_options *options,
                             cw_diagnostic *diagnostic)
{
    cw_map names = {.arena = self->arena};
    const char *manifest =
        cw_arena_format(self->arena,
                        "[package]\nname = \"%s\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n"
                        "[dependencies]\ncrosswarp = { path = \"crosswarp\" }\n",
                        cw_rust_claim_name(&names, cw_stem_of(self->arena, options->file)));
    cw_folder_entries files = {0};
    CW_PUSH(self->arena, files,
            (cw_folder_entry){"Cargo.toml", {.data = manifest, .size = strlen(manifest)}});
    CW_PUSH(self->arena, files,
            (cw_folder_entry){"src/lib.rs", {.data = self->text.data, .size = self->text.length}});
    CW_TRY(cw_gather_installed(self->arena, "share/crosswarp/rust", &files, diagnostic));
    return cw_write_with_manifest(self->arena, options->output, files.items, files.count,
                                  options->force, diagnostic);
}

cw_status cw_translate_to_rust(cw_arena *arena, const cw_options *options,
                               cw_diagnostic *diagnostic)
{
    if (options->makes_crate && cw_output_is_stdout(options)) {
        return CW_MISUSE(diagnostic, "--crate needs -o and a folder");
    }
    if (!options->makes_crate && options->output &&
        (cw_is_folder(options->output) || cw_path_has_suffix(options->output, "/"))) {
        return CW_MISUSE(diagnostic, "-o names a folder; name a .rs file, or add --crate");
    }
    cw_options own = *options;
    rust_job self = {arena, &own, .names.arena = arena, .text.arena = arena};
    cw_rust_write_heading(&self.text);
    CW_TRY(cw_read_source_names(arena, &own, &self.signatures, diagnostic));
    CW_TRY(cw_visit_modules(arena, &own, add_module, &self, diagnostic));
    if (self.kernel_count == 0) {
        return cw_fail(diagnostic, CW_NOT_FOUND, (cw_location){.file = options->file},
                       "there is no kernel here; a template needs an instantiation");
    }
    if (self.refusal_count < self.kernel_count) {
        CW_TRY(options->makes_crate ? write_crate(&self, options, diagnostic)
                                    : cw_write_output(options, self.text, diagnostic));
    }
    if (self.fallback_count) {
        (void)fprintf(
            stderr,
            "crosswarp: note: %u of %u kernels follow their PTX and not their source; a comment "
            "on each says why\n",
            self.fallback_count, self.kernel_count);
    }
    return self.refusal_count ? cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                                        "refused %u of %u kernels, and wrote any others",
                                        self.refusal_count, self.kernel_count)
                              : CW_OK;
}

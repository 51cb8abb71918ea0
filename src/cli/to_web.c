/* translate --to wgsl, wasm and web. Jobs leave their files in a scratch folder until all have
 * ended. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/walk.h"
#include "cli/batch.h"
#include "cli/input.h"
#include "cli/kernel_names.h"
#include "cli/manifest.h"
#include "cli/translate.h"
#include "cli/web_kernel.h"

enum { FORMAT = 1, MAX_STEM = 100 };

typedef struct {
    cw_arena *arena;
    cw_options options;
    cw_web_request request;
    const char *folder;
    const char *only_stem; /* if -o names one kernel's file */
    cw_signatures signatures;
    cw_map stems;
    cJSON *manifest;
    CW_ARRAY(cw_web_kernel) kernels; /* of the module in hand */
    cw_folder_entries files;
    uint32_t refusal_count;
    cw_diagnostic failure;
} web_job;

/* Names */

static const char *claim_stem(web_job *self, const char *name)
{
    cw_text stem = {.arena = self->arena};
    for (const char *at = name; *at && stem.length < MAX_STEM; at++) {
        if (isalnum((unsigned char)*at) || *at == '_') {
            cw_text_append(&stem, at, 1);
        } else if (stem.length && isalnum((unsigned char)at[1])) {
            cw_text_append(&stem, "_", 1);
        }
    }
    /* Some file systems ignore case. */
    for (uint32_t number = 1;; number++) {
        const char *unique =
            number == 1 && stem.length
                ? stem.data
                : cw_arena_format(self->arena, "%s_%u", cw_text_string(&stem), number);
        char *key = cw_arena_format(self->arena, "%s", unique);
        for (char *at = key; *at; at++) {
            *at = (char)tolower((unsigned char)*at);
        }
        void **slot = cw_map_slot(&self->stems, key, strlen(key));
        if (!*slot) {
            *slot = key;
            return unique;
        }
    }
}

static void name_kernel(web_job *self, cw_web_kernel *own)
{
    cw_kernel_names names = cw_name_kernel(self->arena, own->kernel, &self->signatures);
    own->name = names.full;
    own->identifier = claim_stem(self, names.unscoped);
    own->stem = self->only_stem ? self->only_stem : own->identifier;
    own->parameters = names.parameters;
}

/* Variables */

static const char *in_hexadecimal(cw_arena *arena, const char *bytes, uint64_t size)
{
    while (size && !bytes[size - 1]) {
        size--;
    }
    char *text = cw_arena_allocate(arena, (2 * size) + 1, 1);
    for (uint64_t i = 0; i < 2 * size; i++) {
        text[i] = "0123456789abcdef"[((uint8_t)bytes[i / 2] >> (i % 2 ? 0 : 4)) % 16];
    }
    return text;
}

static void describe_variable(const web_job *self, const cw_stored_variable *stored, uint32_t first)
{
    const cw_variable *variable = &stored->variable;
    cJSON *entry = cw_append_object(cJSON_GetObjectItem(self->manifest, "variables"));
    cJSON_AddStringToObject(entry, "name", cw_demangle(self->arena, variable->name));
    cJSON_AddStringToObject(entry, "space",
                            variable->space == CW_SPACE_CONSTANT ? "constant" : "global");
    cJSON_AddNumberToObject(entry, "size", (double)variable->size);
    cJSON_AddNumberToObject(entry, "alignment", variable->alignment);
    cJSON_AddStringToObject(
        entry, "contents",
        in_hexadecimal(self->arena, stored->contents, stored->contents ? variable->size : 0));
    cJSON *references = cJSON_AddArrayToObject(entry, "references");
    CW_EACH (reference, stored->references) {
        cJSON *item = cw_append_object(references);
        cJSON_AddNumberToObject(item, "offset", (double)reference->offset);
        cJSON_AddNumberToObject(item, "variable", first + reference->variable);
    }
}

/* Kernels */

static const char *entry_path(const web_job *self, uint32_t job)
{
    return cw_arena_format(self->arena, "%s/.%u.json", self->request.folder, job);
}

static cw_status run_job(void *context, uint32_t job, uint64_t *is_refused,
                         cw_diagnostic *diagnostic)
{
    const web_job *self = context;
    cJSON *entry = NULL;
    CW_TRY(cw_write_web_kernel(self->arena, &self->request, &self->kernels.items[job], &entry,
                               diagnostic));
    *is_refused = cJSON_HasObjectItem(entry, "refused");
    const char *text = cJSON_PrintUnformatted(entry);
    return cw_file_write(entry_path(self, job), text, strlen(text), 0666, diagnostic);
}

static void finish_job(void *context, uint32_t job, uint64_t is_refused,
                       const cw_diagnostic *failure)
{
    web_job *self = context;
    self->refusal_count += is_refused;
    if (failure && self->failure.status == CW_OK) {
        self->failure = *failure;
        (void)snprintf(self->failure.message, sizeof self->failure.message,
                       "in kernel '%.200s': %.800s", self->kernels.items[job].name,
                       failure->message);
    }
}

static cw_status add_module(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    web_job *self = context;
    cJSON *entries = cJSON_GetObjectItem(self->manifest, "kernels");
    size_t count = cw_ptx_kernel_count(input->module);
    if (self->only_stem && cJSON_GetArraySize(entries) + count > 1) {
        return CW_MISUSE(diagnostic,
                         "each kernel gets a file, and there are several; let -o name a folder");
    }
    uint32_t first = (uint32_t)cJSON_GetArraySize(cJSON_GetObjectItem(self->manifest, "variables"));
    cw_stored_variable *variables = NULL;
    CW_TRY(cw_ptx_store_variables(self->arena, input->module, &variables, diagnostic));
    for (size_t i = 0; i < cw_ptx_variable_count(input->module); i++) {
        describe_variable(self, &variables[i], first);
    }
    self->kernels.count = 0;
    for (size_t i = 0; i < count; i++) {
        CW_PUSH(self->arena, self->kernels,
                (cw_web_kernel){input->module, cw_ptx_kernel_at(input->module, i),
                                .first_variable = first});
        name_kernel(self, &CW_LAST(self->kernels));
    }
    CW_TRY(cw_run_batch(&(cw_batch){self->kernels.count, self, run_job, finish_job, NULL},
                        diagnostic));
    *diagnostic = self->failure;
    CW_TRY(diagnostic->status);
    for (uint32_t job = 0; job < count; job++) {
        cw_file text;
        CW_TRY(cw_read_into_arena(self->arena, entry_path(self, job), &text, diagnostic));
        cJSON_AddItemToArray(entries, cJSON_Parse(text.data));
    }
    return CW_OK;
}

/* Output */

static cw_status deliver(web_job *self, cw_diagnostic *diagnostic)
{
    CW_TRY(cw_gather_folder(self->arena, self->request.folder, &self->files, diagnostic));
    if (!self->folder) {
        bool is_first = true;
        CW_EACH (file, self->files) {
            if (!cw_path_has_suffix(file->name, ".heap.wgsl")) {
                printf("%s// ---- %s ----\n%s", is_first ? "" : "\n", file->name,
                       file->contents.data);
                is_first = false;
            }
        }
        return CW_OK;
    }
    CW_TRY(self->request.has_wgsl && self->request.wasm.count
               ? cw_gather_installed(self->arena, "share/crosswarp/web", &self->files, diagnostic)
               : CW_OK);
    const char *text = cw_arena_format(self->arena, "%s\n", cJSON_Print(self->manifest));
    const char *name =
        cw_arena_format(self->arena, "%s.json", self->only_stem ? self->only_stem : "kernels");
    CW_PUSH(self->arena, self->files,
            (cw_folder_entry){name, {.data = text, .size = strlen(text)}});
    return cw_write_with_manifest(self->arena, self->folder, self->files.items, self->files.count,
                                  self->options.force, diagnostic);
}

static cw_status translate(void *context, cw_diagnostic *diagnostic)
{
    web_job *self = context;
    cw_options *options = &self->options;
    CW_TRY(cw_read_source_names(self->arena, options, &self->signatures, diagnostic));
    cw_keep_json_in(self->arena);
    self->manifest = cJSON_CreateObject();
    cJSON_AddNumberToObject(self->manifest, "format", FORMAT);
    cJSON *kernels = cJSON_AddArrayToObject(self->manifest, "kernels");
    cJSON_AddArrayToObject(self->manifest, "variables");
    CW_TRY(cw_visit_modules(self->arena, options, add_module, self, diagnostic));
    if (!kernels->child) {
        return cw_fail(diagnostic, CW_NOT_FOUND, (cw_location){.file = options->file},
                       "there is no kernel here; a template needs an instantiation");
    }
    CW_TRY(deliver(self, diagnostic));
    return self->refusal_count ? cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                                         "refused %u of %d kernels, and wrote any others",
                                         self->refusal_count, cJSON_GetArraySize(kernels))
                               : CW_OK;
}

/* Options */

static cw_status parse_block(const char *text, uint32_t block[3], cw_diagnostic *diagnostic)
{
    uint64_t threads = 1;
    const char *at = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end = (char *)at;
        unsigned long size = *at ? strtoul(at, &end, 10) : 1;
        block[axis] = (uint32_t)CW_MIN(size, UINT16_MAX);
        threads *= block[axis];
        at = end + (*end == ',' && axis < 2 && end[1]);
    }
    return *at || threads == 0 || threads > CW_MAX_BLOCK_THREADS
               ? CW_MISUSE(diagnostic,
                           "'%s' is no block; try 256 or 16,16, with at most %d threads", text,
                           CW_MAX_BLOCK_THREADS)
               : CW_OK;
}

static cw_status choose_variants(web_job *self, cw_diagnostic *diagnostic)
{
    cw_wasm_options variant = {.exact_floats = self->options.exact_floats};
    CW_EACH (block, self->options.blocks) {
        CW_TRY(parse_block(*block, variant.block, diagnostic));
        CW_PUSH(self->arena, self->request.wasm, variant);
    }
    for (variant.openness = CW_BLOCK_REGULAR; variant.openness <= CW_BLOCK_ANY;
         variant.openness++) {
        CW_PUSH(self->arena, self->request.wasm, variant);
    }
    return CW_OK;
}

static cw_status choose_output(web_job *self, cw_diagnostic *diagnostic)
{
    const cw_options *options = &self->options;
    if (cw_output_is_stdout(options)) {
        return self->request.wasm.count
                   ? CW_MISUSE(diagnostic, "--to %s needs -o and a folder", options->target)
                   : CW_OK;
    }
    self->folder = options->output;
    if (!cw_output_is_folder(options) && strcmp(options->target, "web") != 0 &&
        cw_path_has_suffix(options->output, cw_arena_format(self->arena, ".%s", options->target))) {
        self->folder = cw_folder_of(self->arena, options->output);
        self->only_stem = cw_stem_of(self->arena, options->output);
    }
    return CW_OK;
}

cw_status cw_translate_to_web(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    char scratch[PATH_MAX];
    web_job self = {arena, *options, .stems.arena = arena,
                    .request = {scratch, strcmp(options->target, "wasm") != 0,
                                .exact_floats = options->exact_floats}};
    CW_TRY(strcmp(options->target, "wgsl") != 0 ? choose_variants(&self, diagnostic) : CW_OK);
    CW_TRY(choose_output(&self, diagnostic));
    CW_TRY(cw_folder_create_temporary(scratch, diagnostic));
    cw_status status = cw_arena_guard(translate, &self, diagnostic);
    cw_folder_remove(scratch);
    return status;
}

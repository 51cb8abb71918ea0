/* The steps of a translation to HIP, in order. */
#include <unistd.h>

#include "base/paths.h"
#include "source/hip/translator.h"
#include "source/stand_in.h"

static void add_include_folder(cw_hip_translator *self, const char *folder)
{
    /* Those of a CUDA toolkit are not the user's. */
    if (access(cw_arena_format(self->arena, "%s/cuda_runtime_api.h", folder), F_OK) != 0 &&
        access(cw_arena_format(self->arena, "%s/cuda/std", folder), F_OK) != 0) {
        CW_PUSH(self->arena, self->include_folders, folder);
        CW_PUSH(self->arena, self->flags, cw_arena_format(self->arena, "-I%s", folder));
    }
}

static void read_flags(cw_hip_translator *self)
{
    const cw_words *given = &self->request->flags;
    for (uint32_t i = 0; i < given->count; i++) {
        const char *flag = given->items[i];
        const char *value =
            cw_nvcc_flag_takes_value(flag) && i + 1 < given->count ? given->items[++i] : NULL;
        if (strcmp(flag, "-std") == 0 || strncmp(flag, "-std=", strlen("-std=")) == 0) {
            CW_PUSH(self->arena, self->flags,
                    value ? cw_arena_format(self->arena, "-std=%s", value) : flag);
        } else if (flag[1] == 'I') {
            add_include_folder(self, value ? value : flag + 2 + (flag[2] == '='));
        } else if (flag[1] == 'D' || flag[1] == 'U') {
            CW_PUSH(self->arena, self->flags,
                    cw_arena_format(self->arena, "-%c%s", flag[1],
                                    value ? value : flag + 2 + (flag[2] == '=')));
        }
    }
}

static void find_pasting_macros(cw_hip_translator *self, const cw_source_file *file)
{
    for (uint32_t i = 0; i < file->tokens.count; i = cw_end_of_line(file, i)) {
        uint32_t end = cw_starts_directive(file, i) && cw_token_is(file, i + 1, "define")
                           ? cw_end_of_line(file, i)
                           : i;
        for (uint32_t at = i + 3; at < end; at++) {
            /* A macro that uses such a macro may pass its arguments on. */
            if (cw_token_is(file, at, "##") ||
                cw_map_get(&self->pasting_macros, cw_token_text(file, at),
                           file->tokens.items[at].length)) {
                *cw_map_slot(&self->pasting_macros, cw_token_text(file, i + 2),
                             file->tokens.items[i + 2].length) = self;
            }
        }
    }
}

/* clang sees no declaration in a macro that is not used, or in code that is switched off. */
static void find_hidden_variables(cw_hip_translator *self, const cw_source_file *file)
{
    for (uint32_t i = 1; i < file->tokens.count; i++) {
        bool follows_type =
            file->tokens.items[i - 1].kind == CW_TOKEN_NAME && !cw_token_is(file, i - 1, "return");
        if (cw_token_is(file, i + 1, "=") || (follows_type && cw_token_is(file, i + 1, ";"))) {
            *cw_map_slot(&self->declared, cw_token_text(file, i), file->tokens.items[i].length) =
                self;
        }
    }
}

/* A header makes most sense within a file that includes it, so those come first. */
static cw_status survey_outputs(cw_hip_translator *self, cw_diagnostic *diagnostic)
{
    for (int takes_headers = 0; takes_headers < 2; takes_headers++) {
        CW_EACH (file, self->outputs) {
            if (!(*file)->text.data && (takes_headers || cw_is_source_name((*file)->path))) {
                CW_TRY(cw_survey(self, *file, diagnostic));
            }
        }
    }
    return CW_OK;
}

static cw_status add_support(cw_hip_translator *self, cw_diagnostic *diagnostic)
{
    cw_arena *arena = self->arena;
    char folder[PATH_MAX];
    cw_paths names = {0};
    cw_install_path(folder, sizeof folder, "share/crosswarp/hip/support");
    CW_TRY(cw_list_files(arena, folder, NULL, &names, diagnostic));
    CW_EACH (name, names) {
        cw_file contents;
        CW_TRY(cw_read_into_arena(arena, cw_arena_format(arena, "%s/%s", folder, *name), &contents,
                                  diagnostic));
        cw_hip_output output = {.name = cw_arena_format(arena, CW_SUPPORT_FOLDER "/%s", *name),
                                .text.arena = arena};
        cw_text_append(&output.text, contents.data, contents.size);
        CW_PUSH(arena, self->result->files, output);
    }
    cw_hip_output output = {.name = CW_SUPPORT_FOLDER "/architecture.h", .text.arena = arena};
    cw_text_format(&output.text,
                   "// The compute capability whose code is compiled, as __CUDA_ARCH__ gives it.\n"
                   "#pragma once\n\n#define CW_TARGET_ARCH %u0\n",
                   self->request->architecture);
    CW_PUSH(arena, self->result->files, output);
    return CW_OK;
}

static cw_status translate_file(cw_hip_translator *self, cw_source_file *file,
                                cw_diagnostic *diagnostic)
{
    cw_file bytes;
    CW_TRY(cw_read_into_arena(self->arena, file->path, &bytes, diagnostic));
    if (strlen(bytes.data) != bytes.size) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, (cw_location){.file = file->path},
                       "this is not text that a compiler reads; save it as UTF-8");
    }
    CW_TRY(file->text.data ? CW_OK : cw_survey(self, file, diagnostic));
    cw_hip_output output = {file->path, file->name, cw_rewrite_for_hip(self, file)};
    CW_PUSH(self->arena, self->result->files, output);
    return CW_OK;
}

cw_status cw_translate_source_to_hip(cw_arena *arena, const cw_hip_request *request,
                                     cw_hip_result *result, cw_diagnostic *diagnostic)
{
    cw_map empty = {.arena = arena};
    cw_hip_translator self = {.arena = arena,
                              .request = request,
                              .result = result,
                              .names = empty,
                              .headers = empty,
                              .type_declarations.arena = arena,
                              .files = empty,
                              .declared = empty,
                              .own_functions = empty,
                              .pasting_macros = empty};
    CW_TRY(cw_load_hip_names(&self, diagnostic));
    read_flags(&self);
    CW_EACH (name, request->names) {
        const char *path = strcmp(request->folder, ".") == 0
                               ? *name
                               : cw_arena_format(arena, "%s/%s", request->folder, *name);
        cw_source_file *file = access(path, R_OK) == 0 ? cw_source_file_at(&self, path) : NULL;
        if (!file) {
            return cw_fail_errno(diagnostic, "read", path);
        }
        cw_add_output(&self, file, *name);
    }
    CW_TRY(survey_outputs(&self, diagnostic));
    CW_EACH (file, self.parsed) {
        find_hidden_variables(&self, *file);
    }
    for (size_t known = SIZE_MAX; known != self.pasting_macros.count;) {
        known = self.pasting_macros.count;
        CW_EACH (file, self.parsed) {
            find_pasting_macros(&self, *file);
        }
    }
    /* The list grows as includes are met. One that is switched off has not been parsed yet. */
    for (uint32_t i = 0; i < self.outputs.count; i++) {
        CW_TRY(translate_file(&self, self.outputs.items[i], diagnostic));
    }
    return add_support(&self, diagnostic);
}

/* Translation and inspection. They fork and load LLVM, so they run in the `crosswarp` program. */
#include <string.h>

#include "api/crosswarp/outcome.h"
#include "base/base.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/walk.h"

enum { MISUSE = 2 };

typedef struct {
    crosswarp_files files; /* first, so that the rest can be found from it */
    cw_arena *arena;
    CW_ARRAY(crosswarp_file) list;
} answer;

typedef struct {
    cw_arena *arena;
    const crosswarp_file *input;
    const char *target; /* NULL to inspect */
    const char *const *options;
    char scratch[PATH_MAX];
    cw_process_result process;
    answer *result;
} request;

static bool has_option(const request *self, const char *word)
{
    const char *const *option = self->options;
    while (option && *option && strcmp(*option, word) != 0) {
        option++;
    }
    return option && *option;
}

/* The targets that write one text need a file's name. */
static const char *output_name(const request *self, const char *stem)
{
    static const char *const suffixes[][2] = {
        {"ptx", "ptx"}, {"ir", "ir"}, {"rust", "rs"}, {"cuda", "cu"}, {"cpp", "cpp"}};
    for (size_t i = 0; i < CW_COUNT_OF(suffixes); i++) {
        if (strcmp(self->target, suffixes[i][0]) == 0 && !has_option(self, "--crate")) {
            return cw_arena_format(self->arena, "%s.%s", stem, suffixes[i][1]);
        }
    }
    return "";
}

static cw_status run_command(request *self, const char *path, const char *output,
                             cw_diagnostic *diagnostic)
{
    char program[PATH_MAX];
    if (!cw_install_path(program, sizeof program, "bin/crosswarp")) {
        return cw_fail(diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE,
                       "'%s' is missing; build or install Crosswarp again", program);
    }
    const char *const translation[] = {program, "translate", "--to", self->target,
                                       "-o",    output,      NULL};
    const char *const inspection[] = {program, "inspect", "--json", NULL};
    const char *const ending[] = {"--", path, NULL};
    const char *const *parts[] = {self->target ? translation : inspection, self->options, ending};
    cw_paths words = {0};
    for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
        for (const char *const *word = parts[i]; word && *word; word++) {
            CW_PUSH(self->arena, words, *word);
        }
    }
    CW_PUSH(self->arena, words, NULL);
    CW_TRY(
        cw_process_run(&(cw_command){words.items, .capture_output = true, .capture_errors = true},
                       &self->process, diagnostic));
    int status = self->process.exit_status;
    const char *errors = self->process.errors.data;
    if (status == 0 || (status == CW_EXIT_UNKNOWN && !strstr(errors, "error: "))) {
        return CW_OK;
    }
    /* Messages name the input as the caller did. */
    cw_text message = {.arena = self->arena};
    const char *folder = cw_arena_format(self->arena, "%s/", cw_folder_of(self->arena, path));
    for (const char *at; (at = strstr(errors, folder)); errors = at + strlen(folder)) {
        cw_text_append(&message, errors, (size_t)(at - errors));
    }
    return cw_fail(diagnostic, status == MISUSE ? CW_INVALID_ARGUMENT : CW_COMPILER_FAILED,
                   CW_NOWHERE, "%s%s", cw_text_string(&message), errors);
}

static cw_status gather(const request *self, const char *folder, cw_diagnostic *diagnostic)
{
    cw_paths names = {0};
    CW_TRY(cw_list_files(self->arena, folder, NULL, &names, diagnostic));
    CW_EACH (name, names) {
        cw_file file;
        CW_TRY(cw_read_into_arena(self->arena, cw_arena_format(self->arena, "%s/%s", folder, *name),
                                  &file, diagnostic));
        CW_PUSH(self->arena, self->result->list, (crosswarp_file){*name, file.data, file.size});
    }
    return CW_OK;
}

static cw_status serve(void *context, cw_diagnostic *diagnostic)
{
    request *self = context;
    cw_arena *arena = self->arena;
    const char *slash = strrchr(self->input->name, '/');
    const char *name = slash ? slash + 1 : self->input->name;
    const char *stem = cw_without_suffix(arena, name);
    const char *path = cw_arena_format(arena, "%s/in/%s", self->scratch, name);
    const char *folder = cw_arena_format(arena, "%s/out", self->scratch);
    self->result = CW_NEW(arena, answer);
    CW_TRY(cw_folder_create(cw_folder_of(arena, path), 0700, diagnostic));
    CW_TRY(cw_folder_create(folder, 0700, diagnostic));
    CW_TRY(cw_file_write(path, self->input->data, self->input->size, 0600, diagnostic));
    CW_TRY(run_command(
        self, path,
        cw_arena_format(arena, "%s/%s", folder, self->target ? output_name(self, stem) : ""),
        diagnostic));
    if (self->target) {
        return gather(self, folder, diagnostic);
    }
    cw_file text = self->process.output;
    CW_PUSH(arena, self->result->list,
            (crosswarp_file){cw_arena_format(arena, "%s.json", stem),
                             cw_arena_copy(arena, text.data, text.size), text.size});
    return CW_OK;
}

static crosswarp_status submit(request *self, crosswarp_files **result)
{
    if (!result || !self->input || !self->input->name || !self->input->data) {
        return cw_refuse_null();
    }
    *result = NULL;
    self->arena = cw_arena_create();
    cw_status status =
        self->arena ? cw_folder_create_temporary(self->scratch, &cw_public_failure)
                    : cw_fail(&cw_public_failure, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    if (status == CW_OK) {
        status = cw_arena_guard(serve, self, &cw_public_failure);
        cw_process_result_release(&self->process);
        cw_folder_remove(self->scratch);
    }
    if (status != CW_OK || !self->result) {
        cw_arena_destroy(self->arena);
        return cw_outcome(status);
    }
    self->result->arena = self->arena;
    self->result->files = (crosswarp_files){self->result->list.items, self->result->list.count};
    *result = &self->result->files;
    return CROSSWARP_OK;
}

crosswarp_status crosswarp_translate(const crosswarp_file *input, const char *target,
                                     const char *const *options, crosswarp_files **result)
{
    return target ? submit(&(request){.input = input, .target = target, .options = options}, result)
                  : cw_refuse_null();
}

crosswarp_status crosswarp_inspect(const crosswarp_file *input, const char *const *options,
                                   crosswarp_files **result)
{
    return submit(&(request){.input = input, .options = options}, result);
}

void crosswarp_files_destroy(crosswarp_files *files)
{
    cw_arena_destroy(files ? ((answer *)files)->arena : NULL);
}

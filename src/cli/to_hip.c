/* crosswarp translate --to hip. What cannot be translated stays as it is, for the user to rewrite.
 */
#include <string.h>

#include "cli/input.h"
#include "cli/manifest.h"
#include "cli/translate.h"
#include "source/hip/hip.h"

static void report(const cw_diagnostic *diagnostic, bool is_error)
{
    cw_diagnostic_print_as(diagnostic, is_error ? "error" : "warning", stderr);
}

static bool is_source(const char *name)
{
    static const char *const suffixes[] = {".cu", ".cuh", ".c",   ".cc",  ".cpp", ".cxx",
                                           ".h",  ".hh",  ".hpp", ".hxx", ".inc", ".inl"};
    for (size_t i = 0; i < CW_COUNT_OF(suffixes); i++) {
        if (cw_path_has_suffix(name, suffixes[i])) {
            return strncmp(name, CW_SUPPORT_FOLDER "/", strlen(CW_SUPPORT_FOLDER "/")) != 0;
        }
    }
    return false;
}

static cw_status find_sources(cw_arena *arena, const cw_options *options, cw_hip_request *request,
                              cw_diagnostic *diagnostic)
{
    const char *given = options->file;
    cw_paths names = {0};
    if (cw_is_folder(given)) {
        request->folder = given;
        CW_TRY(cw_list_files(arena, given, options->output, &names, diagnostic));
    } else {
        request->folder = cw_folder_of(arena, given);
        CW_PUSH(arena, names, basename(given));
    }
    CW_EACH (name, names) {
        if (is_source(*name)) {
            CW_PUSH(arena, request->names, *name);
        }
    }
    return request->names.count
               ? CW_OK
               : cw_fail(diagnostic, CW_NOT_FOUND, (cw_location){.file = given},
                         "--to hip takes CUDA, C or C++ source, or a folder that holds some");
}

static cw_status check_place(cw_arena *arena, const cw_hip_result *result, const char *folder,
                             const cw_hip_output *output, cw_diagnostic *diagnostic)
{
    const char *path = cw_arena_format(arena, "%s/%s", folder, output->name);
    for (const cw_hip_output *other = result->files.items; other < output; other++) {
        if (strcmp(other->name, output->name) == 0) {
            return CW_MISUSE(diagnostic, "'%s' and another file would both become '%s'",
                             other->input, path);
        }
    }
    if (!output->input || !cw_is_same_file(output->input, path)) {
        return CW_OK;
    }
    cw_file input;
    CW_TRY(cw_read_into_arena(arena, path, &input, diagnostic));
    return input.size == output->text.length &&
                   memcmp(input.data, output->text.data, input.size) == 0
               ? CW_OK
               : CW_MISUSE(diagnostic,
                           "the output would replace the input '%s'; name another folder", path);
}

static cw_status write_files(cw_arena *arena, const cw_options *options, cw_hip_result *result,
                             cw_diagnostic *diagnostic)
{
    const char *folder = options->output;
    bool names_a_file = strchr(basename(folder), '.') && !cw_output_is_folder(options);
    if (names_a_file && !cw_is_folder(options->file)) {
        result->files.items[0].name = basename(folder);
        folder = cw_folder_of(arena, folder);
    }
    CW_ARRAY(cw_folder_entry) entries = {0};
    CW_EACH (output, result->files) {
        CW_TRY(check_place(arena, result, folder, output, diagnostic));
        CW_PUSH(arena, entries,
                (cw_folder_entry){output->name,
                                  {.data = output->text.data, .size = output->text.length}});
    }
    return cw_write_with_manifest(arena, folder, entries.items, entries.count, options->force,
                                  diagnostic);
}

cw_status cw_translate_to_hip(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    bool to_stdout = cw_output_is_stdout(options);
    if (to_stdout && cw_is_folder(options->file)) {
        return CW_MISUSE(diagnostic, "-o must name a folder for the translation");
    }
    cw_hip_request request = {.flags = options->nvcc_flags, .report = report};
    cw_hip_result result = {0};
    CW_TRY(cw_input_architecture(options, &request.architecture, diagnostic));
    CW_TRY(find_sources(arena, options, &request, diagnostic));
    CW_TRY(cw_translate_source_to_hip(arena, &request, &result, diagnostic));
    if (to_stdout) {
        fwrite(result.files.items[0].text.data, 1, result.files.items[0].text.length, stdout);
    } else {
        CW_TRY(write_files(arena, options, &result, diagnostic));
    }
    uint32_t count = result.error_count;
    return count ? cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                           "%u %s not translated; the rest has been written", count,
                           count == 1 ? "place was" : "places were")
                 : CW_OK;
}

/* The tables of names/, whose README gives their format. */
#include <ctype.h>

#include "base/paths.h"
#include "source/hip/translator.h"

const char *cw_with_hip_prefix(cw_arena *arena, const char *name)
{
    static const char *const prefixes[][2] = {
        {"cuda", "hip"},       {"cublas", "hipblas"}, {"CUBLAS", "HIPBLAS"},
        {"curand", "hiprand"}, {"CURAND", "HIPRAND"}, {"cu", "hip"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(prefixes); i++) {
        if (cw_starts_with(name, prefixes[i][0])) {
            return cw_arena_format(arena, "%s%s", prefixes[i][1], name + strlen(prefixes[i][0]));
        }
    }
    return NULL;
}

bool cw_looks_like_cuda(const char *name)
{
    static const char *const before_capital[] = {"cuda", "cu",          "cublas",  "curand",
                                                 "CU_",  "CUDA_ERROR_", "CUBLAS_", "CURAND_"};
    for (size_t i = 0; i < CW_COUNT_OF(before_capital); i++) {
        if (cw_starts_with(name, before_capital[i]) &&
            isupper((unsigned char)name[strlen(before_capital[i])])) {
            return true;
        }
    }
    return cw_starts_with(name, "CU") && islower((unsigned char)name[2]) &&
           islower((unsigned char)name[3]);
}

bool cw_is_always_declared(const char *name)
{
    return cw_starts_with(name, "cuda") || cw_starts_with(name, "__") ||
           cw_starts_with(name, "make_cuda");
}

static void add_entry(cw_hip_translator *self, const char *section, char *word)
{
    char *equals = strchr(word, '=');
    cw_hip_name *entry = CW_NEW(self->arena, cw_hip_name);
    *entry = (cw_hip_name){equals ? equals + 1 : cw_with_hip_prefix(self->arena, word),
                           strcmp(section, "[types]") == 0};
    int length = (int)strcspn(word, "=");
    *cw_map_slot(strcmp(section, "[headers]") == 0 ? &self->headers : &self->names, word, length) =
        entry;
    if (entry->is_type) {
        cw_text_format(&self->type_declarations, "typedef int %.*s;\n", length, word);
    }
}

static cw_status load_table(cw_hip_translator *self, const char *path, cw_diagnostic *diagnostic)
{
    cw_file text;
    CW_TRY(cw_read_into_arena(self->arena, path, &text, diagnostic));
    const char *section = "";
    for (char *rest = (char *)text.data, *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, "#")] = '\0';
        for (char *word; (word = strsep(&line, " "));) {
            if (*word == '[') {
                section = word;
            } else if (*word) {
                add_entry(self, section, word);
            }
        }
    }
    return CW_OK;
}

cw_status cw_load_hip_names(cw_hip_translator *self, cw_diagnostic *diagnostic)
{
    char folder[PATH_MAX];
    cw_paths tables = {0};
    cw_install_path(folder, sizeof folder, "share/crosswarp/hip/names");
    CW_TRY(cw_list_files(self->arena, folder, NULL, &tables, diagnostic));
    CW_EACH (table, tables) {
        CW_TRY(load_table(self, cw_arena_format(self->arena, "%s/%s", folder, *table), diagnostic));
    }
    return CW_OK;
}

const cw_hip_name *cw_find_hip_name(const cw_hip_translator *self, const char *name)
{
    size_t length = strlen(name);
    const cw_hip_name *found = cw_map_get(&self->names, name, length);
    size_t stem = length - strlen("_v2");
    bool has_version = stem < length && cw_starts_with(name + stem, "_v") &&
                       isdigit((unsigned char)name[length - 1]);
    return found || !has_version || !cw_starts_with(name, "cu")
               ? found
               : cw_map_get(&self->names, name, stem);
}

const cw_hip_name *cw_find_hip_header(const cw_hip_translator *self, const char *name)
{
    const cw_hip_name *found = cw_map_get(&self->headers, name, strlen(name));
    char *pattern = cw_arena_copy(self->arena, name, strlen(name));
    for (size_t length = strlen(name) + 1; !found && length > 0; length--) {
        pattern[length - 1] = '*';
        found = cw_map_get(&self->headers, pattern, length);
    }
    return found;
}

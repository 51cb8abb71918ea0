/* The files of a translation: what includes what, and where each goes. */
#include <stdlib.h>
#include <unistd.h>

#include "source/hip/translator.h"

cw_source_file *cw_source_file_at(cw_hip_translator *self, const char *path)
{
    char real_path[PATH_MAX];
    if (!realpath(path, real_path) || !cw_is_regular_file(real_path)) {
        return NULL;
    }
    void **slot = cw_map_slot(&self->files, real_path, strlen(real_path));
    if (!*slot) {
        cw_source_file *file = *slot = CW_NEW(self->arena, cw_source_file);
        file->path = cw_arena_format(self->arena, "%s", path);
        file->real_path = cw_arena_format(self->arena, "%s", real_path);
    }
    return *slot;
}

const char *cw_hip_file_name(cw_arena *arena, const char *name, const char *path)
{
    if (cw_path_has_suffix(name, ".cu")) {
        return cw_arena_format(arena, "%s.hip", cw_without_suffix(arena, name));
    }
    if (!cw_path_has_suffix(name, ".cuh")) {
        return name;
    }
    bool is_taken =
        access(cw_arena_format(arena, "%s.h", cw_without_suffix(arena, path)), F_OK) == 0;
    return cw_arena_format(arena, "%s.h", is_taken ? name : cw_without_suffix(arena, name));
}

void cw_add_output(cw_hip_translator *self, cw_source_file *file, const char *name)
{
    if (!file->name) {
        file->name = cw_hip_file_name(self->arena, name, file->path);
        CW_PUSH(self->arena, self->outputs, file);
    }
}

/* Takes out each "." and "..". Returns NULL if the name leads out of its folder. */
static const char *normalised(cw_arena *arena, const char *name)
{
    cw_paths parts = {0};
    for (char *rest = cw_arena_format(arena, "%s", name), *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0) {
            if (parts.count-- == 0) {
                return NULL;
            }
        } else if (*part && strcmp(part, ".") != 0) {
            CW_PUSH(arena, parts, part);
        }
    }
    cw_text text = {.arena = arena};
    CW_EACH (part, parts) {
        cw_text_format(&text, "%s%s", text.length ? "/" : "", *part);
    }
    return text.data;
}

const char *cw_support_include(cw_arena *arena, const cw_source_file *from, const char *header)
{
    cw_text text = {.arena = arena};
    for (const char *at = from->name; (at = strchr(at, '/')); at++) {
        cw_text_format(&text, "../");
    }
    return cw_arena_format(arena, "\"%s" CW_SUPPORT_FOLDER "/%s\"", cw_text_string(&text), header);
}

/* NULL unless the file lies in the folder that is being translated. */
static const char *name_in_input(const cw_hip_translator *self, const cw_source_file *file)
{
    char folder[PATH_MAX];
    size_t length = realpath(self->request->folder, folder) ? strlen(folder) : 0;
    bool is_inside =
        strncmp(file->real_path, folder, length) == 0 && file->real_path[length] == '/';
    return length && is_inside ? file->real_path + length + 1 : NULL;
}

/* `place` is where the output would need the header, for the #include to stay as it is. */
static const char *include_own(cw_hip_translator *self, cw_source_file *header, const char *name,
                               const char *place, const char **problem)
{
    place = normalised(self->arena, place);
    if (place) {
        cw_add_output(self, header, place);
    } else {
        *problem =
            "lies outside the folder that is being translated; translate one that holds both";
    }
    return cw_hip_file_name(self->arena, name, header->path);
}

static const char *with_delimiters(cw_arena *arena, const char *name, bool is_quoted)
{
    return cw_arena_format(arena, is_quoted ? "\"%s\"" : "<%s>", name);
}

const char *cw_follow_include(cw_hip_translator *self, const cw_source_file *from, const char *name,
                              bool is_quoted, const char **problem)
{
    cw_arena *arena = self->arena;
    const char *beside = cw_arena_format(arena, "%s/%s", cw_folder_of(arena, from->path), name);
    cw_source_file *header = is_quoted ? cw_source_file_at(self, beside) : NULL;
    if (header) {
        const char *place = cw_arena_format(arena, "%s/%s", cw_folder_of(arena, from->name), name);
        return with_delimiters(arena, include_own(self, header, name, place, problem), true);
    }
    const cw_hip_name *known = cw_find_hip_header(self, name);
    if (known && *known->counterpart) {
        return *known->counterpart == '@' ? cw_support_include(arena, from, known->counterpart + 1)
                                          : with_delimiters(arena, known->counterpart, false);
    }
    CW_EACH (folder, self->include_folders) {
        header = cw_source_file_at(self, cw_arena_format(arena, "%s/%s", *folder, name));
        if (header) {
            const char *place = name_in_input(self, header);
            return with_delimiters(
                arena, include_own(self, header, name, place ? place : name, problem), is_quoted);
        }
    }
    if (known) {
        *problem = "has no counterpart in HIP that Crosswarp knows";
        return NULL;
    }
    /* The user's build may have an -I that we were not given. */
    CW_EACH (output, self->outputs) {
        if (cw_path_has_suffix((*output)->real_path, cw_arena_format(arena, "/%s", name))) {
            return with_delimiters(arena, cw_hip_file_name(arena, name, (*output)->path),
                                   is_quoted);
        }
    }
    if (cw_path_has_suffix(name, ".cuh") || cw_path_has_suffix(name, ".cu")) {
        *problem = "was not found; name its folder with -I";
    }
    return NULL;
}

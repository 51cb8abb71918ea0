#include "cli/manifest.h"

#include <cjson/cJSON.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/paths.h"
#include "base/walk.h"
#include "cli/translate.h"

#define MANIFEST_NAME ".crosswarp-manifest.json"

enum { FORMAT = 1 };

typedef struct {
    cw_arena *arena;
    const char *folder;
    const cw_folder_entry *entries;
    size_t count;
    bool force;
    cJSON *manifest;
    char *printed;
} job;

static const char *checksum(cw_arena *arena, cw_file contents)
{
    return cw_arena_format(arena, "%016" PRIx64, XXH3_64bits(contents.data, contents.size));
}

static const char *path_of(const job *self, const char *name)
{
    return cw_arena_format(self->arena, "%s/%s", self->folder, name);
}

static cw_status read_manifest(job *self, cw_diagnostic *diagnostic)
{
    const char *path = path_of(self, MANIFEST_NAME);
    cw_file text;
    if (access(path, F_OK) == 0) {
        CW_TRY(cw_read_into_arena(self->arena, path, &text, diagnostic));
        self->manifest = cJSON_Parse(text.data);
    }
    double format = cJSON_GetNumberValue(cJSON_GetObjectItem(self->manifest, "format"));
    if (format > FORMAT) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, (cw_location){.file = path},
                       "a later version of Crosswarp wrote this");
    }
    /* A damaged one vouches for nothing. */
    if (format != FORMAT || !cJSON_IsObject(cJSON_GetObjectItem(self->manifest, "files"))) {
        cJSON_Delete(self->manifest);
        self->manifest =
            cJSON_Parse(cw_arena_format(self->arena, "{\"format\": %d, \"files\": {}}", FORMAT));
    }
    return CW_OK;
}

static cw_status check_unedited(const job *self, const cJSON *files, const cw_folder_entry *entry,
                                cw_diagnostic *diagnostic)
{
    const char *path = path_of(self, entry->name);
    cw_file old;
    if (self->force || !cw_is_regular_file(path)) {
        return CW_OK;
    }
    CW_TRY(cw_read_into_arena(self->arena, path, &old, diagnostic));
    const char *found = checksum(self->arena, old);
    const char *recorded =
        cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(files, entry->name));
    if (strcmp(found, checksum(self->arena, entry->contents)) == 0 ||
        (recorded && strcmp(found, recorded) == 0)) {
        return CW_OK;
    }
    return cw_fail(diagnostic, CW_SYSTEM_ERROR, (cw_location){.file = path},
                   "this file %s, so nothing was written; --force replaces it",
                   recorded ? "has been edited since it was translated"
                            : "is not from a translation");
}

static cw_status write_all(void *context, cw_diagnostic *diagnostic)
{
    job *self = context;
    CW_TRY(read_manifest(self, diagnostic));
    cJSON *files = cJSON_GetObjectItem(self->manifest, "files");
    for (size_t i = 0; i < self->count; i++) {
        CW_TRY(check_unedited(self, files, &self->entries[i], diagnostic));
    }
    bool changed = false;
    for (const cw_folder_entry *entry = self->entries; entry < self->entries + self->count;
         entry++) {
        CW_TRY(cw_update_file(self->arena, path_of(self, entry->name), entry->contents, &changed,
                              diagnostic));
        cJSON_DeleteItemFromObjectCaseSensitive(files, entry->name);
        cJSON_AddStringToObject(files, entry->name, checksum(self->arena, entry->contents));
    }
    self->printed = cJSON_Print(self->manifest);
    if (!self->printed) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    const char *text = cw_arena_format(self->arena, "%s\n", self->printed);
    return cw_update_file(self->arena, path_of(self, MANIFEST_NAME),
                          (cw_file){.data = text, .size = strlen(text)}, &changed, diagnostic);
}

cw_status cw_write_with_manifest(cw_arena *arena, const char *folder,
                                 const cw_folder_entry *entries, size_t count, bool force,
                                 cw_diagnostic *diagnostic)
{
    CW_TRY(cw_folder_create(folder, 0777, diagnostic));
    /* A parallel build may translate several files into one folder. */
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        return cw_fail_errno(diagnostic, "open", folder);
    }
    (void)flock(lock, LOCK_EX);
    job self = {
        .arena = arena, .folder = folder, .entries = entries, .count = count, .force = force};
    cw_status status = cw_arena_guard(write_all, &self, diagnostic);
    cJSON_free(self.printed);
    cJSON_Delete(self.manifest);
    close(lock);
    return status;
}

cw_status cw_gather_folder(cw_arena *arena, const char *folder, cw_folder_entries *entries,
                           cw_diagnostic *diagnostic)
{
    cw_paths names = {0};
    CW_TRY(cw_list_files(arena, folder, NULL, &names, diagnostic));
    CW_EACH (name, names) {
        cw_folder_entry entry = {.name = *name};
        CW_TRY(cw_read_into_arena(arena, cw_arena_format(arena, "%s/%s", folder, *name),
                                  &entry.contents, diagnostic));
        CW_PUSH(arena, *entries, entry);
    }
    return CW_OK;
}

cw_status cw_gather_installed(cw_arena *arena, const char *relative, cw_folder_entries *entries,
                              cw_diagnostic *diagnostic)
{
    char folder[PATH_MAX];
    if (!cw_install_path(folder, sizeof folder, relative)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "'%s' is missing; build or install Crosswarp again", folder);
    }
    return cw_gather_folder(arena, folder, entries, diagnostic);
}

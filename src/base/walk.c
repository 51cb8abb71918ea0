#include "base/walk.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

bool cw_is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool cw_is_regular_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

bool cw_is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 &&
           (S_ISREG(a.st_mode) || S_ISDIR(a.st_mode)) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

typedef struct {
    cw_arena *arena;
    FTS *tree;
    const char *excluded;
    cw_paths *paths;
} walk;

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static cw_status visit_all(void *context, cw_diagnostic *diagnostic)
{
    const walk *self = context;
    size_t root_length = 0;
    for (FTSENT *entry; (entry = fts_read(self->tree));) {
        const char *path = entry->fts_path;
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        root_length = is_root ? entry->fts_pathlen : root_length;
        if (!is_root && (entry->fts_name[0] == '.' ||
                         (self->excluded && cw_is_same_file(path, self->excluded)))) {
            fts_set(self->tree, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                   entry->fts_info == FTS_NS) {
            errno = entry->fts_errno;
            return cw_fail_errno(diagnostic, "read", path);
        } else if (entry->fts_info == FTS_F || (entry->fts_info == FTS_SL && !cw_is_folder(path))) {
            path += root_length;
            CW_PUSH(self->arena, *self->paths,
                    cw_arena_format(self->arena, "%s", path + (*path == '/')));
        }
    }
    return CW_OK;
}

cw_status cw_list_files(cw_arena *arena, const char *folder, const char *excluded, cw_paths *paths,
                        cw_diagnostic *diagnostic)
{
    char *const roots[] = {(char *)folder, NULL};
    walk self = {arena, fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name),
                 excluded, paths};
    if (!self.tree) {
        return cw_fail_errno(diagnostic, "read", folder);
    }
    cw_status status = cw_arena_guard(visit_all, &self, diagnostic);
    fts_close(self.tree);
    return status;
}

cw_status cw_read_into_arena(cw_arena *arena, const char *path, cw_file *file,
                             cw_diagnostic *diagnostic)
{
    cw_file own;
    CW_TRY(cw_file_read(path, &own, diagnostic));
    *file = (cw_file){.data = cw_arena_copy(arena, own.data, own.size), .size = own.size};
    cw_file_release(&own);
    return CW_OK;
}

const char *cw_folder_of(cw_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? cw_arena_copy(arena, path, slash == path ? 1 : (size_t)(slash - path)) : ".";
}

const char *cw_without_suffix(cw_arena *arena, const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? cw_arena_copy(arena, path, (size_t)(dot - path)) : path;
}

const char *cw_stem_of(cw_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return cw_without_suffix(arena, slash ? slash + 1 : path);
}

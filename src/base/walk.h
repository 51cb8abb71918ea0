/* Files and paths, for code that has an arena. */
#ifndef CW_BASE_WALK_H
#define CW_BASE_WALK_H

#include "base/array.h"
#include "base/file.h"

typedef CW_ARRAY(const char *) cw_paths;

bool cw_is_folder(const char *path);
bool cw_is_regular_file(const char *path);
/* Whether the two paths exist and lead to one file or folder. */
bool cw_is_same_file(const char *one, const char *other);

/*
 * Gives the paths from the folder on, in order. It leaves out names that start with a dot, links to
 * folders, and the folder `excluded`, which may be NULL.
 */
cw_status cw_list_files(cw_arena *arena, const char *folder, const char *excluded, cw_paths *paths,
                        cw_diagnostic *diagnostic);

/* As cw_file_read(), but there is nothing to release. */
cw_status cw_read_into_arena(cw_arena *arena, const char *path, cw_file *file,
                             cw_diagnostic *diagnostic);

/* All before the last slash, or ".". */
const char *cw_folder_of(cw_arena *arena, const char *path);
/* The path without its last dot and what follows. */
const char *cw_without_suffix(cw_arena *arena, const char *path);
/* The file's name alone, without its suffix. */
const char *cw_stem_of(cw_arena *arena, const char *path);

#endif

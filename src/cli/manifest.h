/* What a translation last wrote in a folder, by which it can tell what has been edited since. */
#ifndef CW_CLI_MANIFEST_H
#define CW_CLI_MANIFEST_H

#include "base/base.h"
#include "base/file.h"

typedef struct {
    const char *name; /* within the folder */
    cw_file contents;
} cw_folder_entry;

/*
 * Writes the files and records them. Unless `force` is set, it writes nothing if that would replace
 * a file that is not as a translation left it.
 */
cw_status cw_write_with_manifest(cw_arena *arena, const char *folder,
                                 const cw_folder_entry *entries, size_t count, bool force,
                                 cw_diagnostic *diagnostic);

#endif

/* What a translation last wrote in a folder, by which it can tell what has been edited since. */
#ifndef CW_CLI_MANIFEST_H
#define CW_CLI_MANIFEST_H

#include "base/base.h"
#include "base/file.h"

typedef struct {
    const char *name; /* within the folder */
    cw_file contents;
} cw_folder_entry;

typedef CW_ARRAY(cw_folder_entry) cw_folder_entries;

/* These add a copy of each file in a folder, which for the second is under our prefix. */
cw_status cw_gather_folder(cw_arena *arena, const char *folder, cw_folder_entries *entries,
                           cw_diagnostic *diagnostic);
cw_status cw_gather_installed(cw_arena *arena, const char *relative, cw_folder_entries *entries,
                              cw_diagnostic *diagnostic);

/*
 * Writes the files and records them. Unless `force` is set, it writes nothing if that would replace
 * a file that is not as a translation left it.
 */
cw_status cw_write_with_manifest(cw_arena *arena, const char *folder,
                                 const cw_folder_entry *entries, size_t count, bool force,
                                 cw_diagnostic *diagnostic);

#endif

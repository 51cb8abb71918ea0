/* Whole files, paths and temporary folders. Every path buffer holds PATH_MAX bytes. */
#ifndef CW_BASE_FILE_H
#define CW_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/diagnostic.h"

/* A file's contents. They are not arena memory: see the rule in arena.h. A zeroed one is empty. */
typedef struct {
    const char *data;
    size_t size;
    bool mapped;
} cw_file;

/* Reads anything, even a pipe, and adds a NUL that `size` does not count. */
cw_status cw_file_read(const char *path, cw_file *file, cw_diagnostic *diagnostic);
/* The same from an open descriptor's position to its end. `name` is for the diagnostic. */
cw_status cw_file_read_descriptor(int descriptor, const char *name, cw_file *file,
                                  cw_diagnostic *diagnostic);
/* For large files, of which only the parts used are read. No NUL need follow the contents. */
cw_status cw_file_map(const char *path, cw_file *file, cw_diagnostic *diagnostic);
void cw_file_release(cw_file *file);

/*
 * Creates or replaces a file in one step, so that no reader sees a part and a failure leaves
 * nothing. The umask applies to `mode`. A device or pipe, such as /dev/null, is simply written to.
 */
cw_status cw_file_write(const char *path, const void *data, size_t size, mode_t mode,
                        cw_diagnostic *diagnostic);
/* On failure, errno says why. */
bool cw_write_all(int descriptor, const void *data, size_t size);

/* Returns false, with errno set, if the path does not fit. */
bool cw_path_format(char *path, const char *format, ...) CW_PRINTF(2, 3);
bool cw_path_has_suffix(const char *path, const char *suffix);

/* Creates the folder and any missing parents. */
cw_status cw_folder_create(const char *path, mode_t mode, cw_diagnostic *diagnostic);
/* Creates a new folder under TMPDIR that only this user can enter. */
cw_status cw_folder_create_temporary(char *path, cw_diagnostic *diagnostic);
/* Removes the folder and all in it that it can. It follows no links. */
void cw_folder_remove(const char *path);

/* Fails with "cannot ACTION 'PATH'" and what errno says. */
cw_status cw_fail_errno(cw_diagnostic *diagnostic, const char *action, const char *path);

#endif

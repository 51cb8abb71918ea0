/* Where Crosswarp's own files are. */
#ifndef CW_BASE_PATHS_H
#define CW_BASE_PATHS_H

#include <stdbool.h>

#include "base/diagnostic.h"

/*
 * Writes the absolute path of a file under our prefix, such as "libexec/crosswarp-worker". The
 * prefix is found from where the library or executable that holds this code lies, so it can be
 * moved. The static library lies in the user's program, and falls back on the build directory.
 * Returns false if there is no such file, and leaves the path last tried, for a message.
 */
bool cw_install_path(char *buffer, size_t size, const char *relative);
/* The same for a file that must be there. `path` holds PATH_MAX bytes. */
cw_status cw_require_installed(char *path, const char *relative, cw_diagnostic *diagnostic);

#endif

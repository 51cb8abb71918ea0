/* Shared libraries that are loaded at their first use. */
#ifndef CW_BASE_LIBRARIES_H
#define CW_BASE_LIBRARIES_H

#include <dlfcn.h>

#include "base/diagnostic.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer, in the table */
} cw_import;

/* `imports` ends with a NULL name. `title` is the library's name, for the diagnostic. */
cw_status cw_import_functions(void *library, const char *title, const cw_import *imports,
                              void *table, cw_diagnostic *diagnostic);

#endif

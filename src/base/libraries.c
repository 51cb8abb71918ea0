#include "base/libraries.h"

#include <string.h>

cw_status cw_import_functions(void *library, const char *title, const cw_import *imports,
                              void *table, cw_diagnostic *diagnostic)
{
    for (; imports->name; imports++) {
        void *function = dlsym(library, imports->name);
        if (!function) {
            return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "%s is too old: it lacks %s",
                           title, imports->name);
        }
        memcpy((char *)table + imports->offset, (void *)&function, sizeof function);
    }
    return CW_OK;
}

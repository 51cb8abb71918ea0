#include "source/libclang.h"

#include "base/libraries.h"

cw_status cw_load_libclang(cw_libclang *clang, cw_diagnostic *diagnostic)
{
#define ENTRY(name) {"clang_" #name, offsetof(cw_libclang, name)},
    static const cw_import imports[] = {CW_LIBCLANG_FUNCTIONS(ENTRY){0}};
#undef ENTRY
    void *library = dlopen(CW_LIBCLANG, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "cannot load libclang: %s", dlerror());
    }
    return cw_import_functions(library, "libclang", imports, clang, diagnostic);
}

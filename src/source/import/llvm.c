#include "source/import/llvm.h"

#include "base/libraries.h"

/* Later ones number the fields of debug information differently. */
enum { NEWEST_VERSION = 20 };

cw_status cw_load_libllvm(cw_libllvm *llvm, cw_diagnostic *diagnostic)
{
#define ENTRY(name) {"LLVM" #name, offsetof(cw_libllvm, name)},
    static const cw_import imports[] = {CW_LLVM_FUNCTIONS(ENTRY){0}};
#undef ENTRY
    if (LLVM_VERSION_MAJOR > NEWEST_VERSION) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "reading the debug information of LLVM %d is not implemented",
                       LLVM_VERSION_MAJOR);
    }
    void *library = dlopen(CW_LIBLLVM, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "cannot load LLVM: %s", dlerror());
    }
    return cw_import_functions(library, "LLVM", imports, llvm, diagnostic);
}

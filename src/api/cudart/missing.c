/*
 * The functions that are not implemented. Were one absent, the linker would take it from NVIDIA's
 * library, and the program would run on two runtimes. They ignore their arguments, so they need no
 * prototypes, and this file must not see the real ones.
 */
#include "runtime/runtime.h"

#define IMPLEMENTED(name)
#define MISSING(name)                                           \
    __attribute__((visibility("default"))) cw_error name(void); \
    cw_error name(void)                                         \
    {                                                           \
        static _Atomic bool said;                               \
        cw_remember_error(CW_ERROR_NOT_SUPPORTED);              \
        return cw_unsupported(#name, &said);                    \
    }

#include "api/cudart/functions.def"

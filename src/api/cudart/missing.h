/*
 * Defines a function that is not implemented. Were one absent, the linker would take it from
 * NVIDIA's library, and the program would run on two runtimes. It ignores its arguments, so it
 * needs no prototype, and a file that uses this must not see the real one.
 */
#ifndef CW_API_CUDART_MISSING_H
#define CW_API_CUDART_MISSING_H

#include "runtime/runtime.h"

int cw_front_end_fail(int error);

#define CW_DEFINE_MISSING(name)                                 \
    __attribute__((visibility("default"))) int name(void);      \
    int name(void)                                              \
    {                                                           \
        static _Atomic bool said;                               \
        return cw_front_end_fail(cw_unsupported(#name, &said)); \
    }

#endif

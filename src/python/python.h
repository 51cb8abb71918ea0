/*
 * Python kernels in Warp's dialect: from source to CUDA or C++, with their derivatives.
 * docs/python.md defines the subset. Everything here is arena memory, and wants a guard.
 */
#ifndef CW_PYTHON_H
#define CW_PYTHON_H

#include "python/syntax.h"

/* Parses and checks every kernel of the source, which must outlive the module. */
cw_status cw_py_parse(cw_arena *arena, const char *file, const char *source, size_t size,
                      cw_py_module **module, cw_diagnostic *diagnostic);

/*
 * Sets `kernel->adjoint`, its derivative in reverse mode. It fails with CW_UNSUPPORTED if that
 * would need a value that is lost once the kernel has run.
 */
cw_status cw_py_differentiate(cw_py_module *module, cw_py_routine *kernel,
                              cw_diagnostic *diagnostic);

typedef enum { CW_PY_CUDA, CW_PY_CPU } cw_py_device;

/* Adds a whole translation unit for a kernel or its adjoint. Such texts may be joined. */
void cw_py_emit(cw_text *out, const cw_py_module *module, const cw_py_routine *kernel,
                cw_py_device device);
/* The name under which that text exports it. */
const char *cw_py_symbol(cw_arena *arena, const cw_py_routine *kernel, cw_py_device device);

/* Every number is a double here, whatever its type. What is not an array has one element. */
typedef struct {
    double *numbers;
    uint32_t extents[CW_PY_MAX_DIMENSIONS];
} cw_py_argument;

typedef struct {
    uint32_t extents[CW_PY_MAX_DIMENSIONS]; /* of the launch */
    cw_py_argument *arguments;
    bool rounds;   /* each float32 result, as compiled code would; else all is in float64 */
    double margin; /* a result: how near any value came to a branch point or a singularity */
} cw_py_launch;

/* Runs the source as it stands, one thread after another. A fault or an endless loop fails. */
cw_status cw_py_evaluate(const cw_py_module *module, const cw_py_routine *kernel,
                         cw_py_launch *launch, cw_diagnostic *diagnostic);

#endif

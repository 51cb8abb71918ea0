/* OpenBLAS, loaded at the first handle. Where it can, it runs on the calling thread, and ours share
 * out the work. */
#ifndef CW_API_CUBLAS_OPENBLAS_H
#define CW_API_CUBLAS_OPENBLAS_H

#include "api/cublas/cublas.h"

enum { CW_MAX_BLAS_ARGUMENTS = 16 };

/* Says on stderr what to install if it fails. */
bool cw_openblas_open(void);
/* A Fortran routine, such as "?gemm", where the `?` stands for the type's letter. NULL if there is
 * none. */
void *cw_openblas_find(cudaDataType type, const char *name);

/* How many threads gain from calling it at once. Any number may. */
uint32_t cw_openblas_most_callers(void);

/* Fortran takes every argument by address, and a routine ignores those past its last. */
#define CW_CALL_FORTRAN(result, routine, a)                                                      \
    ((result(*)(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,  \
                void *, void *, void *, void *, void *, void *))(routine))(                      \
        (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7], (a)[8], (a)[9], (a)[10], \
        (a)[11], (a)[12], (a)[13], (a)[14], (a)[15])

void cw_openblas_call(void *routine, void *const arguments[CW_MAX_BLAS_ARGUMENTS]);
#define CW_OPENBLAS(routine, ...) \
    cw_openblas_call(routine, (void *[CW_MAX_BLAS_ARGUMENTS]){__VA_ARGS__})

#endif

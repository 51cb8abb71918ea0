#include "api/cublas/openblas.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/text.h"

static void *library;

/* Debian's build without threads is a file of its own, so the program's own OpenBLAS keeps its
 * threads. */
static void open_library(void)
{
    /* The sanitizers forbid deep binding. */
    int binding = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") ? 0 : RTLD_DEEPBIND;
    library = dlopen(CW_SERIAL_OPENBLAS, RTLD_NOW | RTLD_LOCAL | binding);
    library = library ? library : dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    void (*set_threads)(int) =
        library ? (void (*)(int))dlsym(library, "openblas_set_num_threads") : NULL;
    if (set_threads) {
        set_threads(1);
    } else {
        library = NULL;
        (void)fputs("crosswarp: error: cuBLAS needs OpenBLAS; install libopenblas0-serial, or any "
                    "libopenblas.so.0\n",
                    stderr);
    }
}

bool cw_openblas_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return library != NULL;
}

void *cw_openblas_find(cudaDataType type, const char *name)
{
    static const char letters[] = {
        [CUDA_R_32F] = 's', [CUDA_R_64F] = 'd', [CUDA_C_32F] = 'c', [CUDA_C_64F] = 'z'};
    char symbol[32];
    (void)snprintf(symbol, sizeof symbol, "%s_", name);
    char *mark = strchr(symbol, '?');
    if (mark) {
        *mark = letters[type];
    }
    return dlsym(library, symbol);
}

void cw_openblas_call(void *routine, void *const arguments[CW_MAX_BLAS_ARGUMENTS])
{
    CW_CALL_FORTRAN(void, routine, arguments);
}

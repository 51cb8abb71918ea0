#include "api/cublas/openblas.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/text.h"

enum { BUILT_WITH_PTHREADS = 1 };

static void *library;
/* A build without threads has no locks, and gives two callers the same buffer. One that uses its
 * own threads needs none of ours. */
static bool takes_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void open_library(void)
{
    static const char name[] = "libopenblas.so.0";
    bool is_the_programs = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    /* The sanitizers forbid deep binding. */
    int binding = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") ? 0 : RTLD_DEEPBIND;
    void *found = dlopen(name, RTLD_NOW | RTLD_LOCAL | binding);
    int (*threading)(void) = found ? (int (*)(void))dlsym(found, "openblas_get_parallel") : NULL;
    void (*set_threads)(int) =
        found ? (void (*)(int))dlsym(found, "openblas_set_num_threads") : NULL;
    if (!threading || !set_threads) {
        (void)fprintf(stderr,
                      "crosswarp: error: cuBLAS needs OpenBLAS; install libopenblas0-pthread, or "
                      "any %s\n",
                      name);
        return;
    }
    library = found;
    takes_turns = is_the_programs || threading() != BUILT_WITH_PTHREADS;
    if (!takes_turns) {
        set_threads(1);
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

uint32_t cw_openblas_most_callers(void)
{
    return takes_turns ? 1 : cw_routine_core_count();
}

void cw_openblas_call(void *routine, void *const arguments[CW_MAX_BLAS_ARGUMENTS])
{
    if (takes_turns) {
        pthread_mutex_lock(&turn);
    }
    CW_CALL_FORTRAN(void, routine, arguments);
    if (takes_turns) {
        pthread_mutex_unlock(&turn);
    }
}

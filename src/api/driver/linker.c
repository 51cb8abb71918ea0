/* The linker. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/driver/driver.h"

typedef struct link {
    cw_linker linker;
    cw_jit_options options; /* the program keeps its arrays for as long as this lasts */
    struct link *next;
} link;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static link *links;

static cw_jit_options options_of(cw_linker linker, bool forgets)
{
    pthread_mutex_lock(&lock);
    link **place = &links;
    while (*place && (*place)->linker != linker) {
        place = &(*place)->next;
    }
    link *found = *place;
    cw_jit_options options = found ? found->options : (cw_jit_options){0};
    if (found && forgets) {
        *place = found->next;
        free(found);
    }
    pthread_mutex_unlock(&lock);
    return options;
}

/* The logs are written only as a link ends, since writing one overwrites the size of its buffer. */
static CUresult conclude(cw_linker linker, cw_error outcome, const cw_diagnostic *diagnostic)
{
    return finish(cw_cudart_log(options_of(linker, true), outcome, diagnostic));
}

CUresult cuLinkCreate_v2(unsigned count, enum cudaJitOption *options, void **values,
                         cw_linker *linker)
{
    TRY(check_context());
    REQUIRE(linker);
    TRY(cw_linker_create(linker));
    link *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        (void)cw_linker_destroy(*linker);
        return cudaErrorMemoryAllocation;
    }
    pthread_mutex_lock(&lock);
    *fresh = (link){*linker, {count, options, values}, links};
    links = fresh;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static CUresult add(cw_linker linker, CUjitInputType type, cw_code code)
{
    static _Atomic bool said;
    REQUIRE((unsigned)type <= CU_JIT_INPUT_NVVM && (code.path || code.data));
    const char *name = code.path ? code.path : code.name;
    /* The runtime itself answers the calls that this library defines. */
    if (type == CU_JIT_INPUT_LIBRARY && name && strstr(name, "cudadevrt")) {
        return cudaSuccess;
    }
    TRY(type >= CU_JIT_INPUT_LIBRARY ? cw_unsupported("linking an archive or NVVM IR", &said)
                                     : CW_SUCCESS);
    cw_diagnostic diagnostic;
    cw_error error = cw_linker_add(linker, code, &diagnostic);
    return error == CW_SUCCESS ? cudaSuccess : conclude(linker, error, &diagnostic);
}

/* An input's own options only tune NVIDIA's compiler. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

CUresult cuLinkAddData_v2(cw_linker linker, CUjitInputType type, const void *data, size_t size,
                          const char *name, unsigned count, enum cudaJitOption *options,
                          void **values)
{
    TRY(check_started());
    return add(linker, type, (cw_code){.data = data, .size = size, .name = name});
}

CUresult cuLinkAddFile_v2(cw_linker linker, CUjitInputType type, const char *path, unsigned count,
                          enum cudaJitOption *options, void **values)
{
    TRY(check_started());
    return add(linker, type, (cw_code){.path = path});
}

CUresult cuLinkComplete(cw_linker linker, void **image, size_t *size)
{
    TRY(check_started());
    REQUIRE(image);
    size_t ignored = 0;
    cw_diagnostic diagnostic;
    return conclude(linker, cw_linker_complete(linker, image, size ? size : &ignored, &diagnostic),
                    &diagnostic);
}

CUresult cuLinkDestroy(cw_linker linker)
{
    TRY(check_started());
    (void)options_of(linker, true);
    return finish(cw_linker_destroy(linker));
}

/* Finding a function by its name and a version. This file must not see the real prototypes. */
#include <cuda_runtime.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *symbol;
    int version;
    void (*function)(void);
} entry_point;

/* Under a name of its own, since this file defines two of them. */
#define IMPLEMENTED(name, version) void address_of_##name(void) __asm__(#name);
#define ALIAS(name, version, target) IMPLEMENTED(name, version)
#define MISSING IMPLEMENTED
#include "api/driver/functions.def"
#undef IMPLEMENTED

static const entry_point entry_points[] = {
#define IMPLEMENTED(name, version) {#name, version, address_of_##name},
#include "api/driver/functions.def"
    {NULL, 0, NULL},
};

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags);
int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                        enum cudaDriverEntryPointQueryResult *status);

/* A twin comes right after its plain form, and a later form after an earlier one. */
static enum cudaDriverEntryPointQueryResult find(const char *name, int version, bool is_per_thread,
                                                 void **function)
{
    enum cudaDriverEntryPointQueryResult status = cudaDriverEntryPointSymbolNotFound;
    size_t length = strlen(name);
    *function = NULL;
    for (const entry_point *entry = entry_points; entry->symbol; entry++) {
        if (strcspn(entry->symbol, "_") != length || memcmp(entry->symbol, name, length) != 0) {
            continue;
        }
        status = cudaDriverEntryPointVersionNotSufficent;
        if (entry->version <= version && (is_per_thread || !strstr(entry->symbol, "_pt"))) {
            *function = (void *)entry->function;
        }
    }
    return *function ? cudaDriverEntryPointSuccess : status;
}

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                        enum cudaDriverEntryPointQueryResult *status)
{
    if (!name || !function || version > CUDART_VERSION ||
        flags > cudaEnablePerThreadDefaultStream) {
        return cudaErrorInvalidValue;
    }
    enum cudaDriverEntryPointQueryResult found =
        find(name, version, flags == cudaEnablePerThreadDefaultStream, function);
    if (status) {
        *status = found;
    }
    return cudaSuccess;
}

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    int error = cuGetProcAddress_v2(name, function, version, flags, NULL);
    return error == cudaSuccess && !*function ? cudaErrorSymbolNotFound : error;
}

/* Finds AMD's runtime. The facts here are from hip_runtime_api.h, and the tests check them against
 * it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "devices/gpu/vendor.h"

enum {
    HOST_PORTABLE_MAPPED_COHERENT = 0x40000003,
    COPY_BY_ADDRESS = 4,
    /* Of hipDeviceProp_tR0600, and of its gcnArchName. */
    PROPERTIES_SIZE = 1472,
    ARCHITECTURE_OFFSET = 1160,
};

typedef struct {
    cw_vendor vendor;
    int (*copy)(uint64_t target, uint64_t source, size_t size, int kind, uint64_t stream);
    int (*current_device)(int *device);
    int (*properties)(void *properties, int device);
} library;

static library hip;
static cw_diagnostic failure;

static int enter(void)
{
    return 0; /* a thread starts on the first GPU */
}

static int copy(uint64_t target, uint64_t source, size_t size, uint64_t stream)
{
    return hip.copy(target, source, size, COPY_BY_ADDRESS, stream);
}

/* The copy that the program has already comes first, since modules belong to one. */
static void *open_library(void)
{
    static const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"};
    const char *root = getenv("ROCM_PATH");
    char path[PATH_MAX];
    void *found = NULL;
    for (size_t i = 0; !found && i < 3 * CW_COUNT_OF(names); i++) {
        size_t round = i / CW_COUNT_OF(names);
        const char *name = names[i % CW_COUNT_OF(names)];
        cw_path_format(path, "%s/lib/%s", root && *root ? root : "/opt/rocm", name);
        found = dlopen(round == 2 ? path : name, RTLD_NOW | (round == 0 ? RTLD_NOLOAD : 0));
    }
    return found;
}

static cw_status load(void)
{
#define ENTRY(member, name, cuda_name, parameters) {#name, offsetof(library, vendor.member)},
    static const cw_import imports[] = {
        CW_VENDOR_FUNCTIONS(ENTRY){"hipMemcpyAsync", offsetof(library, copy)},
        {"hipGetDevice", offsetof(library, current_device)},
        {"hipGetDevicePropertiesR0600", offsetof(library, properties)},
        {0},
    };
#undef ENTRY
    hip.vendor = (cw_vendor){.title = "AMD's HIP runtime",
                             .pinned_flags = HOST_PORTABLE_MAPPED_COHERENT,
                             .enter = enter,
                             .copy = copy};
    void *handle = open_library();
    if (!handle) {
        return cw_fail(&failure, CW_NOT_FOUND, CW_NOWHERE,
                       "cannot find AMD's HIP runtime, libamdhip64; install ROCm 6 or later, or "
                       "set ROCM_PATH");
    }
    CW_TRY(cw_import_functions(handle, hip.vendor.title, imports, &hip, &failure));
    return cw_vendor_start(&hip.vendor, &failure);
}

static void load_once(void)
{
    failure.status = load();
}

cw_status cw_load_hip(const cw_vendor **vendor, cw_diagnostic *diagnostic)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    *vendor = &hip.vendor;
    if (failure.status != CW_OK) {
        *diagnostic = failure;
    }
    return failure.status;
}

cw_status cw_current_hip_gpu(int *gpu, cw_diagnostic *diagnostic)
{
    return cw_vendor_check(&hip.vendor, hip.current_device(gpu), "name the current GPU",
                           diagnostic);
}

cw_status cw_hip_architecture_of(int gpu, char *name, cw_diagnostic *diagnostic)
{
    _Alignas(uint64_t) char properties[PROPERTIES_SIZE] = {0};
    CW_TRY(cw_vendor_check(&hip.vendor, hip.properties(properties, gpu), "describe the GPU",
                           diagnostic));
    const char *own = properties + ARCHITECTURE_OFFSET;
    (void)snprintf(name, CW_ARCHITECTURE_NAME_SIZE, "%.*s", (int)strcspn(own, ":"), own);
    return CW_OK;
}

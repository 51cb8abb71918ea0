/* The driver API's functions, for programs that do not link to it. */
#include <dlfcn.h>
#include <limits.h>

#include "api/cudart/cudart.h"

typedef int finder(const char *name, void **function, int version, uint64_t flags,
                   enum cudaDriverEntryPointQueryResult *status);

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status)
{
    TRY(cw_runtime_start());
    char path[PATH_MAX];
    void *driver = cw_runtime_find_file(path, sizeof path, "lib/crosswarp/libcuda.so.1")
                       ? dlopen(path, RTLD_NOW)
                       : NULL;
    finder *find = driver ? (finder *)dlsym(driver, "cuGetProcAddress_v2") : NULL;
    TRY(find ? cudaSuccess : cudaErrorInsufficientDriver);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    flags = flags == cudaEnableDefault ? cudaEnablePerThreadDefaultStream : flags;
#endif
    return finish(find(name, function, (int)version, flags, status));
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *status)
{
    return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, status);
}

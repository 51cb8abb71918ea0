/* Modules. A module and a library have the same handles. */
#include "api/driver/driver.h"

CUresult cuModuleLoad(cudaLibrary_t *module, const char *path)
{
    TRY(check_context());
    return finish(cw_cudart_load((cw_code){.path = path}, false, (cw_jit_options){0}, module));
}

CUresult cuModuleLoadDataEx(cudaLibrary_t *module, const void *image, unsigned count,
                            enum cudaJitOption *options, void **values)
{
    TRY(check_context());
    cw_code code = {.data = image, .size = SIZE_MAX};
    return finish(cw_cudart_load(code, false, (cw_jit_options){count, options, values}, module));
}

CUresult cuModuleLoadData(cudaLibrary_t *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleGetLoadingMode(int *mode)
{
    REQUIRE(mode);
    *mode = CU_MODULE_LAZY_LOADING;
    return cudaSuccess;
}

CUresult cuLibraryGetModule(cudaLibrary_t *module, cudaLibrary_t library)
{
    TRY(check_context());
    REQUIRE(module);
    TRY(cudaLibraryGetKernelCount(&(unsigned){0}, library));
    *module = library;
    return cudaSuccess;
}

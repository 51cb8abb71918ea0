/* Device code that a program loads while it runs. A library is one of the runtime's modules. */
#include <string.h>

#include "api/cudart/cudart.h"

static void **find_option(cw_jit_options options, enum cudaJitOption name)
{
    for (unsigned i = 0; options.names && options.values && i < options.count; i++) {
        if (options.names[i] == name) {
            return &options.values[i];
        }
    }
    return NULL;
}

/* The size option holds a number, not a pointer, and becomes the length of the text. */
static void write_log(cw_jit_options options, enum cudaJitOption name,
                      const cw_diagnostic *diagnostic)
{
    void **buffer = find_option(options, name);
    void **size = find_option(options, name + 1);
    size_t room = buffer && *buffer && size ? (unsigned)(uintptr_t)*size : 0;
    if (room == 0) {
        return;
    }
    char *text = *buffer;
    *text = '\0';
    if (diagnostic) {
        (void)snprintf(text, room, "%s:%u:%u: error: %s", diagnostic->file, diagnostic->line,
                       diagnostic->column, diagnostic->message);
    }
    *size = cw_pointer_to(strlen(text));
}

/* The options that tune NVIDIA's compiler have nothing to change here. */
cw_error cw_cudart_log(cw_jit_options options, cw_error outcome, const cw_diagnostic *diagnostic)
{
    write_log(options, cudaJitInfoLogBuffer, NULL);
    write_log(options, cudaJitErrorLogBuffer, diagnostic->status == CW_OK ? NULL : diagnostic);
    void **time = find_option(options, cudaJitWallTime);
    if (time) {
        /* Kernels are compiled at their first launch. */
        memset((void *)time, 0, sizeof(float));
    }
    return outcome;
}

cw_error cw_cudart_load(cw_code code, bool is_library, cw_jit_options options,
                        cudaLibrary_t *library)
{
    if (!library || (!code.path && !code.data)) {
        return CW_ERROR_INVALID_VALUE;
    }
    cw_diagnostic diagnostic;
    return cw_cudart_log(
        options, cw_module_load(code, is_library, (cw_module **)library, &diagnostic), &diagnostic);
}

static cw_error check_options(const enum cudaLibraryOption *options, void **values, unsigned count)
{
    static _Atomic bool said;
    for (unsigned i = 0; i < count; i++) {
        if (!options || !values || (unsigned)options[i] > cudaLibraryBinaryIsPreserved) {
            return CW_ERROR_INVALID_VALUE;
        }
        if (options[i] == cudaLibraryHostUniversalFunctionAndDataTable) {
            return cw_unsupported("cudaLibraryHostUniversalFunctionAndDataTable", &said);
        }
    }
    return CW_SUCCESS;
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jit_options, void **jit_values,
                                unsigned jit_count, enum cudaLibraryOption *options, void **values,
                                unsigned count)
{
    TRY(check_options(options, values, count));
    return finish(cw_cudart_load((cw_code){.data = code, .size = SIZE_MAX}, true,
                                 (cw_jit_options){jit_count, jit_options, jit_values}, library));
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    enum cudaJitOption *jit_options, void **jit_values,
                                    unsigned jit_count, enum cudaLibraryOption *options,
                                    void **values, unsigned count)
{
    TRY(check_options(options, values, count));
    return finish(cw_cudart_load((cw_code){.path = path}, true,
                                 (cw_jit_options){jit_count, jit_options, jit_values}, library));
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
    return finish(cw_module_unload((cw_module *)library));
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
    REQUIRE(kernel && name);
    return finish(cw_module_find_kernel((cw_module *)library, name, (const void **)kernel));
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library)
{
    REQUIRE(count);
    size_t found = 0;
    TRY(cw_module_kernel_count((cw_module *)library, &found));
    *count = (unsigned)found;
    return cudaSuccess;
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned room, cudaLibrary_t library)
{
    REQUIRE(kernels);
    unsigned count = 0;
    TRY(cudaLibraryGetKernelCount(&count, library));
    for (unsigned i = 0; i < CW_MIN(count, room); i++) {
        TRY(cw_module_kernel_at((cw_module *)library, i, (const void **)&kernels[i]));
    }
    return cudaSuccess;
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library,
                                 const char *name)
{
    REQUIRE(name && (pointer || size));
    uint64_t address = 0;
    uint64_t bytes = 0;
    TRY(cw_module_find_variable((cw_module *)library, name, &address, &bytes));
    STORE(pointer, cw_pointer_to(address));
    STORE(size, bytes);
    return cudaSuccess;
}

cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library,
                                  const char *name)
{
    void *found = NULL;
    TRY(cudaLibraryGetGlobal(&found, NULL, library, name));
    TRY(cw_managed_check((uintptr_t)found, 0) == CW_SUCCESS ? cudaSuccess
                                                            : cudaErrorSymbolNotFound);
    return cudaLibraryGetGlobal(pointer, size, library, name);
}

/* Modules and launches, both those that a program asks for and those that clang writes for it. */
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "hip.h"

static void log_load(void)
{
    const char *path = getenv("STAND_IN_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s\n", architecture());
        fclose(log);
    }
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    const Elf64_Ehdr *header = image;
    REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU);
    char folder[PATH_MAX];
    char library[PATH_MAX];
    cw_diagnostic diagnostic;
    Dl_info self;
    REQUIRE(dladdr((void *)log_load, &self) &&
            cw_folder_create_temporary(folder, &diagnostic) == CW_OK);
    cw_path_format(library, "%s/module.so", folder);
    const char *const arguments[] = {"python3",      "-IS",          RETARGET, LLVM_FOLDER,
                                     architecture(), self.dli_fname, library,  NULL};
    cw_command command = {.arguments = arguments,
                          .input = image,
                          .input_size = header->e_shoff + (header->e_shnum * sizeof(Elf64_Shdr))};
    cw_process_result result;
    REQUIRE(cw_process_run(&command, &result, &diagnostic) == CW_OK);
    *module = result.exit_status == 0 ? dlopen(library, RTLD_LAZY) : NULL;
    cw_folder_remove(folder);
    log_load();
    return outcome(*module ? hipSuccess : hipErrorNoBinaryForGpu);
}

/* The library stays, so that the loader cannot take a later one of the same name for it. */
hipError_t hipModuleUnload(hipModule_t module)
{
    REQUIRE(module);
    return hipDeviceSynchronize();
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname)
{
    char name[PATH_MAX];
    REQUIRE(module && cw_path_format(name, "%s.kernel", kname));
    *function = dlsym(module, name);
    return outcome(*function ? hipSuccess : hipErrorNotFound);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *dptr, size_t *bytes, hipModule_t hmod,
                              const char *name)
{
    Dl_info about;
    const Elf64_Sym *symbol = NULL;
    *dptr = dlsym(hmod, name);
    if (!*dptr || !dladdr1(*dptr, &about, (void **)&symbol, RTLD_DL_SYMENT) || !symbol) {
        return outcome(hipErrorNotFound);
    }
    *bytes = symbol->st_size;
    return hipSuccess;
}

static hipError_t start(hipFunction_t kernel, dim3 grid, dim3 block, size_t shared_size,
                        void **arguments)
{
    if (block.x * block.y * block.z > kernel->max_threads ||
        kernel->shared_size + shared_size > SHARED_SIZE) {
        return outcome(hipErrorInvalidValue);
    }
    launch job = {
        .kernel = kernel, .grid = grid, .block = block, .dynamic_shared_size = shared_size};
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        memcpy(job.arguments + kernel->arguments[i].offset, arguments[i],
               kernel->arguments[i].size);
    }
    submit(run_grid, &job, sizeof job);
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra)
{
    (void)stream;
    REQUIRE(!extra);
    return start(f, (dim3){gridDimX, gridDimY, gridDimZ}, (dim3){blockDimX, blockDimY, blockDimZ},
                 sharedMemBytes, kernelParams);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                            unsigned gridDimZ, unsigned blockDimX,
                                            unsigned blockDimY, unsigned blockDimZ,
                                            unsigned sharedMemBytes, hipStream_t stream,
                                            void **kernelParams)
{
    return hipModuleLaunchKernel(f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                                 sharedMemBytes, stream, kernelParams, NULL);
}

/* What clang calls */

typedef struct registration {
    const void *on_host;
    const char *name;
    hipModule_t module;
    struct registration *next;
} registration;

static registration *symbols;

/* An offload bundle is a magic string and a count. Then each entry has an offset, a size and a
 * name. */
void *__hipRegisterFatBinary(const void *const *wrapper)
{
    static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
    const char *bundle = wrapper[1];
    REQUIRE(memcmp(bundle, magic, strlen(magic)) == 0);
    uint64_t count = 0;
    memcpy(&count, bundle + strlen(magic), sizeof count);
    const char *at = bundle + strlen(magic) + sizeof count;
    hipModule_t module = NULL;
    for (uint64_t entry[3]; count-- > 0; at += sizeof entry + entry[2]) {
        memcpy(entry, at, sizeof entry);
        if (memmem(at + sizeof entry, entry[2], architecture(), strlen(architecture()))) {
            (void)hipModuleLoadData(&module, bundle + entry[0]);
        }
    }
    REQUIRE(module);
    return module;
}

void __hipUnregisterFatBinary(hipModule_t module)
{
    (void)hipModuleUnload(module);
}

/* The later arguments of these two do not matter here. */
void __hipRegisterFunction(hipModule_t module, const void *on_host, const char *name)
{
    registration *fresh = malloc(sizeof *fresh);
    REQUIRE(fresh);
    *fresh = (registration){on_host, name, module, symbols};
    symbols = fresh;
}

void __hipRegisterVar(hipModule_t module, const void *on_host, const char *name)
{
    __hipRegisterFunction(module, on_host, name);
}

static const registration *symbol_at(const void *on_host)
{
    const registration *found = symbols;
    while (found && found->on_host != on_host) {
        found = found->next;
    }
    REQUIRE(found);
    return found;
}

static _Thread_local struct {
    dim3 grid, block;
    size_t shared_size;
    hipStream_t stream;
} pushed;

hipError_t __hipPushCallConfiguration(dim3 gridDim, dim3 blockDim, size_t sharedMem,
                                      hipStream_t stream)
{
    pushed = (__typeof__(pushed)){gridDim, blockDim, sharedMem, stream};
    return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *gridDim, dim3 *blockDim, size_t *sharedMem,
                                     hipStream_t *stream)
{
    *gridDim = pushed.grid;
    *blockDim = pushed.block;
    *sharedMem = pushed.shared_size;
    *stream = pushed.stream;
    return hipSuccess;
}

hipError_t hipLaunchKernel(const void *function_address, dim3 numBlocks, dim3 dimBlocks,
                           void **args, size_t sharedMemBytes, hipStream_t stream)
{
    (void)stream;
    const registration *found = symbol_at(function_address);
    hipFunction_t kernel = NULL;
    REQUIRE(hipModuleGetFunction(&kernel, found->module, found->name) == hipSuccess);
    return start(kernel, numBlocks, dimBlocks, sharedMemBytes, args);
}

static char *storage_of(const void *on_host, size_t end)
{
    const registration *found = symbol_at(on_host);
    void *address = NULL;
    size_t size = 0;
    REQUIRE(hipModuleGetGlobal(&address, &size, found->module, found->name) == hipSuccess &&
            end <= size);
    return address;
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t sizeBytes, size_t offset,
                             hipMemcpyKind kind)
{
    return hipMemcpy(storage_of(symbol, offset + sizeBytes) + offset, src, sizeBytes, kind);
}

hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t sizeBytes, size_t offset,
                               hipMemcpyKind kind)
{
    return hipMemcpy(dst, storage_of(symbol, offset + sizeBytes) + offset, sizeBytes, kind);
}

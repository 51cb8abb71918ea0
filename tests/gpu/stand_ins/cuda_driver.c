/* A stand-in for NVIDIA's driver. Each call insists on a current context, as the real one does. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#include "devices/device.h"
#include "memory.h"

enum { MAX_TEXTS = 8, MAX_PARAMETER_SIZE = 4096, DEFAULT_SHARED_SIZE = 48 << 10 };

struct CUlinkState_st {
    cw_image texts[MAX_TEXTS];
    size_t count;
    char *log;
    size_t log_size;
};

struct CUmod_st {
    cw_ptx_module *ptx;
    uint64_t *addresses;
    struct CUfunc_st *functions;
};

struct CUfunc_st {
    CUmodule module;
    cw_program *program;
    cw_device_kernel *kernel;
    uint32_t max_dynamic_size;
};

static bool is_started;
static char the_handle;
static _Thread_local CUcontext current;
static size_t stack_size = 1024;

#define POINTER(address) ((void *)(uintptr_t)(address))
#define IN_CONTEXT(condition) REQUIRE(current && (condition))

/* Devices */

CUresult cuInit(unsigned Flags)
{
    const char *gpus = getenv("STAND_IN_GPUS");
    is_started = Flags == 0 && (!gpus || *gpus);
    return is_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "another error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    REQUIRE(is_started);
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    REQUIRE(is_started && ordinal == 0);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    bool is_count = attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    REQUIRE(dev == 0 &&
            (is_count || attrib == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
    *pi = is_count ? (int)cw_vm_device.processor_count() : CW_MAX_SHARED_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    REQUIRE(is_started && dev == 0);
    *pctx = (CUcontext)&the_handle;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    REQUIRE(ctx == (CUcontext)&the_handle);
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    IN_CONTEXT(limit == CU_LIMIT_STACK_SIZE || limit == CU_LIMIT_MALLOC_HEAP_SIZE);
    stack_size = limit == CU_LIMIT_STACK_SIZE ? value : stack_size;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    IN_CONTEXT(Flags == CU_STREAM_NON_BLOCKING);
    *phStream = (CUstream)&the_handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    IN_CONTEXT(hStream == (CUstream)&the_handle);
    return finish_work();
}

/* Memory */

static CUresult give(CUdeviceptr *address, memory_kind kind, size_t size)
{
    IN_CONTEXT(size > 0);
    *address = (uintptr_t)allocate(kind, size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    IN_CONTEXT(free && total);
    *free = MEMORY_SIZE / 2;
    *total = MEMORY_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return give(dptr, DEVICE, bytesize);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL);
    return give(dptr, MANAGED, bytesize);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    REQUIRE(Flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    return give((CUdeviceptr *)pp, PINNED, bytesize);
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    IN_CONTEXT(release(DEVICE, POINTER(dptr)) || release(MANAGED, POINTER(dptr)));
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    IN_CONTEXT(release(PINNED, p));
    return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    IN_CONTEXT(Flags == (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
    adopt(REGISTERED, p, bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p)
{
    IN_CONTEXT(p);
    return release(REGISTERED, p) ? CUDA_SUCCESS : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags)
{
    IN_CONTEXT(Flags == 0);
    *pdptr = (uintptr_t)p;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    IN_CONTEXT(hStream);
    submit_copy(POINTER(dst), POINTER(src), ByteCount);
    return CUDA_SUCCESS;
}

#define FILL(name, type, value)                                                  \
    CUresult name(CUdeviceptr dstDevice, type value, size_t N, CUstream hStream) \
    {                                                                            \
        IN_CONTEXT(hStream);                                                     \
        submit_fill(POINTER(dstDevice), value, sizeof value, N);                 \
        return CUDA_SUCCESS;                                                     \
    }
FILL(cuMemsetD8Async, unsigned char, uc)
FILL(cuMemsetD16Async, unsigned short, us)
FILL(cuMemsetD32Async, unsigned, ui)

/* Modules. What a linker completes is the linker itself, and nothing is ever freed. */

CUresult cuLinkCreate(unsigned numOptions, CUjit_option *options, void **optionValues,
                      CUlinkState *stateOut)
{
    IN_CONTEXT(numOptions == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
               options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    *stateOut = malloc(sizeof **stateOut);
    REQUIRE(*stateOut);
    **stateOut =
        (struct CUlinkState_st){.log = optionValues[0], .log_size = (uintptr_t)optionValues[1]};
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned numOptions, CUjit_option *options,
                       void **optionValues)
{
    REQUIRE(type == CU_JIT_INPUT_PTX && strlen(data) + 1 == size && state->count < MAX_TEXTS);
    REQUIRE(!numOptions && !options && !optionValues);
    state->texts[state->count++] = (cw_image){name, strdup(data), size - 1};
    return CUDA_SUCCESS;
}

CUresult cuLinkComplete(CUlinkState state, void **cubinOut, size_t *sizeOut)
{
    *cubinOut = state;
    *sizeOut = sizeof *state;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState state)
{
    free(state);
    return CUDA_SUCCESS;
}

static int initialise_variables(void *data)
{
    const struct CUmod_st *module = data;
    cw_diagnostic diagnostic;
    for (size_t i = 0; i < cw_ptx_variable_count(module->ptx); i++) {
        memset(POINTER(module->addresses[i]), 0, cw_ptx_variable_at(module->ptx, i)->size);
        REQUIRE(cw_ptx_initialise_variable(module->ptx, i, module->addresses,
                                           POINTER(module->addresses[i]), &diagnostic) == CW_OK);
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    const struct CUlinkState_st *state = image;
    cw_ptx_module *ptx = NULL;
    cw_diagnostic diagnostic;
    IN_CONTEXT(cw_ptx_module_open(state->texts, state->count, 80, &ptx, &diagnostic) == CW_OK);
    if (cw_ptx_find_kernel(ptx, "stand_in_refuses")) {
        snprintf(state->log, state->log_size, "the stand-in's log");
        return CUDA_ERROR_INVALID_PTX;
    }
    CUmodule own = *module = malloc(sizeof *own);
    REQUIRE(own);
    *own = (struct CUmod_st){ptx, calloc(cw_ptx_variable_count(ptx) + 1, sizeof *own->addresses),
                             calloc(cw_ptx_kernel_count(ptx) + 1, sizeof *own->functions)};
    for (size_t i = 0; i < cw_ptx_variable_count(ptx); i++) {
        const cw_ptx_variable *variable = cw_ptx_variable_at(ptx, i);
        own->addresses[i] =
            (uintptr_t)allocate(variable->managed ? MANAGED : DEVICE, CW_MAX(variable->size, 1));
    }
    submit(initialise_variables, own, sizeof *own);
    return finish_work();
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    CUlinkState state = NULL;
    cuLinkCreate(numOptions, options, optionValues, &state);
    cuLinkAddData(state, CU_JIT_INPUT_PTX, (void *)image, strlen(image) + 1, "PTX", 0, NULL, NULL);
    CUresult result = cuModuleLoadData(module, state);
    cuLinkDestroy(state);
    return result;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    for (size_t i = 0; i < cw_ptx_variable_count(hmod->ptx); i++) {
        cuMemFree(hmod->addresses[i]);
    }
    return CUDA_SUCCESS;
}

/* The real driver shows none of the compiler's own variables, whose names start with a dollar. */
CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    size_t index = 0;
    if (*name == '$' || !cw_ptx_find_variable(hmod->ptx, name, &index)) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *dptr = hmod->addresses[index];
    *bytes = cw_ptx_variable_at(hmod->ptx, index)->size;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    const cw_ptx_kernel *entry = cw_ptx_find_kernel(hmod->ptx, name);
    IN_CONTEXT(entry);
    CUfunction own = *hfunc = &hmod->functions[entry - cw_ptx_kernel_at(hmod->ptx, 0)];
    cw_diagnostic diagnostic;
    if (!own->module) {
        REQUIRE(cw_ptx_lower(hmod->ptx, entry, cw_arena_create(), &own->program, &diagnostic) ==
                CW_OK);
        REQUIRE(cw_vm_device.load(own->program, &own->kernel, &diagnostic) == CW_OK);
        own->max_dynamic_size = DEFAULT_SHARED_SIZE - own->program->shared_size;
        own->module = hmod;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    IN_CONTEXT(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    hfunc->max_dynamic_size = value;
    return CUDA_SUCCESS;
}

/* Launches */

typedef struct {
    _Alignas(16) char parameters[MAX_PARAMETER_SIZE];
    CUfunction function;
    cw_launch launch;
} job;

static bool find_memory(void *context, uint64_t address, cw_address_range *range)
{
    (void)context;
    return find_allocation(address, &range->begin, &range->end);
}

static cw_status serve(void *context, const cw_service_request *request, uint64_t *result)
{
    (void)context;
    *result = 0;
    return request->service == CW_SERVICE_ASSERT ? CW_ASSERTION_FAILED : CW_UNSUPPORTED;
}

static int run_job(void *data)
{
    job *own = data;
    own->launch.parameters = own->parameters;
    own->launch.callbacks = &(cw_device_callbacks){.serve = serve, .find_memory = find_memory};
    cw_diagnostic diagnostic;
    switch (cw_vm_device.launch(own->function->kernel, &own->launch, &diagnostic)) {
    case CW_OK: return CUDA_SUCCESS;
    case CW_ILLEGAL_ADDRESS: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case CW_MISALIGNED_ADDRESS: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case CW_ILLEGAL_INSTRUCTION: return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case CW_STACK_OVERFLOW: return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case CW_ASSERTION_FAILED: return CUDA_ERROR_ASSERT;
    default: return CUDA_ERROR_LAUNCH_FAILED;
    }
}

static CUresult start(CUfunction function, cw_launch launch, void **arguments)
{
    IN_CONTEXT(launch.dynamic_shared_size <= function->max_dynamic_size);
    launch.stack_size = stack_size;
    launch.variables = function->module->addresses;
    launch.constants.end = UINT64_MAX;
    job own = {.function = function, .launch = launch};
    CW_EACH (variable, function->program->variables) {
        if (variable->space == CW_SPACE_PARAMETER) {
            memcpy(own.parameters + variable->place, *arguments++, variable->size);
        }
    }
    submit(run_job, &own, sizeof own);
    return CUDA_SUCCESS;
}

#define SHAPE_PARAMETERS                                                         \
    unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX, \
        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes
#define SHAPE                                                                           \
    .grid = {gridDimX, gridDimY, gridDimZ}, .block = {blockDimX, blockDimY, blockDimZ}, \
    .dynamic_shared_size = sharedMemBytes

CUresult cuLaunchKernel(CUfunction f, SHAPE_PARAMETERS, CUstream hStream, void **kernelParams,
                        void **extra)
{
    REQUIRE(hStream && !extra);
    return start(f, (cw_launch){SHAPE}, kernelParams);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, SHAPE_PARAMETERS, CUstream hStream,
                                   void **kernelParams)
{
    REQUIRE(hStream);
    void *workspace = allocate(DEVICE, sizeof(uint64_t));
    submit_fill(workspace, 0, 1, sizeof(uint64_t));
    return start(f, (cw_launch){SHAPE, .workspace = (uintptr_t)workspace}, kernelParams);
}

/* The cuda device. NVIDIA's driver compiles the PTX itself, a module at a time, and owns its
 * variables. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "devices/gpu/gpu.h"

/* From cuda.h. The tests check them against it. */
enum {
    HOST_PORTABLE_MAPPED = 3,
    PROCESSOR_COUNT = 16,
    MAX_SHARED_SIZE = 97,
    ERROR_LOG = 5,
    ERROR_LOG_SIZE = 6,
    INPUT_PTX = 1,
    MAX_DYNAMIC_SHARED_SIZE = 8,
    STACK_SIZE_LIMIT = 0,
    HEAP_SIZE_LIMIT = 2,
};

typedef struct {
    cw_vendor vendor;
    int (*find_device)(int *device, int number);
    int (*retain_context)(uint64_t *context, int device);
    int (*set_context)(uint64_t context);
    int (*set_limit)(int limit, size_t value);
    int (*load)(uint64_t *module, const void *image, unsigned count, int *options, void **values);
    int (*find_variable)(uint64_t *address, size_t *size, uint64_t module, const char *name);
    int (*set_attribute)(uint64_t function, int attribute, int value);
    int (*create_linker)(unsigned count, int *options, void **values, uint64_t *linker);
    int (*add_input)(uint64_t linker, int kind, const void *data, size_t size, const char *name,
                     unsigned count, int *options, void **values);
    int (*link)(uint64_t linker, void **image, size_t *size);
    int (*destroy_linker)(uint64_t linker);
} library;

static library cuda;
static uint64_t context;

static int enter(void)
{
    return cuda.set_context(context);
}

static cw_status open_device(cw_diagnostic *diagnostic)
{
#define ENTRY(member, hip_name, name, parameters) {#name, offsetof(library, vendor.member)},
    static const cw_import imports[] = {
        CW_VENDOR_FUNCTIONS(ENTRY){"cuMemcpyAsync", offsetof(library, vendor.copy)},
        {"cuDeviceGet", offsetof(library, find_device)},
        {"cuDevicePrimaryCtxRetain", offsetof(library, retain_context)},
        {"cuCtxSetCurrent", offsetof(library, set_context)},
        {"cuCtxSetLimit", offsetof(library, set_limit)},
        {"cuModuleLoadDataEx", offsetof(library, load)},
        {"cuModuleGetGlobal_v2", offsetof(library, find_variable)},
        {"cuFuncSetAttribute", offsetof(library, set_attribute)},
        {"cuLinkCreate_v2", offsetof(library, create_linker)},
        {"cuLinkAddData_v2", offsetof(library, add_input)},
        {"cuLinkComplete", offsetof(library, link)},
        {"cuLinkDestroy", offsetof(library, destroy_linker)},
        {0},
    };
#undef ENTRY
    cuda.vendor = (cw_vendor){
        .title = "NVIDIA's driver", .pinned_flags = HOST_PORTABLE_MAPPED, .enter = enter};
    void *handle = cw_open_nvidia_driver();
    if (!handle) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "cannot find NVIDIA's driver, libcuda.so.1; install it, or add its folder "
                       "to LD_LIBRARY_PATH");
    }
    CW_TRY(cw_import_functions(handle, cuda.vendor.title, imports, &cuda, diagnostic));
    CW_TRY(cw_vendor_start(&cuda.vendor, diagnostic));
    int device = 0;
    int result = cuda.find_device(&device, 0);
    CW_TRY(cw_vendor_check(&cuda.vendor, result ? result : cuda.retain_context(&context, device),
                           "create a context", diagnostic));
    return cw_gpu_adopt(&cuda.vendor, PROCESSOR_COUNT, MAX_SHARED_SIZE, diagnostic);
}

/* Modules */

typedef struct {
    int options[2];
    void *values[2];
    char log[512];
} compilation;

static int link_texts(compilation *job, char *const *texts, size_t count, uint64_t *module)
{
    uint64_t linker = 0;
    int result = cuda.create_linker(CW_COUNT_OF(job->options), job->options, job->values, &linker);
    if (result) {
        return result;
    }
    for (size_t i = 0; i < count && !result; i++) {
        result =
            cuda.add_input(linker, INPUT_PTX, texts[i], strlen(texts[i]) + 1, "PTX", 0, NULL, NULL);
    }
    void *image = NULL;
    size_t size = 0;
    result = result ? result : cuda.link(linker, &image, &size);
    result = result ? result : cuda.vendor.load(module, image); /* the image goes with the linker */
    (void)cuda.destroy_linker(linker);
    return result;
}

static cw_status load_texts(char *const *texts, size_t count, uint64_t *module,
                            cw_diagnostic *diagnostic)
{
    compilation job = {.options = {ERROR_LOG, ERROR_LOG_SIZE},
                       .values = {job.log, (void *)(sizeof job.log - 1)}};
    int result = enter();
    if (!result) {
        result = count == 1 ? cuda.load(module, texts[0], CW_COUNT_OF(job.options), job.options,
                                        job.values)
                            : link_texts(&job, texts, count, module);
    }
    cw_status status = cw_gpu_check(result, "compile the PTX", diagnostic);
    return status != CW_OK && *job.log
               ? cw_fail(diagnostic, status, CW_NOWHERE, "%s: %s", diagnostic->message, job.log)
               : status;
}

static cw_status open_module(const cw_ptx_module *ptx, uint64_t *module, cw_diagnostic *diagnostic)
{
    size_t count = cw_ptx_text_count(ptx);
    char **texts = (char **)calloc(count, sizeof *texts);
    bool has_all = texts != NULL;
    for (size_t i = 0; has_all && i < count; i++) {
        texts[i] = strndup(cw_ptx_text_at(ptx, i)->text, cw_ptx_text_at(ptx, i)->length);
        has_all = texts[i] != NULL;
    }
    cw_status status = has_all ? load_texts(texts, count, module, diagnostic)
                               : cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    for (size_t i = 0; texts && i < count; i++) {
        free(texts[i]);
    }
    free((void *)texts);
    return status;
}

static void close_module(uint64_t module)
{
    (void)(enter() || cuda.vendor.unload(module));
}

static uint64_t find_variable(uint64_t module, const char *name)
{
    uint64_t address = 0;
    size_t size = 0;
    return enter() || cuda.find_variable(&address, &size, module, name) ? 0 : address;
}

/* Kernels. Ours are just their programs, which give the name and the parameters. */

static cw_status check(const cw_program *program, cw_diagnostic *diagnostic)
{
    const cw_instruction *request = cw_find_service(program, CW_SERVICE_RUNTIME);
    return request ? cw_fail(diagnostic, CW_UNSUPPORTED, request->location,
                             "kernel '%s' uses the device runtime, which the cuda device does not "
                             "implement",
                             cw_kernel_of(program)->name)
                   : CW_OK;
}

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    *kernel = (cw_device_kernel *)program;
    return check(program, diagnostic);
}

static void unload(cw_device_kernel *kernel)
{
    (void)kernel;
}

static cw_status raise_limit(int limit, uint64_t value, cw_diagnostic *diagnostic)
{
    static _Atomic uint64_t limits[] = {[STACK_SIZE_LIMIT] = 1024, [HEAP_SIZE_LIMIT] = 8 << 20};
    if (value > limits[limit]) {
        CW_TRY(cw_gpu_check(cuda.set_limit(limit, value), "enlarge the stack or the heap",
                            diagnostic));
        limits[limit] = value;
    }
    return CW_OK;
}

static cw_status prepare(const cw_program *program, const cw_launch *launch, uint64_t *function,
                         cw_diagnostic *diagnostic)
{
    enum { DEFAULT_SHARED_SIZE = 48 << 10 };
    CW_TRY(
        cw_gpu_check(cuda.vendor.find_kernel(function, launch->module, cw_kernel_of(program)->name),
                     "find it", diagnostic));
    CW_TRY(raise_limit(STACK_SIZE_LIMIT, launch->stack_size, diagnostic));
    CW_TRY(raise_limit(HEAP_SIZE_LIMIT, launch->heap_size, diagnostic));
    bool is_large = program->shared_size + launch->dynamic_shared_size > DEFAULT_SHARED_SIZE;
    int result = is_large ? cuda.set_attribute(*function, MAX_DYNAMIC_SHARED_SIZE,
                                               (int)launch->dynamic_shared_size)
                          : 0;
    return cw_gpu_check(result, "give it that much shared memory", diagnostic);
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    const cw_program *program = (const cw_program *)kernel;
    cw_gpu_queue *queue = NULL;
    uint64_t function = 0;
    CW_TRY(cw_gpu_take_queue(&queue, diagnostic));
    cw_status status = prepare(program, launch, &function, diagnostic);
    status =
        status == CW_OK ? cw_gpu_run(queue, function, program, launch, NULL, diagnostic) : status;
    cw_gpu_return_queue(queue);
    return status;
}

const cw_device cw_cuda_device = {
    .name = "cuda",
    .gpu = &(const cw_gpu){.open = open_device,
                           CW_GPU_MEMORY_OPERATIONS,
                           .open_module = open_module,
                           .close_module = close_module,
                           .find_variable = find_variable},
    .processor_count = cw_gpu_processor_count,
    .check = check,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};

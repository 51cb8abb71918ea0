/* The hip device. It compiles each kernel from the IR at its first launch. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "devices/gpu/gpu.h"
#include "devices/gpu/services.h"
#include "pipeline/code_objects.h"

/* Of hipDeviceAttribute_t. */
enum { PROCESSOR_COUNT = 63, MAX_SHARED_SIZE = 74 };

static_assert(sizeof(cw_fault_report) <= CW_GPU_REPORT_SIZE, "a queue has room for a report");

/* The stack's size is part of the code. */
typedef struct variant {
    uint32_t stack_size;
    cw_file object; /* HIP may read it for as long as the module lasts */
    uint64_t module;
    uint64_t function;
    struct variant *next;
} variant;

struct cw_device_kernel {
    const cw_program *program;
    bool uses_heap;
    pthread_mutex_t lock;
    variant *variants;
};

static const cw_vendor *hip;
static const cw_amd_architecture *architecture;

static cw_status open_device(cw_diagnostic *diagnostic)
{
    char name[CW_ARCHITECTURE_NAME_SIZE];
    CW_TRY(cw_load_hip(&hip, diagnostic));
    CW_TRY(cw_hip_architecture_of(0, name, diagnostic));
    if (cw_find_amd_architecture(name, &architecture, diagnostic) != CW_OK) {
        return diagnostic->status = CW_UNSUPPORTED;
    }
    return cw_gpu_adopt(hip, PROCESSOR_COUNT, MAX_SHARED_SIZE, diagnostic);
}

/* Kernels */

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    CW_TRY(cw_amdgpu_check(program, diagnostic));
    *kernel = malloc(sizeof **kernel);
    if (!*kernel) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    **kernel = (cw_device_kernel){
        .program = program, .uses_heap = cw_uses_heap(program), .lock = PTHREAD_MUTEX_INITIALIZER};
    return CW_OK;
}

static void unload(cw_device_kernel *kernel)
{
    while (kernel->variants) {
        variant *first = kernel->variants;
        kernel->variants = first->next;
        (void)hip->unload(first->module);
        cw_file_release(&first->object);
        free(first);
    }
    free(kernel);
}

static cw_status compile(const cw_program *program, variant *own, cw_diagnostic *diagnostic)
{
    cw_amdgpu_options options = {
        .architecture = architecture, .stack_size = own->stack_size, .is_hosted = true};
    CW_TRY(cw_code_object_of(program, &options, &own->object, diagnostic));
    CW_TRY(cw_gpu_check(hip->load(&own->module, own->object.data), "load its code", diagnostic));
    int result = hip->find_kernel(&own->function, own->module, cw_kernel_of(program)->name);
    if (result) {
        (void)hip->unload(own->module);
    }
    return cw_gpu_check(result, "find it", diagnostic);
}

/* Needs the kernel's lock. */
static cw_status find_function(cw_device_kernel *kernel, uint32_t stack_size, uint64_t *function,
                               cw_diagnostic *diagnostic)
{
    for (const variant *known = kernel->variants; known; known = known->next) {
        if (known->stack_size == stack_size) {
            *function = known->function;
            return CW_OK;
        }
    }
    variant *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    *fresh = (variant){.stack_size = stack_size, .next = kernel->variants};
    cw_status status = compile(kernel->program, fresh, diagnostic);
    if (status == CW_OK) {
        kernel->variants = fresh;
        *function = fresh->function;
    } else {
        cw_file_release(&fresh->object);
        free(fresh);
    }
    return status;
}

/* Launches */

static cw_status run(const cw_gpu_queue *queue, uint64_t function, const cw_device_kernel *kernel,
                     const cw_launch *launch, cw_diagnostic *diagnostic)
{
    const cw_program *program = kernel->program;
    cw_address_range heap = {0};
    CW_TRY(kernel->uses_heap
               ? cw_gpu_find_pool(cw_hip_device.gpu, launch->heap_size, &heap, diagnostic)
               : CW_OK);
    cw_hosted_launch *hosted =
        malloc(sizeof *hosted + (program->variables.count * sizeof *hosted->variables));
    if (!hosted) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    *hosted = (cw_hosted_launch){queue->report, launch->workspace, launch->number, heap.begin,
                                 heap.end - heap.begin};
    uint64_t *next = hosted->variables;
    CW_EACH (variable, program->variables) {
        if (cw_is_module_variable(variable)) {
            *next++ = launch->variables[variable->place];
        }
    }
    cw_fault_report *report = (cw_fault_report *)(uintptr_t)queue->report;
    report->cause = CW_FAULT_NONE;
    cw_status status = cw_gpu_run(queue, function, program, launch, hosted, diagnostic);
    free(hosted);
    return status == CW_OK ? cw_gpu_explain(cw_hip_device.gpu, launch, report, diagnostic) : status;
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    uint64_t function = 0;
    pthread_mutex_lock(&kernel->lock);
    cw_status status = find_function(kernel, launch->stack_size, &function, diagnostic);
    pthread_mutex_unlock(&kernel->lock);
    CW_TRY(status);
    cw_gpu_queue *queue = NULL;
    CW_TRY(cw_gpu_take_queue(&queue, diagnostic));
    status = run(queue, function, kernel, launch, diagnostic);
    cw_gpu_return_queue(queue);
    return status;
}

const cw_device cw_hip_device = {
    .name = "hip",
    .gpu = &(const cw_gpu){.open = open_device, CW_GPU_MEMORY_OPERATIONS},
    .processor_count = cw_gpu_processor_count,
    .check = cw_amdgpu_check,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};

/* The webgpu device. It runs one launch or transfer at a time. */
#include <stdlib.h>
#include <string.h>

#include "devices/gpu/services.h"
#include "devices/webgpu/launch.h"
#include "devices/webgpu/memory.h"

/* WebGPU does not say, and programs size their grids by it. */
enum { PROCESSOR_COUNT = 16 };

static bool has_exact_floats;

static uint32_t processor_count(void)
{
    return PROCESSOR_COUNT;
}

/* Kernels */

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    CW_TRY(cw_wgsl_check(program, diagnostic));
    cw_arena *arena = cw_arena_create();
    *kernel = arena ? malloc(sizeof **kernel) : NULL;
    if (!*kernel) {
        cw_arena_destroy(arena);
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    **kernel = (cw_device_kernel){arena, program, NULL};
    return CW_OK;
}

static void unload(cw_device_kernel *kernel)
{
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_wgpu_release_shaders(kernel->shaders);
    pthread_mutex_unlock(&cw_wgpu.lock);
    cw_arena_destroy(kernel->arena);
    free(kernel);
}

/* The report */

typedef struct {
    uint64_t arguments[CW_WGSL_MAX_RECORD / 2];
    uint32_t size;
    uint32_t launch_number;
} printed_record;

static size_t bytes_to_print(const void *state, uint64_t address)
{
    const printed_record *record = state;
    uint64_t offset = address - (uintptr_t)record->arguments;
    return offset < record->size ? record->size - offset
                                 : cw_wgpu_fetch(address, record->launch_number);
}

static cw_status print_records(const cw_launch *launch, const uint32_t *report,
                               cw_diagnostic *diagnostic)
{
    uint64_t end = CW_MIN((uint64_t)CW_WGSL_RECORDS + report[CW_WGSL_PRINTED],
                          CW_WGPU_REPORT_WORDS - CW_WGSL_MAX_RECORD);
    for (uint32_t at = CW_WGSL_RECORDS; at < end && report[at] - 2 <= CW_WGSL_MAX_RECORD - 2;
         at += report[at]) {
        printed_record record = {.size = (report[at] - 2) * sizeof *report,
                                 .launch_number = launch->number};
        memcpy(record.arguments, &report[at + 2], record.size);
        cw_service_request request = {
            .service = CW_SERVICE_PRINTF,
            .arguments = {cw_wgpu_space() + report[at + 1], (uintptr_t)record.arguments},
            .window_bytes = bytes_to_print,
            .device_state = &record};
        uint64_t ignored = 0;
        cw_status status = launch->callbacks->serve(launch->callbacks->context, &request, &ignored);
        if (status != CW_OK) {
            return cw_fail(diagnostic, status, CW_NOWHERE,
                           "printf was given a string outside global memory");
        }
    }
    return CW_OK;
}

static cw_status explain(const cw_launch *launch, const uint32_t *report, cw_diagnostic *diagnostic)
{
    uint32_t cause = report[CW_WGSL_CAUSE];
    if (cause == CW_WGSL_DEADLOCK) {
        const uint32_t *block = &report[CW_WGSL_CULPRIT_BLOCK];
        return cw_fail(
            diagnostic, CW_DEADLOCK, CW_NOWHERE,
            "deadlock in block (%u,%u,%u): every thread waits for others that cannot come",
            block[0], block[1], block[2]);
    }
    cw_fault_report fault = {.cause = cause < CW_WGSL_TRAP ? cause
                                                           : cause - CW_WGSL_TRAP + CW_FAULT_TRAP};
    memcpy(fault.block, &report[CW_WGSL_CULPRIT_BLOCK], sizeof fault.block);
    memcpy(fault.thread, &report[CW_WGSL_CULPRIT_THREAD], sizeof fault.thread);
    for (size_t i = 0; i < CW_MAX_SERVICE_ARGUMENTS; i++) {
        fault.arguments[i] = cw_wgpu_space() + report[CW_WGSL_ASSERTION + i];
    }
    return cw_gpu_explain(cw_webgpu_device.gpu, launch, &fault, diagnostic);
}

/* Launches */

static cw_status run_job(cw_wgpu_job *job, cw_diagnostic *diagnostic)
{
    const cw_launch *launch = job->launch;
    if (launch->workspace && cw_volume(launch->grid) > 1) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                       "a cooperative launch can have one block, since WebGPU does not promise to "
                       "run more at once");
    }
    if (cw_uses_heap(job->kernel->program)) {
        CW_TRY(cw_gpu_find_pool(cw_webgpu_device.gpu, launch->heap_size, &job->pool, diagnostic));
    }
    pthread_mutex_lock(&cw_wgpu.lock);
    cw_status status = cw_arena_guard(cw_wgpu_run, job, diagnostic);
    pthread_mutex_unlock(&cw_wgpu.lock);
    if (status != CW_OK || !job->report) {
        return status;
    }
    CW_TRY(print_records(launch, job->report, diagnostic));
    return explain(launch, job->report, diagnostic);
}

cw_status cw_webgpu_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                                cw_webgpu_strategy strategy, cw_diagnostic *diagnostic)
{
    cw_wgpu_job job = {cw_arena_create(), kernel, launch, .strategy = strategy};
    cw_status status = job.arena
                           ? run_job(&job, diagnostic)
                           : cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    cw_arena_destroy(job.arena);
    return status;
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    return cw_webgpu_launch_with(
        kernel, launch, (cw_webgpu_strategy){.exact_floats = has_exact_floats}, diagnostic);
}

/* Opening */

static cw_status open_once(cw_diagnostic *diagnostic)
{
    const char *floats = getenv("CROSSWARP_EXACT_FLOATS");
    if (floats && *floats && strcmp(floats, "0") != 0 && strcmp(floats, "1") != 0) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "CROSSWARP_EXACT_FLOATS is '%s', but must be 0 or 1", floats);
    }
    has_exact_floats = floats && *floats == '1';
    CW_TRY(cw_wgpu_open(diagnostic));
    CW_TRY(cw_wgpu_reserve_space(diagnostic));
    return cw_wgpu_prepare_launches(diagnostic);
}

static cw_status open_device(cw_diagnostic *diagnostic)
{
    static bool has_tried;
    static cw_diagnostic outcome;
    pthread_mutex_lock(&cw_wgpu.lock);
    if (!has_tried) {
        has_tried = true;
        outcome.status = open_once(&outcome);
    }
    *diagnostic = outcome;
    pthread_mutex_unlock(&cw_wgpu.lock);
    return diagnostic->status;
}

const cw_device cw_webgpu_device = {
    .name = "webgpu",
    .gpu = &(const cw_gpu){.open = open_device,
                           .measure = cw_wgpu_measure,
                           .allocate = cw_wgpu_allocate,
                           .release = cw_wgpu_release,
                           .pin = cw_wgpu_pin,
                           .unpin = cw_wgpu_unpin,
                           .transfer = cw_wgpu_transfer},
    .processor_count = processor_count,
    .check = cw_wgsl_check,
    .load = load,
    .unload = unload,
    .launch = launch_kernel,
};

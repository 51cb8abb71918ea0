#include "devices/gpu/services.h"

#include <pthread.h>

enum { STRING_COUNT = CW_MAX_SERVICE_ARGUMENTS, STRING_SIZE = 1024, LINE_ARGUMENT = 2 };

static size_t bytes_in_strings(const void *strings, uint64_t address)
{
    uint64_t offset = address - (uintptr_t)strings;
    return offset < STRING_COUNT * STRING_SIZE ? STRING_SIZE - (offset % STRING_SIZE) : 0;
}

/* The runtime prints the message, from copies of the strings. */
static cw_status serve_assertion(const cw_gpu *gpu, const cw_launch *launch,
                                 const cw_fault_report *report, cw_diagnostic *diagnostic)
{
    const cw_device_callbacks *callbacks = launch->callbacks;
    char strings[STRING_COUNT][STRING_SIZE] = {0};
    cw_service_request request = {
        .service = CW_SERVICE_ASSERT,
        .block = {report->block[0], report->block[1], report->block[2]},
        .thread = {report->thread[0], report->thread[1], report->thread[2]},
        .window_bytes = bytes_in_strings,
        .device_state = strings,
    };
    for (size_t i = 0; i < STRING_COUNT; i++) {
        uint64_t address = report->arguments[i];
        cw_address_range range;
        request.arguments[i] = i == LINE_ARGUMENT ? address : (uintptr_t)strings[i];
        if (i != LINE_ARGUMENT && callbacks->find_memory(callbacks->context, address, &range)) {
            cw_transfer copy = cw_plain_copy((uintptr_t)strings[i], address,
                                             CW_MIN(range.end - address, STRING_SIZE - 1));
            CW_TRY(gpu->transfer(&copy, diagnostic));
        }
    }
    uint64_t ignored = 0;
    return callbacks->serve(callbacks->context, &request, &ignored);
}

cw_status cw_gpu_explain(const cw_gpu *gpu, const cw_launch *launch, const cw_fault_report *report,
                         cw_diagnostic *diagnostic)
{
    static const struct {
        cw_status status;
        const char *text;
    } causes[] = {
        [CW_FAULT_ASSERTION] = {CW_ASSERTION_FAILED, "failed an assertion"},
        [CW_FAULT_TRAP + CW_TRAP_EXPLICIT] = {CW_TRAPPED, "executed a trap"},
        [CW_FAULT_TRAP + CW_TRAP_STACK_OVERFLOW] = {CW_STACK_OVERFLOW, "overflowed its stack"},
        [CW_FAULT_TRAP +
            CW_TRAP_BAD_CALL] = {CW_ILLEGAL_INSTRUCTION, "called through a bad function pointer"},
    };
    if (report->cause == CW_FAULT_NONE) {
        return CW_OK;
    }
    uint32_t cause = report->cause < CW_COUNT_OF(causes) ? report->cause : CW_FAULT_TRAP;
    if (cause == CW_FAULT_ASSERTION) {
        (void)serve_assertion(gpu, launch, report, diagnostic);
    }
    return cw_fail(diagnostic, causes[cause].status, CW_NOWHERE,
                   "thread (%u,%u,%u) of block (%u,%u,%u) %s", report->thread[0], report->thread[1],
                   report->thread[2], report->block[0], report->block[1], report->block[2],
                   causes[cause].text);
}

cw_status cw_gpu_find_pool(const cw_gpu *gpu, uint64_t size, cw_address_range *range,
                           cw_diagnostic *diagnostic)
{
    enum { HEADER_SIZE = 16 };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cw_address_range heap;
    cw_status status = CW_OK;
    pthread_mutex_lock(&lock);
    if (!heap.end) {
        status = gpu->allocate(CW_PLACE_DEVICE, size + HEADER_SIZE, &heap.begin, diagnostic);
        cw_transfer clearing = cw_plain_copy(heap.begin, 0, HEADER_SIZE);
        status = status == CW_OK ? gpu->transfer(&clearing, diagnostic) : status;
        heap.end = status == CW_OK ? heap.begin + size + HEADER_SIZE : 0;
    }
    *range = heap;
    pthread_mutex_unlock(&lock);
    return status;
}

#include "devices/gpu/gpu.h"

#include <pthread.h>
#include <stdlib.h>

/* Both vendors have these numbers. */
enum { STREAM_NON_BLOCKING = 1, ATTACH_GLOBAL = 1, REGISTER_PORTABLE_MAPPED = 3 };

enum { MANAGED_GRANULE = 4096 }; /* HIP asks for it */

static const cw_vendor *vendor;
static int processor_count;
static int shared_size;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_gpu_queue *idle;

cw_status cw_gpu_check(int result, const char *action, cw_diagnostic *diagnostic)
{
    return cw_vendor_check(vendor, result, action, diagnostic);
}

static cw_status enter(cw_diagnostic *diagnostic)
{
    return cw_gpu_check(vendor->enter(), "make its context current", diagnostic);
}

cw_status cw_gpu_adopt(const cw_vendor *chosen, int processor_count_attribute,
                       int shared_size_attribute, cw_diagnostic *diagnostic)
{
    idle = vendor == chosen ? idle : NULL;
    vendor = chosen;
    CW_TRY(cw_gpu_check(vendor->attribute(&processor_count, processor_count_attribute, 0),
                        "describe the GPU", diagnostic));
    return cw_gpu_check(vendor->attribute(&shared_size, shared_size_attribute, 0),
                        "describe the GPU", diagnostic);
}

uint32_t cw_gpu_processor_count(void)
{
    return (uint32_t)processor_count;
}

cw_gpu_limits cw_gpu_measure(void)
{
    size_t unused = 0;
    size_t total = 0;
    (void)(vendor->enter() || vendor->measure_memory(&unused, &total));
    return (cw_gpu_limits){total, unused, (uint32_t)shared_size};
}

/* Memory */

cw_status cw_gpu_allocate(cw_placement placement, size_t size, uint64_t *address,
                          cw_diagnostic *diagnostic)
{
    CW_TRY(enter(diagnostic));
    int result =
        placement == CW_PLACE_PINNED ? vendor->allocate_pinned(address, size, vendor->pinned_flags)
        : placement == CW_PLACE_MANAGED
            ? vendor->allocate_managed(address, CW_MAX(cw_align_up(size, MANAGED_GRANULE), size),
                                       ATTACH_GLOBAL)
            : vendor->allocate(address, size);
    return cw_gpu_check(result, "allocate memory", diagnostic);
}

/* The library may have shut down, at exit, so its result does not matter. */
void cw_gpu_release(cw_placement placement, uint64_t address)
{
    (void)(vendor->enter() ||
           (placement == CW_PLACE_PINNED ? vendor->release_pinned : vendor->release)(address));
}

cw_status cw_gpu_pin(uint64_t address, size_t size, uint64_t *on_device, cw_diagnostic *diagnostic)
{
    CW_TRY(enter(diagnostic));
    CW_TRY(cw_gpu_check(vendor->pin(address, size, REGISTER_PORTABLE_MAPPED), "register memory",
                        diagnostic));
    return cw_gpu_check(vendor->device_address(on_device, address, 0), "map registered memory",
                        diagnostic);
}

void cw_gpu_unpin(uint64_t address)
{
    (void)(vendor->enter() || vendor->unpin(address));
}

/* Queues */

static cw_status create_queue(cw_gpu_queue *queue, cw_diagnostic *diagnostic)
{
    CW_TRY(cw_gpu_allocate(CW_PLACE_PINNED, CW_GPU_REPORT_SIZE, &queue->report, diagnostic));
    cw_status status = cw_gpu_check(vendor->create_stream(&queue->stream, STREAM_NON_BLOCKING),
                                    "create a stream", diagnostic);
    if (status != CW_OK) {
        cw_gpu_release(CW_PLACE_PINNED, queue->report);
    }
    return status;
}

cw_status cw_gpu_take_queue(cw_gpu_queue **queue, cw_diagnostic *diagnostic)
{
    CW_TRY(enter(diagnostic));
    pthread_mutex_lock(&lock);
    *queue = idle;
    idle = idle ? idle->next : NULL;
    pthread_mutex_unlock(&lock);
    if (*queue) {
        return CW_OK;
    }
    cw_gpu_queue *fresh = calloc(1, sizeof *fresh);
    cw_status status = fresh ? create_queue(fresh, diagnostic)
                             : cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    if (status == CW_OK) {
        *queue = fresh;
    } else {
        free(fresh);
    }
    return status;
}

void cw_gpu_return_queue(cw_gpu_queue *queue)
{
    pthread_mutex_lock(&lock);
    queue->next = idle;
    idle = queue;
    pthread_mutex_unlock(&lock);
}

/* Work */

static int move_row(uint64_t target, uint64_t source, uint32_t pattern, uint64_t size,
                    uint64_t stream)
{
    if (source) {
        return vendor->copy(target, source, size, stream);
    }
    if (pattern == (uint8_t)pattern * UINT32_C(0x01010101)) {
        return vendor->fill_8(target, (uint8_t)pattern, size, stream);
    }
    return pattern >> 16 == (uint16_t)pattern
               ? vendor->fill_16(target, (uint16_t)pattern, size / 2, stream)
               : vendor->fill_32(target, pattern, size / 4, stream);
}

static int move_rows(cw_transfer job, uint64_t stream)
{
    if (job.target.row_pitch == job.extent.width &&
        (!job.source.address || job.source.row_pitch == job.extent.width)) {
        job.extent = (cw_extent){job.extent.width * job.extent.height, 1, job.extent.depth};
    }
    int result = 0;
    for (uint64_t row = 0; !result && row < job.extent.height * job.extent.depth; row++) {
        uint64_t source = job.source.address ? cw_row_address(job.source, job.extent, row) : 0;
        result = move_row(cw_row_address(job.target, job.extent, row), source, job.pattern,
                          job.extent.width, stream);
    }
    return result;
}

cw_status cw_gpu_transfer(const cw_transfer *transfer, cw_diagnostic *diagnostic)
{
    if (transfer->extent.width == 0) {
        return CW_OK;
    }
    cw_gpu_queue *queue = NULL;
    CW_TRY(cw_gpu_take_queue(&queue, diagnostic));
    int result = move_rows(*transfer, queue->stream);
    int ending = vendor->wait(queue->stream);
    cw_gpu_return_queue(queue);
    return cw_gpu_check(result ? result : ending, "copy or fill memory", diagnostic);
}

cw_status cw_gpu_run(const cw_gpu_queue *queue, uint64_t function, const cw_program *program,
                     const cw_launch *launch, void *extra, cw_diagnostic *diagnostic)
{
    void **arguments = (void **)calloc(program->variables.count + 1, sizeof *arguments);
    if (!arguments) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    void **next = arguments;
    CW_EACH (variable, program->variables) {
        if (variable->space == CW_SPACE_PARAMETER) {
            *next++ = (char *)launch->parameters + variable->place;
        }
    }
    *next = extra;
    cw_dim3 grid = launch->grid;
    cw_dim3 block = launch->block;
    int result =
        launch->workspace
            ? vendor->launch_together(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                      launch->dynamic_shared_size, queue->stream, arguments)
            : vendor->launch(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                             launch->dynamic_shared_size, queue->stream, arguments, NULL);
    free((void *)arguments);
    CW_TRY(cw_gpu_check(result, "launch it", diagnostic));
    return cw_gpu_check(vendor->wait(queue->stream), "finish it", diagnostic);
}

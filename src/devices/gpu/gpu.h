/* What the hip and cuda devices do alike. Each call runs in a stream of its own, and waits for it.
 */
#ifndef CW_DEVICES_GPU_GPU_H
#define CW_DEVICES_GPU_GPU_H

#include "devices/gpu/vendor.h"

/* A stream, with pinned memory for a launch to report in. */
typedef struct cw_gpu_queue {
    uint64_t stream;
    uint64_t report;
    struct cw_gpu_queue *next;
} cw_gpu_queue;

enum { CW_GPU_REPORT_SIZE = 256 };

/* The first of these sets the vendor for the rest. The attributes are in its numbering. */
cw_status cw_gpu_adopt(const cw_vendor *chosen, int processor_count_attribute,
                       int shared_size_attribute, cw_diagnostic *diagnostic);
cw_status cw_gpu_check(int result, const char *action, cw_diagnostic *diagnostic);

cw_status cw_gpu_take_queue(cw_gpu_queue **queue, cw_diagnostic *diagnostic);
void cw_gpu_return_queue(cw_gpu_queue *queue);

/* Runs the kernel to its end. `extra` is one more argument after the program's own, or NULL. */
cw_status cw_gpu_run(const cw_gpu_queue *queue, uint64_t function, const cw_program *program,
                     const cw_launch *launch, void *extra, cw_diagnostic *diagnostic);

/* For the tables of cw_device and cw_gpu. */
uint32_t cw_gpu_processor_count(void);
cw_gpu_limits cw_gpu_measure(void);
cw_status cw_gpu_allocate(cw_placement placement, size_t size, uint64_t *address,
                          cw_diagnostic *diagnostic);
void cw_gpu_release(cw_placement placement, uint64_t address);
cw_status cw_gpu_pin(uint64_t address, size_t size, uint64_t *on_device, cw_diagnostic *diagnostic);
void cw_gpu_unpin(uint64_t address);
cw_status cw_gpu_transfer(const cw_transfer *transfer, cw_diagnostic *diagnostic);

#define CW_GPU_MEMORY_OPERATIONS                                                       \
    .measure = cw_gpu_measure, .allocate = cw_gpu_allocate, .release = cw_gpu_release, \
    .pin = cw_gpu_pin, .unpin = cw_gpu_unpin, .transfer = cw_gpu_transfer

#endif

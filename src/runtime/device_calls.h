/* A kernel while it runs, and what its calls to the runtime API leave behind. */
#ifndef CW_RUNTIME_DEVICE_CALLS_H
#define CW_RUNTIME_DEVICE_CALLS_H

#include "runtime/lists.h"
#include "runtime/tasks.h"

typedef struct {
    uint32_t episode;
    uint64_t since;
    uint64_t next_look;
    uint32_t looks;
    uint64_t digest;
} cw_stall_watch;

/* Start with just the task and its queue. */
typedef struct {
    const cw_task *task;
    cw_queue *queue;
    cw_stall_watch stall;
    cw_work *children; /* both lists have the latest first */
    cw_work *tail_children;
    CW_ARRAY(uint64_t) scratch;
    cw_map last_errors; /* by thread */
} cw_running_kernel;

/* Zeroed memory that lasts until the kernel ends, or NULL. */
void *cw_running_kernel_allocate(cw_running_kernel *self, uint64_t size);
/* Frees what it holds. Returns the tasks that it submitted, in order, followed by `rest`. */
cw_work *cw_running_kernel_finish(cw_running_kernel *self, cw_work *rest);

cw_status cw_device_calls_serve(cw_running_kernel *kernel, const cw_service_request *request,
                                uint64_t *result);
/* Whether this thread is answering a kernel's call. */
bool cw_device_calls_are_served(void);
/* Takes the task over. */
cw_error cw_device_calls_adopt(cw_task *task, cw_stream stream);

#endif

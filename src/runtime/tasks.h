/* A task is an operation that has been checked, with all that it takes to run it later. */
#ifndef CW_RUNTIME_TASKS_H
#define CW_RUNTIME_TASKS_H

#include <stdalign.h>

#include "runtime/modules/modules.h"
#include "runtime/scheduler.h"

/* One block from malloc. It does not point into itself, so its bytes can be copied. */
typedef struct {
    cw_work work;
    size_t size;
    cw_context *context;
    cw_operation operation; /* a launch's arguments are in `data` instead */
    union {
        struct {
            const cw_symbol *symbol;
            const cw_variables *variables;
            uint32_t stack_size;
        } kernel;
        cw_transfer transfer;
    };
    alignas(16) char data[];
} cw_task;

static inline bool cw_is_routine(const cw_operation *operation)
{
    return operation->kind == CW_OPERATION_HOST && operation->host.routine;
}

/* tasks.c */

/* A task of the current context, with room for data.  Returns NULL when there is no memory. */
cw_task *cw_task_allocate(const cw_operation *operation, size_t data_size);
cw_error cw_task_create(const cw_operation *operation, cw_task **task);
cw_task *cw_task_copy(const cw_task *task);
/* Whether what it uses is still there. */
cw_error cw_task_check(const cw_task *task);
/* Does nothing after a fault. */
void cw_task_run(const cw_task *task);
/* Takes the task over. It goes to the stream, to the stream's capture, or to a kernel that is
 * calling. */
cw_error cw_task_submit(cw_task *task, cw_stream stream);

/* launch.c */

cw_error cw_launch_prepare(const cw_operation *operation, cw_task **task);
cw_error cw_launch_check_cooperative(const cw_kernel_call *call);
cw_launch cw_launch_of(const cw_task *task, const cw_device_callbacks *callbacks);
/* Runs the kernel and all the work that it submits. */
void cw_launch_run(const cw_task *task);

/* memory/transfers.c */

/* For a copy or a fill. */
cw_error cw_transfer_resolve(const cw_operation *operation, cw_transfer *transfer);
void cw_transfer_run(const cw_transfer *job);
bool cw_transfer_can_reach(cw_layout layout, cw_extent extent, bool is_written);

/* routines.c */

void cw_routine_run(const cw_task *task);

#endif

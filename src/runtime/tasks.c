#include "runtime/tasks.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/device_calls.h"
#include "runtime/graphs/capture.h"
#include "runtime/output.h"
#include "runtime/streams.h"

static void run_queued(cw_work *work)
{
    cw_task_run((cw_task *)work);
}

cw_task *cw_task_allocate(const cw_operation *operation, size_t data_size)
{
    cw_task *task = malloc(sizeof *task + data_size);
    if (task) {
        cw_work_kind kind = operation->kind == CW_OPERATION_HOST && !cw_is_routine(operation)
                                ? CW_WORK_HOST
                                : CW_WORK_DEVICE;
        task->work = (cw_work){.kind = kind, .run = run_queued};
        task->size = sizeof *task + data_size;
        task->context = cw_context_current();
        task->operation = *operation;
    }
    return task;
}

static bool is_transfer(const cw_operation *operation)
{
    return operation->kind == CW_OPERATION_COPY || operation->kind == CW_OPERATION_FILL;
}

cw_error cw_task_create(const cw_operation *operation, cw_task **task)
{
    if (operation->kind == CW_OPERATION_KERNEL) {
        return cw_launch_prepare(operation, task);
    }
    CW_CHECK(cw_runtime_check());
    cw_transfer transfer = {0};
    CW_CHECK(is_transfer(operation) ? cw_transfer_resolve(operation, &transfer) : CW_SUCCESS);
    if (operation->kind == CW_OPERATION_HOST && !operation->host.function) {
        return CW_ERROR_INVALID_VALUE;
    }
    *task = cw_task_allocate(operation, cw_is_routine(operation) ? operation->host.size : 0);
    if (!*task) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    (*task)->transfer = transfer;
    if (cw_is_routine(operation)) {
        memcpy((*task)->data, operation->host.data, operation->host.size);
        (*task)->operation.host.data = NULL;
    }
    return CW_SUCCESS;
}

cw_task *cw_task_copy(const cw_task *task)
{
    cw_task *copy = malloc(task->size);
    return copy ? memcpy(copy, task, task->size) : NULL;
}

cw_error cw_task_check(const cw_task *task)
{
    const cw_operation *operation = &task->operation;
    cw_transfer transfer;
    switch (operation->kind) {
    case CW_OPERATION_KERNEL:
        if (!task->context->is_active) {
            return CW_ERROR_CONTEXT_DESTROYED;
        }
        return cw_symbol_find(operation->kernel.symbol, CW_SYMBOL_KERNEL) == task->kernel.symbol
                   ? CW_SUCCESS
                   : CW_ERROR_INVALID_FUNCTION;
    case CW_OPERATION_COPY:
    case CW_OPERATION_FILL: return cw_transfer_resolve(operation, &transfer);
    case CW_OPERATION_WAIT:
    case CW_OPERATION_RECORD:
        return cw_event_exists(operation->event) ? CW_SUCCESS : CW_ERROR_INVALID_HANDLE;
    default: return CW_SUCCESS;
    }
}

void cw_task_run(const cw_task *task)
{
    const cw_operation *operation = &task->operation;
    if (cw_pending_fault() != CW_SUCCESS) {
        return;
    }
    if (operation->kind == CW_OPERATION_KERNEL) {
        cw_launch_run(task);
    } else if (is_transfer(operation)) {
        cw_transfer_run(&task->transfer);
    } else if (cw_is_routine(operation)) {
        cw_routine_run(task);
    } else if (operation->kind == CW_OPERATION_HOST) {
        cw_output_flush();
        operation->host.function(operation->host.data);
    }
}

static cw_error check_queue(const cw_task *task, cw_queue *queue)
{
    if (task->operation.kind == CW_OPERATION_KERNEL &&
        task->context->device != queue->context->device) {
        return CW_ERROR_INVALID_HANDLE;
    }
    return queue->capture ? CW_SUCCESS : cw_capture_check_queue(queue);
}

cw_error cw_task_submit(cw_task *task, cw_stream stream)
{
    if (cw_device_calls_are_served()) {
        return cw_device_calls_adopt(task, stream);
    }
    cw_queue *queue = NULL;
    cw_error error = cw_stream_lock(stream, &queue);
    if (error != CW_SUCCESS) {
        free(task);
        return error;
    }
    error = check_queue(task, queue);
    if (error != CW_SUCCESS) {
        free(task);
    } else if (queue->capture) {
        error = cw_capture_add(queue, task, NULL);
    } else {
        cw_scheduler_submit(queue, &task->work);
    }
    return cw_unlock_with(error);
}

cw_error cw_operation_submit(const cw_operation *operation, cw_stream stream)
{
    bool is_record = operation->kind == CW_OPERATION_RECORD;
    if ((is_record || operation->kind == CW_OPERATION_WAIT) && !cw_stream_is_capturing(stream)) {
        return (is_record ? cw_event_record : cw_event_hold_stream)(operation->event, stream);
    }
    cw_task *task = NULL;
    CW_CHECK(cw_task_create(operation, &task));
    return cw_task_submit(task, stream);
}

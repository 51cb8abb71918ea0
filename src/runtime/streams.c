/* Streams: the handles of the scheduler's queues. */
#include "runtime/streams.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/graphs/capture.h"
#include "runtime/handles.h"
#include "runtime/output.h"

static cw_handle_table streams;

static _Thread_local cw_stream thread_streams[CW_MAX_DEVICES];
static pthread_once_t thread_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_key;
static bool has_thread_key;

static cw_error add_stream(cw_stream_options options, cw_stream *stream)
{
    cw_queue *queue = cw_queue_create(cw_context_current(), options);
    if (!queue) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *stream = cw_handle_add(&streams, queue);
    if (!*stream) {
        cw_queue_release(queue);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return CW_SUCCESS;
}

static bool remove_stream(cw_stream stream)
{
    cw_queue *queue = cw_handle_remove(&streams, stream);
    if (queue) {
        cw_capture_forget_queue(queue);
        cw_queue_release(queue);
    }
    return queue != NULL;
}

static void destroy_thread_streams(void *own)
{
    cw_scheduler_lock();
    for (int device = 0; device < CW_MAX_DEVICES; device++) {
        remove_stream(((cw_stream *)own)[device]);
    }
    cw_scheduler_unlock();
}

static void create_thread_key(void)
{
    has_thread_key = pthread_key_create(&thread_key, destroy_thread_streams) == 0;
}

/* It is made at its first use, and again after a reset or in another context of the device. */
static cw_error find_thread_stream(cw_stream *stream)
{
    cw_stream *own = &thread_streams[cw_context_current()->device];
    const cw_queue *queue = cw_handle_find(&streams, *own);
    if (!queue || queue->context != cw_context_current()) {
        pthread_once(&thread_key_once, create_thread_key);
        if (has_thread_key) {
            pthread_setspecific(thread_key, thread_streams);
        }
        CW_CHECK(add_stream((cw_stream_options){0}, own));
    }
    *stream = *own;
    return CW_SUCCESS;
}

static cw_error find_queue(cw_stream stream, cw_queue **queue)
{
    if (stream == CW_THREAD_STREAM) {
        CW_CHECK(find_thread_stream(&stream));
    }
    *queue = stream == CW_LEGACY_STREAM ? &cw_context_current()->legacy
                                        : cw_handle_find(&streams, stream);
    return *queue ? CW_SUCCESS : CW_ERROR_INVALID_HANDLE;
}

cw_error cw_stream_lock(cw_stream stream, cw_queue **queue)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    cw_error error = find_queue(stream, queue);
    return error == CW_SUCCESS ? error : cw_unlock_with(error);
}

cw_error cw_stream_lock_uncaptured(cw_stream stream, cw_queue **queue)
{
    CW_CHECK(cw_stream_lock(stream, queue));
    cw_error error = cw_capture_check_queue(*queue);
    return error == CW_SUCCESS ? error : cw_unlock_with(error);
}

cw_error cw_stream_create(cw_stream_options options, cw_stream *stream)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    return cw_unlock_with(add_stream(options, stream));
}

cw_error cw_stream_destroy(cw_stream stream)
{
    cw_scheduler_lock();
    return cw_unlock_with(remove_stream(stream) ? cw_reported_fault() : CW_ERROR_INVALID_HANDLE);
}

static bool release_if_of(void *object, const void *context)
{
    cw_queue *queue = object;
    if (queue->context != context) {
        return false;
    }
    cw_capture_forget_queue(queue);
    cw_queue_release(queue);
    return true;
}

void cw_streams_reset(const cw_context *context)
{
    cw_scheduler_lock();
    cw_handle_remove_some(&streams, release_if_of, context);
    cw_scheduler_unlock();
}

cw_error cw_stream_describe(cw_stream stream, cw_stream_description *description)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    *description = (cw_stream_description){queue->options, queue->hints, queue->id, queue->context};
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_stream_set_hints(cw_stream stream, int priority, const cw_hints *hints)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    queue->options.priority = priority;
    queue->hints = *hints;
    return cw_unlock_with(CW_SUCCESS);
}

cw_error cw_streams_drain(void)
{
    cw_scheduler_lock();
    CW_CHECK(cw_unlock_with(cw_scheduler_wait(cw_mark_now(NULL, CW_REACH_ALL))));
    return cw_observe_completion();
}

/* Waiting for the legacy stream also waits for the blocking streams, but not the reverse. */
static cw_mark end_of(cw_queue *queue)
{
    return cw_mark_now(queue, queue == queue->legacy ? CW_REACH_ORDERED : CW_REACH_QUEUE);
}

cw_error cw_stream_synchronise(cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock_uncaptured(stream, &queue));
    cw_error error = cw_scheduler_wait(end_of(queue));
    cw_scheduler_unlock();
    CW_CHECK(error);
    return cw_observe_completion();
}

cw_error cw_stream_query(cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock_uncaptured(stream, &queue));
    bool done = cw_scheduler_poll(end_of(queue));
    cw_scheduler_unlock();
    return done ? cw_observe_completion() : CW_ERROR_NOT_READY;
}

bool cw_stream_is_clear(cw_stream stream)
{
    cw_queue *queue = NULL;
    if (cw_stream_lock(stream, &queue) != CW_SUCCESS) {
        return false;
    }
    bool clear = cw_mark_is_reached(cw_mark_now(queue, CW_REACH_ORDERED));
    cw_scheduler_unlock();
    return clear;
}

cw_error cw_stream_submit(cw_stream stream, cw_work *work)
{
    cw_queue *queue = NULL;
    cw_error error = cw_stream_lock_uncaptured(stream, &queue);
    if (error != CW_SUCCESS) {
        free(work);
        return error;
    }
    cw_scheduler_submit(queue, work);
    cw_scheduler_unlock();
    return CW_SUCCESS;
}

cw_error cw_stream_run(cw_stream stream, cw_work *work)
{
    cw_queue *queue = NULL;
    cw_error error = cw_stream_lock_uncaptured(stream, &queue);
    if (error != CW_SUCCESS) {
        free(work);
        return error;
    }
    error = cw_scheduler_run(queue, work);
    cw_scheduler_unlock();
    CW_CHECK(error);
    return cw_observe_completion();
}

typedef struct {
    cw_work work;
    cw_host_function function;
    alignas(max_align_t) char data[];
} host_call;

static void run_host_call(cw_work *work)
{
    const host_call *call = (host_call *)work;
    cw_output_flush();
    call->function(call->data, cw_pending_fault());
}

cw_error cw_stream_call(cw_stream stream, cw_host_function function, const void *data, size_t size)
{
    host_call *call = malloc(sizeof *call + size);
    if (!call) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    call->work = (cw_work){.kind = CW_WORK_HOST, .run = run_host_call};
    call->function = function;
    memcpy(call->data, data, size);
    return cw_stream_submit(stream, &call->work);
}

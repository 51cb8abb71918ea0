/* Events: a mark in a stream, and the time at which it was reached. */
#include <stdlib.h>

#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/graphs/capture.h"
#include "runtime/handles.h"
#include "runtime/streams.h"

typedef struct {
    bool timed;
    cw_mark mark; /* of the latest record; zeroed if there is none */
    uint64_t time;
    const cw_context *context;
    cw_capture_point captured; /* if the latest record was in a capture */
} event_state;

typedef struct {
    cw_work work;
    cw_event event; /* not a pointer, since the event may be destroyed first */
} record;

static cw_handle_table events;

cw_error cw_event_create(bool timed, cw_event *event)
{
    CW_CHECK(cw_runtime_check());
    event_state *state = malloc(sizeof *state);
    if (!state) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *state = (event_state){.timed = timed, .context = cw_context_current()};
    cw_scheduler_lock();
    *event = cw_handle_add(&events, state);
    cw_scheduler_unlock();
    if (!*event) {
        free(state);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return CW_SUCCESS;
}

static void destroy(event_state *state)
{
    cw_capture_point_clear(&state->captured);
    free(state);
}

cw_error cw_event_destroy(cw_event event)
{
    cw_scheduler_lock();
    event_state *state = cw_handle_remove(&events, event);
    cw_scheduler_unlock();
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    destroy(state);
    return cw_reported_fault();
}

static bool destroy_if_of(void *object, const void *context)
{
    bool is_of = ((event_state *)object)->context == context;
    if (is_of) {
        destroy(object);
    }
    return is_of;
}

void cw_events_reset(const cw_context *context)
{
    cw_scheduler_lock();
    cw_handle_remove_some(&events, destroy_if_of, context);
    cw_scheduler_unlock();
}

bool cw_event_exists(cw_event event)
{
    return cw_handle_find(&events, event) != NULL;
}

static void stamp_time(cw_work *work)
{
    event_state *state = cw_handle_find(&events, ((record *)work)->event);
    if (state && state->timed && state->mark.ticket == work->ticket) {
        state->time = cw_host_now();
    }
}

cw_error cw_event_append_record(cw_event event, cw_queue *queue)
{
    event_state *state = cw_handle_find(&events, event);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    record *pending = malloc(sizeof *pending);
    if (!pending) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *pending = (record){{.kind = CW_WORK_INSTANT, .run = stamp_time}, event};
    cw_capture_point_clear(&state->captured);
    /* The record may run during its submission, so the event must already expect its ticket. */
    state->mark = cw_mark_now(queue, CW_REACH_QUEUE);
    state->mark.ticket++;
    cw_scheduler_append(queue, &pending->work);
    return CW_SUCCESS;
}

cw_error cw_event_append_wait(cw_event event, cw_queue *queue)
{
    const event_state *state = cw_handle_find(&events, event);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    cw_work *work = malloc(sizeof *work);
    if (!work) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *work = (cw_work){.kind = CW_WORK_INSTANT, .after = state->mark};
    cw_scheduler_append(queue, work);
    return CW_SUCCESS;
}

static cw_error record_in(cw_queue *queue, cw_event event)
{
    event_state *state = cw_handle_find(&events, event);
    if (!state || state->context->device != queue->context->device) {
        return CW_ERROR_INVALID_HANDLE;
    }
    if (queue->capture) {
        return cw_capture_record(queue, &state->captured);
    }
    CW_CHECK(cw_capture_check_queue(queue));
    CW_CHECK(cw_event_append_record(event, queue));
    cw_scheduler_throttle(queue);
    return CW_SUCCESS;
}

cw_error cw_event_record(cw_event event, cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    return cw_unlock_with(record_in(queue, event));
}

static cw_error wait_in(cw_queue *queue, cw_event event)
{
    const event_state *state = cw_handle_find(&events, event);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    if (state->captured.id || queue->capture) {
        return cw_capture_wait(queue, &state->captured, cw_mark_is_reached(state->mark));
    }
    CW_CHECK(cw_capture_check_queue(queue));
    CW_CHECK(cw_event_append_wait(event, queue));
    cw_scheduler_throttle(queue);
    return CW_SUCCESS;
}

cw_error cw_event_hold_stream(cw_event event, cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_lock(stream, &queue));
    return cw_unlock_with(wait_in(queue, event));
}

/* Takes the scheduler's lock, and keeps it only if it succeeds. */
static cw_error lock_mark(cw_event event, cw_mark *mark)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    const event_state *state = cw_handle_find(&events, event);
    cw_error error = state ? cw_capture_check_point(&state->captured) : CW_ERROR_INVALID_HANDLE;
    if (error != CW_SUCCESS) {
        return cw_unlock_with(error);
    }
    *mark = state->mark;
    return CW_SUCCESS;
}

cw_error cw_event_synchronise(cw_event event)
{
    cw_mark mark;
    CW_CHECK(lock_mark(event, &mark));
    CW_CHECK(cw_unlock_with(cw_scheduler_wait(mark)));
    return cw_observe_completion();
}

cw_error cw_event_query(cw_event event)
{
    cw_mark mark;
    CW_CHECK(lock_mark(event, &mark));
    bool done = cw_scheduler_poll(mark);
    cw_scheduler_unlock();
    return done ? cw_observe_completion() : CW_ERROR_NOT_READY;
}

static bool has_timed_record(const event_state *state)
{
    return state && state->timed && state->mark.queue && !state->captured.id;
}

static cw_error elapsed_under_lock(cw_event start, cw_event end, int64_t *nanoseconds)
{
    const event_state *first = cw_handle_find(&events, start);
    const event_state *second = cw_handle_find(&events, end);
    if (!has_timed_record(first) || !has_timed_record(second)) {
        return CW_ERROR_INVALID_HANDLE;
    }
    if (!cw_scheduler_poll(first->mark) || !cw_scheduler_poll(second->mark)) {
        return CW_ERROR_NOT_READY;
    }
    *nanoseconds = (int64_t)(second->time - first->time);
    return CW_SUCCESS;
}

cw_error cw_event_elapsed(cw_event start, cw_event end, int64_t *nanoseconds)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    return cw_unlock_with(elapsed_under_lock(start, end, nanoseconds));
}

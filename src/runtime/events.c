/* Events: a mark in a stream, and the time at which it was reached. */
#include <stdlib.h>

#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/handles.h"
#include "runtime/streams.h"

typedef struct {
    bool timed;
    cw_mark mark; /* of the latest record; zeroed if there is none */
    uint64_t time;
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
    *state = (event_state){.timed = timed};
    cw_scheduler_lock();
    *event = cw_handle_add(&events, state);
    cw_scheduler_unlock();
    if (!*event) {
        free(state);
        return CW_ERROR_OUT_OF_MEMORY;
    }
    return CW_SUCCESS;
}

cw_error cw_event_destroy(cw_event event)
{
    cw_scheduler_lock();
    event_state *state = cw_handle_remove(&events, event);
    cw_scheduler_unlock();
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    free(state);
    return cw_reported_fault();
}

void cw_events_reset(void)
{
    cw_scheduler_lock();
    cw_handle_remove_all(&events, free);
    cw_scheduler_unlock();
}

static cw_error read_event(cw_event event, event_state *copy)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    const event_state *state = cw_handle_find(&events, event);
    if (state) {
        *copy = *state;
    }
    cw_scheduler_unlock();
    return state ? CW_SUCCESS : CW_ERROR_INVALID_HANDLE;
}

static void stamp_time(cw_work *work)
{
    event_state *state = cw_handle_find(&events, ((record *)work)->event);
    if (state && state->timed && state->mark.ticket == work->ticket) {
        state->time = cw_host_now();
    }
}

static cw_error record_under_lock(cw_event event, cw_stream stream)
{
    cw_queue *queue = NULL;
    CW_CHECK(cw_stream_find_queue(stream, &queue));
    event_state *state = cw_handle_find(&events, event);
    if (!state) {
        return CW_ERROR_INVALID_HANDLE;
    }
    record *pending = malloc(sizeof *pending);
    if (!pending) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *pending = (record){{.kind = CW_WORK_INSTANT, .run = stamp_time}, event};
    /* The record may run during its submission, so the event must already expect its ticket. */
    state->mark = cw_mark_now(queue, CW_REACH_QUEUE);
    state->mark.ticket++;
    cw_scheduler_submit(queue, &pending->work);
    return CW_SUCCESS;
}

cw_error cw_event_record(cw_event event, cw_stream stream)
{
    CW_CHECK(cw_runtime_check());
    cw_scheduler_lock();
    cw_error error = record_under_lock(event, stream);
    cw_scheduler_unlock();
    return error;
}

cw_error cw_event_hold_stream(cw_event event, cw_stream stream)
{
    event_state state;
    CW_CHECK(read_event(event, &state));
    cw_work *work = malloc(sizeof *work);
    if (!work) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *work = (cw_work){.kind = CW_WORK_INSTANT, .after = state.mark};
    return cw_stream_submit(stream, work);
}

cw_error cw_event_synchronise(cw_event event)
{
    event_state state;
    CW_CHECK(read_event(event, &state));
    cw_scheduler_lock();
    cw_error error = cw_scheduler_wait(state.mark);
    cw_scheduler_unlock();
    CW_CHECK(error);
    return cw_observe_completion();
}

cw_error cw_event_query(cw_event event)
{
    event_state state;
    CW_CHECK(read_event(event, &state));
    cw_scheduler_lock();
    bool done = cw_scheduler_poll(state.mark);
    cw_scheduler_unlock();
    return done ? cw_observe_completion() : CW_ERROR_NOT_READY;
}

static bool has_timed_record(const event_state *state)
{
    return state && state->timed && state->mark.queue;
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
    cw_error error = elapsed_under_lock(start, end, nanoseconds);
    cw_scheduler_unlock();
    return error;
}

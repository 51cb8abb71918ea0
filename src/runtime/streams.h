/* Streams and events, as the rest of the runtime uses them. */
#ifndef CW_RUNTIME_STREAMS_H
#define CW_RUNTIME_STREAMS_H

#include "runtime/scheduler.h"

/* Takes the scheduler's lock, and keeps it only if it succeeds. */
cw_error cw_stream_lock(cw_stream stream, cw_queue **queue);
/* The same for a use that cannot be captured. Trying one invalidates the capture. */
cw_error cw_stream_lock_uncaptured(cw_stream stream, cw_queue **queue);

/* Both take the work over, even if they fail. The second also waits for it. */
cw_error cw_stream_submit(cw_stream stream, cw_work *work);
cw_error cw_stream_run(cw_stream stream, cw_work *work);
/* Whether work submitted now would have nothing to wait for. */
bool cw_stream_is_clear(cw_stream stream);
/* Waits for the work of every context. */
cw_error cw_streams_drain(void);

/* These need the scheduler's lock, and keep it. The queue is not capturing. */
bool cw_event_exists(cw_event event);
cw_error cw_event_append_record(cw_event event, cw_queue *queue);
cw_error cw_event_append_wait(cw_event event, cw_queue *queue);

void cw_streams_reset(const cw_context *context);
void cw_events_reset(const cw_context *context);

#endif

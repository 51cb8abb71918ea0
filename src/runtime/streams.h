/* Streams and events, as the rest of the runtime uses them. */
#ifndef CW_RUNTIME_STREAMS_H
#define CW_RUNTIME_STREAMS_H

#include "runtime/scheduler.h"

/* Needs the scheduler's lock. */
cw_error cw_stream_find_queue(cw_stream stream, cw_queue **queue);

/* Both take the work over, even if they fail. The second also waits for it. */
cw_error cw_stream_submit(cw_stream stream, cw_work *work);
cw_error cw_stream_run(cw_stream stream, cw_work *work);
/* Whether work submitted now would have nothing to wait for. */
bool cw_stream_is_clear(cw_stream stream);

void cw_streams_reset(void);
void cw_events_reset(void);

#endif

/* Stream capture, as the rest of the runtime meets it. */
#ifndef CW_RUNTIME_GRAPHS_CAPTURE_H
#define CW_RUNTIME_GRAPHS_CAPTURE_H

#include "runtime/lists.h"
#include "runtime/tasks.h"

/* What an event stands for when it is recorded in a capture. Zeroed, it is in none. */
typedef struct {
    uint64_t id;
    CW_ARRAY(cw_node) nodes;
} cw_capture_point;

void cw_capture_point_clear(cw_capture_point *point);

/* These need the scheduler's lock. A check that fails invalidates the captures in its way. */

/* Whether the host may wait for the event. */
cw_error cw_capture_check_point(const cw_capture_point *point);
/* Whether work may go to the queue itself. */
cw_error cw_capture_check_queue(const cw_queue *queue);
void cw_capture_forget_queue(cw_queue *queue);
cw_error cw_capture_record(const cw_queue *queue, cw_capture_point *point);
/* For an event outside any capture, `is_reached` says whether there is nothing to wait for. */
cw_error cw_capture_wait(cw_queue *queue, const cw_capture_point *point, bool is_reached);
/* Takes the task over. `result` may be NULL. */
cw_error cw_capture_add(const cw_queue *queue, cw_task *task, cw_operation *result);

/* These take the lock themselves. */

/* Whether the host may wait for the whole context. */
cw_error cw_capture_check_context(const cw_context *context);
/* Whether this thread may allocate and free. */
cw_error cw_capture_check_thread(void);
bool cw_stream_is_capturing(cw_stream stream);
/* Fills in the operation's results. */
cw_error cw_capture_operation(cw_stream stream, cw_operation *operation);

#endif

/* What the runtime tells `crosswarp check` and `crosswarp profile`. With neither, these do nothing.
 */
#ifndef CW_RUNTIME_TOOLS_H
#define CW_RUNTIME_TOOLS_H

#include "profiling/profiling.h"
#include "runtime/scheduler.h"

/* Part of the runtime's start. A tool may put a device of its own in the place of the chosen one.
 */
cw_status cw_tools_start(const cw_device **device, cw_diagnostic *diagnostic);
bool cw_is_checking(void);
bool cw_is_profiling(void);

/* These four need the scheduler's lock. */
void cw_tell_submitted(cw_queue *queue, cw_work *work);
void cw_tell_awaited(cw_mark mark);
void cw_tell_begun(const cw_work *work);
void cw_tell_ended(void);

void cw_tell_allocated(const cw_allocation *allocation);
void cw_tell_released(const cw_allocation *allocation, bool is_abandoned);
void cw_tell_bad_free(cw_memory_kind kind, uint64_t address);
void cw_tell_transfer(const cw_transfer *transfer);
void cw_tell_routine_access(const char *routine, cw_layout layout, cw_extent extent,
                            bool is_written);

/* The time, if there is a profile to put it in, and else 0. */
uint64_t cw_span_start(void);
/* Sets the stream, and the duration if it has none. */
void cw_span_end(cw_span span);

#endif

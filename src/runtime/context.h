/* The process's one context: its device, its fault and its end. */
#ifndef CW_RUNTIME_CONTEXT_H
#define CW_RUNTIME_CONTEXT_H

#include "runtime/runtime.h"

/* Valid once the runtime has started. */
const cw_device *cw_current_device(void);

/* Prints the diagnostic on stderr, and gives the error for its status. */
cw_error cw_report(const cw_diagnostic *diagnostic);

/*
 * A kernel's fault stops all later work at once. Calls fail only after a wait or a query has
 * reported it, so that what a program sees does not depend on how fast the kernel was.
 */
void cw_raise_fault(const char *kernel, const cw_diagnostic *diagnostic);
cw_error cw_pending_fault(void);
void cw_clear_fault(void);
cw_error cw_reported_fault(void);
/* Ends a wait or a query that found its work done: flushes the output and reports any fault. */
cw_error cw_observe_completion(void);

/* Makes exit give pending work a moment to finish, before any exit handler registered so far. */
void cw_prepare_for_exit(void);
bool cw_is_exiting(void);
/* Gives pending work that moment, flushes its output, and says whether it all finished. */
bool cw_finish_pending_work(void);

#endif

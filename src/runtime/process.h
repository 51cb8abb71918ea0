/* What the process has one of: the kind of device, a fault, and an end. */
#ifndef CW_RUNTIME_PROCESS_H
#define CW_RUNTIME_PROCESS_H

#include "runtime/runtime.h"

/* Valid once the runtime has started. */
const cw_device *cw_current_device(void);

/* Whether the device takes the PTX as it is, and so knows nothing of our handles. */
static inline bool cw_device_runs_ptx(void)
{
    return cw_current_device()->gpu && cw_current_device()->gpu->open_module;
}

/*
 * A kernel's fault stops all later work at once. Calls fail only after a wait or a query has
 * reported it, so that what a program sees does not depend on how fast the kernel was. A copy
 * that fails on a GPU is a fault too, with NULL for the kernel.
 */
void cw_raise_fault(const char *kernel, const cw_diagnostic *diagnostic);
cw_error cw_pending_fault(void);
void cw_clear_fault(void);
cw_error cw_reported_fault(void);
/* Sets this thread's last error, and returns the old one. */
cw_error cw_exchange_last_error(cw_error error);
/* Ends a wait or a query that found its work done: flushes the output and reports any fault. */
cw_error cw_observe_completion(void);

/* Makes exit give pending work a moment to finish, before any exit handler registered so far. */
void cw_prepare_for_exit(void);
bool cw_is_exiting(void);
/* Gives pending work that moment, flushes its output, and says whether it all finished. */
bool cw_finish_pending_work(void);

#endif

/* CUDA's rules for errors, and the messages that explain them. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/output.h"
#include "runtime/process.h"

static _Thread_local cw_error last_error;
static _Atomic cw_error pending_fault;
static _Atomic cw_error reported_fault;

static cw_error error_of(cw_status status)
{
    switch (status) {
    case CW_OK: return CW_SUCCESS;
    case CW_OUT_OF_MEMORY: return CW_ERROR_OUT_OF_MEMORY;
    case CW_INVALID_ARGUMENT: return CW_ERROR_INVALID_VALUE;
    case CW_UNSUPPORTED: return CW_ERROR_NOT_SUPPORTED;
    case CW_SYSTEM_ERROR: return CW_ERROR_OPERATING_SYSTEM;
    case CW_INVALID_IMAGE: return CW_ERROR_INVALID_IMAGE;
    case CW_NO_PTX: return CW_ERROR_NO_IMAGE;
    case CW_NOT_FOUND:
    case CW_INVALID_PTX:
    case CW_INVALID_IR:
    case CW_INVALID_PYTHON:
    case CW_COMPILER_FAILED: return CW_ERROR_INVALID_PTX;
    case CW_ILLEGAL_ADDRESS: return CW_ERROR_ILLEGAL_ADDRESS;
    case CW_MISALIGNED_ADDRESS: return CW_ERROR_MISALIGNED_ADDRESS;
    case CW_ILLEGAL_INSTRUCTION: return CW_ERROR_ILLEGAL_INSTRUCTION;
    case CW_STACK_OVERFLOW: return CW_ERROR_STACK;
    case CW_ASSERTION_FAILED: return CW_ERROR_ASSERTION;
    case CW_TRAPPED:
    case CW_DEADLOCK: return CW_ERROR_LAUNCH_FAILED;
    }
    return CW_ERROR_UNKNOWN;
}

static cw_diagnostic fault_report;
static pthread_mutex_t fault_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t report_key;
static bool has_report_key;

static void create_report_key(void)
{
    has_report_key = pthread_key_create(&report_key, free) == 0;
}

/*
 * This thread's, or NULL. It is on the heap because the core's thread-local data must fit in the
 * little room that glibc keeps for dlopen().
 */
static cw_diagnostic *last_report(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_report_key);
    cw_diagnostic *report = has_report_key ? pthread_getspecific(report_key) : NULL;
    if (has_report_key && !report) {
        report = calloc(1, sizeof *report);
        if (pthread_setspecific(report_key, report) != 0) {
            free(report);
            return NULL;
        }
    }
    return report;
}

bool cw_runtime_explain(cw_error error, cw_diagnostic *diagnostic)
{
    cw_diagnostic *own = last_report();
    if (!own) {
        return false;
    }
    pthread_mutex_lock(&fault_lock);
    *diagnostic = error == pending_fault ? fault_report : *own;
    pthread_mutex_unlock(&fault_lock);
    own->status = CW_OK;
    return diagnostic->status != CW_OK && error_of(diagnostic->status) == error;
}

cw_error cw_report(const cw_diagnostic *diagnostic)
{
    cw_diagnostic *own = last_report();
    if (own) {
        *own = *diagnostic;
    }
    flockfile(stderr);
    cw_diagnostic_print(diagnostic, stderr);
    funlockfile(stderr);
    return error_of(diagnostic->status);
}

cw_error cw_unsupported(const char *feature, _Atomic bool *said)
{
    if (!atomic_exchange(said, true)) {
        (void)fprintf(stderr, "crosswarp: %s is not implemented\n", feature);
    }
    return CW_ERROR_NOT_SUPPORTED;
}

void cw_raise_fault(const char *kernel, const cw_diagnostic *diagnostic)
{
    cw_error none = CW_SUCCESS;
    pthread_mutex_lock(&fault_lock);
    bool first =
        atomic_compare_exchange_strong(&pending_fault, &none, error_of(diagnostic->status));
    fault_report = first ? *diagnostic : fault_report;
    pthread_mutex_unlock(&fault_lock);
    /* A failed assertion has printed its own message. */
    if (first && diagnostic->status != CW_ASSERTION_FAILED) {
        flockfile(stderr);
        cw_diagnostic_print(diagnostic, stderr);
        if (kernel) {
            (void)fprintf(stderr, "crosswarp: kernel '%s' failed\n", kernel);
        }
        funlockfile(stderr);
    }
}

cw_error cw_pending_fault(void)
{
    return pending_fault;
}

cw_error cw_reported_fault(void)
{
    return reported_fault;
}

void cw_clear_fault(void)
{
    pending_fault = CW_SUCCESS;
    reported_fault = CW_SUCCESS;
    last_error = CW_SUCCESS;
}

cw_error cw_observe_completion(void)
{
    cw_output_flush();
    cw_error fault = pending_fault;
    if (fault != CW_SUCCESS) {
        reported_fault = fault;
    }
    return fault;
}

void cw_remember_error(cw_error error)
{
    if (error != CW_ERROR_NOT_READY) {
        last_error = error;
    }
}

cw_error cw_exchange_last_error(cw_error error)
{
    cw_error old = last_error;
    last_error = error;
    return old;
}

cw_error cw_last_error(bool clear)
{
    cw_error fault = reported_fault;
    cw_error error = fault != CW_SUCCESS ? fault : last_error;
    if (clear) {
        last_error = CW_SUCCESS;
    }
    return error;
}

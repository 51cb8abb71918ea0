/* The inside of a context. */
#ifndef CW_RUNTIME_CONTEXT_H
#define CW_RUNTIME_CONTEXT_H

#include <stdatomic.h>

#include "runtime/process.h"
#include "runtime/scheduler.h"

/* It is never freed, so that a stale pointer to one can be told from a live one. */
struct cw_context {
    int device;
    uint64_t id;
    atomic_bool is_active;
    /* What keeps a primary context active. */
    uint32_t retains;
    atomic_bool is_used_implicitly;

    _Atomic uint64_t settings[CW_SETTING_COUNT];
    _Atomic uint32_t peers; /* a bit for each device */
    cw_queue legacy;
    cw_context *next;
};

void cw_contexts_start(void);
/* Replaces the thread's current context with no checks, and returns the old one. */
cw_context *cw_exchange_context(cw_context *context);

#endif

/* Contexts: their lives, their settings, and each thread's stack of them. */
#include "runtime/context.h"

#include <pthread.h>
#include <stdlib.h>

#include "devices/host.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/allocations.h"
#include "runtime/modules/modules.h"
#include "runtime/streams.h"

static const uint64_t default_settings[CW_SETTING_COUNT] = {
    [CW_SETTING_STACK_SIZE] = 1 << 10,    [CW_SETTING_OUTPUT_SIZE] = 1 << 20,
    [CW_SETTING_HEAP_SIZE] = 8 << 20,     [CW_SETTING_FETCH_SIZE] = 64,
    [CW_SETTING_PENDING_LAUNCHES] = 2048, [CW_SETTING_SYNCHRONISATION_DEPTH] = 2,
};

typedef struct stacked {
    cw_context *context;
    struct stacked *next;
} stacked;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cw_context primaries[CW_MAX_DEVICES];
static _Atomic(cw_context *) created;

static _Thread_local cw_context *current;
static _Thread_local stacked *below_current;

static void reset_settings(cw_context *context)
{
    for (size_t i = 0; i < CW_SETTING_COUNT; i++) {
        context->settings[i] = default_settings[i];
    }
    context->peers = 0;
}

static void initialise(cw_context *context, int device)
{
    static _Atomic uint64_t last_id;
    context->device = device;
    context->id = ++last_id;
    cw_queue_initialise(&context->legacy, context, (cw_stream_options){0});

    reset_settings(context);
}

void cw_contexts_start(void)
{
    for (int device = 0; device < CW_MAX_DEVICES; device++) {
        initialise(&primaries[device], device);
    }
}

cw_context *cw_primary_context(int device)
{
    return &primaries[device];
}

static bool is_primary(const cw_context *context)
{
    return (uintptr_t)context - (uintptr_t)primaries < sizeof primaries &&
           ((uintptr_t)context - (uintptr_t)primaries) % sizeof *primaries == 0;
}

static cw_error check_known(const cw_context *context)
{
    CW_CHECK(cw_runtime_start());
    bool is_known = is_primary(context);
    for (const cw_context *other = created; other && !is_known; other = other->next) {
        is_known = other == context;
    }
    return is_known ? CW_SUCCESS : CW_ERROR_INVALID_CONTEXT;
}

cw_error cw_context_describe(const cw_context *context, cw_context_description *description)
{
    CW_CHECK(check_known(context));
    *description = (cw_context_description){context->device, context->id, context->is_active};
    return CW_SUCCESS;
}

/* Lives */

cw_error cw_context_use_device(int device)
{
    CW_CHECK(cw_runtime_check_device(device));
    current = &primaries[device];
    current->is_used_implicitly = true;
    current->is_active = true;
    return CW_SUCCESS;
}

cw_error cw_runtime_check(void)
{
    CW_CHECK(cw_runtime_start());
    if (current && !current->is_active && !is_primary(current)) {
        return CW_ERROR_CONTEXT_DESTROYED;
    }
    if (!current || !current->is_active) {
        CW_CHECK(cw_context_use_device(current ? current->device : 0));
    }
    return cw_reported_fault();
}

cw_error cw_context_retain_primary(int device)
{
    CW_CHECK(cw_runtime_check_device(device));
    pthread_mutex_lock(&lock);
    primaries[device].retains++;
    primaries[device].is_active = true;
    pthread_mutex_unlock(&lock);
    return CW_SUCCESS;
}

cw_error cw_context_release_primary(int device)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_context *context = &primaries[device];
    cw_error error = CW_SUCCESS;
    pthread_mutex_lock(&lock);
    if (context->retains == 0) {
        error = CW_ERROR_INVALID_CONTEXT;
    } else if (--context->retains == 0 && !context->is_used_implicitly) {
        error = cw_context_reset(context);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

cw_error cw_context_create(int device, cw_context **context)
{
    CW_CHECK(cw_runtime_check_device(device));
    cw_context *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    initialise(fresh, device);
    fresh->is_active = true;
    pthread_mutex_lock(&lock);
    fresh->next = created;
    created = fresh;
    pthread_mutex_unlock(&lock);
    *context = fresh;
    return CW_SUCCESS;
}

static cw_error wait_for(cw_context *context)
{
    cw_scheduler_lock();
    cw_error error = cw_scheduler_wait(cw_mark_now(&context->legacy, CW_REACH_CONTEXT));
    cw_scheduler_unlock();
    CW_CHECK(error);
    return cw_observe_completion();
}

cw_error cw_context_synchronise(cw_context *context)
{
    CW_CHECK(check_known(context));
    CW_CHECK(cw_capture_check_context(context));
    return wait_for(context);
}

cw_error cw_context_reset(cw_context *context)
{
    CW_CHECK(check_known(context));
    if (wait_for(context) == CW_ERROR_NOT_PERMITTED) {
        return CW_ERROR_NOT_PERMITTED;
    }
    context->is_used_implicitly = false;
    context->is_active = context->retains > 0;
    cw_events_reset(context);
    cw_streams_reset(context);
    cw_allocations_reset(context);
    reset_settings(context);
    cw_clear_fault();
    return cw_modules_reset(context, is_primary(context));
}

cw_error cw_context_destroy(cw_context *context)
{
    CW_CHECK(check_known(context));
    if (is_primary(context) || !context->is_active) {
        return CW_ERROR_INVALID_CONTEXT;
    }
    CW_CHECK(cw_context_reset(context));
    return current == context ? cw_context_pop(&context) : CW_SUCCESS;
}

/* The thread's stack */

cw_context *cw_context_current(void)
{
    return current;
}

cw_context *cw_exchange_context(cw_context *context)
{
    cw_context *old = current;
    current = context;
    return old;
}

cw_error cw_context_make_current(cw_context *context)
{
    CW_CHECK(check_known(context));
    current = context;
    return CW_SUCCESS;
}

cw_error cw_context_push(cw_context *context)
{
    CW_CHECK(check_known(context));
    if (current) {
        stacked *entry = malloc(sizeof *entry);
        if (!entry) {
            return CW_ERROR_OUT_OF_MEMORY;
        }
        *entry = (stacked){current, below_current};
        below_current = entry;
    }
    current = context;
    return CW_SUCCESS;
}

cw_error cw_context_pop(cw_context **context)
{
    if (!current) {
        return CW_ERROR_INVALID_CONTEXT;
    }
    *context = current;
    stacked *entry = below_current;
    current = entry ? entry->context : NULL;
    below_current = entry ? entry->next : NULL;
    free(entry);
    return CW_SUCCESS;
}

/* Settings */

uint64_t cw_context_setting(const cw_context *context, cw_setting setting)
{
    return context->settings[setting];
}

cw_error cw_context_set(cw_context *context, cw_setting setting, uint64_t value)
{
    if (setting == CW_SETTING_STACK_SIZE && value > CW_MAX_LOCAL_SIZE) {
        return CW_ERROR_INVALID_VALUE;
    }
    bool takes_memory = setting == CW_SETTING_HEAP_SIZE || setting == CW_SETTING_OUTPUT_SIZE;
    if (takes_memory && value > cw_host_memory_size()) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    context->settings[setting] = value;
    return CW_SUCCESS;
}

cw_error cw_context_set_peer(int device, bool enabled)
{
    CW_CHECK(cw_runtime_check());
    CW_CHECK(cw_runtime_check_device(device));
    if (device == current->device) {
        return CW_ERROR_INVALID_DEVICE;
    }
    uint32_t bit = UINT32_C(1) << device;
    if (enabled) {
        return atomic_fetch_or(&current->peers, bit) & bit ? CW_ERROR_PEER_ALREADY_ENABLED
                                                           : CW_SUCCESS;
    }
    return atomic_fetch_and(&current->peers, ~bit) & bit ? CW_SUCCESS : CW_ERROR_PEER_NOT_ENABLED;
}

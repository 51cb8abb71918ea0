/* Start, reset and exit. */
#include "runtime/context.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "devices/host.h"
#include "runtime/allocations.h"
#include "runtime/modules.h"
#include "runtime/output.h"
#include "runtime/streams.h"

/* Exit ends a GPU's kernels, so one that never finishes must not keep the process alive. */
enum { EXIT_PATIENCE_SECONDS = 2 };

static const uint64_t default_settings[CW_SETTING_COUNT] = {
    [CW_SETTING_STACK_SIZE] = 1 << 10,    [CW_SETTING_OUTPUT_SIZE] = 1 << 20,
    [CW_SETTING_HEAP_SIZE] = 8 << 20,     [CW_SETTING_FETCH_SIZE] = 64,
    [CW_SETTING_PENDING_LAUNCHES] = 2048, [CW_SETTING_SYNCHRONISATION_DEPTH] = 2,
};

static struct {
    pthread_once_t once;
    cw_error start_error;
    const cw_device *device;
    bool forked;
    _Atomic(const void *) owner;
    _Atomic uint64_t settings[CW_SETTING_COUNT];
    atomic_bool exiting;
    atomic_bool work_abandoned;
} context = {.once = PTHREAD_ONCE_INIT};

static void reset_settings(void)
{
    for (size_t i = 0; i < CW_SETTING_COUNT; i++) {
        context.settings[i] = default_settings[i];
    }
}

bool cw_runtime_claim(const void *owner)
{
    const void *none = NULL;
    return atomic_compare_exchange_strong(&context.owner, &none, owner);
}

/* The static library's copy hides its symbols, so both copies ask the shared one. */
static bool is_only_runtime(void)
{
    bool (*claim)(const void *) = (bool (*)(const void *))dlsym(RTLD_DEFAULT, "cw_runtime_claim");
    return !claim || claim(&context);
}

static void note_fork(void)
{
    context.forked = true;
}

/* The child has the runtime's state but none of its threads, so it would wait for ever. */
static cw_error refuse_child_of_fork(void)
{
    static atomic_bool said;
    if (!atomic_exchange(&said, true)) {
        (void)fputs("crosswarp: error: a child of fork cannot use CUDA once its parent has; "
                    "fork before the first CUDA call, or exec\n",
                    stderr);
    }
    return CW_ERROR_INITIALISATION;
}

static void start(void)
{
    cw_diagnostic diagnostic;
    reset_settings();
    (void)pthread_atfork(NULL, NULL, note_fork);
    if (!is_only_runtime()) {
        cw_fail(&diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                "this process uses both the static and the shared Crosswarp runtime; "
                "link every part of it with -lptxrt");
        cw_report(&diagnostic);
        context.start_error = CW_ERROR_INITIALISATION;
    } else if (cw_find_device(getenv("CROSSWARP_DEVICE"), &context.device, &diagnostic) != CW_OK) {
        (void)fprintf(stderr, "crosswarp: error: CROSSWARP_DEVICE: %s\n", diagnostic.message);
        context.start_error = CW_ERROR_NO_DEVICE;
    } else {
        cw_prepare_for_exit();
    }
}

cw_error cw_runtime_start(void)
{
    pthread_once(&context.once, start);
    return context.forked ? refuse_child_of_fork() : context.start_error;
}

cw_error cw_runtime_check(void)
{
    CW_CHECK(cw_runtime_start());
    return cw_reported_fault();
}

const cw_device *cw_current_device(void)
{
    return context.device;
}

cw_error cw_runtime_describe(cw_device_description *description)
{
    CW_CHECK(cw_runtime_start());
    *description = (cw_device_description){
        .name = context.device->name,
        .processor_count = context.device->processor_count(),
        .memory_size = cw_host_memory_size(),
        .free_memory = cw_host_memory_size() - cw_host_memory_used(),
    };
    return CW_SUCCESS;
}

uint64_t cw_runtime_setting(cw_setting setting)
{
    return context.settings[setting];
}

cw_error cw_runtime_set(cw_setting setting, uint64_t value)
{
    CW_CHECK(cw_runtime_check());
    if (setting == CW_SETTING_STACK_SIZE && value > CW_MAX_LOCAL_SIZE) {
        return CW_ERROR_INVALID_VALUE;
    }
    bool takes_memory = setting == CW_SETTING_HEAP_SIZE || setting == CW_SETTING_OUTPUT_SIZE;
    if (takes_memory && value > cw_host_memory_size()) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    context.settings[setting] = value;
    return CW_SUCCESS;
}

cw_error cw_runtime_synchronise(void)
{
    CW_CHECK(cw_runtime_start());
    cw_scheduler_lock();
    cw_error error = cw_scheduler_wait(cw_mark_now(NULL, CW_REACH_ALL));
    cw_scheduler_unlock();
    CW_CHECK(error);
    return cw_observe_completion();
}

cw_error cw_runtime_reset(void)
{
    CW_CHECK(cw_runtime_start());
    if (cw_runtime_synchronise() == CW_ERROR_NOT_PERMITTED) {
        return CW_ERROR_NOT_PERMITTED;
    }
    cw_events_reset();
    cw_streams_reset();
    cw_allocations_reset();
    reset_settings();
    cw_clear_fault();
    return cw_modules_reset();
}

bool cw_finish_pending_work(void)
{
    /* A child of fork leaves the work and the output to its parent. */
    if (!context.device || context.forked) {
        return false;
    }
    bool finished = !context.work_abandoned && cw_scheduler_drain(EXIT_PATIENCE_SECONDS);
    context.work_abandoned = !finished && context.exiting;
    cw_output_flush();
    return finished;
}

/* Nothing is torn down: static destructors and other threads may go on using the runtime. */
static void finish_at_exit(void)
{
    context.exiting = true;
    cw_finish_pending_work();
}

void cw_prepare_for_exit(void)
{
    (void)atexit(finish_at_exit);
}

bool cw_is_exiting(void)
{
    return context.exiting;
}

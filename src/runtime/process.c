/* Start and exit. */
#include "runtime/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/paths.h"
#include "devices/host.h"
#include "runtime/context.h"
#include "runtime/output.h"
#include "runtime/tools.h"

/* Exit ends a GPU's kernels, so one that never finishes must not keep the process alive. */
enum { EXIT_PATIENCE_SECONDS = 2, CHECKER_PATIENCE_SECONDS = 60 };

enum { GPU_PROCESSOR_BLOCKS = 16 };

static struct {
    pthread_once_t once;
    cw_error start_error;
    const cw_device *device;
    _Atomic(const char *) wanted_device;
    cw_diagnostic start_failure;
    cw_architecture architecture;
    int device_count;
    bool is_device_replaced;
    bool forked;
    _Atomic(const void *) owner;

    atomic_bool has_started;
    atomic_bool exiting;
    atomic_bool work_abandoned;
} process = {.once = PTHREAD_ONCE_INIT};

bool cw_runtime_claim(const void *owner)
{
    const void *none = NULL;
    return atomic_compare_exchange_strong(&process.owner, &none, owner);
}

/* The static library's copy hides its symbols, so both copies ask the shared one. */
static bool is_only_runtime(void)
{
    bool (*claim)(const void *) = (bool (*)(const void *))dlsym(RTLD_DEFAULT, "cw_runtime_claim");
    return !claim || claim(&process);
}

static void note_fork(void)
{
    process.forked = true;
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

static cw_status read_device_count(cw_diagnostic *diagnostic)
{
    const char *text = getenv("CROSSWARP_DEVICE_COUNT");
    char *end = "";
    long count = text && *text ? strtol(text, &end, 10) : 1;
    if (*end || count < 1 || count > CW_MAX_DEVICES) {
        return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                       "CROSSWARP_DEVICE_COUNT is '%s', but must be from 1 to %d", text,
                       CW_MAX_DEVICES);
    }
    process.device_count = (int)count;
    return CW_OK;
}

static cw_status open_device(cw_diagnostic *diagnostic)
{
    const cw_device *plain = process.device;
    CW_TRY(cw_tools_start(&process.device, diagnostic));
    process.is_device_replaced = process.device != plain;
    const cw_architecture *chosen = NULL;
    CW_TRY(cw_chosen_architecture(&chosen, diagnostic));
    cw_architecture *own = &process.architecture;
    *own = *chosen;
    const cw_gpu *gpu = process.device->gpu;
    if (gpu) {
        CW_TRY(gpu->open(diagnostic));
        own->max_shared_size = CW_MIN(own->max_shared_size, gpu->measure().max_shared_size);
        /* Occupancy knows nothing of registers, and a cooperative launch must fit all the same. */
        own->processor_threads = CW_MAX_BLOCK_THREADS;
        own->processor_blocks = CW_MIN(own->processor_blocks, GPU_PROCESSOR_BLOCKS);
    }
    return CW_OK;
}

static void start(void)
{
    cw_diagnostic diagnostic = {0};
    (void)pthread_atfork(NULL, NULL, note_fork);
    cw_contexts_start();
    if (!is_only_runtime()) {
        cw_fail(&diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                "this process uses both the static and the shared Crosswarp runtime; "
                "link every part of it with -lptxrt");
        cw_report(&diagnostic);
        process.start_error = CW_ERROR_INITIALISATION;
    } else if (cw_find_device(process.wanted_device ? process.wanted_device
                                                    : getenv("CROSSWARP_DEVICE"),
                              &process.device, &diagnostic) != CW_OK) {
        (void)fprintf(stderr, "crosswarp: error: CROSSWARP_DEVICE: %s\n", diagnostic.message);
        process.start_error = CW_ERROR_NO_DEVICE;
    } else if (open_device(&diagnostic) != CW_OK || read_device_count(&diagnostic) != CW_OK) {
        cw_report(&diagnostic);
        process.start_error = CW_ERROR_NO_DEVICE;
    } else {
        process.has_started = true;
        cw_prepare_for_exit();
    }
    process.start_failure = diagnostic;
}

cw_error cw_runtime_start(void)
{
    pthread_once(&process.once, start);
    return process.forked ? refuse_child_of_fork() : process.start_error;
}

cw_status cw_runtime_open(const char *name, cw_diagnostic *diagnostic)
{
    const cw_device *device = NULL;
    CW_TRY(cw_find_device(name, &device, diagnostic));
    process.wanted_device = device->name;
    if (cw_runtime_start() != CW_SUCCESS) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "%s",
                       process.forked ? "this is a child of fork" : process.start_failure.message);
    }
    return process.device == device || process.is_device_replaced
               ? CW_OK
               : cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE,
                         "this process already uses the %s device", process.device->name);
}

bool cw_runtime_has_started(void)
{
    return process.has_started;
}

const cw_device *cw_current_device(void)
{
    return process.device;
}

int cw_runtime_device_count(void)
{
    return process.device_count;
}

const cw_architecture *cw_runtime_architecture(void)
{
    return &process.architecture;
}

cw_error cw_runtime_check_device(int device)
{
    CW_CHECK(cw_runtime_start());
    return device >= 0 && device < process.device_count ? CW_SUCCESS : CW_ERROR_INVALID_DEVICE;
}

bool cw_runtime_find_file(char *path, size_t size, const char *relative)
{
    return cw_install_path(path, size, relative);
}

cw_error cw_runtime_describe(cw_device_description *description)
{
    CW_CHECK(cw_runtime_start());
    const cw_gpu *gpu = process.device->gpu;
    cw_gpu_limits limits =
        gpu ? gpu->measure()
            : (cw_gpu_limits){.memory_size = cw_host_memory_size(),
                              .free_memory = cw_host_memory_size() - cw_host_memory_used()};
    *description = (cw_device_description){
        .name = process.device->name,
        .is_gpu = gpu != NULL,
        .processor_count = process.device->processor_count(),
        .memory_size = limits.memory_size,
        .free_memory = limits.free_memory,
    };
    return CW_SUCCESS;
}

bool cw_finish_pending_work(void)
{
    /* A child of fork leaves the work and the output to its parent. */
    if (!process.device || process.forked) {
        return false;
    }
    unsigned patience = cw_is_checking() ? CHECKER_PATIENCE_SECONDS : EXIT_PATIENCE_SECONDS;
    bool finished = !process.work_abandoned && cw_scheduler_drain(patience);
    process.work_abandoned = !finished && process.exiting;
    cw_output_flush();
    return finished;
}

/* Nothing is torn down: static destructors and other threads may go on using the runtime. */
static void finish_at_exit(void)
{
    process.exiting = true;
    cw_finish_pending_work();
}

void cw_prepare_for_exit(void)
{
    (void)atexit(finish_at_exit);
}

bool cw_is_exiting(void)
{
    return process.exiting;
}

/*
 * The pool of worker threads.
 *
 * A caller borrows idle workers and offers each the job. When it has run out of work itself, it
 * takes back the offers that were not accepted, so a short job never waits for a thread to wake.
 */
#include "devices/host.h"

#include <dirent.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MAX_WORKERS = 1023,
    CACHE_LINE_SIZE = 64,
    STACK_SIZE = 32 << 20,
    /* About what it costs to sleep and be woken. */
    SPIN_NANOSECONDS = 50000,
    SPINS_PER_CLOCK_READ = 32,
};

enum { IDLE, OFFERED, RUNNING };

typedef struct worker {
    alignas(CACHE_LINE_SIZE) _Atomic uint32_t state;
    /* Cleared by the waker, so that a thread that is slow to wake costs only one system call. */
    _Atomic uint32_t sleeping[2]; /* by the state that is awaited, IDLE or OFFERED */
    atomic_bool borrowed;
    /* The rest belongs to the borrower. */
    bool started;
    uint32_t number;
    void (*work)(void *context, uint32_t worker);
    void *context;
    struct worker *next_borrowed;
} worker;

static worker workers[MAX_WORKERS];
static atomic_uint own_thread_count;

uint64_t cw_host_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1000000000) + (uint64_t)now.tv_nsec;
}

bool cw_host_start_thread(void *(*run)(void *context), void *context, const char *name)
{
    /* The program's handlers expect its own threads. A fault must still reach the one at fault. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < CW_COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    pthread_t thread;
    bool started = pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0 &&
                   pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                   pthread_create(&thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    if (started) {
        own_thread_count++;
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return started;
}

bool cw_host_is_traced(void)
{
    cw_file status;
    cw_diagnostic ignored;
    if (cw_file_read("/proc/self/status", &status, &ignored) != CW_OK) {
        return false;
    }
    bool is_traced = strstr(status.data, "TracerPid:\t") && !strstr(status.data, "TracerPid:\t0");
    cw_file_release(&status);
    return is_traced;
}

uint32_t cw_host_program_threads(void)
{
    uint32_t own = own_thread_count;
    DIR *folder = opendir("/proc/self/task");
    if (!folder) {
        return 0;
    }
    uint32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count > own ? count - own : 0;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool spin_for_state(worker *self, uint32_t wanted)
{
    uint64_t deadline = cw_host_now() + SPIN_NANOSECONDS;
    do {
        for (int i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (self->state == wanted) {
                return true;
            }
            relax();
        }
    } while (cw_host_now() < deadline);
    return false;
}

/* It spins again after each waking, since an offer that it missed suggests that more will come. */
static void await_state(worker *self, uint32_t wanted)
{
    while (!spin_for_state(self, wanted)) {
        self->sleeping[wanted] = true;
        if (self->state != wanted) {
            syscall(SYS_futex, &self->sleeping[wanted], FUTEX_WAIT_PRIVATE, true, NULL, NULL, 0);
        }
        self->sleeping[wanted] = false;
    }
}

static void announce_state(worker *self, uint32_t state)
{
    self->state = state;
    if (self->sleeping[state] && atomic_exchange(&self->sleeping[state], false)) {
        syscall(SYS_futex, &self->sleeping[state], FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    }
}

static bool take_offer(worker *self, uint32_t next_state)
{
    uint32_t expected = OFFERED;
    return atomic_compare_exchange_strong(&self->state, &expected, next_state);
}

static void *serve(void *context)
{
    worker *self = context;
    for (;;) {
        await_state(self, OFFERED);
        if (take_offer(self, RUNNING)) {
            self->work(self->context, self->number);
            announce_state(self, IDLE);
        }
    }
    return NULL;
}

static bool borrow(worker *candidate)
{
    if (candidate->borrowed || atomic_exchange(&candidate->borrowed, true)) {
        return false;
    }
    if (!candidate->started) {
        candidate->started = cw_host_start_thread(serve, candidate, "crosswarp-pool");
    }
    if (!candidate->started) {
        candidate->borrowed = false;
        return false;
    }
    return true;
}

void cw_host_run_parallel(void (*work)(void *context, uint32_t worker), void *context,
                          uint32_t helpers)
{
    uint32_t pool_size = CW_MIN(cw_host_core_count() - 1, MAX_WORKERS);
    worker *borrowed = NULL;
    uint32_t count = 0;
    for (worker *helper = workers; helper < workers + pool_size && count < helpers; helper++) {
        if (borrow(helper)) {
            helper->work = work;
            helper->context = context;
            helper->number = ++count;
            helper->next_borrowed = borrowed;
            borrowed = helper;
            announce_state(helper, OFFERED);
        }
    }

    work(context, 0);

    while (borrowed) {
        worker *helper = borrowed;
        borrowed = helper->next_borrowed;
        if (!take_offer(helper, IDLE)) {
            await_state(helper, IDLE);
        }
        helper->borrowed = false;
    }
}

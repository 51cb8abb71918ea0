#include "devices/cpu/faults.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/base.h"

enum { SIGNAL_STACK_SIZE = 128 << 10 };

static const int caught_signals[] = {SIGSEGV, SIGBUS};

static struct {
    pthread_mutex_t lock;
    size_t launches;
    bool stays; /* ours is left in place, since the host has none */
    struct sigaction host_actions[CW_COUNT_OF(caught_signals)];
} handlers = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* This model needs no allocation on first use, which a signal handler could not afford. */
static _Thread_local cw_cpu_recovery *current __attribute__((tls_model("initial-exec")));
static _Thread_local bool has_signal_stack;

static void pass_to_host(int number, siginfo_t *info, void *context)
{
    /* A host handler may pass the signal back to us. Linux leaves this field zero, so it can tell.
     */
    enum { PASSED_ON = -1 };
    const struct sigaction *host = &handlers.host_actions[number != caught_signals[0]];
    if (host->sa_handler == SIG_DFL || host->sa_handler == SIG_IGN || info->si_errno == PASSED_ON) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        /* A real fault happens again on return. */
        if (info->si_code <= 0) {
            (void)raise(number);
        }
        return;
    }
    info->si_errno = PASSED_ON;
    if (host->sa_flags & SA_SIGINFO) {
        host->sa_sigaction(number, info, context);
    } else {
        host->sa_handler(number);
    }
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    cw_cpu_recovery *recovery = current;
    if (recovery && recovery->in_kernel && info->si_code > 0) {
        recovery->in_kernel = false;
        recovery->address = (uintptr_t)info->si_addr;
        siglongjmp(recovery->jump, CW_CPU_FAULTED);
    }
    pass_to_host(number, info, context);
}

static bool is_still_in_place(void)
{
    struct sigaction found;
    return handlers.stays && sigaction(SIGSEGV, NULL, &found) == 0 &&
           found.sa_sigaction == handle_fault;
}

static void install(void)
{
    /* Nothing is blocked in the handler, so the jump out of it need not restore the signal mask. */
    struct sigaction ours = {.sa_sigaction = handle_fault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    handlers.stays = true;
    for (size_t i = 0; i < CW_COUNT_OF(caught_signals); i++) {
        struct sigaction found;
        if (sigaction(caught_signals[i], &ours, &found) == 0 &&
            found.sa_sigaction != handle_fault) {
            handlers.host_actions[i] = found;
        }
        handlers.stays &= handlers.host_actions[i].sa_handler == SIG_DFL;
    }
}

/* Changing the handlers takes longer than all the rest of a small launch. */
void cw_cpu_begin_catching(void)
{
    pthread_mutex_lock(&handlers.lock);
    if (handlers.launches++ == 0 && !is_still_in_place()) {
        install();
    }
    pthread_mutex_unlock(&handlers.lock);
}

void cw_cpu_end_catching(void)
{
    pthread_mutex_lock(&handlers.lock);
    bool restores = --handlers.launches == 0 && !handlers.stays;
    for (size_t i = 0; i < CW_COUNT_OF(caught_signals) && restores; i++) {
        /* If the host put in a handler meanwhile, that one stays. */
        struct sigaction found;
        if (sigaction(caught_signals[i], &handlers.host_actions[i], &found) == 0 &&
            found.sa_sigaction != handle_fault) {
            sigaction(caught_signals[i], &found, NULL);
        }
    }
    pthread_mutex_unlock(&handlers.lock);
}

static pthread_key_t stack_key;
static bool has_stack_key;

static void drop_signal_stack(void *memory)
{
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_sp == memory) {
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    }
    free(memory);
}

static void create_stack_key(void)
{
    has_stack_key = pthread_key_create(&stack_key, drop_signal_stack) == 0;
}

/* Without one, only a kernel that overruns the thread's own stack goes uncaught. */
static void provide_signal_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_stack_key);
    stack_t present;
    if (!has_stack_key || sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE)) {
        return;
    }
    stack_t fresh = {.ss_sp = malloc(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    if (fresh.ss_sp && pthread_setspecific(stack_key, fresh.ss_sp) == 0) {
        sigaltstack(&fresh, NULL);
    } else {
        free(fresh.ss_sp);
    }
}

void cw_cpu_set_recovery(cw_cpu_recovery *recovery)
{
    if (!has_signal_stack) {
        has_signal_stack = true;
        provide_signal_stack();
    }
    current = recovery;
}

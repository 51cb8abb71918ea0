/*
 * The last word on a kernel whose threads only spin. It is deadlocked if no memory changes either,
 * and nothing that could change it is able to run.
 */
#include <pthread.h>

#include "devices/host.h"
#include "runtime/memory/allocations.h"
#include "runtime/process.h"
#include "runtime/services.h"
#include "runtime/tools.h"

#define SECOND UINT64_C(1000000000)

/* How long the checker waits while another thread of the program could still come to the rescue. */
enum { DOUBTFUL_SECONDS = 30 };

bool cw_is_deadlocked(void *context, uint32_t episode)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    cw_running_kernel *kernel = context;
    /* The exit waits only so long, and a program may leave a kernel that waits for the host. */
    if (cw_is_exiting() && !cw_is_checking()) {
        return false;
    }
    cw_scheduler_lock();
    uint32_t waiting = kernel->queue ? cw_scheduler_note_stall(kernel->queue) : 0;
    cw_scheduler_unlock();

    pthread_mutex_lock(&lock);
    cw_stall_watch *stall = &kernel->stall;
    uint64_t now = cw_host_now();
    bool verdict = false;
    if (!waiting || episode != stall->episode || !stall->since) {
        *stall = (cw_stall_watch){episode, now, .next_look = now + (SECOND / 2)};
    } else if (now >= stall->next_look) {
        cw_memory_digest digest = cw_allocations_digest();
        bool is_certain = waiting == cw_host_program_threads() && !digest.is_partial;
        bool is_overdue = cw_is_checking() && now - stall->since > DOUBTFUL_SECONDS * SECOND;
        bool is_same = stall->looks++ > 0 && digest.value == stall->digest;
        verdict = is_same && (is_certain || is_overdue);
        stall->since = is_same ? stall->since : now;
        stall->digest = digest.value;
        /* Looking reads all memory, which must not slow a kernel that is only busy. */
        stall->next_look = now + SECOND + (20 * (cw_host_now() - now));
    }
    pthread_mutex_unlock(&lock);
    return verdict;
}

#include "cli/batch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cache.h"
#include "devices/host.h"

/* A running job, in memory that its process shares with ours. */
typedef struct {
    const cw_batch *batch;
    pid_t process; /* 0 while the slot is free */
    uint32_t job;
    uint64_t answer;
    cw_diagnostic diagnostic;
} slot;

static cw_status run_job(void *context, cw_diagnostic *diagnostic)
{
    slot *own = context;
    return own->batch->run(own->batch->context, own->job, &own->answer, diagnostic);
}

static cw_status start(slot *own, const cw_batch *batch, uint32_t job, cw_diagnostic *diagnostic)
{
    *own = (slot){.batch = batch, .job = job};
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGHUP) == 0 && getppid() != parent) {
            _exit(0);
        }
        own->diagnostic.status = cw_arena_guard(run_job, own, &own->diagnostic);
        cw_cache_drop_temporary();
        _exit(0);
    }
    own->process = CW_MAX(process, 0);
    return process > 0 ? CW_OK : cw_fail_errno(diagnostic, "start", "a job");
}

/* Returns the slot that has come free, or NULL if no job is running. */
static slot *finish_one(slot *slots, uint32_t count)
{
    int status = 0;
    for (pid_t ended; (ended = wait(&status)) > 0 || errno == EINTR;) {
        for (slot *own = slots; own < slots + count; own++) {
            if (own->process != ended) {
                continue;
            }
            if (WIFSIGNALED(status)) {
                cw_fail(&own->diagnostic, CW_SYSTEM_ERROR, CW_NOWHERE, "the job was ended: %s",
                        strsignal(WTERMSIG(status)));
            }
            own->process = 0;
            own->batch->finish(own->batch->context, own->job, own->answer,
                               own->diagnostic.status == CW_OK ? NULL : &own->diagnostic);
            return own;
        }
    }
    return NULL;
}

cw_status cw_run_batch(const cw_batch *batch, cw_diagnostic *diagnostic)
{
    uint32_t count = cw_host_core_count();
    slot *slots = mmap(NULL, count * sizeof *slots, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    cw_status status = CW_OK;
    for (uint32_t job = 0; job < batch->count && status == CW_OK; job++) {
        slot *own = job < count ? &slots[job] : finish_one(slots, count);
        if (batch->stops && *batch->stops) {
            break;
        }
        status = own ? start(own, batch, job, diagnostic)
                     : cw_fail_errno(diagnostic, "wait for", "a job");
    }
    while (finish_one(slots, count)) {
    }
    munmap(slots, count * sizeof *slots);
    return status;
}

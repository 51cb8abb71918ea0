/*
 * Jobs, which are launches, copies and frees, and the order that streams and the host give them.
 * Every block that ever runs has a number of its own. A copy counts as a block of one thread.
 */
#ifndef CW_CHECKS_JOBS_H
#define CW_CHECKS_JOBS_H

#include "checks/clocks.h"
#include "checks/sites.h"

/* A key in a clock is a block's number above these bits, and one of the three below in them. */
enum {
    CW_KEY_BITS = 11,
    CW_KEY_WARPS = CW_MAX_BLOCK_THREADS, /* the threads come before, and the warps from here */
    CW_KEY_BLOCK = (1 << CW_KEY_BITS) - 1,
};

typedef struct {
    uint64_t first_block;
    uint64_t end_block;
    uint64_t stream; /* its key */
    uint64_t ticket;
    cw_dim3 grid;
    cw_dim3 block;
    bool follows_all; /* the jobs that began before it */
} cw_job_summary;

typedef struct {
    cw_job_summary summary;
    cw_clock *clock; /* of its work, which outlasts it */
    cw_job_summary latest_found;
    /* Earlier blocks come before all work that is running or still to run. */
    uint64_t first_remembered;
    uint64_t first_in_doubt; /* earlier ones come before this job */
} cw_job;

/* Whether this thread is running a stream's work. */
bool cw_is_at_work(void);
/* Where the program submitted that work. */
cw_site_id cw_site_of_work(void);
/* Starts one as part of that work. */
cw_job cw_job_begin(cw_dim3 grid, cw_dim3 block);
/* Whether another job's block comes before this job, or before whoever has the clock. */
bool cw_job_follows(cw_job *job, uint64_t block, const cw_clock *clock);
/* Of a thread that cw_job_follows() has denied, or of the job's own. */
cw_place cw_job_place(const cw_job *job, uint64_t thread_key, cw_site_id site);

static inline bool cw_job_holds(const cw_job_summary *job, uint64_t block)
{
    return block >= job->first_block && block < job->end_block;
}

#endif

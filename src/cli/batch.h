/* Runs jobs on all cores. Each has a process of its own, so its results go through files. */
#ifndef CW_CLI_BATCH_H
#define CW_CLI_BATCH_H

#include "base/base.h"

typedef struct {
    uint32_t count;
    void *context;
    /* In the job's process. What it leaves in `answer` reaches `finish`. */
    cw_status (*run)(void *context, uint32_t job, uint64_t *answer, cw_diagnostic *diagnostic);
    /* In ours, as each ends. `failure` is NULL after a success. */
    void (*finish)(void *context, uint32_t job, uint64_t answer, const cw_diagnostic *failure);
    const bool *stops; /* if not NULL, no further job starts once this is true */
} cw_batch;

/* Starts the jobs in order. It fails only if it cannot start one. They end if we do. */
cw_status cw_run_batch(const cw_batch *batch, cw_diagnostic *diagnostic);

#endif

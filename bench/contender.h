/* What harness.c asks of a contender. A program runs one benchmark, and exits on any failure. */
#ifndef CW_BENCH_CONTENDER_H
#define CW_BENCH_CONTENDER_H

#include "benchmarks.h"

typedef struct {
    cw_benchmark_id id;
    const cw_benchmark *benchmark;
    unsigned buffer_count;
    void *buffers[CW_MAX_BUFFERS]; /* the host's copies, in huge pages where there are any */
    size_t sizes[CW_MAX_BUFFERS];
} cw_job;

/* Starts the runtime and makes the buffers. Returns the runtime's name and version. */
const char *cw_contender_open(const cw_job *job);
/* Does the part of compilation that does not wait for the first launch. */
void cw_contender_compile(const cw_job *job);
void cw_contender_upload(const cw_job *job, unsigned buffer);
void cw_contender_download(const cw_job *job, unsigned buffer);
/* Launches the kernel and waits for it. */
void cw_contender_run(const cw_job *job, cw_shape grid);

#endif

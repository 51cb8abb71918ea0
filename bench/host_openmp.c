/* The OpenMP contender, which works on the host's buffers and is compiled ahead of time. */
#include "contender.h"

#include "kernels.c"

typedef void kernel_function(void *const *buffers, const cw_word *scalars);

#define KERNEL_ADDRESS(name) name,
static kernel_function *const kernels[] = {CW_BENCHMARKS(KERNEL_ADDRESS)};

const char *cw_contender_open(const cw_job *job)
{
    return "OpenMP, " __VERSION__;
}

void cw_contender_compile(const cw_job *job)
{
}

void cw_contender_upload(const cw_job *job, unsigned buffer)
{
}

void cw_contender_download(const cw_job *job, unsigned buffer)
{
}

void cw_contender_run(const cw_job *job, cw_shape grid)
{
    kernels[job->id](job->buffers, job->benchmark->scalars);
}

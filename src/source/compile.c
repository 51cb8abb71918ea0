/* Compilations whose products are not kept in the cache. */
#include "source/nvcc.h"

static cw_status compile(cw_nvcc_job *job, void *context, cw_diagnostic *diagnostic)
{
    (void)context;
    return cw_nvcc_run(job, diagnostic);
}

cw_status cw_source_compile(cw_arena *arena, cw_words arguments, cw_diagnostic *diagnostic)
{
    cw_nvcc_job job;
    CW_TRY(cw_nvcc_prepare(&job, arena, NULL, arguments, diagnostic));
    CW_TRY(cw_nvcc_add_runtime(&job, diagnostic));
    return cw_nvcc_with_scratch(&job, compile, NULL, diagnostic);
}

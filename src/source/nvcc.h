/* One run of nvcc, or of clang in its place, with a scratch folder that lasts as long as the job.
 */
#ifndef CW_SOURCE_NVCC_H
#define CW_SOURCE_NVCC_H

#include "source/arguments.h"

typedef struct {
    cw_arena *arena;
    cw_nvcc_arguments arguments;
    char compiler[PATH_MAX];
    bool uses_clang;
    char scratch[PATH_MAX];
} cw_nvcc_job;

/* Parses the arguments and finds the compiler. `source` may be NULL; else it is one more input. */
cw_status cw_nvcc_prepare(cw_nvcc_job *job, cw_arena *arena, const char *source, cw_words flags,
                          cw_diagnostic *diagnostic);

void cw_nvcc_add(cw_nvcc_job *job, const char *word);
void cw_nvcc_add_linker_flag(cw_nvcc_job *job, const char *flag, const char *value);
/* Adds the flags that link to libptxrt, and let the program find it. */
cw_status cw_nvcc_add_runtime(cw_nvcc_job *job, cw_diagnostic *diagnostic);

/* Calls `work` while the scratch folder exists. It is removed even after a Ctrl-C. */
typedef cw_status cw_nvcc_work(cw_nvcc_job *job, void *context, cw_diagnostic *diagnostic);
cw_status cw_nvcc_with_scratch(cw_nvcc_job *job, cw_nvcc_work *work, void *context,
                               cw_diagnostic *diagnostic);

/* These two are for use in `work`. */
const char *cw_nvcc_scratch_file(cw_nvcc_job *job, const char *name);
cw_status cw_nvcc_run(cw_nvcc_job *job, cw_diagnostic *diagnostic);

#endif

/* Does nvcc's job with clang and our own headers. */
#ifndef CW_SOURCE_STANDALONE_H
#define CW_SOURCE_STANDALONE_H

#include "source/nvcc.h"

typedef enum { CW_MAKES_PROGRAM, CW_MAKES_OBJECTS, CW_MAKES_PTX } cw_clang_goal;

/* nvcc's command line, in clang's words. */
typedef struct {
    cw_clang_goal goal;
    cw_words inputs;
    cw_words common; /* for every compilation */
    cw_words cxx;    /* for all but C */
    cw_words device;
    cw_words host;
    cw_words link;
    const char *architecture;
    const char *rule_path;   /* of the dependencies, or NULL for the default */
    const char *rule_target; /* likewise */
    bool wants_rule;
    bool is_relocatable;
    bool is_all_cuda;
} cw_clang_plan;

cw_status cw_plan_for_clang(const cw_nvcc_job *job, cw_clang_plan *plan, cw_diagnostic *diagnostic);
/* For the PTX of a compilation with -rdc. */
const char *cw_mend_static_names(cw_arena *arena, const char *ptx);
/* The job has its scratch folder. */
cw_status cw_build_with_clang(cw_nvcc_job *job, cw_diagnostic *diagnostic);

#endif

/* Does nvcc's job with clang and our own headers. */
#ifndef CW_SOURCE_STANDALONE_H
#define CW_SOURCE_STANDALONE_H

#include <ctype.h>

#include "base/text.h"
#include "source/nvcc.h"

/* Our headers give each __managed__ variable this alignment, by which it is known in the PTX. */
enum { CW_MANAGED_ALIGNMENT = 2048 };

typedef enum { CW_MAKES_PROGRAM, CW_MAKES_OBJECTS, CW_MAKES_PTX } cw_clang_goal;

/* nvcc's command line, in clang's words. */
typedef struct {
    cw_clang_goal goal;
    cw_words inputs;
    cw_words warnings;
    cw_words macros; /* and all else that is for the preprocessor */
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

static inline bool cw_is_in_symbol(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           !isascii(character);
}

cw_status cw_plan_for_clang(const cw_nvcc_job *job, cw_clang_plan *plan, cw_diagnostic *diagnostic);

/*
 * With -rdc, clang renames a static variable once it sees the host use it. Functions that came
 * before that use keep the old name, which this replaces in the PTX.
 */
const char *cw_mend_static_names(cw_arena *arena, const char *ptx);
/* These two give NULL if there is nothing to change. The source is preprocessed. */
const char *cw_mark_managed_variables(cw_arena *arena, const char *ptx);
const char *cw_rewrite_child_launches(cw_arena *arena, const char *source, bool is_for_device);

/* The job has its scratch folder. */
cw_status cw_build_with_clang(cw_nvcc_job *job, cw_diagnostic *diagnostic);

#endif

/*
 * nvcc pastes file names into shell commands, between double quotes and unescaped. A file whose
 * name would not survive that is replaced by one with a plain name in the scratch folder.
 */
#ifndef CW_SOURCE_STAND_IN_H
#define CW_SOURCE_STAND_IN_H

#include "source/nvcc.h"

bool cw_is_plain_name(const char *path);
/* Whether the suffix is that of CUDA, C or C++ source. */
bool cw_is_source_name(const char *path);

/* Replaces each of the job's sources whose full path is not plain. */
cw_status cw_stand_in_for_sources(cw_nvcc_job *job, cw_diagnostic *diagnostic);
/* Moves what nvcc made under a plain name to the name that the user asked for. */
cw_status cw_copy_product(const char *from, const char *to, cw_diagnostic *diagnostic);

#endif

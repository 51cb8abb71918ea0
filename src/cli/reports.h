/* What the commands that describe kernels share. */
#ifndef CW_CLI_REPORTS_H
#define CW_CLI_REPORTS_H

#include <cjson/cJSON.h>

#include "base/base.h"

/* From now on cJSON allocates in the arena, so no call can fail and nothing needs freeing. */
void cw_keep_json_in(cw_arena *arena);
cJSON *cw_append_object(cJSON *array);

/* The symbol itself if it is not C++'s, or if there is no C++ library. */
const char *cw_demangle(cw_arena *arena, const char *symbol);
/* Leaves out the arguments of a demangled name that is too long for a line. */
const char *cw_abridge(cw_arena *arena, const char *name);

/* The message with its line, in ASCII. */
const char *cw_describe_refusal(cw_arena *arena, const cw_diagnostic *refusal);

/* To stderr, with the line of source. */
void cw_print_refusal(cw_arena *arena, cw_diagnostic *refusal);

#endif

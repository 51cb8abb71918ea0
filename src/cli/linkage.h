/* Which CUDA runtime a program is linked to. */
#ifndef CW_CLI_LINKAGE_H
#define CW_CLI_LINKAGE_H

#include "base/file.h"

typedef enum {
    CW_LINKAGE_UNKNOWN, /* a script, or a program that may load CUDA code later */
    CW_LINKAGE_CROSSWARP,
    CW_LINKAGE_CUDA, /* 12 or 13 */
    CW_LINKAGE_OLDER_CUDA,
    CW_LINKAGE_STATIC_CUDA,
} cw_linkage;

/* Works on stripped programs, and on any bytes at all. */
cw_linkage cw_find_linkage(cw_file program);

#endif

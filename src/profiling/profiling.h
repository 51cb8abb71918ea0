/* What `crosswarp profile` learns from a program. It all goes to the journal. */
#ifndef CW_PROFILING_H
#define CW_PROFILING_H

#include "devices/device.h"

/* The vm, counting for each line what a warp's accesses and branches would cost on a GPU. */
const cw_device *cw_traffic_device(void);

/* Times are those of cw_host_now(). */
typedef struct {
    const char *event; /* "kernel", "compile", "copy" or "memset" */
    const char *kernel;
    uint64_t stream; /* 0 if it is the host's work */
    uint64_t start;
    uint64_t duration;
    uint64_t bytes;
    const cw_launch *launch;
} cw_span;

void cw_record_span(const cw_span *span);

#endif

/* Binds a launch's memory and dispatches it. */
#ifndef CW_DEVICES_WEBGPU_LAUNCH_H
#define CW_DEVICES_WEBGPU_LAUNCH_H

#include "devices/webgpu/pipelines.h"
#include "devices/webgpu/webgpu.h"

enum { CW_WGPU_REPORT_WORDS = 2 << 20 };

typedef struct {
    cw_arena *arena; /* for as long as the launch */
    cw_device_kernel *kernel;
    const cw_launch *launch;
    cw_webgpu_strategy strategy;
    cw_address_range pool;
    const uint32_t *report; /* a result: NULL if the kernel has none */
} cw_wgpu_job;

/* These need the lock. */
cw_status cw_wgpu_prepare_launches(cw_diagnostic *diagnostic);
/* For cw_arena_guard(). */
cw_status cw_wgpu_run(void *job, cw_diagnostic *diagnostic);

#endif

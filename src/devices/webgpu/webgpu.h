/* For tests, which must reach each kind of shader whatever the state of memory. */
#ifndef CW_DEVICES_WEBGPU_WEBGPU_H
#define CW_DEVICES_WEBGPU_WEBGPU_H

#include "devices/device.h"

typedef struct {
    bool exact_floats;
    bool separate_buffers; /* a binding for each pointer where it can; they must not alias */
} cw_webgpu_strategy;

cw_status cw_webgpu_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                                cw_webgpu_strategy strategy, cw_diagnostic *diagnostic);

#endif

/* The cpu device: kernels compiled to vector code, with blocks spread over the cores. */
#ifndef CW_DEVICES_CPU_H
#define CW_DEVICES_CPU_H

#include "devices/cpu/strategy.h"

/* Compiles optimised code for that block shape, as a large launch with it would. */
cw_status cw_cpu_compile(cw_device_kernel *kernel, cw_dim3 block, cw_diagnostic *diagnostic);

/* For tests: launches with that strategy, whatever timing would choose. */
cw_status cw_cpu_launch_with(cw_device_kernel *kernel, const cw_launch *launch,
                             const cw_cpu_strategy *strategy, cw_diagnostic *diagnostic);

#endif

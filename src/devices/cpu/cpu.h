/* The cpu device: kernels compiled to vector code, with blocks spread over the cores. */
#ifndef CW_DEVICES_CPU_H
#define CW_DEVICES_CPU_H

#include "devices/device.h"

/* Compiles for that block shape, as the first launch with it would. */
cw_status cw_cpu_compile(cw_device_kernel *kernel, cw_dim3 block, cw_diagnostic *diagnostic);

/* For tests: the lanes to compile for from now on, 1, 8, 16 or 32, in place of the compiler's
 * choice. */
void cw_cpu_force_width(cw_device_kernel *kernel, uint32_t width);

#endif

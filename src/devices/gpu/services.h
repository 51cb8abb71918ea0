/* The host's part in what a kernel asks of the runtime, on a GPU that cannot call back. */
#ifndef CW_DEVICES_GPU_SERVICES_H
#define CW_DEVICES_GPU_SERVICES_H

#include "devices/device.h"
#include "devlib/amdgpu/abi.h"

/* Gives the status for the fault, if there is one, and prints a failed assertion. */
cw_status cw_gpu_explain(const cw_gpu *gpu, const cw_launch *launch, const cw_fault_report *report,
                         cw_diagnostic *diagnostic);

/* The memory behind malloc. As in CUDA, the first kernel that needs it fixes its size. */
cw_status cw_gpu_find_pool(const cw_gpu *gpu, uint64_t size, cw_address_range *range,
                           cw_diagnostic *diagnostic);

#endif

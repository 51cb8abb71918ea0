/*
 * The reference interpreter, cw_vm_device. It runs the IR as it is given, one thread at a time.
 *
 * decode.c turns a program into steps, interpret.c runs one thread's steps, and block.c and grid.c
 * choose who runs next.
 */
#ifndef CW_DEVICES_VM_H
#define CW_DEVICES_VM_H

#include "devices/device.h"

/* In which order blocks, warps and lanes get their turns. A race-free kernel cannot tell. */
typedef enum { CW_VM_ASCENDING, CW_VM_DESCENDING } cw_vm_order;

/* The device's own `launch` is this, in ascending order. */
cw_status cw_vm_launch(cw_device_kernel *kernel, const cw_launch *launch, cw_vm_order order,
                       cw_diagnostic *diagnostic);

#endif

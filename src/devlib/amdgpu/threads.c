/* Where a thread is, and how it tells the host of a fault. */
#include "devlib/amdgpu/wave.h"

#define CONSTANT __attribute__((address_space(4)))

/* How the hidden arguments of a version 5 code object begin. */
typedef struct {
    uint32_t grid[3];
    uint16_t block[3];
} launch_shape;

enum { DISPATCH_SHARED_SIZE = 28 }; /* an offset in HSA's dispatch packet */

static ROUTINE uint32_t thread_number(const CONSTANT launch_shape *shape)
{
    uint32_t row =
        (__builtin_amdgcn_workitem_id_z() * shape->block[1]) + __builtin_amdgcn_workitem_id_y();
    return (row * shape->block[0]) + __builtin_amdgcn_workitem_id_x();
}

/* CW_SPECIAL_DYNAMIC_SHARED_SIZE gives the static size too. */
ROUTINE uint32_t cw_special_register(cw_special special)
{
    const CONSTANT launch_shape *shape = __builtin_amdgcn_implicitarg_ptr();
    const CONSTANT uint32_t *packet = __builtin_amdgcn_dispatch_ptr();
    switch (special) {
    case CW_SPECIAL_THREAD_X: return __builtin_amdgcn_workitem_id_x();
    case CW_SPECIAL_THREAD_Y: return __builtin_amdgcn_workitem_id_y();
    case CW_SPECIAL_THREAD_Z: return __builtin_amdgcn_workitem_id_z();
    case CW_SPECIAL_BLOCK_X: return __builtin_amdgcn_workgroup_id_x();
    case CW_SPECIAL_BLOCK_Y: return __builtin_amdgcn_workgroup_id_y();
    case CW_SPECIAL_BLOCK_Z: return __builtin_amdgcn_workgroup_id_z();
    case CW_SPECIAL_BLOCK_SIZE_X:
    case CW_SPECIAL_BLOCK_SIZE_Y:
    case CW_SPECIAL_BLOCK_SIZE_Z: return shape->block[special - CW_SPECIAL_BLOCK_SIZE_X];
    case CW_SPECIAL_GRID_SIZE_X:
    case CW_SPECIAL_GRID_SIZE_Y:
    case CW_SPECIAL_GRID_SIZE_Z: return shape->grid[special - CW_SPECIAL_GRID_SIZE_X];
    case CW_SPECIAL_LANE: return cw_lane();
    case CW_SPECIAL_WARP: return thread_number(shape) / CW_WARP_SIZE;
    case CW_SPECIAL_DYNAMIC_SHARED_SIZE: return packet[DISPATCH_SHARED_SIZE / sizeof *packet];
    case CW_SPECIAL_PROCESSOR_COUNT: return 1;
    default: return 0;
    }
}

ROUTINE void cw_report_fault(cw_fault_report *report, uint32_t cause, uint64_t message,
                             uint64_t file, uint64_t line, uint64_t function)
{
    uint32_t none = CW_FAULT_NONE;
    if (!__atomic_compare_exchange_n(&report->cause, &none, cause, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)) {
        return;
    }
#pragma unroll
    for (unsigned axis = 0; axis < 3; axis++) {
        report->block[axis] = cw_special_register(CW_SPECIAL_BLOCK_X + axis);
        report->thread[axis] = cw_special_register(CW_SPECIAL_THREAD_X + axis);
    }
    report->arguments[0] = message;
    report->arguments[1] = file;
    report->arguments[2] = line;
    report->arguments[3] = function;
}

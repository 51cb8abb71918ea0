/* What AMD's part of the device library shares with the code that calls it, and with the host. */
#ifndef CW_DEVLIB_AMDGPU_ABI_H
#define CW_DEVLIB_AMDGPU_ABI_H

#include "ir/ops.h"

/* What a lane waits for, in a kernel whose lanes take turns. */
typedef struct {
    uint32_t op;      /* a barrier, a warp operation, a pause, or `jump` for nothing */
    uint32_t members; /* a mask of lanes, or a count of threads */
    uint32_t detail;  /* a lane, a cw_combine or a barrier's number */
    uint32_t phase;   /* once the lane has arrived at a counted barrier: its phase then, plus 1 */
    uint64_t value;   /* the operand, and then the result */
} cw_meeting;

/* A set of the operations at which lanes meet has this bit for each. */
static inline uint32_t cw_meeting_bit(cw_op op)
{
    return op >= CW_OP_BARRIER && op <= CW_OP_WARP_REDUCE ? 1U << (op - CW_OP_BARRIER) : 0;
}

/* Ours, ahead of the kernel's own shared memory. */
typedef struct {
    uint64_t counted[CW_BARRIER_COUNT];
    uint64_t votes;
} cw_barrier_state;

enum { CW_FAULT_NONE, CW_FAULT_ASSERTION, CW_FAULT_TRAP /* plus a cw_trap */ };

/* A launch's first fault, in memory that the host can read. */
typedef struct {
    uint32_t cause;
    uint32_t block[3];
    uint32_t thread[3];
    uint64_t arguments[CW_MAX_SERVICE_ARGUMENTS];
} cw_fault_report;

#endif

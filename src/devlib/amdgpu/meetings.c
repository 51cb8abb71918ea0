/*
 * A wave has one program counter, so a lane that waits would stop those that it waits for. In a
 * kernel where that can happen, a lane notes what it wants and comes here, as all the wave's live
 * lanes do in the end. Those whose peers have all come get their result and go back.
 */
#include "devlib/amdgpu/wave.h"

ROUTINE void cw_wait_for(cw_meeting *own, cw_op op, uint32_t members, uint64_t value,
                         uint32_t detail)
{
    *own = (cw_meeting){.op = op, .members = members, .detail = detail, .value = value};
}

ROUTINE uint32_t cw_meeting_result(const cw_meeting *own)
{
    return (uint32_t)own->value;
}

/* `used` is a constant, so the code for all other operations goes. */
static ROUTINE bool wants(const cw_meeting *own, uint32_t used, cw_op op)
{
    return (used & cw_meeting_bit(op)) && own->op == op;
}

static ROUTINE uint32_t operate(const cw_meeting *own, uint32_t used)
{
    uint32_t value = (uint32_t)own->value;
    if (wants(own, used, CW_OP_SHUFFLE)) {
        return cw_shuffle(own->members, value, own->detail);
    }
    if (wants(own, used, CW_OP_BALLOT)) {
        return cw_ballot(own->members, value);
    }
    if (wants(own, used, CW_OP_MATCH)) {
        return cw_match(own->members, own->value);
    }
    return wants(own, used, CW_OP_WARP_REDUCE) ? cw_warp_reduce(own->members, value, own->detail)
                                               : 0;
}

/* Returns whether this lane may go on. `used` is the set of operations that the kernel has. */
ROUTINE uint32_t cw_meet(cw_meeting *own, cw_barrier_state *barriers, uint32_t used)
{
    bool is_ready = own->op == CW_OP_JUMP || own->op == CW_OP_PAUSE;
    cw_warp_sync(~0U);
    if (!used || !wave_ballot(!is_ready)) {
        return true;
    }
    bool counts = wants(own, used, CW_OP_BARRIER_COUNT);
    bool is_barrier =
        counts || wants(own, used, CW_OP_BARRIER) || wants(own, used, CW_OP_BARRIER_ARRIVE);
    if (!wave_ballot(!is_barrier || own->members)) {
        if (wave_ballot(counts)) {
            own->value = cw_barrier_count(barriers, (uint32_t)own->value);
        } else {
            cw_barrier();
        }
        return true;
    }
    uint32_t live = cw_active_lanes();
    uint32_t alike = cw_match(~0U, (uint64_t)own->op << 32 | own->members);
    if (is_barrier) {
        return own->members && alike == live && cw_try_counted_barrier(barriers, own);
    }
    if (!is_ready && !(own->members & live & ~alike)) {
        own->value = operate(own, used);
        is_ready = true;
    }
    return is_ready;
}

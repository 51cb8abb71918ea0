#include "devices/host_stall.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "devices/host.h"

enum { LEAST_INTERVAL_NANOSECONDS = 20000000, INTERVAL_PER_COST = 20 };

void cw_stall_join(cw_stall *stall, cw_stall_group *group)
{
    stall->group = group;
    stall->is_stalled = false;
    stall->next_look = 0;
    stall->state_count = 0;
    group->moving++;
}

static void set_stalled(cw_stall *stall, bool is_stalled)
{
    if (is_stalled && !stall->is_stalled) {
        stall->group->moving--;
    } else if (!is_stalled && stall->is_stalled) {
        stall->group->moving++;
        stall->group->episode++;
    }
    stall->is_stalled = is_stalled;
}

void cw_stall_leave(cw_stall *stall)
{
    stall->group->episode++;
    set_stalled(stall, true);
}

bool cw_stall_is_due(cw_stall *stall, bool has_block_ended)
{
    if (has_block_ended) {
        stall->next_look = 0;
        set_stalled(stall, false);
        return false;
    }
    stall->look_began = cw_host_now();
    if (!stall->next_look) {
        stall->next_look = stall->look_began + LEAST_INTERVAL_NANOSECONDS;
    }
    return stall->look_began >= stall->next_look;
}

/* A thread that waits for the time to pass need not keep it in a register. */
static bool reads_clock(const cw_program *program)
{
    CW_EACH (function, program->functions) {
        CW_EACH (block, (*function)->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                if (instruction->op == CW_OP_CLOCK) {
                    return true;
                }
            }
        }
    }
    return false;
}

bool cw_stall_look(cw_stall *stall, uint64_t state, const cw_program *program,
                   const cw_launch *launch)
{
    bool is_repeat = false;
    for (uint32_t i = 0; i < CW_MIN(stall->state_count, CW_STALL_HISTORY); i++) {
        is_repeat |= stall->states[i] == state;
    }
    if (!is_repeat) {
        stall->states[stall->state_count++ % CW_STALL_HISTORY] = state;
    }
    set_stalled(stall, is_repeat && !reads_clock(program));
    uint64_t now = cw_host_now();
    stall->next_look =
        now + CW_MAX(LEAST_INTERVAL_NANOSECONDS, (now - stall->look_began) * INTERVAL_PER_COST);
    const cw_device_callbacks *callbacks = launch->callbacks;
    return stall->group->moving == 0 && callbacks->is_deadlocked &&
           callbacks->is_deadlocked(callbacks->context, stall->group->episode);
}

uint64_t cw_digest(uint64_t digest, const void *data, size_t size)
{
    return size ? XXH3_64bits_withSeed(data, size, digest) : digest;
}

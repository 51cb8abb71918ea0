/* What the device needs to know about the code, to choose how to run it. */
#include "targets/simd/plan.h"

static bool has_long_loop(const cw_plan *plan)
{
    CW_EACH (loop, plan->forest.loops) {
        if (!plan->is_rare[(*loop)->header->id] && !cw_count_turns(plan->function, *loop)) {
            return true;
        }
    }
    return false;
}

static bool is_scattered(const cw_plan *plan, const cw_instruction *instruction)
{
    const cw_access_plan *access = plan->values[instruction->id].access;
    return access && access->kind == CW_ACCESS_LANES &&
           instruction->attributes.space <= CW_SPACE_GLOBAL &&
           !plan->is_rare[instruction->block->id];
}

void cw_plan_hints(cw_plan *plan)
{
    bool has_shared = false;
    bool scatters = false;
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            cw_space space = instruction->attributes.space;
            has_shared |= space == CW_SPACE_SHARED;
            plan->layout.has_boards |= instruction->op == CW_OP_MATRIX;
            scatters |= is_scattered(plan, instruction);
            plan->layout.has_atomics |= instruction->op == CW_OP_ATOMIC && space <= CW_SPACE_GLOBAL;
        }
    }
    /* Where a block's warps are on different rows, walking a row in order means crossing blocks. */
    plan->layout.joins_blocks =
        !plan->layout.group_size && !has_shared && !plan->options->is_quick &&
        cw_thread_count(plan->options) > CW_MAX(plan->options->block[0], CW_WARP_SIZE);
    plan->layout.walks_rows = plan->layout.joins_blocks && !scatters && !has_long_loop(plan);
}

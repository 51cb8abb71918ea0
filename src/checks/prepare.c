#include "checks/threads.h"

/* The window has a gap at each end too, for the sake of generic addresses. */
static void spread_shared(cw_program *program)
{
    uint64_t next = CW_CHECK_GAP;
    uint32_t alignment = CW_CHECK_GAP;
    CW_EACH (variable, program->variables) {
        alignment = CW_MAX(alignment, variable->space == CW_SPACE_SHARED ? variable->alignment : 0);
        if (variable->space == CW_SPACE_SHARED && variable->size) {
            variable->place = (uint32_t)cw_align_up(next, CW_MAX(variable->alignment, 16));
            next = variable->place + variable->size + CW_CHECK_GAP;
        }
    }
    next = cw_align_up(next, alignment);
    CW_EACH (variable, program->variables) {
        if (variable->space == CW_SPACE_SHARED && !variable->size) {
            variable->place = (uint32_t)next;
        }
    }
    program->shared_size = (uint32_t)next + CW_CHECK_GAP;
}

/* A loop around atomicCAS starts from a plain load, which does no harm if it is stale. */
static void excuse_guess(cw_value *value, unsigned depth)
{
    enum { MAX_DEPTH = 5 };
    if (value->op == CW_OP_LOAD && value->attributes.order == CW_ORDER_WEAK &&
        value->attributes.space <= CW_SPACE_SHARED) {
        value->attributes.order = CW_ORDER_RELAXED;
    } else if (depth < MAX_DEPTH && (value->op == CW_OP_PHI || value->op == CW_OP_BITCAST ||
                                     value->op == CW_OP_EXTEND_U || value->op == CW_OP_TRUNCATE)) {
        CW_EACH (source, value->sources) {
            excuse_guess(*source, depth + 1);
        }
    }
}

cw_program *cw_prepare_for_checks(cw_arena *arena, const cw_program *program)
{
    cw_program *copy = cw_program_clone(arena, program);
    spread_shared(copy);
    CW_EACH (function, copy->functions) {
        CW_EACH (object, (*function)->frame) {
            object->size += CW_FRAME_GAP;
        }
        cw_value_list swaps = cw_find_instructions(arena, *function, CW_OP_COMPARE_SWAP);
        CW_EACH (swap, swaps) {
            excuse_guess(cw_source(*swap, 1), 0);
        }
    }
    return copy;
}

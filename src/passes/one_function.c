/* The steps that every compiler starts with. */
#include "passes/passes.h"

static void clean_up(cw_program *program, const cw_special_limits *limits)
{
    /* Each round frees the objects whose addresses the last round's objects held. */
    enum { MAX_ROUNDS = 6 };
    CW_EACH (function, program->functions) {
        cw_simplify(*function, limits);
        for (int round = 0; round < MAX_ROUNDS && cw_promote_locals(*function); round++) {
            cw_simplify(*function, limits);
        }
    }
}

cw_stack_layout cw_make_one_function(cw_program *program, const cw_special_limits *limits,
                                     uint32_t stack_size)
{
    cw_resolve_indirect_calls(program);
    clean_up(program, limits);
    if (program->functions.count > 1) {
        cw_inline_calls(program);
        clean_up(program, limits);
    }
    return cw_lay_out_stack(program, stack_size);
}

#include "passes/passes.h"

void cw_exit_after_assertions(cw_function *function)
{
    cw_value_list requests =
        cw_find_instructions(function->program->arena, function, CW_OP_SERVICE);
    CW_EACH (request, requests) {
        if ((*request)->attributes.immediate == CW_SERVICE_ASSERT) {
            cw_builder builder = {.block = (*request)->block, .location = (*request)->location};
            cw_split_block((*request)->next);
            cw_leaf(&builder, CW_OP_EXIT, CW_VOID, 0);
        }
    }
    cw_sort_blocks(function);
}

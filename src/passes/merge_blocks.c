#include "passes/passes.h"

/* Moves the only successor's code into the block, which leaves the successor unreachable. */
static void absorb_successor(cw_block *block)
{
    cw_block *successor = CW_POP(block->successors);
    cw_remove(block->last);
    CW_EACH_INSTRUCTION (instruction, successor) {
        if (instruction->op == CW_OP_PHI) {
            cw_replace(instruction, cw_source(instruction, 0));
        } else {
            cw_remove(instruction);
            cw_insert(block, NULL, instruction);
        }
    }
    cw_move_successors(successor, block);
}

void cw_merge_blocks(cw_function *function)
{
    cw_sort_blocks(function);
    CW_EACH (block, function->blocks) {
        while ((*block)->successors.count == 1 &&
               (*block)->successors.items[0]->predecessors.count == 1) {
            absorb_successor(*block);
        }
    }
    cw_sort_blocks(function);
    cw_apply_replacements(function);
}

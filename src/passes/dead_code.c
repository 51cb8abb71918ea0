/* Keeps what effects depend on. Marking from the effects also catches dead cycles of phis. */
#include "passes/passes.h"

void cw_remove_dead_code(cw_function *function)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    bool *needed = CW_NEW_ARRAY(scratch, bool, function->value_count);
    cw_value_list work = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_has_effect(instruction)) {
                needed[instruction->id] = true;
                CW_PUSH(scratch, work, instruction);
            }
        }
    }
    while (work.count) {
        const cw_instruction *user = CW_POP(work);
        CW_EACH (source, user->sources) {
            if (!needed[(*source)->id]) {
                needed[(*source)->id] = true;
                CW_PUSH(scratch, work, *source);
            }
        }
    }
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (!needed[instruction->id]) {
                cw_remove(instruction);
            }
        }
    }
    cw_arena_destroy(scratch);
}

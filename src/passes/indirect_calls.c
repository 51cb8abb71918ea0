/* A program holds every function that a pointer can name, so a call can try them in turn. */
#include "passes/passes.h"

static bool accepts(const cw_function *callee, const cw_instruction *call)
{
    if (!callee->address || callee->result != call->type ||
        callee->arguments.count != call->sources.count - 1) {
        return false;
    }
    for (uint32_t i = 0; i < callee->arguments.count; i++) {
        if (callee->arguments.items[i] != cw_source(call, i + 1)->type) {
            return false;
        }
    }
    return true;
}

static void resolve_call(cw_instruction *call)
{
    cw_function *caller = call->block->function;
    cw_builder builder = {.block = call->block, .location = call->location};
    cw_block *rest = cw_split_block(call);
    cw_builder at_call = cw_builder_before(call);
    cw_value *result = call->type == CW_VOID ? NULL : cw_leaf(&at_call, CW_OP_PHI, call->type, 0);
    CW_EACH (callee, caller->program->functions) {
        if (!accepts(*callee, call)) {
            continue;
        }
        cw_block *taken = cw_add_block(caller);
        cw_block *next = cw_add_block(caller);
        cw_branch(&builder,
                  cw_binary_constant(&builder, CW_OP_EQ, cw_source(call, 0), (*callee)->address),
                  taken, next);
        builder.block = taken;
        cw_value *direct =
            cw_build(&builder, CW_OP_CALL, call->type, (cw_attributes){.immediate = (*callee)->id},
                     call->sources.count - 1, call->sources.items + 1);
        cw_jump(&builder, rest);
        if (result) {
            cw_add_source(result, direct);
        }
        builder.block = next;
    }
    cw_leaf(&builder, CW_OP_TRAP, CW_VOID, CW_TRAP_BAD_CALL);
    if (result) {
        cw_replace(call, result);
    } else {
        cw_remove(call);
    }
}

void cw_resolve_indirect_calls(cw_program *program)
{
    CW_EACH (function, program->functions) {
        cw_value_list calls = cw_find_instructions(program->arena, *function, CW_OP_CALL_INDIRECT);
        while (calls.count) {
            resolve_call(CW_POP(calls));
        }
        cw_sort_blocks(*function);
        cw_apply_replacements(*function);
    }
}

/* Inlines from the leaves of the call graph upwards. */
#include "passes/passes.h"

/* How many instructions the copies of one function may come to. */
enum { COPY_BUDGET = 60000 };

typedef struct {
    cw_value_list calls;
    uint32_t next_call;
    uint32_t call_sites;
    bool started;
    bool finished;
    bool stays; /* calls to it remain */
} function_state;

/* Rewrites an instruction of a copy of the callee. Returns flow to `rest`, and give `result`. */
static void adopt(cw_instruction *instruction, const cw_instruction *call, uint32_t first_object,
                  cw_block *rest, cw_value *result)
{
    if (instruction->op == CW_OP_ARGUMENT) {
        cw_replace(instruction, cw_source(call, (uint32_t)instruction->attributes.immediate));
    } else if (instruction->op == CW_OP_FRAME) {
        instruction->attributes.immediate += first_object;
    } else if (instruction->op == CW_OP_RETURN) {
        if (result) {
            cw_add_source(result, cw_source(instruction, 0));
        }
        instruction->op = CW_OP_JUMP;
        instruction->sources.count = 0;
        cw_add_edge(instruction->block, rest);
    }
}

static void inline_call(cw_instruction *call, const cw_function *callee)
{
    cw_function *caller = call->block->function;
    cw_builder builder = {.block = call->block, .location = call->location};
    cw_block *rest = cw_split_block(call);
    cw_builder at_call = cw_builder_before(call);
    cw_value *result = call->type == CW_VOID ? NULL : cw_leaf(&at_call, CW_OP_PHI, call->type, 0);

    uint32_t first_object = caller->frame.count;
    CW_EACH (object, callee->frame) {
        CW_PUSH(caller->program->arena, caller->frame, *object);
    }
    cw_block **copies = cw_copy_blocks(caller, callee);
    cw_jump(&builder, copies[0]);
    for (uint32_t i = 0; i < callee->blocks.count; i++) {
        CW_EACH_INSTRUCTION (instruction, copies[i]) {
            adopt(instruction, call, first_object, rest, result);
        }
    }
    if (result) {
        cw_replace(call, result);
    } else {
        cw_remove(call);
    }
}

static bool is_worth_inlining(const cw_function *function, uint32_t call_sites)
{
    uint64_t size = 0;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            /* Only a return gives back what the function took from the stack. */
            if (instruction->op == CW_OP_SET_STACK_TOP) {
                return false;
            }
            size++;
        }
    }
    return call_sites == 1 || size * call_sites <= COPY_BUDGET;
}

static void finish_function(cw_function *function, function_state *states)
{
    function_state *state = &states[function->id];
    /* Last to first, so that splitting a block moves each instruction once. */
    while (state->calls.count) {
        cw_instruction *call = CW_POP(state->calls);
        if (!states[call->attributes.immediate].stays) {
            inline_call(call, function->program->functions.items[call->attributes.immediate]);
        }
    }
    cw_sort_blocks(function);
    cw_apply_replacements(function);
    state->stays |= !is_worth_inlining(function, state->call_sites);
    state->finished = true;
}

void cw_inline_calls(cw_program *program)
{
    cw_arena *scratch = cw_arena_child(program->arena);
    function_state *states = CW_NEW_ARRAY(scratch, function_state, program->functions.count);
    CW_EACH (function, program->functions) {
        states[(*function)->id].calls = cw_find_instructions(scratch, *function, CW_OP_CALL);
        CW_EACH (call, states[(*function)->id].calls) {
            states[(*call)->attributes.immediate].call_sites++;
        }
    }

    CW_ARRAY(uint32_t) path = {0};
    CW_PUSH(scratch, path, 0);
    states[0].started = true;
    while (path.count) {
        function_state *caller = &states[CW_LAST(path)];
        if (caller->next_call == caller->calls.count) {
            finish_function(program->functions.items[CW_POP(path)], states);
            continue;
        }
        uint32_t callee = (uint32_t)caller->calls.items[caller->next_call++]->attributes.immediate;
        if (!states[callee].started) {
            states[callee].started = true;
            CW_PUSH(scratch, path, callee);
        } else if (!states[callee].finished) {
            /* Every cycle of calls has such an edge, and keeping its target breaks the cycle. */
            states[callee].stays = true;
        }
    }
    cw_arena_destroy(scratch);
}

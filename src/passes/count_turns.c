/* Counts a short loop's turns by working out, turn by turn, what follows from constants. */
#include "passes/passes.h"

enum { MOST_TURNS = 16 };

typedef struct {
    bool is_known;
    uint64_t bits;
} known_value;

static known_value value_of(const cw_value *value, const known_value *values)
{
    return cw_is_constant(value) ? (known_value){true, value->attributes.immediate}
                                 : values[value->id];
}

static known_value evaluate(const cw_value *value, const known_value *values)
{
    uint64_t sources[3] = {0};
    known_value result = {cw_op_is(value->op, CW_PURE) && value->sources.count, 0};
    for (uint32_t i = 0; result.is_known && i < value->sources.count; i++) {
        known_value source = value_of(cw_source(value, i), values);
        result.is_known = source.is_known;
        sources[i] = source.bits;
    }
    result.is_known = result.is_known && cw_evaluate(value, sources, &result.bits);
    return result;
}

/* Works out what it can of one turn, and returns whether that turn is the last. */
static bool simulate_turn(const cw_function *function, const cw_loop *loop, known_value *values)
{
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        const cw_block *block = function->blocks.items[id];
        for (const cw_value *value = cw_after_phis(block); value; value = value->next) {
            values[value->id] = evaluate(value, values);
        }
        if (block->last->op == CW_OP_BRANCH) {
            known_value taken = value_of(cw_source(block->last, 0), values);
            if (taken.is_known && !cw_loop_contains(loop, block->successors.items[!taken.bits])) {
                return true;
            }
        }
    }
    return false;
}

static uint32_t count_turns(const cw_function *function, const cw_loop *loop, known_value *values,
                            known_value *next)
{
    uint32_t back = cw_predecessor_index(loop->header, loop->latch);
    for (uint32_t turn = 0; turn < MOST_TURNS; turn++) {
        for (const cw_value *phi = loop->header->first; phi->op == CW_OP_PHI; phi = phi->next) {
            const cw_value *source = cw_source(phi, turn ? back : 1 - back);
            next[phi->id] =
                turn || cw_is_constant(source) ? value_of(source, values) : (known_value){0};
        }
        for (const cw_value *phi = loop->header->first; phi->op == CW_OP_PHI; phi = phi->next) {
            values[phi->id] = next[phi->id];
        }
        if (simulate_turn(function, loop, values)) {
            return turn + 1;
        }
    }
    return 0;
}

uint32_t cw_count_turns(const cw_function *function, const cw_loop *loop)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    uint32_t turns =
        count_turns(function, loop, CW_NEW_ARRAY(scratch, known_value, function->value_count),
                    CW_NEW_ARRAY(scratch, known_value, function->value_count));
    cw_arena_destroy(scratch);
    return turns;
}

/*
 * nvcc cannot count the turns of a loop that starts from the block's or the warp's size, and we
 * can. The turns are copied ahead of the loop, which is right whatever their number. If the number
 * was right too, simplifying leaves the loop itself unreachable.
 */
#include "passes/passes.h"

typedef struct {
    const cw_loop *loop;
    uint32_t turns;
} unrolling;

typedef struct {
    uint32_t size;
    bool cooperates;
    bool has_inner_loop;
} body;

static body measure(const cw_function *function, const cw_loop_forest *forest, const cw_loop *loop)
{
    body found = {0};
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        found.has_inner_loop |= forest->innermost[id] != loop;
        CW_EACH_INSTRUCTION (instruction, function->blocks.items[id]) {
            found.size += instruction->op != CW_OP_PHI && instruction->sources.count;
            found.cooperates |= cw_is_barrier(instruction->op) || instruction->op == CW_OP_SHUFFLE;
        }
    }
    return found;
}

/* The copy's way back leads to `next`. Returns its header. */
static cw_block *copy_turn(cw_function *function, const cw_loop *loop, cw_block *next,
                           cw_block **copies, cw_value **values)
{
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        copies[id] = cw_copy_block(function->blocks.items[id], values);
    }
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        CW_EACH (successor, function->blocks.items[id]->successors) {
            cw_block *target =
                cw_loop_contains(loop, *successor) ? copies[(*successor)->id] : *successor;
            cw_add_edge(copies[id], *successor == loop->header ? next : target);
        }
    }
    return copies[loop->header->id];
}

static void copy_turns(cw_function *function, unrolling chosen, cw_block **copies,
                       cw_value **values)
{
    cw_block *header = chosen.loop->header;
    cw_block *before =
        header->predecessors.items[1 - cw_predecessor_index(header, chosen.loop->latch)];
    cw_block *first = header;
    for (uint32_t turn = 0; turn < chosen.turns; turn++) {
        first = copy_turn(function, chosen.loop, first, copies, values);
    }
    cw_redirect_edge(before, header, first);
}

typedef CW_ARRAY(unrolling) unrolling_list;

static bool overlaps(const unrolling_list *chosen, const cw_loop *loop)
{
    CW_EACH (inner, *chosen) {
        if (cw_loop_contains(loop, inner->loop->header)) {
            return true;
        }
    }
    return false;
}

static unrolling_list choose_loops(cw_arena *arena, const cw_function *function,
                                   const cw_loop_forest *forest, uint32_t *budget)
{
    unrolling_list chosen = {0};
    CW_EACH (loop, forest->loops) {
        body found = measure(function, forest, *loop);
        uint32_t turns = found.cooperates ? cw_count_turns(function, *loop) : 0;
        uint32_t size = found.size * turns;
        /* Unrolling an outer loop pays only if the inner ones can follow. */
        uint32_t needed = found.has_inner_loop ? size * turns / 2 : size;
        if (turns && needed <= *budget && !overlaps(&chosen, *loop)) {
            *budget -= size;
            CW_PUSH(arena, chosen, (unrolling){*loop, turns});
        }
    }
    return chosen;
}

bool cw_unroll_cooperation(cw_function *function, uint32_t *budget)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    cw_loop_forest forest = cw_normalise_loops(scratch, function);
    unrolling_list chosen = choose_loops(scratch, function, &forest, budget);
    if (chosen.count) {
        cw_demote_to_registers(function);
        cw_block **copies = CW_NEW_ARRAY(scratch, cw_block *, function->blocks.count);
        cw_value **values = CW_NEW_ARRAY(scratch, cw_value *, function->value_count);
        CW_EACH (each, chosen) {
            copy_turns(function, *each, copies, values);
        }
        cw_promote_registers(function);
    }
    cw_arena_destroy(scratch);
    return chosen.count != 0;
}

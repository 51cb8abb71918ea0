#include "passes/loops.h"

static void unify_returns(cw_function *function)
{
    cw_block *end = cw_add_block(function);
    CW_EACH (block, function->blocks) {
        cw_instruction *last = (*block)->last;
        if (last && (last->op == CW_OP_RETURN || last->op == CW_OP_EXIT)) {
            last->op = CW_OP_JUMP;
            cw_add_edge(*block, end);
        }
    }
    cw_builder builder = cw_builder_at_end(end);
    cw_leaf(&builder, CW_OP_RETURN, CW_VOID, 0);
}

/* Sends the edges from `predecessors` through one new block. */
static void merge_edges(cw_block *block, const cw_block_list *predecessors)
{
    if (predecessors->count == 1) {
        cw_split_edge(predecessors->items[0], block);
        return;
    }
    cw_builder builder = {.block = cw_add_block(block->function),
                          .location = block->first->location};
    for (cw_value *phi = block->first; phi->op == CW_OP_PHI; phi = phi->next) {
        cw_value *merged = cw_leaf(&builder, CW_OP_PHI, phi->type, 0);
        CW_EACH (predecessor, *predecessors) {
            cw_add_source(merged, cw_source(phi, cw_predecessor_index(block, *predecessor)));
        }
        cw_add_source(phi, merged);
    }
    cw_jump(&builder, block);
    CW_EACH (predecessor, *predecessors) {
        cw_redirect_edge(*predecessor, block, builder.block);
    }
}

static void add_preheaders_and_latches(cw_arena *arena, cw_function *function)
{
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        cw_block *block = function->blocks.items[i];
        cw_block_list entering = {0};
        cw_block_list returning = {0};
        CW_EACH (predecessor, block->predecessors) {
            cw_block_list *list = (*predecessor)->id < block->id ? &entering : &returning;
            CW_PUSH(arena, *list, *predecessor);
        }
        if (returning.count) {
            merge_edges(block, &entering);
            if (returning.count > 1 || returning.items[0]->first->op != CW_OP_JUMP ||
                returning.items[0] == block) {
                merge_edges(block, &returning);
            }
        }
    }
}

static cw_loop *outermost(cw_loop *loop)
{
    while (loop->parent) {
        loop = loop->parent;
    }
    return loop;
}

/* Walks back from the latch. The loops inside are complete, and are passed in one step. */
static void claim_blocks(cw_arena *arena, cw_loop_forest *forest, cw_loop *loop)
{
    forest->innermost[loop->header->id] = loop;
    cw_block_list work = {0};
    CW_PUSH(arena, work, loop->latch);
    while (work.count) {
        cw_block *block = CW_POP(work);
        if (!forest->innermost[block->id]) {
            forest->innermost[block->id] = loop;
        } else {
            cw_loop *inner = outermost(forest->innermost[block->id]);
            if (inner == loop) {
                continue;
            }
            inner->parent = loop;
            block = inner->header;
        }
        CW_EACH (predecessor, block->predecessors) {
            CW_PUSH(arena, work, *predecessor);
        }
    }
}

/* Needs only that edges other than the latches' go to higher ids. */
static cw_loop_forest find_loops(cw_arena *arena, const cw_function *function)
{
    cw_loop_forest forest = {.innermost = CW_NEW_ARRAY(arena, cw_loop *, function->blocks.count)};
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        cw_block *block = function->blocks.items[i];
        CW_EACH (predecessor, block->predecessors) {
            if ((*predecessor)->id > block->id) {
                cw_loop *loop = CW_NEW(arena, cw_loop);
                *loop = (cw_loop){.header = block, .latch = *predecessor};
                CW_PUSH(arena, forest.loops, loop);
                claim_blocks(arena, &forest, loop);
            }
        }
    }
    return forest;
}

/* For use before the blocks are in their final order. */
static bool is_inside(const cw_loop_forest *forest, const cw_loop *loop, const cw_block *block)
{
    const cw_loop *around = forest->innermost[block->id];
    while (around && around != loop) {
        around = around->parent;
    }
    return around == loop;
}

static void dedicate_exits(cw_arena *arena, cw_function *function)
{
    cw_loop_forest forest = find_loops(arena, function);
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++) {
        cw_block *block = function->blocks.items[i];
        CW_EACH (successor, block->successors) {
            if (!is_inside(&forest, forest.innermost[i], *successor) &&
                (*successor)->predecessors.count > 1) {
                cw_split_edge(block, *successor);
            }
        }
    }
}

static void find_anchors(cw_arena *arena, const cw_function *function, cw_loop_forest *forest)
{
    cw_dominators tree = cw_find_dominators(arena, function);
    forest->anchors = CW_NEW_ARRAY(arena, cw_block *, function->blocks.count);
    for (uint32_t i = 1; i < function->blocks.count; i++) {
        cw_block *anchor = tree.nodes[i].parent;
        while (!is_inside(forest, forest->innermost[anchor->id], function->blocks.items[i])) {
            anchor = tree.nodes[forest->innermost[anchor->id]->header->id].parent;
        }
        forest->anchors[i] = anchor;
    }
}

/*
 * A preorder walk of the anchor tree, with children in their present order. A trap comes right
 * after its test, so that the code beyond is known to run with all its lanes.
 */
static void order_by_anchors(cw_arena *arena, cw_function *function)
{
    cw_loop_forest forest = find_loops(arena, function);
    find_anchors(arena, function, &forest);
    cw_block_list *children = CW_NEW_ARRAY(arena, cw_block_list, function->blocks.count);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 1; i < function->blocks.count; i++) {
            cw_block *block = function->blocks.items[i];
            bool is_early = block->last->op == CW_OP_TRAP &&
                            block->predecessors.items[0] == forest.anchors[i] &&
                            block->predecessors.count == 1;
            if (is_early == (round == 0)) {
                CW_PUSH(arena, children[forest.anchors[i]->id], block);
            }
        }
    }
    cw_block_list work = {0};
    CW_PUSH(arena, work, cw_entry_of(function));
    for (uint32_t position = 0; work.count; position++) {
        cw_block *block = CW_POP(work);
        for (cw_block_list *below = &children[block->id]; below->count;) {
            CW_PUSH(arena, work, CW_POP(*below));
        }
        block->id = position;
        function->blocks.items[position] = block;
    }
}

static void find_exits(cw_arena *arena, const cw_function *function, cw_loop_forest *forest)
{
    CW_EACH (block, function->blocks) {
        CW_EACH (successor, (*block)->successors) {
            for (cw_loop *loop = forest->innermost[(*block)->id];
                 loop && !cw_loop_contains(loop, *successor); loop = loop->parent) {
                CW_PUSH(arena, loop->exits, *successor);
            }
        }
    }
}

cw_loop_forest cw_normalise_loops(cw_arena *arena, cw_function *function)
{
    cw_arena *scratch = cw_arena_child(arena);
    unify_returns(function);
    cw_sort_blocks(function);
    add_preheaders_and_latches(scratch, function);
    cw_sort_blocks(function);
    dedicate_exits(scratch, function);
    cw_sort_blocks(function);
    order_by_anchors(scratch, function);
    cw_arena_destroy(scratch);

    cw_loop_forest forest = find_loops(arena, function);
    find_anchors(arena, function, &forest);
    find_exits(arena, function, &forest);
    return forest;
}

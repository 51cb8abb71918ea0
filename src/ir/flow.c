#include "ir/flow.h"

#include "ir/edit.h"

typedef struct {
    cw_block *block;
    uint32_t next_edge;
} visit;

/* The walks here keep their own stacks: a generated kernel can have a million blocks in a row. */
static cw_block_list find_postorder(cw_arena *arena, const cw_function *function)
{
    cw_block_list order = {0};
    bool *seen = CW_NEW_ARRAY(arena, bool, function->blocks.count);
    CW_ARRAY(visit) stack = {0};
    CW_PUSH(arena, stack, (visit){cw_entry_of(function), 0});
    seen[0] = true;
    while (stack.count) {
        visit *top = &CW_LAST(stack);
        if (top->next_edge == top->block->successors.count) {
            CW_PUSH(arena, order, CW_POP(stack).block);
            continue;
        }
        cw_block *successor = top->block->successors.items[top->next_edge++];
        if (!seen[successor->id]) {
            seen[successor->id] = true;
            CW_PUSH(arena, stack, (visit){successor, 0});
        }
    }
    return order;
}

void cw_sort_blocks(cw_function *function)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    cw_block_list postorder = find_postorder(scratch, function);
    bool *reachable = CW_NEW_ARRAY(scratch, bool, function->blocks.count);
    CW_EACH (block, postorder) {
        reachable[(*block)->id] = true;
    }
    CW_EACH (block, function->blocks) {
        while (!reachable[(*block)->id] && (*block)->successors.count) {
            cw_remove_edge(*block, CW_LAST((*block)->successors));
        }
    }
    function->blocks.count = 0;
    while (postorder.count) {
        cw_block *block = CW_POP(postorder);
        block->id = function->blocks.count++;
        function->blocks.items[block->id] = block;
    }
    cw_arena_destroy(scratch);
}

static cw_block *common_dominator(const cw_dominator_node *nodes, const uint32_t *rank, cw_block *a,
                                  cw_block *b)
{
    while (a != b) {
        if (rank[a->id] < rank[b->id]) {
            a = nodes[a->id].parent;
        } else {
            b = nodes[b->id].parent;
        }
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration. */
static void find_parents(cw_arena *arena, cw_dominator_node *nodes, const cw_function *function,
                         const cw_block_list *postorder)
{
    uint32_t *rank = CW_NEW_ARRAY(arena, uint32_t, function->blocks.count);
    for (uint32_t i = 0; i < postorder->count; i++) {
        rank[postorder->items[i]->id] = i;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = postorder->count; i > 1; i--) {
            cw_block *block = postorder->items[i - 2];
            cw_block *parent = NULL;
            CW_EACH (predecessor, block->predecessors) {
                if ((*predecessor)->id == 0 || nodes[(*predecessor)->id].parent) {
                    parent =
                        parent ? common_dominator(nodes, rank, parent, *predecessor) : *predecessor;
                }
            }
            changed |= nodes[block->id].parent != parent;
            nodes[block->id].parent = parent;
        }
    }
}

cw_dominators cw_find_dominators(cw_arena *arena, const cw_function *function)
{
    cw_dominators tree = {.nodes = CW_NEW_ARRAY(arena, cw_dominator_node, function->blocks.count)};
    cw_block_list postorder = find_postorder(arena, function);
    find_parents(arena, tree.nodes, function, &postorder);
    for (uint32_t i = postorder.count; i > 1; i--) {
        cw_block *block = postorder.items[i - 2];
        CW_PUSH(arena, tree.nodes[tree.nodes[block->id].parent->id].children, block);
    }

    uint32_t time = 0;
    CW_ARRAY(visit) stack = {0};
    CW_PUSH(arena, stack, (visit){cw_entry_of(function), 0});
    while (stack.count) {
        visit *top = &CW_LAST(stack);
        cw_dominator_node *node = &tree.nodes[top->block->id];
        if (top->next_edge == 0) {
            node->enter = ++time;
            CW_PUSH(arena, tree.preorder, top->block);
        }
        if (top->next_edge == node->children.count) {
            node->leave = time;
            stack.count--;
        } else {
            CW_PUSH(arena, stack, (visit){node->children.items[top->next_edge++], 0});
        }
    }
    return tree;
}

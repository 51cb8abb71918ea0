/* The order and dominators of a function's blocks. A change to any edge outdates them. */
#ifndef CW_IR_FLOW_H
#define CW_IR_FLOW_H

#include "ir/program.h"

/* Drops unreachable blocks, and renumbers the rest in reverse postorder. */
void cw_sort_blocks(cw_function *function);

typedef struct {
    cw_block *parent; /* the immediate dominator; NULL for the entry or an unreachable block */
    cw_block_list children;
    uint32_t enter; /* the interval of a walk of the tree; 0 for an unreachable block */
    uint32_t leave;
} cw_dominator_node;

typedef struct {
    cw_dominator_node *nodes; /* by block id */
    cw_block_list preorder;   /* the reachable blocks, each followed by all that it dominates */
} cw_dominators;

cw_dominators cw_find_dominators(cw_arena *arena, const cw_function *function);

/* A block dominates itself. */
static inline bool cw_dominates(const cw_dominators *tree, const cw_block *a, const cw_block *b)
{
    return tree->nodes[a->id].enter <= tree->nodes[b->id].enter &&
           tree->nodes[b->id].leave <= tree->nodes[a->id].leave;
}

#endif

/*
 * Lanes that differ run both sides of a branch anyway. Where the sides are a little arithmetic, a
 * select spares them the masks, whose trip through a scalar register takes longer than that.
 */
#include "targets/simd/prepare.h"

enum { LONGEST_SIDE = 10 };

static bool is_slow(cw_op op)
{
    return op == CW_OP_FDIV || op == CW_OP_FSQRT || (op >= CW_OP_DIV_S && op <= CW_OP_REM_U);
}

/* Where the side leads: past it if it is a short block of arithmetic, else to itself. */
static cw_block *end_of_side(cw_block *side)
{
    uint32_t length = 0;
    if (side->predecessors.count != 1 || side->last->op != CW_OP_JUMP) {
        return side;
    }
    for (const cw_instruction *at = side->first; at != side->last; at = at->next) {
        if (!cw_op_is(at->op, CW_PURE) || is_slow(at->op) || ++length > LONGEST_SIDE) {
            return side;
        }
    }
    return side->successors.items[0];
}

/* A choice of indexes is left to speculation, which may keep it structured. */
static bool chooses_index(const cw_block *join, const uint32_t edges[2], const cw_shape *shapes)
{
    bool found = false;
    for (const cw_value *phi = join->first; phi->op == CW_OP_PHI; phi = phi->next) {
        for (int i = 0; i < 2; i++) {
            const cw_value *source = cw_source(phi, edges[i]);
            found |= !cw_shape_is_varying(&shapes[source->id]) &&
                     !cw_shape_is_uniform(&shapes[source->id]);
        }
    }
    return found;
}

static void hoist(cw_block *side, cw_block *block)
{
    while (side->first != side->last) {
        cw_instruction *moved = side->first;
        cw_remove(moved);
        cw_insert(block, block->last, moved);
    }
}

/* It leaves a branch on a constant, for the simplifier. */
static bool flatten(cw_block *block, const cw_shape *shapes)
{
    cw_block *const *sides = block->successors.items;
    cw_block *join = end_of_side(sides[0]);
    if (join != end_of_side(sides[1]) || join->id <= block->id) {
        return false;
    }
    uint32_t edges[2];
    for (int i = 0; i < 2; i++) {
        edges[i] = cw_predecessor_index(join, sides[i] == join ? block : sides[i]);
    }
    if (chooses_index(join, edges, shapes)) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        if (sides[i] != join) {
            hoist(sides[i], block);
        }
    }
    cw_builder builder = cw_builder_before(block->last);
    for (cw_value *phi = join->first; phi->op == CW_OP_PHI; phi = phi->next) {
        phi->sources.items[edges[0]] =
            cw_select(&builder, cw_source(block->last, 0), cw_source(phi, edges[0]),
                      cw_source(phi, edges[1]));
    }
    block->last->sources.items[0] = cw_constant(&builder, CW_I1, true);
    return true;
}

bool cw_flatten_branches(cw_function *function, const cw_divergence *divergence)
{
    bool changed = false;
    CW_EACH (block, function->blocks) {
        changed |= divergence->blocks[(*block)->id].diverges && flatten(*block, divergence->shapes);
    }
    return changed;
}

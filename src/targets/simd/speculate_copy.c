/* Copies the chosen regions, and puts the tests for agreement ahead of their branches. */
#include "targets/simd/speculate.h"

typedef struct {
    cw_block *block;
    cw_value *agreement[2]; /* for each successor: that all lanes go there; NULL for a guess */
    cw_block *copies[2];    /* of the successors */
} fork_point;

static cw_block *counterpart(cw_block *const *copies, cw_block *block)
{
    return copies[block->id] ? copies[block->id] : block;
}

static cw_block **copy_region(cw_arena *scratch, const cw_function *function, uint32_t block_count,
                              const cw_region *region, cw_value **values)
{
    cw_block **copies = CW_NEW_ARRAY(scratch, cw_block *, block_count);
    for (uint32_t id = 0; id < block_count; id++) {
        copies[id] = region->holds[id] ? cw_copy_block(function->blocks.items[id], values) : NULL;
    }
    for (uint32_t id = 0; id < block_count; id++) {
        for (uint32_t i = 0; copies[id] && i < function->blocks.items[id]->successors.count; i++) {
            cw_add_edge(copies[id],
                        counterpart(copies, function->blocks.items[id]->successors.items[i]));
        }
    }
    return copies;
}

/* A way into the copy. It has its own latch, so that it enters the copied loop at the header. */
static cw_block *entrance(const cw_loop_forest *forest, cw_block *const *copies, cw_block *target,
                          cw_value **values)
{
    const cw_loop *loop = forest->innermost[target->id];
    if (!copies[target->id] || !loop || loop->latch != target) {
        return counterpart(copies, target);
    }
    cw_block *latch = cw_copy_block(target, values);
    cw_add_edge(latch, counterpart(copies, loop->header));
    return latch;
}

static void rewrite_branch(const fork_point *point)
{
    cw_block *block = point->block;
    cw_block *targets[] = {block->successors.items[0], block->successors.items[1]};
    if (!point->agreement[0]) {
        cw_redirect_edge(block, targets[1], point->copies[1]);
        return;
    }
    cw_value *condition = cw_source(block->last, 0);
    cw_builder builder = {.block = block, .location = block->last->location};
    cw_remove(block->last);
    cw_remove_edge(block, targets[0]);
    cw_remove_edge(block, targets[1]);
    /* The earlier target is the body of an `if` or another turn of a loop, and so the likelier. */
    unsigned likely = targets[1]->id < targets[0]->id;
    for (unsigned i = 0; i < 2; i++) {
        cw_block *next = cw_add_block(block->function);
        cw_branch(&builder, point->agreement[likely ^ i], targets[likely ^ i], next);
        builder.block = next;
    }
    cw_branch(&builder, condition, point->copies[0], point->copies[1]);
}

void cw_copy_regions(cw_function *function, const cw_loop_forest *forest,
                     const cw_region_list *regions)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    CW_ARRAY(fork_point) points = {0};
    CW_EACH (region, *regions) {
        CW_EACH (block, region->branches) {
            cw_builder builder = cw_builder_before((*block)->last);
            fork_point point = {.block = *block};
            for (unsigned side = 0; side < 2 && !cw_asks_for_agreement(*block); side++) {
                point.agreement[side] =
                    cw_build_agreement(&builder, forest, cw_source((*block)->last, 0), side == 0);
            }
            CW_PUSH(scratch, points, point);
        }
    }
    cw_demote_to_registers(function);

    cw_value **values = CW_NEW_ARRAY(scratch, cw_value *, function->value_count);
    uint32_t block_count = function->blocks.count;
    uint32_t next = 0;
    CW_EACH (region, *regions) {
        cw_block **copies = copy_region(scratch, function, block_count, region, values);
        for (uint32_t end = next + region->branches.count; next < end && next < points.count;
             next++) {
            fork_point *point = &points.items[next];
            for (unsigned side = 0; side < 2; side++) {
                point->copies[side] =
                    entrance(forest, copies, point->block->successors.items[side], values);
            }
        }
    }
    CW_EACH (point, points) {
        rewrite_branch(point);
    }
    cw_arena_destroy(scratch);
    cw_promote_registers(function);
}

/* Copies the chosen regions, and puts the tests for agreement ahead of their branches. */
#include "targets/simd/speculate.h"

enum { DEEPEST_TEST = 6 };

static bool is_constant(const cw_value *value, int64_t number)
{
    return cw_is_constant(value) &&
           cw_sign_extend(value->attributes.immediate, cw_type_bits(value->type)) == number;
}

static cw_value *all_compare(cw_builder *builder, cw_op comparison, cw_value *a, cw_value *b,
                             unsigned depth)
{
    /* Compilers test the signs of two values with one `or`, which hides that each is an index. */
    bool is_signed = depth < DEEPEST_TEST && (comparison == CW_OP_LT_S || comparison == CW_OP_LE_S);
    int64_t edge = comparison == CW_OP_LT_S ? 0 : -1;
    if (is_signed && a->op == CW_OP_OR && is_constant(b, edge)) {
        cw_value *first = all_compare(builder, comparison, cw_source(a, 0), b, depth + 1);
        return cw_binary(builder, CW_OP_OR, first,
                         all_compare(builder, comparison, cw_source(a, 1), b, depth + 1));
    }
    if (is_signed && b->op == CW_OP_OR && is_constant(a, -1 - edge)) {
        cw_value *first = all_compare(builder, comparison, a, cw_source(b, 0), depth + 1);
        return cw_binary(builder, CW_OP_AND, first,
                         all_compare(builder, comparison, a, cw_source(b, 1), depth + 1));
    }
    return cw_all_compare(builder, comparison, a, b);
}

/* True only if the condition has the wanted value in every lane. */
static cw_value *all_are(cw_builder *builder, cw_value *condition, bool wanted, unsigned depth)
{
    static const cw_op opposites[CW_OP_COUNT] = {
        [CW_OP_EQ] = CW_OP_NE,     [CW_OP_NE] = CW_OP_EQ,     [CW_OP_LT_S] = CW_OP_LE_S,
        [CW_OP_LE_S] = CW_OP_LT_S, [CW_OP_LT_U] = CW_OP_LE_U, [CW_OP_LE_U] = CW_OP_LT_U,
    };
    cw_op op = condition->op;
    if (opposites[op]) {
        return all_compare(builder, wanted ? op : opposites[op], cw_source(condition, !wanted),
                           cw_source(condition, wanted), depth);
    }
    if (op == CW_OP_XOR && depth < DEEPEST_TEST && is_constant(cw_source(condition, 1), -1)) {
        return all_are(builder, cw_source(condition, 0), !wanted, depth + 1);
    }
    if ((op == CW_OP_AND || op == CW_OP_OR) && depth < DEEPEST_TEST) {
        cw_value *first = all_are(builder, cw_source(condition, 0), wanted, depth + 1);
        cw_value *second = all_are(builder, cw_source(condition, 1), wanted, depth + 1);
        return cw_binary(builder, (op == CW_OP_AND) == wanted ? CW_OP_AND : CW_OP_OR, first,
                         second);
    }
    return all_compare(builder, CW_OP_EQ, condition, cw_constant(builder, CW_I1, wanted), depth);
}

typedef struct {
    cw_block *block;
    cw_value *agreement[2]; /* for each successor: that all lanes go there; NULL for a guess */
    cw_block *copies[2];    /* of the successors */
} fork_point;

/* `values` maps by id. No value crosses blocks, so a block is copied on its own. */
static cw_block *copy_block(const cw_block *block, cw_value **values)
{
    cw_builder builder = cw_builder_at_end(cw_add_block(block->function));
    CW_EACH_INSTRUCTION (old, block) {
        builder.location = old->location;
        cw_value *copy = cw_build(&builder, old->op, old->type, old->attributes, old->sources.count,
                                  old->sources.items);
        CW_EACH (source, copy->sources) {
            *source = values[(*source)->id];
        }
        values[old->id] = copy;
    }
    return builder.block;
}

static cw_block *counterpart(cw_block *const *copies, cw_block *block)
{
    return copies[block->id] ? copies[block->id] : block;
}

static cw_block **copy_region(cw_arena *scratch, const cw_function *function, uint32_t block_count,
                              const cw_region *region, cw_value **values)
{
    cw_block **copies = CW_NEW_ARRAY(scratch, cw_block *, block_count);
    for (uint32_t id = 0; id < block_count; id++) {
        copies[id] = region->holds[id] ? copy_block(function->blocks.items[id], values) : NULL;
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
    cw_block *latch = copy_block(target, values);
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
                    all_are(&builder, cw_source((*block)->last, 0), side == 0, 0);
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

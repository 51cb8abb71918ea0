#include "targets/rust/original/routine.h"

/* How many of the block's instructions make up the value, as far as it is one expression. */
static uint32_t count_tree(cw_routine *self, const cw_block *block, const cw_value *value)
{
    if (value->block != block || (!value->sources.count && value->op != CW_OP_CALL) ||
        value->op == CW_OP_PHI || cw_fact_of(self, value)->uses != 1 || cw_acts(self, value)) {
        return 0;
    }
    uint32_t count = 1;
    CW_EACH (source, value->sources) {
        count += count_tree(self, block, *source);
    }
    return count;
}

static bool only_computes(cw_routine *self, const cw_block *block, const cw_value *value)
{
    uint32_t count = 0;
    for (const cw_value *each = block->first; each != block->last; each = each->next) {
        count += !cw_is_constant(each) && each->op != CW_OP_SPECIAL;
    }
    return block->predecessors.count == 1 && count == count_tree(self, block, value);
}

/* Moves all of the arm but its terminator into the block. */
static void absorb(cw_routine *self, cw_block *block, cw_block *arm)
{
    while (arm->first != arm->last) {
        cw_value *value = arm->first;
        cw_noted(self, value)->is_conditional = true;
        cw_remove(value);
        cw_insert(block, block->last, value);
    }
}

static cw_value *add_value(cw_routine *self, cw_block *block, cw_op op, const cw_source_type *type,
                           cw_value *const sources[3])
{
    cw_builder builder = cw_builder_before(block->last);
    uint32_t count = op == CW_OP_SELECT ? 3 : op == CW_OP_CONSTANT ? 0 : 2;
    cw_value *value = cw_build_typed(self->source, &builder, op, type, count, sources);
    cw_noted(self, value)->is_lazy = op != CW_OP_XOR && count;
    cw_fact_of(self, value)->uses = 1;
    return value;
}

/* The block's test, so that it is true on the way to that successor. */
static cw_value *test_for(cw_routine *self, cw_block *block, uint32_t side)
{
    cw_value *test = cw_source(block->last, 0);
    const cw_source_type *truth = cw_source_type_of(self, test);
    if (side == 0) {
        return test;
    }
    cw_value *all = add_value(self, block, CW_OP_CONSTANT, truth, (cw_value *[3]){0});
    all->attributes.immediate = 1;
    return add_value(self, block, CW_OP_XOR, truth, (cw_value *[3]){test, all});
}

static cw_value *join_tests(cw_routine *self, cw_block *block, uint32_t side, bool is_or,
                            cw_value *second)
{
    cw_value *first = test_for(self, block, side != is_or);
    return add_value(self, block, is_or ? CW_OP_OR : CW_OP_AND, cw_source_type_of(self, first),
                     (cw_value *[3]){first, second});
}

static void cut_successors(cw_block *block)
{
    while (block->successors.count) {
        cw_remove_edge(block, CW_LAST(block->successors));
    }
}

static cw_value *source_from(const cw_value *phi, const cw_block *predecessor)
{
    return cw_source(phi, cw_predecessor_index(phi->block, predecessor));
}

static bool agree_at(const cw_block *join, const cw_block *first, const cw_block *second)
{
    for (const cw_value *phi = join->first; phi->op == CW_OP_PHI; phi = phi->next) {
        const cw_value *a = source_from(phi, first);
        const cw_value *b = source_from(phi, second);
        if (!cw_is_constant(a) || !cw_is_constant(b) ||
            a->attributes.immediate != b->attributes.immediate) {
            return false;
        }
    }
    return true;
}

/* Two tests in a row that share a target. */
static bool fold_tests(cw_routine *self, cw_block *block, uint32_t side)
{
    cw_block *next = block->successors.items[side];
    cw_block *shared = block->successors.items[!side];
    if (next->last->op != CW_OP_BRANCH || !only_computes(self, next, cw_source(next->last, 0))) {
        return false;
    }
    bool is_or = next->successors.items[0] == shared;
    if ((!is_or && next->successors.items[1] != shared) || !agree_at(shared, block, next)) {
        return false;
    }
    absorb(self, block, next);
    block->last->sources.items[0] = join_tests(self, block, side, is_or, cw_source(next->last, 0));
    cut_successors(block);
    cw_move_successors(next, block);
    return true;
}

static cw_value *choose(cw_routine *self, cw_block *block, const cw_value *phi, cw_value *arms[2])
{
    for (uint32_t side = 0; side < 2 && phi->type == CW_I1; side++) {
        if (cw_is_constant(arms[!side])) {
            return join_tests(self, block, side, arms[!side]->attributes.immediate, arms[side]);
        }
    }
    return add_value(self, block, CW_OP_SELECT, cw_source_type_of(self, phi),
                     (cw_value *[3]){cw_source(block->last, 0), arms[0], arms[1]});
}

/* A branch whose arms only compute the sources of one phi. */
static bool fold_choice(cw_routine *self, cw_block *block)
{
    cw_block *ends[2];
    cw_block *joins[2];
    for (uint32_t side = 0; side < 2; side++) {
        cw_block *next = block->successors.items[side];
        bool is_arm = next->predecessors.count == 1 && next->last->op == CW_OP_JUMP;
        ends[side] = is_arm ? next : block;
        joins[side] = is_arm ? next->successors.items[0] : next;
    }
    cw_block *join = joins[0];
    cw_value *phi = join->first;
    if (join != joins[1] || join->predecessors.count != 2 || phi->op != CW_OP_PHI ||
        phi->next->op == CW_OP_PHI) {
        return false;
    }
    cw_value *arms[] = {source_from(phi, ends[0]), source_from(phi, ends[1])};
    for (uint32_t side = 0; side < 2; side++) {
        if (ends[side] != block && !only_computes(self, ends[side], arms[side])) {
            return false;
        }
    }
    for (uint32_t side = 0; side < 2; side++) {
        if (ends[side] != block) {
            absorb(self, block, ends[side]);
            cut_successors(ends[side]);
        }
    }
    cw_value *result = choose(self, block, phi, arms);
    *cw_fact_of(self, result) = *cw_fact_of(self, phi);
    cw_replace(phi, result);
    cut_successors(block);
    cw_remove(block->last);
    while (join->first) {
        cw_value *value = join->first;
        cw_remove(value);
        cw_insert(block, NULL, value);
    }
    cw_move_successors(join, block);
    cw_apply_replacements(self->code);
    return true;
}

static bool fold(cw_routine *self, cw_block *block)
{
    return block->successors.count == 2 &&
           (fold_tests(self, block, 0) || fold_tests(self, block, 1) || fold_choice(self, block));
}

void cw_fold_conditions(cw_routine *self)
{
    for (bool changes = true; changes;) {
        changes = false;
        for (uint32_t id = self->code->blocks.count; id-- > 0;) {
            while (fold(self, self->code->blocks.items[id])) {
                changes = true;
            }
        }
    }
    cw_sort_blocks(self->code);
    cw_remove_unread(self);
}

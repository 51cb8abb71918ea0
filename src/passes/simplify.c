/* One walk down the dominator tree that folds, rewrites and numbers values. */
#include "passes/simplifier.h"

enum { MAX_RULE_DEPTH = 16 };

/* Parameters never change, so reading one is as good as arithmetic. */
static bool is_repeatable(const cw_value *value)
{
    return cw_op_is(value->op, CW_PURE) ||
           (value->op == CW_OP_LOAD && value->attributes.space == CW_SPACE_PARAMETER);
}

static cw_value *fold_constants(cw_simplifier *self, const cw_value *value)
{
    uint64_t sources[3] = {0};
    for (uint32_t i = 0; i < value->sources.count; i++) {
        if (!cw_is_constant(cw_source(value, i))) {
            return NULL;
        }
        sources[i] = cw_source(value, i)->attributes.immediate;
    }
    uint64_t result;
    if (!cw_evaluate(value, sources, &result)) {
        return NULL;
    }
    return cw_simplify_value(self, cw_constant(&self->builder, value->type, result));
}

static cw_value *find_equal_value(cw_simplifier *self, cw_value *value)
{
    const cw_attributes *attributes = &value->attributes;
    uint64_t key[5] = {
        value->op | value->type << 8 | attributes->rounding << 16 | attributes->space << 24,
        attributes->immediate,
    };
    for (uint32_t i = 0; i < value->sources.count; i++) {
        key[2 + i] = cw_source(value, i)->id;
    }
    void **slot = cw_map_slot(&self->values, key, (2 + value->sources.count) * sizeof key[0]);
    cw_value *earlier = *slot;
    if (earlier && cw_dominates(&self->tree, earlier->block, value->block)) {
        return earlier;
    }
    *slot = value;
    return NULL;
}

/* Values without sources go to the entry, so that there is one of each and rules can compare them.
 */
static void hoist_leaf(cw_value *value)
{
    cw_block *entry = cw_entry_of(value->block->function);
    if (value->sources.count == 0 && value->block != entry) {
        cw_remove(value);
        cw_insert(entry, entry->first, value);
    }
}

cw_value *cw_simplify_value(cw_simplifier *self, cw_value *value)
{
    cw_value *better = fold_constants(self, value);
    if (!better && self->depth < MAX_RULE_DEPTH) {
        self->depth++;
        better = cw_apply_algebra(self, value);
        self->depth--;
    }
    if (!better) {
        better = find_equal_value(self, value);
    }
    if (better) {
        cw_replace(value, better);
        return better;
    }
    cw_record_bound(&self->bounds, value);
    if (value->type != CW_I1 && !cw_is_constant(value) &&
        cw_upper_bound(&self->bounds, value) == 0) {
        /* The table may hold `value`, so it stays, for dead code removal. */
        value->replacement = cw_simplify_value(self, cw_constant(&self->builder, value->type, 0));
        return value->replacement;
    }
    hoist_leaf(value);
    return value;
}

/* The one value that a phi can have, if it may stand in the phi's place. */
static cw_value *only_source(const cw_simplifier *self, const cw_value *phi)
{
    cw_value *only = NULL;
    CW_EACH (source, phi->sources) {
        if (*source == phi || (*source)->op == CW_OP_UNDEFINED) {
            continue;
        }
        if (only && only != *source) {
            return NULL;
        }
        only = *source;
    }
    bool available =
        only && only->block != phi->block && cw_dominates(&self->tree, only->block, phi->block);
    return available ? only : NULL;
}

static bool is_negation(const cw_value *value)
{
    return value->op == CW_OP_XOR && cw_is_constant(cw_source(value, 1)) &&
           cw_source(value, 1)->attributes.immediate == 1;
}

/* Removing an edge leaves every dominator a dominator, so the tree stays usable. */
static bool simplify_branch(cw_instruction *branch)
{
    cw_block *block = branch->block;
    cw_block **targets = block->successors.items;
    if (is_negation(cw_source(branch, 0))) {
        branch->sources.items[0] = cw_source(cw_source(branch, 0), 0);
        cw_block *first = targets[0];
        targets[0] = targets[1];
        targets[1] = first;
    }
    const cw_value *condition = cw_source(branch, 0);
    if (!cw_is_constant(condition)) {
        return false;
    }
    cw_remove_edge(block, targets[condition->attributes.immediate]);
    branch->op = CW_OP_JUMP;
    branch->sources.count = 0;
    return true;
}

/* A thread's own memory gains nothing from a wide access, and single values are easier to track. */
static void split_private_access(cw_simplifier *self, cw_instruction *access)
{
    cw_space space = access->attributes.space;
    uint32_t count = cw_access_components(access);
    cw_type type = cw_access_type(access);
    cw_value *parts[CW_MAX_COMPONENTS];
    for (uint32_t i = 0; i < count; i++) {
        cw_value *offset = cw_constant(&self->builder, CW_I32, (uint64_t)i * cw_type_size(type));
        cw_value *address =
            cw_simplify_value(self, cw_binary(&self->builder, CW_OP_ADD, cw_source(access, 0),
                                              cw_simplify_value(self, offset)));
        if (access->op == CW_OP_STORE) {
            cw_store(&self->builder, space, address, cw_source(access, 1 + i));
        } else {
            parts[i] = cw_load(&self->builder, space, type, address);
        }
    }
    if (access->op == CW_OP_LOAD) {
        /* The walk is about to visit the components, so they stay, for dead code removal. */
        for (cw_value *part = access->next; part->op == CW_OP_COMPONENT; part = part->next) {
            part->replacement = parts[part->attributes.immediate];
        }
    } else {
        cw_remove(access);
    }
}

static void simplify_access(cw_simplifier *self, cw_instruction *access)
{
    cw_narrow_access_space(self, access);
    cw_space space = access->attributes.space;
    if (space != CW_SPACE_LOCAL && space != CW_SPACE_PARAMETER) {
        return;
    }
    access->attributes.order = CW_ORDER_WEAK;
    if (cw_access_components(access) > 1) {
        split_private_access(self, access);
    } else if (is_repeatable(access)) {
        cw_simplify_value(self, access);
    }
}

/* Returns whether another walk may find more. */
static bool simplify_block(cw_simplifier *self, cw_block *block)
{
    bool again = false;
    CW_EACH_INSTRUCTION (instruction, block) {
        cw_resolve_sources(instruction);
        self->builder = cw_builder_before(instruction);
        if (instruction->op == CW_OP_PHI) {
            cw_value *only = only_source(self, instruction);
            if (only) {
                cw_replace(instruction, only);
                again = true;
            } else {
                cw_record_bound(&self->bounds, instruction);
            }
        } else if (instruction->op == CW_OP_BRANCH) {
            again |= simplify_branch(instruction);
        } else if (cw_is_access(instruction)) {
            simplify_access(self, instruction);
        } else if (is_repeatable(instruction)) {
            cw_simplify_value(self, instruction);
        }
    }
    return again;
}

void cw_simplify(cw_function *function, const cw_special_limits *limits)
{
    enum { MAX_WALKS = 4 };
    bool again = true;
    for (int walk = 0; again && walk < MAX_WALKS; walk++) {
        cw_arena *scratch = cw_arena_child(function->program->arena);
        cw_simplifier self = {
            .tree = cw_find_dominators(scratch, function),
            .bounds = {.arena = scratch, .limits = limits},
            .values = {.arena = scratch},
        };
        again = false;
        CW_EACH (block, self.tree.preorder) {
            again |= simplify_block(&self, *block);
        }
        cw_arena_destroy(scratch);
        cw_sort_blocks(function);
        cw_apply_replacements(function);
        cw_remove_dead_code(function);
    }
    cw_merge_blocks(function);
}

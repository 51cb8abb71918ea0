/*
 * Compilers turn `base[index]` in a loop into a pointer that steps. If the first pointer came from
 * a 32-bit index that may wrap, it is varying, and the phi hides where it came from. Writing the
 * phi as `root + steps` puts the root's expression back in reach of the access, and makes the phi a
 * scalar.
 */
#include "targets/simd/prepare.h"

typedef struct {
    const cw_loop_forest *forest;
    const cw_divergence *divergence;
    cw_dominators tree;
    cw_value *
        *roots; /* by value id: what the value is a uniform amount above; NULL if not yet known */
    cw_value **steps; /* by value id: that amount */
} splitter;

static bool is_uniform(const splitter *self, const cw_value *value)
{
    return cw_shape_is_uniform(&self->divergence->shapes[value->id]);
}

static bool is_candidate(const splitter *self, const cw_value *value)
{
    return value->type == CW_I64 && cw_shape_is_varying(&self->divergence->shapes[value->id]);
}

/* Which source of a sum is not uniform, if the other is. */
static int moving_side(const splitter *self, const cw_value *value)
{
    if (value->op != CW_OP_ADD) {
        return -1;
    }
    return is_uniform(self, cw_source(value, 1))   ? 0
           : is_uniform(self, cw_source(value, 0)) ? 1
                                                   : -1;
}

static bool is_available(const splitter *self, const cw_value *root, const cw_block *block)
{
    const cw_loop *loop = self->forest->innermost[root->block->id];
    return root->block != block && cw_dominates(&self->tree, root->block, block) &&
           (!loop || cw_loop_contains(loop, block));
}

static cw_value *root_of_phi(const splitter *self, cw_value *phi)
{
    if (self->roots[phi->id] == phi || self->divergence->blocks[phi->block->id].mixes) {
        return phi;
    }
    cw_value *common = NULL;
    CW_EACH (source, phi->sources) {
        cw_value *root = self->roots[(*source)->id];
        if ((*source)->op == CW_OP_UNDEFINED || !root) {
            continue;
        }
        if ((common && root != common) || !is_available(self, root, phi->block)) {
            return phi;
        }
        common = root;
    }
    return common ? common : phi;
}

static bool update_roots(splitter *self, const cw_block *block)
{
    bool changed = false;
    CW_EACH_INSTRUCTION (value, block) {
        cw_value *root = value;
        if (is_candidate(self, value) && value->op == CW_OP_PHI) {
            root = root_of_phi(self, value);
        } else if (is_candidate(self, value) && moving_side(self, value) >= 0) {
            root = self->roots[cw_source(value, (uint32_t)moving_side(self, value))->id];
        }
        changed |= self->roots[value->id] != root;
        self->roots[value->id] = root;
    }
    return changed;
}

static cw_value *step_of(const splitter *self, const cw_value *value, cw_instruction *user)
{
    cw_builder builder = cw_builder_before(user);
    return self->steps[value->id] ? self->steps[value->id] : cw_constant(&builder, CW_I64, 0);
}

static void build_step(splitter *self, cw_value *value)
{
    cw_builder builder = cw_builder_before(value);
    if (value->op == CW_OP_PHI) {
        self->steps[value->id] = cw_leaf(&builder, CW_OP_PHI, CW_I64, 0);
        return;
    }
    uint32_t side = (uint32_t)moving_side(self, value);
    self->steps[value->id] =
        cw_binary(&builder, CW_OP_ADD, step_of(self, cw_source(value, side), value),
                  cw_source(value, 1 - side));
}

static void replace_phi(const splitter *self, cw_value *phi)
{
    cw_value *step = self->steps[phi->id];
    for (uint32_t i = 0; i < phi->sources.count; i++) {
        cw_add_source(step,
                      step_of(self, cw_source(phi, i), phi->block->predecessors.items[i]->last));
    }
    cw_builder builder = cw_builder_before(cw_after_phis(phi->block));
    cw_replace(phi, cw_binary(&builder, CW_OP_ADD, self->roots[phi->id], step));
}

bool cw_split_address_phis(cw_function *function, const cw_loop_forest *forest,
                           const cw_divergence *divergence)
{
    cw_arena *scratch = cw_arena_child(function->program->arena);
    splitter self = {
        .forest = forest,
        .divergence = divergence,
        .tree = cw_find_dominators(scratch, function),
        .roots = CW_NEW_ARRAY(scratch, cw_value *, function->value_count),
        .steps = CW_NEW_ARRAY(scratch, cw_value *, function->value_count),
    };
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, function->blocks) {
            changed |= update_roots(&self, *block);
        }
    }
    cw_value_list phis = {0};
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            if (self.roots[value->id] != value) {
                build_step(&self, value);
                if (value->op == CW_OP_PHI) {
                    CW_PUSH(scratch, phis, value);
                }
            }
        }
    }
    CW_EACH (phi, phis) {
        replace_phi(&self, *phi);
    }
    bool found = phis.count != 0;
    cw_arena_destroy(scratch);
    cw_apply_replacements(function);
    cw_remove_dead_code(function);
    return found;
}

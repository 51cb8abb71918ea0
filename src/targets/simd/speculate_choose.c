/* Chooses the branches to speculate on, and how far each one's copy extends. */
#include "targets/simd/bit_tests.h"
#include "targets/simd/speculate.h"

enum {
    COPY_BUDGET = 2500, /* instructions */
    MAX_ROUNDS = 4,
    NO_JOIN = INT32_MAX, /* the copy runs to the end of the thread */
};

typedef struct {
    cw_arena *arena;
    const cw_function *function;
    const cw_loop_forest *forest;
    const cw_divergence *known;
    cw_divergence hoped; /* if the lanes agree at every candidate */
    bool *candidates;    /* by block id */
    /* By block id: the last block that uses a value of this one which only agreement keeps
     * structured. */
    uint32_t *fragile_until;
} chooser;

static bool is_data(const chooser *self, const cw_value *value, const bool *data)
{
    if (!cw_shape_is_varying(&self->known->shapes[value->id])) {
        return false;
    }
    bool found =
        cw_type_is_float(value->type) || (!cw_op_is(value->op, CW_PURE) && value->op != CW_OP_PHI);
    CW_EACH (source, value->sources) {
        found |= data[(*source)->id];
    }
    return found;
}

/* By value id: whether it depends on what each lane has read, and not on indexes alone. */
static const bool *find_data(const chooser *self)
{
    bool *data = CW_NEW_ARRAY(self->arena, bool, self->function->value_count);
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, self->function->blocks) {
            CW_EACH_INSTRUCTION (value, *block) {
                if (value->type != CW_VOID && !data[value->id] && is_data(self, value, data)) {
                    data[value->id] = changed = true;
                }
            }
        }
    }
    return data;
}

/* Such as `lane < 16` or `threadIdx.x == 0`, or a test of a bit, where few warps take the branch
 * whole. */
static bool always_splits(const cw_shape *shapes, const cw_value *condition)
{
    cw_bit_test test;
    if (cw_shape_is_constant(&shapes[condition->id]) ||
        cw_find_bit_test(condition, shapes, &test)) {
        return true;
    }
    return (condition->op == CW_OP_EQ || condition->op == CW_OP_NE) &&
           !cw_shape_is_varying(&shapes[cw_source(condition, 0)->id]) &&
           !cw_shape_is_varying(&shapes[cw_source(condition, 1)->id]);
}

static bool is_fragile(const chooser *self, const cw_value *value)
{
    return value->type != CW_VOID &&
           self->hoped.shapes[value->id].segment > self->known->shapes[value->id].segment;
}

static void find_fragile_values(chooser *self)
{
    self->fragile_until = CW_NEW_ARRAY(self->arena, uint32_t, self->function->blocks.count);
    CW_EACH (block, self->function->blocks) {
        CW_EACH_INSTRUCTION (user, *block) {
            CW_EACH (source, user->sources) {
                uint32_t *until = &self->fragile_until[(*source)->block->id];
                *until = is_fragile(self, *source) ? CW_MAX(*until, (*block)->id) : *until;
            }
        }
    }
}

static bool has_fragile_phi(const chooser *self, const cw_block *block)
{
    bool found = false;
    for (const cw_value *phi = block->first; phi->op == CW_OP_PHI; phi = phi->next) {
        found |= is_fragile(self, phi);
    }
    return found;
}

/* The blocks that a branch's lanes can reach before they meet again. */
typedef struct {
    bool *holds;
    uint32_t outstanding;
    uint32_t join;
} extent;

static void reach(extent *region, const cw_block *block)
{
    region->outstanding += !region->holds[block->id];
    region->holds[block->id] = true;
}

/* A copy of a loop can be entered only at its top, so the branch must be the loop's last test. */
static bool take_in_loop(extent *region, const cw_block *origin, const cw_loop *loop,
                         const cw_loop *innermost)
{
    if (loop != innermost || (origin->successors.items[0] != loop->latch &&
                              origin->successors.items[1] != loop->latch)) {
        return false;
    }
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        region->holds[id] = true;
    }
    CW_EACH (exit, loop->exits) {
        reach(region, *exit);
    }
    return true;
}

static bool has_barrier(const cw_block *block)
{
    bool found = false;
    CW_EACH_INSTRUCTION (instruction, block) {
        found |= cw_is_barrier(instruction->op);
    }
    return found;
}

/*
 * With `protects`, it goes past any meeting at which the copy would spoil the original's shapes,
 * but not on to a barrier: warps at two copies of one would no longer run in stages.
 */
static bool find_extent(const chooser *self, const cw_block *origin, bool protects, extent *region)
{
    *region = (extent){CW_NEW_ARRAY(self->arena, bool, self->function->blocks.count), 0, NO_JOIN};
    reach(region, origin->successors.items[0]);
    reach(region, origin->successors.items[1]);
    uint32_t fragile_until = 0;
    bool has_met = false;
    for (uint32_t id = origin->id + 1; region->outstanding; id++) {
        const cw_block *block = self->function->blocks.items[id];
        if (!region->holds[id]) {
            continue;
        }
        bool in_inner_loop =
            self->forest->innermost[id] && !cw_loop_contains(self->forest->innermost[id], origin);
        if (--region->outstanding == 0 && !in_inner_loop &&
            (!protects || (fragile_until < id && !has_fragile_phi(self, block)))) {
            region->holds[id] = false;
            region->join = id;
            break;
        }
        has_met |= region->outstanding == 0 && !in_inner_loop;
        if (has_met && has_barrier(block)) {
            return false;
        }
        fragile_until = CW_MAX(fragile_until, self->fragile_until[id]);
        CW_EACH (successor, block->successors) {
            if ((*successor)->id > id) {
                reach(region, *successor);
            } else if ((*successor)->id <= origin->id &&
                       !take_in_loop(region, origin, self->forest->innermost[id],
                                     self->forest->innermost[origin->id])) {
                return false;
            }
        }
    }
    return true;
}

/* The instructions that it would add to the region, or -1 if masks cost it nothing. */
static int64_t added_size(const chooser *self, const extent *added, const bool *present)
{
    int64_t size = 0;
    bool gains = false;
    CW_EACH (block, self->function->blocks) {
        for (const cw_instruction *instruction = added->holds[(*block)->id] ? (*block)->first
                                                                            : NULL;
             instruction; instruction = instruction->next) {
            size += !present || !present[(*block)->id];
            gains |= cw_is_access(instruction) ||
                     cw_has_effect(instruction) != cw_op_is(instruction->op, CW_TERMINATOR) ||
                     is_fragile(self, instruction);
        }
    }
    return gains ? size : -1;
}

typedef struct {
    cw_region_list regions;
    CW_ARRAY(uint32_t) joins; /* of each */
    int64_t budget;
} selection;

/* Branches with the same join share a copy. */
static bool add_branch(const chooser *self, selection *chosen, cw_block *origin)
{
    extent found;
    if (!find_extent(self, origin, true, &found) && !find_extent(self, origin, false, &found)) {
        return false;
    }
    uint32_t index = 0;
    while (index < chosen->joins.count && chosen->joins.items[index] != found.join) {
        index++;
    }
    int64_t size = added_size(
        self, &found, index < chosen->joins.count ? chosen->regions.items[index].holds : NULL);
    if (size < 0 || size > chosen->budget) {
        return false;
    }
    chosen->budget -= size;
    if (index == chosen->joins.count) {
        CW_PUSH(self->arena, chosen->joins, found.join);
        CW_PUSH(self->arena, chosen->regions, (cw_region){.holds = found.holds});
    }
    cw_region *region = &chosen->regions.items[index];
    for (uint32_t id = 0; id < self->function->blocks.count; id++) {
        region->holds[id] |= found.holds[id];
    }
    CW_PUSH(self->arena, region->branches, origin);
    return true;
}

/* Returns whether it had to drop a candidate, which may have been others' reason to hope. */
static bool select_regions(chooser *self, selection *chosen)
{
    bool dropped = false;
    *chosen = (selection){.budget = COPY_BUDGET};
    find_fragile_values(self);
    CW_EACH (block, self->function->blocks) {
        uint32_t id = (*block)->id;
        if (!self->candidates[id]) {
            continue;
        }
        const cw_value *condition = cw_source((*block)->last, 0);
        if (!cw_asks_for_agreement(*block) &&
            cw_shape_is_uniform(&self->hoped.shapes[condition->id])) {
            continue;
        }
        if (self->hoped.blocks[id].partial || always_splits(self->hoped.shapes, condition) ||
            !add_branch(self, chosen, *block)) {
            self->candidates[id] = false;
            dropped = true;
        }
    }
    return dropped;
}

cw_region_list cw_choose_regions(const cw_divergence_request *request, const cw_divergence *known)
{
    enum { MAX_CANDIDATES = 256 };
    chooser self = {
        .arena = request->arena,
        .function = request->function,
        .forest = request->forest,
        .known = known,
        .candidates = CW_NEW_ARRAY(request->arena, bool, request->function->blocks.count),
    };
    const bool *data = find_data(&self);
    uint32_t count = 0;
    CW_EACH (block, self.function->blocks) {
        bool may_agree =
            known->blocks[(*block)->id].diverges && !data[cw_source((*block)->last, 0)->id];
        if ((may_agree || cw_asks_for_agreement(*block)) && count < MAX_CANDIDATES) {
            self.candidates[(*block)->id] = true;
            count++;
        }
    }
    cw_divergence_request hopeful = *request;
    hopeful.agreeing = self.candidates;
    selection chosen = {0};
    for (int round = 0; count && round < MAX_ROUNDS; round++) {
        self.hoped = cw_find_divergence(&hopeful);
        if (!select_regions(&self, &chosen)) {
            break;
        }
    }
    return chosen.regions;
}

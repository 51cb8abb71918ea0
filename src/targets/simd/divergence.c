/*
 * Shapes start optimistic and only widen, in sweeps over the blocks until nothing changes. Each
 * branch that turns out to diverge is followed forwards once, with a label for each side, to find
 * the blocks where different labels meet.
 */
#include "targets/simd/divergence.h"

typedef struct {
    const cw_function *function;
    const cw_loop_forest *forest;
    cw_divergence result;

    unsigned width;
    const bool *agreeing;
    bool across_warps;
    bool *loop_diverges; /* by header id */
    /* By block id: the block, plus one, that the lanes due here last parted or met in. */
    uint32_t *labels;
    uint32_t outstanding; /* blocks with a label */
} analysis;

static void send(analysis *self, const cw_block *target, uint32_t label)
{
    uint32_t *present = &self->labels[target->id];
    if (!*present) {
        *present = label;
        self->outstanding++;
    } else if (*present != label) {
        *present = target->id + 1;
        self->result.blocks[target->id].mixes = true;
    }
}

/* Some lanes go round again while others have left, so each exit is like a side of a branch. */
static void diverge_loop(analysis *self, const cw_loop *loop)
{
    self->loop_diverges[loop->header->id] = true;
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        self->result.blocks[id].partial = true;
    }
    CW_EACH (exit, loop->exits) {
        self->result.blocks[(*exit)->id].mixes = true;
        send(self, *exit, (*exit)->id + 1);
    }
}

static void follow_branch(analysis *self, const cw_block *origin)
{
    self->result.blocks[origin->id].diverges = true;
    CW_EACH (successor, origin->successors) {
        send(self, *successor, (*successor)->id + 1);
    }
    /* Lanes that trap end the launch, but those that return leave the others to go on without them.
     */
    bool some_returned = false;
    for (uint32_t id = origin->id + 1; self->outstanding; id++) {
        uint32_t label = self->labels[id];
        if (!label) {
            continue;
        }
        self->labels[id] = 0;
        if (--self->outstanding == 0 && !some_returned) {
            break;
        }
        self->result.blocks[id].partial = true;
        some_returned |= self->function->blocks.items[id]->last->op == CW_OP_RETURN;
        CW_EACH (successor, self->function->blocks.items[id]->successors) {
            if ((*successor)->id > id) {
                send(self, *successor, label);
            } else if ((*successor)->id <= origin->id && !self->loop_diverges[(*successor)->id]) {
                diverge_loop(self, self->forest->innermost[id]);
            }
        }
    }
}

bool cw_asks_for_agreement(const cw_block *block)
{
    const cw_value *condition =
        block->last->op == CW_OP_BRANCH ? cw_source(block->last, 0) : block->last;
    while (condition->op == CW_OP_AND || condition->op == CW_OP_OR) {
        condition = cw_source(condition, 1);
    }
    return condition->op == CW_OP_ALL_COMPARE;
}

/* Whether the block is the fallback of a guess that is taken to hold. */
static bool is_ruled_out(const analysis *self, const cw_block *block)
{
    const cw_block *guess =
        self->agreeing && block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    return guess && self->agreeing[guess->id] && cw_asks_for_agreement(guess) &&
           guess->successors.items[1] == block;
}

static bool update_phi(analysis *self, const cw_value *phi)
{
    cw_shape *shapes = self->result.shapes;
    bool mixed = self->result.blocks[phi->block->id].mixes;
    bool changed = false;
    for (uint32_t i = 0; i < phi->sources.count; i++) {
        const cw_value *source = cw_source(phi, i);
        if (source->op != CW_OP_UNDEFINED &&
            !is_ruled_out(self, phi->block->predecessors.items[i])) {
            changed |= cw_shape_merge(&shapes[phi->id], &shapes[source->id], phi->type, mixed);
        }
    }
    /* Nothing but undefined values so far. Those read as zero, and later code needs some shape. */
    for (uint32_t i = 0; i < phi->sources.count && !shapes[phi->id].segment; i++) {
        changed |=
            cw_shape_merge(&shapes[phi->id], &shapes[cw_source(phi, i)->id], phi->type, mixed);
    }
    return changed;
}

/* Warps run one after another, so they may see different contents at one address. */
static bool differs_between_warps(const cw_value *value, const cw_shape *shapes)
{
    switch (value->op) {
    case CW_OP_SPECIAL: return value->attributes.immediate == CW_SPECIAL_WARP;
    case CW_OP_LOAD:
        return value->attributes.space != CW_SPACE_PARAMETER &&
               value->attributes.space != CW_SPACE_CONSTANT;
    case CW_OP_ALL_COMPARE:
        return !cw_shape_is_uniform(&shapes[cw_source(value, 0)->id]) ||
               !cw_shape_is_uniform(&shapes[cw_source(value, 1)->id]);
    case CW_OP_COMPONENT: return false;
    default: return !cw_op_is(value->op, CW_PURE);
    }
}

static bool update_block(analysis *self, const cw_block *block)
{
    cw_shape *shapes = self->result.shapes;
    bool changed = false;
    CW_EACH_INSTRUCTION (instruction, block) {
        if (instruction->op == CW_OP_PHI) {
            changed |= update_phi(self, instruction);
        } else if (instruction->type != CW_VOID) {
            cw_record_bound(&self->result.bounds, instruction);
            shapes[instruction->id] =
                self->across_warps && differs_between_warps(instruction, shapes)
                    ? cw_varying_shape(instruction->type, self->width)
                    : cw_shape_of_value(instruction, shapes, &self->result.bounds, self->width);
        }
    }
    if (block->last->op == CW_OP_BRANCH && !self->result.blocks[block->id].diverges &&
        !(self->agreeing && self->agreeing[block->id]) &&
        !cw_shape_is_uniform(&shapes[cw_source(block->last, 0)->id])) {
        follow_branch(self, block);
        changed = true;
    }
    return changed;
}

cw_divergence cw_find_divergence(const cw_divergence_request *request)
{
    cw_arena *arena = request->arena;
    const cw_function *function = request->function;
    analysis self = {
        .function = function,
        .forest = request->forest,
        .agreeing = request->agreeing,
        .across_warps = request->across_warps,
        .result.shapes = CW_NEW_ARRAY(arena, cw_shape, function->value_count),
        .result.blocks = CW_NEW_ARRAY(arena, cw_block_divergence, function->blocks.count),
        .result.bounds = {.arena = arena, .limits = request->limits},
        .width = request->width,
        .loop_diverges = CW_NEW_ARRAY(arena, bool, function->blocks.count),
        .labels = CW_NEW_ARRAY(arena, uint32_t, function->blocks.count),
    };
    for (bool changed = true; changed;) {
        changed = false;
        CW_EACH (block, function->blocks) {
            changed |= update_block(&self, *block);
        }
    }
    return self.result;
}

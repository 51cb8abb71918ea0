/*
 * Where all of a block's warps provably meet at the same barriers, the code from one barrier to the
 * next is a plain loop over the groups. It needs no record of where each group is, and what the
 * whole block has in common stays in registers.
 */
#include "targets/simd/plan.h"

enum {
    /* Stages overlap, so their code may be this many times the kernel's, plus a little. */
    MOST_GROWTH = 3,
    FREE_GROWTH = 400,
    /* Instructions, over all the copies: for one stage, and for the kernel. */
    UNROLLED_STAGE = 400,
    UNROLLED_KERNEL = 2500,
    DEEPEST_TEST = 7,
};

typedef struct {
    cw_plan *plan;
    const cw_divergence *across;
    uint32_t *visited_by; /* by block id: the number of a walk */
    uint32_t walk;
    CW_ARRAY(const cw_instruction *) work;
} finder;

static bool is_boundary(const cw_plan *plan, const cw_instruction *instruction)
{
    return cw_is_plain_barrier(plan, instruction) && plan->blocks[instruction->block->id].whole;
}

/* After a barrier that only some warps come to, the warps may be out of step for good. */
static bool stays_in_step(const finder *self)
{
    bool has_boundary = false;
    CW_EACH (block, self->plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (cw_is_barrier(instruction->op) && self->across->blocks[(*block)->id].partial) {
                return false;
            }
            has_boundary |= is_boundary(self->plan, instruction);
        }
    }
    return has_boundary;
}

/* Whether it follows from the thread's place in the block, and from what loops count. */
static bool depends_only_on_thread(const finder *self, const cw_value *value, unsigned depth)
{
    if (value->op == CW_OP_SPECIAL) {
        return value->attributes.immediate == CW_SPECIAL_WARP ||
               value->attributes.immediate == CW_SPECIAL_LANE;
    }
    if (value->op == CW_OP_PHI) {
        return cw_shape_is_uniform(&self->across->shapes[value->id]);
    }
    bool only =
        depth < DEEPEST_TEST && (cw_op_is(value->op, CW_PURE) || value->op == CW_OP_ALL_COMPARE);
    CW_EACH (source, value->sources) {
        only = only && depends_only_on_thread(self, *source, depth + 1);
    }
    return only;
}

/* Measures the code up to the next boundaries. Returns false if a group may wait on the way. */
static bool walk_stage(finder *self, const cw_instruction *first, cw_stage *stage)
{
    cw_plan *plan = self->plan;
    self->walk++;
    self->work.count = 0;
    CW_PUSH(plan->arena, self->work, first);
    while (self->work.count) {
        const cw_instruction *at = CW_POP(self->work);
        const cw_block *block = at->block;
        for (; at && !cw_may_wait(plan, at); at = at->next) {
            stage->size += at->op != CW_OP_PHI && at->sources.count;
            if (at->op == CW_OP_BRANCH && self->across->blocks[block->id].diverges &&
                !plan->is_rare[block->id]) {
                stage->foldable_branches +=
                    depends_only_on_thread(self, cw_source(at, 0), 0) ? 1 : -1;
            }
        }
        if (at && !is_boundary(plan, at)) {
            return false;
        }
        if (at) {
            CW_PUSH(plan->arena, stage->ends, at);
        }
        for (uint32_t i = 0; !at && i < block->successors.count; i++) {
            const cw_block *next = block->successors.items[i];
            if (self->visited_by[next->id] != self->walk) {
                self->visited_by[next->id] = self->walk;
                CW_PUSH(plan->arena, self->work, next->first);
            }
        }
    }
    return true;
}

static void try_stage(finder *self, const cw_instruction *barrier)
{
    cw_stage stage = {.barrier = barrier};
    if (walk_stage(self, barrier ? barrier->next : cw_entry_of(self->plan->function)->first,
                   &stage)) {
        CW_PUSH(self->plan->arena, self->plan->stages, stage);
        if (barrier) {
            self->plan->starts_stage[barrier->id] = true;
        }
    }
}

/* Returns whether they fit the budget. */
static bool find_stages(finder *self)
{
    cw_plan *plan = self->plan;
    uint64_t budget = (uint64_t)MOST_GROWTH * plan->function->value_count + FREE_GROWTH;
    uint64_t size = 0;
    uint32_t counted = 0;
    try_stage(self, NULL);
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_boundary(plan, instruction)) {
                try_stage(self, instruction);
            }
            for (; counted < plan->stages.count; counted++) {
                size += plan->stages.items[counted].size;
            }
            if (size > budget) {
                return false;
            }
        }
    }
    return true;
}

/* With the warp's number a constant, tests such as `threadIdx.x < 64` fold away. */
static void choose_unrolled(cw_plan *plan)
{
    uint32_t groups = (cw_thread_count(plan->options) - 1) / plan->layout.width + 1;
    uint32_t budget = UNROLLED_KERNEL;
    CW_EACH (stage, plan->stages) {
        stage->is_unrolled =
            stage->foldable_branches > 0 && stage->size * groups <= CW_MIN(budget, UNROLLED_STAGE);
        budget -= stage->is_unrolled ? stage->size * groups : 0;
    }
}

void cw_plan_stages(cw_plan *plan, const cw_divergence_request *request)
{
    if (!cw_find_instructions(plan->arena, plan->function, CW_OP_BARRIER).count) {
        return;
    }
    cw_divergence_request whole_block = *request;
    whole_block.width = CW_WARP_SIZE;
    whole_block.across_warps = true;
    cw_divergence across = cw_find_divergence(&whole_block);
    finder self = {
        .plan = plan,
        .across = &across,
        .visited_by = CW_NEW_ARRAY(plan->arena, uint32_t, plan->function->blocks.count),
    };
    plan->starts_stage = CW_NEW_ARRAY(plan->arena, bool, plan->function->value_count);
    if (!stays_in_step(&self) || !find_stages(&self)) {
        plan->stages.count = 0;
        return;
    }
    plan->block_shapes = across.shapes;
    if (plan->options->openness == CW_BLOCK_FIXED) {
        choose_unrolled(plan);
    }
}

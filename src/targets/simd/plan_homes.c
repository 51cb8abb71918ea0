/* Finds the values that the code needs, and those that are live across a wait. */
#include "targets/simd/bit_tests.h"
#include "targets/simd/plan.h"

enum {
    TOO_COSTLY = 10,  /* instructions to make a value again */
    MOST_COMMON = 24, /* values; each stage copies them all */
};

typedef struct {
    cw_plan *plan;
    uint32_t *phases;      /* by value id: waits before the instruction, in its block */
    uint32_t *block_waits; /* by block id */

    uint8_t *costs;        /* by value id: to make it again */
    uint32_t *visited_for; /* by block id: a value's id, plus one */
    CW_ARRAY(const cw_value *) work;
    cw_block_list path;
    uint32_t wait_count;
} finder;

static bool is_given(const cw_plan *plan, const cw_value *value)
{
    if (value->op == CW_OP_LOAD) {
        return value->attributes.space == CW_SPACE_PARAMETER && cw_is_constant(cw_source(value, 0));
    }
    return value->op == CW_OP_SPECIAL || value->op == CW_OP_VARIABLE ||
           cw_shape_is_constant(cw_shape_of(plan, value));
}

/* Whether it takes one scalar instruction for each segment. */
static bool is_cheap(const cw_plan *plan, const cw_value *value)
{
    cw_op op = value->op;
    return !cw_shape_is_varying(cw_shape_of(plan, value)) &&
           (op == CW_OP_ADD || op == CW_OP_SUB || op == CW_OP_MUL ||
            (op >= CW_OP_AND && op <= CW_OP_SHR_U) || (op >= CW_OP_EQ && op <= CW_OP_LE_U) ||
            (op >= CW_OP_EXTEND_S && op <= CW_OP_TRUNCATE));
}

/* Indexes that follow from the thread's own are better made again than saved across a wait. */
static uint8_t cost_to_remake(const finder *self, const cw_value *value)
{
    if (value->type == CW_VOID) {
        return TOO_COSTLY;
    }
    if (is_given(self->plan, value)) {
        return 0;
    }
    if (!self->plan->layout.group_size || !is_cheap(self->plan, value)) {
        return TOO_COSTLY;
    }
    unsigned cost = 1;
    CW_EACH (source, value->sources) {
        cost += self->costs[(*source)->id];
    }
    return (uint8_t)CW_MIN(cost, TOO_COSTLY);
}

static void need(finder *self, const cw_value *value)
{
    cw_home *home = &self->plan->values[value->id].home;
    if (*home != CW_HOME_UNUSED) {
        return;
    }
    *home = self->costs[value->id] < TOO_COSTLY ? CW_HOME_NONE : CW_HOME_BLOCK;
    if (self->costs[value->id]) {
        CW_PUSH(self->plan->arena, self->work, value);
    }
}

static void add_use(finder *self, const cw_value *value, const cw_instruction *user)
{
    need(self, value);
    CW_PUSH(self->plan->arena, self->plan->values[value->id].users, user);
}

static void add_uses_by(finder *self, const cw_instruction *user)
{
    cw_bit_test test;
    if (cw_find_bit_test(user, self->plan->divergence.shapes, &test)) {
        add_use(self, test.counter, user);
        add_use(self, test.bits, user);
        return;
    }
    const cw_access_plan *access = self->plan->values[user->id].access;
    for (uint32_t i = 0; access && !access->maker && i < access->term_count; i++) {
        add_use(self, access->terms[i].value, user);
        if (access->terms[i].flip) {
            add_use(self, access->terms[i].flip, user);
        }
    }

    for (uint32_t i = access ? 1 : 0; i < user->sources.count; i++) {
        add_use(self, cw_source(user, i),
                user->op == CW_OP_PHI ? user->block->predecessors.items[i]->last : user);
    }
}

/* Walks back from the use to the definition, and looks for a wait on the way. */
static bool crosses_wait(finder *self, const cw_value *value, const cw_instruction *at)
{
    uint32_t defined = self->phases[value->id] + cw_may_wait(self->plan, value);
    if (at->block == value->block || self->phases[at->id] > 0) {
        return at->block != value->block || self->phases[at->id] > defined;
    }
    self->path.count = 0;
    for (const cw_block *block = at->block;; block = CW_POP(self->path)) {
        CW_EACH (predecessor, block->predecessors) {
            uint32_t id = (*predecessor)->id;
            if (self->block_waits[id] > (*predecessor == value->block ? defined : 0)) {
                return true;
            }
            if (*predecessor != value->block && self->visited_for[id] != value->id + 1) {
                self->visited_for[id] = value->id + 1;
                CW_PUSH(self->plan->arena, self->path, *predecessor);
            }
        }
        if (!self->path.count) {
            return false;
        }
    }
}

static bool is_common(const cw_plan *plan, const cw_value *value)
{
    return plan->block_shapes && cw_shape_is_uniform(&plan->block_shapes[value->id]) &&
           cw_shape_of(plan, value)->segment == plan->layout.width &&
           plan->common_values.count < MOST_COMMON;
}

static void choose_home(finder *self, const cw_value *value)
{
    cw_plan *plan = self->plan;
    cw_home *home = &plan->values[value->id].home;
    CW_EACH (at, self->plan->values[value->id].users) {
        if (plan->layout.group_size && crosses_wait(self, value, *at)) {
            *home = is_common(plan, value) ? CW_HOME_COMMON : CW_HOME_GROUP;
            break;
        }
        *home = (*at)->block != value->block ? CW_HOME_REGISTER : *home;
    }
    if (*home == CW_HOME_COMMON) {
        CW_PUSH(plan->arena, plan->common_values, value);
    }
}

static void count_waits(finder *self, const cw_block *block)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        self->phases[instruction->id] = self->block_waits[block->id];
        if (cw_may_wait(self->plan, instruction)) {
            self->block_waits[block->id]++;
            self->wait_count++;

            self->plan->layout.group_size = sizeof(cw_simd_group);
            self->plan->layout.may_spin |= instruction->op == CW_OP_PAUSE &&
                                           instruction->attributes.immediate == CW_PAUSE_WAIT;
        }
    }
}

void cw_plan_homes(cw_plan *plan)
{
    const cw_function *function = plan->function;
    finder self = {
        .plan = plan,
        .phases = CW_NEW_ARRAY(plan->arena, uint32_t, function->value_count),
        .block_waits = CW_NEW_ARRAY(plan->arena, uint32_t, function->blocks.count),

        .costs = CW_NEW_ARRAY(plan->arena, uint8_t, function->value_count),
        .visited_for = CW_NEW_ARRAY(plan->arena, uint32_t, function->blocks.count),
    };
    CW_EACH (block, function->blocks) {
        count_waits(&self, *block);
    }
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            self.costs[instruction->id] = cost_to_remake(&self, instruction);
            const cw_access_plan *access = plan->values[instruction->id].access;
            if (cw_has_effect(instruction) || (access && access->members[0])) {
                need(&self, instruction);
            }
        }
    }
    plan->layout.has_passes = plan->layout.group_size && plan->stages.count <= self.wait_count;
    while (self.work.count) {
        add_uses_by(&self, CW_POP(self.work));
    }
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {

            if (plan->values[value->id].home == CW_HOME_BLOCK) {
                choose_home(&self, value);
            }
        }
    }
}

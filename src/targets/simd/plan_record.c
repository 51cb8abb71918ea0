/*
 * Lays out the record in which a group keeps its values while it waits. A block's records should
 * fit the first level of cache, so values share a place when their lives do not overlap. Blocks run
 * in the order of their ids, which makes a life one interval.
 */
#include <assert.h>

#include "targets/simd/plan.h"

/* Bounds the search for a free place, and so keeps the whole linear. */
enum { RECENT_PLACES = 64 };

typedef struct {
    uint32_t offset;
    uint32_t size;
    uint32_t busy_until; /* a position */
} place;

typedef struct {
    cw_plan *plan;
    uint32_t *positions;     /* by value id */
    const cw_value **phis;   /* by value id: one that it comes round a loop to */
    uint32_t *place_numbers; /* by value id, plus one */
    CW_ARRAY(place) places;
} allocator;

static uint32_t reserve(cw_plan *plan, uint32_t size)
{
    uint32_t offset =
        (uint32_t)cw_align_up(plan->layout.group_size, CW_MIN(size, alignof(cw_simd_group)));
    plan->layout.group_size = offset + size;
    return offset;
}

static uint32_t size_of(const cw_plan *plan, const cw_value *value)
{
    const cw_shape *shape = cw_shape_of(plan, value);
    if (value->type == CW_I1 && cw_shape_is_varying(shape)) {
        return sizeof(uint32_t);
    }
    return cw_type_size(value->type) * (plan->layout.width / shape->segment);
}

static void number_instructions(allocator *self, const cw_block *block, uint32_t *count)
{
    CW_EACH_INSTRUCTION (instruction, block) {
        self->positions[instruction->id] = ++*count;
        for (uint32_t i = 0; instruction->op == CW_OP_PHI && i < instruction->sources.count; i++) {
            if (block->predecessors.items[i]->id > block->id) {
                self->phis[cw_source(instruction, i)->id] = instruction;
            }
        }
    }
}

/* Where the instruction's code is, which for part of a merged access is not where it stands. */
static uint32_t position_of(const allocator *self, const cw_instruction *instruction)
{
    const cw_access_plan *access = self->plan->values[instruction->id].access;
    return self->positions[(access && access->maker ? access->maker : instruction)->id];
}

/* A use in a loop that the value comes from outside of is a use in every turn. */
static uint32_t end_of_life(const allocator *self, const cw_value *value)
{
    uint32_t end = 0;
    CW_EACH (user, self->plan->values[value->id].users) {
        const cw_instruction *last = *user;
        for (const cw_loop *loop = self->plan->forest.innermost[last->block->id];
             loop && !cw_loop_contains(loop, value->block); loop = loop->parent) {
            last = loop->latch->last;
        }
        end = CW_MAX(end, position_of(self, last));
    }
    return end;
}

static bool is_free_for(const allocator *self, uint32_t number, const cw_value *value)
{
    assert(number <= self->places.count);
    const place *candidate = &self->places.items[number - 1];
    return candidate->size == size_of(self->plan, value) &&
           candidate->busy_until <= position_of(self, value);
}

/* In its phi's place, a sum needs no copying from one turn to the next. */
static uint32_t find_place(allocator *self, const cw_value *value)
{
    uint32_t preferred = self->phis[value->id] ? self->place_numbers[self->phis[value->id]->id] : 0;
    if (preferred && is_free_for(self, preferred, value)) {
        return preferred;
    }
    for (uint32_t number = self->places.count;
         number && number + RECENT_PLACES > self->places.count; number--) {
        if (is_free_for(self, number, value)) {
            return number;
        }
    }
    uint32_t size = size_of(self->plan, value);
    CW_PUSH(self->plan->arena, self->places, (place){reserve(self->plan, size), size, 0});
    return self->places.count;
}

static void allocate(allocator *self, const cw_value *value)
{
    cw_value_plan *here = &self->plan->values[value->id];
    if (value->op == CW_OP_PAUSE && value->attributes.immediate == CW_PAUSE_WAIT) {
        /* Its count of turns, and the lanes that made them. */
        here->offset = reserve(self->plan, 2 * sizeof(uint32_t));
    } else if (here->home == CW_HOME_COMMON) {
        here->offset = reserve(self->plan, size_of(self->plan, value));
    } else if (here->home == CW_HOME_GROUP) {
        self->place_numbers[value->id] = find_place(self, value);
        place *chosen = &self->places.items[self->place_numbers[value->id] - 1];
        chosen->busy_until = end_of_life(self, value);
        here->offset = chosen->offset;
    }
}

void cw_plan_record(cw_plan *plan)
{
    uint32_t value_count = plan->function->value_count;
    allocator self = {
        .plan = plan,
        .positions = CW_NEW_ARRAY(plan->arena, uint32_t, value_count),
        .phis = CW_NEW_ARRAY(plan->arena, const cw_value *, value_count),
        .place_numbers = CW_NEW_ARRAY(plan->arena, uint32_t, value_count),
    };
    uint32_t count = 0;
    CW_EACH (block, plan->function->blocks) {
        number_instructions(&self, *block, &count);
    }
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            allocate(&self, value);
        }
    }
    plan->layout.group_size =
        (uint32_t)cw_align_up(plan->layout.group_size, alignof(cw_simd_group));
}

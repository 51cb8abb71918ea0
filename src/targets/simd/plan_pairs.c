/*
 * A long chain of dependent arithmetic, such as a dot product over a tile, leaves a core half idle
 * even with 32 lanes. Where a stage is straight code of that kind, two groups run it together.
 */
#include "targets/simd/plan.h"

enum {
    LATENCY = 4, /* cycles of a vector operation, of which two start in each cycle */
    SHORTEST_CHAIN = 8,
    MOST_RESULTS = 2, /* the registers would not hold more, twice over */
};

static bool is_varying(const cw_plan *plan, const cw_value *value)
{
    return cw_shape_is_varying(cw_shape_of(plan, value));
}

/* `depths` is by value id, and zero outside this stage. */
static bool waits_on_latency(const cw_plan *plan, const cw_stage *stage, uint32_t *depths)
{
    uint32_t deepest = 0;
    uint32_t operations = 0;
    uint32_t results = 0;
    const cw_instruction *at = stage->barrier->next;
    for (; !cw_has_effect(at); at = at->next) {
        if (!cw_op_is(at->op, CW_PURE) || !is_varying(plan, at)) {
            continue;
        }
        CW_EACH (source, at->sources) {
            depths[at->id] = CW_MAX(depths[at->id], depths[(*source)->id] + 1);
        }
        deepest = CW_MAX(deepest, depths[at->id]);
        operations++;
        results += plan->values[at->id].home == CW_HOME_GROUP;
    }
    for (const cw_instruction *done = stage->barrier->next; done != at; done = done->next) {
        depths[done->id] = 0;
    }
    /* Twice the cycles that the operations take to start. */
    uint32_t issue = operations * plan->layout.width / CW_SHORT_RUN;
    return cw_is_plain_barrier(plan, at) && deepest >= SHORTEST_CHAIN && results <= MOST_RESULTS &&
           3 * issue <= 4 * LATENCY * deepest;
}

void cw_plan_pairs(cw_plan *plan)
{
    if (plan->layout.width < CW_SHORT_RUN || plan->options->is_wasm ||
        cw_thread_count(plan->options) % (2 * plan->layout.width)) {
        return;
    }
    uint32_t *depths = CW_NEW_ARRAY(plan->arena, uint32_t, plan->function->value_count);
    CW_EACH (stage, plan->stages) {
        stage->is_paired = stage->barrier && waits_on_latency(plan, stage, depths);
    }
}

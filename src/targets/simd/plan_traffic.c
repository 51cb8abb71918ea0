/*
 * A GPU hides the latency of memory behind other warps, and a core must ask ahead instead. This
 * finds the loads that the next blocks will repeat further on, and the stores that can go past the
 * cache because the kernel never reads what they write.
 */
#include <stdlib.h>

#include "targets/simd/plan.h"

enum {
    LEAST_LEAD = 256, /* bytes that a prefetch runs ahead */
    MOST_PREFETCHES = 24,

};

#define UNKNOWN_STEP INT64_MIN
#define UNKNOWN_ORIGIN (UINT32_C(1) << CW_SIMD_TRACKED_POINTERS)

typedef struct {
    int64_t step; /* how much it grows from one block to the next along x */
    uint32_t
        origins; /* a bit for each 8-byte word of the parameters that it may be an offset from */
} trend;

static int64_t scaled(int64_t step, uint64_t factor)
{
    int64_t product;
    return step == UNKNOWN_STEP || __builtin_mul_overflow(step, (int64_t)factor, &product)
               ? UNKNOWN_STEP
               : product;
}

static int64_t sum(int64_t a, int64_t b)
{
    int64_t total;
    return a == UNKNOWN_STEP || b == UNKNOWN_STEP || __builtin_add_overflow(a, b, &total)
               ? UNKNOWN_STEP
               : total;
}

/* It ignores wrapping and later turns of a loop. A wrong answer costs only time. */
static int64_t step_of(const cw_value *value, const trend *trends)
{
    if (!value->sources.count) {
        return value->op == CW_OP_SPECIAL && value->attributes.immediate == CW_SPECIAL_BLOCK_X;
    }
    const cw_value *last = CW_LAST(value->sources);
    int64_t a = trends[cw_source(value, 0)->id].step;
    int64_t b = trends[last->id].step;
    uint64_t constant = last->attributes.immediate;
    switch (value->op) {
    case CW_OP_PHI:
    case CW_OP_EXTEND_S:
    case CW_OP_EXTEND_U:
    case CW_OP_TRUNCATE: return a;
    case CW_OP_OR:
    case CW_OP_ADD: return sum(a, b);
    case CW_OP_SUB: return sum(a, scaled(b, UINT64_MAX));
    default: break;
    }
    if (cw_is_constant(last) && (value->op == CW_OP_MUL || value->op == CW_OP_SHL)) {
        return scaled(a, value->op == CW_OP_MUL ? constant : UINT64_C(1) << constant % 64);
    }
    return a || b ? UNKNOWN_STEP : 0;
}

static uint32_t origins_of(const cw_value *value, const trend *trends)
{
    if (value->type != CW_I64) {
        return 0;
    }
    if (value->op == CW_OP_LOAD || value->op == CW_OP_COMPONENT) {
        return cw_pointer_bit(value) ? cw_pointer_bit(value) : UNKNOWN_ORIGIN;
    }
    uint32_t origins = 0;
    if (value->op == CW_OP_ADD || value->op == CW_OP_PHI || value->op == CW_OP_SELECT) {
        CW_EACH (source, value->sources) {
            origins |= trends[(*source)->id].origins;
        }
    }
    return origins;
}

static const trend *find_trends(const cw_plan *plan)
{
    trend *trends = CW_NEW_ARRAY(plan->arena, trend, plan->function->value_count);
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (value, *block) {
            trends[value->id] = (trend){step_of(value, trends), origins_of(value, trends)};
        }
    }
    return trends;
}

static bool is_global(const cw_instruction *instruction)
{
    return cw_is_access(instruction) && instruction->attributes.space <= CW_SPACE_GLOBAL;
}

/* The accesses to global memory that are vectors, in code that is not rare. */
static bool is_hot_run(const cw_plan *plan, const cw_instruction *instruction)
{
    return is_global(instruction) && !plan->is_rare[instruction->block->id] &&
           plan->values[instruction->id].access->kind == CW_ACCESS_RUNS &&
           !plan->values[instruction->id].access->maker;
}

/* The value that this one is a few elements away from. */
static const cw_value *without_small_addends(const cw_value *value)
{
    while (value->op == CW_OP_ADD && cw_is_constant(cw_source(value, 1)) &&
           llabs(cw_sign_extend(cw_source(value, 1)->attributes.immediate, 32)) <
               CW_CACHE_LINE / 4) {
        value = cw_source(value, 0);
    }
    return value;
}

static bool is_beside(const cw_access_plan *a, const cw_access_plan *b)
{
    bool beside = a->term_count == b->term_count &&
                  (uint64_t)a->constant - (uint64_t)b->constant + CW_CACHE_LINE < 2 * CW_CACHE_LINE;
    for (uint32_t i = 0; beside && i < a->term_count; i++) {
        beside =
            without_small_addends(a->terms[i].value) == without_small_addends(b->terms[i].value);
    }
    return beside;
}

static bool is_covered(const cw_plan *plan, const cw_value_list *chosen, const cw_value *load,
                       const trend *trends)
{
    const cw_access_plan *access = plan->values[load->id].access;
    CW_EACH (earlier, *chosen) {
        const cw_access_plan *other = plan->values[(*earlier)->id].access;
        const trend *a = &trends[cw_source(*earlier, 0)->id];
        const trend *b = &trends[cw_source(load, 0)->id];
        if (a->origins == b->origins && a->step == b->step &&
            (other->sweep || is_beside(other, access))) {
            return true;
        }
    }
    return false;
}

/*
 * Between barriers the loads come in bursts, and the processor's own prefetcher falls behind. It
 * keeps up with other kernels, and with loops.
 */
static void choose_prefetches(cw_plan *plan, const trend *trends)
{
    cw_value_list loads = cw_find_instructions(plan->arena, plan->function, CW_OP_LOAD);
    cw_value_list chosen = {0};
    CW_EACH (load, loads) {

        int64_t step = trends[cw_source(*load, 0)->id].step;
        if (chosen.count < MOST_PREFETCHES && is_hot_run(plan, *load) && step > 0 &&
            step < INT32_MAX && !plan->forest.innermost[(*load)->block->id] &&
            !is_covered(plan, &chosen, *load, trends)) {
            cw_access_plan *access = plan->values[(*load)->id].access;
            access->lead = (LEAST_LEAD + step - 1) / step * step;
            int64_t share = step / cw_thread_count(plan->options);
            if (share > cw_access_size(*load) && share <= CW_CACHE_LINE &&
                access->run == plan->layout.width) {
                access->sweep = (uint32_t)share;
            }
            CW_PUSH(plan->arena, chosen, *load);
        }
    }
}

/* Such stores are not ordered with others, so no thread may be using them to talk to another. */
static bool forbids_streaming(const cw_instruction *instruction)
{
    return instruction->op == CW_OP_FENCE || instruction->op == CW_OP_SERVICE ||
           (is_global(instruction) && instruction->attributes.order != CW_ORDER_WEAK &&
            instruction->attributes.order != CW_ORDER_RELAXED);
}

static bool fills_lines(const cw_instruction *store, const cw_access_plan *access, unsigned width)
{
    uint64_t count = (uint64_t)access->run * access->components;
    bool fills = count * cw_type_size(cw_access_type(store)) % CW_CACHE_LINE == 0;
    for (unsigned lane = 0; lane < width; lane += access->run) {
        fills &= cw_span_of_run(store, access, lane).count == count;
    }
    return fills;
}

static void choose_streams(cw_plan *plan, const trend *trends)
{
    uint32_t read = 0;
    CW_EACH (block, plan->function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (forbids_streaming(instruction)) {
                return;
            }
            if (is_global(instruction) && instruction->op != CW_OP_STORE) {
                read |= trends[cw_source(instruction, 0)->id].origins;
            }
        }
    }
    plan->layout.read_parameters = read & ~UNKNOWN_ORIGIN;
    cw_value_list stores = cw_find_instructions(plan->arena, plan->function, CW_OP_STORE);
    CW_EACH (store, stores) {
        cw_access_plan *access = plan->values[(*store)->id].access;
        uint32_t unread = trends[cw_source(*store, 0)->id].origins & ~read & ~UNKNOWN_ORIGIN;
        if (unread && is_hot_run(plan, *store) && plan->blocks[(*store)->block->id].whole &&
            fills_lines(*store, access, plan->layout.width)) {
            access->may_stream = true;
            plan->layout.streamed_parameters |= unread;
            plan->layout.streamed_size += cw_type_size(cw_access_type(*store)) * access->components;
            plan->layout.streams_in_loop |= plan->forest.innermost[(*store)->block->id] != NULL;
        }
    }
}

void cw_plan_traffic(cw_plan *plan)
{
    const trend *trends = find_trends(plan);
    if (plan->stages.count) {
        choose_prefetches(plan, trends);
    }
    choose_streams(plan, trends);
}

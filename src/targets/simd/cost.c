/*
 * Chooses the number of lanes. The costs are rough cycles for 32 threads on an AVX2 core, and a
 * block counts eight times for each loop around it.
 */
#include "targets/simd/plan.h"

/* With this many instructions or live words, 32 lanes spill and take LLVM several times as long
 * as 8. */
enum { LARGE_KERNEL = 1500, MANY_WORDS = 16 };

/* The model is seldom out by more than this factor. */
enum { MARGIN = 3 };

typedef struct {
    double vector;
    double scalar;
} cost;

static cost cost_of_access(const cw_plan *plan, const cw_instruction *access)
{
    const cw_access_plan *how = plan->values[access->id].access;
    double components = how->maker ? 0 : how->components;
    double scalar = 16 * components;
    switch (how->kind) {
    case CW_ACCESS_SCALARS: return (cost){components, scalar};
    case CW_ACCESS_RUNS:
        return (cost){(how->is_hope ? 16 : 4) * components * CW_MIN(components, 2), scalar};
    default: break;
    }
    if (access->op == CW_OP_LOAD || access->op == CW_OP_STORE) {
        bool is_fixed =
            how->term_count == 1 && !cw_shape_is_varying(cw_shape_of(plan, how->terms[0].value));
        return (cost){(is_fixed ? 32 : 60) * CW_MIN(components, 1.5), scalar};
    }
    return (cost){64, 48};
}

static cost cost_of(const cw_plan *plan, const cw_instruction *instruction)
{
    if (plan->values[instruction->id].home <= CW_HOME_NONE) {
        return (cost){0, 0};
    }
    if (cw_is_access(instruction)) {
        return cost_of_access(plan, instruction);
    }
    if (cw_may_wait(plan, instruction)) {
        return (cost){12, 320};
    }
    switch (instruction->op) {
    case CW_OP_PHI:
    case CW_OP_JUMP:
    case CW_OP_COMPONENT: return (cost){0, 0};
    case CW_OP_BRANCH:
        return plan->divergence.blocks[instruction->block->id].diverges ? (cost){12, 48}
                                                                        : (cost){1, 16};
    case CW_OP_FDIV:
    case CW_OP_FSQRT: return (cost){16, 112};
    default: break;
    }
    bool is_vector =
        instruction->type != CW_VOID && cw_shape_is_varying(cw_shape_of(plan, instruction));
    double bytes = is_vector ? CW_MAX(cw_type_size(instruction->type), 4) : 1;
    return (cost){0.4 * bytes, cw_type_is_float(instruction->type) ? 20 : 8};
}

/* Lanes that have left a loop still cost their share of each vector. */
static cost weight_of(const cw_plan *plan, const cw_block *block)
{
    cost weight = {1, 1};
    for (const cw_loop *loop = plan->forest.innermost[block->id]; loop; loop = loop->parent) {
        bool diverges =
            loop->exits.count && plan->divergence.blocks[loop->exits.items[0]->id].mixes;
        weight = (cost){weight.vector * (diverges ? 12 : 8), weight.scalar * 8};
    }
    return weight;
}

/* Whether the lanes of a warp exchange values, openly or by relying on lockstep. */
static bool is_cooperative(const cw_instruction *instruction)
{
    return cw_op_is(instruction->op, CW_WARP_WIDE) || instruction->op == CW_OP_ACTIVE_LANES ||
           instruction->op == CW_OP_SERVICE || instruction->attributes.order == CW_ORDER_VOLATILE;
}

/* The varying values that a loop carries, which want to stay in registers throughout. */
static uint32_t most_carried_words(const cw_plan *plan)
{
    uint32_t most = 0;
    CW_EACH (loop, plan->forest.loops) {
        uint32_t words = 0;
        for (const cw_value *phi = (*loop)->header->first; phi->op == CW_OP_PHI; phi = phi->next) {
            words += cw_shape_is_varying(cw_shape_of(plan, phi)) ? cw_type_size(phi->type) / 4 : 0;
        }
        most = plan->is_rare[(*loop)->header->id] ? most : CW_MAX(most, words);
    }
    return most;
}

/* V8 spills once a long run of arithmetic has four registers for each value. */
static bool has_long_arithmetic(const cw_plan *plan)
{
    enum { LONG_RUN = 48 };
    CW_EACH (block, plan->function->blocks) {
        uint32_t count = 0;
        CW_EACH_INSTRUCTION (value, *block) {
            count += cw_type_is_float(value->type) && value->sources.count > 1;
        }
        if (count > LONG_RUN && !plan->is_rare[(*block)->id]) {
            return true;
        }
    }
    return false;
}

cw_width_choice cw_choose_width(const cw_plan *plan, bool has_call_stack)
{
    cost total = {0, 0};
    uint32_t size = 0;
    CW_EACH (block, plan->function->blocks) {
        cost weight = weight_of(plan, *block);
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_cooperative(instruction)) {
                return (cw_width_choice){CW_WARP_SIZE, 0};
            }
            /* Speculation's copies seldom run. */
            if (!plan->is_rare[(*block)->id]) {
                cost each = cost_of(plan, instruction);
                total = (cost){total.vector + weight.vector * each.vector,
                               total.scalar + weight.scalar * each.scalar};
                size++;
            }
        }
    }
    /* Lanes at different depths of a recursion have nothing in common. */
    if (has_call_stack) {
        return (cw_width_choice){1, 0};
    }
    if (total.scalar < total.vector) {
        return (cw_width_choice){1, total.vector < MARGIN * total.scalar ? CW_WARP_SIZE : 0};
    }
    unsigned scalar = total.scalar < MARGIN * total.vector;
    double pressure =
        CW_MAX((double)size / LARGE_KERNEL, (double)most_carried_words(plan) / MANY_WORDS);
    /* There the scalar work for each group costs more, and nothing can be tuned later. */
    if (plan->options->is_wasm && most_carried_words(plan) < CW_MIN_SEGMENT &&
        !has_long_arithmetic(plan)) {
        return (cw_width_choice){2 * CW_MIN_SEGMENT, 0};
    }
    /* Narrower registers hold less, and have no masked accesses, which LLVM then spells out. */
    if (pressure >= 1 || !plan->options->has_avx2) {
        return (cw_width_choice){CW_MIN_SEGMENT, scalar | 2 * CW_MIN_SEGMENT};
    }
    return (cw_width_choice){CW_WARP_SIZE,
                             scalar | (pressure * 2 * MARGIN >= 1 ? 2 * CW_MIN_SEGMENT : 0)};
}

/* Programs that share memory often rely on a warp's lockstep without saying so. */
unsigned cw_quickest_width(const cw_function *kernel, bool assumes_lockstep)
{
    CW_EACH (block, kernel->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_cooperative(instruction) ||
                (assumes_lockstep && instruction->attributes.space == CW_SPACE_SHARED)) {
                return CW_WARP_SIZE;
            }
        }
    }
    return 1;
}

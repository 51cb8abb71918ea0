/*
 * Chooses the number of lanes. The costs are rough cycles for 32 threads on an AVX2 core, and a
 * block counts eight times for each loop around it.
 */
#include "targets/simd/plan.h"

#include <math.h>

/* From this many instructions on, 32 lanes spill and take LLVM several times as long as 8. */
enum { LARGE_KERNEL = 2500 };

typedef struct {
    double vector;
    double scalar;
} cost;

static cost cost_of_access(const cw_plan *plan, const cw_instruction *access)
{
    double components = cw_access_components(access);
    double scalar = 16 * components;
    switch (plan->values[access->id].access->kind) {
    case CW_ACCESS_SCALARS: return (cost){components, scalar};
    case CW_ACCESS_RUNS: return (cost){4 * components * components, scalar};
    default: break;
    }
    if (access->op == CW_OP_LOAD || access->op == CW_OP_STORE) {
        return (cost){60 * components, scalar};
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
    unsigned vector = size >= LARGE_KERNEL ? CW_MIN_SEGMENT : CW_WARP_SIZE;
    bool is_close = fabs(log2(total.vector / total.scalar)) < 1.5;
    if (total.scalar < total.vector) {
        return (cw_width_choice){1, is_close ? vector : 0};
    }
    return (cw_width_choice){vector, is_close ? 1 : 0};
}

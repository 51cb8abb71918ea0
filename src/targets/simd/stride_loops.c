/*
 * In a grid-stride or block-stride loop, one warp jumps through memory and leaves the gaps to the
 * others. A cache wants the opposite order. Making the groups take turns after each iteration
 * interchanges the loop with the loop over the warps, and is safe because no order was promised.
 */
#include "targets/simd/prepare.h"

enum {
    DEEPEST_STEP = 6,
    SMALLEST_BLOCK = 4 * CW_WARP_SIZE, /* with fewer threads the gaps are small */
};

static bool depends_on_grid_size(const cw_value *value, unsigned depth)
{
    if (value->op == CW_OP_SPECIAL) {
        return value->attributes.immediate >= CW_SPECIAL_GRID_SIZE_X &&
               value->attributes.immediate <= CW_SPECIAL_GRID_SIZE_Z;
    }
    bool found = false;
    for (uint32_t i = 0;
         depth < DEEPEST_STEP && cw_op_is(value->op, CW_PURE) && i < value->sources.count; i++) {
        found |= depends_on_grid_size(cw_source(value, i), depth + 1);
    }
    return found;
}

static cw_stride stride_of_phi(const cw_value *phi, const cw_loop *loop,
                               const cw_divergence *divergence, uint32_t threads)
{
    const cw_value *next = cw_source(phi, cw_predecessor_index(loop->header, loop->latch));
    const cw_shape *shape = &divergence->shapes[phi->id];
    if (next->op != CW_OP_ADD || cw_shape_is_varying(shape)) {
        return CW_STRIDE_NONE;
    }
    if (depends_on_grid_size(next, 0)) {
        return CW_STRIDE_GRID;
    }
    /* An index rises by one from thread to thread, and a pointer by the size of an element. */
    const cw_value *step = cw_source(next, 1);
    uint64_t block_stride = threads * (uint64_t)cw_shape_distance(shape, 0, 1);
    bool steps_by_block =
        cw_is_constant(step) && block_stride && step->attributes.immediate % block_stride == 0;
    return steps_by_block && threads >= SMALLEST_BLOCK ? CW_STRIDE_BLOCK : CW_STRIDE_NONE;
}

/* An iteration with a loop or a wait in it is long enough already, or takes turns by itself. */
static bool streams_memory(const cw_function *function, const cw_loop_forest *forest,
                           const cw_loop *loop)
{
    bool streams = false;
    for (uint32_t id = loop->header->id; id <= loop->latch->id; id++) {
        CW_EACH_INSTRUCTION (instruction, function->blocks.items[id]) {
            if (forest->innermost[id] != loop || cw_is_barrier(instruction->op) ||
                instruction->op == CW_OP_PAUSE) {
                return false;
            }
            streams |=
                cw_is_access(instruction) && instruction->attributes.space <= CW_SPACE_GLOBAL;
        }
    }
    return streams;
}

cw_stride cw_mark_stride_loops(cw_function *function, const cw_loop_forest *forest,
                               const cw_divergence *divergence, uint32_t threads)
{
    cw_stride widest = CW_STRIDE_NONE;
    CW_EACH (loop, forest->loops) {
        cw_stride stride = CW_STRIDE_NONE;
        for (const cw_value *phi = (*loop)->header->first; phi->op == CW_OP_PHI; phi = phi->next) {
            stride = CW_MAX(stride, stride_of_phi(phi, *loop, divergence, threads));
        }
        if (stride && !divergence->blocks[(*loop)->latch->id].partial &&
            streams_memory(function, forest, *loop)) {
            cw_builder builder = cw_builder_before((*loop)->latch->last);
            cw_leaf(&builder, CW_OP_PAUSE, CW_VOID, CW_PAUSE_TURN);
            widest = CW_MAX(widest, stride);
        }
    }
    return widest;
}

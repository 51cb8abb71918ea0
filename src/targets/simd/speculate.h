/*
 * The unmasked path. A bounds test or a counting loop diverges as far as analysis can tell, but in
 * nearly every warp its lanes agree. Such a branch first asks whether they do. The code beyond then
 * runs with no mask and keeps its indexes structured, and a copy of it serves the warps that
 * differ.
 */
#ifndef CW_TARGETS_SIMD_SPECULATE_H
#define CW_TARGETS_SIMD_SPECULATE_H

#include "targets/simd/divergence.h"

/* Blocks to copy, from some branches up to the block where the copy joins the original again. */
typedef struct {
    cw_block_list branches;
    bool *holds; /* by block id */
} cw_region;

typedef CW_ARRAY(cw_region) cw_region_list;

/*
 * For these two, `request` describes the function and `known` is what analysis found for it. The
 * first returns whether it added any branches, and then the analysis must be made again.
 */
bool cw_add_guesses(const cw_divergence_request *request, const cw_divergence *known);
cw_region_list cw_choose_regions(const cw_divergence_request *request, const cw_divergence *known);

/* Gives a guess's copy a place to end before the branch that follows it, such as a loop's test. */
void cw_isolate_branches(cw_function *function);

/* The result is the same whatever the regions are. It leaves the loops to be normalised again. */
void cw_copy_regions(cw_function *function, const cw_loop_forest *forest,
                     const cw_region_list *regions);

/* Gives a uniform value that is true only if the condition is as wanted in every lane. */
cw_value *cw_build_agreement(cw_builder *builder, const cw_loop_forest *forest, cw_value *condition,
                             bool wanted);

/* By block id: whether it runs only when a speculation fails. */
bool *cw_find_rare_blocks(cw_arena *arena, const cw_function *function);

/* Moves arithmetic that only rare blocks use into them. Loops must be closed, and stay so. */
void cw_sink_into_rare_blocks(cw_function *function);

static inline cw_value *cw_all_compare(cw_builder *builder, cw_op comparison, cw_value *a,
                                       cw_value *b)
{
    return cw_build(builder, CW_OP_ALL_COMPARE, CW_I1, (cw_attributes){.immediate = comparison}, 2,
                    (cw_value *[]){a, b});
}

#endif

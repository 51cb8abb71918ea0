/* The passes that only the SIMD compiler needs. */
#ifndef CW_TARGETS_SIMD_PREPARE_H
#define CW_TARGETS_SIMD_PREPARE_H

#include "targets/simd/divergence.h"
#include "targets/simd/simd.h"

/* Writes fixed block sizes as constants, and thread indexes in terms of the warp and the lane. */
void cw_specialise_for_block(cw_function *function, const cw_simd_options *options);
cw_special_limits cw_limits_for_block(const cw_simd_options *options);

/* Writes the fixed arguments as constants, and notes in the layout which could be. */
void cw_fix_arguments(cw_function *function, const cw_fixed_words *fixed, cw_simd_layout *layout);

/* Leaves a matrix on the board, from the job that makes it to those that use it. */
void cw_keep_matrices_on_board(cw_function *function);

/* The thread's number within its block. */
cw_value *cw_build_thread_number(cw_builder *builder);

/* Makes local addresses offsets into one window for the block. `size` is a thread's share. */
void cw_share_local_window(cw_function *function, uint32_t size, unsigned width);

/* Turns divergent branches around a little arithmetic into selects. Simplify if it returns true. */
bool cw_flatten_branches(cw_function *function, const cw_divergence *divergence);

/* Rewrites a varying phi of addresses that differ by uniform amounts as one of them plus a phi of
 * the amounts. */
bool cw_split_address_phis(cw_function *function, const cw_loop_forest *forest,
                           const cw_divergence *divergence);

typedef enum { CW_STRIDE_NONE, CW_STRIDE_BLOCK, CW_STRIDE_GRID } cw_stride;

/* Makes the groups take turns in loops that stride through memory. Returns the widest stride. */
cw_stride cw_mark_stride_loops(cw_function *function, const cw_loop_forest *forest,
                               const cw_divergence *divergence, uint32_t threads);

#endif

/*
 * For targets whose floats are looser than the IR's. Most code can bear that, but not the code that
 * cancels on purpose: range reductions, error terms, and rounding by a large constant.
 */
#ifndef CW_PASSES_CANCELLATION_H
#define CW_PASSES_CANCELLATION_H

#include "ir/program.h"

/* Whether the `fma` looks as though a rounded product would ruin its result. */
bool cw_needs_fusion(const cw_value *fma);

/* Whether that source is itself a sum, which algebra could merge with the user and so lose. */
bool cw_invites_reassociation(const cw_value *user, uint32_t index);

/* For a target with no fused multiply-add. Only those with a directed rounding may stay. */
void cw_unfuse(cw_function *function);

#endif

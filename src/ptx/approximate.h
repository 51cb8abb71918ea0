/*
 * The one definition of each `.approx` function. The ISA promises error bounds and special cases,
 * not bits, so these can differ from a GPU. `flush` is the instruction's `.ftz`.
 */
#ifndef CW_PTX_APPROXIMATE_H
#define CW_PTX_APPROXIMATE_H

#include "ir/builder.h"

typedef cw_value *cw_ptx_approximation(cw_builder *builder, cw_value *x, bool flush);

/* For f32. */
cw_ptx_approximation cw_ptx_approximate_ex2;
cw_ptx_approximation cw_ptx_approximate_lg2;
cw_ptx_approximation cw_ptx_approximate_sin;
cw_ptx_approximation cw_ptx_approximate_cos;
cw_ptx_approximation cw_ptx_approximate_tanh;
cw_ptx_approximation cw_ptx_approximate_sqrt;
cw_value *cw_ptx_approximate_div(cw_builder *builder, cw_value *a, cw_value *b);

/* For f32 and f64. With `flush`, the f64 forms read and write only the high word. */
cw_ptx_approximation cw_ptx_approximate_rcp;
cw_ptx_approximation cw_ptx_approximate_rsqrt;

#endif

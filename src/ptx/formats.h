/*
 * The number formats that the IR lacks: pairs, 16-bit and 8-bit floats, and tf32. They travel as
 * integers, and arithmetic on the floats is done in f32.
 */
#ifndef CW_PTX_FORMATS_H
#define CW_PTX_FORMATS_H

#include "ir/builder.h"
#include "ptx/types.h"

enum {
    CW_PTX_HALF_PAIRS = CW_PTX_F16X2 | CW_PTX_BF16X2,
    CW_PTX_FP8_PAIRS = CW_PTX_E4M3X2 | CW_PTX_E5M2X2,
    CW_PTX_INTEGER_PAIRS = CW_PTX_U16X2 | CW_PTX_S16X2,
};

/* A type that is not a pair is its own one element. An 8-bit float goes by its pair's name. */
unsigned cw_ptx_element_count(cw_ptx_type type);
cw_ptx_type cw_ptx_element_type(cw_ptx_type type);
/* Element 0 is in the low bits. */
cw_value *cw_ptx_element(cw_builder *builder, cw_ptx_type type, cw_value *value, unsigned index);
cw_value *cw_ptx_join_elements(cw_builder *builder, cw_ptx_type type, cw_value *const *elements);

/* These take one element, of any float type. An f32 or f64 needs no widening or narrowing. */
cw_value *cw_ptx_widen(cw_builder *builder, cw_ptx_type type, cw_value *element);
/* NaNs become canonical. 8-bit floats round to nearest and saturate; tf32 cannot round up or down.
 */
cw_value *cw_ptx_narrow(cw_builder *builder, cw_ptx_type type, cw_value *value,
                        cw_rounding rounding);
cw_value *cw_ptx_narrow_to_tf32_ties_away(cw_builder *builder, cw_value *value);

/* `.ftz`, for an element of f16, bf16 or f32. */
cw_value *cw_ptx_flush(cw_builder *builder, cw_ptx_type type, cw_value *element);
/* `.relu` and `.satfinite`, for an f32 that is about to be narrowed. */
cw_value *cw_ptx_relu(cw_builder *builder, cw_value *value);
cw_value *cw_ptx_clamp_to_finite(cw_builder *builder, cw_ptx_type type, cw_value *value);

/*
 * Rounding twice can go wrong, unless the first rounding takes an inexact result to its odd
 * neighbour. These give an f32 that narrows as the exact result would.
 */
cw_value *cw_ptx_convert_to_odd(cw_builder *builder, cw_op conversion, cw_value *value);
/* The three sources are widened from `type`, f16 or bf16, and the result must narrow to nearest. */
cw_value *cw_ptx_fma_to_odd(cw_builder *builder, cw_ptx_type type, cw_value *const *sources);

#endif

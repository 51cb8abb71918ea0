/* The part of cw_expand_operations() that deals with directed rounding. */
#ifndef CW_PASSES_EXPAND_ROUNDING_H
#define CW_PASSES_EXPAND_ROUNDING_H

#include "ir/builder.h"

/* Builds the instruction's result from operations that round to nearest. */
cw_value *cw_expand_rounding(cw_builder *builder, const cw_instruction *instruction);

#endif

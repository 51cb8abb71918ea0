/* Literals and constant expressions (ISA 4.5). */
#ifndef CW_PTX_CONSTANT_H
#define CW_PTX_CONSTANT_H

#include "ptx/reader.h"
#include "ptx/types.h"

typedef struct {
    cw_ptx_type type; /* s64, u64, f64, or f32 for a literal such as 0f3F800000 */
    uint64_t bits;
} cw_ptx_constant;

cw_ptx_constant cw_ptx_parse_constant(cw_ptx_reader *reader);
/* An expression whose value must be an integer. */
uint64_t cw_ptx_parse_integer(cw_ptx_reader *reader);
/* One integer literal, for where an operator that follows means something else. */
uint32_t cw_ptx_parse_count(cw_ptx_reader *reader);
/* What follows a name in `name+4` or `name-4`; 0 if there is no such thing. */
uint64_t cw_ptx_parse_offset(cw_ptx_reader *reader);

/* The constant as a value of that type. False for a float where the type cannot hold one. */
bool cw_ptx_constant_bits(cw_ptx_constant constant, cw_ptx_type type, uint64_t *bits);

#endif

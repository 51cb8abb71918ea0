#include "ir/ops.h"

#include <assert.h>

#define OP_INFO(id, name, signature, flags) [CW_OP_##id] = {name, signature, flags},
const cw_op_info cw_op_table[CW_OP_COUNT] = {CW_OPS(OP_INFO)};

cw_type cw_integer_type(unsigned bits)
{
    switch (bits) {
    case 1: return CW_I1;
    case 8: return CW_I8;
    case 16: return CW_I16;
    case 32: return CW_I32;
    default: assert(bits == 64); return CW_I64;
    }
}

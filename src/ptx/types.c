#include "ptx/types.h"

#include <string.h>

#define TYPE_ROW(id, name, bits) {name, sizeof(name) - 1, bits},
static const struct {
    const char *name;
    uint32_t length;
    unsigned bits;
} types[CW_PTX_TYPE_COUNT] = {CW_PTX_TYPES(TYPE_ROW)};

cw_ptx_type cw_ptx_type_named(const char *name, uint32_t length)
{
    for (unsigned i = 0; i < CW_PTX_TYPE_COUNT; i++) {
        if (types[i].length == length && types[i].name[0] == name[0] &&
            memcmp(types[i].name, name, length) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

const char *cw_ptx_type_name(cw_ptx_type type)
{
    return types[__builtin_ctz(type)].name;
}

unsigned cw_ptx_type_bits(cw_ptx_type type)
{
    return types[__builtin_ctz(type)].bits;
}

cw_type cw_ptx_ir_type(cw_ptx_type type)
{
    switch (type) {
    case CW_PTX_F32: return CW_F32;
    case CW_PTX_F64: return CW_F64;
    case CW_PTX_B128: return CW_I64;
    default: return cw_integer_type(cw_ptx_type_bits(type));
    }
}

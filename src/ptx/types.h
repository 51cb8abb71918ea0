/* PTX's types. Each is one bit, so a set of them is written with | and tested with &. */
#ifndef CW_PTX_TYPES_H
#define CW_PTX_TYPES_H

#include "ir/ops.h"

/* X(id, name, width in bits) */
#define CW_PTX_TYPES(X)     \
    X(PRED, "pred", 1)      \
    X(B8, "b8", 8)          \
    X(B16, "b16", 16)       \
    X(B32, "b32", 32)       \
    X(B64, "b64", 64)       \
    X(B128, "b128", 128)    \
    X(U8, "u8", 8)          \
    X(U16, "u16", 16)       \
    X(U32, "u32", 32)       \
    X(U64, "u64", 64)       \
    X(S8, "s8", 8)          \
    X(S16, "s16", 16)       \
    X(S32, "s32", 32)       \
    X(S64, "s64", 64)       \
    X(F32, "f32", 32)       \
    X(F64, "f64", 64)       \
    X(F16, "f16", 16)       \
    X(F16X2, "f16x2", 32)   \
    X(BF16, "bf16", 16)     \
    X(BF16X2, "bf16x2", 32) \
    X(TF32, "tf32", 32)     \
    X(E4M3X2, "e4m3x2", 16) \
    X(E5M2X2, "e5m2x2", 16) \
    X(U16X2, "u16x2", 32)   \
    X(S16X2, "s16x2", 32)   \
    X(F32X2, "f32x2", 64)

#define CW_PTX_TYPE_INDEX(id, name, bits) CW_PTX_INDEX_OF_##id,
enum { CW_PTX_TYPES(CW_PTX_TYPE_INDEX) CW_PTX_TYPE_COUNT };
#undef CW_PTX_TYPE_INDEX

/* One type, or a set of types. */
typedef uint32_t cw_ptx_type;

#define CW_PTX_TYPE_BIT(id, name, bits) CW_PTX_##id = 1 << CW_PTX_INDEX_OF_##id,
enum {
    CW_PTX_TYPES(CW_PTX_TYPE_BIT)

    /* The sizes that arithmetic takes: 16, 32 and 64 bits. */
    CW_PTX_BITS = CW_PTX_B16 | CW_PTX_B32 | CW_PTX_B64,
    CW_PTX_UNSIGNED = CW_PTX_U16 | CW_PTX_U32 | CW_PTX_U64,
    CW_PTX_SIGNED = CW_PTX_S16 | CW_PTX_S32 | CW_PTX_S64,
    CW_PTX_INTEGERS = CW_PTX_UNSIGNED | CW_PTX_SIGNED,
    CW_PTX_FLOATS = CW_PTX_F32 | CW_PTX_F64,
    CW_PTX_HALVES = CW_PTX_F16 | CW_PTX_F16X2 | CW_PTX_BF16 | CW_PTX_BF16X2,
    CW_PTX_BYTES = CW_PTX_B8 | CW_PTX_U8 | CW_PTX_S8,
};
#undef CW_PTX_TYPE_BIT

/* Returns 0 if no type has that name, which is given without its dot. */
cw_ptx_type cw_ptx_type_named(const char *name, uint32_t length);
const char *cw_ptx_type_name(cw_ptx_type type);
unsigned cw_ptx_type_bits(cw_ptx_type type);
/* f32 and f64 are floats in the IR. All else is an integer of its width; b128 is two i64. */
cw_type cw_ptx_ir_type(cw_ptx_type type);

static inline bool cw_ptx_is_signed(cw_ptx_type type)
{
    return (type & (CW_PTX_SIGNED | CW_PTX_S8 | CW_PTX_S16X2)) != 0;
}

#endif

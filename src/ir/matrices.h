/*
 * The matrix unit, which works on a board of slots that each warp has. A slot holds a 32-bit
 * register of each lane, and two slots hold a 64-bit one. Registers are laid out as ptx/fragments.h
 * says.
 *
 * Lanes put their registers on the board, synchronise, run `matrix`, synchronise again, and get the
 * results. A job does the whole warp's work and leaves its inputs alone, so it does no harm to run
 * it again for lanes that come apart from the others.
 */
#ifndef CW_IR_MATRICES_H
#define CW_IR_MATRICES_H

#include "ir/ops.h"

enum {
    CW_SLOT_SIZE = CW_WARP_SIZE * sizeof(uint32_t),
    /* Where lowering has the operands. A pass may move them. */
    CW_SLOT_A = 0,
    CW_SLOT_B = 16,
    CW_SLOT_C = 24,
    CW_SLOT_D = 32,
    CW_SLOT_COUNT = 192,
    CW_BOARD_SIZE = CW_SLOT_COUNT * CW_SLOT_SIZE,
};

/* X(id, bits) */
/* clang-format off */
#define CW_MATRIX_ELEMENTS(X) \
    X(F16, 16) X(BF16, 16) X(TF32, 32) X(F32, 32) X(F64, 64) X(E4M3, 8) X(E5M2, 8) \
    X(S32, 32) X(S8, 8) X(U8, 8) X(S4, 4) X(U4, 4) X(B1, 1)
/* clang-format on */

#define CW_ELEMENT_ENUM(id, bits) CW_ELEMENT_##id,
typedef enum { CW_MATRIX_ELEMENTS(CW_ELEMENT_ENUM) } cw_matrix_element;
#undef CW_ELEMENT_ENUM

static inline unsigned cw_element_bits(cw_matrix_element element)
{
#define CW_ELEMENT_BITS(id, bits) bits,
    static const uint8_t bits[] = {CW_MATRIX_ELEMENTS(CW_ELEMENT_BITS)};
#undef CW_ELEMENT_BITS
    return bits[element];
}

typedef enum {
    CW_MATRIX_MULTIPLY, /* d = a × b + c, with a fused multiply-add for each k in turn; no bits */
    CW_MATRIX_LOAD_A,   /* these three fill d, and count the stride in elements of a's kind */
    CW_MATRIX_LOAD_B,
    CW_MATRIX_LOAD_C,
    CW_MATRIX_LOAD_TILES, /* `ldmatrix`: a has each row's offset from the address */
} cw_matrix_action;

/* Sizes count tiles of 8 rows. A load has only `a_bands` and `steps`. */
typedef union {
    struct {
        uint8_t slots[4]; /* of a, b, c and d */
        unsigned action : 3;
        unsigned a_bands : 3;
        unsigned b_bands : 3;
        unsigned steps : 3; /* tiles across */
        unsigned a_element : 4;
        unsigned b_element : 4;
        unsigned c_element : 4;
        unsigned d_element : 4;
        unsigned saturates : 1;
        unsigned is_transposed : 1;
    };
    uint64_t packed;
} cw_matrix_job;

#endif

/*
 * What the code that lowers one instruction works with.
 *
 * A handler takes the modifiers that it understands, reads its sources and writes its results. A
 * modifier or operand that it leaves is an error. Errors are sticky: the first is kept, and later
 * calls return harmless values of the right type, so a handler need check nothing.
 */
#ifndef CW_PTX_LOWER_H
#define CW_PTX_LOWER_H

#include "ir/ir.h"
#include "ptx/types.h"

typedef struct cw_ptx_lowering cw_ptx_lowering;

/* An opcode may have several rows, for different types. */
typedef struct {
    const char *opcode;
    cw_ptx_type types; /* what the instruction's first type may be; 0 if the row takes none */
    void (*lower)(cw_ptx_lowering *self);
    int variant; /* for a handler that serves several rows */
} cw_ptx_row;

/* Each table ends with a zeroed row. */
extern const cw_ptx_row cw_ptx_integer_instructions[];
extern const cw_ptx_row cw_ptx_bit_instructions[];
extern const cw_ptx_row cw_ptx_float_instructions[];
extern const cw_ptx_row cw_ptx_half_instructions[];
extern const cw_ptx_row cw_ptx_compare_instructions[];
extern const cw_ptx_row cw_ptx_convert_instructions[];
extern const cw_ptx_row cw_ptx_move_instructions[];
extern const cw_ptx_row cw_ptx_memory_instructions[];
extern const cw_ptx_row cw_ptx_atomic_instructions[];
extern const cw_ptx_row cw_ptx_collective_instructions[];
extern const cw_ptx_row cw_ptx_control_instructions[];
extern const cw_ptx_row cw_ptx_async_instructions[];
extern const cw_ptx_row cw_ptx_matrix_instructions[];
extern const cw_ptx_row cw_ptx_video_instructions[];
extern const cw_ptx_row cw_ptx_texture_instructions[];
extern const cw_ptx_row cw_ptx_surface_instructions[];

/* All of those, and then NULL. */
extern const cw_ptx_row *const cw_ptx_tables[];

typedef struct {
    const char *name;
    const char *opcodes;
} cw_ptx_family;

/* The rest of the ISA, so that a misspelling can be told from a gap of ours. It ends with a zeroed
 * one. */
extern const cw_ptx_family cw_ptx_missing_families[];
/* Modifiers that we lack, on opcodes that we do implement. Most are for later architectures. */
extern const char cw_ptx_missing_modifiers[];

struct cw_ptx_lowering {
    cw_builder *builder;
    cw_ptx_type type; /* the instruction's first type, already taken */
    int variant;      /* the row's */
    /* Set by ld, st and cvt, whose registers may be wider than their types (ISA 9.4.1). */
    bool allows_wider_registers;

    /* The rest is for the functions below. */
    const struct cw_ptx_instruction *instruction;
    struct cw_ptx_function_state *function;
    uint32_t taken_modifiers;
    uint32_t used_operands;
    bool wrote_second_result;
};

/* Modifiers are named without their dot, and may come in any order. */
bool cw_ptx_take(cw_ptx_lowering *self, const char *modifier);
/* Takes the first modifier that is in a list such as "lo hi wide". Returns its index, or -1. */
int cw_ptx_take_one_of(cw_ptx_lowering *self, const char *choices);
/* The same, but fails and returns 0 if there is none. */
int cw_ptx_require_one_of(cw_ptx_lowering *self, const char *choices);
/* To nearest, if the instruction names no mode and none is required. */
cw_rounding cw_ptx_take_rounding(cw_ptx_lowering *self, bool required);
/* Takes the next type. If it is missing or not allowed, fails and returns one that is allowed. */
cw_ptx_type cw_ptx_take_type(cw_ptx_lowering *self, cw_ptx_type allowed);
/* The type that cw_ptx_take_type() would take, or 0. */
cw_ptx_type cw_ptx_next_type(const cw_ptx_lowering *self);

/* Operands count from 0, which is the destination if there is one. */
uint32_t cw_ptx_operand_count(const cw_ptx_lowering *self);
/* A register, literal, `!p` or the like, as a value of cw_ptx_ir_type(type). */
cw_value *cw_ptx_source_as(cw_ptx_lowering *self, uint32_t index, cw_ptx_type type);
/* The same, with the instruction's first type. */
cw_value *cw_ptx_source(cw_ptx_lowering *self, uint32_t index);
/* An operand that must be an integer literal. */
uint64_t cw_ptx_literal(cw_ptx_lowering *self, uint32_t index);

/*
 * Writes operand 0, or the `d` of `d|p`; a `_` discards it. The value may be an integer or a float.
 * Where a wider register is allowed, it is sign-extended if the first type is signed.
 */
void cw_ptx_result(cw_ptx_lowering *self, cw_value *value);
/* Writes the `p` of `d|p`, if there is one. */
void cw_ptx_second_result(cw_ptx_lowering *self, cw_value *value);
bool cw_ptx_has_second_result(const cw_ptx_lowering *self);

/* Such code always flushes f32 subnormals, and its `mad` names no rounding. */
bool cw_ptx_is_for_sm_1x(const cw_ptx_lowering *self);

/* The IR register, an i1, that holds the carry flag. */
uint32_t cw_ptx_carry_register(cw_ptx_lowering *self);

/* Fails at the instruction, with CW_INVALID_PTX or CW_UNSUPPORTED. Its name starts the message. */
void cw_ptx_fail(cw_ptx_lowering *self, cw_status status, const char *format, ...) CW_PRINTF(3, 4);

#endif

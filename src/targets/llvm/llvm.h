/* Writes LLVM IR as text. Nothing here links LLVM: the compiler worker reads the text. */
#ifndef CW_TARGETS_LLVM_H
#define CW_TARGETS_LLVM_H

#include "ir/ir.h"

typedef enum { CW_LLVM_VOID, CW_LLVM_INTEGER, CW_LLVM_FLOAT, CW_LLVM_POINTER } cw_llvm_kind;

typedef struct {
    cw_llvm_kind kind;
    uint16_t bits;
    uint16_t lanes; /* 0 for a scalar */
    uint8_t space;  /* of a pointer */
} cw_llvm_type;

typedef struct {
    cw_llvm_type type;
    const char *name; /* "%7"; NULL for no value */
    const char *text; /* "i32 %7" */
} cw_llvm_value;

/* A basic block's name, without the percent sign. */
typedef const char *cw_llvm_label;

typedef struct {
    cw_arena *arena;
    cw_text code;
    cw_text declarations;
    cw_map declared;
    uint32_t next_name;
    cw_llvm_label label;     /* of the block being written */
    const char *float_flags; /* for binary operations on floats, each with a space before it */
    /* For debuggers and profilers. See lines.c. */
    uint32_t function_count; /* 0 if there is no line table */
    cw_text functions;
    cw_map files;
    const char *place; /* ends each instruction */
} cw_llvm_writer;

cw_llvm_writer cw_llvm_writer_create(cw_arena *arena);

/* lines.c */

/*
 * Starts a function of the line table, and gives what its `define` needs before the brace. Either
 * all of a module's functions have that, or none.
 */
const char *cw_llvm_describe_function(cw_llvm_writer *out, const char *symbol,
                                      cw_location location);
/* For the instructions that follow. It does nothing if there is no line table. */
void cw_llvm_set_location(cw_llvm_writer *out, cw_location location);
void cw_llvm_finish_line_table(cw_llvm_writer *out, cw_text *module);

static inline cw_llvm_type cw_llvm_integer(unsigned bits, unsigned lanes)
{
    return (cw_llvm_type){CW_LLVM_INTEGER, (uint16_t)bits, (uint16_t)lanes, 0};
}

static inline cw_llvm_type cw_llvm_type_of(cw_type type, unsigned lanes)
{
    cw_llvm_kind kind = cw_type_is_float(type) ? CW_LLVM_FLOAT : CW_LLVM_INTEGER;
    return (cw_llvm_type){kind, (uint16_t)cw_type_bits(type), (uint16_t)lanes, 0};
}

static inline cw_llvm_type cw_llvm_with_lanes(cw_llvm_type type, unsigned lanes)
{
    type.lanes = (uint16_t)lanes;
    return type;
}

static inline cw_llvm_type cw_llvm_pointer(unsigned space)
{
    return (cw_llvm_type){CW_LLVM_POINTER, 64, 0, (uint8_t)space};
}

#define CW_LLVM_NO_TYPE ((cw_llvm_type){.kind = CW_LLVM_VOID})
#define CW_LLVM_PTR cw_llvm_pointer(0)
#define CW_LLVM_I32 cw_llvm_integer(32, 0)
#define CW_LLVM_I64 cw_llvm_integer(64, 0)

const char *cw_llvm_type_name(cw_llvm_writer *out, cw_llvm_type type);

/* Values that take no instruction. A constant of a vector type has those bits in every lane. */
cw_llvm_value cw_llvm_named(cw_llvm_writer *out, cw_llvm_type type, const char *name);
cw_llvm_value cw_llvm_constant(cw_llvm_writer *out, cw_llvm_type type, uint64_t bits);
cw_llvm_value cw_llvm_float(cw_llvm_writer *out, cw_llvm_type type, double value);
cw_llvm_value cw_llvm_table(cw_llvm_writer *out, cw_llvm_type type, const uint64_t *bits);

/* Any instruction, with a result or without. */
cw_llvm_value cw_llvm_define(cw_llvm_writer *out, cw_llvm_type type, const char *format, ...)
    CW_PRINTF(3, 4);
void cw_llvm_line(cw_llvm_writer *out, const char *format, ...) CW_PRINTF(2, 3);

cw_llvm_value cw_llvm_binary(cw_llvm_writer *out, const char *opcode, cw_llvm_value a,
                             cw_llvm_value b);
cw_llvm_value cw_llvm_binary_constant(cw_llvm_writer *out, const char *opcode, cw_llvm_value a,
                                      uint64_t bits);
/* The predicate is one of icmp's or fcmp's, as the type demands. */
cw_llvm_value cw_llvm_compare(cw_llvm_writer *out, const char *predicate, cw_llvm_value a,
                              cw_llvm_value b);
cw_llvm_value cw_llvm_compare_constant(cw_llvm_writer *out, const char *predicate, cw_llvm_value a,
                                       uint64_t bits);
cw_llvm_value cw_llvm_select(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_value a,
                             cw_llvm_value b);
/* These return the value itself if it has the type already. */
cw_llvm_value cw_llvm_cast(cw_llvm_writer *out, const char *opcode, cw_llvm_value value,
                           cw_llvm_type type);
cw_llvm_value cw_llvm_resize(cw_llvm_writer *out, cw_llvm_value value, unsigned bits,
                             bool is_signed);
/* The same bits as integers, lane for lane. */
cw_llvm_value cw_llvm_bits(cw_llvm_writer *out, cw_llvm_value value);

cw_llvm_value cw_llvm_splat(cw_llvm_writer *out, cw_llvm_value scalar, unsigned lanes);
cw_llvm_value cw_llvm_extract(cw_llvm_writer *out, cw_llvm_value vector, unsigned lane);
/* Indexes count through `a` and then `b`, which has a's type or no name. */
cw_llvm_value cw_llvm_shuffle(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b,
                              const uint64_t *indexes, unsigned count);
cw_llvm_value cw_llvm_slice(cw_llvm_writer *out, cw_llvm_value vector, unsigned first,
                            unsigned count);
/* Joins vectors of one type, a power of two of them. It overwrites `parts`. */
cw_llvm_value cw_llvm_concatenate(cw_llvm_writer *out, cw_llvm_value *parts, unsigned count);

/* `pointer` plus `index` times `scale` bytes. */
cw_llvm_value cw_llvm_index(cw_llvm_writer *out, cw_llvm_value pointer, cw_llvm_value index,
                            unsigned scale);
cw_llvm_value cw_llvm_offset(cw_llvm_writer *out, cw_llvm_value pointer, int64_t bytes);
/* These promise no alignment. */
cw_llvm_value cw_llvm_load(cw_llvm_writer *out, cw_llvm_type type, cw_llvm_value pointer);
void cw_llvm_store(cw_llvm_writer *out, cw_llvm_value value, cw_llvm_value pointer);

/* How an intrinsic's name spells a type: "v8f32". */
const char *cw_llvm_suffix(cw_llvm_writer *out, cw_llvm_type type);
/* Calls a function by name, and declares it. */
cw_llvm_value cw_llvm_call(cw_llvm_writer *out, cw_llvm_type result, const char *name,
                           unsigned count, const cw_llvm_value *arguments);
/* Calls "llvm.NAME" for the first argument's type, which is the result's too. */
cw_llvm_value cw_llvm_intrinsic(cw_llvm_writer *out, const char *name, unsigned count,
                                const cw_llvm_value *arguments);
/* Of zero, it is the number of bits. */
cw_llvm_value cw_llvm_leading_zeros(cw_llvm_writer *out, cw_llvm_value value);

/* For the last two parameters of those two. */
#define CW_LLVM_ARGUMENTS(...)                                                        \
    sizeof((cw_llvm_value[]){__VA_ARGS__}) / sizeof(cw_llvm_value), (cw_llvm_value[]) \
    {                                                                                 \
        __VA_ARGS__                                                                   \
    }

cw_llvm_label cw_llvm_new_label(cw_llvm_writer *out);
void cw_llvm_begin(cw_llvm_writer *out, cw_llvm_label label);
void cw_llvm_jump(cw_llvm_writer *out, cw_llvm_label target);
void cw_llvm_branch(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label if_true,
                    cw_llvm_label if_false);
/* The same, with the hint that the condition nearly always holds. */
void cw_llvm_branch_likely(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label if_true,
                           cw_llvm_label if_false);
/* The branch at the end of a loop that LLVM is to unroll that many times. */
void cw_llvm_repeat_unrolled(cw_llvm_writer *out, cw_llvm_value condition, cw_llvm_label head,
                             cw_llvm_label after, unsigned times);
cw_llvm_value cw_llvm_phi(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_label from_a,
                          cw_llvm_value b, cw_llvm_label from_b);

/*
 * One of the IR's arithmetic operations, on scalars or on vectors of one length. Directed rounding
 * and permute_bytes must have been expanded.
 */
cw_llvm_value cw_llvm_arithmetic(cw_llvm_writer *out, const cw_instruction *instruction,
                                 const cw_llvm_value *sources);
cw_llvm_value cw_llvm_multiply_high(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b,
                                    bool is_signed);
/* The IR's `flush`. */
cw_llvm_value cw_llvm_flush(cw_llvm_writer *out, cw_llvm_value value);

#endif

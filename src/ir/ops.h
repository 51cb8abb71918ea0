/*
 * The IR's types and operations, each with its meaning.
 *
 * Every pure operation is defined for every input, so it can be moved or run in an idle lane.
 * The one freedom is NaN: where arithmetic gives one, its sign and payload are unspecified.
 */
#ifndef CW_IR_OPS_H
#define CW_IR_OPS_H

#include <stdbool.h>
#include <stdint.h>

/* Integers have no sign; operations do. 16-bit floats travel as their bits, in an i16. */
typedef enum {
    CW_VOID,
    CW_I1,
    CW_I8,
    CW_I16,
    CW_I32,
    CW_I64,
    CW_F32,
    CW_F64,
    CW_TYPE_COUNT
} cw_type;

/*
 * A generic, global or constant address is an i64, and means the same in all three spaces. The
 * others are i32 offsets: into the block's shared window, the thread's local window, and the
 * kernel's parameter buffer.
 */
typedef enum {
    CW_SPACE_GENERIC,
    CW_SPACE_GLOBAL,
    CW_SPACE_CONSTANT,
    CW_SPACE_SHARED,
    CW_SPACE_LOCAL,
    CW_SPACE_PARAMETER,
    CW_SPACE_COUNT
} cw_space;

typedef enum { CW_ROUND_NEAREST, CW_ROUND_ZERO, CW_ROUND_DOWN, CW_ROUND_UP } cw_rounding;

typedef enum {
    CW_ORDER_WEAK, /* an ordinary access */
    CW_ORDER_VOLATILE,
    CW_ORDER_RELAXED,
    CW_ORDER_ACQUIRE,
    CW_ORDER_RELEASE,
    CW_ORDER_ACQUIRE_RELEASE,
    CW_ORDER_SEQUENTIAL,
} cw_order;

typedef enum { CW_SCOPE_DEVICE, CW_SCOPE_BLOCK, CW_SCOPE_SYSTEM } cw_scope;

/* How `atomic` and `warp_reduce` combine an old value with a new one. */
typedef enum {
    CW_COMBINE_ADD, /* also for floats; f32 flushes subnormals unless the address is shared */
    CW_COMBINE_MIN_S,
    CW_COMBINE_MIN_U,
    CW_COMBINE_MAX_S,
    CW_COMBINE_MAX_U,
    CW_COMBINE_AND,
    CW_COMBINE_OR,
    CW_COMBINE_XOR,
    /* For `atomic` alone. */
    CW_COMBINE_EXCHANGE,
    CW_COMBINE_INCREMENT, /* old >= new ? 0 : old + 1 */
    CW_COMBINE_DECREMENT, /* old == 0 || old > new ? new : old - 1 */
} cw_combine;

/* What `special` reads: an i32 that is fixed for the life of the thread. */
typedef enum {
    CW_SPECIAL_THREAD_X,
    CW_SPECIAL_THREAD_Y,
    CW_SPECIAL_THREAD_Z,
    CW_SPECIAL_BLOCK_X,
    CW_SPECIAL_BLOCK_Y,
    CW_SPECIAL_BLOCK_Z,
    CW_SPECIAL_BLOCK_SIZE_X,
    CW_SPECIAL_BLOCK_SIZE_Y,
    CW_SPECIAL_BLOCK_SIZE_Z,
    CW_SPECIAL_GRID_SIZE_X,
    CW_SPECIAL_GRID_SIZE_Y,
    CW_SPECIAL_GRID_SIZE_Z,
    CW_SPECIAL_LANE,
    CW_SPECIAL_WARP, /* within the block */
    CW_SPECIAL_DYNAMIC_SHARED_SIZE,
    CW_SPECIAL_PROCESSOR, /* below CW_SPECIAL_PROCESSOR_COUNT */
    CW_SPECIAL_PROCESSOR_COUNT,
    CW_SPECIAL_LAUNCH_NUMBER,
    CW_SPECIAL_WORKSPACE_HIGH, /* the halves of the address that grid synchronisation uses */
    CW_SPECIAL_WORKSPACE_LOW,
    CW_SPECIAL_COUNT
} cw_special;

/* What `service` asks of the runtime. Arguments and results are i64; pointers are generic. */
typedef enum {
    CW_SERVICE_PRINTF,  /* format, packed arguments */
    CW_SERVICE_ASSERT,  /* message, file, line, function; ends the launch */
    CW_SERVICE_MALLOC,  /* size */
    CW_SERVICE_FREE,    /* address */
    CW_SERVICE_RUNTIME, /* a cw_device_call, its array of cw_device_argument */
} cw_service;

/* Why `trap` ends the launch. */
typedef enum { CW_TRAP_EXPLICIT, CW_TRAP_STACK_OVERFLOW, CW_TRAP_BAD_CALL } cw_trap;

/* Why a thread pauses: it waits for another, or memory is best walked by taking turns. */
typedef enum { CW_PAUSE_WAIT, CW_PAUSE_TURN } cw_pause;

/* Bits of `dot4`'s immediate. */
enum { CW_DOT_FIRST_SIGNED = 1, CW_DOT_SECOND_SIGNED = 2 };

enum {
    CW_WARP_SIZE = 32,
    CW_MAX_BLOCK_THREADS = 1024,
    CW_BARRIER_COUNT = 16,
    CW_MAX_COMPONENTS = 4,
    CW_MAX_SERVICE_ARGUMENTS = 4
};

/* Properties of an operation. */
enum {
    CW_PURE = 1 << 0, /* the result depends on the sources and the thread alone */
    CW_COMMUTATIVE = 1 << 1,
    CW_EFFECT = 1 << 2, /* must run even if the result is unused */
    CW_TERMINATOR = 1 << 3,
    CW_WARP_WIDE = 1 << 4,
    /* Which attributes it has; the others stay zero. */
    CW_HAS_IMMEDIATE = 1 << 5,
    CW_HAS_ROUNDING = 1 << 6,
    CW_HAS_SPACE = 1 << 7,
    CW_HAS_ORDER = 1 << 8, /* and a scope */
    CW_HAS_COMBINE = 1 << 9,

    CW_SYMMETRIC = CW_PURE | CW_COMMUTATIVE,
    CW_ROUNDED = CW_PURE | CW_HAS_ROUNDING,
    CW_ACCESS = CW_HAS_SPACE | CW_HAS_ORDER,
    CW_COLLECTIVE = CW_EFFECT | CW_WARP_WIDE,
    CW_END = CW_EFFECT | CW_TERMINATOR,
};

/*
 * X(id, name, signature, flags). A signature is the result, a colon, then a letter for each source:
 *   -  no value      b  i1      h  i16      w  i32      l  i64      s  f32
 *   I  an integer    F  a float    T  any type; each of these is one type throughout the signature
 *   i  some integer  f  some float t  some type, unrelated to the others
 *   a  an address in the instruction's space
 *   *  after a letter: any number of those
 */
/* clang-format off */
#define CW_OPS(X) \
    /* The immediate is the bits, zero-extended. */ \
    X(CONSTANT,        "constant",        "T:",     CW_PURE | CW_HAS_IMMEDIATE) \
    /* A register read before it is written: any value. */ \
    X(UNDEFINED,       "undefined",       "T:",     CW_PURE) \
    /* The function's argument of that number. Kernels read the parameter space instead. */ \
    X(ARGUMENT,        "argument",        "T:",     CW_PURE | CW_HAS_IMMEDIATE) \
    /* One source for each predecessor, in order. Phis come first in their block. */ \
    X(PHI,             "phi",             "T:T*",   0) \
    /* Mutable registers, for code under construction. cw_promote_registers() removes them. */ \
    X(GET,             "get",             "T:",     CW_HAS_IMMEDIATE) \
    X(SET,             "set",             "-:T",    CW_EFFECT | CW_HAS_IMMEDIATE) \
    /* The immediate is a cw_special. */ \
    X(SPECIAL,         "special",         "w:",     CW_PURE | CW_HAS_IMMEDIATE) \
    /* Nanoseconds since 1970. */ \
    X(CLOCK,           "clock",           "l:",     CW_EFFECT) \
    \
    /* Integers wrap. An i1 takes only and, or, xor, eq and ne. */ \
    X(ADD,             "add",             "I:II",   CW_SYMMETRIC) \
    X(SUB,             "sub",             "I:II",   CW_PURE) \
    X(MUL,             "mul",             "I:II",   CW_SYMMETRIC) \
    X(MUL_HIGH_S,      "mul_high_s",      "I:II",   CW_SYMMETRIC) \
    X(MUL_HIGH_U,      "mul_high_u",      "I:II",   CW_SYMMETRIC) \
    /* x / 0 has all bits set and x % 0 is x. The least value over -1 is itself, remainder 0. */ \
    X(DIV_S,           "div_s",           "I:II",   CW_PURE) \
    X(DIV_U,           "div_u",           "I:II",   CW_PURE) \
    X(REM_S,           "rem_s",           "I:II",   CW_PURE) \
    X(REM_U,           "rem_u",           "I:II",   CW_PURE) \
    X(MIN_S,           "min_s",           "I:II",   CW_SYMMETRIC) \
    X(MIN_U,           "min_u",           "I:II",   CW_SYMMETRIC) \
    X(MAX_S,           "max_s",           "I:II",   CW_SYMMETRIC) \
    X(MAX_U,           "max_u",           "I:II",   CW_SYMMETRIC) \
    X(AND,             "and",             "I:II",   CW_SYMMETRIC) \
    X(OR,              "or",              "I:II",   CW_SYMMETRIC) \
    X(XOR,             "xor",             "I:II",   CW_SYMMETRIC) \
    /* The count is unsigned. One of the width or more shifts every bit out. */ \
    X(SHL,             "shl",             "I:II",   CW_PURE) \
    X(SHR_S,           "shr_s",           "I:II",   CW_PURE) \
    X(SHR_U,           "shr_u",           "I:II",   CW_PURE) \
    X(POPCOUNT,        "popcount",        "I:I",    CW_PURE) \
    /* Zero gives the width. */ \
    X(LEADING_ZEROS,   "leading_zeros",   "I:I",    CW_PURE) \
    X(REVERSE_BITS,    "reverse_bits",    "I:I",    CW_PURE) \
    /* The general form of PTX's prmt: low word, high word, selector. */ \
    X(PERMUTE_BYTES,   "permute_bytes",   "w:www",  CW_PURE) \
    /* The third source plus the dot product of the bytes of the first two. See CW_DOT_*. */ \
    X(DOT4,            "dot4",            "w:www",  CW_PURE | CW_HAS_IMMEDIATE) \
    \
    X(EQ,              "eq",              "b:II",   CW_SYMMETRIC) \
    X(NE,              "ne",              "b:II",   CW_SYMMETRIC) \
    X(LT_S,            "lt_s",            "b:II",   CW_PURE) \
    X(LT_U,            "lt_u",            "b:II",   CW_PURE) \
    X(LE_S,            "le_s",            "b:II",   CW_PURE) \
    X(LE_U,            "le_u",            "b:II",   CW_PURE) \
    /* As in C: with a NaN, only fne is true. */ \
    X(FEQ,             "feq",             "b:FF",   CW_SYMMETRIC) \
    X(FNE,             "fne",             "b:FF",   CW_SYMMETRIC) \
    X(FLT,             "flt",             "b:FF",   CW_PURE) \
    X(FLE,             "fle",             "b:FF",   CW_PURE) \
    X(SELECT,          "select",          "T:bTT",  CW_PURE) \
    \
    /* IEEE 754, with subnormals. */ \
    X(FADD,            "fadd",            "F:FF",   CW_ROUNDED | CW_COMMUTATIVE) \
    X(FSUB,            "fsub",            "F:FF",   CW_ROUNDED) \
    X(FMUL,            "fmul",            "F:FF",   CW_ROUNDED | CW_COMMUTATIVE) \
    X(FDIV,            "fdiv",            "F:FF",   CW_ROUNDED) \
    X(FMA,             "fma",             "F:FFF",  CW_ROUNDED) \
    X(FSQRT,           "fsqrt",           "F:F",    CW_ROUNDED) \
    /* To a whole number. */ \
    X(FROUND,          "fround",          "F:F",    CW_ROUNDED) \
    /* These two change the sign bit and nothing else. */ \
    X(FNEG,            "fneg",            "F:F",    CW_PURE) \
    X(FABS,            "fabs",            "F:F",    CW_PURE) \
    /* A number wins over a NaN, and -0 is less than +0. */ \
    X(FMIN,            "fmin",            "F:FF",   CW_SYMMETRIC) \
    X(FMAX,            "fmax",            "F:FF",   CW_SYMMETRIC) \
    /* A subnormal becomes a zero of its sign. */ \
    X(FLUSH,           "flush",           "F:F",    CW_PURE) \
    /* Clamps to [+0, 1]. A NaN or -0 gives +0. */ \
    X(SATURATE,        "saturate",        "F:F",    CW_PURE) \
    \
    /* Between integer types of different widths. */ \
    X(EXTEND_S,        "extend_s",        "i:i",    CW_PURE) \
    X(EXTEND_U,        "extend_u",        "i:i",    CW_PURE) \
    X(TRUNCATE,        "truncate",        "i:i",    CW_PURE) \
    /* Between an integer and a float of one width. */ \
    X(BITCAST,         "bitcast",         "t:t",    CW_PURE) \
    /* Between f32 and f64. */ \
    X(FCONVERT,        "fconvert",        "f:f",    CW_ROUNDED) \
    /* The integer of these four is an i32 or an i64. */ \
    X(S_TO_FLOAT,      "s_to_float",      "f:i",    CW_ROUNDED) \
    X(U_TO_FLOAT,      "u_to_float",      "f:i",    CW_ROUNDED) \
    /* Towards zero, saturating. A NaN gives 0. */ \
    X(FLOAT_TO_S,      "float_to_s",      "i:f",    CW_PURE) \
    X(FLOAT_TO_U,      "float_to_u",      "i:f",    CW_PURE) \
    /* IEEE binary16, rounded to nearest even. Every NaN becomes 0x7fff. */ \
    X(HALF_TO_FLOAT,   "half_to_float",   "s:h",    CW_PURE) \
    X(FLOAT_TO_HALF,   "float_to_half",   "h:s",    CW_PURE) \
    \
    /* The address of the program's variable of that number, in the variable's space. */ \
    X(VARIABLE,        "variable",        "i:",     CW_PURE | CW_HAS_IMMEDIATE) \
    /* The local address of this call's frame object of that number. */ \
    X(FRAME,           "frame",           "w:",     CW_PURE | CW_HAS_IMMEDIATE) \
    /* The first free local address. The stack grows upwards, and returning restores it. */ \
    X(STACK_TOP,       "stack_top",       "w:",     0) \
    /* Beyond the thread's stack it ends the launch with a stack overflow. */ \
    X(SET_STACK_TOP,   "set_stack_top",   "-:w",    CW_EFFECT) \
    /* For the three spaces whose addresses are offsets. */ \
    X(TO_GENERIC,      "to_generic",      "l:a",    CW_PURE | CW_HAS_SPACE) \
    X(FROM_GENERIC,    "from_generic",    "a:l",    CW_PURE | CW_HAS_SPACE) \
    /* For any space but generic. Global is whatever is not shared or local. */ \
    X(IN_SPACE,        "in_space",        "b:l",    CW_PURE | CW_HAS_SPACE) \
    /* \
     * Accesses are aligned to their whole size and never move an i1. A load's immediate is its \
     * number of components: 1, 2 or 4. With several, its only users are the `component` \
     * instructions that directly follow it. A store has as many values. Unless it is weak, an \
     * access of up to 16 bytes is indivisible. \
     */ \
    X(LOAD,            "load",            "T:a",    CW_ACCESS | CW_HAS_IMMEDIATE) \
    X(COMPONENT,       "component",       "T:T",    CW_HAS_IMMEDIATE) \
    X(STORE,           "store",           "-:aT*",  CW_ACCESS | CW_EFFECT) \
    /* Both give the old value. The sources of a swap are address, expected value, new value. */ \
    X(ATOMIC,          "atomic",          "T:aT",   CW_ACCESS | CW_EFFECT | CW_HAS_COMBINE) \
    X(COMPARE_SWAP,    "compare_swap",    "I:aII",  CW_ACCESS | CW_EFFECT) \
    X(FENCE,           "fence",           "-:",     CW_HAS_ORDER | CW_EFFECT) \
    /* A hint that other threads should run now. The immediate is a cw_pause. */ \
    X(PAUSE,           "pause",           "-:",     CW_EFFECT | CW_HAS_IMMEDIATE) \
    \
    /* \
     * The sources are the barrier's number and how many threads take part: 0 for all that have \
     * not exited, else a multiple of 32. A warp counts as 32 once all its live threads arrive. \
     * The immediate is 1 if the program has not promised that they come to one instruction. \
     */ \
    X(BARRIER,         "barrier",         "-:ww",   CW_EFFECT | CW_HAS_IMMEDIATE) \
    /* Gives the number of threads that came with a true third source. */ \
    X(BARRIER_COUNT,   "barrier_count",   "w:wwb",  CW_EFFECT | CW_HAS_IMMEDIATE) \
    /* Does not wait. */ \
    X(BARRIER_ARRIVE,  "barrier_arrive",  "-:ww",   CW_EFFECT) \
    /* \
     * The first source is a mask of lanes. A lane waits until each of those has exited or has come \
     * to the same operation, in any instruction, with the same mask. Those are its peers. \
     */ \
    X(WARP_SYNC,       "warp_sync",       "-:w",    CW_COLLECTIVE) \
    /* The second source, in the lane that the third names (0 to 31). Any value if not a peer. */ \
    X(SHUFFLE,         "shuffle",         "w:www",  CW_COLLECTIVE) \
    /* The peers whose source is true. */ \
    X(BALLOT,          "ballot",          "w:wb",   CW_COLLECTIVE) \
    /* The peers whose source, an i32 or an i64, equals this lane's. */ \
    X(MATCH,           "match",           "w:wI",   CW_COLLECTIVE) \
    X(WARP_REDUCE,     "warp_reduce",     "w:ww",   CW_COLLECTIVE | CW_HAS_COMBINE) \
    /* \
     * For a target with a matrix unit; see ir/matrices.h. The immediate of the first two is a slot, \
     * and that of `matrix` is a cw_matrix_job, whose generic address and stride are the sources. \
     */ \
    X(MATRIX_PUT,      "matrix_put",      "-:I",    CW_EFFECT | CW_HAS_IMMEDIATE) \
    X(MATRIX_GET,      "matrix_get",      "I:",     CW_EFFECT | CW_HAS_IMMEDIATE) \
    X(MATRIX,          "matrix",          "-:lw",   CW_EFFECT | CW_HAS_IMMEDIATE) \
    /* \
     * For a target with texture units: one channel at these coordinates. The immediate is four times \
     * the target's own number for the texture, plus the channel. \
     */ \
    X(SAMPLE,          "sample",          "s:s*",   CW_HAS_IMMEDIATE) \
    /* This lane, and whichever others of the warp happen to be here with it. */ \
    X(ACTIVE_LANES,    "active_lanes",    "w:",     CW_EFFECT) \
    /* \
     * The integer comparison that the immediate names, except that it may also be false when it \
     * should be true. Lanes that run in step get one answer, so a branch on it keeps them together. \
     */ \
    X(ALL_COMPARE,     "all_compare",     "b:II",   CW_HAS_IMMEDIATE) \
    \
    /* Calls the function of that number. The result is the function's, and may be void. */ \
    X(CALL,            "call",            "t:t*",   CW_EFFECT | CW_HAS_IMMEDIATE) \
    /* Calls the function with that address and these types. If there is none, it traps. */ \
    X(CALL_INDIRECT,   "call_indirect",   "t:lt*",  CW_EFFECT) \
    /* The immediate is a cw_service. */ \
    X(SERVICE,         "service",         "l:l*",   CW_EFFECT | CW_HAS_IMMEDIATE) \
    \
    X(JUMP,            "jump",            "-:",     CW_END) \
    /* To the first successor if true. The two differ. */ \
    X(BRANCH,          "branch",          "-:b",    CW_END) \
    /* With the function's result, if it has one. Returning from the kernel ends the thread. */ \
    X(RETURN,          "return",          "-:t*",   CW_END) \
    /* Ends the thread from any depth. */ \
    X(EXIT,            "exit",            "-:",     CW_END) \
    /* The immediate is a cw_trap. */ \
    X(TRAP,            "trap",            "-:",     CW_END | CW_HAS_IMMEDIATE)
/* clang-format on */

#define CW_OP_ENUM(id, name, signature, flags) CW_OP_##id,
typedef enum { CW_OPS(CW_OP_ENUM) CW_OP_COUNT } cw_op;
#undef CW_OP_ENUM

typedef struct {
    const char *name;
    const char *signature;
    unsigned flags;
} cw_op_info;

extern const cw_op_info cw_op_table[CW_OP_COUNT];

/* Whether the operation has any of these flags. */
static inline bool cw_op_is(cw_op op, unsigned flags)
{
    return (cw_op_table[op].flags & flags) != 0;
}

static inline bool cw_is_barrier(cw_op op)
{
    return op == CW_OP_BARRIER || op == CW_OP_BARRIER_COUNT || op == CW_OP_BARRIER_ARRIVE;
}

static inline unsigned cw_type_bits(cw_type type)
{
    static const uint8_t bits[CW_TYPE_COUNT] = {
        [CW_I1] = 1,   [CW_I8] = 8,   [CW_I16] = 16, [CW_I32] = 32,
        [CW_I64] = 64, [CW_F32] = 32, [CW_F64] = 64};
    return bits[type];
}

static inline unsigned cw_type_size(cw_type type)
{
    return (cw_type_bits(type) + 7) / 8;
}

static inline bool cw_type_is_float(cw_type type)
{
    return type == CW_F32 || type == CW_F64;
}

/* The integer type of 1, 8, 16, 32 or 64 bits. */
cw_type cw_integer_type(unsigned bits);

static inline cw_type cw_address_type(cw_space space)
{
    return space >= CW_SPACE_SHARED ? CW_I32 : CW_I64;
}

#endif

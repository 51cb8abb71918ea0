/* The IR's operations are defined for every input and LLVM's are not, so this adds the guards. */
#include "targets/llvm/llvm.h"

#include <assert.h>
#include <math.h>

typedef enum { BY_HAND, BINARY, COMPARISON, INTRINSIC, CAST } form;

/* The operations that are one LLVM instruction. */
static const struct {
    form form;
    const char *name;
} direct[CW_OP_COUNT] = {
    [CW_OP_ADD] = {BINARY, "add"},
    [CW_OP_SUB] = {BINARY, "sub"},
    [CW_OP_MUL] = {BINARY, "mul"},
    [CW_OP_AND] = {BINARY, "and"},
    [CW_OP_OR] = {BINARY, "or"},
    [CW_OP_XOR] = {BINARY, "xor"},
    [CW_OP_FADD] = {BINARY, "fadd"},
    [CW_OP_FSUB] = {BINARY, "fsub"},
    [CW_OP_FMUL] = {BINARY, "fmul"},
    [CW_OP_FDIV] = {BINARY, "fdiv"},
    [CW_OP_EQ] = {COMPARISON, "eq"},
    [CW_OP_NE] = {COMPARISON, "ne"},
    [CW_OP_LT_S] = {COMPARISON, "slt"},
    [CW_OP_LT_U] = {COMPARISON, "ult"},
    [CW_OP_LE_S] = {COMPARISON, "sle"},
    [CW_OP_LE_U] = {COMPARISON, "ule"},
    [CW_OP_FEQ] = {COMPARISON, "oeq"},
    [CW_OP_FNE] = {COMPARISON, "une"},
    [CW_OP_FLT] = {COMPARISON, "olt"},
    [CW_OP_FLE] = {COMPARISON, "ole"},
    [CW_OP_MIN_S] = {INTRINSIC, "smin"},
    [CW_OP_MIN_U] = {INTRINSIC, "umin"},
    [CW_OP_MAX_S] = {INTRINSIC, "smax"},
    [CW_OP_MAX_U] = {INTRINSIC, "umax"},
    [CW_OP_POPCOUNT] = {INTRINSIC, "ctpop"},
    [CW_OP_REVERSE_BITS] = {INTRINSIC, "bitreverse"},
    [CW_OP_FMA] = {INTRINSIC, "fma"},
    [CW_OP_FSQRT] = {INTRINSIC, "sqrt"},
    [CW_OP_FABS] = {INTRINSIC, "fabs"},
    [CW_OP_EXTEND_S] = {CAST, "sext"},
    [CW_OP_EXTEND_U] = {CAST, "zext"},
    [CW_OP_TRUNCATE] = {CAST, "trunc"},
    [CW_OP_BITCAST] = {CAST, "bitcast"},
    [CW_OP_S_TO_FLOAT] = {CAST, "sitofp"},
    [CW_OP_U_TO_FLOAT] = {CAST, "uitofp"},
};

static const char *const rounding_intrinsics[] = {
    [CW_ROUND_NEAREST] = "roundeven",
    [CW_ROUND_ZERO] = "trunc",
    [CW_ROUND_DOWN] = "floor",
    [CW_ROUND_UP] = "ceil",
};

cw_llvm_value cw_llvm_multiply_high(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b,
                                    bool is_signed)
{
    unsigned bits = a.type.bits;
    a = cw_llvm_resize(out, a, 2 * bits, is_signed);
    b = cw_llvm_resize(out, b, 2 * bits, is_signed);
    cw_llvm_value high =
        cw_llvm_binary_constant(out, "lshr", cw_llvm_binary(out, "mul", a, b), bits);
    return cw_llvm_resize(out, high, bits, false);
}

/* No CPU divides integer vectors. Floats with more than a third more bits give the same quotient.
 */
static cw_llvm_value divide_as_floats(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b,
                                      bool is_signed)
{
    cw_llvm_type real = cw_llvm_type_of(a.type.bits <= 16 ? CW_F32 : CW_F64, a.type.lanes);
    cw_llvm_value x = cw_llvm_cast(out, is_signed ? "sitofp" : "uitofp", a, real);
    cw_llvm_value y = cw_llvm_cast(out, is_signed ? "sitofp" : "uitofp", b, real);
    return cw_llvm_cast(out, is_signed ? "fptosi" : "fptoui", cw_llvm_binary(out, "fdiv", x, y),
                        a.type);
}

static cw_llvm_value divide(cw_llvm_writer *out, const cw_instruction *instruction, cw_llvm_value a,
                            cw_llvm_value b)
{
    bool is_signed = instruction->op == CW_OP_DIV_S || instruction->op == CW_OP_REM_S;
    bool is_remainder = instruction->op == CW_OP_REM_S || instruction->op == CW_OP_REM_U;
    const char *opcode = is_signed ? "sdiv" : "udiv";
    const cw_value *divisor = cw_source(instruction, 1);
    uint64_t all_ones = cw_low_bits(a.type.bits);
    cw_llvm_value quotient;
    if (cw_is_constant(divisor) && divisor->attributes.immediate != 0 &&
        divisor->attributes.immediate != all_ones) {
        quotient = cw_llvm_binary(out, opcode, a, b);
    } else {
        /* Zero would trap, and so would -1 under the least value. Both divide by 1 instead. */
        cw_llvm_value by_zero = cw_llvm_compare_constant(out, "eq", b, 0);
        cw_llvm_value traps = by_zero;
        if (is_signed) {
            cw_llvm_value least = cw_llvm_compare_constant(out, "eq", a, all_ones / 2 + 1);
            cw_llvm_value overflows =
                cw_llvm_binary(out, "and", least, cw_llvm_compare_constant(out, "eq", b, all_ones));
            traps = cw_llvm_binary(out, "or", by_zero, overflows);
        }
        cw_llvm_value safe = cw_llvm_select(out, traps, cw_llvm_constant(out, b.type, 1), b);
        quotient = a.type.lanes && a.type.bits <= 32 ? divide_as_floats(out, a, safe, is_signed)
                                                     : cw_llvm_binary(out, opcode, a, safe);
        if (!is_remainder) {
            return cw_llvm_select(out, by_zero, cw_llvm_constant(out, a.type, all_ones), quotient);
        }
    }
    return is_remainder ? cw_llvm_binary(out, "sub", a, cw_llvm_binary(out, "mul", quotient, b))
                        : quotient;
}

static cw_llvm_value shift(cw_llvm_writer *out, const cw_instruction *instruction, cw_llvm_value a,
                           cw_llvm_value count)
{
    const char *opcode = instruction->op == CW_OP_SHL     ? "shl"
                         : instruction->op == CW_OP_SHR_U ? "lshr"
                                                          : "ashr";
    const cw_value *fixed = cw_source(instruction, 1);
    if (cw_is_constant(fixed) && fixed->attributes.immediate < a.type.bits) {
        return cw_llvm_binary(out, opcode, a, count);
    }
    if (instruction->op == CW_OP_SHR_S) {
        cw_llvm_value limit = cw_llvm_constant(out, a.type, a.type.bits - 1U);
        return cw_llvm_binary(out, opcode, a,
                              cw_llvm_intrinsic(out, "umin", CW_LLVM_ARGUMENTS(count, limit)));
    }
    cw_llvm_value in_range = cw_llvm_compare_constant(out, "ult", count, a.type.bits);
    return cw_llvm_select(out, in_range, cw_llvm_binary(out, opcode, a, count),
                          cw_llvm_constant(out, a.type, 0));
}

/* Whether a plain comparison picks the right operand: the value is no NaN and no losing zero. */
static bool is_plain_bound(const cw_value *value, bool is_minimum)
{
    uint64_t sign = UINT64_C(1) << (cw_type_bits(value->type) - 1);
    uint64_t infinity = value->type == CW_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    uint64_t bits = value->attributes.immediate;
    return cw_is_constant(value) && (bits & ~sign) <= infinity && bits != (is_minimum ? 0 : sign);
}

static cw_llvm_value extremum(cw_llvm_writer *out, const cw_instruction *instruction,
                              cw_llvm_value a, cw_llvm_value b)
{
    bool is_minimum = instruction->op == CW_OP_FMIN;
    const char *wins = is_minimum ? "olt" : "ogt";
    cw_llvm_value forward = cw_llvm_select(out, cw_llvm_compare(out, wins, a, b), a, b);
    if (is_plain_bound(cw_source(instruction, 1), is_minimum)) {
        return forward;
    }
    /* With a NaN replaced by the other operand, the two orders differ only for -0 against +0. */
    cw_llvm_value number = cw_llvm_select(out, cw_llvm_compare(out, "uno", b, b), a, forward);
    cw_llvm_value backward = cw_llvm_select(out, cw_llvm_compare(out, "oeq", a, b), a, number);
    cw_llvm_value merged = cw_llvm_binary(out, is_minimum ? "or" : "and", cw_llvm_bits(out, number),
                                          cw_llvm_bits(out, backward));
    return cw_llvm_cast(out, "bitcast", merged, a.type);
}

cw_llvm_value cw_llvm_flush(cw_llvm_writer *out, cw_llvm_value value)
{
    uint64_t exponent = value.type.bits == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    cw_llvm_value bits = cw_llvm_bits(out, value);
    cw_llvm_value tiny =
        cw_llvm_compare_constant(out, "eq", cw_llvm_binary_constant(out, "and", bits, exponent), 0);
    cw_llvm_value sign =
        cw_llvm_binary_constant(out, "and", bits, UINT64_C(1) << (value.type.bits - 1));
    return cw_llvm_cast(out, "bitcast", cw_llvm_select(out, tiny, sign, bits), value.type);
}

static cw_llvm_value saturate(cw_llvm_writer *out, cw_llvm_value value)
{
    cw_llvm_value zero = cw_llvm_float(out, value.type, 0);
    cw_llvm_value one = cw_llvm_float(out, value.type, 1);
    value = cw_llvm_select(out, cw_llvm_compare(out, "ogt", value, zero), value, zero);
    return cw_llvm_select(out, cw_llvm_compare(out, "olt", value, one), value, one);
}

/* LLVM's saturating conversions would do, but it takes their vector forms apart. */
static cw_llvm_value float_to_integer(cw_llvm_writer *out, cw_llvm_value value, cw_llvm_type type,
                                      bool is_signed)
{
    unsigned magnitude_bits = type.bits - (unsigned)is_signed;
    double end = ldexp(1, (int)magnitude_bits);
    cw_llvm_value high = cw_llvm_float(out, value.type, end);
    cw_llvm_value low = cw_llvm_float(out, value.type, is_signed ? -end : 0);
    cw_llvm_value safe = cw_llvm_select(out, cw_llvm_compare(out, "olt", value, high), value,
                                        cw_llvm_float(out, value.type, 0));
    safe = cw_llvm_select(out, cw_llvm_compare(out, "ogt", safe, low), safe, low);
    cw_llvm_value result = cw_llvm_cast(out, is_signed ? "fptosi" : "fptoui", safe, type);
    return cw_llvm_select(out, cw_llvm_compare(out, "oge", value, high),
                          cw_llvm_constant(out, type, cw_low_bits(magnitude_bits)), result);
}

static cw_llvm_type half_type(unsigned lanes)
{
    return (cw_llvm_type){CW_LLVM_FLOAT, 16, (uint16_t)lanes, 0};
}

static cw_llvm_value float_to_half(cw_llvm_writer *out, cw_llvm_value value)
{
    /* Of the float NaNs, this one narrows to 0x7fff. */
    cw_llvm_value nan = cw_llvm_constant(out, value.type, 0x7fffffff);
    value = cw_llvm_select(out, cw_llvm_compare(out, "uno", value, value), nan, value);
    return cw_llvm_bits(out, cw_llvm_cast(out, "fptrunc", value, half_type(value.type.lanes)));
}

static cw_llvm_value byte_of_halves(cw_llvm_writer *out, cw_llvm_value halves, bool is_high,
                                    bool is_signed)
{
    cw_llvm_value top = is_high ? halves : cw_llvm_binary_constant(out, "shl", halves, 8);
    return cw_llvm_binary_constant(out, is_signed ? "ashr" : "lshr", top, 8);
}

/* Sums of neighbouring products of 16-bit numbers, which LLVM knows as one instruction. */
static cw_llvm_value add_paired_products(cw_llvm_writer *out, cw_llvm_value a, cw_llvm_value b)
{
    unsigned count = a.type.lanes / 2;
    uint64_t indexes[2][CW_WARP_SIZE];
    for (unsigned i = 0; i < 2 * count; i++) {
        indexes[i % 2][i / 2] = i;
    }
    cw_llvm_value products = cw_llvm_binary(out, "mul", cw_llvm_resize(out, a, 32, true),
                                            cw_llvm_resize(out, b, 32, true));
    cw_llvm_value even = cw_llvm_shuffle(out, products, (cw_llvm_value){0}, indexes[0], count);
    return cw_llvm_binary(out, "add", even,
                          cw_llvm_shuffle(out, products, (cw_llvm_value){0}, indexes[1], count));
}

static cw_llvm_value dot4(cw_llvm_writer *out, const cw_llvm_value *sources, uint64_t signs)
{
    cw_llvm_type halves = cw_llvm_integer(16, 2 * CW_MAX(sources[0].type.lanes, 1));
    cw_llvm_value a = cw_llvm_cast(out, "bitcast", sources[0], halves);
    cw_llvm_value b = cw_llvm_cast(out, "bitcast", sources[1], halves);
    cw_llvm_value sum = sources[2];
    for (int is_high = 0; is_high < 2; is_high++) {
        cw_llvm_value first = byte_of_halves(out, a, is_high, signs & CW_DOT_FIRST_SIGNED);
        cw_llvm_value pairs = add_paired_products(
            out, first, byte_of_halves(out, b, is_high, signs & CW_DOT_SECOND_SIGNED));
        sum = cw_llvm_binary(out, "add", sum, cw_llvm_cast(out, "bitcast", pairs, sum.type));
    }
    return sum;
}

static cw_llvm_value by_hand(cw_llvm_writer *out, const cw_instruction *instruction,
                             const cw_llvm_value *sources, cw_llvm_type type)
{
    cw_llvm_value a = sources[0];
    switch (instruction->op) {
    case CW_OP_MUL_HIGH_S: return cw_llvm_multiply_high(out, a, sources[1], true);
    case CW_OP_MUL_HIGH_U: return cw_llvm_multiply_high(out, a, sources[1], false);
    case CW_OP_DIV_S:
    case CW_OP_DIV_U:
    case CW_OP_REM_S:
    case CW_OP_REM_U: return divide(out, instruction, a, sources[1]);
    case CW_OP_SHL:
    case CW_OP_SHR_S:
    case CW_OP_SHR_U: return shift(out, instruction, a, sources[1]);
    case CW_OP_LEADING_ZEROS: return cw_llvm_leading_zeros(out, a);
    case CW_OP_DOT4: return dot4(out, sources, instruction->attributes.immediate);
    case CW_OP_SELECT: return cw_llvm_select(out, a, sources[1], sources[2]);
    case CW_OP_FROUND:
        return cw_llvm_intrinsic(out, rounding_intrinsics[instruction->attributes.rounding], 1,
                                 sources);
    case CW_OP_FNEG: return cw_llvm_define(out, type, "fneg %s", a.text);
    case CW_OP_FMIN:
    case CW_OP_FMAX: return extremum(out, instruction, a, sources[1]);
    case CW_OP_FLUSH: return cw_llvm_flush(out, a);
    case CW_OP_SATURATE: return saturate(out, a);
    case CW_OP_FCONVERT: return cw_llvm_cast(out, type.bits == 64 ? "fpext" : "fptrunc", a, type);
    case CW_OP_FLOAT_TO_S: return float_to_integer(out, a, type, true);
    case CW_OP_FLOAT_TO_U: return float_to_integer(out, a, type, false);
    case CW_OP_HALF_TO_FLOAT:
        return cw_llvm_cast(out, "fpext", cw_llvm_cast(out, "bitcast", a, half_type(type.lanes)),
                            type);
    default: assert(instruction->op == CW_OP_FLOAT_TO_HALF); return float_to_half(out, a);
    }
}

cw_llvm_value cw_llvm_arithmetic(cw_llvm_writer *out, const cw_instruction *instruction,
                                 const cw_llvm_value *sources)
{
    assert(instruction->op == CW_OP_FROUND || instruction->attributes.rounding == CW_ROUND_NEAREST);
    uint32_t count = instruction->sources.count;
    cw_llvm_type type = cw_llvm_type_of(instruction->type, sources[count - 1].type.lanes);
    const char *name = direct[instruction->op].name;
    switch (direct[instruction->op].form) {
    case BINARY: return cw_llvm_binary(out, name, sources[0], sources[1]);
    case COMPARISON: return cw_llvm_compare(out, name, sources[0], sources[1]);
    case INTRINSIC: return cw_llvm_intrinsic(out, name, count, sources);
    case CAST: return cw_llvm_cast(out, name, sources[0], type);
    default: return by_hand(out, instruction, sources, type);
    }
}

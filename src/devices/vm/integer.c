#include <assert.h>

#include "devices/vm/arithmetic.h"

static bool is_less(uint64_t a, uint64_t b, unsigned bits)
{
    return cw_sign_extend(a, bits) < cw_sign_extend(b, bits);
}

static uint64_t multiply_high_signed(uint64_t a, uint64_t b, unsigned bits)
{
    return (uint64_t)(((__int128)cw_sign_extend(a, bits) * cw_sign_extend(b, bits)) >> bits);
}

static uint64_t divide_signed(int64_t a, int64_t b)
{
    if (b == 0) {
        return UINT64_MAX;
    }
    return b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
}

static uint64_t remainder_signed(int64_t a, int64_t b)
{
    if (b == 0) {
        return (uint64_t)a;
    }
    return b == -1 ? 0 : (uint64_t)(a % b);
}

static uint64_t reverse_bits(uint64_t value, unsigned bits)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bits; i++) {
        reversed = reversed << 1 | (value >> i & 1);
    }
    return reversed;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selector)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;
        if (selector & 8) {
            byte = byte & 0x80 ? 0xff : 0;
        }
        result |= byte << i * 8;
    }
    return result;
}

static int64_t low_byte(uint64_t value, bool is_signed)
{
    return is_signed ? cw_sign_extend(value, 8) : (int64_t)(value & 0xff);
}

static uint64_t dot4(uint64_t a, uint64_t b, uint64_t signs)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        sum += low_byte(a >> shift, signs & CW_DOT_FIRST_SIGNED) *
               low_byte(b >> shift, signs & CW_DOT_SECOND_SIGNED);
    }
    return (uint64_t)sum;
}

/* Bits beyond the result's width may hold anything. */
static uint64_t evaluate(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned bits = step->source_bits;
    switch (step->op) {
    case CW_OP_ADD: return a + b;
    case CW_OP_SUB: return a - b;
    case CW_OP_MUL: return a * b;
    case CW_OP_MUL_HIGH_S: return multiply_high_signed(a, b, bits);
    case CW_OP_MUL_HIGH_U: return (uint64_t)(((unsigned __int128)a * b) >> bits);
    case CW_OP_DIV_S: return divide_signed(cw_sign_extend(a, bits), cw_sign_extend(b, bits));
    case CW_OP_DIV_U: return b ? a / b : UINT64_MAX;
    case CW_OP_REM_S: return remainder_signed(cw_sign_extend(a, bits), cw_sign_extend(b, bits));
    case CW_OP_REM_U: return b ? a % b : a;
    case CW_OP_MIN_S: return is_less(a, b, bits) ? a : b;
    case CW_OP_MIN_U: return CW_MIN(a, b);
    case CW_OP_MAX_S: return is_less(a, b, bits) ? b : a;
    case CW_OP_MAX_U: return CW_MAX(a, b);
    case CW_OP_AND: return a & b;
    case CW_OP_OR: return a | b;
    case CW_OP_XOR: return a ^ b;
    case CW_OP_SHL: return b < bits ? a << b : 0;
    case CW_OP_SHR_S: return (uint64_t)(cw_sign_extend(a, bits) >> CW_MIN(b, 63));
    case CW_OP_SHR_U: return b < bits ? a >> b : 0;
    case CW_OP_POPCOUNT: return (uint64_t)__builtin_popcountll(a);
    case CW_OP_LEADING_ZEROS: return a ? (unsigned)__builtin_clzll(a) - (64 - bits) : bits;
    case CW_OP_REVERSE_BITS: return reverse_bits(a, bits);
    case CW_OP_PERMUTE_BYTES: return permute_bytes(b << 32 | a, c);
    case CW_OP_DOT4: return c + dot4(a, b, step->immediate);
    case CW_OP_EQ: return a == b;
    case CW_OP_NE: return a != b;
    case CW_OP_LT_S: return is_less(a, b, bits);
    case CW_OP_LT_U: return a < b;
    case CW_OP_LE_S: return !is_less(b, a, bits);
    case CW_OP_LE_U: return a <= b;
    case CW_OP_SELECT: return a ? b : c;
    case CW_OP_EXTEND_S: return (uint64_t)cw_sign_extend(a, bits);
    default: assert(step->op == CW_OP_EXTEND_U || step->op == CW_OP_TRUNCATE); return a;
    }
}

uint64_t cw_vm_integer(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    return cw_vm_wrap(step, evaluate(step, a, b, c));
}

uint64_t cw_vm_combine_integers(cw_combine combine, unsigned bits, uint64_t old, uint64_t value)
{
    switch (combine) {
    case CW_COMBINE_ADD: return (old + value) & cw_low_bits(bits);
    case CW_COMBINE_MIN_S: return is_less(old, value, bits) ? old : value;
    case CW_COMBINE_MIN_U: return CW_MIN(old, value);
    case CW_COMBINE_MAX_S: return is_less(old, value, bits) ? value : old;
    case CW_COMBINE_MAX_U: return CW_MAX(old, value);
    case CW_COMBINE_AND: return old & value;
    case CW_COMBINE_OR: return old | value;
    case CW_COMBINE_XOR: return old ^ value;
    case CW_COMBINE_INCREMENT: return old >= value ? 0 : old + 1;
    case CW_COMBINE_DECREMENT: return old == 0 || old > value ? value : old - 1;
    default: assert(combine == CW_COMBINE_EXCHANGE); return value;
    }
}

/* Floating point, on the host's own IEEE 754 arithmetic and rounding modes. */
#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "devices/vm/arithmetic.h"

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

typedef union {
    uint16_t bits;
    _Float16 value;
} half_bits;

typedef union {
    uint64_t bits;
    double value;
} double_bits;

static double as_double(uint64_t bits)
{
    return (double_bits){.bits = bits}.value;
}

static uint64_t from_double(double value)
{
    return (double_bits){.value = value}.bits;
}

/* A double holds every float, so what is exact needs writing only once. */
static double widen(uint64_t value, unsigned bits)
{
    return bits == 32 ? (double)cw_vm_as_float(value) : as_double(value);
}

static uint64_t narrow(double value, unsigned bits)
{
    return bits == 32 ? cw_vm_from_float((float)value) : from_double(value);
}

static uint64_t sign_bit(unsigned bits)
{
    return UINT64_C(1) << (bits - 1);
}

static float calculate_float(cw_op op, float a, float b, float c)
{
    switch (op) {
    case CW_OP_FADD: return a + b;
    case CW_OP_FSUB: return a - b;
    case CW_OP_FMUL: return a * b;
    case CW_OP_FDIV: return a / b;
    case CW_OP_FMA: return fmaf(a, b, c);
    case CW_OP_FSQRT: return sqrtf(a);
    default: assert(op == CW_OP_FROUND); return nearbyintf(a);
    }
}

static double calculate_double(cw_op op, double a, double b, double c)
{
    switch (op) {
    case CW_OP_FADD: return a + b;
    case CW_OP_FSUB: return a - b;
    case CW_OP_FMUL: return a * b;
    case CW_OP_FDIV: return a / b;
    case CW_OP_FMA: return fma(a, b, c);
    case CW_OP_FSQRT: return sqrt(a);
    default: assert(op == CW_OP_FROUND); return nearbyint(a);
    }
}

static uint64_t round_once(long double exact, unsigned bits)
{
    /* Left to itself the compiler converts directly, with tricks that assume the default mode. */
    volatile long double value = exact;
    return bits == 32 ? cw_vm_from_float((float)value) : from_double((double)value);
}

static uint64_t minimum(double a, double b, unsigned bits)
{
    return narrow(isnan(b) || a < b || (a == b && signbit(a)) ? a : b, bits);
}

static uint64_t maximum(double a, double b, unsigned bits)
{
    return narrow(isnan(b) || a > b || (a == b && !signbit(a)) ? a : b, bits);
}

static uint64_t saturate(double value, unsigned bits)
{
    return value > 0 ? narrow(CW_MIN(value, 1.0), bits) : 0;
}

static uint64_t to_signed(double value, unsigned bits)
{
    double limit = (double)sign_bit(bits);
    if (value >= limit) {
        return sign_bit(bits) - 1;
    }
    if (value <= -limit) {
        return sign_bit(bits);
    }
    return isnan(value) ? 0 : (uint64_t)(int64_t)value & cw_low_bits(bits);
}

static uint64_t to_unsigned(double value, unsigned bits)
{
    if (value >= 2 * (double)sign_bit(bits)) {
        return cw_low_bits(bits);
    }
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t to_half(float value)
{
    return isnan(value) ? 0x7fff : (half_bits){.value = (_Float16)value}.bits;
}

uint64_t cw_vm_flush(unsigned bits, uint64_t value)
{
    uint64_t least_normal = bits == 32 ? cw_vm_from_float(FLT_MIN) : from_double(DBL_MIN);
    return (value & ~sign_bit(bits)) < least_normal ? value & sign_bit(bits) : value;
}

uint64_t cw_vm_add_floats(unsigned bits, uint64_t a, uint64_t b)
{
    return bits == 32 ? cw_vm_from_float(cw_vm_as_float(a) + cw_vm_as_float(b))
                      : from_double(as_double(a) + as_double(b));
}

/* In the host's current rounding mode. */
static uint64_t evaluate(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned bits = step->source_bits;
    switch (step->op) {
    case CW_OP_FEQ: return widen(a, bits) == widen(b, bits);
    case CW_OP_FNE: return widen(a, bits) != widen(b, bits);
    case CW_OP_FLT: return widen(a, bits) < widen(b, bits);
    case CW_OP_FLE: return widen(a, bits) <= widen(b, bits);
    case CW_OP_FNEG: return a ^ sign_bit(bits);
    case CW_OP_FABS: return a & ~sign_bit(bits);
    case CW_OP_FMIN: return minimum(widen(a, bits), widen(b, bits), bits);
    case CW_OP_FMAX: return maximum(widen(a, bits), widen(b, bits), bits);
    case CW_OP_FLUSH: return cw_vm_flush(bits, a);
    case CW_OP_SATURATE: return saturate(widen(a, bits), bits);
    case CW_OP_FCONVERT: return narrow(widen(a, bits), step->bits);
    case CW_OP_S_TO_FLOAT: return round_once((long double)cw_sign_extend(a, bits), step->bits);
    case CW_OP_U_TO_FLOAT: return round_once((long double)a, step->bits);
    case CW_OP_FLOAT_TO_S: return to_signed(widen(a, bits), step->bits);
    case CW_OP_FLOAT_TO_U: return to_unsigned(widen(a, bits), step->bits);
    case CW_OP_HALF_TO_FLOAT:
        return cw_vm_from_float((float)(half_bits){.bits = (uint16_t)a}.value);
    case CW_OP_FLOAT_TO_HALF: return to_half(cw_vm_as_float(a));
    default: break;
    }
    if (bits == 32) {
        return cw_vm_from_float(
            calculate_float(step->op, cw_vm_as_float(a), cw_vm_as_float(b), cw_vm_as_float(c)));
    }
    return from_double(calculate_double(step->op, as_double(a), as_double(b), as_double(c)));
}

static uint64_t evaluate_directed(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    static const int modes[] = {
        [CW_ROUND_ZERO] = FE_TOWARDZERO, [CW_ROUND_DOWN] = FE_DOWNWARD, [CW_ROUND_UP] = FE_UPWARD};
    /* Passing through volatile objects pins the arithmetic between the changes of mode. */
    volatile uint64_t first = a;
    fesetround(modes[step->rounding]);
    volatile uint64_t result = evaluate(step, first, b, c);
    fesetround(FE_TONEAREST);
    return result;
}

uint64_t cw_vm_float(const cw_vm_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    return step->rounding == CW_ROUND_NEAREST ? evaluate(step, a, b, c)
                                              : evaluate_directed(step, a, b, c);
}

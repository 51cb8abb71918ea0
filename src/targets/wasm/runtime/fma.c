/* Fused multiply-add, which WebAssembly lacks. wasi-libc's is wrong near ties and in the sign of
 * zero. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 wide;

typedef union {
    double value;
    uint64_t bits;
} double_bits;

/* The sum is rounded to odd, so that rounding it again is harmless. */
float fmaf(float x, float y, float z)
{
    double product = (double)x * y;
    double_bits sum = {product + z};
    double share = sum.value - product;
    double error = (product - (sum.value - share)) + (z - share);
    if (isfinite(sum.value) && error != 0 && sum.bits % 2 == 0) {
        sum.bits += (error > 0) == (sum.value > 0) ? 1 : -1;
    }
    return (float)sum.value;
}

/* The value is digits * 2^exponent. */
typedef struct {
    bool is_negative;
    int exponent;
    wide digits;
} real;

/* Puts the highest bit in place 126, which leaves room for a carry. */
static real normalise(real a)
{
    uint64_t high = a.digits >> 64;
    int shift = (high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)a.digits)) - 1;
    return (real){a.is_negative, a.exponent - shift, a.digits << shift};
}

static real unpack(double value)
{
    uint64_t bits = (double_bits){value}.bits;
    int field = (int)(bits >> 52) & 0x7ff;
    return (real){value < 0, (field ? field : 1) - 1075,
                  (bits << 12 >> 12) | (uint64_t)(field != 0) << 52};
}

static wide shift_right_sticky(wide digits, int count)
{
    return count >= 128 ? digits != 0 : digits >> count | ((digits >> count << count) != digits);
}

static double pack(real a)
{
    enum { DROPPED = 126 - 52 };
    a = a.digits >> 127 ? (real){a.is_negative, a.exponent + 1, shift_right_sticky(a.digits, 1)}
                        : normalise(a);
    int field = a.exponent + DROPPED + 1075;
    uint64_t digits =
        (uint64_t)shift_right_sticky(a.digits, DROPPED - 2 + (field < 1 ? 1 - field : 0));
    digits = (digits + 1 + (digits >> 2 & 1)) >> 2;
    double size =
        field >= 0x7ff
            ? INFINITY
            : (double_bits){.bits = ((uint64_t)(field < 1 ? 0 : field - 1) << 52) + digits}.value;
    return a.is_negative ? -size : size;
}

double fma(double x, double y, double z)
{
    if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y)) {
        return (x * y) + z;
    }
    if (z == 0 || !isfinite(z)) {
        return z == 0 ? x * y : z;
    }
    real first = unpack(x);
    real second = unpack(y);
    real a = normalise((real){first.is_negative != second.is_negative,
                              first.exponent + second.exponent, first.digits * second.digits});
    real b = normalise(unpack(z));
    bool is_larger = a.exponent == b.exponent ? a.digits > b.digits : a.exponent > b.exponent;
    real sum = is_larger ? a : b;
    real other = is_larger ? b : a;
    wide small = shift_right_sticky(other.digits, sum.exponent - other.exponent);
    sum.digits += a.is_negative == b.is_negative ? small : -small;
    return sum.digits ? pack(sum) : 0;
}

// IEEE 754 arithmetic on integers, for any precision up to 53 bits.

const NEAREST = 0u;

const TOWARDS_ZERO = 1u;

const DOWN = 2u;

const UP = 3u;

// An exponent this far out, or even a quarter as far, means zero or infinity.
const BEYOND = 200000;

// The value is significand * 2^(exponent - 63). Unless it is zero, the significand's top bit is set.
// A result that is not exact has some bit set below those that rounding looks at.
struct Real {
    is_nan: bool,
    negative: bool,
    exponent: i32,
    significand: Long,
}

fn is_zero(a: Real) -> bool {
    return a.exponent < -BEYOND / 4;
}

fn is_infinite(a: Real) -> bool {
    return a.exponent > BEYOND / 4;
}

fn normalise(is_nan: bool, negative: bool, exponent: i32, digits: Long) -> Real {
    let zeros = leading_zeros_i64(digits).x;
    let own = select(exponent - i32(zeros), -BEYOND, zeros == 64u);
    return Real(is_nan, negative, own, shift_left(digits, zeros));
}

fn sticky(lost: Long) -> Long {
    return Long(u32((lost.x | lost.y) != 0u), 0u);
}

fn shift_right_sticky(a: Long, count: u32) -> Long {
    return shift_right(a, count) | sticky(shift_left(a, 64u - min(count, 64u)));
}

fn rounds_away(a: Real, rounding: u32) -> bool {
    return rounding == select(UP, DOWN, a.negative);
}

// Drops at least two bits of the significand.
fn round_off(a: Real, count: u32, rounding: u32) -> Long {
    let digits = shift_right_sticky(a.significand, count - 2u);
    let kept = shift_right(digits, 2u);
    let rest = digits.x & 3u;
    let directed = (rest != 0u) & rounds_away(a, rounding);
    let grows = select(directed, (rest + (kept.x & 1u) > 2u), rounding == NEAREST);
    return add_i64(kept, Long(u32(grows), 0u));
}

// The fraction comes at the top of its 64 bits.
fn decode_real(negative: bool, field: i32, fraction: Long, bias: i32) -> Real {
    let is_special = field > 2 * bias;
    let digits = shift_right(fraction, 1u) | Long(0u, u32(field != 0) << 31u);
    let exponent = select(max(field, 1) - bias, BEYOND, is_special);
    return normalise(is_special & any(fraction != Long()), negative, exponent, digits);
}

// The bits of the magnitude.
fn encode_real(a: Real, rounding: u32, digits: u32, bias: i32) -> Long {
    let infinity = shift_left(Long(u32(2 * bias + 1), 0u), digits - 1u);
    let field = a.exponent + bias;
    let kept = round_off(a, 64u - digits + u32(max(1 - field, 0)), rounding);
    let finite = add_i64(shift_left(Long(u32(max(field - 1, 0)), 0u), digits - 1u), kept);
    let overflows = is_infinite(a) | (rounding == NEAREST) | rounds_away(a, rounding);
    let largest = sub_i64(infinity, Long(u32(!overflows), 0u));
    let number = select(select(finite, largest, field > 2 * bias), Long(), is_zero(a));
    return select(number, infinity | sub_i64(infinity, Long(1u, 0u)), a.is_nan);
}

fn real_from_unsigned(a: Long) -> Real {
    return normalise(false, false, 63, a);
}

fn real_from_signed(a: Long) -> Real {
    return normalise(false, is_negative(a), 63, negate_if(is_negative(a), a));
}

fn real_to_unsigned(a: Real, bits: i32) -> Long {
    let whole = select(shift_right(a.significand, u32(63 - a.exponent)), ~Long(), a.exponent >= bits);
    return select(whole, Long(), a.is_nan | a.negative);
}

fn real_to_signed(a: Real, bits: i32) -> Long {
    let limit = sub_i64(shift_left(Long(1u, 0u), u32(bits - 1)), Long(u32(!a.negative), 0u));
    let whole = select(shift_right(a.significand, u32(63 - a.exponent)), limit, a.exponent >= bits - 1);
    return select(negate_if(a.negative, whole), Long(), a.is_nan);
}

fn round_real(a: Real, rounding: u32) -> Real {
    let is_whole = (a.exponent > 52) | is_zero(a);
    let digits = select(round_off(a, u32(63 - a.exponent), rounding), a.significand, is_whole);
    return normalise(a.is_nan, a.negative, select(63, a.exponent, is_whole), digits);
}

// `digits` is the sum of the magnitudes or their difference, with one more bit at the top.
fn finish_sum(a: Real, b: Real, first_is_larger: bool, exponent: i32, digits: Long, rounding: u32) -> Real {
    let differ = a.negative != b.negative;
    let is_nan = a.is_nan | b.is_nan | (differ & is_infinite(a) & is_infinite(b));
    let cancels = differ & all(digits == Long());
    let negative = select(select(b.negative, a.negative, first_is_larger), rounding == DOWN, cancels);
    return normalise(is_nan, negative, exponent + 1, digits);
}

fn is_larger(a: Real, b: Real) -> bool {
    return select((a.exponent > b.exponent), le_u_i64(b.significand, a.significand), a.exponent == b.exponent);
}

fn add_reals(a: Real, b: Real, rounding: u32) -> Real {
    let first = is_larger(a, b);
    let large = shift_right(select(b.significand, a.significand, first), 1u);
    let distance = u32(abs(a.exponent - b.exponent));
    let small = shift_right_sticky(select(a.significand, b.significand, first), distance + 1u);
    let digits = add_i64(large, negate_if(a.negative != b.negative, small));
    return finish_sum(a, b, first, max(a.exponent, b.exponent), digits, rounding);
}

fn product_is_nan(a: Real, b: Real) -> bool {
    return a.is_nan | b.is_nan | (is_zero(a) & is_infinite(b)) | (is_infinite(a) & is_zero(b));
}

fn multiply_reals(a: Real, b: Real) -> Real {
    let digits = mul_high_u_i64(a.significand, b.significand) | sticky(mul_i64(a.significand, b.significand));
    return normalise(product_is_nan(a, b), a.negative != b.negative, a.exponent + b.exponent + 1, digits);
}

// On 128 bits, with the low word first.
fn shift_wide_sticky(a: vec4u, count: u32) -> vec4u {
    let n = min(count, 127u);
    let b = select(a, vec4u(a.zw, 0u, 0u), n >= 64u);
    let c = select(b, vec4u(b.yzw, 0u), (n & 32u) != 0u);
    let lost = select(0u, a.x | a.y, n >= 64u) | select(0u, b.x, (n & 32u) != 0u) | ((c.x << 1u) << ~n);
    return (c >> vec4u(n)) | ((vec4u(c.yzw, 0u) << vec4u(1u)) << vec4u(~n)) | vec4u(u32(lost != 0u), 0u, 0u, 0u);
}

fn fuse_reals(a: Real, b: Real, c: Real, rounding: u32) -> Real {
    let low = mul_i64(a.significand, b.significand);
    let high = mul_high_u_i64(a.significand, b.significand);
    let spare = u32(!is_negative(high));
    let wide = vec4u(shift_left(low, spare), shift_left(high, spare) | Long((low.y >> 31u) & spare, 0u));
    let exponent = a.exponent + b.exponent + 1 - i32(spare);
    let product = Real(product_is_nan(a, b), a.negative != b.negative, exponent, wide.zw);
    let first = is_larger(product, c);
    let addend = vec4u(Long(), c.significand);
    let large = shift_wide_sticky(select(addend, wide, first), 1u);
    let small = shift_wide_sticky(select(wide, addend, first), u32(abs(exponent - c.exponent)) + 1u);
    let differ = product.negative != c.negative;
    let bottom = add_i64(large.xy, negate_if(differ, small.xy));
    let carry = select(lt_u_i64(bottom, large.xy), lt_u_i64(large.xy, small.xy), differ);
    let top = add_i64(large.zw, negate_if(differ, add_i64(small.zw, Long(u32(carry), 0u))));
    let zeros = leading_zeros_i64(top).x;
    let digits = shift_left(top, zeros) | shift_right_sticky(bottom, 64u - zeros);
    return finish_sum(product, c, first, max(exponent, c.exponent) - i32(zeros), digits, rounding);
}

fn divide_reals(a: Real, b: Real, digits: i32) -> Real {
    let divisor = shift_right(b.significand, 1u);
    var remainder = shift_right(a.significand, 1u);
    var quotient = Long();
    for (var i = 0; i < digits + 3; i++) {
        let fits = le_u_i64(divisor, remainder);
        remainder = shift_left(select(remainder, sub_i64(remainder, divisor), fits), 1u);
        quotient = shift_left(quotient | Long(u32(fits), 0u), 1u);
    }
    let is_nan = a.is_nan | b.is_nan | (is_zero(a) & is_zero(b)) | (is_infinite(a) & is_infinite(b));
    let exponent = a.exponent - b.exponent + 60 - digits;
    return normalise(is_nan, a.negative != b.negative, exponent, quotient | sticky(remainder));
}

fn root_of_real(a: Real, digits: i32) -> Real {
    var pending = shift_right(a.significand, u32(~a.exponent & 1));
    var remainder = Long();
    var root = Long();
    for (var i = 0; i < digits + 3; i++) {
        remainder = shift_left(remainder, 2u) | Long(pending.y >> 30u, 0u);
        pending = shift_left(pending, 2u);
        let trial = shift_left(root, 1u) | Long(1u, 0u);
        let fits = le_u_i64(trial, remainder);
        remainder = select(remainder, sub_i64(remainder, trial), fits);
        root = shift_left(root | Long(u32(fits), 0u), 1u);
    }
    let is_nan = a.is_nan | (a.negative & !is_zero(a));
    return normalise(is_nan, a.negative, (a.exponent >> 1u) + 60 - digits, root | sticky(remainder));
}

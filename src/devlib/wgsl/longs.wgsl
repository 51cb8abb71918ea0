// Integers of 64 bits.

// The low word comes first.
alias Long = vec2u;

fn extend_s(word: u32) -> Long {
    return Long(word, u32(i32(word) >> 31u));
}

fn add_i64(a: Long, b: Long) -> Long {
    let sum = a + b;
    return Long(sum.x, sum.y + u32(sum.x < a.x));
}

fn sub_i64(a: Long, b: Long) -> Long {
    return Long(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn negate_if(condition: bool, a: Long) -> Long {
    return select(a, sub_i64(Long(), a), condition);
}

fn is_negative(a: Long) -> bool {
    return i32(a.y) < 0;
}

fn multiply_words(a: u32, b: u32) -> Long {
    return Long(a * b, mul_high_u_i32(a, b));
}

fn mul_i64(a: Long, b: Long) -> Long {
    return multiply_words(a.x, b.x) + Long(0u, a.x * b.y + a.y * b.x);
}

fn mul_high_u_i64(a: Long, b: Long) -> Long {
    let middle = add_i64(multiply_words(a.y, b.x), Long(mul_high_u_i32(a.x, b.x), 0u));
    let other = add_i64(multiply_words(a.x, b.y), Long(middle.x, 0u));
    return add_i64(add_i64(multiply_words(a.y, b.y), Long(middle.y, 0u)), Long(other.y, 0u));
}

fn mul_high_s_i64(a: Long, b: Long) -> Long {
    let excess = add_i64(select(Long(), b, is_negative(a)), select(Long(), a, is_negative(b)));
    return sub_i64(mul_high_u_i64(a, b), excess);
}

fn lt_u_i64(a: Long, b: Long) -> bool {
    return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn lt_s_i64(a: Long, b: Long) -> bool {
    return select((i32(a.y) < i32(b.y)), (a.x < b.x), a.y == b.y);
}

fn le_u_i64(a: Long, b: Long) -> bool {
    return !lt_u_i64(b, a);
}

fn le_s_i64(a: Long, b: Long) -> bool {
    return !lt_s_i64(b, a);
}

fn min_u_i64(a: Long, b: Long) -> Long {
    return select(b, a, lt_u_i64(a, b));
}

fn min_s_i64(a: Long, b: Long) -> Long {
    return select(b, a, lt_s_i64(a, b));
}

fn max_u_i64(a: Long, b: Long) -> Long {
    return select(a, b, lt_u_i64(a, b));
}

fn max_s_i64(a: Long, b: Long) -> Long {
    return select(a, b, lt_s_i64(a, b));
}

// WGSL takes the count of a shift modulo 32.
fn shift_left(a: Long, count: u32) -> Long {
    let near = Long(a.x << count, (a.y << count) | ((a.x >> 1u) >> ~count));
    return select(select(near, Long(0u, near.x), count >= 32u), Long(), count >= 64u);
}

fn shift_right(a: Long, count: u32) -> Long {
    let near = Long((a.x >> count) | ((a.y << 1u) << ~count), a.y >> count);
    return select(select(near, Long(near.y, 0u), count >= 32u), Long(), count >= 64u);
}

fn shl_i64(a: Long, count: Long) -> Long {
    return shift_left(a, select(count.x, 64u, count.y != 0u));
}

fn shr_u_i64(a: Long, count: Long) -> Long {
    return shift_right(a, select(count.x, 64u, count.y != 0u));
}

fn shr_s_i64(a: Long, count: Long) -> Long {
    let signs = extend_s(a.y).yy;
    return shr_u_i64(a ^ signs, count) ^ signs;
}

fn popcount_i64(a: Long) -> Long {
    return Long(countOneBits(a.x) + countOneBits(a.y), 0u);
}

fn leading_zeros_i64(a: Long) -> Long {
    return Long(select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u), 0u);
}

fn reverse_bits_i64(a: Long) -> Long {
    return reverseBits(a.yx);
}

// The quotient, and then the remainder.
fn divide_longs(a: Long, b: Long) -> vec4u {
    if all(b == Long()) {
        return vec4u(~b, a);
    }
    if (a.y | b.y) == 0u {
        return vec4u(a.x / b.x, 0u, a.x % b.x, 0u);
    }
    var quotient = Long();
    var remainder = a;
    for (var bit = i32(leading_zeros_i64(b).x - leading_zeros_i64(a).x); bit >= 0; bit--) {
        let part = shift_left(b, u32(bit));
        let fits = le_u_i64(part, remainder);
        remainder = select(remainder, sub_i64(remainder, part), fits);
        quotient = shift_left(quotient, 1u) | Long(u32(fits), 0u);
    }
    return vec4u(quotient, remainder);
}

fn div_u_i64(a: Long, b: Long) -> Long {
    return divide_longs(a, b).xy;
}

fn rem_u_i64(a: Long, b: Long) -> Long {
    return divide_longs(a, b).zw;
}

fn divide_magnitudes(a: Long, b: Long) -> vec4u {
    return divide_longs(negate_if(is_negative(a), a), negate_if(is_negative(b), b));
}

fn div_s_i64(a: Long, b: Long) -> Long {
    return negate_if(is_negative(a ^ b) & any(b != Long()), divide_magnitudes(a, b).xy);
}

fn rem_s_i64(a: Long, b: Long) -> Long {
    return negate_if(is_negative(a), divide_magnitudes(a, b).zw);
}

// f64, on its bits.

// The bits of an f64, with the low word first.
alias Double = vec2u;

fn unpack_f64(a: Double) -> Real {
    return decode_real(is_negative(a), i32((a.y >> 20u) & 0x7ffu), shift_left(a, 12u), 1023);
}

fn pack_f64(a: Real, rounding: u32) -> Double {
    return encode_real(a, rounding, 53u, 1023) | Double(0u, u32(a.negative & !a.is_nan) << 31u);
}

fn fneg_f64(a: Double) -> Double {
    return a ^ Double(0u, 0x80000000u);
}

fn fabs_f64(a: Double) -> Double {
    return Double(a.x, a.y & 0x7fffffffu);
}

fn is_nan_f64(a: Double) -> bool {
    return lt_u_i64(Double(0u, 0x7ff00000u), fabs_f64(a));
}

// A signed integer with the same place in the order.
fn rank_f64(a: Double) -> Long {
    return negate_if(is_negative(a), fabs_f64(a));
}

fn feq_f64(a: Double, b: Double) -> bool {
    return !is_nan_f64(a) & all(rank_f64(a) == rank_f64(b));
}

fn flt_f64(a: Double, b: Double) -> bool {
    return !is_nan_f64(a) & !is_nan_f64(b) & lt_s_i64(rank_f64(a), rank_f64(b));
}

fn flush_f64(a: Double) -> Double {
    return select(a, Double(0u, a.y & 0x80000000u), (a.y & 0x7ff00000u) == 0u);
}

fn saturate_f64(a: Double) -> Double {
    return select(min_u_i64(a, Double(0u, 0x3ff00000u)), Double(), is_negative(a) | is_nan_f64(a));
}

fn fma_f64(a: Double, b: Double, c: Double, rounding: u32) -> Double {
    return pack_f64(fuse_reals(unpack_f64(a), unpack_f64(b), unpack_f64(c), rounding), rounding);
}

fn fadd_f64(a: Double, b: Double, rounding: u32) -> Double {
    return pack_f64(add_reals(unpack_f64(a), unpack_f64(b), rounding), rounding);
}

fn fsub_f64(a: Double, b: Double, rounding: u32) -> Double {
    return fadd_f64(a, fneg_f64(b), rounding);
}

fn fmul_f64(a: Double, b: Double, rounding: u32) -> Double {
    return pack_f64(multiply_reals(unpack_f64(a), unpack_f64(b)), rounding);
}

fn fdiv_f64(a: Double, b: Double, rounding: u32) -> Double {
    return pack_f64(divide_reals(unpack_f64(a), unpack_f64(b), 53), rounding);
}

fn fsqrt_f64(a: Double, rounding: u32) -> Double {
    return pack_f64(root_of_real(unpack_f64(a), 53), rounding);
}

fn fround_f64(a: Double, rounding: u32) -> Double {
    return pack_f64(round_real(unpack_f64(a), rounding), NEAREST);
}

fn fne_f64(a: Double, b: Double) -> bool {
    return !feq_f64(a, b);
}

fn fle_f64(a: Double, b: Double) -> bool {
    return flt_f64(a, b) | feq_f64(a, b);
}

fn fmin_f64(a: Double, b: Double) -> Double {
    return select(select(b, a, flt_f64(a, b) | is_nan_f64(b)), a | b, feq_f64(a, b));
}

fn fmax_f64(a: Double, b: Double) -> Double {
    return select(select(b, a, flt_f64(b, a) | is_nan_f64(b)), a & b, feq_f64(a, b));
}

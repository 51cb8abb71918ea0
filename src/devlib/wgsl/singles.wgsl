// f32 and f16, on their bits.

// The bits of an f32.
alias Single = u32;

fn unpack_f32(a: Single) -> Real {
    return decode_real((i32(a) < 0), i32((a >> 23u) & 0xffu), Long(0u, a << 9u), 127);
}

fn pack_f32(a: Real, rounding: u32) -> Single {
    return encode_real(a, rounding, 24u, 127).x | (u32(a.negative & !a.is_nan) << 31u);
}

fn fneg_f32(a: Single) -> Single {
    return a ^ 0x80000000u;
}

fn fabs_f32(a: Single) -> Single {
    return a & 0x7fffffffu;
}

fn is_nan_f32(a: Single) -> bool {
    return fabs_f32(a) > 0x7f800000u;
}

// A signed integer with the same place in the order.
fn rank_f32(a: Single) -> i32 {
    return select(i32(a), -i32(fabs_f32(a)), i32(a) < 0);
}

fn feq_f32(a: Single, b: Single) -> bool {
    return !is_nan_f32(a) & (rank_f32(a) == rank_f32(b));
}

fn flt_f32(a: Single, b: Single) -> bool {
    return !is_nan_f32(a) & !is_nan_f32(b) & (rank_f32(a) < rank_f32(b));
}

fn flush_f32(a: Single) -> Single {
    return select(a, a & 0x80000000u, (a & 0x7f800000u) == 0u);
}

fn saturate_f32(a: Single) -> Single {
    return select(min(a, 0x3f800000u), 0u, a > 0x7f800000u);
}

// The product is exact in a Real.
fn fma_f32(a: Single, b: Single, c: Single, rounding: u32) -> Single {
    return pack_f32(add_reals(multiply_reals(unpack_f32(a), unpack_f32(b)), unpack_f32(c), rounding), rounding);
}

fn fadd_f32(a: Single, b: Single, rounding: u32) -> Single {
    return pack_f32(add_reals(unpack_f32(a), unpack_f32(b), rounding), rounding);
}

fn fsub_f32(a: Single, b: Single, rounding: u32) -> Single {
    return fadd_f32(a, fneg_f32(b), rounding);
}

fn fmul_f32(a: Single, b: Single, rounding: u32) -> Single {
    return pack_f32(multiply_reals(unpack_f32(a), unpack_f32(b)), rounding);
}

fn fdiv_f32(a: Single, b: Single, rounding: u32) -> Single {
    return pack_f32(divide_reals(unpack_f32(a), unpack_f32(b), 24), rounding);
}

fn fsqrt_f32(a: Single, rounding: u32) -> Single {
    return pack_f32(root_of_real(unpack_f32(a), 24), rounding);
}

fn fround_f32(a: Single, rounding: u32) -> Single {
    return pack_f32(round_real(unpack_f32(a), rounding), NEAREST);
}

fn fne_f32(a: Single, b: Single) -> bool {
    return !feq_f32(a, b);
}

fn fle_f32(a: Single, b: Single) -> bool {
    return flt_f32(a, b) | feq_f32(a, b);
}

fn fmin_f32(a: Single, b: Single) -> Single {
    return select(select(b, a, flt_f32(a, b) | is_nan_f32(b)), a | b, feq_f32(a, b));
}

fn fmax_f32(a: Single, b: Single) -> Single {
    return select(select(b, a, flt_f32(b, a) | is_nan_f32(b)), a & b, feq_f32(a, b));
}

fn half_to_float(bits: u32) -> Single {
    let size = bits & 0x7fffu;
    let finite = select((size << 13u) + (112u << 23u), bitcast<u32>(f32(size) * 0x1p-24f), size < 0x400u);
    let number = select(finite, 0x7f800000u, size == 0x7c00u) | ((bits & 0x8000u) << 16u);
    return select(number, 0x7fffffffu, size > 0x7c00u);
}

fn float_to_half(a: Single) -> u32 {
    let size = fabs_f32(a);
    let normal = min((size - (112u << 23u) + 0xfffu + ((size >> 13u) & 1u)) >> 13u, 0x7c00u);
    let subnormal = u32(round(bitcast<f32>(min(size, 113u << 23u)) * 0x1p24f));
    let number = select(normal, subnormal, size < (113u << 23u)) | ((a >> 16u) & 0x8000u);
    return select(number, 0x7fffu, is_nan_f32(a));
}

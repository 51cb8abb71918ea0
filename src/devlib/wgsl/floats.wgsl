// Help for WGSL's own f32.

fn float_of(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

// The same value, but the compiler cannot know that, so it cannot reorder arithmetic around it.
fn rounded(a: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a) ^ launch.zero);
}

// WGSL's fma may round twice. This finds the errors of the product and the sum, and adds them back.
fn careful_fma(a: f32, b: f32, c: f32) -> f32 {
    let a_high = float_of(bitcast<u32>(a) & 0xfffff000u);
    let b_high = float_of(bitcast<u32>(b) & 0xfffff000u);
    let a_low = rounded(a - a_high);
    let b_low = rounded(b - b_high);
    let product = rounded(a * b);
    let coarse = rounded(rounded(a_high * b_high - product) + a_high * b_low);
    let product_error = rounded(rounded(coarse + a_low * b_high) + a_low * b_low);
    let sum = rounded(product + c);
    let share = rounded(sum - product);
    let sum_error = rounded(rounded(product - rounded(sum - share)) + rounded(c - share));
    let error = rounded(sum_error + product_error);
    return select(sum, sum + error, fabs_f32(bitcast<u32>(error)) - 1u < 0x7f7fffffu);
}

fn float_to_signed(a: f32) -> u32 {
    let whole = select(u32(i32(clamp(a, -0x1p31f, 0x1.fffffep30f))), 0x7fffffffu, a >= 0x1p31f);
    return select(whole, 0u, is_nan_f32(bitcast<u32>(a)));
}

fn float_to_unsigned(a: f32) -> u32 {
    let whole = select(u32(clamp(a, 0f, 0x1.fffffep31f)), 0xffffffffu, a >= 0x1p32f);
    return select(whole, 0u, is_nan_f32(bitcast<u32>(a)));
}

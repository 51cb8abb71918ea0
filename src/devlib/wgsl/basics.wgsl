// What every shader has, and the operations on words. targets/wgsl/library.c gives the rules for
// these files.

override block_x: u32 = 256u;

override block_y: u32 = 1u;

override block_z: u32 = 1u;

override dynamic_shared_size: u32 = 0u;

override thread_count = block_x * block_y * block_z;

var<private> this_thread: u32;

var<private> this_block: vec3u;

// Keeps the value out of a constant expression, where WGSL refuses an overflow.
fn at_run_time(value: u32) -> u32 {
    return value;
}

fn argument_word(at: u32) -> u32 {
    return args[at / 4u][at % 4u];
}

fn part_of(word: u32, byte: u32, bits: u32) -> u32 {
    return (word >> (byte % 4u * 8u)) & ((1u << bits) - 1u);
}

fn with_part(word: u32, byte: u32, value: u32, bits: u32) -> u32 {
    return insertBits(word, value, byte % 4u * 8u, bits);
}

fn shl_i32(a: u32, count: u32) -> u32 {
    return select(0u, a << count, count < 32u);
}

fn shr_u_i32(a: u32, count: u32) -> u32 {
    return select(0u, a >> count, count < 32u);
}

fn shr_s_i32(a: u32, count: u32) -> u32 {
    return u32(i32(a) >> min(count, 31u));
}

fn div_u_i32(a: u32, b: u32) -> u32 {
    return select(a / b, 0xffffffffu, b == 0u);
}

fn div_s_i32(a: u32, b: u32) -> u32 {
    return select(u32(i32(a) / i32(b)), 0xffffffffu, b == 0u);
}

fn rem_u_i32(a: u32, b: u32) -> u32 {
    return select(a % b, a, b == 0u);
}

// Vulkan leaves the remainder of a negative number undefined.
fn rem_s_i32(a: u32, b: u32) -> u32 {
    return a - u32(i32(a) / i32(b)) * b;
}

fn mul_high_u_i32(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn mul_high_s_i32(a: u32, b: u32) -> u32 {
    return mul_high_u_i32(a, b) - select(0u, b, i32(a) < 0) - select(0u, a, i32(b) < 0);
}

fn bytes_of(word: u32, is_signed: bool) -> vec4u {
    let bytes = (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    return select(bytes, (bytes ^ vec4u(0x80u)) - 0x80u, is_signed);
}

fn dot4(a: u32, b: u32, sum: u32, a_is_signed: bool, b_is_signed: bool) -> u32 {
    return sum + dot(bytes_of(a, a_is_signed), bytes_of(b, b_is_signed));
}

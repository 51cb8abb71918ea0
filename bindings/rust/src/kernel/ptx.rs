//! PTX's meaning, where Rust's own operations differ. Translated kernels use these. Integers are
//! unsigned, and a function says if it reads them as signed.

use super::context::{CONTEXT, fault};
use crate::Ptr;

/// Operations that are defined for every input.
#[allow(missing_docs)]
pub trait Bits: Sized {
    /// A count of the width or more shifts every bit out.
    fn shift_left(self, count: Self) -> Self;
    fn shift_right(self, count: Self) -> Self;
    fn shift_right_signed(self, count: Self) -> Self;
    /// A quotient by zero has all its bits set, and the remainder is the dividend.
    fn quotient(self, divisor: Self) -> Self;
    fn quotient_signed(self, divisor: Self) -> Self;
    fn remainder(self, divisor: Self) -> Self;
    fn remainder_signed(self, divisor: Self) -> Self;
    /// The high half of the product.
    fn high_product(self, other: Self) -> Self;
    fn high_product_signed(self, other: Self) -> Self;
}

macro_rules! bits {
    ($($name:ty, $signed:ty;)*) => {$(
        impl Bits for $name {
            #[inline]
            fn shift_left(self, count: Self) -> Self {
                if count < Self::BITS as Self { self << count } else { 0 }
            }
            #[inline]
            fn shift_right(self, count: Self) -> Self {
                if count < Self::BITS as Self { self >> count } else { 0 }
            }
            #[inline]
            fn shift_right_signed(self, count: Self) -> Self {
                (self as $signed >> count.min(Self::BITS as Self - 1)) as Self
            }
            #[inline]
            fn quotient(self, divisor: Self) -> Self {
                self.checked_div(divisor).unwrap_or(Self::MAX)
            }
            #[inline]
            fn quotient_signed(self, divisor: Self) -> Self {
                if divisor == 0 { Self::MAX } else { (self as $signed).wrapping_div(divisor as $signed) as Self }
            }
            #[inline]
            fn remainder(self, divisor: Self) -> Self {
                self.checked_rem(divisor).unwrap_or(self)
            }
            #[inline]
            fn remainder_signed(self, divisor: Self) -> Self {
                if divisor == 0 { self } else { (self as $signed).wrapping_rem(divisor as $signed) as Self }
            }
            #[inline]
            fn high_product(self, other: Self) -> Self {
                ((self as u128 * other as u128) >> Self::BITS) as Self
            }
            #[inline]
            fn high_product_signed(self, other: Self) -> Self {
                ((self as $signed as i128 * other as $signed as i128) >> Self::BITS) as Self
            }
        }
    )*};
}

bits! { u8, i8; u16, i16; u32, i32; u64, i64; }

/// Operations on floats.
#[allow(missing_docs)]
pub trait Real: Sized {
    /// A number wins over a NaN, and -0 is less than +0.
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
    /// A subnormal becomes a zero of its sign.
    fn flush(self) -> Self;
    /// Clamps to between +0 and 1. A NaN gives +0.
    fn saturate(self) -> Self;
}

macro_rules! reals {
    ($($name:ty),*) => {$(
        impl Real for $name {
            #[inline]
            fn least(self, other: Self) -> Self {
                if self == other { Self::from_bits(self.to_bits() | other.to_bits()) } else if self < other || other.is_nan() { self } else { other }
            }
            #[inline]
            fn greatest(self, other: Self) -> Self {
                -(-self).least(-other)
            }
            #[inline]
            fn flush(self) -> Self {
                if self.is_subnormal() { Self::copysign(0.0, self) } else { self }
            }
            #[inline]
            fn saturate(self) -> Self {
                if self > 0.0 { self.min(1.0) } else { 0.0 }
            }
        }
    )*};
}

reals!(f32, f64);

/// From the bits of an f16.
pub fn half_to_float(bits: u16) -> f32 {
    let size = u32::from(bits & 0x7fff);
    let magnitude = match size {
        ..0x400 => size as f32 / (1 << 24) as f32,
        0x400..0x7c00 => f32::from_bits((size << 13) + (112 << 23)),
        0x7c00 => f32::INFINITY,
        _ => f32::NAN,
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

/// To the bits of the nearest f16.
pub fn float_to_half(value: f32) -> u16 {
    let size = value.abs().to_bits();
    let magnitude = match size {
        ..0x3880_0000 => (value.abs() * (1 << 24) as f32).round_ties_even() as u32,
        0x7f80_0001.. => return 0x7fff,
        _ => ((size - (112 << 23) + 0xfff + ((size >> 13) & 1)) >> 13).min(0x7c00),
    };
    magnitude as u16 | u16::from(value.is_sign_negative()) << 15
}

/// Whether the address lies in so many bytes from the pointer on, or just past them.
pub fn is_within(pointer: impl Into<Ptr<u8>>, size: u32, address: u64) -> bool {
    address.wrapping_sub(pointer.into().address()) <= size.into()
}

/// Ends the launch with that message. The caller returns.
pub fn trap(message: &str) {
    fault(format_args!("{message}"));
}

/// Nanoseconds since 1970. wasm32 has no clock, so there each reading is a microsecond after the last.
pub fn clock() -> u64 {
    use std::sync::atomic::{AtomicU64, Ordering};
    static READING: AtomicU64 = AtomicU64::new(0);
    if cfg!(target_family = "wasm") {
        return READING.fetch_add(1000, Ordering::Relaxed);
    }
    std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64)
}

/// `%dynamic_smem_size`.
pub fn dynamic_shared_size() -> u32 {
    CONTEXT.with(|context| context.launch.get().shared_memory)
}

/// `%smid`.
pub fn processor() -> u32 {
    CONTEXT.with(|context| context.launch.get().worker)
}

/// `%nsmid`.
pub fn processor_count() -> u32 {
    CONTEXT.with(|context| context.launch.get().worker_count)
}

/// `%gridid`.
pub fn launch_number() -> u32 {
    CONTEXT.with(|context| context.launch.get().number)
}

/// The low or the high word of the address of the grid's barrier, which only a cooperative launch has.
pub fn workspace_half(half: u32) -> u32 {
    (CONTEXT.with(|context| context.launch.get().workspace) >> (32 * half)) as u32
}

//! CUDA's functions that Rust's numbers have no method for.

use std::f64::consts::FRAC_2_SQRT_PI;

use super::bounds::Offset;
use crate::{Plain, PtrMut};

/// `f32` or `f64`.
pub trait Float: Plain + Into<f64> {
    #[doc(hidden)]
    fn narrow(value: f64) -> Self;
}

impl Float for f32 {
    fn narrow(value: f64) -> Self {
        value as Self
    }
}

impl Float for f64 {
    fn narrow(value: f64) -> Self {
        value
    }
}

/// The error function.
pub fn erf<T: Float>(value: T) -> T {
    let x: f64 = value.into();
    if x.abs() >= 6.0 {
        return T::narrow(x.signum());
    }
    // The series of erf(x) exp(x * x), whose terms all have one sign.
    let (mut sum, mut term, mut divisor) = (x, x, 1.0);
    while term.abs() > sum.abs() * f64::EPSILON / 4.0 {
        divisor += 2.0;
        term *= 2.0 * x * x / divisor;
        sum += term;
    }
    T::narrow((FRAC_2_SQRT_PI * (-x * x).exp() * sum).clamp(-1.0, 1.0))
}

/// `sincos`.
pub fn sin_cos<T: Float>(angle: T, sine: PtrMut<T>, cosine: PtrMut<T>) {
    let both = angle.into().sin_cos();
    sine.write(T::narrow(both.0));
    cosine.write(T::narrow(both.1));
}

/// `__ffs`: the place of the lowest bit that is set, from 1, or 0 if there is none.
#[inline]
pub fn first_set(bits: impl Offset) -> i32 {
    if bits.widen() == 0 { 0 } else { bits.widen().trailing_zeros() as i32 + 1 }
}

/// `__mul24`.
#[inline]
pub fn mul24(a: i32, b: i32) -> i32 {
    (a << 8 >> 8).wrapping_mul(b << 8 >> 8)
}

/// `__umul24`.
#[inline]
pub fn umul24(a: u32, b: u32) -> u32 {
    (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff)
}

//! Atomic operations. Each gives the old value, and all are sequentially consistent.

use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::{Plain, Ptr, PtrMut};

/// A number of up to 64 bits.
pub trait Atom: Plain + PartialOrd {
    #[doc(hidden)]
    unsafe fn load(place: *mut Self) -> Self;
    #[doc(hidden)]
    unsafe fn change(place: *mut Self, change: impl Fn(Self) -> Option<Self>) -> Self;
    #[doc(hidden)]
    fn plus(self, other: Self) -> Self;
}

macro_rules! atoms {
    ($($name:ty, $bits:ty, $atomic:ty, $plus:expr;)*) => {$(
        impl Atom for $name {
            #[inline]
            unsafe fn load(place: *mut Self) -> Self {
                Self::from_ne_bytes(unsafe { <$atomic>::from_ptr(place.cast()) }.load(SeqCst).to_ne_bytes())
            }

            #[inline]
            unsafe fn change(place: *mut Self, change: impl Fn(Self) -> Option<Self>) -> Self {
                let value = |bits: $bits| Self::from_ne_bytes(bits.to_ne_bytes());
                let on_bits = |old| change(value(old)).map(|new| <$bits>::from_ne_bytes(new.to_ne_bytes()));
                let (Ok(old) | Err(old)) = unsafe { <$atomic>::from_ptr(place.cast()) }.fetch_update(SeqCst, SeqCst, on_bits);
                value(old)
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    )*};
}

atoms! {
    u8, u8, AtomicU8, u8::wrapping_add;
    u16, u16, AtomicU16, u16::wrapping_add;
    u32, u32, AtomicU32, u32::wrapping_add;
    i32, u32, AtomicU32, i32::wrapping_add;
    u64, u64, AtomicU64, u64::wrapping_add;
    i64, u64, AtomicU64, i64::wrapping_add;
    f32, u32, AtomicU32, std::ops::Add::add;
    f64, u64, AtomicU64, std::ops::Add::add;
}

/// Replaces the value with a function of it, which may be called more than once.
#[inline]
pub fn update<T: Atom>(pointer: PtrMut<T>, change: impl Fn(T) -> T) -> T {
    // SAFETY: the element is in bounds and aligned.
    unsafe { T::change(pointer.element(0), |old| Some(change(old))) }
}

/// A `volatile` read.
#[inline]
pub fn load<T: Atom>(pointer: impl Into<Ptr<T>>) -> T {
    // SAFETY: as above.
    unsafe { T::load(pointer.into().place()) }
}

/// `atomicExch`, or a `volatile` write.
#[inline]
pub fn exchange<T: Atom>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |_| value)
}

/// `atomicCAS`.
#[inline]
pub fn compare_and_swap<T: Atom + Eq>(pointer: PtrMut<T>, expected: T, value: T) -> T {
    // SAFETY: as above.
    unsafe { T::change(pointer.element(0), |old| (old == expected).then_some(value)) }
}

/// `atomicAdd`.
#[inline]
pub fn add<T: Atom>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old.plus(value))
}

/// `atomicMin`.
#[inline]
pub fn min<T: Atom + Ord>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old.min(value))
}

/// `atomicMax`.
#[inline]
pub fn max<T: Atom + Ord>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old.max(value))
}

/// `atomicAnd`.
#[inline]
pub fn and<T: Atom + BitAnd<Output = T>>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old & value)
}

/// `atomicOr`.
#[inline]
pub fn or<T: Atom + BitOr<Output = T>>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old | value)
}

/// `atomicXor`.
#[inline]
pub fn xor<T: Atom + BitXor<Output = T>>(pointer: PtrMut<T>, value: T) -> T {
    update(pointer, |old| old ^ value)
}

/// `atomicInc`.
#[inline]
pub fn increment(pointer: PtrMut<u32>, limit: u32) -> u32 {
    update(pointer, |old| if old < limit { old + 1 } else { 0 })
}

/// `atomicDec`.
#[inline]
pub fn decrement(pointer: PtrMut<u32>, limit: u32) -> u32 {
    update(pointer, |old| old.wrapping_sub(1).min(limit))
}

/// `__threadfence`.
#[inline]
pub fn fence() {
    std::sync::atomic::fence(SeqCst);
}

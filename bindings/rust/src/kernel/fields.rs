//! C's arrays and pointers, as they lie in memory.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::bounds::{Offset, bad_access};
use crate::{Buffer, Plain, Ptr, PtrMut};

/// `T[N]`. Any integer can index it, and one that is out of bounds ends the launch with an error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Array<T, const N: usize>(pub [T; N]);

// SAFETY: it is an array of such values.
unsafe impl<T: Plain, const N: usize> Plain for Array<T, N> {}

#[inline]
fn beyond<T, const N: usize>(index: i64) -> *mut T {
    let offset = (index as u64).wrapping_mul(size_of::<T>() as u64);
    bad_access(usize::MAX, size_of::<[T; N]>(), offset)
}

impl<T: Plain, I: Offset, const N: usize> Index<I> for Array<T, N> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        let found = usize::try_from(index.widen()).ok().and_then(|at| self.0.get(at));
        // SAFETY: a bad access gets memory that nothing depends on.
        found.unwrap_or_else(|| unsafe { &*beyond::<T, N>(index.widen()) })
    }
}

impl<T: Plain, I: Offset, const N: usize> IndexMut<I> for Array<T, N> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        let found = usize::try_from(index.widen()).ok().and_then(|at| self.0.get_mut(at));
        // SAFETY: as above.
        found.unwrap_or_else(|| unsafe { &mut *beyond::<T, N>(index.widen()) })
    }
}

/// A `T *` in a structure or a buffer. It has no bounds, and does not keep its memory alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address<T>(u64, PhantomData<T>);

// SAFETY: it is a number.
unsafe impl<T: Plain> Plain for Address<T> {}

impl<T: Plain> Address<T> {
    /// # Safety
    ///
    /// All that is reached through the pointer must be valid memory.
    #[inline]
    pub unsafe fn pointer(self) -> PtrMut<T> {
        unsafe { PtrMut::raw(self.0) }
    }
}

impl<T: Plain> From<Ptr<T>> for Address<T> {
    fn from(pointer: Ptr<T>) -> Self {
        Self(pointer.address(), PhantomData)
    }
}

impl<T: Plain> From<PtrMut<T>> for Address<T> {
    fn from(pointer: PtrMut<T>) -> Self {
        Self(pointer.address(), PhantomData)
    }
}

/// See [`Buffer::address`].
impl<T: Plain> From<&Buffer<T>> for Address<T> {
    fn from(buffer: &Buffer<T>) -> Self {
        Self(buffer.address(), PhantomData)
    }
}

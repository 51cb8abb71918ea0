//! Pointers that know their bounds. An access beyond them ends the launch with an error.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::ptr::with_exposed_provenance_mut;

use super::bounds::{NULL_SIZE, Offset, bad_access};
use crate::{Array, Plain};

/// A kernel's `T *`. Any integer can index it.
#[derive(Clone, Copy)]
pub struct PtrMut<T> {
    /// The bytes that it may reach.
    start: usize,
    size: usize,
    /// The offsets below this can hold a `T`. It is zero if the pointer is misaligned.
    limit: usize,
    /// Where it points, in bytes from the start. That may be out of bounds.
    offset: u64,
    element: PhantomData<*mut T>,
}

/// A kernel's `const T *`.
#[derive(Clone, Copy)]
pub struct Ptr<T>(PtrMut<T>);

impl<T> From<PtrMut<T>> for Ptr<T> {
    fn from(pointer: PtrMut<T>) -> Self {
        Self(pointer)
    }
}

impl<T: Plain> PtrMut<T> {
    /// It reaches nothing.
    pub const NULL: Self = Self { start: 0, size: 0, limit: 0, offset: 0, element: PhantomData };

    #[inline]
    fn new(start: usize, size: usize, offset: u64) -> Self {
        let is_aligned = start.wrapping_add(offset as usize).is_multiple_of(align_of::<T>());
        let limit = if is_aligned { (size + 1).saturating_sub(size_of::<T>()) } else { 0 };
        Self { start, size, limit, offset, element: PhantomData }
    }

    /// # Safety
    ///
    /// The bounds must be valid memory for as long as the pointer is used.
    #[inline]
    pub(crate) unsafe fn within(address: u64, bounds: Range<u64>) -> Self {
        let size = (bounds.end - bounds.start) as usize;
        Self::new(bounds.start as usize, size, address.wrapping_sub(bounds.start))
    }

    /// A pointer of unknown origin. Only null and misaligned accesses through it are caught.
    ///
    /// # Safety
    ///
    /// All that is reached through it must be valid memory.
    #[inline]
    pub unsafe fn raw(address: u64) -> Self {
        Self::new(NULL_SIZE, usize::MAX - NULL_SIZE, address.wrapping_sub(NULL_SIZE as u64))
    }

    /// Like all that gives a place, it checks the bounds.
    #[inline]
    pub(crate) fn element(self, index: impl Offset) -> *mut T {
        let offset = self.offset(index).offset;
        if offset < self.limit as u64 {
            with_exposed_provenance_mut(self.start + offset as usize)
        } else {
            bad_access(self.start, self.size, offset)
        }
    }

    /// `pointer + count`.
    #[inline]
    pub fn offset(self, count: impl Offset) -> Self {
        let bytes = (count.widen() as u64).wrapping_mul(size_of::<T>() as u64);
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// The pointer as a number.
    #[inline]
    pub fn address(self) -> u64 {
        self.offset.wrapping_add(self.start as u64)
    }

    /// A pointer with the same bounds, to any type at that address.
    #[inline]
    pub fn at<U: Plain>(self, address: u64) -> PtrMut<U> {
        PtrMut::new(self.start, self.size, address.wrapping_sub(self.start as u64))
    }

    /// The same, that many bytes on from this pointer.
    #[inline]
    pub fn byte<U: Plain>(self, offset: u32) -> PtrMut<U> {
        self.at(self.address().wrapping_add(offset.into()))
    }

    /// `*pointer = value`.
    #[inline]
    pub fn write(mut self, value: T) {
        self[0] = value;
    }

    /// The same pointer, for reading.
    #[inline]
    pub fn cast_const(self) -> Ptr<T> {
        Ptr(self)
    }
}

impl<T: Plain> Ptr<T> {
    /// It reaches nothing.
    pub const NULL: Self = Self(PtrMut::NULL);

    /// A pointer to a constant.
    #[inline]
    pub fn to(value: &'static T) -> Self {
        Self(PtrMut::new(std::ptr::from_ref(value).expose_provenance(), size_of::<T>(), 0))
    }

    /// `pointer + count`.
    #[inline]
    pub fn offset(self, count: impl Offset) -> Self {
        Self(self.0.offset(count))
    }

    /// The pointer as a number.
    #[inline]
    pub fn address(self) -> u64 {
        self.0.address()
    }

    /// A pointer with the same bounds, to any type at that address.
    #[inline]
    pub fn at<U: Plain>(self, address: u64) -> Ptr<U> {
        Ptr(self.0.at(address))
    }

    pub(crate) fn place(self) -> *mut T {
        self.0.element(0)
    }
}

macro_rules! both {
    ($($name:ident),*) => {$(
        impl<T: Plain> $name<T> {
            /// `pointer == nullptr`.
            #[inline]
            pub fn is_null(self) -> bool {
                self.address() == 0
            }

            /// `(U *)pointer`.
            #[inline]
            pub fn cast<U: Plain>(self) -> $name<U> {
                self.at(self.address())
            }

            /// `&pointer->field`, given as `|it| &it.field`.
            #[inline]
            pub fn field<U: Plain>(self, pick: impl Fn(&T) -> &U) -> $name<U> {
                let model = T::ZERO;
                let offset = std::ptr::from_ref(pick(&model)).addr().wrapping_sub((&raw const model).addr());
                self.at(self.address().wrapping_add(offset as u64))
            }

            /// `*pointer`.
            #[inline]
            pub fn read(self) -> T {
                self[0]
            }
        }

        impl<T: Plain, const N: usize> $name<Array<T, N>> {
            /// A pointer to the array's first element.
            #[inline]
            pub fn flatten(self) -> $name<T> {
                self.cast()
            }
        }

        impl<T: Plain> Deref for $name<T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self[0]
            }
        }
    )*};
}

both!(Ptr, PtrMut);

impl<T: Plain> DerefMut for PtrMut<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self[0]
    }
}

impl<T: Plain, I: Offset> Index<I> for PtrMut<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        // SAFETY: it is in bounds, and a kernel has no data race.
        unsafe { &*self.element(index) }
    }
}

impl<T: Plain, I: Offset> IndexMut<I> for PtrMut<T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.element(index) }
    }
}

impl<T: Plain, I: Offset> Index<I> for Ptr<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        &self.0[index]
    }
}

/// `pointer[index].field` or `pointer->field`, without a reference to the whole element. Use it
/// where another block may be writing one of the other fields.
#[macro_export]
macro_rules! field {
    ($pointer:ident $([$index:expr])? $(. $name:ident)+) => {
        *$pointer$(.offset($index))?.field(|it| &it$(.$name)+)
    };
}

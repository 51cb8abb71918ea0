//! Pointers that know their bounds. An access beyond them ends the launch with an error.

use std::cell::UnsafeCell;
use std::ops::{Index, IndexMut, Range};

use super::context::fault;
use crate::Plain;

/// A kernel's `T *`. Any integer can index it.
pub struct PtrMut<T> {
    /// The first element that it may reach, and how many there are.
    base: *mut T,
    len: usize,
    /// The element that it points at, which may be out of bounds.
    cursor: i64,
}

/// A kernel's `const T *`.
pub struct Ptr<T>(PtrMut<T>);

impl<T> Clone for PtrMut<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PtrMut<T> {}
impl<T> Copy for Ptr<T> {}

impl<T> From<PtrMut<T>> for Ptr<T> {
    fn from(pointer: PtrMut<T>) -> Self {
        Self(pointer)
    }
}

/// An integer that can index a pointer. 64 bits wrap, as they do in an address.
pub trait Offset: Copy {
    #[doc(hidden)]
    fn widen(self) -> i64;
}

macro_rules! offsets {
    ($($name:ty),*) => {$(
        impl Offset for $name {
            #[inline]
            fn widen(self) -> i64 {
                self as i64
            }
        }
    )*};
}

offsets!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// Where a bad access goes if the fault cannot unwind.
#[cold]
fn nowhere<T>() -> *mut T {
    #[repr(align(256))]
    struct Sink(UnsafeCell<[u8; 4096]>);
    thread_local!(static SINK: Sink = const { Sink(UnsafeCell::new([0; 4096])) });
    assert!(size_of::<T>() <= size_of::<Sink>(), "a bad access to a large element");
    SINK.with(|sink| sink.0.get().cast())
}

#[cold]
#[inline(never)]
fn out_of_bounds<T>(index: i64, len: usize) -> *mut T {
    fault(format_args!("index {index} is out of bounds for {len} elements"));
    nowhere()
}

#[cold]
#[inline(never)]
fn bad_address<T>(offset: u64, size: usize) -> *mut T {
    let fits = offset.checked_add(size_of::<T>() as u64).is_some_and(|end| end <= size as u64);
    let problem = if fits { "misaligned" } else { "out of bounds" };
    fault(format_args!(
        "an access of {} bytes at offset {} of {size} is {problem}",
        size_of::<T>(),
        offset as i64
    ));
    nowhere()
}

impl<T: Plain> PtrMut<T> {
    /// # Safety
    ///
    /// The bounds must be valid memory for as long as the pointer is used.
    pub(crate) unsafe fn within(address: u64, bounds: Range<u64>) -> Self {
        let size = size_of::<T>().max(1) as u64;
        let is_usable =
            (bounds.start..=bounds.end).contains(&address) && address % align_of::<T>() as u64 == 0;
        let cursor = if is_usable { (address - bounds.start) / size } else { 0 };
        let first = address - cursor * size;
        let len = if is_usable { (bounds.end - first) / size } else { 0 };
        Self {
            base: std::ptr::with_exposed_provenance_mut(first as usize),
            len: len as usize,
            cursor: cursor as i64,
        }
    }

    /// The one element at an address of unknown origin.
    ///
    /// # Safety
    ///
    /// It must be valid memory for as long as the pointer is used. Null and misaligned ones are caught.
    #[inline]
    pub unsafe fn raw(address: u64) -> Self {
        let mut base = std::ptr::with_exposed_provenance_mut::<T>(address as usize);
        if address < 256 || !base.is_aligned() {
            fault(format_args!(
                "address {address:#x} is {}",
                if address < 256 { "null" } else { "misaligned" }
            ));
            base = nowhere();
        }
        Self { base, len: 1, cursor: 0 }
    }

    /// Like all that gives a place, it checks the bounds.
    #[inline]
    pub(crate) fn element(self, index: impl Offset) -> *mut T {
        let place = self.cursor.wrapping_add(index.widen());
        if (place as u64) < self.len as u64 {
            self.base.wrapping_add(place as usize)
        } else {
            out_of_bounds(place, self.len)
        }
    }

    /// `pointer + count`.
    #[inline]
    pub fn offset(self, count: impl Offset) -> Self {
        Self { cursor: self.cursor.wrapping_add(count.widen()), ..self }
    }

    /// The pointer as a number.
    #[inline]
    pub fn address(self) -> u64 {
        (self.base.expose_provenance() as u64)
            .wrapping_add((self.cursor as u64).wrapping_mul(size_of::<T>() as u64))
    }

    /// The one element of any type at that address, which must be within this pointer's bounds.
    #[inline]
    pub fn at<U: Plain>(self, address: u64) -> PtrMut<U> {
        let offset = address.wrapping_sub(self.base.addr() as u64);
        let size = self.len * size_of::<T>();
        let base = self.base.wrapping_byte_add(offset as usize).cast::<U>();
        let fits = size.checked_sub(size_of::<U>()).is_some_and(|last| offset <= last as u64);
        PtrMut {
            base: if fits && base.is_aligned() { base } else { bad_address(offset, size) },
            len: 1,
            cursor: 0,
        }
    }

    /// The same, that many bytes on from this pointer.
    #[inline]
    pub fn byte<U: Plain>(self, offset: u32) -> PtrMut<U> {
        self.at(self.address().wrapping_add(offset.into()))
    }

    /// `*pointer`.
    #[inline]
    pub fn read(self) -> T {
        self[0]
    }

    /// `*pointer = value`.
    #[inline]
    pub fn write(mut self, value: T) {
        self[0] = value;
    }
}

impl<T: Plain> Ptr<T> {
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

    /// The one element of any type at that address, which must be within this pointer's bounds.
    #[inline]
    pub fn at<U: Plain>(self, address: u64) -> Ptr<U> {
        Ptr(self.0.at(address))
    }

    /// `*pointer`.
    #[inline]
    pub fn read(self) -> T {
        self[0]
    }

    pub(crate) fn place(self) -> *mut T {
        self.0.element(0)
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

//! Indexes, and what happens when one is out of bounds.

use std::cell::UnsafeCell;

use super::context::fault;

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
fn nowhere<T>() -> *mut T {
    #[repr(align(256))]
    struct Sink(UnsafeCell<[u8; 4096]>);
    thread_local!(static SINK: Sink = const { Sink(UnsafeCell::new([0; 4096])) });
    assert!(size_of::<T>() <= size_of::<Sink>(), "a bad access to a large element");
    SINK.with(|sink| sink.0.get().cast())
}

/// For an element at that offset in so many bytes.
#[cold]
#[inline(never)]
pub fn bad_access<T>(offset: u64, size: usize) -> *mut T {
    let (offset, size, each) = (offset as i64, size as i64, size_of::<T>().max(1) as i64);
    let fits = (0..=size - each).contains(&offset);
    if !fits && offset % each == 0 {
        fault(format_args!(
            "index {} is out of bounds for {} elements",
            offset / each,
            size / each
        ));
    } else {
        let problem = if fits { "misaligned" } else { "out of bounds" };
        fault(format_args!("an access of {each} bytes at offset {offset} of {size} is {problem}"));
    }
    nowhere()
}

/// For a pointer that has no bounds to tell of.
#[cold]
#[inline(never)]
pub fn bad_address<T>(address: u64) -> *mut T {
    let is_aligned = address.is_multiple_of(align_of::<T>() as u64);
    let problem = if is_aligned { "null, or in no buffer" } else { "misaligned" };
    fault(format_args!("address {address:#x} is {problem}"));
    nowhere()
}

//! Indexes, and what happens when one is out of bounds.

use std::alloc::Layout;
use std::cell::UnsafeCell;

use super::context::fault;

/// No memory lies below this address.
pub const NULL_SIZE: usize = 256;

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

/// Where a bad access goes if the fault cannot unwind. Elsewhere this tells the optimiser that it has.
#[inline(always)]
fn nowhere<T>() -> *mut T {
    #[repr(align(256))]
    struct Sink(UnsafeCell<[u8; 4096]>);
    thread_local!(static SINK: Sink = const { Sink(UnsafeCell::new([0; 4096])) });
    if cfg!(panic = "unwind") {
        std::process::abort();
    }
    assert!(size_of::<T>() <= size_of::<Sink>(), "a bad access to a large element");
    SINK.with(|sink| sink.0.get().cast())
}

#[cold]
#[inline(never)]
fn report(start: usize, size: i64, offset: i64, element: Layout) {
    let (address, each) =
        ((start as u64).wrapping_add(offset as u64), element.size().max(1) as i64);
    let fits = (0..=size - each).contains(&offset);
    if start <= NULL_SIZE {
        let is_aligned = address.is_multiple_of(element.align() as u64);
        let problem = if is_aligned { "null, or in no buffer" } else { "misaligned" };
        fault(format_args!("address {address:#x} is {problem}"));
    } else if !fits && offset % each == 0 {
        fault(format_args!(
            "index {} is out of bounds for {} elements",
            offset / each,
            size / each
        ));
    } else {
        let problem = if fits { "misaligned" } else { "out of bounds" };
        fault(format_args!("an access of {each} bytes at offset {offset} of {size} is {problem}"));
    }
}

/// For an element at that offset in so many bytes from the start.
#[inline(always)]
pub fn bad_access<T>(start: usize, size: usize, offset: u64) -> *mut T {
    report(start, size as i64, offset as i64, Layout::new::<T>());
    nowhere()
}

//! Shared and local memory. Both start as zeros.

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut, Range};
use std::panic::Location;

use super::context::{CONTEXT, SHARED};
use crate::{Plain, PtrMut};

const ALIGNMENT: usize = 1024;

/// Zeroed bytes on the heap, which do not move.
pub struct Bytes {
    start: *mut u8,
    size: usize,
}

// SAFETY: it owns the bytes, and hands out only their addresses.
unsafe impl Send for Bytes {}
unsafe impl Sync for Bytes {}

impl Bytes {
    fn layout(size: usize) -> Layout {
        Layout::from_size_align(size.max(1), ALIGNMENT).expect("memory of an impossible size")
    }

    pub fn new(size: usize) -> Self {
        // SAFETY: the size is not zero.
        let start = unsafe { std::alloc::alloc_zeroed(Self::layout(size)) };
        assert!(!start.is_null(), "there is no memory for {size} bytes");
        Self { start, size }
    }

    pub fn range(&self) -> Range<u64> {
        let address = self.start.expose_provenance() as u64;
        address..address + self.size as u64
    }

    fn pointer<T: Plain>(&self) -> PtrMut<T> {
        // SAFETY: a kernel does not keep a pointer beyond the life of its memory.
        unsafe { PtrMut::within(self.range().start, self.range()) }
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { std::alloc::dealloc(self.start, Self::layout(self.size)) };
    }
}

/// The place in the code that asks for an array, unless it is dynamic.
type Asker = Option<&'static Location<'static>>;

/// The arrays of the blocks that run side by side, by slot.
#[derive(Default)]
pub struct SharedWindow(Vec<Vec<(Asker, Bytes)>>);

impl SharedWindow {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Makes it ready for other blocks, and gives whether it has been used.
    pub fn clear(&mut self) -> bool {
        self.0.truncate(1);
        for (_, bytes) in self.0.iter().flatten() {
            // SAFETY: each range is its own.
            unsafe { bytes.start.write_bytes(0, bytes.size) };
        }
        !self.0.is_empty()
    }

    fn find<T: Plain>(&mut self, asker: Asker, size: usize) -> PtrMut<T> {
        let slot = CONTEXT.with(|context| context.slot.get()) as usize;
        self.0.resize_with(self.0.len().max(slot + 1), Vec::new);
        let arrays = &mut self.0[slot];
        let is_wanted = |own: Asker| {
            own.map(std::ptr::from_ref) == asker.map(std::ptr::from_ref) || own == asker
        };
        let known = arrays.iter().position(|(own, bytes)| bytes.size == size && is_wanted(*own));
        let at = known.unwrap_or_else(|| {
            arrays.push((asker, Bytes::new(size)));
            arrays.len() - 1
        });
        arrays[at].1.pointer()
    }
}

/// A `__shared__` array. It can be used as a [`PtrMut`].
#[derive(Clone, Copy)]
pub struct SharedMemory<T>(PtrMut<T>);

impl<T: Plain> SharedMemory<T> {
    /// All the threads of a block that make this call get the same elements.
    #[track_caller]
    pub fn new(len: usize) -> Self {
        let place = Some(Location::caller());
        Self(
            SHARED.with_borrow_mut(|window| window.find(place, len.saturating_mul(size_of::<T>()))),
        )
    }

    /// A pointer to the first element.
    #[inline]
    pub fn pointer(self) -> PtrMut<T> {
        self.0
    }

    /// `extern __shared__`: as many elements as the launch has made room for.
    pub fn dynamic() -> Self {
        Self::window(0)
    }

    /// That many bytes, followed by the dynamic ones. This is how PTX sees shared memory.
    pub fn window(static_size: usize) -> Self {
        let size =
            static_size + CONTEXT.with(|context| context.launch.get().shared_memory) as usize;
        Self(SHARED.with_borrow_mut(|window| window.find(None, size)))
    }
}

impl<T> Deref for SharedMemory<T> {
    type Target = PtrMut<T>;

    fn deref(&self) -> &PtrMut<T> {
        &self.0
    }
}

impl<T> DerefMut for SharedMemory<T> {
    fn deref_mut(&mut self) -> &mut PtrMut<T> {
        &mut self.0
    }
}

/// A thread's own variable, for one that has its address taken.
pub struct Local<T>(UnsafeCell<T>);

impl<T: Plain> Local<T> {
    /// With its first value.
    #[inline]
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    /// The variable must not move or be dropped while the pointer is in use.
    #[inline]
    pub fn pointer(&self) -> PtrMut<T> {
        let address = self.0.get().expose_provenance() as u64;
        // SAFETY: a kernel does not keep a pointer beyond the life of its memory.
        unsafe { PtrMut::within(address, address..address + size_of::<T>() as u64) }
    }
}

/// All of a thread's own memory as bytes. This is how PTX sees it.
#[repr(C, align(256))]
pub struct LocalMemory<const SIZE: usize>(Local<[u8; SIZE]>);

impl<const SIZE: usize> Default for LocalMemory<SIZE> {
    fn default() -> Self {
        Self(Local::new([0; SIZE]))
    }
}

impl<const SIZE: usize> LocalMemory<SIZE> {
    /// As for [`Local::pointer`].
    #[inline]
    pub fn pointer(&self) -> PtrMut<u8> {
        self.0.pointer().cast()
    }
}

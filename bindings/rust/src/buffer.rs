use std::any::Any;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use crate::operation::lock;
use crate::pool::Piece;
use crate::{Device, Error, Event, Plain, Result};

/// Where a buffer lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// As from `cudaMalloc`. The host cannot touch it.
    Device,
    /// As from `cudaMallocHost`.
    Pinned,
    /// As from `cudaMallocManaged`.
    Unified,
}

pub(crate) enum Origin {
    Pool(Piece),
    /// A `Vec` that was moved in. It is `None` once it has been moved out.
    Adopted(Mutex<Option<Box<dyn Any + Send>>>),
}

/// Memory, which lasts until its buffers are dropped and its operations have ended.
pub(crate) struct Storage {
    pub device: Device,
    pub address: u64,
    pub size: usize,
    pub placement: Placement,
    pub origin: Origin,
    /// The end of the last operation that uses it.
    pub last_use: Mutex<Option<Event>>,
    /// Why its contents mean nothing, if an operation that wrote it failed.
    pub damage: Mutex<Option<Error>>,
}

impl Storage {
    fn new(
        device: &Device,
        address: u64,
        size: usize,
        placement: Placement,
        origin: Origin,
    ) -> Arc<Self> {
        let (last_use, damage) = Default::default();
        Arc::new(Self {
            device: device.clone(),
            address,
            size,
            placement,
            origin,
            last_use,
            damage,
        })
    }

    pub fn allocate(device: &Device, size: usize, placement: Placement) -> Result<Arc<Self>> {
        let piece = device.pool.take(size, placement)?;
        Ok(Self::new(device, piece.address, size, placement, Origin::Pool(piece)))
    }

    pub fn adopt<T: Plain>(device: &Device, mut values: Vec<T>) -> Arc<Self> {
        let size = size_of_val(values.as_slice());
        let address = values.as_mut_ptr().expose_provenance() as u64;
        Self::new(
            device,
            address,
            size,
            Placement::Device,
            Origin::Adopted(Mutex::new(Some(Box::new(values)))),
        )
    }

    pub fn check(&self) -> Result<()> {
        lock(&self.damage).clone().map_or(Ok(()), Err)
    }

    fn settle(&self) -> Result<()> {
        let last_use = lock(&self.last_use).clone();
        last_use.inspect(|event| event.wait());
        self.check()
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Origin::Pool(piece) = self.origin {
            self.device.pool.give_back(piece);
        }
    }
}

/// An array in a device's memory. A [`Stream`](crate::Stream) makes, reads and writes it.
///
/// Operations on one buffer run in the order of the calls, whatever their streams. A clone shares the
/// memory until either is written. A buffer may be dropped while a launch uses it.
#[derive(Clone)]
pub struct Buffer<T> {
    /// The outer count is of buffers alone. Operations hold the inner one.
    #[allow(clippy::redundant_allocation)]
    storage: Arc<Arc<Storage>>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Plain> Buffer<T> {
    pub(crate) fn new(storage: Arc<Storage>, len: usize) -> Self {
        Self { storage: Arc::new(storage), len, element: PhantomData }
    }

    pub(crate) fn storage(&self) -> &Arc<Storage> {
        &self.storage
    }

    pub(crate) fn is_shared(&mut self) -> bool {
        Arc::get_mut(&mut self.storage).is_none()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where it lies.
    pub fn placement(&self) -> Placement {
        self.storage.placement
    }

    /// For an unsafe kernel that takes a pointer as a number. Such a launch does not keep the buffer
    /// alive, order its uses or unshare it.
    pub fn address(&self) -> u64 {
        self.storage.address
    }

    /// The same memory, as elements of another type.
    pub fn cast<U: Plain>(self) -> Result<Buffer<U>> {
        let (size, each) = (self.storage.size, size_of::<U>());
        if each == 0 || size % each != 0 || !self.address().is_multiple_of(align_of::<U>() as u64) {
            return Err(Error::Memory(format!(
                "this buffer of {size} bytes cannot hold elements of {each}"
            )));
        }
        Ok(Buffer { storage: self.storage, len: size / each, element: PhantomData })
    }

    fn on_host(&self) -> Result<*mut T> {
        if self.placement() == Placement::Device {
            return Err(Error::Memory("the host can touch only pinned and unified buffers".into()));
        }
        self.storage.settle()?;
        Ok(std::ptr::with_exposed_provenance_mut(self.address() as usize))
    }

    /// A pinned or unified buffer's elements, once the work on it has ended.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: a write needs `&mut self`, and one through a clone goes to a copy.
        Ok(unsafe { std::slice::from_raw_parts(self.on_host()?, self.len) })
    }

    /// The same, to change them.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        if self.is_shared() {
            let copy =
                Storage::allocate(&self.storage.device, self.storage.size, self.placement())?;
            let copy = Self::new(copy, self.len);
            // SAFETY: the two are apart and of one size.
            unsafe { self.on_host()?.copy_to_nonoverlapping(copy.on_host()?, self.len) };
            *self = copy;
        }
        // SAFETY: no other buffer has the memory, and no operation uses it.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.on_host()?, self.len) })
    }
}

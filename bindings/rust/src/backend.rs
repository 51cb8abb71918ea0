//! What a device is made of. Implement [`Backend`] to add one.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub use crate::executor::{RustBackend, Share};
use crate::{Block, Error, Grid, Placement, Result};

/// One argument of a launch.
#[derive(Clone, Debug)]
pub struct Value {
    bytes: Vec<u8>,
    pub(crate) bounds: Range<u64>,
}

impl Value {
    /// A value that is not a pointer.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), bounds: 0..0 }
    }

    pub(crate) fn plain<T: crate::Plain>(value: T) -> Self {
        // SAFETY: it has no padding.
        Self::from_bytes(unsafe {
            std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>())
        })
    }

    /// A pointer, through which a kernel may reach those addresses.
    ///
    /// # Safety
    ///
    /// They must stay valid for as long as a launch uses the value.
    pub unsafe fn pointer(address: u64, bounds: Range<u64>) -> Self {
        Self { bounds, ..Self::plain(address) }
    }

    /// As the kernel gets it.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn read<T: crate::Plain>(&self) -> T {
        assert_eq!(self.bytes.len(), size_of::<T>(), "an argument has the wrong size");
        // SAFETY: the size is right, and any bits will do.
        unsafe { self.bytes.as_ptr().cast::<T>().read_unaligned() }
    }
}

/// What a kernel is made of.
#[derive(Clone)]
#[non_exhaustive]
pub enum Code {
    /// A function with `#[kernel]`. [`RustBackend`] runs it.
    Rust(fn(&Share)),
    /// What [`Backend::load`] gave.
    Loaded(Arc<dyn Any + Send + Sync>),
}

/// A launch whose shape has been checked.
#[derive(Clone)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Launch {
    pub name: Arc<str>,
    pub code: Code,
    pub grid: Grid,
    pub block: Block,
    pub arguments: Vec<Value>,
}

/// A device's memory and its way to run kernels. Each call returns when its work is done. Streams,
/// pooling and the ordering of work are added by the crate.
///
/// # Safety
///
/// Allocations must be distinct and aligned to 256 bytes. The host must be able to use them at the same
/// address, unless their placement is `Device` and `has_host_memory` is false.
pub unsafe trait Backend: Send + Sync + 'static {
    /// For messages.
    fn name(&self) -> &str;

    /// Whether kernels can use any of the host's memory, so that a `Vec` need not be copied.
    fn has_host_memory(&self) -> bool;

    /// The size is not zero. The memory need not be cleared, but must count as initialised.
    fn allocate(&self, size: usize, placement: Placement) -> Result<u64>;

    /// # Safety
    ///
    /// The arguments must be those of an allocation that nothing uses.
    unsafe fn free(&self, address: u64, size: usize, placement: Placement);

    /// Either address may be the host's. With no source it writes zeros.
    ///
    /// # Safety
    ///
    /// Both ranges must be valid, and nothing else may be writing them.
    unsafe fn copy(&self, target: u64, source: Option<u64>, size: usize) -> Result<()>;

    /// Loads CUDA source, PTX or a fat binary, as the suffix of `name` says.
    fn load(&self, name: &str, _code: &[u8]) -> Result<Arc<dyn Any + Send + Sync>> {
        Err(Error::Backend(format!("the {} device cannot load '{name}'", self.name())))
    }

    /// # Safety
    ///
    /// The arguments must suit the kernel.
    unsafe fn launch(&self, launch: &Launch) -> Result<()>;
}

//! Runs CUDA kernels as Rust: those that `crosswarp translate --to rust` writes, and your own.
//!
//! ```
//! use crosswarp::prelude::*;
//!
//! #[kernel]
//! fn double(mut values: PtrMut<f32>, n: u32) {
//!     let i = block::index().x * block::dim().x + thread::index().x;
//!     if i < n {
//!         values[i] *= 2.0;
//!     }
//! }
//!
//! fn main() -> crosswarp::Result<()> {
//!     let stream = Device::rust().stream();
//!     let mut values = stream.upload(vec![1.0, 2.0, 3.0])?;
//!     double::launch(&stream, Grid::new(1), Block::new(32), &mut values, 3).wait()?;
//!     assert_eq!(stream.download(values).wait()?, [2.0, 4.0, 6.0]);
//!     Ok(())
//! }
//! ```
//!
//! # What a kernel must not do
//!
//! As in CUDA, a kernel must have no data race, and must not keep a pointer beyond the life of its
//! memory. The compiler cannot check either.

pub mod backend;
pub mod build;

mod buffer;
mod device;
mod error;
mod executor;
mod kernel;
mod launch;
#[cfg(feature = "native")]
mod native;
mod operation;
mod pool;
mod shape;
mod stream;
mod values;

pub use buffer::{Buffer, Placement};
pub use crosswarp_macros::{Plain, device_function, kernel};
pub use device::{Device, Module};
pub use error::{Error, Result};
pub use kernel::fields::{Address, Array};
pub use kernel::memory::{Local, LocalMemory, SharedMemory};
pub use kernel::pointer::{Ptr, PtrMut};
pub use kernel::variables::{Variable, Variables};
pub use kernel::{atomic, block, grid, maths, ptx, thread, warp};
pub use launch::{Argument, Arguments, Kernel, Parameter, Parameters, launch_kernel};
pub use operation::{Event, Operation};
pub use shape::{Block, Dim3, Grid};
pub use stream::Stream;
pub use values::*;

/// What kernels and the code that launches them use.
pub mod prelude {
    pub use crate::ptx::{Bits as _, Real as _};
    pub use crate::values::*;
    pub use crate::{Address, Array, Local, Plain, field};
    pub use crate::{Block, Buffer, Device, Dim3, Grid, Stream, launch_kernel};
    pub use crate::{LocalMemory, Ptr, PtrMut, SharedMemory, Variable, Variables};
    pub use crate::{atomic, block, device_function, grid, kernel, maths, ptx, thread, warp};
}

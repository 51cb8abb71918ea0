use std::any::Any;
use std::sync::Arc;

use crate::backend::{Backend, Code, RustBackend};
use crate::pool::Pool;
use crate::{Kernel, Parameters, Result, Stream};

/// Something that runs kernels. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) pool: Arc<Pool>,
}

impl Device {
    /// Runs kernels that are Rust, on all the cores.
    pub fn rust() -> Self {
        Self::new(RustBackend::default())
    }

    /// One of Crosswarp's own devices, which run PTX: `cpu`, `vm`, `webgpu`, `hip` or `cuda`. A process
    /// can use only one of them.
    #[cfg(feature = "native")]
    pub fn open(name: &str) -> Result<Self> {
        Ok(Self::new(crate::native::NativeBackend::open(name)?))
    }

    /// A device with that back end.
    pub fn new(backend: impl Backend) -> Self {
        Self { pool: Arc::new(Pool::new(Box::new(backend))) }
    }

    /// The back end's name.
    pub fn name(&self) -> &str {
        self.pool.backend.name()
    }

    /// A new queue of work.
    pub fn stream(&self) -> Stream {
        Stream::new(self.clone())
    }

    /// Loads CUDA source, PTX or a fat binary, as the suffix of `name` says. Source needs nvcc.
    pub fn load(&self, name: &str, code: impl AsRef<[u8]>) -> Result<Module> {
        Ok(Module(self.pool.backend.load(name, code.as_ref())?))
    }

    /// Releases the memory that the pool keeps from dropped buffers, which is at most 256 MiB.
    pub fn trim(&self) {
        self.pool.trim(0);
    }
}

/// Kernels that a device has loaded.
#[derive(Clone)]
pub struct Module(Arc<dyn Any + Send + Sync>);

impl Module {
    /// The kernel with that symbol. A launch fails if there is none, or if an argument has the wrong size.
    ///
    /// # Safety
    ///
    /// `P` must be its parameters. Its accesses are not checked, so each launch must keep within its
    /// buffers, and write none that is a [`Ptr`](crate::Ptr).
    pub unsafe fn kernel<P: Parameters>(&self, symbol: &str) -> Kernel<P> {
        Kernel::new(symbol, Code::Loaded(self.0.clone()))
    }
}

//! The back end for kernels that are Rust. Each of its threads takes blocks until none is left.

mod scheduler;
mod share;

use std::alloc::Layout;
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

pub use share::Share;

use crate::backend::{Backend, Code, Launch};
use crate::kernel::context::Facts;
use crate::{Error, Placement, Result};

/// Unoptimised kernels have large frames.
pub(crate) fn new_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("crosswarp".into()).stack_size(64 << 20)
}

/// Runs kernels that are Rust, in the host's memory.
pub struct RustBackend {
    threads: NonZero<usize>,
}

impl RustBackend {
    /// With at most that many threads for a launch.
    pub fn with_threads(threads: NonZero<usize>) -> Self {
        Self { threads }
    }
}

impl Default for RustBackend {
    fn default() -> Self {
        Self::with_threads(std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN))
    }
}

fn layout_of(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), 256).ok()
}

fn pointer_to(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

// SAFETY: all its memory is the host's, from the global allocator.
unsafe impl Backend for RustBackend {
    fn name(&self) -> &str {
        "rust"
    }

    fn has_host_memory(&self) -> bool {
        true
    }

    fn allocate(&self, size: usize, _: Placement) -> Result<u64> {
        // SAFETY: the size is not zero.
        let start = layout_of(size).map(|layout| unsafe { std::alloc::alloc_zeroed(layout) });
        let start = start.filter(|start| !start.is_null());
        start
            .map(|start| start.expose_provenance() as u64)
            .ok_or_else(|| Error::Memory(format!("cannot allocate {size} bytes")))
    }

    unsafe fn free(&self, address: u64, size: usize, _: Placement) {
        unsafe {
            std::alloc::dealloc(pointer_to(address), layout_of(size).expect("it was allocated"))
        };
    }

    unsafe fn copy(&self, target: u64, source: Option<u64>, size: usize) -> Result<()> {
        match source {
            Some(source) => unsafe { pointer_to(target).copy_from(pointer_to(source), size) },
            None => unsafe { pointer_to(target).write_bytes(0, size) },
        }
        Ok(())
    }

    unsafe fn launch(&self, launch: &Launch) -> Result<()> {
        static LAUNCH_COUNT: AtomicU32 = AtomicU32::new(1);
        let Code::Rust(entry) = launch.code else {
            return Err(Error::Backend(format!(
                "the rust device cannot run '{}', which is not Rust",
                launch.name
            )));
        };
        let workspace = AtomicU64::new(0);
        let facts = Facts {
            grid: launch.grid.size,
            block: launch.block.size,
            shared_memory: launch.block.shared_memory,
            number: LAUNCH_COUNT.fetch_add(1, Ordering::Relaxed),
            workspace: if launch.grid.is_cooperative {
                workspace.as_ptr().expose_provenance() as u64
            } else {
                0
            },
            worker: 0,
            worker_count: launch.grid.size.volume().min(self.threads.get() as u64) as u32,
        };
        let share = Share::new(launch);
        std::thread::scope(|scope| {
            for worker in 1..facts.worker_count {
                let share = &share;
                // The others do the work of a thread that cannot start.
                drop(
                    new_thread()
                        .spawn_scoped(scope, move || share.work(entry, Facts { worker, ..facts })),
                );
            }
            share.work(entry, facts);
        });
        share.finish()
    }
}

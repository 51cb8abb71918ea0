//! What a kernel uses while it runs.

pub mod atomic;
pub mod block;
pub mod bounds;
pub mod context;
pub mod fields;
pub mod maths;
pub mod memory;
pub mod pointer;
pub mod ptx;
pub mod variables;
pub mod warp;

/// The thread that is running.
pub mod thread {
    use super::context::{CONTEXT, Request, Wait};
    use crate::Dim3;

    /// `threadIdx`.
    #[inline]
    pub fn index() -> Dim3 {
        CONTEXT.with(|context| context.thread.get())
    }

    /// Its number within the block.
    #[inline]
    pub fn number() -> u32 {
        let (index, size) = (index(), super::block::dim());
        (index.z * size.y + index.y) * size.x + index.x
    }

    /// Lets other threads and blocks run. A loop that waits for them must call it in each turn.
    pub async fn pause() {
        Wait::new(Request::Pause).await;
    }

    /// Lets the block's other threads run as far, as if they ran in step.
    pub async fn step() {
        Wait::new(Request::Step).await;
    }
}

/// The launch that is running.
pub mod grid {
    use super::context::CONTEXT;
    use crate::Dim3;

    /// `gridDim`.
    #[inline]
    pub fn dim() -> Dim3 {
        CONTEXT.with(|context| context.launch.get().grid)
    }
}

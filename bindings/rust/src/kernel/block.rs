//! The block that is running, and its barriers. Threads that have returned are not waited for.

use super::context::{CONTEXT, Request, Wait};
use crate::Dim3;

/// `blockIdx`.
#[inline]
pub fn index() -> Dim3 {
    CONTEXT.with(|context| context.block.get())
}

/// `blockDim`.
#[inline]
pub fn dim() -> Dim3 {
    CONTEXT.with(|context| context.launch.get().block)
}

/// `__syncthreads`.
#[inline]
pub async fn sync() {
    barrier(0, 0, false).await;
}

/// `__syncthreads_count`.
#[inline]
pub async fn count(vote: bool) -> u32 {
    barrier(0, 0, vote).await
}

/// `__syncthreads_or`.
pub async fn any(vote: bool) -> bool {
    count(vote).await != 0
}

/// `__syncthreads_and`.
pub async fn all(vote: bool) -> bool {
    !any(!vote).await
}

/// Waits at one of 16 barriers for that many threads, or with 0 for all. Gives how many voted.
#[inline]
pub fn barrier(number: u32, threads: u32, vote: bool) -> impl Future<Output = u32> {
    Wait::new(Request::Barrier { number, threads, waits: true, vote })
}

/// Counts at such a barrier, and goes on.
pub async fn arrive(number: u32, threads: u32) {
    Wait::new(Request::Barrier { number, threads, waits: false, vote: false }).await;
}

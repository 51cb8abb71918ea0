use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::scheduler::{Progress, Resident};
use crate::backend::Launch;
use crate::kernel::context::{self, CONTEXT, Facts, SHARED};
use crate::{Dim3, Error, Parameters, Result};

const CHUNKS_PER_WORKER: u64 = 16;
/// The most blocks that run side by side. A kernel that is seen to use shared memory gets one.
const STRIP: u32 = 256;

/// Runs neighbouring blocks row by row, which is how their data lies in memory.
#[inline(always)]
fn run_strip(facts: &Facts, first: Dim3, count: u32, thread: &impl Fn()) {
    for row in 0..facts.block.y * facts.block.z {
        let (y, z) = (row % facts.block.y, row / facts.block.y);
        for slot in 0..count {
            let block = Dim3 { x: first.x + slot, ..first };
            CONTEXT.with(|context| {
                context.slot.set(slot);
                context.block.set(block);
                context.thread.set(Dim3 { x: 0, y, z });
            });
            for x in 0..facts.block.x {
                // SAFETY: only the executor changes the context.
                CONTEXT.with(|context| unsafe { context.enter(facts, block, Dim3 { x, y, z }) });
                thread();
                if context::has_faulted() {
                    return;
                }
            }
        }
    }
}

/// A launch in progress, which its threads share. The code that `#[kernel]` writes calls it.
pub struct Share<'a> {
    launch: &'a Launch,
    next_block: AtomicU64,
    failure: OnceLock<String>,
}

impl<'a> Share<'a> {
    pub(super) fn new(launch: &'a Launch) -> Self {
        Self { launch, next_block: AtomicU64::new(0), failure: OnceLock::new() }
    }

    pub(super) fn work(&self, entry: fn(&Share), facts: Facts) {
        CONTEXT.with(|context| {
            context.launch.set(facts);
            context.slot.set(0);
        });
        let panic = catch_unwind(AssertUnwindSafe(|| entry(self))).err().map(|cause| {
            let text = cause
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(cause.downcast_ref::<&str>().copied());
            context::locate(&text.unwrap_or("a panic"))
        });
        if let Some(message) = context::take_fault().or(panic) {
            self.failure.get_or_init(|| message);
        }
        SHARED.take();
    }

    pub(super) fn finish(self) -> Result<()> {
        self.failure
            .into_inner()
            .map_or(Ok(()), |message| Err(Error::in_kernel(&self.launch.name, message)))
    }

    fn has_failed(&self) -> bool {
        self.failure.get().is_some() || context::has_faulted()
    }

    /// The numbers of the next blocks, if there are any.
    fn claim(&self, count: u64) -> Option<Range<u64>> {
        let first = self.next_block.fetch_add(count, Ordering::Relaxed);
        let end = self.launch.grid.size.volume().min(first + count);
        (first < end && !self.has_failed()).then_some(first..end)
    }

    #[doc(hidden)]
    pub fn arguments<P: Parameters>(&self) -> P {
        P::decode(&self.launch.arguments)
    }

    /// Runs each thread from its start to its end.
    #[doc(hidden)]
    #[inline]
    pub fn run_straight(&self, thread: impl Fn()) {
        let facts = CONTEXT.with(|context| context.launch.get());
        let chunk =
            (facts.grid.volume() / u64::from(facts.worker_count) / CHUNKS_PER_WORKER).max(1);
        while let Some(mut numbers) = self.claim(chunk) {
            while !numbers.is_empty() && !context::has_faulted() {
                let first = facts.grid.locate(numbers.start);
                let most = if SHARED.with_borrow_mut(|window| window.clear()) { 1 } else { STRIP };
                let count =
                    (numbers.end - numbers.start).min((facts.grid.x - first.x).min(most).into());
                run_strip(&facts, first, count as u32, &thread);
                numbers.start += count;
            }
        }
    }

    /// Runs each thread as a coroutine. While all the blocks in hand wait for others, it takes one more.
    #[doc(hidden)]
    pub fn run_in_turns<F: Future<Output = ()>>(&self, thread: impl Fn() -> F) {
        let (mut running, mut spare) = (Vec::<Resident<F>>::new(), Vec::new());
        while !self.has_failed() {
            if let Some(numbers) = self.claim(1) {
                let mut block =
                    spare.pop().unwrap_or_else(|| Resident::new(self.launch.block.size));
                block.start(self.launch.grid.size.locate(numbers.start), &thread);
                running.push(block);
            } else if running.is_empty() {
                return;
            }
            for at in (0..running.len()).rev() {
                if running[at].run() == Progress::Ended {
                    spare.push(running.swap_remove(at));
                }
            }
            if !running.is_empty() {
                std::thread::yield_now();
            }
        }
    }
}

//! What passes between the executor and a kernel, which has no parameter for it.

use std::cell::{Cell, RefCell};
use std::future::Future;
use std::hint::assert_unchecked;
use std::pin::Pin;
use std::task::Poll;

use super::memory::SharedWindow;
use super::warp::Reduction;
use crate::{Dim3, Plain};

#[derive(Clone, Copy)]
pub struct Facts {
    pub grid: Dim3,
    pub block: Dim3,
    pub shared_memory: u32,
    pub number: u32,
    pub workspace: u64,
    pub worker: u32,
    pub worker_count: u32,
}

/// Lanes meet if these are equal, and so are their masks.
#[derive(Clone, Copy, PartialEq)]
pub enum Exchange {
    Sync,
    Shuffle,
    Ballot,
    Match,
    Reduce(Reduction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Pause,
    Step,
    /// With the place in the code.
    ActiveLanes(usize),
    Warp {
        exchange: Exchange,
        mask: u32,
        value: u64,
        lane: u32,
    },
    /// With no count of threads, it is for all that have not returned.
    Barrier {
        number: u32,
        threads: u32,
        waits: bool,
        vote: bool,
    },
}

pub struct Context {
    pub thread: Cell<Dim3>,
    pub block: Cell<Dim3>,
    /// Which of the blocks that run side by side this is.
    pub slot: Cell<u32>,
    pub launch: Cell<Facts>,
    pub request: Cell<Option<Request>>,
    pub answer: Cell<u32>,
}

impl Context {
    /// Moves on to the next thread in a row. The optimiser learns all the rest, so that a kernel that is
    /// inlined after this reads none of it from memory.
    ///
    /// # Safety
    ///
    /// All but the thread's `x` must be so already.
    #[inline(always)]
    pub unsafe fn enter(&self, facts: &Facts, block: Dim3, thread: Dim3) {
        let assume = |found: Dim3, known: Dim3| unsafe {
            assert_unchecked(found.x == known.x);
            assert_unchecked(found.y == known.y);
            assert_unchecked(found.z == known.z);
        };
        unsafe { (*self.thread.as_ptr()).x = thread.x };
        assume(self.thread.get(), thread);
        assume(self.block.get(), block);
        assume(self.launch.get().block, facts.block);
        assume(self.launch.get().grid, facts.grid);
    }
}

thread_local! {
    // It has no destructor, so that a use compiles to one instruction.
    pub static CONTEXT: Context = const {
        let (grid, block) = (Dim3::ZERO, Dim3::ZERO);
        Context {
            thread: Cell::new(Dim3::ZERO),
            block: Cell::new(Dim3::ZERO),
            slot: Cell::new(0),
            launch: Cell::new(Facts { grid, block, shared_memory: 0, number: 0, workspace: 0, worker: 0, worker_count: 0 }),
            request: Cell::new(None),
            answer: Cell::new(0),
        }
    };
    pub static SHARED: RefCell<SharedWindow> = const { RefCell::new(SharedWindow::new()) };
    static FAULT: RefCell<Option<String>> = const { RefCell::new(None) };
    static FAULT_COUNT: Cell<u32> = const { Cell::new(0) };
}

/// What a fault unwinds with.
pub struct Faulted;

/// Ends the launch. Where a panic would abort, this returns, and the launch ends after the thread's turn.
#[cold]
pub fn fault(message: std::fmt::Arguments) {
    const PATIENCE: u32 = 1 << 24;
    FAULT.with_borrow_mut(|first| _ = first.get_or_insert_with(|| locate(&message)));
    if cfg!(panic = "unwind") {
        std::panic::resume_unwind(Box::new(Faulted));
    }
    FAULT_COUNT.set(FAULT_COUNT.get() + 1);
    assert!(FAULT_COUNT.get() < PATIENCE, "a kernel does not end after {}", locate(&message));
}

pub fn locate(message: &dyn std::fmt::Display) -> String {
    CONTEXT.with(|context| {
        format!("{message}, in thread {} of block {}", context.thread.get(), context.block.get())
    })
}

#[inline]
pub fn has_faulted() -> bool {
    !cfg!(panic = "unwind") && FAULT_COUNT.get() != 0
}

pub fn take_fault() -> Option<String> {
    FAULT_COUNT.set(0);
    FAULT.take()
}

/// Hands a request to the scheduler, and gives its answer.
pub struct Wait(Option<Request>);

impl Wait {
    #[inline]
    pub fn new(request: Request) -> Self {
        Self(Some(request))
    }
}

impl Future for Wait {
    type Output = u32;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut std::task::Context) -> Poll<u32> {
        CONTEXT.with(|context| match self.0.take() {
            None => Poll::Ready(context.answer.get()),
            request => {
                context.request.set(request);
                Poll::Pending
            }
        })
    }
}

//! Work in flight, as futures that need nothing of an executor but its waker.

use std::future::Future;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::{Error, Result};

/// No lock here guards a state that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
struct Signal {
    /// Who is waiting, or `None` once it has happened.
    waiters: Mutex<Option<Vec<Waker>>>,
    change: Condvar,
}

/// A point in a stream. It can be awaited.
#[derive(Clone)]
pub struct Event(Arc<Signal>);

impl Event {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Signal { waiters: Mutex::new(Some(Vec::new())), ..Signal::default() }))
    }

    pub(crate) fn reach(&self) {
        let waiters = lock(&self.0.waiters).take();
        self.0.change.notify_all();
        waiters.into_iter().flatten().for_each(Waker::wake);
    }

    /// Whether the work before it has ended.
    pub fn is_reached(&self) -> bool {
        lock(&self.0.waiters).is_none()
    }

    /// Blocks until it is reached.
    pub fn wait(&self) {
        drop(self.0.change.wait_while(lock(&self.0.waiters), |waiters| waiters.is_some()));
    }
}

impl Future for Event {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        let mut state = lock(&self.0.waiters);
        let Some(waiters) = state.as_mut() else { return Poll::Ready(()) };
        if !waiters.iter().any(|known| known.will_wake(context.waker())) {
            waiters.push(context.waker().clone());
        }
        Poll::Pending
    }
}

/// Work that has been queued. Await it or call `wait` for its result. It runs even if this is dropped.
pub struct Operation<T = ()> {
    pub(crate) end: Event,
    pub(crate) result: Arc<Mutex<Option<Result<T>>>>,
}

impl<T> Operation<T> {
    pub(crate) fn failed(error: Error) -> Self {
        let end = Event::new();
        end.reach();
        Self { end, result: Arc::new(Mutex::new(Some(Err(error)))) }
    }

    fn take(&self) -> Result<T> {
        lock(&self.result).take().expect("an operation was polled after its end")
    }

    /// Blocks until it has ended.
    pub fn wait(self) -> Result<T> {
        self.end.wait();
        self.take()
    }
}

impl<T> Future for Operation<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<T>> {
        Pin::new(&mut self.end).poll(context).map(|()| self.take())
    }
}

//! Buffers, streams, futures and back ends.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use crosswarp::backend::{Backend, Launch, RustBackend};
use crosswarp::prelude::*;
use crosswarp::{Error, Placement, Result};

#[derive(Default)]
struct Controls {
    allocations: AtomicIsize,
    has_started: AtomicBool,
    is_held: AtomicBool,
}

/// Counts its allocations, spoils what it frees, and can hold a launch in flight.
struct Watched(RustBackend, Arc<Controls>);

fn wait_until(holds: impl Fn() -> bool) {
    while !holds() {
        std::thread::yield_now();
    }
}

unsafe impl Backend for Watched {
    fn name(&self) -> &str {
        "watched"
    }

    fn has_host_memory(&self) -> bool {
        false
    }

    fn allocate(&self, size: usize, placement: Placement) -> Result<u64> {
        self.0.allocate(size, placement).inspect(|_| _ = self.1.allocations.fetch_add(1, SeqCst))
    }

    unsafe fn free(&self, address: u64, size: usize, placement: Placement) {
        unsafe { self.0.copy(address, None, size) }.unwrap();
        unsafe { self.0.free(address, size, placement) };
        self.1.allocations.fetch_sub(1, SeqCst);
    }

    unsafe fn copy(&self, target: u64, source: Option<u64>, size: usize) -> Result<()> {
        unsafe { self.0.copy(target, source, size) }
    }

    unsafe fn launch(&self, launch: &Launch) -> Result<()> {
        self.1.has_started.store(true, SeqCst);
        wait_until(|| !self.1.is_held.load(SeqCst));
        unsafe { self.0.launch(launch) }
    }
}

fn held_device() -> (Device, Arc<Controls>) {
    let controls = Arc::new(Controls { is_held: true.into(), ..Controls::default() });
    (Device::new(Watched(RustBackend::default(), controls.clone())), controls)
}

#[kernel]
fn accumulate(terms: Ptr<u32>, mut sums: PtrMut<u32>) {
    sums[thread::index().x] += terms[thread::index().x];
}

fn add(stream: &Stream, terms: &Buffer<u32>, sums: &mut Buffer<u32>) -> crosswarp::Operation {
    accumulate::launch(stream, Grid::new(1), Block::new(sums.len() as u32), terms, sums)
}

#[test]
fn a_buffer_dropped_in_flight_lasts_until_the_launch_ends() {
    let (device, controls) = held_device();
    let stream = device.stream();
    let terms = stream.upload(vec![1, 2, 3]).unwrap();
    let mut sums = stream.upload(vec![10, 20, 30]).unwrap();
    let launch = add(&stream, &terms, &mut sums);
    wait_until(|| controls.has_started.load(SeqCst));
    drop(terms);
    device.trim();
    assert_eq!(controls.allocations.load(SeqCst), 2);
    controls.is_held.store(false, SeqCst);
    launch.wait().unwrap();
    device.trim();
    assert_eq!(controls.allocations.load(SeqCst), 1);
    assert_eq!(stream.download(sums).wait().unwrap(), [11, 22, 33]);
}

#[test]
fn work_runs_on_when_its_future_and_its_stream_are_dropped() {
    let (device, controls) = held_device();
    let stream = device.stream();
    let terms = stream.upload(vec![1, 2, 3]).unwrap();
    let mut sums = stream.upload(vec![10, 20, 30]).unwrap();
    {
        let launch = pin!(add(&stream, &terms, &mut sums));
        wait_until(|| controls.has_started.load(SeqCst));
        assert!(launch.poll(&mut Context::from_waker(Waker::noop())).is_pending());
    }
    drop((stream.read(&sums), terms, stream));
    controls.is_held.store(false, SeqCst);
    assert_eq!(device.stream().download(sums).wait().unwrap(), [11, 22, 33]);
    drop(device);
    wait_until(|| controls.allocations.load(SeqCst) == 0);
}

struct Notify(mpsc::Sender<()>);

impl Wake for Notify {
    fn wake(self: Arc<Self>) {
        self.0.send(()).unwrap();
    }
}

#[test]
fn a_future_needs_only_a_waker() {
    let (device, controls) = held_device();
    let stream = device.stream();
    let mut work = pin!(async {
        let mut sums = stream.upload(vec![4])?;
        add(&stream, &sums.clone(), &mut sums).await?;
        stream.download(sums).await
    });
    let (sender, wakings) = mpsc::channel();
    let waker = Waker::from(Arc::new(Notify(sender)));
    let mut poll = || work.as_mut().poll(&mut Context::from_waker(&waker));
    assert!(poll().is_pending());
    controls.is_held.store(false, SeqCst);
    let result = wakings.iter().map(|()| poll()).find(Poll::is_ready);
    assert_eq!(result, Some(Poll::Ready(Ok(vec![8]))));
}

#[test]
fn an_event_holds_another_stream_back() {
    let (device, controls) = held_device();
    let (first, second) = (device.stream(), device.stream());
    add(&first, &first.upload(vec![1]).unwrap(), &mut first.upload(vec![1]).unwrap());
    second.record().wait();
    second.wait_for(&first.record());
    let later = second.record();
    wait_until(|| controls.has_started.load(SeqCst));
    assert!(!later.is_reached());
    controls.is_held.store(false, SeqCst);
    later.wait();
}

#[test]
fn a_clone_shares_memory_until_it_is_written() {
    let stream = Device::rust().stream();
    let original = stream.upload(vec![1, 2]).unwrap();
    let mut copy = original.clone();
    assert_eq!(copy.address(), original.address());
    add(&stream, &original, &mut copy);
    assert_ne!(copy.address(), original.address());
    assert_eq!(stream.download(copy).wait().unwrap(), [2, 4]);
    assert_eq!(stream.download(original).wait().unwrap(), [1, 2]);
}

#[test]
fn a_vector_moves_in_and_out() {
    let stream = Device::rust().stream();
    let values = vec![Float4::ZERO; 100];
    let place = values.as_ptr();
    let buffer = stream.upload(values).unwrap();
    assert_eq!(buffer.address(), place.addr() as u64);
    let returned = stream.download(buffer).wait().unwrap();
    assert_eq!(returned.as_ptr(), place);
}

#[test]
fn the_pool_reuses_memory_and_clears_it() {
    let (device, controls) = held_device();
    let stream = device.stream();
    let address = stream.upload(vec![9u32; 1000]).unwrap().address();
    stream.synchronize().wait().unwrap();
    let again = stream.allocate::<u32>(990, Placement::Device).unwrap();
    assert_eq!((again.address(), controls.allocations.load(SeqCst)), (address, 1));
    assert_eq!(stream.download(again).wait().unwrap(), [0; 990]);
}

#[test]
fn the_host_touches_only_pinned_and_unified_memory() {
    let stream = Device::rust().stream();
    let mut terms = stream.allocate(2, Placement::Pinned).unwrap();
    let mut sums = stream.allocate(2, Placement::Unified).unwrap();
    terms.as_mut_slice().unwrap().copy_from_slice(&[3, 4]);
    let before = terms.clone();
    terms.as_mut_slice().unwrap()[0] = 5;
    add(&stream, &terms, &mut sums);
    assert_eq!((sums.as_slice(), before.as_slice()), (Ok(&[5, 4][..]), Ok(&[3, 4][..])));
    assert!(matches!(stream.upload(vec![1]).unwrap().as_slice(), Err(Error::Memory(_))));
}

#[test]
fn misuse_of_memory_is_an_error() {
    let (stream, other) = (Device::rust().stream(), Device::rust().stream());
    let mut buffer = stream.upload(vec![1u32; 3]).unwrap();
    let failures = [
        other.read(&buffer).wait().err(),
        stream.write(&mut buffer, 2, vec![0, 0]).wait().err(),
        stream.allocate::<u64>(usize::MAX / 4, Placement::Device).err(),
        buffer.cast::<u64>().err(),
    ];
    assert!(failures.iter().all(|error| matches!(error, Some(Error::Memory(_)))), "{failures:?}");
}

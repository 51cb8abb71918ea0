//! Runs one block's threads in rounds, and after each answers the requests that are complete.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::kernel::context::{self, CONTEXT, Exchange, Request, SHARED};
use crate::kernel::memory::SharedWindow;
use crate::{Dim3, Plain};

/// Rounds with a pause in them, before other blocks get to run.
const PATIENCE: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// With the answer to its last request.
    Ready(u32),
    Asking(Request),
    /// Its whole warp has been counted at the barrier of that number.
    Counted(u32),
    Returned,
}

#[derive(Clone, Copy, Default)]
struct Barrier {
    warps: u32,
    threads: u32,
    votes: u32,
}

#[derive(PartialEq)]
pub enum Progress {
    Ended,
    Spinning,
}

/// A block that has started.
pub struct Resident<F> {
    index: Dim3,
    threads: Vec<(Dim3, Pin<Box<Option<F>>>)>,
    states: Vec<State>,
    barriers: [Barrier; 16],
    shared: SharedWindow,
}

fn lanes_where(warp: &[State], holds: impl Fn(State) -> bool) -> u32 {
    warp.iter().enumerate().fold(0, |lanes, (lane, &state)| lanes | u32::from(holds(state)) << lane)
}

fn each_lane(lanes: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| lanes >> lane & 1 != 0)
}

/// Answers all the lanes of one exchange, if they have all come.
fn complete_exchange(warp: &mut [State], live: u32, wanted: Exchange, peers_mask: u32) {
    let mut values = [0; 32];
    let mut present = 0;
    for (lane, state) in warp.iter().enumerate() {
        match *state {
            State::Asking(Request::Warp { exchange, mask, value, .. })
                if (exchange, mask) == (wanted, peers_mask) =>
            {
                values[lane] = value;
                present |= 1 << lane;
            }
            _ => {}
        }
    }
    let peers = peers_mask & live;
    if peers & !present != 0 {
        return;
    }
    let lanes_with = |value| {
        each_lane(peers).fold(0, |lanes, lane| lanes | u32::from(values[lane] == value) << lane)
    };
    let common = match wanted {
        Exchange::Ballot => lanes_with(1),
        Exchange::Reduce(how) => each_lane(peers)
            .map(|lane| values[lane] as u32)
            .reduce(|a, b| how.apply(a, b))
            .unwrap_or(0),
        _ => 0,
    };
    for own in each_lane(present) {
        warp[own] = State::Ready(match warp[own] {
            State::Asking(Request::Warp { exchange: Exchange::Shuffle, lane, .. }) => {
                values[lane as usize] as u32
            }
            State::Asking(Request::Warp { exchange: Exchange::Match, value, .. }) => {
                lanes_with(value)
            }
            _ => common,
        });
    }
}

impl<F: Future<Output = ()>> Resident<F> {
    pub fn new(size: Dim3) -> Self {
        let threads: Vec<_> =
            (0..size.volume()).map(|number| (size.locate(number), Box::pin(None))).collect();
        let states = vec![State::Returned; threads.len()];
        Self {
            index: Dim3::ZERO,
            threads,
            states,
            barriers: Default::default(),
            shared: SharedWindow::new(),
        }
    }

    pub fn start(&mut self, index: Dim3, thread: impl Fn() -> F) {
        self.index = index;
        self.threads.iter_mut().for_each(|(_, future)| future.set(Some(thread())));
        self.states.fill(State::Ready(0));
        self.barriers = Default::default();
        self.shared.clear();
    }

    /// Gives whether any thread ran.
    fn run_round(&mut self) -> bool {
        let mut has_run = false;
        let mut waking = Context::from_waker(Waker::noop());
        for ((index, future), state) in self.threads.iter_mut().zip(&mut self.states) {
            let (State::Ready(answer), Some(future)) = (*state, future.as_mut().as_pin_mut())
            else {
                continue;
            };
            has_run = true;
            *state = CONTEXT.with(|context| {
                context.thread.set(*index);
                context.answer.set(answer);
                match future.poll(&mut waking) {
                    Poll::Ready(()) => State::Returned,
                    Poll::Pending => State::Asking(
                        context
                            .request
                            .take()
                            .expect("a kernel awaited something that is not Crosswarp's"),
                    ),
                }
            });
        }
        has_run
    }

    fn open_barrier(&mut self, number: u32) {
        let votes = std::mem::take(&mut self.barriers[number as usize]).votes;
        self.states
            .iter_mut()
            .filter(|state| **state == State::Counted(number))
            .for_each(|state| *state = State::Ready(votes));
    }

    /// A warp arrives once all its live lanes have.
    fn arrive(&mut self, warp: usize, live: u32, number: u32, threads: u32) {
        let lanes = self.states.chunks_mut(32).nth(warp).expect("the warp exists");
        let is_there = |state| matches!(state, State::Asking(Request::Barrier { number: own, .. }) if own == number);
        if lanes_where(lanes, is_there) != live {
            return;
        }
        let Some(barrier) =
            self.barriers.get_mut(number as usize).filter(|_| threads.is_multiple_of(32))
        else {
            return context::fault(format_args!(
                "there is no barrier {number} for {threads} threads"
            ));
        };
        for state in lanes {
            if let State::Asking(Request::Barrier { waits, vote, .. }) = *state {
                barrier.votes += u32::from(vote);
                *state = if waits { State::Counted(number) } else { State::Ready(0) };
            }
        }
        barrier.warps |= 1 << warp;
        barrier.threads += 32;
        if barrier.threads == threads {
            self.open_barrier(number);
        }
    }

    /// Gives whether any lane paused.
    fn serve_warp(&mut self, warp: usize, live: u32) -> bool {
        let mut pauses = false;
        for own in each_lane(live) {
            let lanes = self.states.chunks_mut(32).nth(warp).expect("the warp exists");
            let State::Asking(request) = lanes[own] else { continue };
            match request {
                Request::Pause | Request::Step => {
                    pauses |= request == Request::Pause;
                    lanes[own] = State::Ready(0);
                }
                Request::ActiveLanes(_) => {
                    let together = lanes_where(lanes, |state| state == State::Asking(request));
                    each_lane(together).for_each(|lane| lanes[lane] = State::Ready(together));
                }
                Request::Warp { exchange, mask, .. } => {
                    complete_exchange(lanes, live, exchange, mask)
                }
                Request::Barrier { number, threads, .. }
                    if own == live.trailing_zeros() as usize =>
                {
                    self.arrive(warp, live, number, threads)
                }
                Request::Barrier { .. } => {}
            }
        }
        pauses
    }

    fn run_rounds(&mut self) -> Progress {
        let mut pause_count = 0;
        while pause_count < PATIENCE && !context::has_faulted() {
            if !self.run_round() {
                context::fault(format_args!(
                    "deadlock: every thread waits for others that cannot come"
                ));
            }
            let (mut live_warps, mut pauses) = (0u32, false);
            for warp in 0..self.states.len().div_ceil(32) {
                let lanes = &self.states[32 * warp..self.states.len().min(32 * warp + 32)];
                let live = lanes_where(lanes, |state| state != State::Returned);
                live_warps |= u32::from(live != 0) << warp;
                pauses |= self.serve_warp(warp, live);
            }
            if live_warps == 0 {
                return Progress::Ended;
            }
            for number in 0..self.barriers.len() {
                if live_warps & !self.barriers[number].warps == 0 {
                    self.open_barrier(number as u32);
                }
            }
            pause_count += u32::from(pauses);
        }
        Progress::Spinning
    }

    pub fn run(&mut self) -> Progress {
        CONTEXT.with(|context| context.block.set(self.index));
        SHARED.set(std::mem::take(&mut self.shared));
        let progress = self.run_rounds();
        self.shared = SHARED.take();
        progress
    }
}

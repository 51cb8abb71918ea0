//! Operations across a warp of 32 threads. Each waits for the lanes of its mask that have not returned.

use std::panic::Location;

use super::context::{Exchange, Request, Wait};

/// The mask of a whole warp.
pub const ALL: u32 = u32::MAX;

/// How [`reduce`] combines values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reduction {
    Add,
    SignedMin,
    Min,
    SignedMax,
    Max,
    And,
    Or,
    Xor,
}

impl Reduction {
    pub(crate) fn apply(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::SignedMin => (a as i32).min(b as i32) as u32,
            Self::Min => a.min(b),
            Self::SignedMax => (a as i32).max(b as i32) as u32,
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

/// A number of 32 or 64 bits, which lanes can exchange.
pub trait Word: Copy {
    #[doc(hidden)]
    fn to_word(self) -> u64;
    #[doc(hidden)]
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($name:ty, $bits:ty;)*) => {$(
        impl Word for $name {
            fn to_word(self) -> u64 {
                <$bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }

            fn from_word(word: u64) -> Self {
                Self::from_ne_bytes((word as $bits).to_ne_bytes())
            }
        }
    )*};
}

words! { u32, u32; i32, u32; f32, u32; u64, u64; i64, u64; f64, u64; }

fn exchange(exchange: Exchange, mask: u32, value: u64, lane: u32) -> Wait {
    Wait::new(Request::Warp { exchange, mask, value, lane })
}

/// This thread's place in its warp.
#[inline]
pub fn lane() -> u32 {
    super::thread::number() % 32
}

/// The warp's number within the block.
#[inline]
pub fn index() -> u32 {
    super::thread::number() / 32
}

/// `__syncwarp`.
pub async fn sync(mask: u32) {
    exchange(Exchange::Sync, mask, 0, 0).await;
}

/// `__shfl_sync`: the value that the lane has.
pub async fn shuffle<T: Word>(mask: u32, value: T, lane: u32) -> T {
    let half = |shift: u32| exchange(Exchange::Shuffle, mask, value.to_word() >> shift, lane % 32);
    let high = if size_of::<T>() == 8 { half(32).await } else { 0 };
    T::from_word(u64::from(high) << 32 | u64::from(half(0).await))
}

/// `__shfl_xor_sync`.
pub async fn shuffle_xor<T: Word>(mask: u32, value: T, bits: u32) -> T {
    shuffle(mask, value, lane() ^ bits).await
}

/// `__shfl_down_sync`.
pub async fn shuffle_down<T: Word>(mask: u32, value: T, distance: u32) -> T {
    shuffle(mask, value, lane() + if distance < 32 - lane() { distance } else { 0 }).await
}

/// `__shfl_up_sync`.
pub async fn shuffle_up<T: Word>(mask: u32, value: T, distance: u32) -> T {
    shuffle(mask, value, lane().checked_sub(distance).unwrap_or(lane())).await
}

/// `__ballot_sync`.
pub async fn ballot(mask: u32, vote: bool) -> u32 {
    exchange(Exchange::Ballot, mask, vote.into(), 0).await
}

/// `__any_sync`.
pub async fn any(mask: u32, vote: bool) -> bool {
    ballot(mask, vote).await != 0
}

/// `__all_sync`.
pub async fn all(mask: u32, vote: bool) -> bool {
    !any(mask, !vote).await
}

/// `__match_any_sync`.
pub async fn matching(mask: u32, value: impl Into<u64>) -> u32 {
    exchange(Exchange::Match, mask, value.into(), 0).await
}

/// `__reduce_add_sync` and its like.
pub async fn reduce(mask: u32, value: u32, reduction: Reduction) -> u32 {
    exchange(Exchange::Reduce(reduction), mask, value.into(), 0).await
}

/// `__activemask`: the lanes that have come to this call together.
#[track_caller]
pub fn active_lanes() -> impl Future<Output = u32> {
    Wait::new(Request::ActiveLanes(std::ptr::from_ref(Location::caller()).addr()))
}

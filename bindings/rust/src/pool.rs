//! Keeps freed memory for the next buffer of about that size.

use std::sync::Mutex;

use crate::backend::Backend;
use crate::operation::lock;
use crate::{Placement, Result};

const LIMIT: usize = 256 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub address: u64,
    size: usize,
    placement: Placement,
}

pub(crate) struct Pool {
    pub backend: Box<dyn Backend>,
    idle: Mutex<Vec<Piece>>,
}

/// There are eight sizes for each doubling.
fn round_size(size: usize) -> usize {
    let step = (size / 16).max(256).next_power_of_two();
    size.max(1).checked_next_multiple_of(step).unwrap_or(size)
}

impl Pool {
    pub fn new(backend: Box<dyn Backend>) -> Self {
        Self { backend, idle: Mutex::default() }
    }

    pub fn take(&self, size: usize, placement: Placement) -> Result<Piece> {
        let size = round_size(size);
        let mut idle = lock(&self.idle);
        if let Some(at) =
            idle.iter().rposition(|piece| (piece.size, piece.placement) == (size, placement))
        {
            return Ok(idle.remove(at));
        }
        drop(idle);
        let address = self.backend.allocate(size, placement).or_else(|_| {
            self.trim(0);
            self.backend.allocate(size, placement)
        })?;
        Ok(Piece { address, size, placement })
    }

    pub fn give_back(&self, piece: Piece) {
        lock(&self.idle).push(piece);
        self.trim(LIMIT);
    }

    /// Frees the oldest pieces until at most that many bytes are idle.
    pub fn trim(&self, limit: usize) {
        let mut idle = lock(&self.idle);
        let mut total: usize = idle.iter().map(|piece| piece.size).sum();
        idle.retain(|piece| {
            let stays = total <= limit;
            if !stays {
                total -= piece.size;
                // SAFETY: an idle piece has no user.
                unsafe { self.backend.free(piece.address, piece.size, piece.placement) };
            }
            stays
        });
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.trim(0);
    }
}

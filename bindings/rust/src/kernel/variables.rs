//! `__device__` and `__constant__` variables.

use std::ops::Range;
use std::sync::OnceLock;

use super::memory::Bytes;
use crate::{Error, Plain, PtrMut, Result};

/// How a variable starts.
#[allow(missing_docs)]
pub struct Variable {
    pub name: &'static str,
    pub size: usize,
    pub alignment: usize,
    pub is_constant: bool,
    /// The first bytes. The rest are zeros.
    pub contents: &'static [u8],
    /// Each adds to the 8 bytes at an offset the address of the variable with an index.
    pub references: &'static [(usize, usize)],
}

struct Places {
    addresses: Vec<u64>,
    all: Range<u64>,
    constants: Range<u64>,
}

/// The variables of one translated file. They get their memory at the first use, and keep it.
pub struct Variables {
    list: &'static [Variable],
    places: OnceLock<Places>,
}

fn place(list: &[Variable]) -> Places {
    let bytes = Bytes::new(list.iter().map(|variable| variable.size + variable.alignment).sum());
    let all = bytes.range();
    std::mem::forget(bytes);
    let mut addresses = vec![0; list.len()];
    let mut end = all.start;
    let [constants_end, _] = [true, false].map(|is_constant| {
        for (variable, address) in
            list.iter().zip(&mut addresses).filter(|(own, _)| own.is_constant == is_constant)
        {
            *address = end.next_multiple_of(variable.alignment as u64);
            end = *address + variable.size as u64;
        }
        end
    });
    for (variable, &address) in list.iter().zip(&addresses) {
        // SAFETY: nothing else has the new memory yet.
        let own = unsafe {
            std::slice::from_raw_parts_mut(
                std::ptr::with_exposed_provenance_mut(address as usize),
                variable.size,
            )
        };
        own[..variable.contents.len()].copy_from_slice(variable.contents);
        for &(offset, target) in variable.references {
            let word =
                own[offset..].first_chunk_mut().expect("a reference lies within its variable");
            *word = u64::from_le_bytes(*word).wrapping_add(addresses[target]).to_le_bytes();
        }
    }
    Places { addresses, constants: all.start..constants_end, all }
}

impl Variables {
    /// For a `static`.
    pub const fn new(list: &'static [Variable]) -> Self {
        Self { list, places: OnceLock::new() }
    }

    /// Uses memory that another runtime has laid out, unless the variables have some already.
    ///
    /// # Safety
    ///
    /// The variables must lie at those addresses, within `all`, for as long as kernels use them.
    #[doc(hidden)]
    pub unsafe fn adopt(&self, addresses: &[u64], all: Range<u64>, constants: Range<u64>) {
        self.places.get_or_init(|| Places { addresses: addresses.to_vec(), all, constants });
    }

    #[inline]
    fn places(&self) -> &Places {
        self.places.get_or_init(|| place(self.list))
    }

    /// The address of the variable with that index.
    #[inline]
    pub fn address(&self, index: usize) -> u64 {
        self.places().addresses[index]
    }

    /// A pointer to the variable with that index, or to its first element.
    #[inline]
    pub fn get<T: Plain>(&self, index: usize) -> PtrMut<T> {
        let address = self.address(index);
        // SAFETY: the memory lasts for ever.
        unsafe { PtrMut::within(address, address..address + self.list[index].size as u64) }
    }

    /// A pointer that reaches all of them.
    #[inline]
    pub fn pointer(&self) -> PtrMut<u8> {
        let all = self.places().all.clone();
        // SAFETY: the memory lasts for ever.
        unsafe { PtrMut::within(all.start, all) }
    }

    /// `__isConstant`.
    pub fn is_constant(&self, address: u64) -> bool {
        self.places().constants.contains(&address)
    }

    pub(crate) fn find(&self, name: &str, size: usize) -> Result<u64> {
        let index =
            self.list.iter().position(|variable| variable.name == name && variable.size >= size);
        let missing =
            || Error::Memory(format!("there is no variable '{name}' of {size} bytes or more"));
        index.map(|index| self.address(index)).ok_or_else(missing)
    }
}

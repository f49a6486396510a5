//! A hash index over items that are stored elsewhere, and numbered from 1.
//!
//! HashLife spends most of its time waiting for memory here. A general hash map would cost one more cache miss for
//! each look-up, and could not be asked to prefetch.

use super::huge_pages;
use crate::support::prefetch::prefetch;

/// Open addressing with linear probing, at most half full. A slot is 0 if it is vacant. Otherwise its low bits are
/// an item's number, and the rest are those of its hash, so that other items are seldom fetched to be compared.
pub struct HashIndex {
    slots: Vec<u32>,
}

impl HashIndex {
    pub fn new() -> Self {
        Self { slots: vec![0; Self::slots_for(0)] }
    }

    fn slots_for(items: usize) -> usize {
        (2 * items).next_power_of_two().max(16)
    }

    /// What it would take once it had grown to so many items.
    pub fn bytes_with(&self, items: usize) -> u64 {
        (self.slots.len().max(Self::slots_for(items)) * size_of::<u32>()) as u64
    }

    #[inline(always)]
    pub fn has_room_for(&self, items: usize) -> bool {
        2 * items <= self.slots.len()
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.slots[hash as usize & (self.slots.len() - 1)]);
    }

    /// The number of the item that `is_wanted`. If there is none, it records `new` under this hash, and returns
    /// `None`. There must be room for that.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, is_wanted: impl Fn(usize) -> bool, new: usize) -> Option<usize> {
        self.probe(hash, is_wanted).map_err(|vacant| self.slots[vacant] = self.tag(hash) | new as u32).ok()
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        self.probe(hash, is_wanted).ok()
    }

    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        hash & !(self.slots.len() - 1) as u32
    }

    /// The item's number, or else the vacant slot at which the search ended.
    #[inline(always)]
    fn probe(&self, hash: u32, is_wanted: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mask = self.slots.len() - 1;
        let tag = self.tag(hash);
        let mut place = hash as usize & mask;
        loop {
            let slot = self.slots[place];
            if slot == 0 {
                return Err(place);
            }
            let number = (slot ^ tag) as usize;
            if number <= mask && is_wanted(number) {
                return Ok(number);
            }
            place = (place + 1) & mask;
        }
    }

    /// Starts again with the items below `count`, and with room for `capacity`.
    #[cold]
    pub fn rebuild(&mut self, count: usize, capacity: usize, hash_of: impl Fn(usize) -> u32) {
        const BATCH: usize = 32;
        // The old slots go first, so that the two are never held together.
        self.slots = Vec::new();
        self.slots = vec![0; Self::slots_for(capacity)];
        huge_pages::advise(&self.slots);
        for first in (1..count).step_by(BATCH) {
            let numbers = first..count.min(first + BATCH);
            let mut hashes = [0; BATCH];
            for (number, hash) in numbers.clone().zip(&mut hashes) {
                *hash = hash_of(number);
                self.prefetch(*hash);
            }
            for (number, hash) in numbers.zip(hashes) {
                self.find_or_add(hash, |_| false, number);
            }
        }
    }
}

/// Hashes two words, by folding their 128-bit product in half. The constants are digits of pi.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7345);
    (product >> 64) as u64 ^ product as u64
}

//! A hash index over items that are stored elsewhere, and numbered from 1.
//!
//! HashLife spends most of its time waiting for memory here. A general hash map would cost one more cache miss for
//! each look-up, and could not be asked to prefetch.

use super::huge_pages;
use crate::support::prefetch::prefetch;

/// A table with open addressing and linear probing, which is at most half full.
///
/// A vacant slot is 0. In any other slot, the low bits are an item's number, and the remaining bits are its *tag*: the
/// high bits of its hash. Comparing tags first means that other items are seldom fetched from memory.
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

    /// Returns the memory that the index would use once it had grown to hold `items` items.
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

    /// Returns the number of the item with this hash that `is_wanted` accepts. If there is none, it records the number
    /// `new` under the hash and returns `None`. The caller must have checked `has_room_for`.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, is_wanted: impl Fn(usize) -> bool, new: usize) -> Option<usize> {
        match self.probe(hash, is_wanted) {
            Ok(number) => Some(number),
            Err(vacant) => {
                self.slots[vacant] = self.tag(hash) | new as u32;
                None
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        self.probe(hash, is_wanted).ok()
    }

    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        hash & !(self.slots.len() - 1) as u32
    }

    /// Returns `Ok` with the wanted item's number, or `Err` with the vacant slot at which the search ended.
    #[inline(always)]
    fn probe(&self, hash: u32, is_wanted: impl Fn(usize) -> bool) -> Result<usize, usize> {
        let mask = self.slots.len() - 1;
        let tag = self.tag(hash);
        let mut position = hash as usize & mask;
        loop {
            let slot = self.slots[position];
            if slot == 0 {
                return Err(position);
            }
            // If the tags are equal they cancel out, and only the number is left. Otherwise this exceeds `mask`.
            let number = (slot ^ tag) as usize;
            if number <= mask && is_wanted(number) {
                return Ok(number);
            }
            position = (position + 1) & mask;
        }
    }

    /// Rebuilds the index from the items numbered below `count`, with enough slots for `capacity` items.
    #[cold]
    pub fn rebuild(&mut self, count: usize, capacity: usize, hash_of: impl Fn(usize) -> u32) {
        /// The number of items whose slots are prefetched together, so that their cache misses overlap.
        const BATCH: usize = 32;
        // The old slots are freed first, so that the old and the new are never in memory together.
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

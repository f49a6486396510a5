//! Holds the cells of a format that may list them in any order.

use std::collections::BTreeMap;

use super::sink::CellSink;
use crate::life::Point;
use crate::pattern::{Limits, ReadError};

/// Live cells in words of 64, keyed by row and then by the word's column.
#[derive(Debug)]
pub struct CellList {
    words: BTreeMap<(i64, i64), u64>,
    limits: Limits,
}

impl CellList {
    /// An estimate of the memory for a key and its word, assuming that the map's nodes are half full.
    const BYTES_PER_WORD: u64 = 56;

    pub fn new(limits: Limits) -> Self {
        Self { words: BTreeMap::new(), limits }
    }

    /// Adds up to 64 cells of a row. Returns `true` if any of them is new.
    pub fn add(&mut self, start: Point, cells: u64) -> Result<bool, ReadError> {
        // `start` need not be at a multiple of 64, so the cells may fall into two words.
        let spread = u128::from(cells) << start.x.rem_euclid(64);
        let mut is_new = false;
        for (column, cells) in (start.x.div_euclid(64)..).zip([spread as u64, (spread >> 64) as u64]) {
            if cells != 0 {
                let word = self.words.entry((start.y, column)).or_default();
                is_new |= cells & !*word != 0;
                *word |= cells;
            }
        }
        if self.bytes() > self.limits.memory {
            return Err(ReadError::Memory(self.limits.memory));
        }
        Ok(is_new)
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.words.len() as u64 * Self::BYTES_PER_WORD
    }

    /// Gives all the cells to `sink`, from the top row down.
    pub fn feed<S: CellSink>(&self, sink: &mut S) -> Result<(), S::Error> {
        for (&(y, column), &cells) in &self.words {
            sink.word(Point { x: column * 64, y }, &[cells])?;
        }
        Ok(())
    }
}

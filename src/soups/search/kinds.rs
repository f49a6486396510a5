//! Gives each apgcode a number, so that objects can be counted without handling strings.

use foldhash::HashMap;

/// The number of an apgcode. It is valid only for the `Kinds` that assigned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(u32);

impl KindId {
    /// Returns the number as an index. The numbers count from 0, with no gaps.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The apgcodes that have been given numbers.
#[derive(Default)]
pub struct Kinds {
    codes: Vec<String>,
    ids: HashMap<String, KindId>,
}

impl Kinds {
    /// Returns the number of `code`, and assigns the next number if the code is new.
    pub fn id(&mut self, code: &str) -> KindId {
        *self.ids.entry(code.into()).or_insert_with(|| {
            self.codes.push(code.into());
            KindId(self.codes.len() as u32 - 1)
        })
    }

    pub fn code(&self, id: KindId) -> &str {
        &self.codes[id.index()]
    }
}

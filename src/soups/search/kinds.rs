//! Numbers for apgcodes, so that counting an object needs no text.

use foldhash::HashMap;

/// It has a meaning only with the `Kinds` that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(u32);

impl KindId {
    /// They count from 0, with no gaps.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct Kinds {
    codes: Vec<String>,
    ids: HashMap<String, KindId>,
}

impl Kinds {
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

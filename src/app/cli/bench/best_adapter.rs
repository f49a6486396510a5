//! What kind of graphics adapter this machine has, which decides what is measured and how the verdict is worded.

use std::sync::LazyLock;

use crate::gpu::{Adapter, Adapters};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BestAdapter {
    Missing,
    Software,
    Hardware,
}

impl BestAdapter {
    /// Returns the best kind of adapter that there is. Finding the adapters takes time, so only the first call does it.
    pub fn find() -> Self {
        static BEST: LazyLock<BestAdapter> = LazyLock::new(|| BestAdapter::among(&Adapters::find().list));
        *BEST
    }

    fn among(adapters: &[Adapter]) -> Self {
        if adapters.is_empty() {
            Self::Missing
        } else if adapters.iter().all(Adapter::is_software) {
            Self::Software
        } else {
            Self::Hardware
        }
    }
}

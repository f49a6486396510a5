//! How long a search for active objects waits for them to repeat.

/// How many generations to wait for an object to repeat. The cost grows with the cube of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PeriodSearch {
    /// Enough for the ships that soups give off.
    Short,
    Medium,
    Long,
}

impl PeriodSearch {
    /// The numbers of generations over which clusters are formed. The longest span joins the far parts of a slow
    /// oscillator. The shorter ones then pick out what it joined by mistake, such as a ship and whatever it passes.
    pub(super) fn spans(self) -> &'static [u32] {
        match self {
            Self::Short => &[8],
            Self::Medium => &[8, 32, 128],
            Self::Long => &[8, 32, 128, 1024],
        }
    }

    /// The longest period that is found.
    pub fn longest_span(self) -> u32 {
        self.spans()[self.spans().len() - 1]
    }
}

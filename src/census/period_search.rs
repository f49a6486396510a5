//! How long a search for active objects waits for them to repeat.

/// How many generations to wait for an object to repeat. The cost grows with the cube of that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PeriodSearch {
    /// This is long enough for the ships that soups give off.
    Short,
    Medium,
    Long,
}

impl PeriodSearch {
    /// Returns the numbers of generations over which clusters are formed, in ascending order.
    ///
    /// The longest span joins the far parts of a slow oscillator. The shorter ones then pick out what it joined by
    /// mistake, such as a ship and whatever it passes.
    pub(super) fn spans(self) -> &'static [u32] {
        match self {
            Self::Short => &[8],
            Self::Medium => &[8, 32, 128],
            Self::Long => &[8, 32, 128, 1024],
        }
    }

    /// Returns the longest period that this search can find.
    pub fn longest_span(self) -> u32 {
        self.spans()[self.spans().len() - 1]
    }
}

//! When the fast engines step only the tiles that are awake.
//!
//! A skipping pass is `SPAN` generations. After one, the two copies of the grid lie that far apart.
//! A tile sleeps through the next pass if no cell within `SPAN` of it differs between them: it would
//! come out the same again, and the copy that the pass writes to already holds it.

/// Periods 1, 2, 3, 4 and 6 all divide this. It is even, so a rule that alternates does not matter.
pub const SPAN: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipping {
    Never,
    WhereItPays,
    /// Lets small and lively grids exercise the skipping passes.
    Always,
}

/// Small tiles waste more on their halos, so they pay only while less than this share is awake.
const BREAK_EVEN: f64 = 0.42;

/// The generations of dense passes between looks at the share: when all was awake, and when less was.
/// A look costs about 16.
const LONG_WAIT: u64 = 1200;
const SHORT_WAIT: u64 = 360;

/// The generations of dense passes that keep a GPU busy while the share is on its way to the host.
const READBACK_WAIT: u64 = 96;

/// Chooses between dense and skipping passes, and counts what was saved.
#[derive(Clone, Copy, Debug)]
pub struct Skipper {
    pub skipping: Skipping,
    /// The cell updates that were not stepped.
    pub skipped_updates: f64,
    /// The generations to step densely before the next look.
    wait: u64,
    /// Whether the last pass was a skipping one, and nothing has changed the cells since.
    knows_sleepers: bool,
    /// The share of tiles that were awake at the last look.
    awake_share: f64,
}

impl Skipper {
    pub fn new() -> Self {
        Self { skipping: Skipping::Never, skipped_updates: 0.0, wait: 0, knows_sleepers: false, awake_share: 1.0 }
    }

    pub fn knows_sleepers(&self) -> bool {
        self.knows_sleepers
    }

    pub fn awake_share(&self) -> f64 {
        self.awake_share
    }

    /// Whether skipping passes may follow one another before the share is known again.
    pub fn is_known_to_pay(&self) -> bool {
        self.skipping == Skipping::Always || self.awake_share < BREAK_EVEN
    }

    /// Whether the next pass should skip, with this many generations to go.
    pub fn wants_to_skip(&self, remaining: u64) -> bool {
        // The first pass steps every tile, so some must follow to pay for it.
        let passes = if self.knows_sleepers { 1 } else { 4 };
        match self.skipping {
            Skipping::Never => false,
            Skipping::WhereItPays => self.wait == 0 && remaining >= passes * u64::from(SPAN),
            Skipping::Always => remaining >= SPAN.into(),
        }
    }

    /// The cells or the spare copy have changed, so every tile is awake.
    pub fn wake_all(&mut self) {
        self.knows_sleepers = false;
    }

    /// A fresh soup has nothing settled.
    pub fn note_soup(&mut self) {
        (self.knows_sleepers, self.wait, self.awake_share) = (false, LONG_WAIT, 1.0);
    }

    pub fn note_dense(&mut self, generations: u64) {
        (self.knows_sleepers, self.wait) = (false, self.wait.saturating_sub(generations));
    }

    /// A skipping pass has ended.
    pub fn note_pass(&mut self) {
        self.knows_sleepers = true;
    }

    /// A skipping pass over `cells` has stepped this share of them.
    pub fn note_stepped(&mut self, share: f64, cells: u64) {
        self.skipped_updates += (1.0 - share) * cells as f64 * f64::from(SPAN);
    }

    /// The awake tiles are being counted, and `note_awake` will follow.
    pub fn note_counting(&mut self) {
        self.wait = READBACK_WAIT;
    }

    /// This share of the tiles is awake.
    pub fn note_awake(&mut self, share: f64) {
        self.awake_share = share;
        self.wait = match share {
            ..BREAK_EVEN => 0,
            ..0.8 => SHORT_WAIT,
            _ => LONG_WAIT,
        };
    }

    /// With no tile awake, whole passes change nothing. Returns the generations that go by for free.
    pub fn sleep_through(&mut self, remaining: u64, cells: u64) -> u64 {
        let generations = remaining - remaining % u64::from(SPAN);
        self.skipped_updates += generations as f64 * cells as f64;
        generations
    }
}

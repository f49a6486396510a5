//! Decides when the CPU and GPU engines skip the tiles in which nothing is changing.
//!
//! A *dense* pass steps every tile. A *skipping* (or *sparse*) pass is `SKIP_SPAN` generations, and steps only
//! the tiles that are *awake*. After one, the two copies of the grid are `SKIP_SPAN` generations apart. A tile
//! is *asleep* for the next pass if no cell within `SKIP_SPAN` cells of it differs between the copies: stepping
//! would give the same cells again, and the copy that the pass writes to already holds them.

/// The generations in a skipping pass. The common periods 1, 2, 3, 4 and 6 all divide it. It is even, so a
/// rule that alternates starts each pass in the same phase.
pub const SKIP_SPAN: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipping {
    Never,
    WhereItPays,
    /// Skips even where that is slower, so that small and busy grids can test the skipping passes.
    Always,
}

/// Skipping uses small tiles, which waste more work on halos. It is faster only below this share of awake tiles.
const BREAK_EVEN: f64 = 0.42;

/// The generations of dense passes before the awake share is measured again: after nearly all tiles were
/// awake, and after fewer were. A measurement costs about 16 generations.
const LONG_CHECK_INTERVAL: u64 = 1200;
const SHORT_CHECK_INTERVAL: u64 = 360;

/// The generations of dense passes that keep a GPU busy while the share is on its way to the host.
const READBACK_INTERVAL: u64 = 96;

/// Chooses between dense and skipping passes, and counts what was saved.
#[derive(Clone, Copy, Debug)]
pub struct SkipPolicy {
    pub skipping: Skipping,
    /// The cell updates that were not stepped.
    pub skipped_updates: f64,
    /// The generations to step densely before the awake share is measured again.
    dense_until_check: u64,
    /// Whether the last pass was a skipping one, and nothing has changed the cells since.
    knows_awake_tiles: bool,
    /// The share of tiles that were awake when last measured.
    awake_share: f64,
}

impl SkipPolicy {
    pub fn new() -> Self {
        Self {
            skipping: Skipping::Never,
            skipped_updates: 0.0,
            dense_until_check: 0,
            knows_awake_tiles: false,
            awake_share: 1.0,
        }
    }

    pub fn knows_awake_tiles(&self) -> bool {
        self.knows_awake_tiles
    }

    pub fn awake_share(&self) -> f64 {
        self.awake_share
    }

    /// Whether skipping passes may go on without waiting for a new measurement of the awake share.
    pub fn is_known_to_pay(&self) -> bool {
        self.skipping == Skipping::Always || self.awake_share < BREAK_EVEN
    }

    /// Whether the next pass should skip, with this many generations to go.
    pub fn wants_to_skip(&self, remaining: u64) -> bool {
        // The first skipping pass steps every tile, so more must follow to make up for it.
        let passes = if self.knows_awake_tiles { 1 } else { 4 };
        match self.skipping {
            Skipping::Never => false,
            Skipping::WhereItPays => self.dense_until_check == 0 && remaining >= passes * u64::from(SKIP_SPAN),
            Skipping::Always => remaining >= SKIP_SPAN.into(),
        }
    }

    /// The cells or the spare copy have changed, so every tile is awake.
    pub fn wake_all(&mut self) {
        self.knows_awake_tiles = false;
    }

    /// A new soup has no settled tiles, so measuring is put off.
    pub fn note_soup(&mut self) {
        self.knows_awake_tiles = false;
        self.dense_until_check = LONG_CHECK_INTERVAL;
        self.awake_share = 1.0;
    }

    pub fn note_dense(&mut self, generations: u64) {
        self.knows_awake_tiles = false;
        self.dense_until_check = self.dense_until_check.saturating_sub(generations);
    }

    /// Records that a skipping pass has ended.
    pub fn note_skipping_pass(&mut self) {
        self.knows_awake_tiles = true;
    }

    /// Records that a skipping pass stepped `share` of the grid's `cells`.
    pub fn note_stepped(&mut self, share: f64, cells: u64) {
        self.skipped_updates += (1.0 - share) * cells as f64 * f64::from(SKIP_SPAN);
    }

    /// Records that the GPU is counting the awake tiles. `note_awake` follows when the count arrives.
    pub fn note_counting(&mut self) {
        self.dense_until_check = READBACK_INTERVAL;
    }

    /// Records the share of tiles that are awake, and decides when to measure it again.
    pub fn note_awake(&mut self, share: f64) {
        self.awake_share = share;
        self.dense_until_check = match share {
            ..BREAK_EVEN => 0,
            ..0.8 => SHORT_CHECK_INTERVAL,
            _ => LONG_CHECK_INTERVAL,
        };
    }

    /// With no tile awake, whole passes change nothing. Returns how many generations need no stepping.
    pub fn skip_whole_passes(&mut self, remaining: u64, cells: u64) -> u64 {
        let generations = remaining - remaining % u64::from(SKIP_SPAN);
        self.skipped_updates += generations as f64 * cells as f64;
        generations
    }
}

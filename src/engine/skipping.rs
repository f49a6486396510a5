//! Decides when the CPU and GPU engines skip the tiles in which nothing is changing.
//!
//! A *dense* pass steps every tile. A *skipping* (or *sparse*) pass is `SKIP_SPAN` generations, and steps only
//! the tiles that are *awake*. After one, the two copies of the grid are `SKIP_SPAN` generations apart. A tile
//! is *asleep* for the next pass if no cell within `SKIP_SPAN` cells of it differs between the copies: stepping
//! would give the same cells again, and the copy that the pass writes to already holds them.

/// The number of generations in a skipping pass. The common periods 1, 2, 3, 4 and 6 all divide it. It is even, so a
/// rule that alternates starts each pass in the same phase.
pub const SKIP_SPAN: u32 = 12;

/// When an engine uses skipping passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skipping {
    Never,
    WhereItPays,
    /// Skips even where that is slower, so that small and busy grids can test the skipping passes.
    Always,
}

/// The fraction of awake tiles below which skipping is faster. Skipping uses small tiles, which waste more work on
/// their halos.
const BREAK_EVEN: f64 = 0.42;

/// The fraction of awake tiles from which a grid counts as nearly all awake, and is measured less often.
const NEARLY_ALL_AWAKE: f64 = 0.8;

/// The number of generations that are stepped densely before the awake fraction is measured again, after nearly all
/// tiles were awake. A measurement costs about 16 generations.
const LONG_CHECK_INTERVAL: u64 = 1200;

/// The number of generations between measurements when fewer tiles were awake, but still too many for skipping to pay.
const SHORT_CHECK_INTERVAL: u64 = 360;

/// Skipping starts only if at least this many passes remain. The first skipping pass steps every tile, so more must
/// follow to make up for it.
const MIN_PASSES_TO_START: u64 = 4;

/// The number of generations that are stepped densely to keep a GPU busy while the awake fraction is read back.
const READBACK_INTERVAL: u64 = 96;

/// Chooses between dense and skipping passes, and counts what was saved.
#[derive(Clone, Copy, Debug)]
pub struct SkipPolicy {
    pub skipping: Skipping,
    /// The number of cell updates that were not stepped.
    pub skipped_updates: f64,
    /// The number of generations to step densely before the awake fraction is measured again.
    dense_until_check: u64,
    /// Whether the last pass was a skipping one, and nothing has changed the cells since.
    knows_awake_tiles: bool,
    /// The fraction of tiles that were awake when last measured.
    awake_fraction: f64,
}

impl SkipPolicy {
    pub fn new() -> Self {
        Self {
            skipping: Skipping::Never,
            skipped_updates: 0.0,
            dense_until_check: 0,
            knows_awake_tiles: false,
            awake_fraction: 1.0,
        }
    }

    pub fn knows_awake_tiles(&self) -> bool {
        self.knows_awake_tiles
    }

    pub fn awake_fraction(&self) -> f64 {
        self.awake_fraction
    }

    /// Returns whether skipping passes may go on without waiting for a new measurement of the awake fraction.
    pub fn is_known_to_pay(&self) -> bool {
        self.skipping == Skipping::Always || self.awake_fraction < BREAK_EVEN
    }

    /// Returns whether the next pass should skip, when `remaining` generations are left to step.
    pub fn wants_to_skip(&self, remaining: u64) -> bool {
        let min_passes = if self.knows_awake_tiles { 1 } else { MIN_PASSES_TO_START };
        match self.skipping {
            Skipping::Never => false,
            Skipping::WhereItPays => self.dense_until_check == 0 && remaining >= min_passes * u64::from(SKIP_SPAN),
            Skipping::Always => remaining >= SKIP_SPAN.into(),
        }
    }

    /// Records that the cells or the spare copy have changed, so that every tile is awake.
    pub fn wake_all(&mut self) {
        self.knows_awake_tiles = false;
    }

    /// Records that the grid was filled with a soup. A new soup has no settled tiles, so measuring is put off.
    pub fn note_soup(&mut self) {
        self.knows_awake_tiles = false;
        self.dense_until_check = LONG_CHECK_INTERVAL;
        self.awake_fraction = 1.0;
    }

    /// Records that dense passes have stepped `generations` generations.
    pub fn note_dense(&mut self, generations: u64) {
        self.knows_awake_tiles = false;
        self.dense_until_check = self.dense_until_check.saturating_sub(generations);
    }

    /// Records that a skipping pass has ended.
    pub fn note_skipping_pass(&mut self) {
        self.knows_awake_tiles = true;
    }

    /// Records that a skipping pass stepped `fraction` of a grid that has `cells` cells.
    pub fn note_stepped(&mut self, fraction: f64, cells: u64) {
        self.skipped_updates += (1.0 - fraction) * cells as f64 * f64::from(SKIP_SPAN);
    }

    /// Records that the GPU is counting the awake tiles. `note_awake` follows when the count arrives.
    pub fn note_counting(&mut self) {
        self.dense_until_check = READBACK_INTERVAL;
    }

    /// Records the fraction of tiles that are awake, and decides when to measure it again.
    pub fn note_awake(&mut self, fraction: f64) {
        self.awake_fraction = fraction;
        self.dense_until_check = match fraction {
            ..BREAK_EVEN => 0,
            ..NEARLY_ALL_AWAKE => SHORT_CHECK_INTERVAL,
            _ => LONG_CHECK_INTERVAL,
        };
    }

    /// Returns how many of the `remaining` generations need no stepping, and counts them as skipped. Call this only
    /// when no tile is awake, because whole passes then change nothing.
    pub fn skip_whole_passes(&mut self, remaining: u64, cells: u64) -> u64 {
        let generations = remaining - remaining % u64::from(SKIP_SPAN);
        self.skipped_updates += generations as f64 * cells as f64;
        generations
    }
}

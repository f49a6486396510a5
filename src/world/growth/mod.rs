//! The three tests for whether a pattern on the open plane grows for ever.
//!
//! None of them is a proof, since the question has no general answer. Each goes by cells and generations alone, and
//! never by time. They ask different questions, and so they may stop one soup at different generations.
//!
//! | test | what it looks at | its result | what is done with that |
//! |---|---|---|---|
//! | `linear_growth_rate` | the populations at settling's checks | cells gained per generation, if that is steady | it is reported at the cap, and never stops a run |
//! | `DoublingTest` | that rate and the pattern's size, each time that its age doubles | endless or not | a sweep stops the soup there |
//! | `Forecast` | a second copy of the soup, run far ahead with HashLife | bounded, linear or another kind, and from when | a search stops the soup there, and gives it Catagolue's code |
//!
//! The first two cost nothing beyond settling, and take a soup of any size. A forecast is affordable only for
//! Catagolue's small soups, but it does not depend on the engine, and it tells the kinds of growth apart.

mod doubling;
mod forecast;
mod linear;

pub use doubling::DoublingTest;
pub use forecast::{Forecast, ForecastError, Growth, LAST_COUNT_GENERATION, MIN_COLLAPSE};
pub use linear::linear_growth_rate;

/// A world's population at one generation.
#[derive(Clone, Copy, Debug)]
pub struct PopulationSample {
    pub generation: u64,
    pub population: u64,
}

impl PopulationSample {
    /// Returns the cells gained per generation from this sample to a later one.
    fn slope_to(self, later: Self) -> f64 {
        (later.population as f64 - self.population as f64) / (later.generation - self.generation) as f64
    }
}

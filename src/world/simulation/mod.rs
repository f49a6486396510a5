//! A running world, in Golly's coordinates. Everything above this module goes through the `Simulation`
//! trait, and never learns how the cells are stored.

mod capture;
mod create;
mod dense;
mod error;
mod interface;
mod population;
mod progress;
mod read_ahead;
mod reader;
mod summary;
mod switching;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;
mod work;

pub use capture::{Capture, CaptureRequest};
pub use create::create;
pub use error::SimulationError;
pub use interface::{RELEASE_INTERVAL, ShipRelease, Simulation};
pub use population::Population;
pub use progress::{OnProgress, Task};
pub use read_ahead::ReadAhead;
pub use reader::{CensusReader, census_context};
pub use summary::{Summary, SummaryLayout};
pub use tiles::ActivityTiles;
pub use work::WorkDone;

//! Finds out what a pattern on the open plane is: a still life, an oscillator, a spaceship, a gun, a puffer, or
//! something that settles or dies.
//!
//! A `probe` runs the pattern and takes a `snapshot` of any generation. At ages that double, `cycles` looks for a period
//! in the whole pattern, in the place where it began, and in its activity. Each such period is only a clue, and `search`
//! follows it up on the cells themselves. `emission` decides whether a part repeats and gives something off, and
//! `measure` steps through one period for the heat, the volatility and the `rule_range`.
//!
//! `constellation` picks the cells that belong together out of a larger world.

#[cfg(feature = "app")]
mod cell_periods;
#[cfg(feature = "app")]
mod constellation;
mod cycles;
mod emission;
mod identity;
mod measure;
mod probe;
mod rule_range;
mod search;
mod snapshot;
#[cfg(test)]
mod tests;

#[cfg(feature = "app")]
pub use cell_periods::{CellPeriod, cell_periods};
#[cfg(feature = "app")]
pub use constellation::{Constellation, surroundings};
pub use identity::{Identity, PatternKind};
pub use search::{SearchLimit, identify};

//! Runs a soup that is too large for one device's memory, exactly.
//!
//! The soup is cut into *tiles* (`tiling`). Each tile is run on its own, as the middle of a *window* that also holds a
//! *halo* of the true cells round it (`window`). The window's edge is a false seam, from which wrong cells spread
//! inwards until the soup cools. If they stop within the halo, the tile is right.
//!
//! Every run proves that. A window records the history of *strips* of cells on both sides of its tile's border
//! (`strips`), and two neighbours must agree on each strip that they share (`proof`). A tile that fails is run again
//! with a wider halo (`agenda`).
//!
//! The `ledger` holds the tiles and their results, `file` saves it, and `totals` adds it up. The `scheduler` hands the
//! tiles to the `crew` of devices.

mod agenda;
mod crew;
mod error;
mod file;
mod finds;
mod ledger;
mod proof;
mod scheduler;
mod strips;
#[cfg(test)]
mod tests;
mod tiling;
mod totals;
mod window;

pub use crew::Crew;
pub use error::TileError;
pub use finds::{Find, region_around};
pub use ledger::Ledger;
pub use scheduler::{RunSettings, run};
#[cfg(feature = "app")]
pub use tiling::rounded_side;
pub use tiling::{Goal, Tiling, TilingRequest, check_soup};
pub use totals::Totals;

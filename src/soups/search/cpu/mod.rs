//! The CPU's fast path: it runs one soup in a field of fixed size, and counts what is left.
//!
//! It gives up wherever it cannot be sure of the census's answer, and the soup then takes the exact path.

mod escapes;
mod field;
mod kernel;
mod known_ships;
mod plane;
mod replay;
mod runner;

pub use known_ships::Ship;
pub use runner::SoupRunner;

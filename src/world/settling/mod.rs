//! Runs a world until only still lifes, oscillators and ships that will never hit anything remain.
//!
//! The caller does the stepping, and a `Settler` *checks* the world every so often. A check is cheap: it gets the
//! population and a coarse map of activity. Only when the population repeats does an *inspection* follow, which
//! reads the active areas to see whether ships and slow oscillators account for all activity, and whether
//! those ships are safe.
//!
//! While a bounded world shows no sign of settling, a check only asks, and the answer is read at the next
//! check. So a GPU always has stepping queued. Every engine goes by the same late answers, and so makes the
//! same checks.
//!
//! A world that is found settled has been so for a while, and `onset` finds since when.

#[cfg(test)]
mod fleet_tests;
mod growth;
mod inspection;
mod onset;
mod probe;
mod schedule;
mod settler;
#[cfg(test)]
mod tests;
mod trend;

pub use onset::StartState;
pub use probe::has_settled;
pub use settler::{Settled, Settler, Verdict};

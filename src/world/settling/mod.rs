//! Runs a world until only still lifes, oscillators and ships that will never hit anything remain.
//!
//! The caller does the stepping, and a `Settler` *checks* the world every so often. A check is cheap: it gets the
//! population and a coarse map of activity. Only when the population repeats does an *inspection* follow, which reads
//! the active areas to see whether ships and slow oscillators account for all activity, and whether those ships are
//! safe. On the open plane, each check also lets the ships escape that are far from everything else (`release`).
//!
//! While a bounded world shows no sign of settling, a check only asks, and the answer is read at the next check. So a
//! GPU always has stepping queued. Every engine goes by the same late answers, and so makes the same checks.
//!
//! A world that is found settled has been so for a while, and `onset` finds since when.

#[cfg(test)]
mod fleet_tests;
mod inspection;
mod onset;
mod release;
mod schedule;
mod settler;
#[cfg(test)]
mod tests;
mod trend;

#[cfg(feature = "app")]
pub use inspection::has_settled;
pub use inspection::objects_if_settled;
pub use onset::StartState;
pub use settler::{OnGrowth, Settled, Settler, Verdict};

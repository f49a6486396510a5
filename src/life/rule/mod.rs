//! Rules. However one is spelled, it becomes a table over the 3x3 block and a number of states.

mod counts;
mod definition;
mod hensel;
mod line;
mod map;
mod names;
mod table;
#[cfg(test)]
mod tests;

pub use definition::{Rule, RuleError};
pub use line::RuleLine;
pub use names::NAMED_RULES;

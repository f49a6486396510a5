//! Rules, and the notations that they are written in. The rules that come from files are read by `rule_table`.

mod counts;
mod definition;
mod hensel;
mod hexagonal;
mod history;
mod larger;
mod larger_notation;
mod line;
mod map;
mod names;
mod suffix;
mod table;
#[cfg(test)]
mod tests;

pub use definition::{Family, Rule, RuleError};
pub use history::with_walls;
pub use larger::LargerThanLife;
pub use line::RuleLine;
#[cfg(feature = "app")]
pub use names::NAMED_RULES;
pub use names::is_common_name;

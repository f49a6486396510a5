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
#[cfg(feature = "app")]
mod variation;

pub use definition::{Family, Rule, RuleError};
pub use history::with_walls;
pub use larger::LargerThanLife;
pub use line::RuleLine;
pub use names::is_common_name;
#[cfg(feature = "app")]
pub use names::{NAMED_RULES, NamedRule};
#[cfg(feature = "app")]
pub use variation::{Coverage, EditableRule, Transition};

//! Rules, and their spellings. `rule_table` reads those that come from files.

mod counts;
mod definition;
mod hensel;
mod hexagonal;
mod history;
mod larger;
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
pub use names::{NAMED_RULES, is_common_name};

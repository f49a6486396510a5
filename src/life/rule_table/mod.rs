//! Reads Golly's `.rule` files. Both a `@TABLE` and a `@TREE` become a `RuleTree`, which is the only form that the
//! engines use.

mod appearance;
mod expansion;
mod file;
#[cfg(test)]
pub mod random;
mod sections;
mod table_section;
#[cfg(test)]
mod tests;
mod tree;
mod tree_section;

#[cfg(feature = "render")]
pub use appearance::{Colour, StateColours};
pub use file::RuleTable;
pub use sections::TableError;
pub use tree::{CENTRE, RuleTree, RuleTreeBuilder};
pub use tree_section::INPUTS as TREE_INPUTS;

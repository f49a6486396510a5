//! The values that everything else is made of. Nothing here does I/O or knows of wgpu.

mod bit_grid;
mod catagolue_soup;
pub mod circuit;
mod count;
pub mod divisors;
mod edges;
mod geometry;
mod orientation;
mod rule;
pub mod rule_table;
mod seams;
mod soup;
mod soup_address;
pub mod summary;
mod symmetry;
pub mod tally;
pub mod tile_rule;
mod topology;

pub use bit_grid::BitGrid;
pub use catagolue_soup::{CatagolueSoup, CatagolueSymmetry};
pub use count::{CountError, parse_count};
pub use edges::{Axis, Edges};
pub use geometry::{Area, Point, Rect, Size};
pub use orientation::Orientation;
pub use rule::{Family, LargerThanLife, NAMED_RULES, Rule, RuleError, RuleLine, is_common_name, with_walls};
pub use seams::Seams;
pub use soup::{Density, Soup, threefry};
pub use soup_address::SoupAddress;
pub use symmetry::Symmetry;
pub use topology::Topology;

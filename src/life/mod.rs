//! The basic value types of the simulator: rules, geometry, topology, grids of cells and soups. Nothing here does I/O
//! or depends on wgpu.

pub mod ages;
mod bit_grid;
mod catagolue_soup;
pub mod circuit;
#[cfg(feature = "app")]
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
mod states;
pub mod summary;
mod symmetry;
pub mod tally;
pub mod tile_rule;
mod topology;

pub use bit_grid::BitGrid;
pub use catagolue_soup::{CatagolueSoup, CatagolueSoupError, CatagolueSymmetry};
#[cfg(feature = "app")]
pub use count::{CountError, parse_count};
#[cfg(feature = "app")]
pub use edges::EdgesError;
pub use edges::{Axis, Edges};
pub use geometry::{Area, Point, Rect, Size, SizeError};
pub use orientation::Orientation;
#[cfg(feature = "app")]
pub use rule::{Coverage, EditableRule, NAMED_RULES, NamedRule, Transition};
pub use rule::{Family, LargerThanLife, Rule, RuleError, RuleLine, is_common_name, with_walls};
pub use seams::Seams;
pub use soup::{Density, DensityError, Soup, SoupRegion, threefry};
pub use soup_address::{SoupAddress, SoupAddressError};
pub use symmetry::Symmetry;
pub use topology::Topology;

//! What an engine runs: a size, its edges and a rule.

use crate::life::{Edges, Point, Rule, Size, Topology};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: Size,
    /// A grid that holds a part of the open plane is stepped as one with a dead border.
    pub edges: Edges,
    pub rule: Rule,
}

impl Grid {
    /// In the grid's own coordinates.
    pub fn topology(&self) -> Topology {
        Topology::new(self.edges, self.size.area().at(Point::default()))
    }
}

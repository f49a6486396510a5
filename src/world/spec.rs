//! The description of a world's start, from which it can be built again.

use std::sync::Arc;

use crate::engine::Grid;
use crate::life::{Edges, Point, Rule, Size, Soup, Topology};
use crate::pattern::{Notes, Pattern};

#[derive(Clone)]
pub enum Start {
    Soup(Soup),
    Pattern {
        pattern: Arc<Pattern>,
        /// Its file, preset or apgcode, as a command line would give it.
        source: String,
        /// How far it is moved from where its file puts it.
        shift: Point,
    },
}

#[derive(Clone)]
pub struct WorldSpec {
    pub start: Start,
    /// The grid's, or on the open plane that of the cells at the start.
    pub size: Size,
    /// The top-left cell of that.
    pub origin: Point,
    pub edges: Edges,
    pub rule: Rule,
}

/// Where a world came from. A saved file passes this on.
#[derive(Clone, Default)]
pub struct Provenance {
    pub notes: Notes,
    pub soup: Option<Soup>,
}

impl WorldSpec {
    pub fn soup(&self) -> Option<Soup> {
        match self.start {
            Start::Soup(soup) => Some(soup),
            Start::Pattern { .. } => None,
        }
    }

    /// The soup that it is, or that its snapshot grew from.
    pub fn first_soup(&self) -> Option<Soup> {
        match &self.start {
            Start::Soup(soup) => Some(*soup),
            Start::Pattern { pattern, .. } => pattern.header.soup,
        }
    }

    pub fn first_generation(&self) -> u64 {
        match &self.start {
            Start::Soup(_) => 0,
            Start::Pattern { pattern, .. } => pattern.header.generation,
        }
    }

    pub fn topology(&self) -> Topology {
        Topology::new(self.edges, self.size.area().at(self.origin))
    }

    /// What an engine must hold at the start.
    pub fn grid(&self) -> Grid {
        Grid { size: self.size, edges: self.edges, rule: self.rule.clone() }
    }

    pub fn provenance(&self) -> Provenance {
        let notes = match &self.start {
            Start::Soup(_) => Notes::default(),
            Start::Pattern { pattern, .. } => pattern.header.notes.clone(),
        };
        Provenance { notes, soup: self.first_soup() }
    }
}

//! The description of a world's start, from which it can be built again.

use std::sync::Arc;

use crate::engine::{AlgorithmChoice, Backend, Grid, TooLarge};
use crate::life::{CatagolueSoup, Edges, Point, Rect, Rule, Size, Soup, Topology};
use crate::pattern::{Encoding, Notes, Pattern};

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
    /// The grid's, or on the open plane that of the cells at the start, as far as a grid could hold them.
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
    /// A soup that fills a grid, which lies where Golly puts one of its size.
    pub fn of_soup(soup: Soup, Grid { size, edges, rule }: Grid) -> Self {
        Self { start: Start::Soup(soup), size, origin: size.centred().corner(), edges, rule }
    }

    /// A world with no cells. `grid` is no larger than a grid can be.
    pub fn blank(grid: Rect, edges: Edges, rule: &Rule) -> Self {
        let size = grid.size().expect("it is no larger than a grid");
        Self { start: Start::Soup(Soup::EMPTY), size, origin: grid.corner(), edges, rule: rule.clone() }
    }

    /// A pattern on the open plane, which no command line could name.
    pub fn open(pattern: Pattern, rule: &Rule) -> Self {
        let bounds = pattern.bounds.unwrap_or(Rect::of_cell(Point::default()));
        Self {
            start: Start::Pattern { pattern: Arc::new(pattern), source: String::new(), shift: Point::default() },
            size: Size::clamped(bounds.width(), bounds.height()),
            origin: bounds.corner(),
            edges: Edges::Open,
            rule: rule.clone(),
        }
    }

    pub fn soup(&self) -> Option<Soup> {
        match self.start {
            Start::Soup(soup) => Some(soup),
            Start::Pattern { .. } => None,
        }
    }

    /// Whether it starts with random cells, as opposed to none or a pattern's.
    pub fn is_random(&self) -> bool {
        self.soup().is_some_and(|soup| soup != Soup::EMPTY) || self.catagolue_soup().is_some()
    }

    pub fn catagolue_soup(&self) -> Option<&CatagolueSoup> {
        match &self.start {
            Start::Soup(_) => None,
            Start::Pattern { pattern, .. } => pattern.catagolue_soup.as_ref(),
        }
    }

    /// What would be lost if its pattern's file were replaced by this world, saved with `encoding`.
    pub fn loss_on_replacing(&self, encoding: Encoding) -> Option<&str> {
        let Start::Pattern { pattern, .. } = &self.start else { return None };
        let keeps_table = encoding.holds_tables() && self.rule.table().is_some_and(|table| table.is_embedded);
        let loses_table = pattern.header.embedded_table().is_some() && !keeps_table;
        pattern.unread.as_deref().or(loses_table.then_some("it holds a rule table, which would not be saved"))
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

    pub fn can_be_tree(&self) -> bool {
        self.edges == Edges::Open && self.rule.suits_hashlife()
    }

    /// Refuses a world that is too large for `backend`, as far as that is known before it is built.
    pub fn check(&self, backend: &Backend) -> Result<(), TooLarge> {
        let can_be_tree = self.can_be_tree() && backend.algorithms() != AlgorithmChoice::DenseOnly;
        if can_be_tree && self.soup().is_none_or(|soup| soup == Soup::EMPTY) {
            Ok(())
        } else {
            backend.check(&self.grid())
        }
    }

    pub fn provenance(&self) -> Provenance {
        let notes = match &self.start {
            Start::Soup(_) => Notes::default(),
            Start::Pattern { pattern, .. } => pattern.header.notes.clone(),
        };
        Provenance { notes, soup: self.first_soup() }
    }
}

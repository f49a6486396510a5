//! The description of a world's start, from which the world can be built again.

use std::sync::Arc;

use crate::engine::Grid;
#[cfg(feature = "app")]
use crate::engine::{AlgorithmChoice, Backend, TooLarge};
use crate::life::{CatagolueSoup, Edges, Point, Rect, Rule, Size, Soup, SoupRegion, Topology};
#[cfg(feature = "app")]
use crate::pattern::Encoding;
use crate::pattern::{Notes, Pattern};

/// The cells with which a world starts.
#[derive(Clone)]
pub enum Start {
    Soup(Soup),
    Pattern {
        pattern: Arc<Pattern>,
        /// The pattern's file, preset or apgcode, as a command line would give it.
        #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
        source: String,
        /// How far the pattern is moved from where its file puts it.
        shift: Point,
    },
}

/// Everything that is needed to build a world, with no defaults left to fill in.
#[derive(Clone)]
pub struct WorldSpec {
    pub start: Start,
    /// The size of the grid. On the open plane, this is the size of the starting cells, clamped to that of the largest
    /// possible grid.
    pub size: Size,
    /// The world coordinates of the top-left cell of the rectangle that `size` measures.
    pub origin: Point,
    pub edges: Edges,
    pub rule: Rule,
}

/// The notes and the soup that a world came from. They are written to the files to which the world is saved.
#[derive(Clone, Default)]
pub struct Provenance {
    pub notes: Notes,
    pub soup: Option<Soup>,
}

impl WorldSpec {
    /// Returns a world in which a soup fills the grid. The grid lies where Golly puts a grid of that size.
    pub fn of_soup(soup: Soup, Grid { size, edges, rule }: Grid) -> Self {
        Self { start: Start::Soup(soup), size, origin: size.centred().corner(), edges, rule }
    }

    /// Returns a rectangle of this world's soup as a world of its own, with the same edges and the same coordinates.
    ///
    /// Panics unless this world is a whole soup. The rectangle must be no larger than that, and may cross its edges
    /// only on a torus.
    pub fn region(&self, rect: Rect) -> Self {
        let soup = self.soup().filter(|soup| soup.region.is_none()).expect("only a whole soup has regions");
        let corner = self.topology().wrap(rect.corner()) - self.origin;
        let region = SoupRegion { whole: self.size, left: corner.x as u32, top: corner.y as u32 };
        Self {
            start: Start::Soup(Soup { region: Some(region), ..soup }),
            size: rect.size().expect("a region is no larger than its soup"),
            origin: rect.corner(),
            ..self.clone()
        }
    }

    /// Returns a world with no live cells. Panics if `grid` exceeds the maximum size of a grid.
    pub fn blank(grid: Rect, edges: Edges, rule: &Rule) -> Self {
        let size = grid.size().expect("it is no larger than a grid");
        Self { start: Start::Soup(Soup::EMPTY), size, origin: grid.corner(), edges, rule: rule.clone() }
    }

    /// Returns a world with a pattern on the open plane. Its source is empty, so no command line could name it.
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

    /// Returns whether the world starts with random cells, as opposed to no cells or a pattern's.
    #[cfg(feature = "render")]
    pub fn is_random(&self) -> bool {
        self.soup().is_some_and(|soup| soup != Soup::EMPTY) || self.catagolue_soup().is_some()
    }

    pub fn catagolue_soup(&self) -> Option<&CatagolueSoup> {
        match &self.start {
            Start::Soup(_) => None,
            Start::Pattern { pattern, .. } => pattern.catagolue_soup.as_ref(),
        }
    }

    /// Returns a description of what would be lost if the pattern's file were replaced by this world, saved with
    /// `encoding`. Returns `None` if nothing would be lost.
    #[cfg(feature = "app")]
    pub fn loss_on_replacing(&self, encoding: Encoding) -> Option<&str> {
        let Start::Pattern { pattern, .. } = &self.start else { return None };
        if let Some(unread) = &pattern.unread {
            return Some(unread);
        }
        let keeps_table = encoding.holds_tables() && self.rule.table().is_some_and(|table| table.is_embedded);
        let loses_table = pattern.header.embedded_table().is_some() && !keeps_table;
        if loses_table { Some("it holds a rule table, which would not be saved") } else { None }
    }

    /// Returns the soup with which the world starts, or the soup from which its snapshot grew.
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

    /// Returns the grid that an engine must hold at the start.
    pub fn grid(&self) -> Grid {
        Grid { size: self.size, edges: self.edges, rule: self.rule.clone() }
    }

    /// Returns whether the world can be stored as a quadtree and run by HashLife.
    pub fn can_be_tree(&self) -> bool {
        self.edges == Edges::Open && self.rule.suits_hashlife()
    }

    /// Fails if the world is too large for `backend`, as far as that is known before the world is built.
    #[cfg(feature = "app")]
    pub fn check(&self, backend: &Backend) -> Result<(), TooLarge> {
        let can_be_tree = self.can_be_tree() && backend.algorithms() != AlgorithmChoice::DenseOnly;
        let has_soup_cells = self.soup().is_some_and(|soup| soup != Soup::EMPTY);
        if can_be_tree && !has_soup_cells {
            // The world needs no grid, and the size of its tree is not known yet.
            return Ok(());
        }
        backend.check(&self.grid())
    }

    pub fn provenance(&self) -> Provenance {
        let notes = match &self.start {
            Start::Soup(_) => Notes::default(),
            Start::Pattern { pattern, .. } => pattern.header.notes.clone(),
        };
        Provenance { notes, soup: self.first_soup() }
    }
}

//! A world as the user asks for it, and the defaults that fill in the rest.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Start, WorldSpec};
use crate::engine::{AlgorithmChoice, Backend, Grid, Mismatch};
use crate::life::{CatagolueSoup, Density, Edges, Point, Rect, Rule, RuleLine, Size, Soup, Symmetry, Topology};
use crate::pattern::Pattern;

/// What the user asked for. The rest comes from the pattern's file, or from defaults.
#[derive(Clone, Default)]
pub struct WorldRequest {
    /// A pattern and its source. Without one, the world is a soup.
    pub pattern: Option<(Arc<Pattern>, String)>,
    pub size: Option<Size>,
    pub edges: Option<Edges>,
    pub rule: Option<RuleLine>,
    pub density: Option<Density>,
    pub seed: Option<u64>,
    pub symmetry: Option<Symmetry>,
}

#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    #[error("the pattern is {width}x{height} and does not fit a {size} grid")]
    DoesNotFit { width: u64, height: u64, size: Size },
    #[error("the pattern is {width}x{height}, which is too large for a grid: {cause}")]
    TooLarge {
        width: u64,
        height: u64,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("HashLife runs only the open plane, and this world is a bounded {0} grid")]
    BoundedHashLife(Size),
    #[error("{0}")]
    Mismatch(#[from] Mismatch),
    #[error("the pattern has no size of its own to give a bounded grid")]
    NeedsSize(Edges),
    #[error("a soup with symmetry {0} must be square, not {1}")]
    NeedsSquare(Symmetry, Size),
    #[error(
        "the pattern has cells in state {state}{}, but {rule} has only {} states",
        first.map(|Point { x, y }| format!(", first in row {}, column {}", y + 1, x + 1)).unwrap_or_default(),
        rule.states()
    )]
    TooManyStates { state: u8, first: Option<Point>, rule: Rule },
}

impl WorldError {
    pub fn too_many_states(pattern: &Pattern, rule: Rule) -> Self {
        Self::TooManyStates { state: pattern.highest_state, first: pattern.frame.map(|frame| frame.highest_at), rule }
    }
}

/// A seed that is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000_000
}

impl WorldRequest {
    pub fn of_catagolue_soup(soup: CatagolueSoup, rule: Option<RuleLine>) -> Self {
        let name = soup.to_string();
        Self { pattern: Some((Arc::new(Pattern::from_catagolue_soup(soup)), name)), rule, ..Self::default() }
    }

    /// Returns the world, and notices for the user.
    pub fn resolve(self, backend: &Backend) -> Result<(WorldSpec, Vec<String>), WorldError> {
        let (world, notices) = self.with_defaults(backend)?;
        world.grid().check()?;
        Ok((world, notices))
    }

    fn with_defaults(self, backend: &Backend) -> Result<(WorldSpec, Vec<String>), WorldError> {
        let in_file = self.pattern.as_ref().and_then(|(pattern, _)| pattern.header.rule.as_ref());
        let lines = || self.rule.iter().chain(in_file);
        let rule = lines().next().map_or_else(Rule::life, |line| line.rule.clone());
        let bounded = lines().map(|line| line.topology).find(|topology| !topology.is_plane());
        let size =
            self.size.or(bounded.and_then(if self.edges.is_none() { Topology::nominal_size } else { Topology::size }));
        let frame = self.pattern.as_ref().and_then(|(pattern, _)| Some(pattern.frame?.size));
        let size = size.or(frame.filter(|_| self.edges.is_some_and(|edges| edges != Edges::Open)));
        let is_unbounded = self.pattern.is_some() && size.is_none();
        let edges =
            self.edges.or(bounded.map(Topology::edges)).unwrap_or(if is_unbounded { Edges::Open } else { Edges::Wrap });
        let soup_size = || size.unwrap_or_else(|| backend.default_size(&rule));
        if backend.algorithms() == AlgorithmChoice::HashLifeOnly && edges != Edges::Open && !is_unbounded {
            return Err(WorldError::BoundedHashLife(soup_size()));
        }

        let Some((pattern, source)) = self.pattern else {
            let size = soup_size();
            let symmetry = self.symmetry.unwrap_or(Symmetry::C1);
            if symmetry.needs_square() && size.width() != size.height() {
                return Err(WorldError::NeedsSquare(symmetry, size));
            }
            let soup = Soup {
                seed: self.seed.unwrap_or_else(fresh_seed),
                density: self.density.unwrap_or(Density::HALF),
                symmetry,
            };
            return Ok((WorldSpec::of_soup(soup, Grid { size, edges, rule }), Vec::new()));
        };

        if u16::from(pattern.highest_state_in(rule.planes())) >= rule.states() {
            return Err(WorldError::too_many_states(&pattern, rule));
        }
        let mut notices = pattern.notices.clone();
        let bounds = pattern.bounds.unwrap_or(Rect::of_cell(Point::default()));
        let (width, height) = (bounds.width(), bounds.height());
        let (size, origin, shift) = if edges == Edges::Open {
            let size = Size::clamped(width, height);
            if backend.algorithms() == AlgorithmChoice::DenseOnly
                || backend.algorithms() == AlgorithmChoice::Automatic && !rule.suits_hashlife()
            {
                let too_large = |cause| WorldError::TooLarge { width, height, cause };
                bounds.size().map_err(|_| too_large(format!("the limit is {} cells a side", Size::MAX_SIDE).into()))?;
                backend.check(&Grid { size, edges, rule: rule.clone() }).map_err(|error| too_large(error.into()))?;
            }
            (size, bounds.corner(), Point::default())
        } else {
            let size = size.ok_or(WorldError::NeedsSize(edges))?;
            let grid = Topology::centred(edges, size).grid_for(bounds);
            let size = grid.size().map_err(|error| WorldError::TooLarge { width, height, cause: error.into() })?;
            if width > size.width().into() || height > size.height().into() {
                return Err(WorldError::DoesNotFit { width, height, size });
            }
            let mut shift = Point::default();
            let is_placed_by_frame = frame == Some(size) || pattern.frame.is_some_and(|frame| frame.is_centred);
            if let Some(frame) = frame
                .filter(|_| is_placed_by_frame)
                .map(Size::centred)
                .filter(|&frame| Topology::centred(edges, size).grid_for(frame).contains(frame))
            {
                shift = frame.corner();
            } else if !grid.contains(bounds) {
                notices.push(format!("the pattern's position lies outside the {size} grid, so it is centred"));
                shift = Size::of(width as u32, height as u32).centred().corner() - bounds.corner();
            }
            (size, Topology::centred(edges, size).grid_for(bounds.moved(shift)).corner(), shift)
        };
        Ok((WorldSpec { start: Start::Pattern { pattern, source, shift }, size, origin, edges, rule }, notices))
    }
}

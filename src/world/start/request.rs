//! A world as the user asks for it, and the defaults that fill in the rest.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::placement::Placement;
use super::{Start, WorldError, WorldSpec};
use crate::engine::{AlgorithmChoice, Backend, Grid};
use crate::life::{CatagolueSoup, Density, Edges, Rect, Rule, RuleLine, Size, Soup, Symmetry, Topology};
use crate::pattern::Pattern;

/// The settings that the user gave. Each one that is missing comes from the pattern's file, or from a default.
#[derive(Clone, Default)]
pub struct WorldRequest {
    /// A pattern, and the name of its file, preset or apgcode. Without a pattern, the world is a soup.
    pub pattern: Option<(Arc<Pattern>, String)>,
    pub size: Option<Size>,
    pub edges: Option<Edges>,
    pub rule: Option<RuleLine>,
    pub density: Option<Density>,
    pub seed: Option<u64>,
    pub symmetry: Option<Symmetry>,
    /// The rectangle of the soup that is to be the world, in the coordinates of the whole soup.
    pub region: Option<Rect>,
}

/// Returns a random seed that is short enough to type.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000_000
}

/// Cuts a rectangle out of a soup, and centres it on the origin like any other grid. A dead border clips it.
fn region_as_world(soup: &WorldSpec, rect: Rect) -> Result<WorldSpec, WorldError> {
    let whole = soup.size.centred();
    let rect = match soup.edges {
        Edges::Dead => rect.intersection(whole).ok_or(WorldError::RegionOutside(whole))?,
        Edges::Wrap if rect.width() <= whole.width() && rect.height() <= whole.height() => rect,
        Edges::Wrap => return Err(WorldError::RegionTooLarge(soup.size)),
        _ => return Err(WorldError::RegionOfSurface),
    };
    let world = soup.region(rect);
    Ok(WorldSpec { origin: world.size.centred().corner(), ..world })
}

impl WorldRequest {
    pub fn of_catagolue_soup(soup: CatagolueSoup, rule: Option<RuleLine>) -> Self {
        let name = soup.to_string();
        Self { pattern: Some((Arc::new(Pattern::from_catagolue_soup(soup)), name)), rule, ..Self::default() }
    }

    /// Fills in the defaults and checks the result. Returns the world, and notices for the user.
    pub fn resolve(self, backend: &Backend) -> Result<(WorldSpec, Vec<String>), WorldError> {
        let region = self.region;
        if region.is_some() && self.known_size().is_none() {
            return Err(WorldError::RegionWithoutSize);
        }
        let (mut world, notices) = self.with_defaults(backend)?;
        if let Some(rect) = region {
            world = region_as_world(&world, rect)?;
        }
        world.grid().check()?;
        Ok((world, notices))
    }

    fn with_defaults(self, backend: &Backend) -> Result<(WorldSpec, Vec<String>), WorldError> {
        let rule = self.rule_or_default();
        let size = self.known_size();
        let is_unbounded_pattern = self.pattern.is_some() && size.is_none();
        let default_edges = if is_unbounded_pattern { Edges::Open } else { Edges::Wrap };
        let edges = self.known_edges().unwrap_or(default_edges);

        let size_or_default = || size.unwrap_or_else(|| backend.default_size(&rule));
        if backend.algorithms() == AlgorithmChoice::HashLifeOnly && edges != Edges::Open && !is_unbounded_pattern {
            return Err(WorldError::BoundedHashLife(size_or_default()));
        }

        let Some((pattern, source)) = self.pattern else {
            let size = size_or_default();
            let soup = self.soup_for(size)?;
            return Ok((WorldSpec::of_soup(soup, Grid { size, edges, rule }), Vec::new()));
        };

        if u16::from(pattern.highest_state_in(rule.planes())) >= rule.states() {
            return Err(WorldError::too_many_states(&pattern, rule));
        }
        let mut notices = pattern.notices.clone();
        let Placement { size, origin, shift } = if edges == Edges::Open {
            Placement::on_open_plane(&pattern, &rule, backend)?
        } else {
            let size = size.ok_or(WorldError::NeedsSize(edges))?;
            Placement::on_bounded_grid(&pattern, edges, size, &mut notices)?
        };
        let start = Start::Pattern { pattern, source, shift };
        Ok((WorldSpec { start, size, origin, edges, rule }, notices))
    }

    /// Returns the rule lines that have been given, in order of priority: the user's, and then the pattern file's.
    fn rule_lines(&self) -> impl Iterator<Item = &RuleLine> {
        let in_file = self.pattern.as_ref().and_then(|(pattern, _)| pattern.header.rule.as_ref());
        self.rule.iter().chain(in_file)
    }

    fn rule_or_default(&self) -> Rule {
        match self.rule_lines().next() {
            Some(line) => line.rule.clone(),
            None => Rule::life(),
        }
    }

    /// Returns the first bounded grid that a rule line gives, as `B3/S23:T100,100` does.
    fn grid_in_rule(&self) -> Option<Topology> {
        self.rule_lines().map(|line| line.topology).find(|topology| !topology.is_plane())
    }

    /// Returns the edges that the user gave, or else those of a rule line's grid.
    fn known_edges(&self) -> Option<Edges> {
        self.edges.or(self.grid_in_rule().map(Topology::edges))
    }

    /// Returns the size that the user gave, or else that of a rule line's grid, or else that of the pattern's frame.
    pub fn known_size(&self) -> Option<Size> {
        self.size.or(self.size_in_rule()).or(self.size_of_frame())
    }

    /// Estimates the cell updates of Life that take as long as so many generations of this world. It is infinite if the
    /// size is left to the hardware.
    #[cfg(feature = "app")]
    pub fn workload(&self, generations: u64) -> f64 {
        /// On the open plane, a small pattern is taken to spread by a cell in each generation, up to this many.
        const MAX_SPREAD: u64 = 1024;
        /// A rule that has no circuit is stepped about this many times as slowly.
        const GENERAL_PATH_COST: f64 = 50.0;

        let pattern_bounds = self.pattern.as_ref().map(|(pattern, _)| pattern.bounds.unwrap_or(Size::ONE.centred()));
        let Some(start) = self.region.or(self.known_size().map(Size::centred)).or(pattern_bounds) else {
            return f64::INFINITY;
        };
        let is_endless = self.known_edges().map_or(self.known_size().is_none(), Edges::is_endless);
        let spread = if is_endless { generations.min(MAX_SPREAD) as f64 } else { 0.0 };
        let cells = (start.width() as f64 + spread) * (start.height() as f64 + spread);
        let cost = if self.rule_or_default().has_circuit() { 1.0 } else { GENERAL_PATH_COST };
        // Making and counting a world costs about as much as a few generations.
        cost * cells * (generations as f64 + 10.0)
    }

    fn size_in_rule(&self) -> Option<Size> {
        let grid = self.grid_in_rule()?;
        // The endless side of a tube or a strip is given a nominal length only if the user keeps the grid's edges.
        if self.edges.is_none() { grid.nominal_size() } else { grid.size() }
    }

    /// Returns the size of the pattern's frame, if it has one and the user asked for bounded edges.
    fn size_of_frame(&self) -> Option<Size> {
        if matches!(self.edges, None | Some(Edges::Open)) {
            return None;
        }
        let (pattern, _) = self.pattern.as_ref()?;
        Some(pattern.frame?.size)
    }

    /// Returns the soup that fills a grid of this size. Fails if its symmetry needs a square and the grid is not one.
    fn soup_for(&self, size: Size) -> Result<Soup, WorldError> {
        let symmetry = self.symmetry.unwrap_or(Symmetry::C1);
        if symmetry.needs_square() && size.width() != size.height() {
            return Err(WorldError::NeedsSquare(symmetry, size));
        }
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let density = self.density.unwrap_or(Density::HALF);
        Ok(Soup { seed, density, symmetry, region: None })
    }
}

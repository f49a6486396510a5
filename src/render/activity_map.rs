//! Coarse maps of where a world is active, for a camera that steers itself.

use glam::DVec2;

use super::{Camera, ViewRequest, WorldPosition};
use crate::gpu::Pending;
use crate::life::summary::{BlockSummary, FULL_FRACTION};
use crate::life::{Rect, Topology};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;
use crate::world::store::SummaryLayout;

/// The map of the view has about this many blocks along its shorter side, however many pixels that has.
const VIEW_BLOCKS: f64 = 22.0;

/// The resolution of the map of the whole world, in blocks along a side.
const WHOLE_BLOCKS_A_SIDE: u32 = 128;

/// A world with fewer active cells than this is dull, since a few ships would account for them.
#[cfg(feature = "app")]
const MIN_LIVELY_CELLS: f64 = 60.0;

/// A world is also dull if its active cells are less than this fraction of its occupied cells. A higher value would
/// call a large world dull while more of it is still active.
#[cfg(feature = "app")]
const MIN_LIVELY_FRACTION: f64 = 0.004;

/// The fraction of the cells that may lie beyond each side of a world's bulk. A higher value leaves out more of the
/// ships that have escaped, but also more of the pattern itself.
const OUTLIER_FRACTION: f64 = 0.06;

/// The margin round a world's bulk is this many cells, plus its longer side divided by `BULK_MARGIN_DIVISOR`.
const MIN_BULK_MARGIN: i64 = 16;
const BULK_MARGIN_DIVISOR: u64 = 6;

/// The radius within which cells are added up is the view's shorter side divided by this number.
const NEIGHBOURHOOD_DIVISOR: f64 = 10.0;

/// A square of the world, with its numbers of occupied and of active cells.
#[derive(Clone, Copy)]
pub struct MapSquare {
    pub rect: Rect,
    pub occupied: f64,
    pub active: f64,
}

#[derive(Clone)]
pub struct ActivityMap {
    /// The squares in view that hold anything.
    near: Vec<MapSquare>,
    /// The squares of the whole world that hold anything.
    whole: Vec<MapSquare>,
    extent: Rect,
    pub topology: Topology,
}

impl ActivityMap {
    /// Asks the engine for a map of what `camera` sees, and for a map of the whole world.
    pub fn request(simulation: &mut Simulation, camera: Camera) -> Result<Pending<Self>, SimulationError> {
        let scale = VIEW_BLOCKS / camera.viewport.min_element();
        let coarse = Camera { zoom: camera.zoom * scale, viewport: camera.viewport * scale, ..camera };
        let near = ViewRequest { camera: coarse, margin: 0.0, with_activity: true }.layout(simulation);
        let whole = simulation.plan_overview(WHOLE_BLOCKS_A_SIDE).with_activity();
        let extent = simulation.extent();
        let topology = simulation.topology();
        let both = request_squares(simulation, near)?.zip(request_squares(simulation, whole)?);
        Ok(both.map(move |(near, whole)| Self { near, whole, extent, topology }))
    }

    /// Returns whether only ash and a few ships are left. It judges by activity, because a torus with ships on it takes
    /// very long to repeat.
    #[cfg(feature = "app")]
    pub fn is_dull(&self) -> bool {
        let active: f64 = self.whole.iter().map(|square| square.active).sum();
        active < MIN_LIVELY_CELLS || active < MIN_LIVELY_FRACTION * self.occupied_cells()
    }

    fn occupied_cells(&self) -> f64 {
        self.whole.iter().map(|square| square.occupied).sum()
    }

    /// Returns the rectangle that a camera should frame. That is the whole grid, or on an endless surface the bulk of
    /// the cells, without the ships that have left it.
    pub fn subject(&self) -> Rect {
        let occupied = self.occupied_cells();
        if !self.topology.is_endless() || occupied == 0.0 {
            return self.extent;
        }
        let max_outliers = OUTLIER_FRACTION * occupied;
        // The right and bottom edges are negated, so that the outermost is the lowest on every side.
        let bulk = Rect {
            left: self.lowest_edge_past_outliers(max_outliers, |rect| rect.left),
            top: self.lowest_edge_past_outliers(max_outliers, |rect| rect.top),
            right: -self.lowest_edge_past_outliers(max_outliers, |rect| -rect.right),
            bottom: -self.lowest_edge_past_outliers(max_outliers, |rect| -rect.bottom),
        };
        bulk.grown(MIN_BULK_MARGIN + (bulk.width().max(bulk.height()) / BULK_MARGIN_DIVISOR) as i64)
    }

    /// Goes through the squares in order of `edge_of`, and returns the edge of the square at which more than
    /// `max_outliers` cells have been passed.
    fn lowest_edge_past_outliers(&self, max_outliers: f64, edge_of: impl Fn(Rect) -> i64) -> i64 {
        let mut squares: Vec<&MapSquare> = self.whole.iter().collect();
        squares.sort_by_key(|square| edge_of(square.rect));
        let mut cells_passed = 0.0;
        for square in squares {
            cells_passed += square.occupied;
            if cells_passed > max_outliers {
                return edge_of(square.rect);
            }
        }
        0
    }

    /// Returns the vector, in cells, from the middle of the view to its most active neighbourhood, or `None` if nothing in
    /// view is active. Nearer neighbourhoods are favoured.
    pub fn path_to_most_active(&self, camera: Camera) -> Option<DVec2> {
        self.path_to_most(camera, |square| square.active)
    }

    /// Like `path_to_most_active`, but if nothing in view is active, it leads to the most occupied neighbourhood.
    #[cfg(feature = "app")]
    pub fn path_to_live_cells(&self, camera: Camera) -> Option<DVec2> {
        self.path_to_most_active(camera).or_else(|| self.path_to_most(camera, |square| square.occupied))
    }

    fn path_to_most(&self, camera: Camera, cells_in: fn(&MapSquare) -> f64) -> Option<DVec2> {
        let view_side = camera.viewport.min_element() / camera.zoom;
        let radius = view_side / NEIGHBOURHOOD_DIVISOR;
        let squares = self.near.iter().filter(|square| cells_in(square) > 0.0);
        let places: Vec<(DVec2, f64)> =
            squares.map(|square| (self.path(camera.centre, square.rect), cells_in(square))).collect();
        let score = |path: DVec2| {
            let neighbours = places.iter().filter(|(other, _)| other.distance(path) <= radius);
            let cells: f64 = neighbours.map(|(_, cells)| cells).sum();
            cells / (1.0 + path.length() / view_side)
        };
        let scored = places.iter().map(|&(path, _)| (score(path), path));
        let (_, best_path) = scored.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(best_path)
    }

    /// Returns the vector, in cells, from `place` to the middle of a square, or on a torus to that of its nearest copy.
    pub fn path(&self, place: WorldPosition, square: Rect) -> DVec2 {
        place.to(WorldPosition::middle_of(self.topology.nearest_copy(square, place.cell)))
    }
}

/// Asks the engine for the blocks of `layout`, and turns those that hold anything into squares.
fn request_squares(
    simulation: &mut Simulation,
    layout: SummaryLayout,
) -> Result<Pending<Vec<MapSquare>>, SimulationError> {
    let blocks = simulation.request_blocks(layout)?;
    Ok(blocks.map(move |blocks| {
        let mut squares = Vec::new();
        for (index, block) in blocks.into_iter().enumerate() {
            if block != BlockSummary::default() {
                squares.push(square_of_block(layout, index, block));
            }
        }
        squares
    }))
}

/// Converts the fractions of the block at `index` in `layout` into numbers of cells.
fn square_of_block(layout: SummaryLayout, index: usize, block: BlockSummary) -> MapSquare {
    let rect = layout.block_rect(index);
    let cells = |fraction: u16| f64::from(fraction) * rect.cells() / f64::from(FULL_FRACTION);
    // At level 0 a block is one cell, and `occupied` is its state rather than a fraction.
    let occupied = if layout.region.level == 0 { block.occupied.min(1).into() } else { cells(block.occupied) };
    MapSquare { rect, occupied, active: cells(block.active) }
}

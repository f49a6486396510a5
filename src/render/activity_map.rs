//! Coarse maps of where a world is active, for a camera that steers itself.

use glam::DVec2;

use super::{Camera, ViewRequest, WorldPosition};
use crate::gpu::Pending;
use crate::life::summary::{BlockSummary, FULL_FRACTION};
use crate::life::{Rect, Topology};
use crate::world::SimulationError;
use crate::world::simulation::Simulation;
use crate::world::store::SummaryLayout;

/// The map of the view has a block for about this many pixels each way.
const PIXELS_PER_BLOCK: f64 = 48.0;
const WHOLE_BLOCKS_A_SIDE: u32 = 128;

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
    pub near: Vec<MapSquare>,
    whole: Vec<MapSquare>,
    extent: Rect,
    pub topology: Topology,
}

impl ActivityMap {
    pub fn request(simulation: &mut Simulation, camera: Camera) -> Result<Pending<Self>, SimulationError> {
        let coarse =
            Camera { zoom: camera.zoom / PIXELS_PER_BLOCK, viewport: camera.viewport / PIXELS_PER_BLOCK, ..camera };
        let near = ViewRequest { camera: coarse, margin: 0.0, with_activity: true }.layout(simulation);
        let whole = simulation.plan_overview(WHOLE_BLOCKS_A_SIDE).with_activity();
        let extent = simulation.extent();
        let topology = simulation.topology();
        let both = request_squares(simulation, near)?.zip(request_squares(simulation, whole)?);
        Ok(both.map(move |(near, whole)| Self { near, whole, extent, topology }))
    }

    /// Whether only ash and a few ships are left. A torus with ships takes very long to repeat, so this goes by activity.
    pub fn is_dull(&self) -> bool {
        const FEW_SHIPS: f64 = 60.0;
        let (occupied, active) =
            self.whole.iter().fold((0.0, 0.0), |sums, square| (sums.0 + square.occupied, sums.1 + square.active));
        active < FEW_SHIPS || active < 0.004 * occupied
    }

    /// The grid, or on the open plane the bulk of the cells, without the ships that have left it.
    pub fn subject(&self) -> Rect {
        let total: f64 = self.whole.iter().map(|square| square.occupied).sum();
        if !self.topology.is_endless() || total == 0.0 {
            return self.extent;
        }
        // Each side moves inwards until 6% of the cells lie outside it.
        let edge = |of_square: fn(Rect) -> i64| {
            let mut edges: Vec<(i64, f64)> =
                self.whole.iter().map(|square| (of_square(square.rect), square.occupied)).collect();
            edges.sort_by_key(|edge| edge.0);
            let mut passed = edges.iter().scan(0.0, |sum, &(edge, cells)| {
                *sum += cells;
                Some((edge, *sum))
            });
            passed.find(|&(_, sum)| sum > 0.06 * total).map_or(0, |found| found.0)
        };
        let bulk = Rect {
            left: edge(|rect| rect.left),
            top: edge(|rect| rect.top),
            right: -edge(|rect| -rect.right),
            bottom: -edge(|rect| -rect.bottom),
        };
        bulk.grown(16 + (bulk.width().max(bulk.height()) / 6) as i64)
    }

    /// The cells from `place` to a square, or on a torus to its nearest copy.
    pub fn path(&self, place: WorldPosition, square: Rect) -> DVec2 {
        place.to(WorldPosition::middle_of(self.topology.nearest_copy(square, place.cell)))
    }
}

/// The blocks that hold anything.
fn request_squares(
    simulation: &mut Simulation,
    layout: SummaryLayout,
) -> Result<Pending<Vec<MapSquare>>, SimulationError> {
    let square = move |(index, block): (usize, BlockSummary)| {
        let rect = layout.block_rect(index);
        let cells = |share: u16| f64::from(share) * rect.cells() / f64::from(FULL_FRACTION);
        let occupied = if layout.region.level == 0 { block.occupied.min(1).into() } else { cells(block.occupied) };
        MapSquare { rect, occupied, active: cells(block.active) }
    };
    let is_used = |(_, block): &(usize, BlockSummary)| *block != BlockSummary::default();
    Ok(simulation
        .request_blocks(layout)?
        .map(move |blocks| blocks.into_iter().enumerate().filter(is_used).map(square).collect()))
}

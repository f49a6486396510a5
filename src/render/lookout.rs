//! Coarse maps of where a world is lively, for a camera that steers itself.

use glam::DVec2;

use super::picture::Frame;
use super::{Camera, Place, Sight};
use crate::gpu::Pending;
use crate::life::summary::{Block, FULL_SHARE, Window};
use crate::life::{Edges, Point, Rect};
use crate::universe::{Universe, UniverseError};

/// The map of the view has a block for about this many pixels each way.
const PIXELS_PER_BLOCK: f64 = 48.0;
const WHOLE_BLOCKS_A_SIDE: u32 = 128;

/// A square of the world, with its numbers of occupied and of active cells.
#[derive(Clone, Copy)]
pub struct Spot {
    pub rect: Rect,
    pub occupied: f64,
    pub active: f64,
}

#[derive(Clone)]
pub struct Lookout {
    /// The spots in view that hold anything.
    pub near: Vec<Spot>,
    whole: Vec<Spot>,
    extent: Rect,
    pub edges: Edges,
}

impl Lookout {
    pub fn request(universe: &mut Universe, camera: Camera) -> Result<Pending<Self>, UniverseError> {
        let coarse =
            Camera { zoom: camera.zoom / PIXELS_PER_BLOCK, viewport: camera.viewport / PIXELS_PER_BLOCK, ..camera };
        let near = Sight { camera: coarse, margin: 0.0, with_activity: true }.window(universe);
        let whole = Window::overview(universe.size(), WHOLE_BLOCKS_A_SIDE, true);
        let (extent, edges) = (universe.extent(), universe.edges());
        let both = request_spots(universe, near)?.zip(request_spots(universe, whole)?);
        Ok(both.map(move |(near, whole)| Self { near, whole, extent, edges }))
    }

    /// Whether only ash and a few ships are left. Those never repeat on a torus, so activity tells.
    pub fn is_dull(&self) -> bool {
        const FEW_SHIPS: f64 = 60.0;
        let (occupied, active) =
            self.whole.iter().fold((0.0, 0.0), |sums, spot| (sums.0 + spot.occupied, sums.1 + spot.active));
        active < FEW_SHIPS || active < 0.004 * occupied
    }

    /// The grid, or on the open plane the bulk of the cells, without the ships that have left it.
    pub fn subject(&self) -> Rect {
        let total: f64 = self.whole.iter().map(|spot| spot.occupied).sum();
        if self.edges != Edges::Open || total == 0.0 {
            return self.extent;
        }
        // The first edge, coming from outside, by which a few in a hundred of the cells have been passed.
        let edge = |of_spot: fn(Rect) -> i64| {
            let mut edges: Vec<(i64, f64)> =
                self.whole.iter().map(|spot| (of_spot(spot.rect), spot.occupied)).collect();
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

    /// The cells from `place` to a spot, or on a torus to its nearest copy.
    pub fn path(&self, place: Place, spot: Rect) -> DVec2 {
        let path = place.to(Place::middle_of(spot));
        let period = DVec2::new(self.extent.width() as f64, self.extent.height() as f64);
        if self.edges == Edges::Wrap { path - (path / period).round() * period } else { path }
    }
}

fn request_spots(universe: &mut Universe, window: Window) -> Result<Pending<Vec<Spot>>, UniverseError> {
    let frame = Frame::of(universe, window);
    Ok(universe.request_summary(window)?.map(move |blocks| spots(frame, blocks)))
}

fn spots(frame: Frame, blocks: Vec<Block>) -> Vec<Spot> {
    let Frame { window: Window { level, blocks: area, .. }, extent, size, .. } = frame;
    let (side, all) = (1i64 << level, Window::blocks_in(size, level));
    let cells = |share: u16| f64::from(share) * (side * side) as f64 / f64::from(FULL_SHARE);
    let spot = |(index, block): (u32, Block)| {
        let (column, row) = ((area.x + index % area.width) % all.width(), (area.y + index / area.width) % all.height());
        let Point { x: left, y: top } =
            extent.corner() + Point { x: i64::from(column) * side, y: i64::from(row) * side };
        let occupied = if level == 0 { block.occupied.min(1).into() } else { cells(block.occupied) };
        Spot { rect: Rect { left, top, right: left + side, bottom: top + side }, occupied, active: cells(block.active) }
    };
    (0..).zip(blocks).filter(|(_, block)| *block != Block::default()).map(spot).collect()
}

//! Shapes that were measured on one adapter, and the changes to a shape that are worth measuring.

use super::layout::TEXEL_CELLS;
use super::shape::{ExactlyOne, KernelCircuit, Majority, Shape};
use crate::engine::Grid;

const LANES: [(u32, u32); 7] = [(8, 32), (8, 16), (16, 8), (4, 32), (16, 16), (8, 8), (4, 16)];
const ROWS: [u32; 5] = [4, 8, 16, 24, 32];
const HALOS: [u32; 6] = [12, 18, 24, 32, 48, 64];

/// A measurement holds for grids with up to this many times more or fewer cells.
const REACH: f64 = 4.0;

/// A grid of this many cells fills any chip, so what holds for it holds for all larger ones.
const SATURATING_CELLS: u64 = 1 << 28;

/// The fastest shape for Life on a grid of so many cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tuned {
    pub cells: u64,
    #[serde(flatten)]
    pub shape: Shape,
}

impl Tuned {
    /// The shape measured at the nearest size, if that is near enough. An unsound one is passed over.
    pub(super) fn for_grid(all: &[Self], grid: &Grid, limits: &wgpu::Limits) -> Option<Shape> {
        let cells = grid.size.cells();
        let distance = |tuned: &Self| (cells.max(tuned.cells) as f64) / (cells.min(tuned.cells) as f64);
        let serves = |tuned: &&Self| {
            let is_near = distance(tuned) <= REACH || tuned.cells >= SATURATING_CELLS && cells > tuned.cells;
            is_near && tuned.shape.is_sound(limits) && tuned.shape.suits_width(grid.size.width())
        };
        let nearest = all.iter().filter(serves).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|_| grid.rule.is_life()).map(|tuned| tuned.shape)
    }
}

impl Shape {
    /// For each parameter in turn, the shapes that differ in it alone.
    pub const VARIATIONS: [fn(Self) -> Vec<Self>; 7] = [
        |shape| KernelCircuit::ALL.map(|circuit| Self { circuit, ..shape }).into(),
        |shape| HALOS.map(|halo| Self { halo, ..shape }).into(),
        |shape| ROWS.map(|rows| Self { rows, ..shape }).into(),
        |shape| LANES.map(|(lanes_x, lanes_y)| Self { lanes_x, lanes_y, ..shape }).into(),
        |shape| shape.respelt(Majority::ALL.map(|carry| Self { carry, ..shape })),
        |shape| shape.respelt(Majority::ALL.map(|majority| Self { majority, ..shape })),
        |shape| shape.respelt(ExactlyOne::ALL.map(|exactly_one| Self { exactly_one, ..shape })),
    ];

    /// Only the three-input circuit has gates to spell.
    fn respelt<const COUNT: usize>(self, shapes: [Self; COUNT]) -> Vec<Self> {
        if self.circuit == KernelCircuit::ThreeInput { shapes.into() } else { Vec::new() }
    }

    /// Whether the tuner could have found it, and the adapter can run it.
    pub fn is_sound(self, limits: &wgpu::Limits) -> bool {
        LANES.contains(&(self.lanes_x, self.lanes_y))
            && ROWS.contains(&self.rows)
            && HALOS.contains(&self.halo)
            // A quarter of a tile's rows at least are stored.
            && 3 * self.lanes_y * self.rows >= 8 * self.halo
            && self.workgroup_bytes() <= limits.max_compute_workgroup_storage_size
            && self.lanes_x * self.lanes_y <= limits.max_compute_invocations_per_workgroup
    }

    /// On a narrower grid most lanes would idle. No shape is narrower than four lanes.
    pub fn suits_width(self, width: u32) -> bool {
        self.lanes_x == 4 || self.tile_texels() * TEXEL_CELLS <= width.saturating_mul(2)
    }
}

//! Steps a band under a rule of the 3x3 block, on any surface, as tiles of 64x64 cells that overlap by their halos.

use crate::life::circuit::rows::{EMPTY_ROWS, MAX_ROWS, Rows};
use crate::life::tile_rule::TileRule;
use crate::life::{Area, BitGrid, Edges, Point, Rule};

/// The maximum number of gates in a rule's circuit. A larger circuit is slower than looking every cell up.
const MAX_GATES: usize = 600;

#[derive(Clone)]
pub struct TileStepper {
    rule: TileRule,
    fills_empty_space: bool,
    planes: Vec<Rows>,
}

impl TileStepper {
    /// The maximum number of generations in a pass. A deeper pass loads and stores less often, but steps more halo.
    pub const MAX_DEPTH: u32 = 3;

    pub fn new(rule: &Rule) -> Self {
        let planes = vec![EMPTY_ROWS; rule.planes() as usize];
        Self { rule: TileRule::new(rule, MAX_GATES), fills_empty_space: rule.fills_empty_space(), planes }
    }

    /// Returns the side of the part of a tile that is still exact after `generations` generations.
    pub fn side(generations: u32) -> u32 {
        MAX_ROWS as u32 - 2 * generations
    }

    /// Steps `band` of `cells` by `generations`, and writes the result to `target`, which holds only the band's words.
    #[inline(always)]
    pub fn step(
        &mut self,
        cells: &BitGrid,
        edges: Edges,
        first_generation: u64,
        generations: u32,
        band: Area,
        target: &mut [u64],
    ) {
        let side = Self::side(generations);
        let stride = cells.stride();
        let planes = self.planes.len();
        target.fill(0);
        for strip in band.bands(side) {
            for x in (0..band.width).step_by(side as usize) {
                let tile = Area { x, width: side.min(band.width - x), ..strip };
                self.load(cells, edges, tile, generations);
                if !self.fills_empty_space && self.planes.as_flattened().iter().fold(0, |any, row| any | row) == 0 {
                    continue;
                }
                for done in 1..=generations {
                    let is_odd = first_generation.wrapping_add(done.into()).is_multiple_of(2);
                    self.rule.step(&mut self.planes, Self::side(done) as usize, is_odd, done == 1);
                    if edges.seams().is_none() {
                        self.clear_border(cells, tile, generations, done);
                    }
                }
                let rows = target[(tile.y - band.y) as usize * planes * stride..].chunks_exact_mut(planes * stride);
                for (y, row) in rows.take(tile.height as usize).enumerate() {
                    for (words, plane) in row.chunks_exact_mut(stride).zip(&self.planes) {
                        BitGrid::add_bits(words, x as usize, plane[y] >> generations & BitGrid::low_bits(tile.width));
                    }
                }
            }
        }
    }

    /// Copies `tile` and its halo into `planes`. Halo cells beyond a seam are fetched one at a time.
    #[inline(always)]
    fn load(&mut self, cells: &BitGrid, edges: Edges, tile: Area, halo: u32) {
        let size = cells.size();
        let wanted = tile.at(Point::default()).grown(halo.into());
        let width = i64::from(size.width());
        let left = wanted.left.max(0);
        self.planes.fill(EMPTY_ROWS);
        for y in wanted.top.max(0)..wanted.bottom.min(size.height().into()) {
            for (plane, rows) in (0..).zip(&mut self.planes) {
                let bits = BitGrid::bits_at(cells.row(y as u32, plane), left as u32);
                rows[(y - wanted.top) as usize] = bits << (left - wanted.left);
            }
        }
        let Some(seams) = edges.seams() else { return };
        if size.area().at(Point::default()).contains(wanted) {
            return;
        }
        for y in wanted.top..wanted.bottom {
            let inside = if (0..size.height().into()).contains(&y) { 0..width } else { left..left };
            for x in (wanted.left..inside.start).chain(inside.end..wanted.right) {
                let [from_x, from_y] = seams.source(size, Point { x, y });
                let state = u64::from(cells.state(from_x, from_y));
                for (bit, rows) in self.planes.iter_mut().enumerate() {
                    rows[(y - wanted.top) as usize] |= (state >> bit & 1) << (x - wanted.left);
                }
            }
        }
    }

    /// Clears what has been born beyond a dead border, after `done` generations have moved the rows up.
    #[inline(always)]
    fn clear_border(&mut self, cells: &BitGrid, tile: Area, halo: u32, done: u32) {
        let size = cells.size();
        let rows_above = halo - done;
        let columns = BitGrid::low_bits(size.width() - tile.x + halo) & !BitGrid::low_bits(halo.saturating_sub(tile.x));
        let rows = rows_above.saturating_sub(tile.y)..size.height() - tile.y + rows_above;
        if columns != u64::MAX || rows.start > 0 || rows.end < MAX_ROWS as u32 {
            for plane in &mut self.planes {
                for (y, row) in (0..).zip(plane) {
                    *row &= if rows.contains(&y) { columns } else { 0 }
                }
            }
        }
    }
}

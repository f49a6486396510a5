//! Clusters: cells that come near enough, at some time, to affect each other.

use super::{Law, Patch, Shape, Space};
use crate::life::{Area, BitGrid, Point, Rect};

/// A cell of a patch, as `[x, y]`. Patches are far narrower than 65,536 cells.
pub type Spot = [u16; 2];

#[inline(always)]
pub fn is_set(grid: &BitGrid, [x, y]: Spot) -> bool {
    grid.words()[usize::from(y) * grid.stride() + usize::from(x / 64)] >> (x % 64) & 1 != 0
}

pub fn place(patch: &Patch, [x, y]: Spot) -> Point {
    patch.rect.corner() + Point { x: x.into(), y: y.into() }
}

/// The live cells among `spots`.
pub fn live_cells(patch: &Patch, spots: &[Spot]) -> Shape {
    spots.iter().filter(|&&spot| is_set(&patch.cells, spot)).map(|&spot| place(patch, spot)).collect()
}

pub fn merge_into(target: &mut BitGrid, other: &BitGrid, merge: impl Fn(u64, u64) -> u64) {
    target.words_mut().iter_mut().zip(other.words()).for_each(|(word, &other)| *word = merge(*word, other));
}

pub fn ever_live(phases: &[Patch]) -> BitGrid {
    let mut cells = phases[0].cells.clone();
    phases[1..].iter().for_each(|phase| merge_into(&mut cells, &phase.cells, |a, b| a | b));
    cells
}

/// The cells of a patch that live at any time in a span of generations. Clusters are taken out of it.
pub struct Marks {
    marked: BitGrid,
    /// Marks outside this are ignored, since the patch's sides have spoiled them.
    sound: Area,
    law: Law,
}

impl Marks {
    /// `marked` covers `patch`, and can be trusted as far from `inner` as its clusters reach.
    pub fn new(marked: BitGrid, space: &Space, patch: &Patch, inner: Rect) -> Self {
        let sound = patch.area(space.with_clusters(inner, 0)).expect("a patch holds its own middle");
        Self { marked, sound, law: space.law }
    }

    /// Visits each cluster with a cell in `area`, or with one of `seeds` there. A visit gets the
    /// cluster's spots, of which the first is the one that was found, and its box.
    pub fn drain(mut self, area: Area, seeds: Option<&BitGrid>, mut visit: impl FnMut(&[Spot], Area)) {
        let mut spots = Vec::new();
        for y in area.rows() {
            for left in (area.x..area.right()).step_by(64) {
                let allowed = seeds.map_or(!0, |seeds| BitGrid::bits_at(seeds.row(y, 0), left));
                let allowed = allowed & BitGrid::low_bits(area.right() - left);
                while let found @ 1.. = BitGrid::bits_at(self.marked.row(y, 0), left) & allowed {
                    let bounds = self.take(left + found.trailing_zeros(), y, &mut spots);
                    visit(&spots, bounds);
                }
            }
        }
    }

    /// Floods outwards from a cell. The order depends only on the cluster's picture.
    fn take(&mut self, x: u32, y: u32, spots: &mut Vec<Spot>) -> Area {
        let (stride, sound) = (self.marked.stride(), self.sound);
        let words = self.marked.words_mut();
        words[y as usize * stride + x as usize / 64] &= !(1 << (x % 64));
        spots.clear();
        spots.push([x as u16, y as u16]);
        let (mut left, mut top, mut right, mut bottom) = (x, y, x, y);
        let mut done = 0;
        while let Some(&[x, y]) = spots.get(done) {
            done += 1;
            let (x, y) = (u32::from(x), u32::from(y));
            (left, top, right, bottom) = (left.min(x), top.min(y), right.max(x), bottom.max(y));
            for row in y.saturating_sub(2).max(sound.y)..(y + 3).min(sound.bottom()) {
                let reach = self.law.reach(row.abs_diff(y));
                let (mut from, to) = (x.saturating_sub(reach).max(sound.x), (x + reach + 1).min(sound.right()));
                while from < to {
                    let run = (to - from).min(64 - from % 64);
                    let word = &mut words[row as usize * stride + from as usize / 64];
                    let mut found = *word & ((1 << run) - 1) << (from % 64);
                    *word ^= found;
                    while found != 0 {
                        spots.push([(from / 64 * 64 + found.trailing_zeros()) as u16, row as u16]);
                        found &= found - 1;
                    }
                    from += run;
                }
            }
        }
        Area { x: left, y: top, width: right - left + 1, height: bottom - top + 1 }
    }
}

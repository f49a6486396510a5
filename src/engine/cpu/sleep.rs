//! Which rows of the CPU engine's small tiles are awake. `engine::skipping` says when one may sleep.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Cpu;
use super::batch::{NARROW, TileShape, runs};
use super::changes::{Changes, extent};
use super::plan::Plan;
use crate::engine::skipping::SPAN;
use crate::life::{Area, BitGrid, Size};

/// Only a tile's woken rows are stepped, so it can be as tall as its alarm has bits.
const TILE_ROWS: u32 = u64::BITS;

/// A batch is as tall as its tallest tile, so this many at a time are sorted by height. Sorting them all would
/// part neighbours, which share cache lines.
const SORTED_TILES: usize = 128;

pub struct Alarms {
    /// A pass over every tile.
    everything: Plan,
    /// For each tile, the rows to step in the next pass.
    ringing: Vec<AtomicU64>,
    /// For each tile, the rows in which the two copies of the grid may differ.
    differing: Vec<AtomicU64>,
}

impl Alarms {
    pub fn new(cpu: &Cpu, size: Size) -> Self {
        let shape = TileShape { stride: NARROW, height: TILE_ROWS.min(cpu.tallest_tile), depth: SPAN };
        let everything = Plan { area: size.area(), most_depth: SPAN, shape, chosen: None };
        let [ringing, differing] = [(); 2].map(|()| (0..everything.tiles()).map(|_| AtomicU64::new(0)).collect());
        Self { everything, ringing, differing }
    }

    /// The pass over the rows that were woken, or over all. It silences the alarms.
    pub fn take_plan(&mut self, wakes_all: bool) -> Plan {
        if wakes_all {
            for (index, (ringing, differing)) in self.ringing.iter_mut().zip(&mut self.differing).enumerate() {
                let rows = BitGrid::low_bits(self.everything.tile(index).height);
                (*ringing.get_mut(), *differing.get_mut()) = (rows, rows);
            }
        }
        let woken_part = |(index, alarm): (usize, &mut AtomicU64)| {
            let (top, height) = extent(std::mem::take(alarm.get_mut()))?;
            let tile = self.everything.tile(index);
            Some(Area { y: tile.y + top, height, ..tile })
        };
        let mut chosen: Vec<Area> = self.ringing.iter_mut().enumerate().filter_map(woken_part).collect();
        chosen.chunks_mut(SORTED_TILES).for_each(|tiles| tiles.sort_by_key(|tile| tile.height));
        Plan { chosen: Some(chosen), ..self.everything.clone() }
    }

    /// Rings the alarms for what changed in a stepped part of a tile, and returns the rows to store. The other
    /// copy of the grid already holds any row that changed neither in this pass nor in the last.
    pub fn note_step(&self, part: Area, changes: Changes) -> Option<Area> {
        let shape = self.everything.shape;
        let top = part.y / shape.height * shape.height;
        let mut rows = 0;
        for changed in changes.into_iter().flatten() {
            self.wake_near(changed);
            rows |= BitGrid::low_bits(changed.height) << (changed.y - top);
        }
        let index = (part.y / shape.height) as usize * self.everything.across() + (part.x / shape.width()) as usize;
        let (first, height) = extent(self.differing[index].swap(rows, Ordering::Relaxed) | rows)?;
        Some(Area { y: top + first, height, ..part })
    }

    /// Wakes the rows that `changed` can reach in a pass. Going round a dead border does no harm.
    fn wake_near(&self, changed: Area) {
        let Plan { area, shape, .. } = self.everything;
        for rows in runs(changed.y, changed.height, SPAN, area.height, true) {
            for columns in runs(changed.x, changed.width, SPAN, area.width, true) {
                for row in rows.from / shape.height..(rows.from + rows.length).div_ceil(shape.height) {
                    let above = |y: u32| BitGrid::low_bits(y.saturating_sub(row * shape.height).min(shape.height));
                    let woken = above(rows.from + rows.length) & !above(rows.from);
                    for column in columns.from / shape.width()..(columns.from + columns.length).div_ceil(shape.width())
                    {
                        self.ringing[row as usize * self.everything.across() + column as usize]
                            .fetch_or(woken, Ordering::Relaxed);
                    }
                }
            }
        }
    }
}

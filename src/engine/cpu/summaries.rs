//! Computes the CPU engine's summaries.

use fearless_simd::dispatch;

use super::known_summary::KnownSummary;
use super::plan::PassPlan;
use super::{CpuEngine, CpuPath};
use crate::life::summary::{self, ACTIVITY_SPAN, BlockSummary, LaterCells, LodRegion};
use crate::life::{Area, BitGrid};

/// A summary with smaller blocks than this level's is too large to be worth keeping.
const MIN_KEPT_LEVEL: u32 = 4;

impl CpuEngine {
    /// Returns a region's blocks. A summary of the whole grid with its activity is kept, and brought up to date if it
    /// is asked for again.
    pub(super) fn summarise_with_known(&mut self, region: LodRegion) -> Vec<BlockSummary> {
        let is_whole = region.blocks == LodRegion::blocks_in(self.grid.size, region.level).area();
        let can_skip = matches!(self.path, CpuPath::Fast(_));
        if !(is_whole && can_skip && region.with_activity && region.level >= MIN_KEPT_LEVEL) {
            return self.summarise_afresh(region);
        }

        let stirred = self.awake_rows.take_stirred();
        let blocks = if let Some(mut known) = self.known_summary.take().filter(|known| known.region == region)
            && let Some(runs) = known.runs_to_redo(&stirred, self.grid.size)
        {
            let redo = |run: Area| (run, self.summarise_afresh(LodRegion { blocks: run, ..region }));
            for (run, blocks) in self.cpu.threads.map(runs, redo) {
                known.replace_run(run, &blocks);
            }
            known.blocks
        } else {
            self.summarise_afresh(region)
        };
        self.known_summary = Some(KnownSummary { region, blocks: blocks.clone() });
        blocks
    }

    fn summarise_afresh(&self, region: LodRegion) -> Vec<BlockSummary> {
        let level = region.level;
        let across = region.blocks.width as usize;
        let mut blocks = vec![BlockSummary::default(); region.blocks.cells() as usize];
        for piece in region.pieces(self.grid.size) {
            let band_rows = BitGrid::rows_per_band(piece.cells.width, self.cells.planes()).next_multiple_of(1 << level);
            // Activity compares the cells with later ones. The general path steps the whole piece ahead at once, and
            // the fast path steps one band at a time.
            let whole_later = match &self.path {
                CpuPath::General(stepper) if region.with_activity => {
                    Some(stepper.step_ahead(&self.cells, self.generation, piece.cells))
                }
                _ => None,
            };
            for band in piece.cells.bands(band_rows) {
                let band_later =
                    if region.with_activity && whole_later.is_none() { Some(self.step_ahead(band)) } else { None };
                let later = band_later.as_ref().or(whole_later.as_ref());
                let later = later.map(|(cells, area)| LaterCells { cells, area: *area });
                let strips: Vec<Area> = band.bands(1 << level).collect();
                let first = piece.first_block + ((band.y - piece.cells.y) >> level) as usize * across;
                let rows = blocks[first..].chunks_mut(across).zip(strips).collect();
                self.cpu.threads.map(rows, |(row, strip)| {
                    dispatch!(self.cpu.level, _simd => summary::summarise_strip(&self.cells, later, strip, level, row));
                });
            }
        }
        blocks
    }

    /// Returns the cells of an area that contains `wanted` as they will be `ACTIVITY_SPAN` generations later, and that
    /// area. This is for the fast path only.
    fn step_ahead(&self, wanted: Area) -> (BitGrid, Area) {
        let x = wanted.x / 64 * 64;
        let right = wanted.right().next_multiple_of(64).min(self.grid.size.width());
        let area = Area { x, width: right - x, ..wanted };
        let plan = PassPlan::exactly(&self.cpu, area, ACTIVITY_SPAN);
        let mut later = BitGrid::new(area.size(), self.cells.planes());
        self.path.fast().run(&self.input(), None, &plan, 0, None, &mut later);
        (later, area)
    }
}

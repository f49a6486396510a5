//! The CPU engine: two bit grids that swap roles, stepped in tiles on all cores.
//!
//! `plan` cuts a pass into tiles, `batch` loads eight of them at once, and `pass` steps them. `kernel`
//! and `ternary` hold the inner loops for Life, and `phase` picks `program` or `table` for any other rule.

#[cfg(target_arch = "x86_64")]
mod ageing;
#[cfg(target_arch = "x86_64")]
mod arranged;
mod batch;
mod changes;
#[cfg(target_arch = "x86_64")]
mod counted;
mod kernel;
mod pass;
mod phase;
mod plan;
mod prefetch;
mod program;
mod sleep;
mod stepper;
#[cfg(target_arch = "x86_64")]
mod table;
#[cfg(target_arch = "x86_64")]
mod ternary;

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::skipping::Skipper;
use super::{Blocks, Engine, EngineError, Grid, Skipping};
use crate::life::summary::{self, ACTIVITY_SPAN, Block, Later, Window};
use crate::life::tally::{Digest, Survey};
use crate::life::{Area, BitGrid, Point, Size, Soup};
use plan::Plan;
use sleep::Alarms;
use stepper::Stepper;

/// The threads and instructions that CPU engines use.
pub struct Cpu {
    pool: rayon::ThreadPool,
    level: Level,
    /// The most rows in a tile. Tests lower it, to put seams in small grids.
    tallest_tile: u32,
}

impl Cpu {
    /// With no number of threads, it takes one for each core.
    pub fn new(threads: Option<usize>) -> Result<Self, EngineError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        let pool = pool.map_err(|error| EngineError::Threads(error.to_string()))?;
        Ok(Self { pool, level: Level::new(), tallest_tile: u32::MAX })
    }

    #[cfg(test)]
    pub fn limited(self, level: Level, tallest_tile: u32) -> Self {
        Self { level, tallest_tile, ..self }
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The bits in the widest vector that this processor has.
    pub fn vector_bits(&self) -> usize {
        dispatch!(self.level, simd => kernel::vector_bytes(simd)) * 8
    }

    /// Maps bands of `area` in parallel, and merges the results.
    fn reduce<T: Default + Send>(&self, area: Area, map: impl Fn(Area) -> T + Sync, merge: fn(T, T) -> T) -> T {
        const CELLS_PER_TASK: u32 = 1 << 22;
        let bands: Vec<Area> = area.bands(CELLS_PER_TASK.div_ceil(area.width)).collect();
        match bands[..] {
            [only] => map(only),
            _ => self.pool.install(|| bands.into_par_iter().map(&map).reduce(T::default, merge)),
        }
    }
}

pub struct CpuEngine {
    cpu: Arc<Cpu>,
    grid: Grid,
    generation: u64,
    stepper: Stepper,
    cells: BitGrid,
    /// What a pass writes to. It is allocated when first needed, and freed to make room for a reshape.
    spare: Option<BitGrid>,
    /// A pass that is under way, and how many of its batches are done.
    pass: Option<(Plan, usize)>,
    /// The latest plan for a dense pass, which is likely to serve again.
    dense_plan: Option<Plan>,
    skipper: Skipper,
    alarms: Alarms,
}

impl CpuEngine {
    pub fn new(cpu: Arc<Cpu>, grid: Grid) -> Result<Self, EngineError> {
        let stepper = Stepper::new(cpu.clone(), &grid.rule);
        let (cells, alarms, skipper) = (allocate(&grid)?, Alarms::new(&cpu, grid.size), Skipper::new());
        Ok(Self {
            cells,
            cpu,
            grid,
            generation: 0,
            stepper,
            spare: None,
            pass: None,
            dense_plan: None,
            skipper,
            alarms,
        })
    }

    pub fn bytes_needed(size: Size, planes: u32) -> u64 {
        BitGrid::bytes_needed(size, planes).saturating_mul(2)
    }

    /// The cells of an area that holds `wanted`, as they will be `ACTIVITY_SPAN` generations later.
    fn look_ahead(&self, wanted: Area) -> (BitGrid, Area) {
        let (x, right) = (wanted.x / 64 * 64, wanted.right().next_multiple_of(64).min(self.grid.size.width()));
        let area = Area { x, width: right - x, ..wanted };
        let plan = Plan::exactly(&self.cpu, area, ACTIVITY_SPAN);
        let mut later = BitGrid::new(area.size(), self.cells.planes());
        self.stepper.run(&self.source(), None, &plan, 0, None, &mut later);
        (later, area)
    }

    fn drop_pass(&mut self) {
        self.pass = None;
        self.skipper.wake_all();
    }

    fn plan_pass(&mut self, remaining: u64) -> Plan {
        if self.skipper.wants_to_skip(remaining) {
            let plan = self.alarms.take_plan(!self.skipper.knows_sleepers());
            if self.skipper.knows_sleepers() {
                self.skipper.note_awake(plan.share());
            }
            if self.skipper.wants_to_skip(remaining) {
                return plan;
            }
        }
        self.skipper.wake_all();
        let most = remaining.min(plan::DEEPEST.into()) as u32;
        let known = self.dense_plan.take().filter(|plan| plan.most_depth == most && plan.area.size() == self.grid.size);
        self.dense_plan.insert(known.unwrap_or_else(|| Plan::fastest(&self.cpu, self.grid.size.area(), most))).clone()
    }

    /// Works on a pass until it ends or the deadline comes.
    fn continue_pass(&mut self, remaining: u64, deadline: Instant, spare: &mut BitGrid) {
        if self.pass.as_ref().is_some_and(|(plan, _)| u64::from(plan.shape.depth) > remaining) {
            self.drop_pass();
        }
        let (plan, done) = self.pass.take().unwrap_or_else(|| (self.plan_pass(remaining), 0));
        if plan.tiles() == 0 {
            self.generation += self.skipper.sleep_through(remaining, self.grid.size.cells());
            return;
        }
        let alarms = plan.chosen.is_some().then_some(&self.alarms);
        let done = self.stepper.run(&self.source(), alarms, &plan, done, Some(deadline), spare);
        if done < plan.batches() {
            self.pass = Some((plan, done));
            return;
        }
        std::mem::swap(&mut self.cells, spare);
        self.generation += u64::from(plan.shape.depth);
        match plan.chosen {
            Some(_) => {
                self.skipper.note_pass();
                self.skipper.note_stepped(plan.share(), self.grid.size.cells());
            }
            None => self.skipper.note_dense(plan.shape.depth.into()),
        }
    }

    fn source(&self) -> batch::Source<'_> {
        batch::Source { cells: &self.cells, wraps: self.grid.wraps, generation: self.generation }
    }
}

fn allocate(grid: &Grid) -> Result<BitGrid, EngineError> {
    BitGrid::try_new(grid.size, grid.rule.planes()).ok_or(EngineError::OutOfMemory(grid.size))
}

impl Engine for CpuEngine {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn generation(&self) -> u64 {
        self.generation
    }

    fn set_generation(&mut self, generation: u64) {
        self.drop_pass();
        self.generation = generation;
    }

    fn set_skipping(&mut self, skipping: Skipping) {
        self.skipper.skipping = skipping;
    }

    fn skipped_updates(&self) -> f64 {
        self.skipper.skipped_updates
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError> {
        let deadline = Instant::now() + budget;
        let mut spare = self.spare.take().map_or_else(|| allocate(&self.grid), Ok)?;
        while self.generation < goal {
            self.continue_pass(goal - self.generation, deadline, &mut spare);
            if Instant::now() >= deadline {
                break;
            }
        }
        self.spare = Some(spare);
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<(), EngineError> {
        self.drop_pass();
        self.skipper.note_soup();
        let (size, stride, level) = (self.grid.size, self.cells.stride(), self.cpu.level);
        let row_words = stride * self.cells.planes() as usize;
        let rows = self.cells.words_mut().par_chunks_mut(row_words).enumerate();
        self.cpu.pool.install(|| {
            rows.for_each(|(y, row)| {
                let (live, dying) = row.split_at_mut(stride);
                dispatch!(level, _simd => soup.fill_row(size, y as u32, live));
                dying.fill(0);
            });
        });
        Ok(())
    }

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError> {
        Ok(self.cells.cropped(area))
    }

    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError> {
        self.drop_pass();
        self.cells.paste(cells, area.corner());
        Ok(())
    }

    fn survey(&mut self) -> Result<Survey, EngineError> {
        let of_band = |band: Area| dispatch!(self.cpu.level, _simd => Survey::of_rows(&self.cells, band.rows()));
        Ok(self.cpu.reduce(self.grid.size.area(), of_band, Survey::merged))
    }

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError> {
        let of_band = |band: Area| dispatch!(self.cpu.level, _simd => Digest::of_rows(&self.cells, area, band.rows()));
        Ok(self.cpu.reduce(area, of_band, Digest::merged))
    }

    fn summarise(&mut self, window: Window) -> Result<Blocks, EngineError> {
        let (level, across) = (window.level, window.blocks.width as usize);
        let mut blocks = vec![Block::default(); window.blocks.cells() as usize];
        for piece in window.pieces(self.grid.size) {
            let band_rows = BitGrid::rows_per_band(piece.cells.width, self.cells.planes()).next_multiple_of(1 << level);
            for band in piece.cells.bands(band_rows) {
                let later = window.with_activity.then(|| self.look_ahead(band));
                let later = later.as_ref().map(|(cells, area)| Later { cells, area: *area });
                let strips: Vec<Area> = band.bands(1 << level).collect();
                let first = piece.first_block + ((band.y - piece.cells.y) >> level) as usize * across;
                let rows = blocks[first..].par_chunks_mut(across).zip(strips);
                self.cpu.pool.install(|| {
                    rows.for_each(|(row, strip)| {
                        dispatch!(self.cpu.level, _simd => summary::summarise_strip(&self.cells, later, strip, level, row));
                    });
                });
            }
        }
        Ok(Blocks::Host(blocks))
    }

    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError> {
        self.drop_pass();
        self.spare = None;
        let mut cells = allocate(&grid)?;
        if grid.rule.states() == self.grid.rule.states() {
            cells.paste(&self.cells, shift);
        } else {
            for band in self.grid.size.area().bands(BitGrid::rows_per_band(self.grid.size.width(), 8)) {
                cells.paste(&self.cells.cropped(band).live_only(cells.planes()), shift + band.corner());
            }
        }
        if grid.rule != self.grid.rule {
            self.stepper = Stepper::new(self.cpu.clone(), &grid.rule);
        }
        (self.alarms, self.cells, self.grid) = (Alarms::new(&self.cpu, grid.size), cells, grid);
        Ok(())
    }
}

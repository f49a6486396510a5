//! Distributes the bands of a pass among the threads.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use fearless_simd::dispatch;

use super::counts::CountStepper;
use super::tiles::TileStepper;
use crate::engine::Grid;
use crate::engine::cpu::Cpu;
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Area, BitGrid, Edges, Family, Point, Rect};

/// A band has about this many cells, unless that leaves a thread without one.
const BAND_CELLS: u32 = 1 << 20;

#[derive(Clone)]
enum BandKernel {
    Tiles(TileStepper),
    Counts(Box<CountStepper>),
}

pub struct GeneralStepper {
    cpu: Arc<Cpu>,
    edges: Edges,
    /// The rule's range, in cells.
    range: u32,
    kernel: BandKernel,
    /// Copies of the kernel, with their working memory, that no thread is using.
    idle: Mutex<Vec<BandKernel>>,
    pass: Option<PartialGeneralPass>,
}

/// A pass that has been started and not finished.
struct PartialGeneralPass {
    generations: u32,
    bands_done: usize,
}

/// The input of a pass, which steps `cells` from `generation` on by `generations`.
#[derive(Clone, Copy)]
struct GeneralPass<'a> {
    cells: &'a BitGrid,
    edges: Edges,
    generation: u64,
    generations: u32,
}

impl GeneralStepper {
    pub fn new(cpu: Arc<Cpu>, grid: &Grid) -> Self {
        let kernel = match grid.rule.family() {
            Family::Larger(rule) => BandKernel::Counts(CountStepper::new(rule.clone(), grid.rule.states()).into()),
            _ => BandKernel::Tiles(TileStepper::new(&grid.rule)),
        };
        Self { cpu, edges: grid.edges, range: grid.rule.range(), kernel, idle: Mutex::default(), pass: None }
    }

    pub fn drop_pass(&mut self) {
        self.pass = None;
    }

    /// Works on a pass of at most `remaining` generations. Returns the number of generations that the pass stepped, or
    /// `None` if the deadline came before it ended.
    pub fn continue_pass(
        &mut self,
        cells: &BitGrid,
        generation: u64,
        remaining: u64,
        deadline: Instant,
        target: &mut BitGrid,
    ) -> Option<u32> {
        let PartialGeneralPass { generations, bands_done } = match self.pass.take() {
            Some(partial) if u64::from(partial.generations) <= remaining => partial,
            _ => PartialGeneralPass { generations: remaining.min(self.max_depth().into()) as u32, bands_done: 0 },
        };
        let pass = GeneralPass { cells, edges: self.edges, generation, generations };
        if let Some(bands_done) = self.run(pass, bands_done, Some(deadline), target) {
            self.pass = Some(PartialGeneralPass { generations, bands_done });
            return None;
        }
        Some(generations)
    }

    /// Returns the cells of an area as they will be `ACTIVITY_SPAN` generations later, and that area. The area contains
    /// `wanted` and starts on a whole word, but its cells are exact only in `wanted`.
    /// `ACTIVITY_SPAN` generations later. They are exact only in `wanted`.
    pub fn step_ahead(&self, cells: &BitGrid, generation: u64, wanted: Area) -> (BitGrid, Area) {
        let whole = cells.size().area().at(Point::default());
        let needed = wanted.at(Point::default()).grown((ACTIVITY_SPAN * self.range).into());
        let aligned = Rect { left: needed.left.div_euclid(64) * 64, ..needed };
        // A part of the grid can be stepped by itself unless the cells that it needs cross a seam.
        let (area, edges) = match aligned.on_grid(whole) {
            Some(area) if whole.contains(needed) || self.edges.seams().is_none() => (area, Edges::Dead),
            _ => (cells.size().area(), self.edges),
        };
        let mut now = cells.cropped(area);
        let mut next = BitGrid::new(area.size(), cells.planes());
        for done in (0..ACTIVITY_SPAN).step_by(self.max_depth() as usize) {
            let generations = self.max_depth().min(ACTIVITY_SPAN - done);
            let generation = generation.wrapping_add(done.into());
            self.run(GeneralPass { cells: &now, edges, generation, generations }, 0, None, &mut next);
            std::mem::swap(&mut now, &mut next);
        }
        (now, area)
    }

    /// Returns the maximum number of generations in a pass. Joined edges allow only one, because a halo is not exact at
    /// a twist or at a sphere's corners.
    fn max_depth(&self) -> u32 {
        let has_joined_edges = matches!(self.edges, Edges::Joined(_));
        match self.kernel {
            BandKernel::Tiles(_) if !has_joined_edges => TileStepper::MAX_DEPTH,
            _ => 1,
        }
    }

    /// Steps the bands from index `first` on. At least one is stepped, and no more are started after the deadline.
    /// Returns the index of the first band that is not done, or `None` if all are.
    fn run(
        &self,
        pass: GeneralPass<'_>,
        first: usize,
        deadline: Option<Instant>,
        target: &mut BitGrid,
    ) -> Option<usize> {
        let GeneralPass { cells, edges, generation, generations } = pass;
        let size = cells.size();
        let threads = self.cpu.threads.count();
        let wanted = (BAND_CELLS / size.width()).min(size.height().div_ceil(threads as u32)).max(1);
        let rows = match &self.kernel {
            BandKernel::Tiles(_) => wanted.next_multiple_of(TileStepper::side(generations)),
            BandKernel::Counts(kernel) => kernel.band_rows(wanted),
        };
        let row_words = cells.stride() * cells.planes() as usize;
        let bands = target.words_mut().chunks_mut(rows as usize * row_words).zip(size.area().bands(rows));
        let bands = Mutex::new(bands.enumerate().skip(first));
        let take = || bands.lock().expect("no worker panics").next();
        let work = || {
            let idle = self.idle.lock().expect("no worker panics").pop();
            let mut kernel = idle.unwrap_or_else(|| self.kernel.clone());
            while let Some((_, (words, band))) = take() {
                match &mut kernel {
                    BandKernel::Tiles(kernel) => {
                        dispatch!(self.cpu.level, _simd => kernel.step(cells, edges, generation, generations, band, words));
                    }
                    BandKernel::Counts(kernel) => {
                        dispatch!(self.cpu.level, simd => kernel.step(simd, cells, edges.seams().is_some(), band, words));
                    }
                }
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    break;
                }
            }
            self.idle.lock().expect("no worker panics").push(kernel);
        };
        self.cpu.threads.run_together(size.height().div_ceil(rows) as usize - first, &work);
        take().map(|(index, _)| index)
    }
}

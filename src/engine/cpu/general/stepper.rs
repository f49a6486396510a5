//! Shares a pass's bands out among the threads.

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
enum Kernel {
    Tiles(TileStepper),
    Counts(Box<CountStepper>),
}

pub struct GeneralStepper {
    cpu: Arc<Cpu>,
    edges: Edges,
    reach: u32,
    kernel: Kernel,
    /// Copies of the kernel, with their working memory, that no thread is using.
    idle: Mutex<Vec<Kernel>>,
    /// A pass that is under way: its generations, and the bands that are done.
    pass: Option<(u32, usize)>,
}

/// What a pass reads.
#[derive(Clone, Copy)]
struct Pass<'a> {
    cells: &'a BitGrid,
    edges: Edges,
    generation: u64,
    generations: u32,
}

impl GeneralStepper {
    pub fn new(cpu: Arc<Cpu>, grid: &Grid) -> Self {
        let kernel = match grid.rule.family() {
            Family::Larger(rule) => Kernel::Counts(CountStepper::new(rule.clone(), grid.rule.states()).into()),
            _ => Kernel::Tiles(TileStepper::new(&grid.rule)),
        };
        Self { cpu, edges: grid.edges, reach: grid.rule.reach(), kernel, idle: Mutex::default(), pass: None }
    }

    pub fn drop_pass(&mut self) {
        self.pass = None;
    }

    /// Works on a pass of at most `remaining` generations. Returns its generations if it ends before the deadline.
    pub fn continue_pass(
        &mut self,
        cells: &BitGrid,
        generation: u64,
        remaining: u64,
        deadline: Instant,
        target: &mut BitGrid,
    ) -> Option<u32> {
        let (generations, done) = (self.pass.take().filter(|&(generations, _)| u64::from(generations) <= remaining))
            .unwrap_or((remaining.min(self.deepest().into()) as u32, 0));
        let pass = Pass { cells, edges: self.edges, generation, generations };
        self.pass = self.run(pass, done, Some(deadline), target).map(|done| (generations, done));
        self.pass.is_none().then_some(generations)
    }

    /// Returns an area that contains `wanted` and starts on a whole word, with its cells as they will be
    /// `ACTIVITY_SPAN` generations later. They are exact only in `wanted`.
    pub fn step_ahead(&self, cells: &BitGrid, generation: u64, wanted: Area) -> (BitGrid, Area) {
        let whole = cells.size().area().at(Point::default());
        let needed = wanted.at(Point::default()).grown((ACTIVITY_SPAN * self.reach).into());
        let aligned = Rect { left: needed.left.div_euclid(64) * 64, ..needed };
        let (area, edges) = match aligned.on_grid(whole) {
            Some(area) if whole.contains(needed) || self.edges.seams().is_none() => (area, Edges::Dead),
            _ => (cells.size().area(), self.edges),
        };
        let mut now = cells.cropped(area);
        let mut next = BitGrid::new(area.size(), cells.planes());
        for done in (0..ACTIVITY_SPAN).step_by(self.deepest() as usize) {
            let generations = self.deepest().min(ACTIVITY_SPAN - done);
            let generation = generation.wrapping_add(done.into());
            self.run(Pass { cells: &now, edges, generation, generations }, 0, None, &mut next);
            std::mem::swap(&mut now, &mut next);
        }
        (now, area)
    }

    /// The most generations in a pass. A halo is not exact at a twist or at a sphere's corners.
    fn deepest(&self) -> u32 {
        match (&self.kernel, self.edges) {
            (Kernel::Counts(_), _) | (_, Edges::Joined(_)) => 1,
            (Kernel::Tiles(_), _) => TileStepper::DEEPEST,
        }
    }

    /// Steps at least one band from `first` on. Returns the first that is not done, if the deadline has left any.
    fn run(&self, pass: Pass<'_>, first: usize, deadline: Option<Instant>, target: &mut BitGrid) -> Option<usize> {
        let Pass { cells, edges, generation, generations } = pass;
        let size = cells.size();
        let threads = self.cpu.threads.count();
        let wanted = (BAND_CELLS / size.width()).min(size.height().div_ceil(threads as u32)).max(1);
        let rows = match &self.kernel {
            Kernel::Tiles(_) => wanted.next_multiple_of(TileStepper::side(generations)),
            Kernel::Counts(kernel) => kernel.band_rows(wanted),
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
                    Kernel::Tiles(kernel) => {
                        dispatch!(self.cpu.level, _simd => kernel.step(cells, edges, generation, generations, band, words));
                    }
                    Kernel::Counts(kernel) => {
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

//! A running world: an engine, placed in Golly's coordinates, that may also follow a pattern over
//! the endless plane.

mod activity;
mod brush;
mod capture;
mod census;
mod clip;
mod edit;
mod escaped;
mod history;
mod plane;
mod read_ahead;
mod selection;
mod settle;
mod source;
mod stopwatch;
#[cfg(test)]
mod tests;
mod world;

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

pub use brush::{Brush, Ink};
pub use capture::Capture;
pub use census::{Task, Watcher};
pub use clip::{Clip, LONGEST_CLIPBOARD_TEXT};
pub use history::{Allowance, Change, Edit, History};
pub use selection::MOST_CELLS_HELD;
pub use settle::{Settled, Settler, Verdict};
pub use source::{find_pattern, names_pattern, reader_limits};
pub use world::{Start, World, WorldError, WorldRequest, fresh_seed, path_argument, shell_command};

use crate::census::{Shape, UnsupportedRule};
use crate::engine::{Backend, Blocks, Engine, EngineError, Grid, SLICE, Skipping, TooLarge};
use crate::gpu::{GpuError, Pending, QueueTime};
use crate::life::summary::{Block, Window};
use crate::life::tally::{Digest, Survey};
use crate::life::{Board, Edges, Point, Rect, Rule, RuleLine, Size, Soup, grouped};
use crate::pattern::{self, Encoding, Header, Notes, OutputFile, ReadError, WriteError};
use plane::Margin;
use read_ahead::ReadAhead;
use stopwatch::Stopwatch;

#[derive(Debug, thiserror::Error)]
pub enum UniverseError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(
        "stopped at generation {}, because the pattern has no room to grow: {cause}. \
         HashLife, in Golly, suits sparse giants", grouped(*generation)
    )]
    NoRoom { generation: u64, cause: String },
    #[error(transparent)]
    World(#[from] WorldError),
    #[error(transparent)]
    UnsupportedRule(#[from] UnsupportedRule),
    #[error("there are no live cells in it")]
    NoCells,
    #[error("{width}x{height} cells do not fit there on the {size} grid; move them, or make the grid larger")]
    DoesNotFit { width: u64, height: u64, size: Size },
    #[error(
        "{width}x{height} cells are too many to paste or turn, where the limit is {}; take a part, or open it as a world",
        grouped(MOST_CELLS_HELD)
    )]
    TooLargeToHold { width: u64, height: u64 },
    #[error("the earlier generations of this world were too large for --history, and are gone")]
    Forgotten,
    #[error("the work was cancelled")]
    Cancelled,
}

impl From<TooLarge> for UniverseError {
    fn from(error: TooLarge) -> Self {
        Self::Engine(error.into())
    }
}

impl From<GpuError> for UniverseError {
    fn from(error: GpuError) -> Self {
        Self::Engine(error.into())
    }
}

/// How many cells are in a state other than 0, and their bounding box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    pub count: u64,
    pub bounds: Option<Rect>,
}

impl Population {
    /// `origin` is the top-left cell of the grid that was surveyed.
    fn of_survey(survey: Survey, origin: Point) -> Self {
        Self { count: survey.population, bounds: survey.bounds.map(|area| area.at(origin)) }
    }

    fn of_shape(shape: &Shape) -> Self {
        Self { count: shape.cells().len() as u64, bounds: shape.bounds() }
    }

    /// That of two places that share no cell.
    fn merged(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            bounds: self.bounds.into_iter().chain(other.bounds).reduce(Rect::union),
        }
    }
}

pub struct Universe {
    backend: Backend,
    engine: Box<dyn Engine>,
    edges: Edges,
    /// The top-left cell of the engine's grid.
    origin: Point,
    margin: Margin,
    /// The grid's cells, summed over every generation stepped.
    cell_updates: f64,
    stopwatch: Stopwatch,
    skips: bool,
    escaped: escaped::Escaped,
    pub notes: Notes,
    /// The soup that the cells grew from, which a snapshot passes on.
    first_soup: Option<Soup>,
}

impl Universe {
    pub fn new(world: &World, backend: &Backend) -> Result<Self, UniverseError> {
        let mut universe = Self {
            backend: backend.clone(),
            engine: backend.create(world.grid())?,
            edges: world.edges,
            origin: world.origin,
            margin: Margin::UNKNOWN,
            cell_updates: 0.0,
            stopwatch: Stopwatch::default(),
            skips: true,
            escaped: escaped::Escaped::default(),
            notes: Notes::default(),
            first_soup: world.first_soup(),
        };
        universe.set_skipping(true);
        match &world.start {
            Start::Soup(soup) if *soup == Soup::EMPTY => {}
            Start::Soup(soup) => universe.engine.fill(*soup)?,
            Start::Pattern { pattern, shift, .. } => {
                universe.engine.set_generation(pattern.header.generation);
                universe.notes = pattern.header.notes.clone();
                pattern.stream(world.rule.planes(), |corner, cells| universe.write(corner + *shift, cells))?;
            }
        }
        Ok(universe)
    }

    pub fn generation(&self) -> u64 {
        self.engine.generation()
    }

    fn grid(&self) -> &Grid {
        self.engine.grid()
    }

    pub fn rule(&self) -> &Rule {
        &self.engine.grid().rule
    }

    pub fn edges(&self) -> Edges {
        self.edges
    }

    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// The cells that the engine holds: the whole world, unless that is the open plane.
    pub fn extent(&self) -> Rect {
        self.engine.grid().size.area().at(self.origin)
    }

    pub fn size(&self) -> Size {
        self.engine.grid().size
    }

    pub fn cell_updates(&self) -> f64 {
        self.cell_updates
    }

    /// How long the `cell_updates` took. After `wait_idle`, that includes all that was queued.
    pub fn stepping_time(&self) -> Duration {
        self.stopwatch.total()
    }

    pub fn queue_time(&self) -> QueueTime {
        self.engine.queue_time()
    }

    /// Whether settled tiles may sleep, as they do at first. The cells come out the same either way.
    pub fn set_skipping(&mut self, skips: bool) {
        self.skips = skips;
        self.engine.set_skipping(if skips { Skipping::WhereItPays } else { Skipping::Never });
    }

    /// The share of `cell_updates` that was not stepped.
    pub fn skipped(&self) -> f64 {
        (self.engine.skipped_updates() / self.cell_updates.max(1.0)).min(1.0)
    }

    /// Works towards generation `goal` for about `budget`. See `Engine::advance`.
    pub fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), UniverseError> {
        if goal <= self.generation() {
            self.wait_idle()?;
            return Ok(self.engine.advance(goal, budget)?);
        }
        let (started, before) = (Instant::now(), self.queue_time());
        let stepped = self.step(goal, budget);
        self.stopwatch.add(started.elapsed(), before, self.engine.queue_time());
        stepped
    }

    fn step(&mut self, mut goal: u64, budget: Duration) -> Result<(), UniverseError> {
        let before = self.generation();
        if self.edges == Edges::Open {
            if goal > self.escaped.apart_until {
                self.recall_ships()?;
            }
            let Some(limit) = self.stepping_limit()? else {
                // An empty plane stays empty, however long it runs.
                self.engine.set_generation(goal);
                return Ok(());
            };
            goal = goal.min(limit);
        }
        let stepped = self.engine.advance(goal, budget);
        self.cell_updates += (self.generation() - before) as f64 * self.engine.grid().size.cells() as f64;
        Ok(stepped?)
    }

    /// Steps all the way to `goal`, unless the watcher cancels.
    pub fn step_to(&mut self, goal: u64, watcher: &mut Watcher<'_>) -> Result<(), UniverseError> {
        let first = self.generation();
        while self.generation() < goal {
            if !watcher(Task::Replaying, (self.generation() - first) as f64 / (goal - first) as f64) {
                return Err(UniverseError::Cancelled);
            }
            self.advance(goal, SLICE)?;
        }
        Ok(())
    }

    /// Gets ready to step, and waits for all that is queued. A timer should start after this.
    pub fn synchronise(&mut self) -> Result<(), UniverseError> {
        self.advance(self.generation(), Duration::ZERO)
    }

    /// Waits for all that is queued.
    pub fn wait_idle(&mut self) -> Result<(), UniverseError> {
        let (started, before) = (Instant::now(), self.queue_time());
        self.engine.wait_idle()?;
        let after = self.queue_time();
        let has_stepped = after.main_work > before.main_work;
        self.stopwatch.add(if has_stepped { started.elapsed() } else { Duration::ZERO }, before, after);
        Ok(())
    }

    pub fn population(&mut self) -> Result<Population, UniverseError> {
        Ok(self.request_population()?.wait()?)
    }

    pub fn request_population(&mut self) -> Result<Pending<Population>, UniverseError> {
        let escaped = self.escaped.population(self.generation());
        Ok(self.request_grid_population()?.map(move |on_grid| on_grid.merged(escaped)))
    }

    /// Leaves out escaped ships.
    fn grid_population(&mut self) -> Result<Population, UniverseError> {
        Ok(self.request_grid_population()?.wait()?)
    }

    fn request_grid_population(&mut self) -> Result<Pending<Population>, UniverseError> {
        let (area, origin) = (self.size().area(), self.origin);
        Ok(self.engine.request_survey(area)?.map(move |survey| Population::of_survey(survey, origin)))
    }

    /// The rectangle that results describe: the grid, or on the open plane the live cells' box.
    pub fn frame(&self, population: Population) -> Option<Rect> {
        if self.edges == Edges::Open { population.bounds } else { Some(self.extent()) }
    }

    pub fn digest(&mut self, frame: Option<Rect>) -> Result<Digest, UniverseError> {
        if let Some(frame) = frame.filter(|_| !self.escaped.ships.is_empty()) {
            return self.digest_with_ships(frame);
        }
        let area = frame.and_then(|frame| frame.on_grid(self.extent()));
        Ok(area.map_or(Ok(Digest::default()), |area| self.engine.digest(area))?)
    }

    /// The window counts from the corner of `extent`.
    pub fn summarise(&mut self, window: Window) -> Result<Blocks, UniverseError> {
        Ok(self.engine.summarise(window)?)
    }

    /// The same blocks, for the host.
    pub fn request_summary(&mut self, window: Window) -> Result<Pending<Vec<Block>>, UniverseError> {
        Ok(self.engine.request_summary(window)?)
    }

    /// `save` or `save_part`, in the format that the file's name stands for.
    pub fn save_file(&mut self, path: &Path, part: Option<Rect>) -> Result<Vec<String>, UniverseError> {
        let (encoding, mut file) = (Encoding::of_path(path)?, OutputFile::create(path)?);
        let notices = match part {
            Some(part) => self.save_part(part, &mut file, encoding)?,
            None => self.save(&mut file, encoding)?,
        };
        file.finish()?;
        Ok(notices)
    }

    /// Writes the world as a pattern, and returns notices of what the format had no room for.
    pub fn save(&mut self, out: &mut dyn Write, encoding: Encoding) -> Result<Vec<String>, UniverseError> {
        let board = (self.edges != Edges::Open).then(|| Board { size: self.engine.grid().size, edges: self.edges });
        let rule = RuleLine { board, ..self.rule().clone().into() };
        let header = Header {
            rule: Some(rule),
            generation: self.generation(),
            notes: self.notes.clone(),
            soup: self.first_soup,
        };
        let bounds = self.population()?.bounds;
        self.write_pattern(out, encoding, &header, bounds)
    }

    fn write_pattern(
        &mut self,
        out: &mut dyn Write,
        encoding: Encoding,
        header: &Header,
        bounds: Option<Rect>,
    ) -> Result<Vec<String>, UniverseError> {
        let mut reader = ReadAhead::new(pattern::parts(encoding.format, header, bounds));
        pattern::write(out, encoding, header, bounds, |rect| reader.read(self, rect))
    }
}

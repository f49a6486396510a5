//! The library's public types. They are a thin wrapper, so that all else is free to change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Backend, SLICE};
use crate::gpu::{AdapterChoice, Adapters, Gpu};
use crate::life::{self, Density, Point, Rect, Size, with_causes};
use crate::universe::{Universe, WorldRequest, find_pattern};

/// What went wrong, in a sentence for the user.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn explain(error: impl std::error::Error) -> Error {
    Error(with_causes(&error))
}

/// What lies beyond a grid's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// Cells that are dead for ever.
    Dead,
    /// The opposite side: the grid is a torus.
    Wrap,
    /// The endless plane.
    Open,
}

/// What steps the cells. All engines give the same cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// A hardware GPU, else the CPU.
    #[default]
    Auto,
    /// The fastest adapter, even a software one.
    Gpu,
    /// All cores.
    Cpu,
}

/// Describes a world. Whatever is not set has the default that it has on the command line.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    start: Start,
    size: Option<[u32; 2]>,
    edges: Option<Edges>,
    rule: Option<String>,
    engine: Engine,
}

#[derive(Clone, Debug)]
enum Start {
    Soup { seed: u64, density: f64 },
    Pattern(PathBuf),
}

impl Setup {
    fn new(start: Start) -> Self {
        Self { start, size: None, edges: None, rule: None, engine: Engine::Auto }
    }

    /// A random soup with a `density` from 0 to 1. A seed gives the same soup in every release.
    pub fn soup(seed: u64, density: f64) -> Self {
        Self::new(Start::Soup { seed, density })
    }

    /// A pattern file, a preset's name or an apgcode. `-` is standard input.
    pub fn pattern(source: impl Into<PathBuf>) -> Self {
        Self::new(Start::Pattern(source.into()))
    }

    /// The grid's size in cells. Without one, a soup suits the machine.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// By default a grid is a torus, and a pattern without a size is on the endless plane.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// Such as `B36/S23` or `Day & Night`. By default it is the pattern's, else Life.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Builds the world. It fails if a setting is bad, the pattern cannot be read or the grid does not fit.
    pub fn start(&self) -> Result<World, Error> {
        let mut request = WorldRequest {
            size: self
                .size
                .map(|[width, height]| Size::new(width.into(), height.into()))
                .transpose()
                .map_err(explain)?,
            rule: self.rule.as_deref().map(str::parse).transpose().map_err(explain)?,
            edges: self.edges.map(|edges| match edges {
                Edges::Dead => life::Edges::Dead,
                Edges::Wrap => life::Edges::Wrap,
                Edges::Open => life::Edges::Open,
            }),
            ..WorldRequest::default()
        };
        match &self.start {
            Start::Soup { seed, density } => {
                (request.seed, request.density) = (Some(*seed), Some(Density::new(*density).map_err(explain)?))
            }
            Start::Pattern(source) => {
                let pattern = find_pattern(source).map_err(|error| about(source, error))?;
                request.pattern = Some((Arc::new(pattern), source.display().to_string()));
            }
        }
        let gpu = |choice| Gpu::open(Adapters::find().choose(&choice)?).map(Backend::gpu);
        let backend = match self.engine {
            Engine::Auto => gpu(AdapterChoice::Hardware).or_else(|_| Backend::cpu(None)).map_err(explain),
            Engine::Gpu => gpu(AdapterChoice::Fastest).map_err(explain),
            Engine::Cpu => Backend::cpu(None).map_err(explain),
        }?;
        let (world, _notices) = request.resolve(&backend).map_err(explain)?;
        Universe::new(&world, &backend).map(World).map_err(explain)
    }
}

fn about(path: &Path, error: impl std::error::Error) -> Error {
    Error(format!("{}: {}", path.display(), explain(error)))
}

/// A running world. Its methods fail if the GPU does, or if the endless plane outgrows the memory.
pub struct World(Universe);

impl World {
    /// Runs so many generations, and returns when they are done.
    pub fn step(&mut self, generations: u64) -> Result<(), Error> {
        let goal = self.generation().checked_add(generations);
        let goal = goal.ok_or_else(|| Error(format!("generations are limited to {}; ask for fewer", u64::MAX)))?;
        while self.generation() < goal {
            self.0.advance(goal, SLICE).map_err(explain)?;
        }
        self.0.wait_idle().map_err(explain)
    }

    /// It counts on from the generation that a pattern's file holds.
    pub fn generation(&self) -> u64 {
        self.0.generation()
    }

    /// The cells in any state but 0.
    pub fn population(&mut self) -> Result<u64, Error> {
        Ok(self.0.population().map_err(explain)?.count)
    }

    /// A cell's state: 0 is dead, 1 is live, and the rest are dying. y grows downwards, and a grid has
    /// (0, 0) in its middle. On a GPU each call is a round trip, so use `save` for many cells.
    pub fn state(&mut self, x: i64, y: i64) -> Result<u8, Error> {
        let cell = Some(Point { x, y }).filter(|cell| cell.is_within_limit());
        let cell = cell.ok_or_else(|| Error(format!("coordinates are limited to ±{}", Point::LIMIT)))?;
        Ok(self.0.read(Rect::of_cell(cell)).map_err(explain)?.state(0, 0))
    }

    /// 16 hex digits that are the same for the same cells, as `ashfield run` prints them.
    pub fn digest(&mut self) -> Result<String, Error> {
        let frame = self.0.population().map(|population| self.0.frame(population));
        Ok(frame.and_then(|frame| self.0.digest(frame)).map_err(explain)?.to_string())
    }

    /// Writes `.rle`, `.cells` or `.mc`, each also with `.gz`, or an `.ash` snapshot. An old file is
    /// replaced only by a whole one. Returns notices of what the format had no room for.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        self.0.save_file(path.as_ref(), None).map_err(|error| about(path.as_ref(), error))
    }
}

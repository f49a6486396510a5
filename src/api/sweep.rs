//! Settles many soups, with a row of results for each.

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use super::error::first_failure;
use super::settings::{ShardSetting, rule_without_suffix};
use super::{DeviceOptions, Edges, Error, ErrorKind};
use crate::census::IsotropicRule;
use crate::life::{Density, Size, Symmetry};
use crate::soups::sweep::{SoupRow, SweepCounts, SweepPlan, SweepTable, WorkerPool};
use crate::world::progress::{Notice, Progress, Reporter};
use crate::world::run::DEFAULT_CAP;

/// Describes a sweep, which runs each size with each density and each seed. Whatever is not set has the default that it
/// has in `ashfield sweep`.
///
/// ```
/// use ashfield::SweepSetup;
///
/// let mut sweep = SweepSetup::new([(32, 32)], 1..=10).densities([0.2, 0.5]).start()?;
/// sweep.run()?;
/// let longest = sweep.rows().max_by_key(|row| row.settled_at).expect("there are 20 rows");
/// println!("seed {} at density {} lasts longest", longest.seed, longest.density);
/// # Ok::<(), ashfield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SweepSetup {
    sizes: Vec<(u32, u32)>,
    densities: Vec<f64>,
    seeds: RangeInclusive<u64>,
    edges: Edges,
    rule: String,
    symmetry: Symmetry,
    max_generations: u64,
    with_census: bool,
    shard: ShardSetting,
    file: Option<PathBuf>,
}

impl SweepSetup {
    /// Describes a sweep over these seeds, on grids of these widths and heights.
    pub fn new(sizes: impl IntoIterator<Item = (u32, u32)>, seeds: RangeInclusive<u64>) -> Self {
        Self {
            sizes: sizes.into_iter().collect(),
            densities: vec![0.5],
            seeds,
            edges: Edges::Wrap,
            rule: "B3/S23".into(),
            symmetry: Symmetry::C1,
            max_generations: DEFAULT_CAP,
            with_census: false,
            shard: ShardSetting::WHOLE,
            file: None,
        }
    }

    /// Sets the soups' densities, each from 0 to 1. The default is 0.5 alone.
    pub fn densities(self, densities: impl IntoIterator<Item = f64>) -> Self {
        Self { densities: densities.into_iter().collect(), ..self }
    }

    /// Sets the edges. The default is a torus.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges, ..self }
    }

    /// Sets the rule, which must be Life-like or isotropic, without B0. The default is Life.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: rule.into(), ..self }
    }

    /// Makes the soups symmetric.
    pub fn symmetry(self, symmetry: Symmetry) -> Self {
        Self { symmetry, ..self }
    }

    /// Sets the maximum number of generations that a soup is run for. The default is 200,000.
    pub fn max_generations(self, max_generations: u64) -> Self {
        Self { max_generations, ..self }
    }

    /// Makes the sweep count each soup's objects too.
    pub fn with_census(self) -> Self {
        Self { with_census: true, ..self }
    }

    /// Runs only one of `count` equal parts of the soups. `number` counts from 1.
    pub fn shard(self, number: u64, count: u64) -> Self {
        Self { shard: ShardSetting { number, count }, ..self }
    }

    /// Keeps the rows in a CSV file too, as `ashfield sweep --out` does. The soups that the file already has are not run
    /// again. `-` is standard output.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Checks the settings, opens the hardware that suits the machine, and reads the file if there is one.
    pub fn start(&self) -> Result<Sweep, Error> {
        self.start_on(&DeviceOptions::new())
    }

    /// Like [`start`](Self::start), with a choice of hardware. Small soups run side by side on the CPU's threads, unless
    /// a GPU is asked for.
    pub fn start_on(&self, options: &DeviceOptions) -> Result<Sweep, Error> {
        let pool = WorkerPool::new(self.plan()?, &options.backend)?;
        let table = match &self.file {
            Some(path) => SweepTable::open(path, pool.plan())?,
            None => SweepTable::in_memory(pool.plan()),
        };
        Ok(Sweep { pool, table, counts: SweepCounts::default() })
    }

    fn plan(&self) -> Result<SweepPlan, Error> {
        if self.sizes.is_empty() || self.densities.is_empty() || self.seeds.is_empty() {
            let message = "a sweep needs at least one size, one density and one seed";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let rule = rule_without_suffix(&self.rule)?;
        IsotropicRule::of(&rule)?;
        let sizes = self.sizes.iter().map(|&(width, height)| Size::new(width.into(), height.into()));
        Ok(SweepPlan {
            sizes: sizes.collect::<Result<_, _>>()?,
            densities: self.densities.iter().copied().map(Density::new).collect::<Result<_, _>>()?,
            seeds: self.seeds.clone(),
            edges: self.edges.to_private(),
            rule,
            symmetry: self.symmetry,
            cap: self.max_generations,
            with_census: self.with_census,
            shard: self.shard.checked()?,
        })
    }
}

/// A sweep, with the rows that it has so far.
pub struct Sweep {
    pub(crate) pool: WorkerPool,
    pub(crate) table: SweepTable,
    counts: SweepCounts,
}

/// The result of one soup.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// The width of the grid.
    pub width: u32,
    /// The height of the grid.
    pub height: u32,
    /// The soup's density at the start.
    pub density: f64,
    /// The soup's seed.
    pub seed: u64,
    /// The generation at which the soup settled, if it did.
    pub settled_at: Option<u64>,
    /// The generation that the population and the objects are of.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// Each apgcode with its count, the commonest first. There is a list only in a sweep with a census, and only if the
    /// soup did not run out of memory.
    pub objects: Option<Vec<(String, u64)>>,
}

impl Sweep {
    /// Runs the soups that have no row yet, and those that grow for ever or ran out of memory.
    pub fn run(&mut self) -> Result<(), Error> {
        self.run_reporting(&mut Reporter::silent())
    }

    /// Like [`run`](Self::run), with progress. After a cancellation or any other error, the finished rows are kept, and
    /// running again goes on from there.
    pub fn run_with(&mut self, progress: impl FnMut(Progress) -> ControlFlow<()>) -> Result<(), Error> {
        self.run_reporting(&mut Reporter::new(progress))
    }

    pub(crate) fn run_reporting(&mut self, reporter: &mut Reporter<'_>) -> Result<(), Error> {
        if let Some(line) = self.table.dropped_line.take() {
            reporter.notify(Notice::Warning(format!("line {line} of the table was cut short, so it is dropped")));
        }
        self.counts = SweepCounts::default();
        let ran = self.pool.run(&mut self.table, &mut self.counts, reporter).map_err(Error::from);
        let sorted = self.table.sort_file().map_err(Error::from);
        first_failure(ran, sorted)
    }

    /// Returns the number of soups that the sweep runs, which for a shard is its own part of them.
    pub fn soups(&self) -> u64 {
        self.pool.plan().job_count()
    }

    /// Returns what became of the soups in the latest run.
    pub fn counts(&self) -> SweepCounts {
        self.counts
    }

    /// Returns the finished rows, ordered by size, then by density, then by seed. Sizes and densities come in the order
    /// in which they were given.
    pub fn rows(&self) -> impl Iterator<Item = SweepRow> {
        self.table.rows(self.pool.plan()).map(SweepRow::of)
    }
}

impl SweepRow {
    fn of(row: &SoupRow) -> Self {
        let setting = &row.job.setting;
        Self {
            width: setting.size.width(),
            height: setting.size.height(),
            density: setting.density.fraction(),
            seed: row.job.seed,
            settled_at: row.settled_at,
            generation: row.generation,
            population: row.population,
            objects: row
                .totals
                .as_ref()
                .map(|totals| totals.kinds().map(|(code, count)| (code.into(), count)).collect()),
        }
    }
}

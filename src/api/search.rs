//! Runs Catagolue's soups by the million, and counts the objects that they leave.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::error::first_failure;
use super::settings::{ShardSetting, rule_without_suffix};
use super::{DeviceOptions, Error, ErrorKind};
use crate::census::names;
use crate::engine::{BackendOptions, Engine};
use crate::gpu::Adapters;
use crate::life::{CatagolueSoup, CatagolueSymmetry, Rule};
use crate::soups::results_file::{ResultsStore, read_results};
use crate::soups::search::{
    self, ResultsFile, RunRecord, SearchError, SearchLimits, SearchPool, SearchResults, SoupSeries,
};
use crate::support::shard::Shard;
use crate::world::progress::{Notice, Progress, Reporter};

/// A search with a time limit gives half of it to the trial of its rule, but no less and no more than these.
const MIN_TRIAL_TIME: Duration = Duration::from_millis(400);
const MAX_TRIAL_TIME: Duration = Duration::from_secs(5);

/// Describes a search. Whatever is not set comes from the search's file if that exists, and otherwise has the default
/// that it has in `ashfield search`.
///
/// ```
/// use ashfield::{DeviceOptions, Engine, SearchSetup};
///
/// let mut search = SearchSetup::new().root("k_mine").start_on(&DeviceOptions::new().engine(Engine::Cpu))?;
/// search.run(200)?;
/// assert_eq!(search.kinds()[0].name, Some("block"));
/// # Ok::<(), ashfield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SearchSetup {
    root: Option<String>,
    symmetry: Option<String>,
    rule: Option<String>,
    shard: ShardSetting,
    file: Option<PathBuf>,
}

impl Default for SearchSetup {
    fn default() -> Self {
        Self { root: None, symmetry: None, rule: None, shard: ShardSetting::WHOLE, file: None }
    }
}

impl SearchSetup {
    /// Describes a search of asymmetric soups under Life, with a fresh root.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the root. The soups' seeds are this text followed by 0, 1, 2 and so on.
    pub fn root(self, root: &str) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// Sets one of Catagolue's symmetries, such as `C1`, `C2_4`, `D4_+1`, `D8_1` or `1x256`.
    pub fn symmetry(self, symmetry: &str) -> Self {
        Self { symmetry: Some(symmetry.into()), ..self }
    }

    /// Sets the rule, which must be Life-like or isotropic, without B0.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Runs only one of `count` equal parts of the soups. `number` counts from 1. All shards need the same root.
    pub fn shard(self, number: u64, count: u64) -> Self {
        Self { shard: ShardSetting { number, count }, ..self }
    }

    /// Keeps the results in a JSON file too, as `ashfield search --out` does. If the file exists, the search goes on
    /// from where that ends.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Checks the settings, and reads the file if there is one. The search will run on all the hardware that there is.
    pub fn start(&self) -> Result<Search, Error> {
        self.start_on(&DeviceOptions::new())
    }

    /// Like [`start`](Self::start), with a choice of hardware.
    pub fn start_on(&self, options: &DeviceOptions) -> Result<Search, Error> {
        let shard = self.shard.checked()?;
        let mut store = None;
        let mut saved: Option<SearchResults> = None;
        if let Some(path) = &self.file {
            saved = store.insert(ResultsStore::open(path)?).load()?;
        }
        let series = self.series(saved.as_ref().map(|results| &results.series), shard)?;
        let results = match (saved, &store) {
            (Some(saved), Some(store)) => {
                saved.check_resumes(&series, shard).map_err(|error| store.error(error))?;
                saved
            }
            _ => {
                let mut results = SearchResults::new(series);
                results.add_part(shard, 0)?;
                results
            }
        };
        Ok(Search { results, shard, store, options: options.backend.clone(), last_run: None })
    }

    /// Returns the soups to run. What has not been set is taken from the `saved` results.
    fn series(&self, saved: Option<&SoupSeries>, shard: Shard) -> Result<SoupSeries, Error> {
        let root = match (&self.root, saved) {
            (Some(root), _) => CatagolueSoup::check_seed(root)?,
            (None, Some(saved)) => saved.root.clone(),
            (None, None) if shard == Shard::WHOLE => search::fresh_root(),
            (None, None) => return Err(SearchError::ShardWithoutRoot.into()),
        };
        let symmetry = match (&self.symmetry, saved) {
            (Some(symmetry), _) => symmetry.parse()?,
            (None, Some(saved)) => saved.symmetry,
            (None, None) => CatagolueSymmetry::C1,
        };
        let rule = match (&self.rule, saved) {
            (Some(rule), _) => rule_without_suffix(rule)?,
            (None, Some(saved)) => saved.rule().clone(),
            (None, None) => Rule::life(),
        };
        Ok(SoupSeries::new(root, symmetry, rule)?)
    }
}

/// A search, with the results that it has so far.
pub struct Search {
    pub(crate) results: SearchResults,
    shard: Shard,
    store: Option<ResultsStore<SearchResults>>,
    options: BackendOptions,
    /// What the latest run did. There is nothing until a run has got as far as its first soups.
    pub(crate) last_run: Option<RunRecord>,
}

/// The objects with one apgcode that a search has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchKind {
    /// Catagolue's code, such as `xs4_33`.
    pub apgcode: String,
    /// The object's common name, such as `block`.
    pub name: Option<&'static str>,
    /// How many were found.
    pub count: u64,
    /// The first soups that have one, up to ten, as [`Setup::catagolue_soup`](super::Setup::catagolue_soup) takes them.
    pub soups: Vec<String>,
}

impl Search {
    /// Adds up the results files of several shards. With `out`, the sum is saved there, unless that would lose soups
    /// which the file has already.
    pub fn merge(files: &[impl AsRef<Path>], out: Option<&Path>) -> Result<Self, Error> {
        let Some((first, others)) = files.split_first() else {
            return Err(Error::new(ErrorKind::InvalidInput, "there are no files to merge"));
        };
        let store = out.map(ResultsStore::open).transpose()?;
        let mut results: SearchResults = read_results(first.as_ref())?;
        for path in others.iter().map(AsRef::as_ref) {
            results.merge(read_results(path)?).map_err(|error| error.in_file(path))?;
        }
        results.join_parts();
        if let Some(store) = &store {
            if let Some(earlier) = store.load()? {
                results.check_covers(&earlier).map_err(|error| store.error(error))?;
            }
            store.save(&results)?;
        }
        Ok(Self { results, shard: Shard::WHOLE, store, options: BackendOptions::default(), last_run: None })
    }

    /// Runs until the first so many soups are counted, or for a shard its part of them. Soups that are already in the
    /// results are not run again. It refuses a rule under which soups explode.
    pub fn run(&mut self, soups: u64) -> Result<(), Error> {
        self.run_with(Some(soups), None, |_| ControlFlow::Continue(()))
    }

    /// Runs until the first so many `soups` are counted, until about `time` has passed, or until it is cancelled.
    ///
    /// After a cancellation or any other error, the results are whole and saved, and running again goes on from there.
    pub fn run_with(
        &mut self,
        soups: Option<u64>,
        time: Option<Duration>,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.run_reporting(SearchLimits { soups, time }, &mut Reporter::new(progress), &mut |_| {})
    }

    /// `on_results` sees the results when the soups begin, and then as they grow.
    pub(crate) fn run_reporting(
        &mut self,
        mut limits: SearchLimits,
        reporter: &mut Reporter<'_>,
        on_results: &mut dyn FnMut(&SearchResults),
    ) -> Result<(), Error> {
        self.results.check_resumes(&self.results.series, self.shard)?;
        let pool = self.open_pool(reporter)?;

        let trial_started = Instant::now();
        let trial_time = limits.time.map_or(Duration::MAX, |limit| (limit / 2).clamp(MIN_TRIAL_TIME, MAX_TRIAL_TIME));
        search::check_rule(&self.results.series, pool.threads(), trial_time, reporter)?;
        limits.time = limits.time.map(|limit| limit.saturating_sub(trial_started.elapsed()));

        // Saving first finds out before the work whether the results can be kept.
        self.save()?;
        let record = self.last_run.insert(RunRecord::of(&pool));
        let ran = search::run(pool, limits, &mut self.results, record, self.store.as_ref(), reporter, on_results);
        first_failure(ran.map_err(Error::from), self.save())
    }

    /// Returns the root of the soups' seeds.
    pub fn root(&self) -> &str {
        &self.results.series.root
    }

    /// Returns the number of soups that are in the results.
    pub fn soups(&self) -> u64 {
        self.results.soups()
    }

    /// Returns the kinds of object that were found, the commonest first.
    pub fn kinds(&self) -> Vec<SearchKind> {
        let series = &self.results.series;
        let kinds = self.results.tally.by_count().into_iter().map(|(code, kind)| SearchKind {
            apgcode: code.into(),
            name: names::of(code),
            count: kind.count,
            soups: kind.samples.iter().map(|&soup| series.address(soup)).collect(),
        });
        kinds.collect()
    }

    /// Returns the five soups that took longest to settle, the longest first, each with the generation at which it did.
    pub fn longest_lived(&self) -> Vec<(String, u64)> {
        let lifespans = self.results.longest_lived.list().iter();
        lifespans.map(|lifespan| (self.results.series.address(lifespan.soup), lifespan.settled_at)).collect()
    }

    /// Returns the results as the JSON that a search's file holds.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&ResultsFile::of(&self.results)).expect("the results are plain data")
    }

    fn save(&self) -> Result<(), Error> {
        if let Some(store) = &self.store {
            store.save(&self.results)?;
        }
        Ok(())
    }

    fn open_pool(&self, reporter: &mut Reporter<'_>) -> Result<SearchPool, SearchError> {
        let mut pool = SearchPool::new(&self.results.series, self.shard, &self.options)?;
        let adapters = LazyCell::new(Adapters::find);
        let Some(gpu) = self.options.open_gpu(|| &adapters)? else { return Ok(pool) };
        let added = pool.add_gpu(&gpu);
        if self.options.engine == Engine::Gpu {
            added?;
            pool.leave_soups_to_gpu();
        } else if let Err(error) = added {
            // An adapter that was asked for by name must work, but for a shader that its driver cannot take.
            if self.options.adapter.is_some() && !error.is_bad_shader() {
                return Err(error);
            }
            reporter.notify(Notice::Warning(format!("using the CPU alone: {error}")));
        }
        Ok(pool)
    }
}

//! Counts a batch of soups on one thread, each by the fastest path that does not give up on it.

use std::ops::{AddAssign, Range};
use std::time::Instant;

use fearless_simd::Level;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::exact::count_exactly;
use super::gpu::{DeviceBatch, DeviceWork, ReportCodes, ReportKinds, SoupReport};
use super::kinds::KindId;
use super::lifespans::{self, Candidate};
use super::plan::SoupSeries;
use super::tally::{BatchTally, Tally};
use crate::engine::Backend;
use crate::support::shard::Shard;
use crate::world::SimulationError;
use crate::world::progress::{Cancelled, StopSignal};
use crate::world::run::{Run, Settlement};

/// How many soups each path has counted, and how well the GPU was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct PathCounts {
    pub gpu: u64,
    pub cpu: u64,
    pub exact: u64,
    pub gpu_bytes_read: u64,
    pub gpu_tiles_stepped: u64,
    /// The number of tiles that the GPU would have stepped if every lane had always had a tile.
    pub gpu_lanes_run: u64,
    /// The time that the CPU's threads spent on the GPU's batches, including the soups that the GPU gave up on.
    pub gpu_host_seconds: f64,
}

impl PathCounts {
    pub fn soups(self) -> u64 {
        self.gpu + self.cpu + self.exact
    }
}

impl AddAssign for PathCounts {
    fn add_assign(&mut self, other: Self) {
        self.gpu += other.gpu;
        self.cpu += other.cpu;
        self.exact += other.exact;
        self.gpu_bytes_read += other.gpu_bytes_read;
        self.gpu_tiles_stepped += other.gpu_tiles_stepped;
        self.gpu_lanes_run += other.gpu_lanes_run;
        self.gpu_host_seconds += other.gpu_host_seconds;
    }
}

/// The results of some consecutive soups of a shard.
#[derive(Default)]
pub struct Batch {
    /// The positions of the soups within the shard.
    pub positions: Range<u64>,
    pub tally: Tally,
    /// The soups that may be among the longest-lived.
    pub candidates: Vec<Candidate>,
    pub paths: PathCounts,
}

impl Batch {
    /// Adds the results of `next`, which must start where this batch ends.
    pub fn append(&mut self, next: Self) {
        self.positions.end = next.positions.end;
        self.tally.add(next.tally);
        self.candidates.extend(next.candidates);
        lifespans::prune(&mut self.candidates);
        self.paths += next.paths;
    }
}

/// Says which of the CPU's paths is tried first for each soup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FirstPath {
    Fast,
    Exact,
}

/// The state that one thread needs to count batches.
pub struct BatchCounter<'a> {
    series: &'a SoupSeries,
    shard: Shard,
    /// The CPU's fast path. Without it, every soup takes the exact path.
    runner: Option<SoupRunner>,
    /// The backend of the exact path.
    backend: &'a Backend,
    names: ClusterNames,
    report_kinds: ReportKinds,
    tally: BatchTally,
    /// The objects of the soup that was counted last, as kinds with their counts.
    objects: Vec<(KindId, u64)>,
    stop: &'a StopSignal,
}

impl<'a> BatchCounter<'a> {
    pub fn new(
        series: &'a SoupSeries,
        shard: Shard,
        backend: &'a Backend,
        first_path: FirstPath,
        report_codes: &ReportCodes,
        stop: &'a StopSignal,
    ) -> Self {
        let mut names = ClusterNames::new(series.isotropic_rule());
        let report_kinds = ReportKinds::new(report_codes, &mut names.kinds);
        let runner = match first_path {
            FirstPath::Fast => Some(SoupRunner::new(series, Level::new())),
            FirstPath::Exact => None,
        };
        Self {
            series,
            shard,
            runner,
            backend,
            names,
            report_kinds,
            tally: BatchTally::default(),
            objects: Vec::new(),
            stop,
        }
    }

    /// Runs and counts the soups at these positions of the shard. Soups that settle before generation `threshold` are
    /// not candidates for the longest-lived. After an error or a cancellation, the counter cannot be used again.
    pub fn run(&mut self, positions: Range<u64>, threshold: u64) -> Result<Batch, SearchError> {
        let batch = Batch { positions: positions.clone(), ..Batch::default() };
        self.count_all(batch, positions.map(|position| (position, None)), threshold)
    }

    /// Counts a batch from the GPU's reports, and runs the soups that the GPU gave up on. Otherwise it is like `run`.
    pub fn finish(&mut self, from_device: &DeviceBatch, threshold: u64) -> Result<Batch, SearchError> {
        let started = Instant::now();
        let DeviceWork { bytes_read, tiles_stepped, lanes_run } = from_device.work;
        let paths = PathCounts {
            gpu_bytes_read: bytes_read,
            gpu_tiles_stepped: tiles_stepped,
            gpu_lanes_run: lanes_run,
            ..PathCounts::default()
        };
        let batch = Batch { positions: from_device.positions.clone(), paths, ..Batch::default() };
        let soups = from_device.reports().map(|(position, report)| (position, Some(report)));
        let mut counted = self.count_all(batch, soups, threshold)?;
        counted.paths.gpu_host_seconds = started.elapsed().as_secs_f64();
        Ok(counted)
    }

    /// Counts `soups` into `batch`. Each soup is given as its position, and the GPU's report on it if there is one.
    fn count_all<'r>(
        &mut self,
        mut batch: Batch,
        soups: impl Iterator<Item = (u64, Option<SoupReport<'r>>)>,
        threshold: u64,
    ) -> Result<Batch, SearchError> {
        for (position, report) in soups {
            let soup = self.shard.soup_at(position);
            let candidate = self.count(soup, report, &mut batch.paths)?;
            if self.stop.is_stopped() {
                return Err(Cancelled.into());
            }
            if let Some(candidate) = candidate
                && candidate.settled_by >= threshold
            {
                batch.candidates.push(candidate);
            }
            for &(kind, count) in &self.objects {
                self.tally.add(kind, count, soup);
            }
        }
        lifespans::prune(&mut batch.candidates);
        Ok(Batch { tally: self.tally.take(&self.names.kinds), ..batch })
    }

    /// Counts one soup, and leaves its objects in `self.objects`. Returns `None` if the soup never settles.
    fn count(
        &mut self,
        soup: u64,
        report: Option<SoupReport<'_>>,
        paths: &mut PathCounts,
    ) -> Result<Option<Candidate>, SearchError> {
        let Self { names, objects, .. } = self;
        objects.clear();
        if let Some(report) = report
            && let Some(settled_by) = report.objects(&self.report_kinds, names, objects)
        {
            paths.gpu += 1;
            return Ok(Some(Candidate { soup, settled_by, is_exact: false }));
        }
        // A path that gives up may have listed some objects already.
        objects.clear();
        if let Some(runner) = &mut self.runner
            && let Some(settled_by) = runner.run(soup, names, objects)
        {
            paths.cpu += 1;
            return Ok(Some(Candidate { soup, settled_by, is_exact: false }));
        }
        objects.clear();
        paths.exact += 1;
        self.count_on_exact_path(soup).map_err(|cause| match cause {
            SimulationError::Cancelled => SearchError::Cancelled(Cancelled),
            cause => SearchError::Soup { soup: self.series.soup(soup), cause: Box::new(cause) },
        })
    }

    fn count_on_exact_path(&mut self, number: u64) -> Result<Option<Candidate>, SimulationError> {
        let started = Instant::now();
        let soup = self.series.soup(number);
        let world = self.series.world(number);
        let mut run = Run::start(&world, self.backend)?;
        let census = count_exactly(&mut run, &soup, &world, &mut self.stop.reporter())?;
        let generation = run.simulation().generation();
        log::debug!("{soup} took the exact path to generation {generation}, in {:.0?}", started.elapsed());

        for kind in &census.kinds {
            self.objects.push((self.names.kinds.id(&kind.code), kind.count));
        }
        Ok(match run.settlement() {
            Settlement::Settled { generation } => {
                Some(Candidate { soup: number, settled_by: generation, is_exact: true })
            }
            _ => None,
        })
    }
}

//! `Worker`: one thread's means of counting a batch of soups, by the fastest path that is sure of each.

use std::ops::{AddAssign, Range};
use std::time::Instant;

use fearless_simd::Level;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::exact::ExactPath;
use super::gpu::{DeviceBatch, DeviceWork, ReportCodes, ReportKinds, SoupReport};
use super::kinds::KindId;
use super::lifespans::{self, Candidate};
use super::plan::SoupSeries;
use super::tally::{BatchTally, Tally};
use crate::support::shard::Shard;
use crate::world::running::{Ending, While};

/// How many soups each path has counted, and how well the GPU was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct PathCounts {
    pub gpu: u64,
    pub cpu: u64,
    pub exact: u64,
    pub gpu_bytes_read: u64,
    /// The tiles that the GPU stepped, and those that it would have stepped if every lane had always had one.
    pub gpu_tiles_stepped: u64,
    pub gpu_lanes_run: u64,
    /// The time that the CPU's threads spent on the GPU's batches, which includes the soups that it handed back.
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

/// What a run of a shard's soups has left.
#[derive(Default)]
pub struct Batch {
    pub positions: Range<u64>,
    pub tally: Tally,
    pub candidates: Vec<Candidate>,
    pub paths: PathCounts,
}

impl Batch {
    /// `next` starts where this one ends.
    pub fn append(&mut self, next: Self) {
        self.positions.end = next.positions.end;
        self.tally.add(next.tally);
        self.candidates.extend(next.candidates);
        lifespans::prune(&mut self.candidates);
        self.paths += next.paths;
    }
}

pub struct Worker<'a> {
    series: &'a SoupSeries,
    shard: Shard,
    /// Without one, every soup takes the exact path.
    runner: Option<SoupRunner>,
    exact: &'a ExactPath,
    names: ClusterNames,
    report_kinds: ReportKinds,
    tally: BatchTally,
    objects: Vec<(KindId, u64)>,
    go_on: &'a dyn Fn() -> bool,
}

impl<'a> Worker<'a> {
    pub fn new(
        series: &'a SoupSeries,
        shard: Shard,
        exact: &'a ExactPath,
        uses_fast_path: bool,
        report_codes: &ReportCodes,
        go_on: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut names = ClusterNames::new(series.isotropic_rule());
        let report_kinds = ReportKinds::new(report_codes, &mut names.kinds);
        let runner = uses_fast_path.then(|| SoupRunner::new(series, Level::new()));
        Self {
            series,
            shard,
            runner,
            exact,
            names,
            report_kinds,
            tally: BatchTally::default(),
            objects: Vec::new(),
            go_on,
        }
    }

    /// Soups that settle before `threshold` are not candidates. It returns `None` if it is stopped, and then cannot
    /// be used again.
    pub fn run(&mut self, positions: Range<u64>, threshold: u64) -> Result<Option<Batch>, SearchError> {
        let batch = Batch { positions: positions.clone(), ..Batch::default() };
        self.count_all(batch, positions.map(|position| (position, None)), threshold)
    }

    /// Like `run`, for soups that the GPU has run.
    pub fn finish(&mut self, from_device: &DeviceBatch, threshold: u64) -> Result<Option<Batch>, SearchError> {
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
        if let Some(batch) = &mut counted {
            batch.paths.gpu_host_seconds = started.elapsed().as_secs_f64();
        }
        Ok(counted)
    }

    fn count_all<'r>(
        &mut self,
        mut batch: Batch,
        soups: impl Iterator<Item = (u64, Option<SoupReport<'r>>)>,
        threshold: u64,
    ) -> Result<Option<Batch>, SearchError> {
        for (position, report) in soups {
            let soup = self.shard.soup_at(position);
            let candidate = self.count(soup, report, &mut batch.paths)?;
            if !(self.go_on)() {
                return Ok(None);
            }
            batch.candidates.extend(candidate.filter(|candidate| candidate.settled_by >= threshold));
            for &(kind, count) in &self.objects {
                self.tally.add(kind, count, soup);
            }
        }
        lifespans::prune(&mut batch.candidates);
        Ok(Some(Batch { tally: self.tally.take(&self.names.kinds), ..batch }))
    }

    /// Leaves the soup's objects in `objects`. There is no candidate if it never settles.
    fn count(
        &mut self,
        soup: u64,
        report: Option<SoupReport<'_>>,
        paths: &mut PathCounts,
    ) -> Result<Option<Candidate>, SearchError> {
        let Self { names, objects, .. } = self;
        objects.clear();
        if let Some(settled_by) = report.and_then(|report| report.objects(&self.report_kinds, names, objects)) {
            paths.gpu += 1;
            return Ok(Some(Candidate { soup, settled_by, is_exact: false }));
        }
        objects.clear();
        if let Some(settled_by) = self.runner.as_mut().and_then(|runner| runner.run(soup, names, objects)) {
            paths.cpu += 1;
            return Ok(Some(Candidate { soup, settled_by, is_exact: false }));
        }
        objects.clear();
        paths.exact += 1;
        let failed = |cause| SearchError::Soup { soup: self.series.soup(soup), cause: Box::new(cause) };
        let started = Instant::now();
        let counted = self.exact.count(&self.series.soup(soup), &self.series.world(soup), &mut While(self.go_on));
        let counted = counted.map_err(failed)?;
        let generation = counted.simulation.generation();
        let time = started.elapsed();
        log::debug!("{} took the exact path to generation {generation}, in {time:.0?}", self.series.soup(soup));
        if let Ending::NoRoom(cause) = counted.ending {
            return Err(failed(cause.into()));
        }
        let kinds = counted.census.iter().flat_map(|census| &census.kinds);
        objects.extend(kinds.map(|kind| (names.kinds.id(&kind.code), kind.count)));
        Ok(counted.ending.settled().map(|settled| Candidate { soup, settled_by: settled.generation, is_exact: true }))
    }
}

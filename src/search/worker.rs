//! `Worker`: one thread's means of counting a batch of soups, by the fastest path that is sure of each.

use std::ops::{AddAssign, Range};

use fearless_simd::Level;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::exact::ExactPath;
use super::gpu::{DeviceBatch, SoupReport};
use super::kinds::KindId;
use super::lifespans::{self, Candidate};
use super::plan::SoupSeries;
use super::tally::{BatchTally, Tally};
use crate::running::{Ending, While};
use crate::shard::Shard;

/// How many soups each path has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct PathCounts {
    pub gpu: u64,
    pub cpu: u64,
    pub exact: u64,
    pub gpu_bytes_read: u64,
}

impl PathCounts {
    pub fn soups(self) -> u64 {
        self.gpu + self.cpu + self.exact
    }
}

impl AddAssign for PathCounts {
    fn add_assign(&mut self, other: Self) {
        (self.gpu, self.cpu, self.exact) = (self.gpu + other.gpu, self.cpu + other.cpu, self.exact + other.exact);
        self.gpu_bytes_read += other.gpu_bytes_read;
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
    /// The kinds that the GPU counts.
    common: Vec<KindId>,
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
        common_codes: &[String],
        go_on: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut names = ClusterNames::new(series.isotropic_rule());
        let common = common_codes.iter().map(|code| names.kinds.id(code)).collect();
        let runner = uses_fast_path.then(|| SoupRunner::new(series, Level::new()));
        Self { series, shard, runner, exact, names, common, tally: BatchTally::default(), objects: Vec::new(), go_on }
    }

    /// Soups that settle before `threshold` are not candidates. It returns `None` if it is stopped, and then cannot
    /// be used again.
    pub fn run(&mut self, positions: Range<u64>, threshold: u64) -> Result<Option<Batch>, SearchError> {
        let batch = Batch { positions: positions.clone(), ..Batch::default() };
        self.count_all(batch, positions.map(|position| (position, None)), threshold)
    }

    /// Like `run`, for soups that the GPU has run.
    pub fn finish(&mut self, from_device: &DeviceBatch, threshold: u64) -> Result<Option<Batch>, SearchError> {
        let paths = PathCounts { gpu_bytes_read: from_device.bytes_read, ..PathCounts::default() };
        let batch = Batch { positions: from_device.positions.clone(), paths, ..Batch::default() };
        self.count_all(batch, from_device.reports().map(|(position, report)| (position, Some(report))), threshold)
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
            self.objects.iter().for_each(|&(kind, count)| self.tally.add(kind, count, soup));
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
        if let Some(settled_by) = report.and_then(|report| report.objects(&self.common, names, objects)) {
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
        let started = std::time::Instant::now();
        let counted = self.exact.count(&self.series.soup(soup), &self.series.world(soup), &mut While(self.go_on));
        let counted = counted.map_err(failed)?;
        let (generation, time) = (counted.simulation.generation(), started.elapsed());
        log::debug!("{} took the exact path to generation {generation}, in {time:.0?}", self.series.soup(soup));
        if let Ending::NoRoom(cause) = counted.ending {
            return Err(failed(cause.into()));
        }
        let kinds = counted.census.iter().flat_map(|census| &census.kinds);
        objects.extend(kinds.map(|kind| (names.kinds.id(&kind.code), kind.count)));
        Ok(counted.ending.settled().map(|settled| Candidate { soup, settled_by: settled.generation, is_exact: true }))
    }
}

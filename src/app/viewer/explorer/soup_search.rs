//! A search of Catagolue's soups, which runs beside the window.

use std::time::{Duration, Instant};

use super::collection::{Find, Origin, is_rare};
use crate::app::object_text::ObjectText;
use crate::app::usage::with_advice;
use crate::app::viewer::background_job::{BackgroundJob, JobLink};
use crate::census::ObjectClass;
use crate::engine::{Backend, BackendOptions};
use crate::life::{CatagolueSoup, CatagolueSymmetry, Rule};
use crate::soups::rarity;
use crate::soups::search::{self, RunRecord, SearchError, SearchLimits, SearchPool, SearchResults, SoupSeries};
use crate::support::shard::Shard;
use crate::support::threads::core_count;

const MAX_FINDS: usize = 30;
const REPORT_INTERVAL: Duration = Duration::from_millis(400);

/// What has been found so far.
pub struct Findings {
    pub series: SoupSeries,
    pub soups: u64,
    pub soups_per_second: f64,
    pub kinds: usize,
    pub kinds_of_ship: usize,
    /// The rarest finds, with the rarest of all first.
    pub finds: Vec<SearchFind>,
    /// The finds that belong in the collection, until they are taken.
    to_collect: Vec<Find>,
}

#[derive(Clone)]
pub struct SearchFind {
    pub text: ObjectText,
    pub count: u64,
    /// The first soup that has such an object.
    pub soup: CatagolueSoup,
}

pub struct SoupSearch {
    /// The symmetry for the next search.
    pub symmetry: CatagolueSymmetry,
    pub findings: Option<Findings>,
    /// The results of a search that was stopped, and can go on.
    results: Option<SearchResults>,
    running: Option<BackgroundJob<Report>>,
}

enum Report {
    Progress(Findings),
    /// The search goes on, but not as it was meant to.
    Notice(String),
    /// The search has been stopped, or has failed with this message.
    Ended(SearchResults, Option<String>),
}

impl Default for SoupSearch {
    fn default() -> Self {
        Self { symmetry: CatagolueSymmetry::C1, findings: None, results: None, running: None }
    }
}

impl SoupSearch {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether starting would go on with the last search.
    pub fn can_go_on(&self, rule: &Rule) -> bool {
        self.results.as_ref().is_some_and(|last| (last.series.symmetry, last.series.rule()) == (self.symmetry, rule))
    }

    pub fn start(&mut self, rule: &Rule, backend: &Backend, context: &egui::Context) -> Result<(), SearchError> {
        let earlier = if self.can_go_on(rule) { self.results.take() } else { None };
        let mut results = match earlier {
            Some(results) => results,
            None => SearchResults::new(SoupSeries::new(search::fresh_root(), self.symmetry, rule.clone())?),
        };
        let start = SearchStart { time: Instant::now(), soups: results.soups() };
        self.findings = Some(Findings::of(&results, start));
        let backend = backend.clone();
        self.running = Some(BackgroundJob::start(context, move |link| {
            let error = match run(&mut results, &backend, start, link) {
                Ok(()) | Err(SearchError::Cancelled(_)) => None,
                Err(error) => Some(with_advice(&error)),
            };
            link.send(Report::Progress(Findings::of(&results, start)));
            link.send(Report::Ended(results, error));
        }));
        Ok(())
    }

    /// Returns the finds that belong in the collection, once after each report.
    pub fn take_finds(&mut self) -> Vec<Find> {
        self.findings.as_mut().map(|findings| std::mem::take(&mut findings.to_collect)).unwrap_or_default()
    }

    pub fn stop(&self) {
        if let Some(job) = &self.running {
            job.stop();
        }
    }

    /// Takes in what the job has reported. Call this once in each frame. Returns why the search has failed or must do
    /// without the GPU, if that is new.
    pub fn take_reports(&mut self) -> Option<String> {
        loop {
            match self.running.as_ref()?.next_message()? {
                Report::Progress(findings) => self.findings = Some(findings),
                Report::Notice(notice) => return Some(notice),
                Report::Ended(results, error) => {
                    if results.soups() > 0 {
                        self.results = Some(results);
                    } else {
                        self.results = None;
                        self.findings = None;
                    }
                    self.running = None;
                    return error;
                }
            }
        }
    }
}

impl Drop for SoupSearch {
    /// Waits for the job, because a lost device can be opened again only once the job has let go of it.
    fn drop(&mut self) {
        if let Some(job) = &mut self.running {
            job.stop_and_wait();
        }
    }
}

/// The time at which a run began, and the number of soups that earlier runs had counted.
#[derive(Clone, Copy)]
struct SearchStart {
    time: Instant,
    soups: u64,
}

fn run(
    results: &mut SearchResults,
    backend: &Backend,
    start: SearchStart,
    link: &JobLink<Report>,
) -> Result<(), SearchError> {
    // One core is left to the window and its world.
    let cores = backend.hardware().cpu_threads().unwrap_or_else(core_count);
    let threads = (cores - 1).max(1);
    let mut reporter = link.stop_signal().reporter();
    search::check_rule(&results.series, threads, Duration::MAX, &mut reporter)?;

    let options = BackendOptions { threads: Some(threads), ..BackendOptions::default() };
    let mut pool = SearchPool::new(&results.series, Shard::WHOLE, &options)?;
    if let Err(error) = pool.add_gpu(backend) {
        let notice = format!("The search uses the CPU alone: {error}");
        log::warn!("{notice}");
        link.send(Report::Notice(notice));
    }

    let mut last_report = Instant::now();
    let mut report = |results: &SearchResults| {
        if last_report.elapsed() >= REPORT_INTERVAL {
            last_report = Instant::now();
            link.send(Report::Progress(Findings::of(results, start)));
        }
    };
    let mut record = RunRecord::of(&pool);
    search::run(pool, SearchLimits { soups: None, time: None }, results, &mut record, None, &mut reporter, &mut report)
}

impl Findings {
    fn of(results: &SearchResults, start: SearchStart) -> Self {
        let series = results.series.clone();
        let mut kinds = results.tally.by_count();
        kinds.sort_by_cached_key(|&(code, kind)| rarity::rarity_sort_key(series.rule(), code, kind.count));
        let finds = kinds.iter().take(MAX_FINDS).map(|&(code, kind)| SearchFind {
            text: ObjectText::of(code, series.rule()),
            count: kind.count,
            soup: series.soup(kind.samples[0]),
        });

        // A long search finds thousands of rare still lifes, so only those that it lists are collected.
        let total = kinds.iter().map(|(_, kind)| kind.count).fold(0, u64::saturating_add);
        let mut to_collect = Vec::new();
        for (rank, &(code, kind)) in kinds.iter().enumerate() {
            if (rank < MAX_FINDS || ObjectClass::of(code) != ObjectClass::StillLife)
                && is_rare(series.rule(), code, kind.count, total)
            {
                let origin = Origin::Catagolue(series.soup(kind.samples[0]));
                to_collect.push(Find { code: code.into(), rule: series.rule().clone(), origin });
            }
        }
        Self {
            soups: results.soups(),
            soups_per_second: (results.soups() - start.soups) as f64 / start.time.elapsed().as_secs_f64().max(1e-3),
            kinds: kinds.len(),
            kinds_of_ship: kinds.iter().filter(|(code, _)| ObjectClass::of(code) == ObjectClass::Ship).count(),
            finds: finds.collect(),
            to_collect,
            series,
        }
    }
}

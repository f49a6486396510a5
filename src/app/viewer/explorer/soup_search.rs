//! A search of Catagolue's soups, which runs beside the window.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::app::usage::with_advice;
use crate::engine::Backend;
use crate::engine::BackendOptions;
use crate::life::{CatagolueSoup, CatagolueSymmetry, Rule};
use crate::soups::search::{self, SearchError, SearchLimits, SearchObserver, SearchPool, SearchResults, SoupSeries};
use crate::support::shard::Shard;

const MAX_FINDS: usize = 30;
const REPORT_INTERVAL: Duration = Duration::from_millis(400);

/// What has been found so far.
pub struct Findings {
    pub series: SoupSeries,
    pub soups: u64,
    pub soups_per_second: f64,
    pub kinds: usize,
    /// The rarest first.
    pub finds: Vec<Find>,
}

#[derive(Clone)]
pub struct Find {
    pub code: String,
    pub count: u64,
    /// The first that has it.
    pub soup: CatagolueSoup,
}

pub struct SoupSearch {
    /// For the next search.
    pub symmetry: CatagolueSymmetry,
    pub findings: Option<Findings>,
    /// Those of a search that was stopped, and can go on.
    results: Option<SearchResults>,
    running: Option<Running>,
}

struct Running {
    is_stopped: Arc<AtomicBool>,
    reports: Receiver<Report>,
    thread: JoinHandle<()>,
}

enum Report {
    Progress(Findings),
    /// The search goes on, but not as it was meant to.
    Notice(String),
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
        let goes_on = self.can_go_on(rule);
        let mut results = match self.results.take_if(|_| goes_on) {
            Some(results) => results,
            None => SearchResults::new(SoupSeries::new(search::fresh_root(), self.symmetry, rule.clone())?),
        };
        let is_stopped = Arc::new(AtomicBool::new(false));
        let (sender, reports) = channel();
        let mut reporter = Reporter::new(&results, is_stopped.clone(), sender, context.clone());
        self.findings = Some(reporter.findings(&results));
        let backend = backend.clone();
        let thread = std::thread::spawn(move || {
            let error = run(&mut results, &backend, &mut reporter).err().map(|error| with_advice(&error));
            reporter.send(Report::Progress(reporter.findings(&results)));
            reporter.send(Report::Ended(results, error));
        });
        self.running = Some(Running { is_stopped, reports, thread });
        Ok(())
    }

    pub fn stop(&self) {
        if let Some(running) = &self.running {
            running.is_stopped.store(true, Ordering::Relaxed);
        }
    }

    /// Call it once in each frame. Returns why the search has failed or must do without the GPU, if that is new.
    pub fn take_reports(&mut self) -> Option<String> {
        loop {
            match self.running.as_ref()?.reports.try_recv().ok()? {
                Report::Progress(findings) => self.findings = Some(findings),
                Report::Notice(notice) => return Some(notice),
                Report::Ended(results, error) => {
                    self.findings.take_if(|findings| findings.soups == 0);
                    self.results = Some(results).filter(|results| results.soups() > 0);
                    self.running = None;
                    return error;
                }
            }
        }
    }
}

impl Drop for SoupSearch {
    /// A lost device can be opened again only once the thread has let go of it.
    fn drop(&mut self) {
        self.stop();
        let _ = self.running.take().map(|running| running.thread.join());
    }
}

fn run(results: &mut SearchResults, backend: &Backend, reporter: &mut Reporter) -> Result<(), SearchError> {
    // One core is left to the window and its world.
    let cores =
        backend.hardware().cpu_threads().unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let options = BackendOptions { threads: Some((cores - 1).max(1)), ..BackendOptions::default() };
    search::check_rule(&results.series, &|| !reporter.is_stopped.load(Ordering::Relaxed))?;
    let mut pool = SearchPool::new(&results.series, Shard::WHOLE, &options)?;
    if let Err(error) = pool.add_gpu(backend, false) {
        let notice = format!("The search uses the CPU alone: {error}");
        log::warn!("{notice}");
        reporter.send(Report::Notice(notice));
    }
    search::run(pool, SearchLimits { soups: None, time: None }, results, reporter).map(drop)
}

struct Reporter {
    is_stopped: Arc<AtomicBool>,
    reports: Sender<Report>,
    context: egui::Context,
    started: Instant,
    first_soup: u64,
    last_report: Instant,
}

impl Reporter {
    fn new(
        results: &SearchResults,
        is_stopped: Arc<AtomicBool>,
        reports: Sender<Report>,
        context: egui::Context,
    ) -> Self {
        let now = Instant::now();
        Self { is_stopped, reports, context, started: now, first_soup: results.soups(), last_report: now }
    }

    fn send(&self, report: Report) {
        if self.reports.send(report).is_ok() {
            self.context.request_repaint();
        }
    }

    fn findings(&self, results: &SearchResults) -> Findings {
        let series = results.series.clone();
        let mut kinds = results.tally.by_count();
        kinds.sort_by_cached_key(|&(code, kind)| search::rarest_first(series.rule(), code, kind.count));
        let finds = kinds.iter().take(MAX_FINDS);
        Findings {
            soups: results.soups(),
            soups_per_second: (results.soups() - self.first_soup) as f64
                / self.started.elapsed().as_secs_f64().max(1e-3),
            kinds: kinds.len(),
            finds: finds
                .map(|&(code, kind)| Find { code: code.into(), count: kind.count, soup: series.soup(kind.samples[0]) })
                .collect(),
            series,
        }
    }
}

impl SearchObserver for Reporter {
    type Error = SearchError;

    fn on_progress(&mut self, results: &SearchResults, _: u64) -> bool {
        if self.last_report.elapsed() >= REPORT_INTERVAL {
            self.last_report = Instant::now();
            self.send(Report::Progress(self.findings(results)));
        }
        !self.is_stopped.load(Ordering::Relaxed)
    }
}

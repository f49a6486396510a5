//! Hands tiles to workers, takes in their results, and saves those as they come.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::agenda::Agenda;
use super::crew::{Crew, Worker};
use super::finds::{Find, FindWatch};
use super::ledger::Ledger;
use super::tiling::{Goal, Tile, Tiling};
use super::window::{Outcome, Window};
use super::{TileError, proof};
use crate::engine::{EngineError, Skipping};
use crate::life::Rect;
use crate::soups::results_file::ResultsStore;
use crate::soups::workers::{self, Outbox, run_workers};
use crate::support::shard::Shard;
use crate::world::SimulationError;
use crate::world::progress::{Notice, Progress, Reporter, Stage, StopSignal};
use crate::world::store::WorkDone;

/// The file is saved after each tile, but no sooner than this many times the last save's duration after that save. So
/// a large file takes only a small part of the time.
const PAUSE_PER_SAVING_TIME: u32 = 20;

/// A Life soup costs less and less as it cools, and all of it costs about as much as stepping every cell for this many
/// generations. It is used only to estimate progress.
const COOLING_GENERATIONS: f64 = 6000.0;

/// A GPU starts no second window until the first has reached this generation. Its two workers then stay out of step, so
/// that one has stepping queued while the other waits for an answer or counts its tile.
const HEAD_START: u64 = 1920;

#[derive(Clone, Copy)]
pub struct RunSettings {
    pub shard: Shard,
    /// The generation by which every window of a census must have settled.
    pub cap: u64,
    pub skipping: Skipping,
}

/// One run of one window.
struct Job {
    tile: Tile,
    strips: Vec<Rect>,
    stop: StopSignal,
    /// The furthest generation that the window has reached.
    generation: AtomicU64,
}

struct JobReport {
    /// The index of the worker that ran the job.
    worker: usize,
    outcome: Result<Outcome, TileError>,
    work: WorkDone,
}

/// A worker, as the scheduler sees it.
struct Post {
    worker: Worker,
    /// The line to the worker's thread, which ends when this is dropped. A device that has failed has none.
    jobs: Option<Sender<Arc<Job>>>,
    running: Option<Arc<Job>>,
}

/// Runs a shard's unfinished tiles, and reruns tiles until all that are finished agree. After an error the ledger still
/// holds every tile that was finished, but it may not have been saved.
pub fn run(
    ledger: &mut Ledger,
    crew: &Crew,
    settings: RunSettings,
    store: Option<&ResultsStore<Ledger>>,
    reporter: &mut Reporter<'_>,
    on_find: &mut dyn FnMut(Find<'_>),
) -> Result<(), TileError> {
    let tiling = ledger.tiling.clone();
    let mut posts = Vec::new();
    let mut threads: Vec<workers::Worker<'_, JobReport, TileError>> = Vec::new();
    for (index, worker) in crew.workers(&tiling).into_iter().enumerate() {
        let (sender, jobs) = mpsc::channel();
        posts.push(Post { worker: worker.clone(), jobs: Some(sender), running: None });
        let tiling = &tiling;
        threads.push(Box::new(move |outbox| {
            run_jobs(index, &worker, tiling, settings, &jobs, outbox);
            Ok(())
        }));
    }

    let finds = FindWatch::new(ledger);
    let agenda = Agenda::new(ledger, settings.shard)?;
    let mut scheduler = Scheduler {
        first_cells_left: agenda.cells_left(),
        agenda,
        posts,
        finds,
        store,
        next_save: Instant::now(),
        has_unsaved_results: false,
        time_counted_until: Instant::now(),
    };
    scheduler.hand_out()?;
    let stop = StopSignal::default();
    // The closure owns the scheduler, so that the workers' lines are closed even if their threads cannot all start.
    run_workers(threads, &stop, move |report| {
        let handled = scheduler.handle(report, reporter, on_find);
        if handled.is_err() {
            scheduler.dismiss_workers();
        }
        handled
    })
}

/// Is the whole life of a worker's thread.
fn run_jobs(
    index: usize,
    worker: &Worker,
    tiling: &Tiling,
    settings: RunSettings,
    jobs: &Receiver<Arc<Job>>,
    outbox: &Outbox<JobReport, TileError>,
) {
    for job in jobs {
        let mut work = WorkDone::default();
        let outcome = run_job(worker, tiling, settings, &job, &mut work);
        outbox.send(JobReport { worker: index, outcome, work });
    }
}

fn run_job(
    worker: &Worker,
    tiling: &Tiling,
    settings: RunSettings,
    job: &Job,
    work: &mut WorkDone,
) -> Result<Outcome, TileError> {
    let mut turn = Some(worker.starting_turn.lock().unwrap_or_else(PoisonError::into_inner));
    let mut reporter = Reporter::new(|progress| {
        job.generation.fetch_max(progress.generation, Ordering::Relaxed);
        if progress.generation >= HEAD_START {
            turn = None;
        }
        if job.stop.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    reporter.report(Stage::Stepping, 0.0)?;
    let mut window = Window::start(tiling, job.tile, &job.strips, &worker.backend, settings.skipping)?;
    window.step_to_goal(settings.cap, &mut reporter)?;
    drop(reporter);
    drop(turn);
    *work = window.work_done();
    window.describe(&mut job.stop.reporter())
}

struct Scheduler<'a> {
    agenda: Agenda<'a>,
    posts: Vec<Post>,
    finds: FindWatch,
    /// The area that was left to run when this run began.
    first_cells_left: f64,
    store: Option<&'a ResultsStore<Ledger>>,
    next_save: Instant,
    has_unsaved_results: bool,
    /// The moment up to which this run's time has been added to the ledger.
    time_counted_until: Instant,
}

impl Scheduler<'_> {
    fn handle(
        &mut self,
        report: Option<JobReport>,
        reporter: &mut Reporter<'_>,
        on_find: &mut dyn FnMut(Find<'_>),
    ) -> Result<(), TileError> {
        self.count_time();
        if let Some(report) = report {
            self.take_report(report, reporter, on_find)?;
            self.hand_out()?;
        }
        self.save_if_due(reporter);
        let progress = reporter.progress(Stage::RunningTiles);
        Ok(reporter.send(Progress {
            done: Some(self.fraction_done()),
            finished: self.agenda.finished_tiles(),
            ..progress
        })?)
    }

    fn take_report(
        &mut self,
        JobReport { worker, outcome, work }: JobReport,
        reporter: &mut Reporter<'_>,
        on_find: &mut dyn FnMut(Find<'_>),
    ) -> Result<(), TileError> {
        let job = self.posts[worker].running.take().expect("a worker reports only on its job");
        self.agenda.ledger.work.cell_updates += work.cell_updates;
        self.agenda.ledger.work.skipped_updates += work.skipped_updates;
        match outcome {
            Ok(outcome) if self.agenda.awaits(job.tile) => {
                for twin in self.running_jobs().filter(|other| other.tile == job.tile) {
                    twin.stop.stop();
                }
                if let Outcome::Finished(result) = &outcome {
                    self.finds.note(&self.agenda.ledger.tiling, job.tile, result, on_find);
                }
                self.has_unsaved_results = true;
                self.agenda.record(job.tile, outcome)
            }
            Ok(_) => Ok(()),
            Err(_) if job.stop.is_stopped() => Ok(()),
            Err(error @ TileError::Simulation(SimulationError::Engine(EngineError::Gpu(_)))) => {
                self.retire_device(worker, job.tile, error, reporter)
            }
            Err(error) => Err(error),
        }
    }

    /// Gives up the device of a worker, and gives its tile back. It fails if there is no other device.
    fn retire_device(
        &mut self,
        worker: usize,
        tile: Tile,
        error: TileError,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), TileError> {
        let is_first_failure = self.posts[worker].jobs.is_some();
        let failed = self.posts[worker].worker.clone();
        for post in self.posts.iter_mut().filter(|post| post.worker.shares_device_with(&failed)) {
            post.jobs = None;
        }
        if self.posts.iter().all(|post| post.jobs.is_none()) {
            return Err(error);
        }
        if is_first_failure {
            let name = failed.backend.hardware().name();
            reporter.notify(Notice::Warning(format!("{name} has failed, so the others take its tiles: {error}")));
        }
        if !self.running_jobs().any(|other| other.tile == tile && !other.stop.is_stopped()) {
            self.agenda.give_back(tile);
        }
        Ok(())
    }

    fn running_jobs(&self) -> impl Iterator<Item = &Arc<Job>> {
        self.posts.iter().filter_map(|post| post.running.as_ref())
    }

    /// Gives a job to every idle worker for which there is one. Once nothing is running, the workers are dismissed.
    fn hand_out(&mut self) -> Result<(), TileError> {
        for index in 0..self.posts.len() {
            let is_idle = self.posts[index].jobs.is_some() && self.posts[index].running.is_none();
            if is_idle && let Some(tile) = self.take_tile_for(index)? {
                let strips = proof::strips_of(self.agenda.ledger, tile);
                let job = Arc::new(Job { tile, strips, stop: StopSignal::default(), generation: AtomicU64::new(0) });
                let post = &mut self.posts[index];
                if let Some(jobs) = &post.jobs {
                    jobs.send(job.clone()).expect("a worker lives as long as its line");
                }
                post.running = Some(job);
            }
        }
        if self.running_jobs().next().is_none() {
            self.dismiss_workers();
        }
        Ok(())
    }

    /// Takes the next tile off the agenda, if this worker can hold it. A tile that no worker can hold is split.
    fn take_tile_for(&mut self, index: usize) -> Result<Option<Tile>, TileError> {
        let worker = &self.posts[index].worker;
        while let Some(planned) = self.agenda.next_tile() {
            let widened = Tile { halo: planned.halo.max(self.agenda.usual_halo()), ..planned };
            let tiling = &self.agenda.ledger.tiling;
            if let Some(tile) = [widened, planned].into_iter().find(|&tile| worker.fits(tiling, tile)) {
                self.agenda.start(tile);
                return Ok(Some(tile));
            }
            let working = || self.posts.iter().filter(|post| post.jobs.is_some()).map(|post| &post.worker);
            if working().any(|other| other.fits(tiling, planned)) {
                return Ok(None);
            }
            let max_window = working().map(|other| other.max_window(tiling)).max().unwrap_or(0);
            self.agenda.split_next(planned, max_window)?;
        }
        Ok(self.tile_to_overtake(worker))
    }

    /// Returns a tile that only a CPU is running, if `worker` is a GPU that can hold it. The CPU may need a hundred
    /// times as long, and the whole run would wait for it. Whichever of the two finishes first stops the other.
    fn tile_to_overtake(&self, worker: &Worker) -> Option<Tile> {
        let on_cpus = self.posts.iter().filter(|post| worker.is_gpu() && !post.worker.is_gpu());
        let mut tiles = on_cpus.filter_map(|post| post.running.as_ref()).map(|job| job.tile);
        tiles.find(|&tile| {
            let is_run_once = self.running_jobs().filter(|job| job.tile == tile).count() == 1;
            is_run_once && self.agenda.awaits(tile) && worker.fits(&self.agenda.ledger.tiling, tile)
        })
    }

    fn dismiss_workers(&mut self) {
        for post in &mut self.posts {
            post.jobs = None;
            if let Some(job) = &post.running {
                job.stop.stop();
            }
        }
    }

    fn count_time(&mut self) {
        let now = Instant::now();
        let elapsed: Duration = now - std::mem::replace(&mut self.time_counted_until, now);
        // A run that has nothing to do, such as a merge of tiles that all agree, adds no time.
        if self.running_jobs().next().is_some() {
            self.agenda.ledger.work.time += elapsed;
            self.agenda.ledger.work.dense_time += elapsed;
        }
    }

    /// A failure to save is only reported, since the next attempt may succeed and the results are still in memory.
    fn save_if_due(&mut self, reporter: &mut Reporter<'_>) {
        let started = Instant::now();
        if let Some(store) = self.store
            && self.has_unsaved_results
            && started >= self.next_save
        {
            if let Err(error) = store.save(self.agenda.ledger) {
                reporter.notify(Notice::Failure { part: "the run goes on, but it could not save to", error: &error });
            }
            self.has_unsaved_results = false;
            self.next_save = Instant::now() + started.elapsed() * PAUSE_PER_SAVING_TIME;
        }
    }

    /// Estimates the fraction of this run's work that is done. It falls a little when a tile has to be run again.
    fn fraction_done(&self) -> f64 {
        let cost_up_to = |generation: u64| 1.0 - (-(generation as f64) / COOLING_GENERATIONS).exp();
        let whole_cost = match self.agenda.ledger.tiling.goal {
            Goal::Generation(generation) => cost_up_to(generation.max(1)),
            Goal::Census => 1.0,
        };
        let cells_done =
            |job: &Arc<Job>| job.tile.rect.cells() * cost_up_to(job.generation.load(Ordering::Relaxed)) / whole_cost;
        let cells_left = self.agenda.cells_left() - self.running_jobs().map(cells_done).sum::<f64>();
        (1.0 - cells_left / self.first_cells_left.max(1.0)).clamp(0.0, 1.0)
    }
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        self.dismiss_workers();
    }
}

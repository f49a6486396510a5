//! Decides when the window gets new summaries and counts, and asks the engine for them.
//!
//! While the engine is busy stepping, its answers are sent on as they arrive, between slices. They are waited for if
//! the engine has time to spare, and also before the world changes, so that none can arrive after news of that change.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::throttle::{MAX_NON_STEPPING_FRACTION, ViewThrottle};
use super::{Event, Queries, WorldStatus};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::Algorithm;
use crate::gpu::Pending;
use crate::life::{Point, Rect};
use crate::render::{ActivityMap, Camera, ViewRequest};
use crate::world::SimulationError;
use crate::world::editing::MAX_CELLS_HELD;
use crate::world::objects;
use crate::world::simulation::{Capture, Simulation};
use crate::world::store::SummaryLayout;

/// The resolution of the overview, in blocks along a side. The overview feeds the minimap, and is drawn wherever the
/// view has moved off the detailed summary.
const OVERVIEW_BLOCKS_A_SIDE: u32 = 384;

/// The minimum time between two overviews while the world runs.
const OVERVIEW_INTERVAL: Duration = Duration::from_millis(700);

/// The minimum time between two statuses, or between two answers to one of the `Queries`, while the world runs.
const QUERY_INTERVAL: Duration = Duration::from_millis(100);

/// Tells one state of the cells from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CellsVersion {
    /// The number of times that the cells have been changed by anything other than stepping.
    pub changes: u64,
    pub generation: u64,
}

/// Remembers what one kind of answer was last sent for, so that it is sent again only when it is out of date.
struct LastAnswer<Query> {
    /// The cells and the query that were last answered.
    answered: Option<(CellsVersion, Query)>,
    /// The time from which the interval before the next answer is measured. `postpone` may move it into the future.
    interval_start: Instant,
}

impl<Query: PartialEq> LastAnswer<Query> {
    fn none() -> Self {
        Self { answered: None, interval_start: Instant::now() }
    }

    /// Makes the next answer due at once, even if nothing has changed.
    fn forget(&mut self) {
        self.answered = None;
    }

    /// Puts the next answer off, so that work which took `spent` is only a small fraction of the time.
    fn postpone(&mut self, spent: Duration) {
        self.interval_start += spent.div_f64(MAX_NON_STEPPING_FRACTION);
    }

    /// Returns whether a new answer is due, and if so records it as sent. One is due if none has been sent, or if the
    /// cells or the query have changed and `interval` has passed.
    fn renew_if_due(&mut self, version: CellsVersion, query: Query, interval: Duration) -> bool {
        let wanted = (version, query);
        if let Some(answered) = &self.answered {
            if *answered == wanted {
                return false;
            }
            if !interval.is_zero() && self.interval_start.elapsed() < interval {
                return false;
            }
        }
        self.answered = Some(wanted);
        self.interval_start = Instant::now();
        true
    }
}

/// Asks for the object within `radius` cells of `cell`.
#[derive(PartialEq)]
struct HoverQuery {
    cell: Point,
    radius: u32,
}

pub struct ViewUpdater {
    /// The window's last request, until it is answered.
    wanted: Option<ViewRequest>,
    queries: Queries,
    /// The camera that wants to know where the world is active.
    map_camera: Option<Camera>,
    detail: LastAnswer<SummaryLayout>,
    /// The overview's query is whether it shows activity.
    overview: LastAnswer<bool>,
    /// The version of the cells at the last sample of the age map that was sent.
    ages_sent: Option<CellsVersion>,
    cell_state: LastAnswer<Point>,
    hovered: LastAnswer<HoverQuery>,
    selection: LastAnswer<Rect>,
    watched: LastAnswer<Arc<PeriodicObject>>,
    surroundings: LastAnswer<Rect>,
    status: LastAnswer<()>,
    /// The answers that the engine has been asked for and that have not been sent, the oldest first.
    answers: VecDeque<Pending<Event>>,
    throttle: ViewThrottle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EngineLoad {
    /// The engine is not stepping, so everything that the window shows is kept current.
    Paused,
    /// The engine is keeping up with its speed, and has time to spare.
    KeepingUp,
    /// The engine is stepping as fast as it can, so the work for the window is throttled.
    Busy,
}

impl EngineLoad {
    /// Returns the minimum time between two answers, which is zero while the engine is paused.
    fn interval(self, while_running: Duration) -> Duration {
        if self == Self::Paused { Duration::ZERO } else { while_running }
    }
}

impl ViewUpdater {
    pub fn new() -> Self {
        Self {
            wanted: None,
            queries: Queries::default(),
            map_camera: None,
            detail: LastAnswer::none(),
            overview: LastAnswer::none(),
            ages_sent: None,
            cell_state: LastAnswer::none(),
            hovered: LastAnswer::none(),
            selection: LastAnswer::none(),
            watched: LastAnswer::none(),
            surroundings: LastAnswer::none(),
            status: LastAnswer::none(),
            answers: VecDeque::new(),
            throttle: ViewThrottle::new(Instant::now()),
        }
    }

    pub fn set_view(&mut self, view_request: ViewRequest, queries: Queries) {
        // A query that is dropped and later made again must be answered again.
        if queries.pointer.is_none() || queries.identify_within.is_none() {
            self.hovered.forget();
        }
        if queries.selection.is_none() {
            self.selection.forget();
        }
        if queries.watched.is_none() {
            self.watched.forget();
        }
        if queries.surroundings.is_none() {
            self.surroundings.forget();
        }
        self.wanted = Some(view_request);
        self.queries = queries;
    }

    pub fn request_activity_map(&mut self, camera: Camera) {
        self.map_camera = Some(camera);
    }

    /// Asks the engine for whatever is out of date, and sends the window the answers. While the engine is busy, it
    /// sends only those that have arrived.
    pub fn serve(
        &mut self,
        simulation: &mut Simulation,
        version: CellsVersion,
        load: EngineLoad,
        request_status: impl FnOnce(&mut Simulation) -> Result<Pending<WorldStatus>, SimulationError>,
        send: &dyn Fn(Event),
    ) -> Result<(), SimulationError> {
        let started = Instant::now();
        let queue_time_before = simulation.queue_time();
        self.throttle.charge_gpu(queue_time_before);
        if load != EngineLoad::Busy {
            self.throttle.reset(started);
        }
        if self.throttle.allows_more(started) {
            self.request_outdated(simulation, version, load, request_status, send)?;
        }
        if load == EngineLoad::Busy {
            self.send_ready_answers(send)?;
        } else {
            self.send_all_answers(send)?;
        }
        let elapsed = started.elapsed();
        let waited = simulation.queue_time().waiting - queue_time_before.waiting;
        self.throttle.charge_host(started, elapsed, waited);
        Ok(())
    }

    /// Waits for every answer and sends it, so that none arrives after news of a later change.
    pub fn send_all_answers(&mut self, send: &dyn Fn(Event)) -> Result<(), SimulationError> {
        while let Some(answer) = self.answers.pop_front() {
            self.send_answer(answer, send)?;
        }
        Ok(())
    }

    /// Sends the answers in order, up to the first that has not arrived.
    fn send_ready_answers(&mut self, send: &dyn Fn(Event)) -> Result<(), SimulationError> {
        while let Some(answer) = self.answers.pop_front_if(|answer| answer.is_ready()) {
            self.send_answer(answer, send)?;
        }
        Ok(())
    }

    fn send_answer(&mut self, answer: Pending<Event>, send: &dyn Fn(Event)) -> Result<(), SimulationError> {
        let started = Instant::now();
        let event = answer.wait()?;
        if matches!(event, Event::Hovered(_)) {
            self.hovered.postpone(started.elapsed());
        }
        send(event);
        Ok(())
    }

    /// Asks the engine for everything that is due. Summaries are sent at once, and other answers are queued.
    fn request_outdated(
        &mut self,
        simulation: &mut Simulation,
        version: CellsVersion,
        load: EngineLoad,
        request_status: impl FnOnce(&mut Simulation) -> Result<Pending<WorldStatus>, SimulationError>,
        send: &dyn Fn(Event),
    ) -> Result<(), SimulationError> {
        simulation.leave_margin()?;
        if let Some(view_request) = self.wanted {
            let ages = simulation.age_map();
            let ages_version = CellsVersion { generation: ages.map_or(u64::MAX, |ages| ages.sampled_at), ..version };
            if view_request.with_activity && self.ages_sent != Some(ages_version) {
                self.ages_sent = Some(ages_version);
                send(Event::Ages(ages.cloned()));
            }
            let layout = view_request.layout(simulation);
            if self.detail.renew_if_due(version, layout, Duration::ZERO) {
                send(Event::Detail(simulation.summarise(layout)?));
                self.wanted = None;
            }
            if self.overview.renew_if_due(version, view_request.with_activity, load.interval(OVERVIEW_INTERVAL)) {
                let mut layout = simulation.plan_overview(OVERVIEW_BLOCKS_A_SIDE);
                if view_request.with_activity {
                    layout = layout.with_activity();
                }
                send(Event::Overview(simulation.summarise(layout)?));
            }
        }
        if let Some(camera) = self.map_camera.take() {
            self.answers.push_back(ActivityMap::request(simulation, camera)?.map(Event::ActivityMap));
        }
        let interval = load.interval(QUERY_INTERVAL);
        self.request_queries(simulation, version, interval)?;
        if self.status.renew_if_due(version, (), interval) {
            self.answers.push_back(request_status(simulation)?.map(Event::Status));
        }
        Ok(())
    }

    fn request_queries(
        &mut self,
        simulation: &mut Simulation,
        version: CellsVersion,
        interval: Duration,
    ) -> Result<(), SimulationError> {
        if let Some(cell) = self.queries.pointer
            && self.cell_state.renew_if_due(version, cell, interval)
        {
            let cells = simulation.request_cells(Rect::of_cell(cell))?;
            self.answers.push_back(cells.map(move |cells| Event::CellState(cell, cells.state(0, 0))));
        }
        if let Some(cell) = self.queries.pointer
            && let Some(radius) = self.queries.identify_within
            && self.hovered.renew_if_due(version, HoverQuery { cell, radius }, interval)
            && IsotropicRule::of_world(simulation.rule(), simulation.topology().edges()).is_ok()
        {
            self.answers.push_back(objects::identify(simulation, cell, radius)?.map(Event::Hovered));
            let spent = self.hovered.interval_start.elapsed();
            self.hovered.postpone(spent);
        }
        if let Some(rect) = self.queries.selection
            && is_quick_to_count(simulation, rect)
            && self.selection.renew_if_due(version, rect, interval)
        {
            let population = simulation.request_population_in(rect)?;
            self.answers.push_back(population.map(move |population| Event::Counted(rect, population.count)));
            let spent = self.selection.interval_start.elapsed();
            self.selection.postpone(spent);
        }
        if let Some(periodic) = &self.queries.watched
            && self.watched.renew_if_due(version, periodic.clone(), interval)
        {
            self.answers.push_back(objects::is_present(simulation, periodic)?.map(Event::Watched));
        }
        if let Some(rect) = self.queries.surroundings
            && self.surroundings.renew_if_due(version, rect, interval)
            && let Some(capture) = Capture::take(simulation, Some(rect), u64::MAX)?
        {
            self.answers.push_back(Pending::ready(Event::Surroundings(Box::new(capture))));
        }
        Ok(())
    }

    /// Makes the next `serve` send a status, even if the cells have not changed.
    pub fn invalidate_status(&mut self) {
        self.status.forget();
    }
}

/// Returns whether the cells in `rect` can be counted quickly. On the CPU, counting a part of a grid that is larger
/// than `MAX_CELLS_HELD` would hold everything up for seconds.
fn is_quick_to_count(simulation: &Simulation, rect: Rect) -> bool {
    simulation.algorithm() == Algorithm::HashLife
        || rect.contains(simulation.extent())
        || rect.intersection(simulation.extent()).unwrap_or(rect).cells() <= MAX_CELLS_HELD as f64
}

//! Decides when the window gets new summaries and counts, and asks the engine for them.
//!
//! While the engine is stepping, its answers are sent on as they arrive, between slices. They are waited for only
//! before the world changes, so that none can arrive after news of that change.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::time_share::{MAX_NON_STEPPING_FRACTION, TimeShare};
use super::{Event, Queries, WorldStatus};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::Algorithm;
use crate::gpu::Pending;
use crate::life::{Point, Rect};
use crate::render::{ActivityMap, Camera, ViewRequest};
use crate::world::SimulationError;
use crate::world::editing::MAX_CELLS_HELD;
use crate::world::objects;
use crate::world::simulation::Simulation;
use crate::world::store::SummaryLayout;

/// The overview feeds the minimap, and is drawn wherever the view has moved off the detail.
const OVERVIEW_BLOCKS_A_SIDE: u32 = 384;

/// While the world runs, these are renewed no more often than this.
const OVERVIEW_INTERVAL: Duration = Duration::from_millis(700);
const COUNT_INTERVAL: Duration = Duration::from_millis(100);

/// Tells one state of the cells from another: the number of changes so far, and the generation.
pub type Version = (u64, u64);

/// The state that an answer was last sent for, and when.
struct Sent<T> {
    state: Option<T>,
    at: Instant,
}

impl<T: PartialEq> Sent<T> {
    fn never() -> Self {
        Self { state: None, at: Instant::now() }
    }

    /// Puts the next one off, so that work which took `spent` is only a small share of the time.
    fn postpone(&mut self, spent: Duration) {
        self.at += spent.div_f64(MAX_NON_STEPPING_FRACTION);
    }

    /// Whether an answer for `state` is due. If so, it is recorded as sent.
    fn renew(&mut self, state: T, interval: Duration) -> bool {
        let is_due = self
            .state
            .as_ref()
            .is_none_or(|sent| *sent != state && (interval.is_zero() || self.at.elapsed() >= interval));
        if is_due {
            *self = Self { state: Some(state), at: Instant::now() };
        }
        is_due
    }
}

pub struct ViewUpdater {
    /// The window's last request, until it is answered.
    wanted: Option<ViewRequest>,
    queries: Queries,
    /// The camera that wants to know where the world is active.
    map_camera: Option<Camera>,
    detail: Sent<(Version, SummaryLayout)>,
    overview: Sent<(Version, bool)>,
    probe: Sent<(Version, Point)>,
    object: Sent<(Version, Point, u32)>,
    selection: Sent<(Version, Rect)>,
    watched: Sent<(Version, Arc<PeriodicObject>)>,
    count: Sent<Version>,
    /// What the engine has been asked for, oldest first.
    answers: VecDeque<Pending<Event>>,
    share: TimeShare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EngineLoad {
    /// Everything is kept current.
    Paused,
    /// The engine is keeping up with its speed, and has time to spare.
    KeepingUp,
    Busy,
}

impl ViewUpdater {
    pub fn new() -> Self {
        Self {
            wanted: None,
            queries: Queries::default(),
            map_camera: None,
            detail: Sent::never(),
            overview: Sent::never(),
            probe: Sent::never(),
            object: Sent::never(),
            selection: Sent::never(),
            watched: Sent::never(),
            count: Sent::never(),
            answers: VecDeque::new(),
            share: TimeShare::new(Instant::now()),
        }
    }

    pub fn set_view(&mut self, view_request: ViewRequest, queries: Queries) {
        // A query that is dropped and later made again must be answered again.
        self.object.state.take_if(|_| queries.pointer.and(queries.identify_within).is_none());
        self.selection.state.take_if(|_| queries.selection.is_none());
        self.watched.state.take_if(|_| queries.watched.is_none());
        self.wanted = Some(view_request);
        self.queries = queries;
    }

    pub fn request_activity_map(&mut self, camera: Camera) {
        self.map_camera = Some(camera);
    }

    /// Sends the answers that have come, and asks for what is out of date.
    pub fn serve(
        &mut self,
        simulation: &mut Simulation,
        version: Version,
        load: EngineLoad,
        request_status: impl FnOnce(&mut Simulation) -> Result<Pending<WorldStatus>, SimulationError>,
        send: &dyn Fn(Event),
    ) -> Result<(), SimulationError> {
        let started = Instant::now();
        let before = simulation.queue_time();
        self.share.charge_gpu(before);
        if load != EngineLoad::Busy {
            self.share.reset(started);
        }
        if self.share.allows_more(started) {
            self.request(simulation, version, load, request_status, send)?;
        }
        self.send_answers(send, |answer| load != EngineLoad::Busy || answer.is_ready())?;
        self.share.charge_host(started, started.elapsed(), [before, simulation.queue_time()]);
        Ok(())
    }

    /// Waits for every answer, so that none arrives after news of a later change.
    pub fn send_all_answers(&mut self, send: &dyn Fn(Event)) -> Result<(), SimulationError> {
        self.send_answers(send, |_| true)
    }

    fn send_answers(
        &mut self,
        send: &dyn Fn(Event),
        is_due: impl Fn(&Pending<Event>) -> bool,
    ) -> Result<(), SimulationError> {
        while let Some(answer) = self.answers.pop_front_if(|answer| is_due(answer)) {
            let started = Instant::now();
            let event = answer.wait()?;
            if matches!(event, Event::Hovered(_)) {
                self.object.postpone(started.elapsed());
            }
            send(event);
        }
        Ok(())
    }

    fn request(
        &mut self,
        simulation: &mut Simulation,
        version: Version,
        load: EngineLoad,
        request_status: impl FnOnce(&mut Simulation) -> Result<Pending<WorldStatus>, SimulationError>,
        send: &dyn Fn(Event),
    ) -> Result<(), SimulationError> {
        simulation.leave_margin()?;
        let interval =
            |while_running: Duration| if load == EngineLoad::Paused { Duration::ZERO } else { while_running };
        if let Some(view_request) = self.wanted {
            let layout = view_request.layout(simulation);
            if self.detail.renew((version, layout), Duration::ZERO) {
                send(Event::Detail(simulation.summarise(layout)?));
                self.wanted = None;
            }
            if self.overview.renew((version, view_request.with_activity), interval(OVERVIEW_INTERVAL)) {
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
        self.request_queries(simulation, version, interval(COUNT_INTERVAL))?;
        if self.count.renew(version, interval(COUNT_INTERVAL)) {
            self.answers.push_back(request_status(simulation)?.map(Event::Status));
        }
        Ok(())
    }

    fn request_queries(
        &mut self,
        simulation: &mut Simulation,
        version: Version,
        interval: Duration,
    ) -> Result<(), SimulationError> {
        let Queries { pointer, identify_within, selection, ref watched } = self.queries;
        if let Some(cell) = pointer.filter(|&cell| self.probe.renew((version, cell), interval)) {
            let cells = simulation.request_cells(Rect::of_cell(cell))?;
            self.answers.push_back(cells.map(move |cells| Event::CellState(cell, cells.state(0, 0))));
        }
        if let Some((cell, radius)) = pointer.zip(identify_within)
            && self.object.renew((version, cell, radius), interval)
            && IsotropicRule::of_world(simulation.rule(), simulation.topology().edges()).is_ok()
        {
            self.answers.push_back(objects::identify(simulation, cell, radius)?.map(Event::Hovered));
            self.object.postpone(self.object.at.elapsed());
        }
        // On the CPU, counting a larger one would hold everything up for seconds.
        let is_quick = |rect: &Rect| {
            simulation.algorithm() == Algorithm::HashLife
                || rect.contains(simulation.extent())
                || rect.intersection(simulation.extent()).unwrap_or(*rect).cells() <= MAX_CELLS_HELD as f64
        };
        if let Some(rect) = selection.filter(is_quick).filter(|&rect| self.selection.renew((version, rect), interval)) {
            let population = simulation.request_population_in(rect)?;
            self.answers.push_back(population.map(move |population| Event::Counted(rect, population.count)));
            self.selection.postpone(self.selection.at.elapsed());
        }
        if let Some(periodic) =
            watched.as_ref().filter(|&periodic| self.watched.renew((version, periodic.clone()), interval))
        {
            self.answers.push_back(objects::is_present(simulation, periodic)?.map(Event::Watched));
        }
        Ok(())
    }

    /// Makes the next `serve` count again.
    pub fn forget_count(&mut self) {
        self.count.state = None;
    }
}

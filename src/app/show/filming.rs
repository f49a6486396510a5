//! Films a playlist frame by frame, with no display. However long a frame takes to make, the scene moves on by the same
//! time, so the same command gives the same frames.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec2;

use super::director::{Director, WorldFacts};
use super::scene::{Playlist, Scene, SceneCamera};
use super::title::{Captions, TitleCard};
use crate::api::{Device, Error, World};
use crate::engine::{ADVANCE_BUDGET, AlgorithmChoice};
use crate::gpu::Gpu;
use crate::life::Size;
use crate::render::{ActivityMap, Export, FramePainter, RenderError};
use crate::world::SimulationError;
use crate::world::progress::{Progress, Reporter, Stage};
use crate::world::simulation::Simulation;

/// The frames just before the first are looked at too, so that the first has its trails.
const LEAD_IN_FRAMES: u64 = 24;

/// A step of at least this many generations is shortened to end on a multiple of a power of two, which suits HashLife.
const MIN_ROUNDED_STEP: u64 = 64;

/// The time between two looks at whether a story's research is done.
const WAITING_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct ShowFilmOptions {
    pub size: Size,
    pub frames_per_second: u32,
    /// The time in the show at which the film begins, in seconds.
    pub start: f64,
    /// The number of frames. By default the film ends when every scene has been shown once.
    pub frames: Option<u32>,
    pub captions: Captions,
}

/// A film of a playlist that is being made.
pub struct ShowFilm {
    options: ShowFilmOptions,
    painter: FramePainter,
    card: TitleCard,
    export: Export,
    /// The number of the show's frames that have passed, and the number at which the film begins.
    frames_passed: u64,
    first_frame: u64,
    /// The number at which it is expected to end.
    expected_end: f64,
}

impl ShowFilm {
    pub fn new(gpu: &Arc<Gpu>, export: Export, options: ShowFilmOptions) -> Result<Self, RenderError> {
        Ok(Self {
            options,
            painter: FramePainter::new(gpu, options.size)?.with_flash_limiter()?,
            card: TitleCard::default(),
            export,
            frames_passed: 0,
            first_frame: (options.start * f64::from(options.frames_per_second)).round() as u64,
            expected_end: 1.0,
        })
    }

    /// Films the playlist and finishes the file. Returns the number of frames, and the world of the last scene.
    pub fn record(
        mut self,
        playlist: &Playlist,
        device: &Device,
        reporter: &mut Reporter<'_>,
    ) -> Result<(u32, World), Error> {
        self.expected_end = match self.options.frames {
            Some(frames) => (self.first_frame + u64::from(frames)) as f64,
            None => playlist.seconds() * f64::from(self.options.frames_per_second),
        };
        let mut turn = 0;
        loop {
            let scene = playlist.scene(turn);
            let mut world = start_world(&scene, device)?;
            self.film_scene(scene, world.run.simulation_mut(), reporter)?;
            turn += 1;
            let has_shown_all = self.options.frames.is_none() && turn >= playlist.scenes.len() as u64;
            if self.has_all_frames() || (has_shown_all && self.frames_written() > 0) {
                let frames = self.frames_written() as u32;
                self.export.finish()?;
                return Ok((frames, world));
            }
        }
    }

    fn frames_written(&self) -> u64 {
        self.frames_passed.saturating_sub(self.first_frame)
    }

    fn has_all_frames(&self) -> bool {
        self.options.frames.is_some_and(|frames| self.frames_written() >= frames.into())
    }

    fn film_scene(
        &mut self,
        scene: Scene,
        simulation: &mut Simulation,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), RenderError> {
        self.painter.forget();
        self.step_to(scene.first_generation(), simulation, reporter)?;
        let viewport = DVec2::new(self.options.size.width().into(), self.options.size.height().into());
        let seconds = 1.0 / f64::from(self.options.frames_per_second);
        let mut director = Director::new(scene, facts_of(simulation)?, viewport, simulation.backend());
        if self.frames_passed == 0 {
            // A film's first frame is its thumbnail, and must not be black.
            director.skip_fading_in();
        }
        let mut generations_owed = 0.0;
        loop {
            while let Some(camera) = director.take_map_request() {
                director.receive_map(&ActivityMap::request(simulation, camera)?.wait()?);
            }
            while director.is_waiting() {
                self.report(simulation, reporter)?;
                std::thread::sleep(WAITING_INTERVAL);
            }
            self.shoot(&director, simulation, seconds, reporter)?;
            if self.has_all_frames() || director.is_over() {
                return Ok(());
            }

            generations_owed += director.speed() * seconds;
            let now = simulation.generation();
            let goal = rounded_goal(now, generations_owed as u64);
            generations_owed = generations_owed.fract();
            self.step_to(goal, simulation, reporter)?;
            director.advance(seconds, facts_of(simulation)?, viewport);
            director.fade(seconds);
        }
    }

    /// Lets one frame of the show pass, and adds it to the file if the film has begun.
    fn shoot(
        &mut self,
        director: &Director,
        simulation: &mut Simulation,
        seconds: f64,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), RenderError> {
        let frame = self.frames_passed;
        self.frames_passed += 1;
        let style = director.scene().style;
        if frame + LEAD_IN_FRAMES >= self.first_frame {
            match director.replayed_summary() {
                Some(summary) => self.painter.renderer.set_detail(summary.clone())?,
                None => self.painter.look_at(simulation, director.camera(), style.view)?,
            }
        }
        if frame < self.first_frame {
            return Ok(self.report(simulation, reporter)?);
        }
        let mut image = self.painter.paint(director.draw_params(), seconds)?;
        if let Some(text) = director.title(self.options.captions, director.speed()) {
            self.card.update(&text, self.options.size, style.palette);
            self.card.draw_on(&mut image, text.opacity);
        }
        let added = self.export.add(&image);
        // Ctrl+C reaches ffmpeg too, so a cancellation is looked for before ffmpeg's failure is believed.
        self.report(simulation, reporter)?;
        added
    }

    fn step_to(
        &self,
        goal: u64,
        simulation: &mut Simulation,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), SimulationError> {
        while simulation.generation() < goal {
            self.report(simulation, reporter)?;
            simulation.advance(goal, ADVANCE_BUDGET)?;
        }
        simulation.wait_idle()
    }

    fn report(&self, simulation: &Simulation, reporter: &mut Reporter<'_>) -> Result<(), SimulationError> {
        reporter.set_generation(simulation.generation());
        let done = Some((self.frames_passed as f64 / self.expected_end).min(1.0));
        Ok(reporter.send(Progress { done, finished: self.frames_written(), ..reporter.progress(Stage::Drawing) })?)
    }
}

/// Starts a scene's world on one algorithm. A world that changed its algorithm by the clock would be cut into other blocks
/// from one run to the next.
fn start_world(scene: &Scene, device: &Device) -> Result<World, Error> {
    let mut backend = device.backend.clone();
    let wants_tree =
        matches!(scene.camera, SceneCamera::PullBack { .. }) && !scene.needs_grid() && scene.world.can_be_tree();
    if wants_tree && backend.algorithms() == AlgorithmChoice::Automatic {
        backend = backend.with_algorithms(AlgorithmChoice::HashLifeOnly);
    }
    let mut world = World::start(scene.world.clone(), &device.with_backend(backend))?;
    let simulation = world.run.simulation_mut();
    simulation.set_prefers_dense(true)?;
    scene.style.view.prepare(simulation)?;
    Ok(world)
}

fn facts_of(simulation: &mut Simulation) -> Result<WorldFacts, SimulationError> {
    let population = simulation.population()?;
    let subject = simulation.topology().bounds().or(population.bounds).unwrap_or(simulation.extent());
    Ok(WorldFacts { generation: simulation.generation(), population: population.count, subject })
}

fn rounded_goal(generation: u64, step: u64) -> u64 {
    let goal = generation.saturating_add(step);
    if step < MIN_ROUNDED_STEP {
        return goal;
    }
    // Less than an eighth of the step is lost, and a pull-back makes up for that in its next frame.
    let unit = 1 << (step / 8).ilog2();
    goal - goal % unit
}

//! Runs a world as the window does, but draws to a texture, to time stepping and drawing together.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glam::DVec2;

use super::ViewerError;
use super::runner::{Event, Queries, Request, Runner, Seek};
use crate::engine::Backend;
use crate::gpu::Gpu;
use crate::life::Size;
use crate::render::{Camera, DrawParams, Offscreen, Renderer, Style, View, ViewRequest};
use crate::world::WorldSpec;
use crate::world::history::{History, HistoryBudget};

/// The time between frames at 60 frames a second.
const FRAME_TIME: Duration = Duration::from_micros(16_667);

/// The run stops after this long even if it has not reached its goal, because a slow adapter may spend nearly all its
/// time on frames.
const MAX_RUN_TIME: Duration = Duration::from_secs(10);

/// What `time_offscreen` measured.
pub struct OffscreenRun {
    pub generations: u64,
    pub elapsed: Duration,
    pub frames: u32,
    /// How many of the frames showed a new generation.
    pub pictures: u32,
}

/// Steps at full speed from generation 0 to `goal`, while drawing the whole grid to a texture of size `target`.
pub fn time_offscreen(
    world: &WorldSpec,
    backend: &Backend,
    gpu: &Arc<Gpu>,
    target: Size,
    goal: u64,
) -> Result<OffscreenRun, ViewerError> {
    gpu.use_polling_waits();
    let mut renderer = Renderer::new(gpu.clone())?;
    let offscreen = Offscreen::new(gpu, target, wgpu::TextureFormat::Rgba8Unorm)?;
    let viewport = DVec2::new(target.width().into(), target.height().into());
    let camera = Camera::fitted(world.size.centred(), viewport, 1.0);
    let style = Style::of_window(View::Activity);
    let history = Arc::new(Mutex::new(History::new(world.clone(), HistoryBudget::of_host(None))));
    let runner = Runner::start(history, backend.clone(), 1.0, || {});

    let mut run = OffscreenRun { generations: 0, elapsed: Duration::ZERO, frames: 0, pictures: 0 };
    let mut started: Option<Instant> = None;
    while run.generations < goal && run.elapsed < MAX_RUN_TIME {
        let frame_started = Instant::now();
        let mut has_new_summary = false;
        while let Some(event) = runner.next_event() {
            match event {
                Event::Detail(summary) => {
                    has_new_summary = true;
                    renderer.set_detail(summary)?;
                }
                Event::Overview(summary) => renderer.set_overview(summary)?,
                Event::Ages(ages) => renderer.set_ages(ages.as_ref())?,
                Event::Status(status) => {
                    run.generations = status.generation;
                    run.elapsed = started.map_or(Duration::ZERO, |time| time.elapsed());
                }
                Event::Failed(error) => return Err(error.into()),
                Event::Refused(cause) => return Err(ViewerError::Refused(cause)),
                _ => {}
            }
        }
        runner.send(Request::Show(ViewRequest { camera, margin: 0.0, with_activity: true }, Queries::default()));
        let mut encoder = gpu.encoder("frame");
        renderer.draw(&mut encoder, &offscreen.target, DrawParams::new(camera, style))?;
        gpu.wait(&gpu.submit(encoder)?)?;
        if started.is_some() {
            run.frames += 1;
            if has_new_summary {
                run.pictures += 1;
            }
        } else if has_new_summary {
            // The timing starts after the first picture, because every shader has been compiled by then.
            started = Some(Instant::now());
            runner.send(Request::Seek(Seek::To(goal)));
        }
        std::thread::sleep(FRAME_TIME.saturating_sub(frame_started.elapsed()));
    }
    Ok(run)
}

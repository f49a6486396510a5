//! Times the viewer's drawing, on a texture instead of a screen.

use std::time::Instant;

use glam::DVec2;

use super::as_text;
use crate::api::{Device, Engine, World};
use crate::life::{Rule, Size};
use crate::render::{Camera, DrawParams, Offscreen, Renderer, Style, View, ViewRequest};
use crate::world::WorldRequest;

/// The size of a frame, in pixels.
pub const RESOLUTION: Size = Size::of(1920, 1080);

/// The number of samples that each time is the median of.
pub const FRAME_SAMPLES: usize = 3;

/// The zoom of the close view, in pixels a cell.
const CLOSE_ZOOM: f64 = 8.0;

/// The cost of a frame at one zoom.
#[derive(serde::Serialize)]
pub struct FrameTime {
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    pub width: u32,
    pub height: u32,
    /// The zoom, in pixels a cell.
    pub zoom: f64,
    /// The time that every frame takes.
    pub draw_seconds: f64,
    /// The extra time that a frame takes when it has a new generation to show, with its activity.
    pub picture_seconds: f64,
    /// The name of the adapter that drew.
    pub drawn_on: String,
}

/// Times the frames of a soup, first zoomed in and then with the whole grid in view.
pub fn measure(device: &Device, size: Size, rule: &Rule) -> anyhow::Result<Vec<FrameTime>> {
    let gpu = device.drawing_gpu()?;
    let request =
        WorldRequest { size: Some(size), rule: Some(rule.clone().into()), seed: Some(1), ..WorldRequest::default() };
    let (spec, _notices) = request.resolve(&device.backend)?;
    let mut world = World::start(spec, device)?;
    let simulation = world.run.simulation_mut();

    let mut renderer = Renderer::new(gpu.clone())?;
    let offscreen = Offscreen::new(&gpu, RESOLUTION, wgpu::TextureFormat::Rgba8Unorm)?;
    let viewport = DVec2::new(RESOLUTION.width().into(), RESOLUTION.height().into());
    let whole_view = Camera::fitted(simulation.extent(), viewport, 1.0);
    let close_view = Camera { zoom: CLOSE_ZOOM, ..whole_view };
    let style = Style::of_window(View::Activity);

    let mut times = Vec::new();
    for camera in [close_view, whole_view] {
        let picture_seconds = median_seconds(|| {
            let layout = ViewRequest { camera, margin: 0.0, with_activity: true }.layout(simulation);
            renderer.set_detail(simulation.summarise(layout)?)?;
            // An empty submission finishes only after all the work that was queued before it.
            let submission = gpu.submit(gpu.encoder("flush"))?;
            Ok(gpu.wait(&submission)?)
        })?;
        let draw_seconds = median_seconds(|| {
            let mut encoder = gpu.encoder("frame");
            renderer.draw(&mut encoder, &offscreen.target, DrawParams::new(camera, style))?;
            let submission = gpu.submit(encoder)?;
            Ok(gpu.wait(&submission)?)
        })?;
        times.push(FrameTime {
            engine: device.engine(),
            width: size.width(),
            height: size.height(),
            zoom: camera.zoom,
            draw_seconds,
            picture_seconds,
            drawn_on: gpu.adapter.label(),
        });
    }
    Ok(times)
}

/// Does `work` once to warm up, and then returns the median of its times.
fn median_seconds(mut work: impl FnMut() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    work()?;
    let mut samples = [0.0; FRAME_SAMPLES];
    for sample in &mut samples {
        let started = Instant::now();
        work()?;
        *sample = started.elapsed().as_secs_f64();
    }
    samples.sort_by(f64::total_cmp);
    Ok(samples[FRAME_SAMPLES / 2])
}

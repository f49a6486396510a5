//! Times the viewer's drawing, on a target of 1920x1080 pixels.

use std::sync::Arc;
use std::time::Instant;

use glam::DVec2;

use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::engine::Backend;
use crate::gpu::Gpu;
use crate::life::{Rule, Size};
use crate::render::{Camera, DrawParams, Offscreen, Palette, Renderer, Style, View, ViewRequest};
use crate::world::WorldRequest;
use crate::world::simulation::Simulation;

pub const TARGET: Size = Size::of(1920, 1080);
const CLOSE_ZOOM: f64 = 8.0;

#[derive(serde::Serialize)]
pub struct FrameTime {
    engine: String,
    width: u32,
    height: u32,
    /// Pixels a cell.
    zoom: f64,
    /// What every frame costs.
    draw_seconds: f64,
    /// What a frame costs more when it has a new generation to show, with its activity.
    picture_seconds: f64,
    drawn_on: String,
}

fn median_seconds(mut work: impl FnMut() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let mut seconds = [0.0; 4];
    for sample in &mut seconds {
        let started = Instant::now();
        work()?;
        *sample = started.elapsed().as_secs_f64();
    }
    // The first is the warm-up.
    seconds[1..].sort_by(f64::total_cmp);
    Ok(seconds[2])
}

/// Zoomed in, and with the whole grid in view.
pub fn measure(backend: &Backend, gpu: &Arc<Gpu>, size: Size, rule: &Rule) -> anyhow::Result<Vec<FrameTime>> {
    let request =
        WorldRequest { size: Some(size), rule: Some(rule.clone().into()), seed: Some(1), ..WorldRequest::default() };
    let mut simulation = Simulation::new(&request.resolve(backend)?.0, backend)?;
    let mut renderer = Renderer::new(gpu.clone())?;
    let offscreen = Offscreen::new(gpu, TARGET, wgpu::TextureFormat::Rgba8Unorm)?;
    let fitted = Camera::fitted(simulation.extent(), DVec2::new(TARGET.width().into(), TARGET.height().into()), 1.0);
    let style = Style { view: View::Activity, palette: &Palette::ALL[0], grid_lines: true };
    let time = |camera: Camera| {
        let picture_seconds = median_seconds(|| {
            let layout = ViewRequest { camera, margin: 0.0, with_activity: true }.layout(&simulation);
            renderer.set_detail(simulation.summarise(layout)?)?;
            Ok(gpu.wait(&gpu.submit(gpu.encoder("flush"))?)?)
        })?;
        let draw_seconds = median_seconds(|| {
            let mut encoder = gpu.encoder("frame");
            renderer.draw(&mut encoder, &offscreen.target, DrawParams::new(camera, style))?;
            Ok(gpu.wait(&gpu.submit(encoder)?)?)
        })?;
        let engine = backend.engine().to_string();
        let drawn_on = gpu.adapter.label();
        Ok(FrameTime {
            engine,
            width: size.width(),
            height: size.height(),
            zoom: camera.zoom,
            draw_seconds,
            picture_seconds,
            drawn_on,
        })
    };
    [Camera { zoom: CLOSE_ZOOM, ..fitted }, fitted].into_iter().map(time).collect()
}

pub fn table(times: &[FrameTime]) -> Table<6> {
    let milliseconds = |seconds: f64| format!("{:.2} ms", 1000.0 * seconds);
    let cells = |time: &FrameTime| {
        [
            time.engine.clone(),
            Size::of(time.width, time.height).to_string(),
            format!("{:.3}", time.zoom),
            milliseconds(time.draw_seconds),
            milliseconds(time.picture_seconds),
            time.drawn_on.clone(),
        ]
    };
    Table {
        caption: format!(
            "Drawing the activity view at {TARGET}, zoomed in and with the whole grid in view. A frame that shows\n\
             a new generation takes both times. Each is the median of 3."
        ),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("pixels a cell", Right),
            ("a frame", Right),
            ("a new generation", Right),
            ("drawn on", Left),
        ],
        rows: times.iter().map(cells).collect(),
    }
}

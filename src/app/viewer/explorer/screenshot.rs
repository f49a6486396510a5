//! Saves a picture of the view, without the panel.

use std::error::Error;
use std::path::PathBuf;

use crate::app::usage::{render_command, with_advice};
use crate::app::viewer::world_view::WorldView;
use crate::gpu::GpuError;
use crate::life::Size;
use crate::render::{DrawParams, Export, ExportOptions, FilmOptions, Offscreen, Style};
use crate::world::WorldSpec;

/// Draws the view. Returns a job, for another thread, that fetches and writes it, and gives a notice or an error.
pub fn take(
    view: &mut WorldView,
    style: Style,
    world: &WorldSpec,
) -> Result<impl FnOnce() -> Result<String, String> + use<>, GpuError> {
    let camera = view.camera();
    let gpu = view.renderer.gpu.clone();
    let longest = gpu.limits.max_texture_dimension_2d;
    let size = Size::of((camera.viewport.x as u32).min(longest), (camera.viewport.y as u32).min(longest));
    let offscreen = Offscreen::new(&gpu, size, wgpu::TextureFormat::Rgba8Unorm)?;
    let mut encoder = gpu.encoder("screenshot");
    view.renderer.draw(&mut encoder, &offscreen.target, DrawParams::new(camera, style))?;
    gpu.submit(encoder)?;

    let generation = view.status.as_ref().map_or(0, |status| status.generation);
    let names = (1..).map(|number| PathBuf::from(format!("ashfield-{generation}-{number}.png")));
    let path = names.into_iter().find(|path| !path.exists()).expect("the names never run out");
    let centre = Some(camera.centre.cell);
    let zoom = Some(camera.zoom);
    let options = FilmOptions {
        size,
        frames_per_second: 1,
        style,
        centre,
        zoom,
        step: None,
        is_tour: false,
        is_soup: world.soup().is_some(),
    };
    let command = render_command(world, &options, generation.saturating_sub(world.first_generation()), None, &path);
    Ok(move || {
        let write = || -> Result<(), Box<dyn Error>> {
            let mut export = Export::create(&path, ExportOptions { size, frames_per_second: 1, command })?;
            export.add(offscreen.read()?)?;
            Ok(export.finish()?)
        };
        let shown = std::path::absolute(&path).unwrap_or(path.clone()).display().to_string();
        write().map(|()| format!("Saved {shown}")).map_err(|error| format!("{shown}: {}", with_advice(&*error)))
    })
}

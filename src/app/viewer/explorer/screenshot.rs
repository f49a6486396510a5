//! Saves a picture of the view, without the panel.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::app::usage::{render_command, with_advice};
use crate::app::viewer::world_view::WorldView;
use crate::gpu::GpuError;
use crate::life::Size;
use crate::render::{DrawParams, Export, ExportOptions, FilmOptions, Offscreen, Style};
use crate::world::WorldSpec;

/// Draws the view into a texture. Returns a job for another thread, which reads the picture back from the GPU and
/// writes the file. The job returns a notice or an error message for the user.
pub fn take(
    view: &mut WorldView,
    style: Style,
    world: &WorldSpec,
) -> Result<impl FnOnce() -> Result<String, String> + use<>, GpuError> {
    let camera = view.camera();
    let gpu = view.renderer.gpu.clone();
    let max_side = gpu.limits.max_texture_dimension_2d;
    let size = Size::of((camera.viewport.x as u32).min(max_side), (camera.viewport.y as u32).min(max_side));
    let offscreen = Offscreen::new(&gpu, size, wgpu::TextureFormat::Rgba8Unorm)?;
    let mut encoder = gpu.encoder("screenshot");
    view.renderer.draw(&mut encoder, &offscreen.target, DrawParams::new(camera, style))?;
    gpu.submit(encoder)?;

    let generation = view.status.as_ref().map_or(0, |status| status.generation);
    let path = reserve_path(generation);
    let options = FilmOptions {
        size,
        frames_per_second: 1,
        style,
        centre: Some(camera.centre.cell),
        zoom: Some(camera.zoom),
        step: None,
        is_tour: false,
        is_soup: world.soup().is_some(),
    };
    let generations_run = generation.saturating_sub(world.first_generation());
    let command = render_command(world, &options, generations_run, None, &path);
    Ok(move || {
        let full_path = std::path::absolute(&path).unwrap_or(path.clone());
        match write_png(&offscreen, &path, ExportOptions { size, frames_per_second: 1, command }) {
            Ok(()) => Ok(format!("Saved {}", full_path.display())),
            Err(error) => Err(format!("{}: {}", full_path.display(), with_advice(&*error))),
        }
    })
}

/// Returns the first numbered file name for this generation that does not exist in the working directory, and that has
/// not been returned before. A picture is written in the background, so its file may not exist yet when the user takes
/// the next one.
fn reserve_path(generation: u64) -> PathBuf {
    static RESERVED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut reserved = RESERVED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut paths = (1..).map(|number| PathBuf::from(format!("ashfield-{generation}-{number}.png")));
    let path = paths.find(|path| !path.exists() && !reserved.contains(path)).expect("the names never run out");
    reserved.insert(path.clone());
    path
}

fn write_png(offscreen: &Offscreen, path: &Path, options: ExportOptions) -> Result<(), Box<dyn Error>> {
    let mut export = Export::create(path, options)?;
    export.add(offscreen.read()?)?;
    Ok(export.finish()?)
}

#[cfg(test)]
mod tests {
    use super::reserve_path;

    #[test]
    fn two_pictures_of_one_generation_get_two_names_before_either_is_written() {
        assert_ne!(reserve_path(u64::MAX), reserve_path(u64::MAX));
    }
}

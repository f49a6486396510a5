//! Saves a picture of the view, without the panel.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::app::usage::{render_command, with_advice};
use crate::app::viewer::world_view::WorldView;
use crate::gpu::GpuError;
use crate::life::Size;
use crate::render::{DrawParams, Export, ExportOptions, FilmOptions, Offscreen, RenderError, Style};
use crate::world::WorldSpec;

/// Draws the view into a texture. Returns a job for another thread, which reads the picture back from the GPU and
/// writes the file. The job returns a notice or an error message for the user.
pub fn take(
    view: &mut WorldView,
    style: Style,
    world: &WorldSpec,
) -> Result<impl FnOnce() -> Result<String, String> + use<>, GpuError> {
    let camera = view.camera();
    let size = picture_size(view);
    let offscreen = draw(view, size, DrawParams::new(camera, style))?;
    let path = reserve_path(view.shown_generation, "png");
    let command = command(view, style, world, &path);
    Ok(move || {
        let written = write_png(&offscreen, &path, ExportOptions { size, frames_per_second: 1, command });
        report(&path, written)
    })
}

/// Returns the size of the view, as far as a texture can have it.
pub fn picture_size(view: &WorldView) -> Size {
    let max_side = view.renderer.gpu.limits.max_texture_dimension_2d;
    let viewport = view.camera().viewport;
    Size::of((viewport.x as u32).min(max_side), (viewport.y as u32).min(max_side))
}

/// Draws the world on a new texture.
pub fn draw(view: &mut WorldView, size: Size, params: DrawParams) -> Result<Offscreen, GpuError> {
    let gpu = view.renderer.gpu.clone();
    let offscreen = Offscreen::new(&gpu, size, wgpu::TextureFormat::Rgba8Unorm)?;
    let mut encoder = gpu.encoder("screenshot");
    view.renderer.draw(&mut encoder, &offscreen.target, params)?;
    gpu.submit(encoder)?;
    Ok(offscreen)
}

/// Returns the `render` command that draws the view to `path`, or `None` if no command can make the world's cells again.
pub fn command(view: &WorldView, style: Style, world: &WorldSpec, path: &Path) -> Option<String> {
    if view.status.as_ref()?.is_edited {
        return None;
    }
    let camera = view.camera();
    let options = FilmOptions {
        size: picture_size(view),
        frames_per_second: 1,
        style,
        centre: Some(camera.centre.cell),
        zoom: Some(camera.zoom),
        step: None,
        is_tour: false,
        is_soup: world.soup().is_some(),
    };
    render_command(world, &options, view.shown_generation.saturating_sub(world.first_generation()), None, path)
}

/// Returns the notice that a file has been saved, or the error message if it has not.
pub fn report(path: &Path, written: Result<(), RenderError>) -> Result<String, String> {
    let full_path = std::path::absolute(path).unwrap_or(path.into());
    match written {
        Ok(()) => Ok(format!("Saved {}", full_path.display())),
        Err(error) => Err(format!("{}: {}", full_path.display(), with_advice(&error))),
    }
}

/// Returns the first numbered file name for this generation that does not exist in the working directory, and that has
/// not been returned before. A picture is written in the background, so its file may not exist yet when the user takes
/// the next one.
pub fn reserve_path(generation: u64, extension: &str) -> PathBuf {
    static RESERVED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut reserved = RESERVED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut paths = (1..).map(|number| PathBuf::from(format!("ashfield-{generation}-{number}.{extension}")));
    let path = paths.find(|path| !path.exists() && !reserved.contains(path)).expect("the names never run out");
    reserved.insert(path.clone());
    path
}

fn write_png(offscreen: &Offscreen, path: &Path, options: ExportOptions) -> Result<(), RenderError> {
    let mut export = Export::create(path, options)?;
    export.add(&offscreen.read()?)?;
    export.finish()
}

#[cfg(test)]
mod tests {
    use super::reserve_path;

    #[test]
    fn two_pictures_of_one_generation_get_two_names_before_either_is_written() {
        assert_ne!(reserve_path(u64::MAX, "png"), reserve_path(u64::MAX, "png"));
    }
}

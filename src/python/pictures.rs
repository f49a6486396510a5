//! Pictures and films of a world.

use std::num::NonZeroU32;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::calls::{Callback, call, call_with, parse};
use super::world::World;
use crate::RenderSetup;

/// The attributes of the package's `Look`.
#[derive(FromPyObject)]
struct Look {
    size: (u32, u32),
    view: Option<String>,
    palette: String,
    cells: Option<String>,
    center: Option<(i64, i64)>,
    zoom: Option<f64>,
    caption: Option<String>,
    grid_lines: bool,
}

#[pyclass(frozen, module = "ashfield._native")]
pub struct Render(RenderSetup);

#[pymethods]
impl Render {
    #[new]
    fn new(look: Look) -> PyResult<Self> {
        let (width, height) = look.size;
        let mut setup = RenderSetup::new(width, height).palette(&look.palette);
        if let Some(view) = look.view {
            setup = setup.view(parse(&view)?);
        }
        if let Some(shape) = look.cells {
            setup = setup.cells(parse(&shape)?);
        }
        if let Some((x, y)) = look.center {
            setup = setup.center(x, y);
        }
        if let Some(zoom) = look.zoom {
            setup = setup.zoom(zoom);
        }
        if let Some(caption) = look.caption {
            setup = setup.caption(&caption);
        }
        if !look.grid_lines {
            setup = setup.without_grid_lines();
        }
        Ok(Self(setup))
    }

    fn timed(&self, frames: Option<NonZeroU32>, step: u64, frames_per_second: u32) -> Self {
        let setup = self.0.clone().step(step).frames_per_second(frames_per_second);
        Self(if let Some(frames) = frames { setup.frames(frames) } else { setup })
    }

    fn prepare(&self, py: Python<'_>, world: &mut World) -> PyResult<()> {
        let world = world.get()?;
        call(py, || self.0.prepare(world))
    }

    /// Returns the red, green, blue and alpha of each pixel, in a flat array.
    fn picture<'py>(&self, py: Python<'py>, world: &mut World) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let world = world.get()?;
        Ok(call(py, || self.0.picture(world))?.pixels.into_flattened().into_pyarray(py))
    }

    fn film(&self, py: Python<'_>, world: &mut World, path: PathBuf, progress: Callback) -> PyResult<u32> {
        let world = world.get()?;
        call_with(py, progress, |progress| self.0.create(path, &world.device())?.record_with(world, progress))
    }
}

/// Encodes an array of rows of RGB pixels.
#[pyfunction]
pub fn encode_png(pixels: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let failure = |error: png::EncodingError| PyValueError::new_err(error.to_string());
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.shape()[1].try_into()?, pixels.shape()[0].try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(failure)?;
    writer.write_image_data(pixels.as_slice()?).map_err(failure)?;
    writer.finish().map_err(failure)?;
    Ok(bytes)
}

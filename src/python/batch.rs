//! Batches of boards, in contiguous arrays of bytes.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use super::calls::{Callback, call, call_with, parse_edges};
use super::device::Device;

#[pyclass(frozen, module = "ashfield._native")]
pub struct Batch(crate::Batch);

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, width: u32, height: u32, rule: &str, edges: &str, device: &Device) -> PyResult<Self> {
        let edges = parse_edges(edges)?;
        call(py, || crate::Batch::new(width, height, rule, edges, &device.0)).map(Self)
    }

    fn states(&self) -> u16 {
        self.0.states()
    }

    /// Writes the last generation, or with `every` a trajectory.
    fn step(
        &self,
        boards: PyReadonlyArrayDyn<'_, u8>,
        generations: u64,
        every: Option<u64>,
        mut output: PyReadwriteArrayDyn<'_, u8>,
        progress: Callback,
    ) -> PyResult<()> {
        let py = boards.py();
        let boards = boards.as_slice()?;
        let output = output.as_slice_mut()?;
        call_with(py, progress, |progress| match every {
            Some(every) => self.0.trajectory_with(boards, generations, every, output, progress),
            None => self.0.step_with(boards, generations, output, progress),
        })
    }

    fn lifespans<'py>(
        &self,
        boards: PyReadonlyArrayDyn<'py, u8>,
        max_generations: u64,
        progress: Callback,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let py = boards.py();
        let boards = boards.as_slice()?;
        let lifespans = call_with(py, progress, |progress| self.0.lifespans_with(boards, max_generations, progress))?;
        let numbers: Vec<i64> = lifespans.into_iter().map(|lifespan| lifespan.map_or(-1, u64::cast_signed)).collect();
        Ok(numbers.into_pyarray(py))
    }
}

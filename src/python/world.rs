//! One world, and its description.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use super::calls::{Callback, add_notice, call, call_with, parse, parse_edges};
use super::device::Device;
use super::results::{IdentityRow, ObjectRow, RectFields, fields_of, object_rows, rect_of};
use crate::{ActivitySample, Cells, Engine, Error, Settlement};

fn cells_of(array: PyReadonlyArray2<'_, u8>) -> PyResult<Cells> {
    let (Ok(height), Ok(width)) = (array.shape()[0].try_into(), array.shape()[1].try_into()) else {
        return Err(PyValueError::new_err("the array is wider or higher than a grid can be"));
    };
    let states = array.as_slice()?;
    call(array.py(), || Cells::new(width, height, states.to_vec()))
}

#[pyclass(frozen, module = "ashfield._native")]
pub struct Setup(pub crate::Setup);

#[pymethods]
impl Setup {
    #[staticmethod]
    fn soup(seed: Option<u64>, density: f64, symmetry: Option<&str>, region: Option<RectFields>) -> PyResult<Self> {
        let mut setup = match seed {
            Some(seed) => crate::Setup::soup(seed, density),
            None => crate::Setup::fresh_soup(density),
        };
        if let Some(symmetry) = symmetry {
            setup = setup.symmetry(parse(symmetry)?);
        }
        if let Some(region) = region {
            setup = setup.region(rect_of(region));
        }
        Ok(Self(setup))
    }

    #[staticmethod]
    fn catagolue_soup(address: &str) -> Self {
        Self(crate::Setup::catagolue_soup(address))
    }

    #[staticmethod]
    fn pattern(source: PathBuf) -> Self {
        Self(crate::Setup::pattern(source))
    }

    #[staticmethod]
    fn text(text: &str) -> Self {
        Self(crate::Setup::text(text))
    }

    #[staticmethod]
    fn bytes(bytes: &[u8]) -> Self {
        Self(crate::Setup::bytes(bytes))
    }

    #[staticmethod]
    fn cells(cells: PyReadonlyArray2<'_, u8>) -> PyResult<Self> {
        Ok(Self(crate::Setup::cells(cells_of(cells)?)))
    }

    fn on_grid(&self, size: Option<(u32, u32)>, edges: Option<&str>, rule: Option<&str>) -> PyResult<Self> {
        let mut setup = self.0.clone();
        if let Some((width, height)) = size {
            setup = setup.size(width, height);
        }
        if let Some(edges) = edges {
            setup = setup.edges(parse_edges(edges)?);
        }
        if let Some(rule) = rule {
            setup = setup.rule(rule);
        }
        Ok(Self(setup))
    }

    fn start(&self, py: Python<'_>, device: &Device) -> PyResult<World> {
        call(py, || self.0.start_on(&device.0)).map(World::new)
    }
}

/// The package lets one thread at a time call a world. The mutex is there only because Python's objects must be `Sync`.
#[pyclass(module = "ashfield._native")]
pub struct World {
    /// This is `None` only while the world is being dropped.
    world: Mutex<Option<crate::World>>,
    /// The process that has opened the world's GPU, if it has one. No other process can use that, not even a fork.
    gpu_process: Option<u32>,
}

impl World {
    fn new(world: crate::World) -> Self {
        let gpu_process = (world.device().engine() == Engine::Gpu).then(std::process::id);
        Self { world: Mutex::new(Some(world)), gpu_process }
    }

    fn slot(&mut self) -> &mut Option<crate::World> {
        self.world.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_stranded(&self) -> bool {
        self.gpu_process.is_some_and(|process| process != std::process::id())
    }

    pub fn get(&mut self) -> PyResult<&mut crate::World> {
        let is_usable = !self.is_stranded();
        self.slot().as_mut().filter(|_| is_usable).ok_or_else(|| {
            PyRuntimeError::new_err(
                "a world on a GPU does not survive a fork; pass it as an argument, or use \"spawn\"",
            )
        })
    }

    fn call<T: Send>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut crate::World) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let world = self.get()?;
        call(py, || work(world))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if self.is_stranded() {
            std::mem::forget(self.slot().take());
        }
    }
}

#[derive(IntoPyObject)]
struct StatisticsRow {
    seconds: f64,
    cell_updates: f64,
    cell_updates_per_second: f64,
    skipped_fraction: f64,
    hashlife_generations: u64,
}

#[derive(IntoPyObject)]
struct LogColumns<'py> {
    generation: Bound<'py, PyArray1<u64>>,
    population: Bound<'py, PyArray1<u64>>,
    active_cells: Bound<'py, PyArray1<u64>>,
    activity: Bound<'py, PyArray1<f64>>,
}

#[pymethods]
impl World {
    fn generation(&mut self) -> PyResult<u64> {
        Ok(self.get()?.generation())
    }

    fn rule(&mut self) -> PyResult<String> {
        Ok(self.get()?.rule())
    }

    fn seed(&mut self) -> PyResult<Option<u64>> {
        Ok(self.get()?.seed())
    }

    fn grid(&mut self) -> PyResult<Option<RectFields>> {
        Ok(self.get()?.grid().map(fields_of))
    }

    fn device(&mut self) -> PyResult<Device> {
        Ok(Device(self.get()?.device()))
    }

    fn statistics(&mut self) -> PyResult<StatisticsRow> {
        let statistics = self.get()?.statistics();
        Ok(StatisticsRow {
            seconds: statistics.time.as_secs_f64(),
            cell_updates: statistics.cell_updates,
            cell_updates_per_second: statistics.cell_updates_per_second,
            skipped_fraction: statistics.skipped_fraction,
            hashlife_generations: statistics.hashlife_generations,
        })
    }

    fn set_skipping(&mut self, skips: bool) -> PyResult<()> {
        self.get()?.set_skipping(skips);
        Ok(())
    }

    fn linear_growth(&mut self) -> PyResult<Option<f64>> {
        let Settlement::NotYet { linear_growth } = self.get()?.settlement() else { return Ok(None) };
        Ok(linear_growth)
    }

    fn copy(&mut self, py: Python<'_>) -> PyResult<Self> {
        self.call(py, crate::World::try_clone).map(Self::new)
    }

    fn population(&mut self, py: Python<'_>) -> PyResult<u128> {
        self.call(py, crate::World::population_u128)
    }

    fn bounding_box(&mut self, py: Python<'_>) -> PyResult<Option<RectFields>> {
        Ok(self.call(py, crate::World::bounding_box)?.map(fields_of))
    }

    fn digest(&mut self, py: Python<'_>) -> PyResult<String> {
        self.call(py, crate::World::digest)
    }

    /// Returns the rectangle's cells, row by row in a flat array.
    fn read<'py>(&mut self, py: Python<'py>, rect: RectFields) -> PyResult<Bound<'py, PyArray1<u8>>> {
        Ok(self.call(py, |world| world.read(rect_of(rect)))?.into_states().into_pyarray(py))
    }

    fn write(&mut self, py: Python<'_>, left: i64, top: i64, cells: PyReadonlyArray2<'_, u8>) -> PyResult<()> {
        let cells = cells_of(cells)?;
        self.call(py, |world| world.write(left, top, &cells))
    }

    fn save(&mut self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.call(py, |world| {
            for notice in world.save(path)? {
                add_notice(notice);
            }
            Ok(())
        })
    }

    fn encode(&mut self, py: Python<'_>, extension: &str) -> PyResult<Vec<u8>> {
        self.call(py, |world| world.to_bytes(extension))
    }

    fn step(&mut self, py: Python<'_>, generations: u64, progress: Callback) -> PyResult<()> {
        let world = self.get()?;
        call_with(py, progress, |progress| world.step_with(generations, progress))
    }

    fn log<'py>(
        &mut self,
        py: Python<'py>,
        generations: u64,
        every: u64,
        progress: Callback,
    ) -> PyResult<LogColumns<'py>> {
        let world = self.get()?;
        let samples = call_with(py, progress, |progress| world.log_with(generations, every, progress))?;
        let column = |count_of: fn(&ActivitySample) -> u128| -> PyResult<_> {
            let counts: Result<Vec<u64>, _> = samples.iter().map(|sample| count_of(sample).try_into()).collect();
            Ok(counts?.into_pyarray(py))
        };
        Ok(LogColumns {
            generation: column(|sample| sample.generation.into())?,
            population: column(|sample| sample.population)?,
            active_cells: column(|sample| sample.active_cells)?,
            activity: PyArray1::from_iter(py, samples.iter().map(|sample| sample.active_fraction)),
        })
    }

    fn settle(&mut self, py: Python<'_>, max_generations: u64, progress: Callback) -> PyResult<Option<u64>> {
        let world = self.get()?;
        call_with(py, progress, |progress| world.settle_with(max_generations, progress))
    }

    fn census(&mut self, py: Python<'_>, progress: Callback) -> PyResult<Vec<ObjectRow>> {
        let world = self.get()?;
        call_with(py, progress, |progress| world.census_with(progress)).map(object_rows)
    }

    fn catagolue_census(&mut self, py: Python<'_>, progress: Callback) -> PyResult<Vec<ObjectRow>> {
        let world = self.get()?;
        call_with(py, progress, |progress| world.catagolue_census_with(progress)).map(object_rows)
    }

    fn identify(&mut self, py: Python<'_>, max_generations: Option<u64>, progress: Callback) -> PyResult<IdentityRow> {
        let world = self.get()?;
        call_with(py, progress, |progress| world.identify_with(max_generations, progress)).map(IdentityRow::from)
    }
}

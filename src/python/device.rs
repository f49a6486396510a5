//! The hardware that work runs on.

use std::num::NonZeroUsize;

use pyo3::prelude::*;

use super::calls::{call, choose};
use crate::{DeviceOptions, Engine};

/// The fields of the package's `Hardware`, and whether the work is large enough for a GPU to be looked for.
#[derive(FromPyObject)]
pub struct Hardware(String, Option<NonZeroUsize>, Option<String>, Option<u64>, bool);

impl Hardware {
    pub fn options(self) -> PyResult<DeviceOptions> {
        let Self(engine, threads, adapter, memory, may_use_gpu) = self;
        let engines = [
            ("auto", Engine::Auto),
            ("gpu", Engine::Gpu),
            ("cpu", Engine::Cpu),
            ("hashlife", Engine::HashLife),
            ("reference", Engine::Reference),
        ];
        let mut options = DeviceOptions::new().engine(choose("engine", &engine, &engines)?);
        if !may_use_gpu {
            options = options.workload(0.0);
        }
        if let Some(threads) = threads {
            options = options.threads(threads);
        }
        if let Some(adapter) = adapter {
            options = options.adapter(&adapter);
        }
        if let Some(bytes) = memory {
            options = options.memory(bytes);
        }
        Ok(options)
    }
}

#[pyclass(frozen, module = "ashfield._native")]
pub struct Device(pub crate::Device);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, hardware: Hardware) -> PyResult<Self> {
        let options = hardware.options()?;
        call(py, || options.open()).map(Self)
    }

    fn engine(&self) -> String {
        self.0.engine().to_string()
    }

    fn name(&self) -> String {
        self.0.name()
    }
}

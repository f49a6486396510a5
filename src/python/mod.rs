//! The extension module `ashfield._native`, on which the Python package in `python/` is built. It binds only the library's
//! public API, and leaves defaults, checks of arguments and documentation to that package.

mod batch;
mod calls;
mod device;
mod pictures;
mod results;
mod soups;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::batch::Batch;
    #[pymodule_export]
    use super::device::Device;
    #[pymodule_export]
    use super::pictures::{Render, encode_png};
    #[pymodule_export]
    use super::soups::{merge_searches, merge_tiles, search, sweep, tiles};
    #[pymodule_export]
    use super::world::{Setup, World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const MIN_GPU_WORKLOAD: f64 = crate::DeviceOptions::MIN_GPU_WORKLOAD;

    #[pyfunction]
    fn available_memory() -> u64 {
        crate::available_memory()
    }

    #[pyfunction]
    fn main(py: Python<'_>, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| crate::main_with(launcher, arguments))
    }
}

//! Finds the step kernel's fastest shape for an adapter, by changing one parameter at a time.

use std::fmt;
use std::time::{Duration, Instant};

use super::measure::{self, PROOF_GENERATIONS};
use super::table::Align::{Left, Right};
use super::table::Table;
use crate::cli::{notice, progress, tuning};
use crate::engine::{Backend, Grid, Shape, Tuned};
use crate::gpu::Gpu;
use crate::life::tally::Digest;
use crate::life::{Size, abbreviated};

/// A smaller gain may be noise.
const LEAST_GAIN: f64 = 1.02;

#[derive(serde::Serialize)]
pub struct Results {
    version: &'static str,
    adapter: String,
    /// Where they are remembered.
    record: String,
    results: Vec<Row>,
}

#[derive(serde::Serialize)]
struct Row {
    engine: &'static str,
    width: u32,
    height: u32,
    shape: Shape,
    cell_updates_per_second: f64,
    default_shape: Shape,
    default_cell_updates_per_second: f64,
    shapes_tried: usize,
}

/// Times shapes on one grid.
struct Track<'a> {
    backend: &'a Backend,
    gpu: &'a Gpu,
    grid: &'a Grid,
    /// The CPU engine's.
    digest: Digest,
}

impl Track<'_> {
    /// Each shape gets a device of its own, since one that fails takes its device with it.
    fn rate(&self, shape: Shape) -> anyhow::Result<f64> {
        let mut backend =
            Backend::tuned_gpu(Gpu::open(&self.gpu.adapter)?, vec![Tuned { cells: self.grid.size.cells(), shape }]);
        backend.budget = self.backend.budget;
        let digest = measure::digest_after(&backend, self.grid, PROOF_GENERATIONS)?;
        anyhow::ensure!(
            digest == self.digest,
            "{} gave digest {digest}, and the CPU {}",
            self.gpu.adapter.label(),
            self.digest
        );
        Ok(measure::time(&backend, self.grid)?.median)
    }

    fn search(&self, time: Duration) -> anyhow::Result<Row> {
        let (started, size) = (Instant::now(), self.grid.size);
        let bar = progress::bar("tuning", Shape::VARIATIONS.len() as u64).with_prefix(size.to_string());
        let default_shape = Shape::choose(self.gpu.profile, &self.gpu.limits, size, &self.grid.rule);
        let mut default_rate = self.rate(default_shape)?;
        let (mut tried, mut best) = (vec![default_shape], (default_shape, default_rate));
        for vary in Shape::VARIATIONS {
            for shape in vary(best.0) {
                let is_in_time = tried.len() == 1 || started.elapsed() < time;
                if !is_in_time
                    || tried.contains(&shape)
                    || !shape.is_sound(&self.gpu.limits)
                    || !shape.suits_width(size.width())
                {
                    continue;
                }
                tried.push(shape);
                match self.rate(shape) {
                    Ok(rate) if rate > LEAST_GAIN * best.1 => best = (shape, rate),
                    Ok(_) => {}
                    Err(error) => bar.suspend(|| notice(format!("the shape {shape} is left out: {error}"))),
                }
            }
            bar.inc(1);
        }
        // The best of many noisy figures is too high, so the winner must win again.
        if best.0 != default_shape {
            default_rate = self.rate(default_shape)?;
            let again = self.rate(best.0)?;
            best = if again > LEAST_GAIN * default_rate { (best.0, again) } else { (default_shape, default_rate) };
        }
        Ok(Row {
            engine: "gpu",
            width: size.width(),
            height: size.height(),
            shape: best.0,
            cell_updates_per_second: best.1,
            default_shape,
            default_cell_updates_per_second: default_rate,
            shapes_tried: tried.len(),
        })
    }
}

impl Results {
    /// `backend` is a GPU's. It starts no new shape on a grid after `time`.
    pub fn measure(backend: &Backend, grids: &[Grid], time: Duration) -> anyhow::Result<Self> {
        let (gpu, witness) = (backend.device().expect("only a GPU is tuned"), Backend::cpu(None)?);
        // Finds out before the work whether the results can be kept.
        let record = tuning::remember(&gpu.adapter, &[])?.display().to_string();
        let mut results = Vec::new();
        for grid in grids {
            backend.check(grid)?;
            let row = Track { backend, gpu, grid, digest: measure::digest_after(&witness, grid, PROOF_GENERATIONS)? }
                .search(time)?;
            tuning::remember(&gpu.adapter, &[Tuned { cells: grid.size.cells(), shape: row.shape }])?;
            results.push(row);
        }
        Ok(Self { version: env!("CARGO_PKG_VERSION"), adapter: gpu.adapter.label(), record, results })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |row: &Row| {
            let (default, best) = (row.default_cell_updates_per_second, row.cell_updates_per_second);
            let (size, gain) = (Size::of(row.width, row.height).to_string(), format!("{:.2}x", best / default));
            [size, abbreviated(default), abbreviated(best), gain, row.shapes_tried.to_string(), row.shape.to_string()]
        };
        let table = Table {
            caption: format!(
                "Cell updates a second on {}, with the default kernel and the best one found.",
                self.adapter
            ),
            headings: [
                ("size", Left),
                ("default", Right),
                ("best", Right),
                ("gain", Right),
                ("tried", Right),
                ("best shape", Left),
            ],
            rows: self.results.iter().map(cells).collect(),
        };
        write!(out, "{table}\n\nThe shapes are kept in {}; remove it for the defaults.", self.record)
    }
}

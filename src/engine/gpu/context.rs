//! What the GPU engines on one device share: compiled shaders, and how fast each has proved to be.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::kernel::Program;
use super::layout::{Layout, TEXEL_CELLS};
use super::shape::Shape;
use super::source::{BandPass, Tiles};
use super::storage::Band;
use super::tuning::Tuned;
use crate::engine::Grid;
use crate::gpu::{Gpu, GpuError, Pacer, Resource};
use crate::life::{Area, BitGrid, Rule};

/// A band takes about this long, so that a window's frames get through between them.
const BAND_TIME: Duration = Duration::from_millis(8);

/// Compiled step kernels beyond this many are forgotten, the oldest first.
const KERNELS_KEPT: usize = 32;

pub type Variant = (Shape, Rule, Tiles);

pub struct GpuContext {
    pub gpu: Arc<Gpu>,
    /// The longest side of a texture. Tests lower it, to put slabs in small grids.
    pub longest_side: u32,
    /// Tests set it, to try every shape on any adapter.
    pub forced_shape: Option<Shape>,
    pub tuned: Vec<Tuned>,
    /// The kernels that have been put to the proof.
    used: Mutex<Vec<Variant>>,
    band_pipelines: [OnceLock<wgpu::ComputePipeline>; BandPass::ALL.len()],
    kernels: Mutex<Vec<(Variant, Arc<Program>)>>,
    gather: OnceLock<Result<Program, GpuError>>,
}

impl GpuContext {
    pub fn new(gpu: Arc<Gpu>, tuned: Vec<Tuned>) -> Self {
        // Past this, a dispatch would need more workgroups than an axis allows.
        let longest_side = gpu.limits.max_texture_dimension_2d.min(32_768);
        Self {
            gpu,
            longest_side,
            forced_shape: None,
            tuned,
            used: Mutex::default(),
            band_pipelines: Default::default(),
            kernels: Mutex::default(),
            gather: OnceLock::new(),
        }
    }

    pub fn widest_grid(&self) -> u32 {
        self.longest_side * TEXEL_CELLS
    }

    pub fn layout(&self, grid: &Grid) -> Layout {
        let chosen = || Shape::choose(&self.gpu.adapter, &self.gpu.limits, grid.size, &grid.rule);
        Layout::new(
            grid,
            self.forced_shape.or(Tuned::for_grid(&self.tuned, grid, &self.gpu.limits)).unwrap_or_else(chosen),
            self.longest_side,
        )
    }

    pub fn is_first_use(&self, variant: Variant) -> bool {
        let mut used = self.used.lock().expect("comparing does not panic");
        let is_first = !used.contains(&variant);
        used.extend(is_first.then_some(variant));
        is_first
    }

    /// Compiles the kernel when it is first needed.
    pub fn kernel(&self, shape: Shape, rule: &Rule, tiles: Tiles) -> Result<Arc<Program>, GpuError> {
        let (mut kernels, variant) =
            (self.kernels.lock().expect("compiling does not panic"), (shape, rule.clone(), tiles));
        if let Some((_, kernel)) = kernels.iter().find(|known| known.0 == variant) {
            return Ok(kernel.clone());
        }
        log::info!("compiling the step kernel for {rule}: {shape}");
        let kernel = Arc::new(Program::step(&self.gpu, shape, rule, tiles)?);
        if kernels.len() == KERNELS_KEPT {
            kernels.remove(0);
        }
        kernels.push((variant, kernel.clone()));
        Ok(kernel)
    }

    pub fn gather(&self) -> Result<&Program, GpuError> {
        self.gather.get_or_init(|| Program::gather(&self.gpu)).as_ref().map_err(Clone::clone)
    }

    /// A pacer for work counted in cells, with a first guess that any adapter of this kind beats.
    pub fn pacer(&self) -> Pacer {
        Pacer::new(if self.gpu.adapter.is_software() { 2e7 } else { 1e9 })
    }

    /// Encodes one invocation for each of `count`. Binding 0 is the band.
    pub fn dispatch(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pass: BandPass,
        (layout, band): (&Layout, Band<'_>),
        resources: &[(u32, Resource<'_>)],
        count: [u32; 2],
    ) -> Result<(), GpuError> {
        let label = format!("{pass:?}");
        let pipeline =
            self.band_pipelines[pass as usize].get_or_init(|| self.gpu.compute_pipeline(&label, &pass.source(), None));
        let uniform = self.gpu.uniform(&band.uniform(layout))?;
        let resources = [&[(0, Resource::Buffer(&uniform))], resources].concat();
        self.gpu.compute(encoder, pipeline, &resources, count.map(|count| count.div_ceil(8)));
        Ok(())
    }

    /// Cuts `area` into bands of at most `most_rows`, and runs what `encode` gives for each. The
    /// pacer sizes them so that no submission is long.
    pub fn for_each_band(
        &self,
        (layout, area): (&Layout, Area),
        (pacer, most_rows): (&mut Pacer, u32),
        mut encode: impl FnMut(&mut wgpu::CommandEncoder, Band<'_>) -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        let row_work = u64::from(area.width.next_multiple_of(TEXEL_CELLS));
        for (index, slab) in layout.slabs.iter().enumerate() {
            let mut rows = slab.overlap(area.rows());
            while !rows.is_empty() {
                let count = (pacer.allowance(BAND_TIME) / row_work).clamp(1, most_rows.min(rows.len() as u32).into());
                let band = Band { area: area.with_rows(rows.start..rows.start + count as u32), index, slab };
                let mut encoder = self.gpu.encoder("band");
                encode(&mut encoder, band)?;
                let submitted = Instant::now();
                self.gpu.wait(self.gpu.submit(encoder)?)?;
                // A band that was cut short is mostly latency, and must not lower the rate.
                let is_full = rows.len() as u64 > count;
                pacer.record_alone(count * row_work, submitted.elapsed(), is_full);
                rows.start = band.area.bottom();
            }
        }
        Ok(())
    }
}

/// The most rows of `area` that go to or from the host at once.
pub fn transfer_rows(layout: &Layout, area: Area) -> u32 {
    BitGrid::rows_per_band(area.width + 2 * TEXEL_CELLS, layout.planes)
}

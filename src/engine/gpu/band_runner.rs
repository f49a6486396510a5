//! Runs every compute pass except stepping. An area is cut into bands of rows, so that no submission is long.

use std::sync::Arc;
use std::time::Duration;

use super::GpuContext;
use super::layout::SlabLayout;
use super::source::BandPass;
use super::storage::Band;
use super::texel::TEXEL_CELLS;
use crate::gpu::{CommandQueue, GpuError, Pacer, Resource, Workgroups};
use crate::life::{Area, BitGrid};

/// A band takes about this long, so that a window's frames get through between them.
pub const BAND_TIME: Duration = Duration::from_millis(8);

/// The `max_rows` of a pass whose bands are limited only by time.
pub const NO_ROW_LIMIT: u32 = u32::MAX;

/// The width and the height of a workgroup in the shader of every `BandPass`, in invocations.
pub const WORKGROUP_SIDE: u32 = 8;

#[derive(Clone)]
pub struct BandRunner {
    pub context: Arc<GpuContext>,
    pub queue: CommandQueue,
    pacers: [Pacer; BandPass::ALL.len()],
}

impl BandRunner {
    pub fn new(context: Arc<GpuContext>) -> Result<Self, GpuError> {
        let queue = CommandQueue::new(&context.gpu)?;
        let pacers = std::array::from_fn(|_| context.pacer());
        Ok(Self { context, queue, pacers })
    }

    pub fn pacer(&self, pass: BandPass) -> &Pacer {
        &self.pacers[pass as usize]
    }

    /// Calls `record` for each band of `area`. No band has more than `max_rows` rows. The last bands are left
    /// unsubmitted, so that small requests share a submission.
    pub fn for_each_band(
        &self,
        layout: &SlabLayout,
        area: Area,
        pacer: &Pacer,
        max_rows: u32,
        mut record: impl FnMut(Band<'_>) -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        let row_work = u64::from(area.width.next_multiple_of(TEXEL_CELLS));
        for (slab_index, slab) in layout.slabs.iter().enumerate() {
            let mut rows = slab.overlap(area.rows());
            while !rows.is_empty() {
                self.submit_if_full()?;
                let row_limit = max_rows.min(rows.len() as u32);
                let count = (pacer.work_in(BAND_TIME) / row_work).clamp(1, row_limit.into());
                let band = Band { area: area.with_rows(rows.start..rows.start + count as u32), slab_index, slab };
                record(band)?;
                self.queue.add_work(pacer, count * row_work);
                rows.start = band.area.bottom();
            }
        }
        Ok(())
    }

    /// Submits what is recorded if the submission is full, or if it is expected to take three quarters of `BAND_TIME`
    /// or more.
    pub fn submit_if_full(&self) -> Result<(), GpuError> {
        if self.queue.is_full() || self.queue.recorded_time() >= BAND_TIME * 3 / 4 {
            self.queue.flush()?;
            // One full submission keeps the GPU busy. Queueing more would only hold more buffers.
            self.queue.throttle(Duration::ZERO)?;
        }
        Ok(())
    }

    /// Records a dispatch of `pass` with this many `invocations` across and down. The band's uniform is added to
    /// `resources` as binding 0.
    pub fn dispatch(
        &self,
        pass: BandPass,
        layout: &SlabLayout,
        band: Band<'_>,
        resources: &[(u32, Resource<'_>)],
        invocations: [u32; 2],
    ) -> Result<(), GpuError> {
        let band_uniform = (0, self.queue.uniform(&band.uniform(layout)));
        self.dispatch_unbanded(pass, &[&[band_uniform], resources].concat(), invocations)
    }

    /// Like `dispatch`, for a shader that does not use the band's uniform.
    pub fn dispatch_unbanded(
        &self,
        pass: BandPass,
        resources: &[(u32, Resource<'_>)],
        invocations: [u32; 2],
    ) -> Result<(), GpuError> {
        let pipeline = self.context.band_pipeline(pass)?;
        let bindings = self.queue.gpu.bind(&pipeline.get_bind_group_layout(0), resources);
        let workgroups = invocations.map(|count| count.div_ceil(WORKGROUP_SIDE));
        self.queue.dispatch(pipeline, &bindings, &[], Workgroups::Direct(workgroups));
        Ok(())
    }
}

/// Returns the maximum number of rows of `area` that go to or from the host at once.
pub fn max_transfer_rows(layout: &SlabLayout, area: Area) -> u32 {
    BitGrid::rows_per_band(area.width.next_multiple_of(TEXEL_CELLS), layout.planes)
}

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

    /// Calls `record` for each band of `area`. None has more than `max_rows`. The last bands are left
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
        for (index, slab) in layout.slabs.iter().enumerate() {
            let mut rows = slab.overlap(area.rows());
            while !rows.is_empty() {
                self.submit_if_full()?;
                let count = (pacer.work_in(BAND_TIME) / row_work).clamp(1, max_rows.min(rows.len() as u32).into());
                let band = Band { area: area.with_rows(rows.start..rows.start + count as u32), index, slab };
                record(band)?;
                self.queue.add_work(pacer, count * row_work);
                rows.start = band.area.bottom();
            }
        }
        Ok(())
    }

    /// Submits what is recorded, unless there is room for another band.
    pub fn submit_if_full(&self) -> Result<(), GpuError> {
        if self.queue.is_full() || self.queue.recorded_time() >= BAND_TIME * 3 / 4 {
            self.queue.flush()?;
            // One full submission keeps the GPU busy. Queueing more would only hold more buffers.
            self.queue.throttle(Duration::ZERO)?;
        }
        Ok(())
    }

    /// Records `count[0]` by `count[1]` invocations. Binding 0 is the band's uniform.
    pub fn dispatch(
        &self,
        pass: BandPass,
        layout: &SlabLayout,
        band: Band<'_>,
        resources: &[(u32, Resource<'_>)],
        count: [u32; 2],
    ) -> Result<(), GpuError> {
        self.dispatch_unbanded(pass, &[&[(0, self.queue.uniform(&band.uniform(layout)))], resources].concat(), count)
    }

    /// Like `dispatch`, for a shader that does not use the band's uniform.
    pub fn dispatch_unbanded(
        &self,
        pass: BandPass,
        resources: &[(u32, Resource<'_>)],
        count: [u32; 2],
    ) -> Result<(), GpuError> {
        let pipeline = self.context.band_pipeline(pass)?;
        let bindings = self.queue.gpu.bind(&pipeline.get_bind_group_layout(0), resources);
        self.queue.dispatch(pipeline, &bindings, &[], Workgroups::Direct(count.map(|count| count.div_ceil(8))));
        Ok(())
    }
}

/// The most rows of `area` that go to or from the host at once.
pub fn transfer_rows(layout: &SlabLayout, area: Area) -> u32 {
    BitGrid::rows_per_band(area.width.next_multiple_of(TEXEL_CELLS), layout.planes)
}

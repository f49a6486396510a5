//! `SearchDevice`: the search shader on a GPU, with its buffers. It submits work, and returns what that reported.

use std::collections::VecDeque;
use std::ops::AddAssign;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::report::{Record, ReportCodes};
use super::source::{LANES, SOUPS_PER_WORKGROUP, source};
use super::tables::Tables;
use crate::engine::{ADVANCE_BUDGET, Defaults};
use crate::gpu::{Binding, CommandQueue, Gpu, GpuError, Pacer, Pending, Resource, Timing, Workgroups, compute_units};
use crate::soups::search::plan::SoupSeries;
use crate::support::shard::Shard;

/// The size of one soup's field in the shader, which has 32 by 64 tiles of 32 bytes.
const FIELD_BYTES: u64 = 32 * 64 * 32;

/// The size of the shader's `Saved`, which is one workgroup's state. It holds the workgroup's progress; each soup's
/// ticket, step count and two sets of tiles; and 128 ships.
const SAVED_BYTES: u64 = 16 + SOUPS_PER_WORKGROUP * (8 + 64 * 8) + 128 * 16;

/// A compute unit's registers and workgroup memory hold about this many of the shader's workgroups, or fewer.
const WORKGROUPS_PER_UNIT: u64 = 16;

/// The search takes at most the memory budget divided by this number, since a world may need the rest.
const MEMORY_DIVISOR: u64 = 3;

const BINDINGS: [(u32, Binding); 8] = [
    (0, Binding::DynamicUniform),
    (1, Binding::WritableBuffer),
    (2, Binding::WritableBuffer),
    (3, Binding::ReadOnlyBuffer),
    (4, Binding::WritableBuffer),
    (5, Binding::WritableBuffer),
    (6, Binding::ReadOnlyBuffer),
    (7, Binding::WritableBuffer),
];

/// The maximum work of a workgroup in one dispatch. The unit of work is one pass of its lanes over tiles. Mesa's
/// software driver ends any invocation after 65,535 iterations of its loops, and this keeps well within that.
const MAX_WORK_PER_DISPATCH: u64 = 64;

/// The maximum number of dispatches in one submission.
const MAX_DISPATCHES: u64 = 256;

/// The minimum work of a workgroup in one dispatch. When a search is down to its last soups, the GPU's measured rate of
/// work says little. Without this minimum, each of their steps would then take a submission of its own.
const MIN_WORK_PER_DISPATCH: u64 = 16;

/// The rate that is assumed before any is measured, in units of work a second. Every adapter is faster.
const MIN_RATE: f64 = 2000.0;

/// The number of records that one submission can write, for each workgroup.
const RECORDS_PER_WORKGROUP: u64 = 128;

/// How much work is queued on the GPU at once.
#[derive(Clone, Copy)]
struct SearchPace {
    submissions: usize,
    time_each: Duration,
}

impl SearchPace {
    /// The pace when no window shares the GPU. So much work is queued that the GPU never waits for the host.
    const ALONE: Self = Self { submissions: 3, time_each: ADVANCE_BUDGET };

    /// The pace when a window shares the GPU. A frame waits behind all queued work. Together with the world's own two
    /// submissions of 4 ms, this pace leaves time to draw the frame within a 60th of a second.
    const BESIDE_A_WINDOW: Self = Self { submissions: 2, time_each: Duration::from_millis(3) };
}

/// The number of entries in the shader's ring `batches`, which limits how many batches can be waiting to start.
const BATCH_RING: u32 = 4096;

/// The size of an entry in that ring, which is a soup's number in two words.
const BATCH_ENTRY_BYTES: u64 = 8;

/// Mirrors `Dispatch` in `shaders/search/main.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Dispatch {
    tickets_handed_out: u32,
    work: u32,
    batch_size: u32,
    unused: u32,
}

/// Mirrors `Counters` in `shaders/search/main.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Counters {
    records_written: u32,
    work_done: u32,
    tiles_stepped: u32,
    stepping_passes: u32,
    records_claimed: u32,
    next_ticket: u32,
}

/// Counts that show how well a GPU is used.
#[derive(Clone, Copy, Default)]
pub struct DeviceWork {
    pub bytes_read: u64,
    pub tiles_stepped: u64,
    /// The number of tiles that the same passes would have stepped if every lane had had a tile.
    pub lanes_run: u64,
}

impl AddAssign for DeviceWork {
    fn add_assign(&mut self, other: Self) {
        self.bytes_read += other.bytes_read;
        self.tiles_stepped += other.tiles_stepped;
        self.lanes_run += other.lanes_run;
    }
}

/// What the host has learnt from one submission.
pub struct SubmissionResult {
    /// The work that all workgroups did together, in the same unit as a dispatch's budget.
    pub work_done: u64,
    /// The records of whole reports, which an earlier submission wrote.
    pub records: Vec<Record>,
    pub counts: DeviceWork,
}

/// A buffer for one submission's reports, and the bind group that makes the shader write there.
struct RecordBuffer {
    buffer: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

struct QueuedSubmission {
    counters: Pending<(Vec<Counters>, Timing)>,
    /// The records that an earlier submission wrote, and that are read back with this one.
    earlier_records: Pending<Vec<Record>>,
    /// The buffer to which this submission writes its own records.
    written_to: RecordBuffer,
}

/// Runs the search shader on one GPU.
///
/// A submission's reports are read back once their number is known, together with the next submission. So the GPU never
/// waits, and nothing is read that was not written.
pub struct SearchDevice {
    pub queue: CommandQueue,
    pub codes: ReportCodes,
    pub workgroups: u32,
    /// The number of soups in a full batch, which is a power of two.
    pub batch_size: u32,
    /// The number of soups that have been handed out. Each soup's *ticket* is its position in that order, so a batch's
    /// first ticket is a multiple of `batch_size`.
    tickets_handed_out: u64,
    pipeline: wgpu::ComputePipeline,
    pace: SearchPace,
    counters: wgpu::Buffer,
    batches: wgpu::Buffer,
    queued: VecDeque<QueuedSubmission>,
    /// The record buffers that no queued submission writes to.
    idle_records: VecDeque<RecordBuffer>,
    /// The number of records in the last of `idle_records` that have still to be read back.
    unread: usize,
    pacer: Pacer,
}

impl SearchDevice {
    /// Compiles the shader and allocates its buffers. `memory` is the budget for grids on this GPU, in bytes.
    pub fn new(gpu: &Arc<Gpu>, series: &SoupSeries, shard: Shard, memory: u64) -> Result<Self, GpuError> {
        if gpu.profile.uses_fxc {
            return Err(GpuError::NeedsDxc("search"));
        }
        let pipeline = gpu.generated_pipeline("search", &source(series, gpu.device.features()), &BINDINGS)?;
        let workgroups = workgroups_for(gpu, memory);
        let pace = if gpu.has_window() { SearchPace::BESIDE_A_WINDOW } else { SearchPace::ALONE };
        let tables = Tables::new(series, shard.count() as u32);
        let queue = CommandQueue::new(gpu)?;

        let storage = |label, bytes| gpu.buffer(label, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let cells = storage("search cells", workgroups * SOUPS_PER_WORKGROUP * FIELD_BYTES)?;
        let spare = storage("search spare", workgroups * FIELD_BYTES)?;
        let tables_buffer = gpu.upload("search tables", &tables.bytes, Usage::STORAGE)?;
        let saved = storage("search state", workgroups * SAVED_BYTES)?;
        let counters = storage("search counters", size_of::<Counters>() as u64)?;
        let batches = storage("batches", BATCH_ENTRY_BYTES * u64::from(BATCH_RING))?;
        let mut idle_records = VecDeque::new();
        // There is one record buffer for each queued submission, and one more that waits to be read back.
        for _ in 0..=pace.submissions {
            let buffer = storage("reports", workgroups * RECORDS_PER_WORKGROUP * size_of::<Record>() as u64)?;
            let buffers = [&cells, &spare, &tables_buffer, &saved, &counters, &batches, &buffer];
            let mut resources = vec![(0, queue.dynamic_uniform::<Dispatch>())];
            resources.extend((1..).zip(buffers.map(Resource::Buffer)));
            let bindings = gpu.bind(&pipeline.get_bind_group_layout(0), &resources);
            idle_records.push_back(RecordBuffer { buffer, bindings });
        }
        gpu.check()?;
        Ok(Self {
            queue,
            codes: tables.codes,
            workgroups: workgroups as u32,
            batch_size: Defaults::of_gpu(gpu.profile.class).soups_per_batch,
            tickets_handed_out: 0,
            pipeline,
            pace,
            counters,
            batches,
            queued: VecDeque::new(),
            idle_records,
            unread: 0,
            pacer: Pacer::new(MIN_RATE),
        })
    }

    /// Returns how many soups should be handed out and not yet reported on, if each submission reports on `reports`
    /// soups. The number allows for that rate to double.
    pub fn soups_wanted(&self, reports: u64) -> u64 {
        // Each field needs a soup to run and a soup to go on with.
        const SOUPS_PER_FIELD: u64 = 2;
        // The number of soups to keep in reserve for each report that the queued submissions are expected to write.
        const SOUPS_PER_REPORT: u64 = 4;
        let fields = SOUPS_PER_WORKGROUP * u64::from(self.workgroups);
        let wanted = SOUPS_PER_FIELD * fields + SOUPS_PER_REPORT * self.pace.submissions as u64 * reports;
        wanted.min(u64::from(BATCH_RING / 2 * self.batch_size))
    }

    /// Hands out a batch of `count` of the shard's soups, starting with soup number `first_soup`, and returns that
    /// soup's ticket. No batch may follow one that is not full.
    pub fn hand_out(&mut self, first_soup: u64, count: u64) -> u32 {
        const BILLION: u64 = 1_000_000_000;
        let ticket = self.tickets_handed_out;
        let batch_size = u64::from(self.batch_size);
        assert!(ticket.is_multiple_of(batch_size) && count <= batch_size);
        // The shader takes a soup's number in two parts: its last nine digits, and the digits before them.
        let number = [(first_soup % BILLION) as u32, (first_soup / BILLION) as u32];
        let offset = BATCH_ENTRY_BYTES * (ticket / batch_size % u64::from(BATCH_RING));
        self.queue.gpu.queue.write_buffer(&self.batches, offset, bytemuck::bytes_of(&number));
        self.tickets_handed_out += count;
        ticket as u32
    }

    /// Fills the queue, and waits for the oldest submission in it.
    pub fn advance(&mut self) -> Result<SubmissionResult, GpuError> {
        while self.queued.len() < self.pace.submissions {
            let submission = self.submit()?;
            self.queued.push_back(submission);
        }
        let QueuedSubmission { counters, earlier_records, written_to } =
            self.queued.pop_front().expect("it was just filled");
        let (counters, timing) = counters.wait()?;
        let counters = counters[0];
        let records = earlier_records.wait()?;
        let work_done = counters.work_done.into();
        self.pacer.record(work_done, 1.0, timing);
        self.unread = (counters.records_written as usize).min(written_to.buffer.size() as usize / size_of::<Record>());
        self.idle_records.push_back(written_to);
        let counts = DeviceWork {
            bytes_read: (size_of_val(&counters) + size_of_val(&records[..])) as u64,
            tiles_stepped: counters.tiles_stepped.into(),
            lanes_run: LANES * u64::from(counters.stepping_passes),
        };
        Ok(SubmissionResult { work_done, records, counts })
    }

    /// Submits as much work as would take the usual time if every workgroup were busy.
    fn submit(&mut self) -> Result<QueuedSubmission, GpuError> {
        let work_per_workgroup =
            (self.pacer.work_in(self.pace.time_each) / u64::from(self.workgroups)).max(MIN_WORK_PER_DISPATCH);
        let work = work_per_workgroup.min(MAX_WORK_PER_DISPATCH);
        let dispatches = (work_per_workgroup / work).min(MAX_DISPATCHES);
        let tickets_handed_out = self.tickets_handed_out as u32;
        let dispatch = Dispatch { tickets_handed_out, work: work as u32, batch_size: self.batch_size, unused: 0 };

        let earlier_records = match self.idle_records.back() {
            Some(records) if self.unread > 0 => {
                self.queue.download(&records.buffer, std::mem::take(&mut self.unread))?
            }
            _ => Pending::ready(Vec::new()),
        };
        let written_to = self.idle_records.pop_front().expect("there is one more than are queued");
        let cleared_bytes = std::mem::offset_of!(Counters, next_ticket) as u64;
        self.queue.encode(|encoder| encoder.clear_buffer(&self.counters, 0, Some(cleared_bytes)));
        let offsets = [self.queue.uniform_offset(&dispatch)];
        for _ in 0..dispatches {
            self.queue.dispatch(
                &self.pipeline,
                &written_to.bindings,
                &offsets,
                Workgroups::Direct([self.workgroups, 1]),
            );
        }
        self.queue.add_time(self.pacer.time_for(dispatches * work * u64::from(self.workgroups)));
        let counters = self.queue.download(&self.counters, 1)?.zip(self.queue.submit_stepping()?);
        Ok(QueuedSubmission { counters, earlier_records, written_to })
    }
}

/// Returns the number of workgroups that occupies the whole GPU, or fewer if their fields would not fit in memory.
fn workgroups_for(gpu: &Gpu, memory: u64) -> u64 {
    let wanted = WORKGROUPS_PER_UNIT * u64::from(compute_units(gpu));
    let max_buffer_bytes = gpu.limits.max_storage_buffer_binding_size.min(gpu.limits.max_buffer_size);
    let fitting_buffer = max_buffer_bytes / (SOUPS_PER_WORKGROUP * FIELD_BYTES);
    // Each workgroup has one more field, of working memory.
    let fitting_memory = memory / MEMORY_DIVISOR / ((SOUPS_PER_WORKGROUP + 1) * FIELD_BYTES);
    let workgroups = wanted.min(fitting_buffer).min(fitting_memory).max(1);
    log::info!("the search runs {workgroups} workgroups of {SOUPS_PER_WORKGROUP} soups");
    workgroups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{CatagolueSymmetry, Rule};
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn the_buffers_are_laid_out_as_in_the_shader() {
        let series = SoupSeries::new("k_".into(), CatagolueSymmetry::C1, Rule::life()).unwrap();
        let source = source(&series, wgpu::Features::empty());
        assert_wgsl_layout!(&source, "Dispatch", Dispatch { tickets_handed_out, work, batch_size, unused });
        assert_wgsl_layout!(
            &source,
            "Counters",
            Counters { records_written, work_done, tiles_stepped, stepping_passes, records_claimed, next_ticket }
        );
        assert_eq!(wgsl_binding_size(&source, "saved") as u64, SAVED_BYTES);
        assert_eq!(wgsl_binding_size(&source, "records"), size_of::<Record>());
    }
}

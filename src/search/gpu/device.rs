//! `SearchDevice`: the search shader on a GPU, with its buffers. It submits work, and returns what that reported.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::report::Record;
use super::source::source;
use super::tables::Tables;
use crate::engine::{ADVANCE_BUDGET, Defaults};
use crate::gpu::{CommandQueue, Gpu, GpuError, Pacer, Pending, Resource, Workgroups};
use crate::search::plan::SoupSeries;
use crate::shard::Shard;

/// The sizes of one workgroup's field and of its `Saved` state, in the shader.
const FIELD_BYTES: u64 = 32 * 64 * 32;
const SAVED_BYTES: u64 = 16 + 64 * (4 + 4 + 16);

/// The most work of a workgroup in one dispatch. Mesa's software driver ends any invocation after 65,535 iterations
/// of its loops, and this keeps well within that.
const MOST_WORK_PER_DISPATCH: u64 = 64;
const MOST_DISPATCHES: u64 = 256;

/// In units of work a second. Every adapter is faster.
const LEAST_RATE: f64 = 2000.0;

/// The records that one submission can write. The least holds the longest report.
const MOST_RECORDS: u32 = 1 << 20;
const LEAST_RECORDS: u32 = 66;

/// The batches that can be waiting to start.
const BATCH_RING: u32 = 4096;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Dispatch {
    tickets_handed_out: u32,
    work: u32,
    capacity: u32,
    batch_size: u32,
}

/// What one submission has done.
pub struct Progress {
    /// It holds whole reports, and then blanks.
    pub records: Vec<Record>,
    /// The records that it wanted to write, which may be more than there was room for.
    pub records_wanted: u32,
    pub work_done: u64,
}

pub struct SearchDevice {
    pub queue: CommandQueue,
    pub common_codes: Arc<[String]>,
    pub workgroups: u32,
    /// A power of two.
    pub batch_size: u32,
    /// Each batch has `batch_size` tickets, so they start at a multiple of that.
    tickets_handed_out: u64,
    pipeline: wgpu::ComputePipeline,
    /// For bindings 1 to 5.
    fixed_buffers: [wgpu::Buffer; 5],
    batches: wgpu::Buffer,
    reports: wgpu::Buffer,
    pacer: Pacer,
}

impl SearchDevice {
    /// It takes at most about `memory` bytes.
    pub fn new(gpu: &Arc<Gpu>, series: &SoupSeries, shard: Shard, memory: u64) -> Result<Self, GpuError> {
        let Defaults { soups_at_once, soups_per_batch, .. } = Defaults::of_gpu(gpu.profile.class);
        let largest_buffer = gpu.limits.max_storage_buffer_binding_size.min(gpu.limits.max_buffer_size);
        let workgroups = ((memory / 3).min(largest_buffer) / FIELD_BYTES).clamp(1, soups_at_once.into());
        let tables = Tables::new(series, shard.count() as u32);
        let storage = |label, bytes| gpu.buffer(label, bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let device = Self {
            queue: CommandQueue::new(gpu)?,
            common_codes: tables.common_codes.into(),
            workgroups: workgroups as u32,
            batch_size: soups_per_batch,
            tickets_handed_out: 0,
            pipeline: gpu.compute_pipeline("search", &source(series), None),
            fixed_buffers: [
                storage("search cells", workgroups * FIELD_BYTES)?,
                storage("search spare", workgroups * FIELD_BYTES)?,
                gpu.upload("search tables", &tables.bytes, Usage::STORAGE)?,
                storage("search state", workgroups * SAVED_BYTES)?,
                storage("next ticket", 4)?,
            ],
            batches: storage("batches", 8 * u64::from(BATCH_RING))?,
            reports: storage("reports", record_bytes(Self::most_records(workgroups as u32)))?,
            pacer: Pacer::new(LEAST_RATE),
        };
        gpu.check().map(|()| device)
    }

    fn most_records(workgroups: u32) -> u32 {
        (512 * workgroups).min(MOST_RECORDS)
    }

    /// How many soups may be handed out and not yet reported.
    pub fn most_outstanding(&self) -> u64 {
        u64::from(BATCH_RING / 2 * self.batch_size)
    }

    /// Hands out `count` of the shard's soups, from the one of this number on, and returns its ticket. No batch can
    /// follow one that is not full.
    pub fn hand_out(&mut self, first_soup: u64, count: u64) -> u32 {
        const BILLION: u64 = 1_000_000_000;
        let (ticket, batch_size) = (self.tickets_handed_out, u64::from(self.batch_size));
        assert!(ticket.is_multiple_of(batch_size) && count <= batch_size);
        let number = [(first_soup % BILLION) as u32, (first_soup / BILLION) as u32];
        let offset = 8 * (ticket / batch_size % u64::from(BATCH_RING));
        self.queue.gpu.queue.write_buffer(&self.batches, offset, bytemuck::bytes_of(&number));
        self.tickets_handed_out += count;
        ticket as u32
    }

    /// Submits as much work as would take the usual time if every workgroup were busy. About `records` are read back.
    pub fn submit(&self, records: u32) -> Result<Pending<Progress>, GpuError> {
        let each = (self.pacer.work_in(ADVANCE_BUDGET) / u64::from(self.workgroups)).max(1);
        let work = each.min(MOST_WORK_PER_DISPATCH);
        let dispatches = (each / work).min(MOST_DISPATCHES);
        let capacity = records.clamp(LEAST_RECORDS, Self::most_records(self.workgroups));
        let tickets_handed_out = self.tickets_handed_out as u32;
        let dispatch = Dispatch { tickets_handed_out, work: work as u32, capacity, batch_size: self.batch_size };

        let buffers = self.fixed_buffers.iter().chain([&self.batches, &self.reports]).map(Resource::Buffer);
        let resources: Vec<_> = (0..).zip([self.queue.uniform(&dispatch)].into_iter().chain(buffers)).collect();
        let bindings = self.queue.gpu.bind(&self.pipeline.get_bind_group_layout(0), &resources);
        self.queue.encode(|encoder| encoder.clear_buffer(&self.reports, 0, Some(record_bytes(capacity))));
        for _ in 0..dispatches {
            self.queue.dispatch(&self.pipeline, &bindings, &[], Workgroups::Direct([self.workgroups, 1]));
        }
        self.queue.add_time(self.pacer.time_for(dispatches * work * u64::from(self.workgroups)));
        let records = self.queue.download::<Record>(&self.reports, 1 + capacity as usize)?;
        let pacer = self.pacer.clone();
        Ok(records.zip(self.queue.submit_main_work()?).map(move |(mut records, timing)| {
            let [records_wanted, work_done, ..] = records.remove(0);
            pacer.record(work_done.into(), 1.0, timing);
            Progress { records, records_wanted, work_done: work_done.into() }
        }))
    }
}

/// With the header, which is as long as a record.
fn record_bytes(records: u32) -> u64 {
    (1 + u64::from(records)) * size_of::<Record>() as u64
}

//! `SearchDevice`: the search shader on a GPU, with its buffers. It submits work, and returns what that reported.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

use super::report::Record;
use super::source::source;
use super::tables::Tables;
use crate::engine::{ADVANCE_BUDGET, Defaults};
use crate::gpu::{CommandQueue, Gpu, GpuError, Pacer, Pending, Resource, Timing, Workgroups};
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

/// For each workgroup, the records that one submission can write.
const RECORDS_PER_WORKGROUP: u64 = 128;

/// The submissions that are queued at once, so that the GPU never waits for the host.
const QUEUED: usize = 3;

/// The batches that can be waiting to start.
const BATCH_RING: u32 = 4096;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Dispatch {
    tickets_handed_out: u32,
    work: u32,
    batch_size: u32,
    unused: u32,
}

/// What the host has learnt from one submission.
pub struct Progress {
    pub work_done: u64,
    /// Whole reports, which an earlier submission wrote.
    pub records: Vec<Record>,
    pub bytes_read: u64,
}

struct Submission {
    /// The records that it wrote, and the work that it did.
    totals: Pending<(Vec<u32>, Timing)>,
    earlier_records: Pending<Vec<Record>>,
    written_to: wgpu::Buffer,
}

/// A submission's reports are read back once their number is known, with the next one that is submitted. So the
/// GPU never waits, and nothing is read that was not written.
pub struct SearchDevice {
    pub queue: CommandQueue,
    pub common_codes: Arc<[String]>,
    pub workgroups: u32,
    /// A power of two.
    pub batch_size: u32,
    /// Each batch has `batch_size` tickets, so they start at a multiple of that.
    tickets_handed_out: u64,
    pipeline: wgpu::ComputePipeline,
    /// For bindings 1 to 4.
    fixed_buffers: [wgpu::Buffer; 4],
    totals: wgpu::Buffer,
    batches: wgpu::Buffer,
    queued: VecDeque<Submission>,
    /// The buffers of records that no queued submission writes. The last has `unread` that are still to be read.
    idle_records: VecDeque<wgpu::Buffer>,
    unread: usize,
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
        let record_bytes = workgroups * RECORDS_PER_WORKGROUP * size_of::<Record>() as u64;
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
            ],
            totals: storage("search totals", 16)?,
            batches: storage("batches", 8 * u64::from(BATCH_RING))?,
            queued: VecDeque::new(),
            idle_records: (0..=QUEUED).map(|_| storage("reports", record_bytes)).collect::<Result<_, _>>()?,
            unread: 0,
            pacer: Pacer::new(LEAST_RATE),
        };
        gpu.check().map(|()| device)
    }

    /// How many soups to keep handed out and not yet reported, if each submission reports on so many. That leaves room
    /// for the rate to double.
    pub fn soups_wanted(&self, reports: u64) -> u64 {
        (2 * u64::from(self.workgroups) + 4 * QUEUED as u64 * reports).min(u64::from(BATCH_RING / 2 * self.batch_size))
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

    /// Fills the queue, and waits for the oldest submission in it.
    pub fn advance(&mut self) -> Result<Progress, GpuError> {
        while self.queued.len() < QUEUED {
            let submission = self.submit()?;
            self.queued.push_back(submission);
        }
        let Submission { totals, earlier_records, written_to } = self.queued.pop_front().expect("it was just filled");
        let ((totals, timing), records) = (totals.wait()?, earlier_records.wait()?);
        let work_done = totals[1].into();
        self.pacer.record(work_done, 1.0, timing);
        self.unread = (totals[0] as usize).min(written_to.size() as usize / size_of::<Record>());
        self.idle_records.push_back(written_to);
        Ok(Progress { work_done, bytes_read: (size_of_val(&totals[..]) + size_of_val(&records[..])) as u64, records })
    }

    /// Submits as much work as would take the usual time if every workgroup were busy.
    fn submit(&mut self) -> Result<Submission, GpuError> {
        let each = (self.pacer.work_in(ADVANCE_BUDGET) / u64::from(self.workgroups)).max(1);
        let work = each.min(MOST_WORK_PER_DISPATCH);
        let dispatches = (each / work).min(MOST_DISPATCHES);
        let tickets_handed_out = self.tickets_handed_out as u32;
        let dispatch = Dispatch { tickets_handed_out, work: work as u32, batch_size: self.batch_size, unused: 0 };

        let earlier_records = match self.idle_records.back().filter(|_| self.unread > 0) {
            Some(records) => self.queue.download(records, std::mem::take(&mut self.unread))?,
            None => Pending::ready(Vec::new()),
        };
        let written_to = self.idle_records.pop_front().expect("there is one more than are queued");
        let buffers = self.fixed_buffers.iter().chain([&self.totals, &self.batches, &written_to]).map(Resource::Buffer);
        let resources: Vec<_> = (0..).zip([self.queue.uniform(&dispatch)].into_iter().chain(buffers)).collect();
        let bindings = self.queue.gpu.bind(&self.pipeline.get_bind_group_layout(0), &resources);
        self.queue.encode(|encoder| encoder.clear_buffer(&self.totals, 0, Some(12)));
        for _ in 0..dispatches {
            self.queue.dispatch(&self.pipeline, &bindings, &[], Workgroups::Direct([self.workgroups, 1]));
        }
        self.queue.add_time(self.pacer.time_for(dispatches * work * u64::from(self.workgroups)));
        let totals = self.queue.download(&self.totals, 2)?.zip(self.queue.submit_stepping()?);
        Ok(Submission { totals, earlier_records, written_to })
    }
}

//! The commands, uniforms and readbacks of a submission that has not been submitted yet.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::device::Submitted;
use super::pass_counter::PassCounter;
use super::staging::Staging;
use super::{Gpu, GpuError, Pacer};

/// A submission is full once it has this many uniforms. More would make it slow to record, and take memory for little
/// gain.
pub const MAX_UNIFORMS: usize = 512;

/// A submission is full once it moves this many bytes to or from the host.
const MAX_TRANSFER_BYTES: u64 = 2 << 20;

/// Small results share a staging buffer of this size.
const MIN_STAGING_BYTES: u64 = 256 << 10;

/// The distance between uniforms in their buffer, in bytes. It is WebGPU's coarsest alignment for a uniform's offset.
const UNIFORM_SPACING: usize = 256;

/// The slots beyond `MAX_UNIFORMS`, for work that starts recording when the submission is nearly full.
const SPARE_UNIFORMS: usize = 8;

/// The size of the buffer that each submission writes its uniforms to the start of.
pub(super) const UNIFORM_BYTES: u64 = ((MAX_UNIFORMS + SPARE_UNIFORMS) * UNIFORM_SPACING) as u64;

/// The bytes that hold the `PassCounter`'s value, a `u32`, in the buffer that `add_pass_stats` returns.
pub(super) const PASS_COUNT_PLACE: Range<u64> = 0..4;

/// The bytes that hold the start and end timestamps, two `u64`s, in the buffer that `add_pass_stats` returns.
pub(super) const TIMESTAMPS_PLACE: Range<u64> = 8..24;

/// The number of workgroups in a dispatch.
#[derive(Clone, Copy)]
pub enum Workgroups<'a> {
    /// The numbers of workgroups across and down.
    Direct([u32; 2]),
    /// The GPU reads the numbers from `buffer`, at `offset`.
    Indirect { buffer: &'a wgpu::Buffer, offset: u64 },
}

/// Some of a submission's work, in the unit of the pacer that sized it.
pub(super) struct PacedWork {
    pub(super) pacer: Pacer,
    pub(super) amount: u64,
    pub(super) expected: Duration,
}

/// A copy of the first `bytes` of `source` to `staging`, at `offset`. Such copies to the host are made last, so that
/// they do not break up the compute pass.
struct Download {
    source: wgpu::Buffer,
    staging: Arc<Staging>,
    offset: u64,
    bytes: u64,
}

pub(super) struct Recording {
    /// The compute pass that is open, if any. This field comes first, since the pass must be dropped before its
    /// encoder.
    compute: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    uniforms: Vec<u8>,
    downloads: Vec<Download>,
    /// The buffers that go back to the pool once the recording is submitted.
    scratch_buffers: Vec<wgpu::Buffer>,
    transfer_bytes: u64,
    /// Receives the times at which the first compute pass starts and the last one ends.
    timestamps: Option<wgpu::QuerySet>,
    counter: PassCounter,
    /// The number of compute passes begun.
    pub(super) passes: u32,
    pub(super) work: Vec<PacedWork>,
    /// How long all the recorded work is expected to take.
    pub(super) expected: Duration,
}

impl Recording {
    pub(super) fn new(gpu: &Gpu, counter: PassCounter, timestamps: Option<wgpu::QuerySet>) -> Self {
        Self {
            compute: None,
            encoder: gpu.encoder("compute"),
            uniforms: Vec::new(),
            downloads: Vec::new(),
            scratch_buffers: Vec::new(),
            transfer_bytes: 0,
            timestamps,
            counter,
            passes: 0,
            work: Vec::new(),
            expected: Duration::ZERO,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.uniforms.len() >= MAX_UNIFORMS * UNIFORM_SPACING || self.transfer_bytes >= MAX_TRANSFER_BYTES
    }

    /// Adds a uniform, and returns its offset in the buffer of uniforms.
    pub(super) fn add_uniform(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.uniforms.len();
        self.uniforms.extend(bytes);
        self.uniforms.resize(offset + UNIFORM_SPACING, 0);
        offset as u32
    }

    pub(super) fn add_work(&mut self, pacer: &Pacer, amount: u64) {
        let expected = pacer.time_for(amount);
        self.expected += expected;
        match self.work.iter_mut().find(|work| work.pacer.is_same_as(pacer)) {
            Some(work) => {
                work.amount += amount;
                work.expected += expected;
            }
            None => self.work.push(PacedWork { pacer: pacer.clone(), amount, expected }),
        }
    }

    /// Ends any open compute pass, and returns the encoder for other commands.
    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_compute_pass();
        &mut self.encoder
    }

    fn end_compute_pass(&mut self) {
        if let Some(pass) = self.compute.take() {
            self.counter.end_pass(pass);
        }
    }

    /// Records a dispatch in the open compute pass, and begins a pass if none is open.
    pub(super) fn dispatch(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        bindings: &wgpu::BindGroup,
        offsets: &[u32],
        workgroups: Workgroups<'_>,
    ) {
        let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: (self.passes == 0).then_some(0),
            end_of_pass_write_index: Some(1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        if self.compute.is_none() {
            self.passes += 1;
        }
        let pass = self.compute.get_or_insert_with(|| self.encoder.begin_compute_pass(&descriptor).forget_lifetime());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, offsets);
        match workgroups {
            Workgroups::Direct([across, down]) => pass.dispatch_workgroups(across, down, 1),
            Workgroups::Indirect { buffer, offset } => pass.dispatch_workgroups_indirect(buffer, offset),
        }
    }

    /// Returns a pooled buffer for this submission alone. It may be longer than `bytes`, and has arbitrary contents.
    pub(super) fn scratch(
        &mut self,
        gpu: &Gpu,
        bytes: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        let buffer = gpu.pooled_buffer("scratch", bytes, usage)?;
        self.scratch_buffers.push(buffer.clone());
        self.transfer_bytes += bytes;
        Ok(buffer)
    }

    /// Reads back the first `bytes` of `source` at the submission's end. Returns their staging buffer and offset.
    pub(super) fn download(
        &mut self,
        gpu: &Gpu,
        source: &wgpu::Buffer,
        bytes: u64,
    ) -> Result<(Arc<Staging>, u64), GpuError> {
        let (staging, offset) = match self.place_after_last_download(bytes) {
            Some(place) => place,
            None => (Arc::new(gpu.staging("readback", bytes.max(MIN_STAGING_BYTES))?), 0),
        };
        self.downloads.push(Download { source: source.clone(), staging: staging.clone(), offset, bytes });
        Ok((staging, offset))
    }

    /// Returns the last download's staging buffer and its next free offset, or `None` if `bytes` do not fit there.
    fn place_after_last_download(&self, bytes: u64) -> Option<(Arc<Staging>, u64)> {
        let last = self.downloads.last()?;
        let offset = (last.offset + last.bytes).next_multiple_of(wgpu::MAP_ALIGNMENT);
        if offset + bytes > last.staging.buffer.size() {
            return None;
        }
        Some((last.staging.clone(), offset))
    }

    /// Reads back the pass counter and any timestamps. Nothing may be recorded after this.
    pub(super) fn add_pass_stats(&mut self, gpu: &Gpu) -> Result<Arc<Staging>, GpuError> {
        let staging = Arc::new(gpu.staging("pass stats", TIMESTAMPS_PLACE.end)?);
        let download_to = |source, place: Range<u64>| Download {
            source,
            staging: staging.clone(),
            offset: place.start,
            bytes: place.end - place.start,
        };
        self.downloads.push(download_to(self.counter.buffer.clone(), PASS_COUNT_PLACE));
        if let Some(query_set) = self.timestamps.clone() {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = self.scratch(gpu, TIMESTAMPS_PLACE.end - TIMESTAMPS_PLACE.start, usage)?;
            self.encoder().resolve_query_set(&query_set, 0..2, &resolved, 0);
            self.downloads.push(download_to(resolved, TIMESTAMPS_PLACE));
        }
        Ok(staging)
    }

    pub(super) fn submit(mut self, gpu: &Gpu, uniforms: &wgpu::Buffer) -> Result<Submitted, GpuError> {
        self.end_compute_pass();
        for Download { source, staging, offset, bytes } in &self.downloads {
            self.encoder.copy_buffer_to_buffer(source, 0, &staging.buffer, *offset, *bytes);
            // Downloads may share a staging buffer, which must be mapped only once. Its first download has offset 0.
            if *offset == 0 {
                staging.map_on_submit(&self.encoder);
            }
        }
        if !self.uniforms.is_empty() {
            gpu.queue.write_buffer(uniforms, 0, &self.uniforms);
        }
        let submitted = gpu.submit(self.encoder)?;
        for buffer in self.scratch_buffers {
            gpu.pool.put_back(buffer);
        }
        Ok(submitted)
    }
}

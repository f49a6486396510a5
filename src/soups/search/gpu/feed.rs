//! Keeps a GPU supplied with batches of soups, and gathers each batch's reports.

use std::collections::VecDeque;
use std::ops::Range;

use super::device::{DeviceWork, SearchDevice};
use super::report::{Record, SoupReport};
use crate::gpu::GpuError;
use crate::support::shard::Shard;
use crate::world::progress::StopSignal;

/// No soup takes as much work as this. A GPU that does, for each workgroup, without a report has gone wrong.
const MAX_WORK_WITHOUT_REPORT: u64 = 1 << 17;

/// The reports on a batch's soups, in any order.
pub struct DeviceBatch {
    /// Among the shard's soups.
    pub positions: Range<u64>,
    /// What the GPU has done since the batch before this one was finished.
    pub work: DeviceWork,
    first_ticket: u32,
    records: Vec<Record>,
    missing: u64,
}

impl DeviceBatch {
    /// Each with its soup's position.
    pub fn reports(&self) -> impl Iterator<Item = (u64, SoupReport<'_>)> {
        let position = |report: SoupReport<'_>| self.positions.start + u64::from(report.ticket() - self.first_ticket);
        SoupReport::all_in(&self.records).map(move |report| (position(report), report))
    }
}

/// Runs the batches that `take` gives when it is asked for so many soups, until it has no more. `on_batch` gets
/// each when all its soups are done. It returns early, and leaves the device unusable, if `stop` is set.
pub fn feed(
    device: &mut SearchDevice,
    shard: Shard,
    mut take: impl FnMut(u64) -> Option<Range<u64>>,
    mut on_batch: impl FnMut(DeviceBatch),
    stop: &StopSignal,
) -> Result<(), GpuError> {
    // In the order of their tickets, from `oldest_ticket` on. One that is finished leaves a gap.
    let mut batches: VecDeque<Option<DeviceBatch>> = VecDeque::new();
    let mut oldest_ticket = 0;
    let mut outstanding = 0;
    let mut recent_reports = 0;
    let mut silent_work = 0;
    let mut work = DeviceWork::default();
    while !stop.is_stopped() {
        while outstanding < device.soups_wanted(recent_reports)
            && let Some(positions) = take(device.batch_size.into())
        {
            let missing = positions.end - positions.start;
            let first_ticket = device.hand_out(shard.soup_at(positions.start), missing);
            oldest_ticket = if batches.is_empty() { first_ticket } else { oldest_ticket };
            batches.push_back(Some(DeviceBatch {
                positions,
                work: DeviceWork::default(),
                first_ticket,
                records: Vec::new(),
                missing,
            }));
            outstanding += missing;
        }
        if outstanding == 0 {
            break;
        }
        let progress = device.advance()?;
        recent_reports = (progress.records.len() as u64).max(recent_reports * 7 / 8);
        work += progress.counts;
        silent_work += progress.work_done.max(1);
        for report in SoupReport::all_in(&progress.records) {
            let offset = report.ticket().wrapping_sub(oldest_ticket);
            let place = batches.get_mut((offset / device.batch_size) as usize).ok_or_else(|| wrong(device))?;
            let batch = place.as_mut().ok_or_else(|| wrong(device))?;
            batch.records.extend(report.records());
            batch.missing -= 1;
            outstanding -= 1;
            silent_work = 0;
            if let Some(batch) = place.take_if(|batch| batch.missing == 0) {
                on_batch(DeviceBatch { work: std::mem::take(&mut work), ..batch });
            }
        }
        while batches.pop_front_if(|batch| batch.is_none()).is_some() {
            oldest_ticket = oldest_ticket.wrapping_add(device.batch_size);
        }
        if silent_work > MAX_WORK_WITHOUT_REPORT * u64::from(device.workgroups) {
            return Err(wrong(device));
        }
    }
    device.queue.wait_idle()
}

pub(super) fn wrong(device: &SearchDevice) -> GpuError {
    GpuError::WrongCells(device.queue.gpu.adapter.label())
}

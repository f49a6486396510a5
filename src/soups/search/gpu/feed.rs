//! Keeps a GPU supplied with batches of soups, and gathers each batch's reports.

use std::collections::VecDeque;
use std::ops::Range;

use super::device::{DeviceWork, SearchDevice};
use super::report::{Record, SoupReport};
use crate::gpu::GpuError;
use crate::support::shard::Shard;
use crate::world::progress::StopSignal;

/// The maximum work that the GPU may do for each workgroup without reporting on any soup. No soup takes this much work,
/// so a GPU that exceeds it is computing wrongly.
const MAX_WORK_WITHOUT_REPORT: u64 = 1 << 17;

/// The reports on a batch's soups, in any order.
pub struct DeviceBatch {
    /// The positions of the batch's soups within the shard.
    pub positions: Range<u64>,
    /// The work that the GPU has done since the previous batch was finished.
    pub work: DeviceWork,
    /// The ticket of the first soup. The GPU identifies soups by their tickets, which are consecutive and may wrap.
    first_ticket: u32,
    records: Vec<Record>,
    /// The number of soups that have not been reported on yet.
    missing_reports: u64,
}

impl DeviceBatch {
    /// Returns each report, with the position of its soup.
    pub fn reports(&self) -> impl Iterator<Item = (u64, SoupReport<'_>)> {
        let position = |report: SoupReport<'_>| self.positions.start + u64::from(report.ticket() - self.first_ticket);
        SoupReport::all_in(&self.records).map(move |report| (position(report), report))
    }
}

/// The batches that have been handed to the GPU and are waiting for reports.
struct RunningBatches {
    /// The batches in the order of their tickets. A finished batch leaves `None` until all older ones have finished.
    slots: VecDeque<Option<DeviceBatch>>,
    /// The first ticket of the batch in the first slot.
    oldest_ticket: u32,
    /// The number of tickets for each slot.
    batch_size: u32,
    /// The number of soups, in all the batches, that have not been reported on yet.
    missing_reports: u64,
}

impl RunningBatches {
    fn new(batch_size: u32) -> Self {
        Self { slots: VecDeque::new(), oldest_ticket: 0, batch_size, missing_reports: 0 }
    }

    fn push(&mut self, positions: Range<u64>, first_ticket: u32) {
        if self.slots.is_empty() {
            self.oldest_ticket = first_ticket;
        }
        let missing_reports = positions.end - positions.start;
        self.missing_reports += missing_reports;
        let work = DeviceWork::default();
        self.slots.push_back(Some(DeviceBatch { positions, work, first_ticket, records: Vec::new(), missing_reports }));
    }

    /// Adds a report to its batch. If it was the batch's last report, this removes the batch and returns it.
    fn add_report(&mut self, report: SoupReport<'_>) -> Result<Option<DeviceBatch>, UnknownTicket> {
        let index = report.ticket().wrapping_sub(self.oldest_ticket) / self.batch_size;
        let slot = self.slots.get_mut(index as usize).ok_or(UnknownTicket)?;
        let batch = slot.as_mut().ok_or(UnknownTicket)?;
        batch.records.extend(report.records());
        batch.missing_reports -= 1;
        self.missing_reports -= 1;
        if batch.missing_reports == 0 { Ok(slot.take()) } else { Ok(None) }
    }

    /// Removes the empty slots at the front.
    fn drop_finished(&mut self) {
        while let Some(None) = self.slots.front() {
            self.slots.pop_front();
            self.oldest_ticket = self.oldest_ticket.wrapping_add(self.batch_size);
        }
    }
}

/// The error for a report whose ticket belongs to no running batch.
struct UnknownTicket;

/// Runs batches of soups on `device` until there are no more.
///
/// `take` is called with a number of soups, and returns the positions of the next batch, or `None` if there are none
/// left. `on_batch` receives each batch when all its soups are done. If `stop` is set, this returns early and leaves
/// the device unusable.
pub fn feed(
    device: &mut SearchDevice,
    shard: Shard,
    mut take: impl FnMut(u64) -> Option<Range<u64>>,
    mut on_batch: impl FnMut(DeviceBatch),
    stop: &StopSignal,
) -> Result<(), GpuError> {
    let mut running = RunningBatches::new(device.batch_size);
    // The recent peak of the number of records in a submission, which decides how many soups the GPU is given.
    let mut peak_records = 0;
    let mut work_since_report = 0;
    let mut work_since_batch = DeviceWork::default();
    while !stop.is_stopped() {
        while running.missing_reports < device.soups_wanted(peak_records)
            && let Some(positions) = take(device.batch_size.into())
        {
            let first_ticket = device.hand_out(shard.soup_at(positions.start), positions.end - positions.start);
            running.push(positions, first_ticket);
        }
        if running.missing_reports == 0 {
            break;
        }

        let submission = device.advance()?;
        // The peak decays by an eighth with each submission.
        peak_records = (submission.records.len() as u64).max(peak_records * 7 / 8);
        work_since_batch += submission.counts;
        work_since_report += submission.work_done.max(1);
        for report in SoupReport::all_in(&submission.records) {
            work_since_report = 0;
            let finished = running.add_report(report).map_err(|UnknownTicket| wrong_cells_error(device))?;
            if let Some(mut batch) = finished {
                batch.work = std::mem::take(&mut work_since_batch);
                on_batch(batch);
            }
        }
        running.drop_finished();
        if work_since_report > MAX_WORK_WITHOUT_REPORT * u64::from(device.workgroups) {
            return Err(wrong_cells_error(device));
        }
    }
    device.queue.wait_idle()
}

/// Returns the error which says that this device computes wrongly.
pub(super) fn wrong_cells_error(device: &SearchDevice) -> GpuError {
    GpuError::WrongCells(device.queue.gpu.adapter.label())
}

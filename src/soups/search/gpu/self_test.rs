//! Catches a driver that computes wrongly. The GPU runs a batch beside the CPU before it is trusted with a search.

use std::collections::BTreeMap;

use fearless_simd::Level;

use super::device::SearchDevice;
use super::feed::{feed, wrong_cells_error};
use super::report::ReportKinds;
use crate::gpu::GpuError;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::cpu::SoupRunner;
use crate::soups::search::kinds::KindId;
use crate::soups::search::plan::SoupSeries;
use crate::support::shard::Shard;
use crate::world::progress::StopSignal;

/// The maximum number of the batch's soups that are compared with the CPU's results.
const MAX_COMPARED_SOUPS: u64 = 256;

/// Runs the shard's first batch on `device`, and fails if it finds other objects than the CPU's fast path does.
pub fn self_test(device: &mut SearchDevice, series: &SoupSeries, shard: Shard) -> Result<(), GpuError> {
    let mut is_taken = false;
    let take_one_batch = |count| {
        if is_taken {
            return None;
        }
        is_taken = true;
        Some(0..count)
    };
    let mut batches = Vec::new();
    feed(device, shard, take_one_batch, |batch| batches.push(batch), &StopSignal::default())?;

    let mut runner = SoupRunner::new(series, Level::new());
    let mut names = ClusterNames::new(series.isotropic_rule());
    let kinds = ReportKinds::new(&device.codes, &mut names.kinds);
    let mut gpu_counted_any = false;
    for (position, report) in batches.iter().flat_map(|batch| batch.reports()) {
        if position >= MAX_COMPARED_SOUPS {
            continue;
        }
        // A soup can be compared only if neither fast path gives up on it.
        let mut gpu_objects = Vec::new();
        if report.objects(&kinds, &mut names, &mut gpu_objects).is_none() {
            continue;
        }
        gpu_counted_any = true;
        let mut cpu_objects = Vec::new();
        if runner.run(shard.soup_at(position), &mut names, &mut cpu_objects).is_none() {
            continue;
        }
        if totals_by_kind(gpu_objects) != totals_by_kind(cpu_objects) {
            return Err(wrong_cells_error(device));
        }
    }
    // Wrong stepping may also keep every soup from settling. Under Life, nearly all soups should settle.
    if !gpu_counted_any && series.rule().is_life() {
        return Err(wrong_cells_error(device));
    }
    Ok(())
}

/// Adds up the counts of each kind, which may be listed more than once.
fn totals_by_kind(objects: Vec<(KindId, u64)>) -> BTreeMap<KindId, u64> {
    let mut totals = BTreeMap::new();
    for (kind, count) in objects {
        *totals.entry(kind).or_default() += count;
    }
    totals
}

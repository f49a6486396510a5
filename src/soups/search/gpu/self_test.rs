//! Catches a driver that computes wrongly. The GPU runs a batch beside the CPU before it is trusted with a search.

use std::collections::BTreeMap;

use fearless_simd::Level;

use super::device::SearchDevice;
use super::feed::{feed, wrong};
use super::report::ReportKinds;
use crate::gpu::GpuError;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::cpu::SoupRunner;
use crate::soups::search::kinds::KindId;
use crate::soups::search::plan::SoupSeries;
use crate::support::shard::Shard;
use crate::world::progress::StopSignal;

/// So many of the batch's soups are compared.
const MAX_SOUPS: u64 = 256;

pub fn self_test(device: &mut SearchDevice, series: &SoupSeries, shard: Shard) -> Result<(), GpuError> {
    let mut is_taken = false;
    let mut batches = Vec::new();
    let take = |count| (!std::mem::replace(&mut is_taken, true)).then_some(0..count);
    feed(device, shard, take, |batch| batches.push(batch), &StopSignal::default())?;

    let mut runner = SoupRunner::new(series, Level::new());
    let mut names = ClusterNames::new(series.isotropic_rule());
    let kinds = ReportKinds::new(&device.codes, &mut names.kinds);
    let totals = |objects: Vec<(KindId, u64)>| {
        let mut totals: BTreeMap<KindId, u64> = BTreeMap::new();
        for (kind, count) in objects {
            *totals.entry(kind).or_default() += count;
        }
        totals
    };
    let mut counted = 0;
    for (position, report) in batches.iter().flat_map(|batch| batch.reports()).filter(|&(at, _)| at < MAX_SOUPS) {
        let mut found = Vec::new();
        let mut wanted = Vec::new();
        let is_counted = report.objects(&kinds, &mut names, &mut found).is_some();
        counted += u32::from(is_counted);
        if is_counted
            && runner.run(shard.soup_at(position), &mut names, &mut wanted).is_some()
            && totals(found) != totals(wanted)
        {
            return Err(wrong(device));
        }
    }
    // Wrong stepping may also keep every soup from settling. Under Life, nearly all of them do.
    if counted == 0 && series.rule().is_life() { Err(wrong(device)) } else { Ok(()) }
}

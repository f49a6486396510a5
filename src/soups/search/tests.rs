//! Compares the fast paths with the exact one, soup by soup.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Level;

use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::gpu::{self, DeviceWork, ReportKinds, SearchDevice};

use super::kinds::KindId;
use super::queue::SoupQueue;
use super::{SoupSeries, count_exactly};
use crate::census::{CellSet, apgcode};
use crate::engine::Backend;
use crate::life::{CatagolueSymmetry, Point};
use crate::support::shard::Shard;
use crate::support::threads::Threads;
use crate::testing;
use crate::world::growth::{Forecast, Growth};
use crate::world::progress::{Reporter, StopSignal};
use crate::world::run::{Run, Settlement};

type Counts = BTreeMap<String, u64>;

fn series(symmetry: &str, rule: &str) -> SoupSeries {
    SoupSeries::new("ashfield_".into(), symmetry.parse().unwrap(), rule.parse().unwrap()).unwrap()
}

/// With the generation at which the soup settled.
fn exact(series: &SoupSeries, soup: u64) -> (Counts, Option<u64>) {
    let world = series.world(soup);
    let mut run = Run::start(&world, &Backend::cpu(Threads::SINGLE)).unwrap();
    let census = count_exactly(&mut run, &series.soup(soup), &world, &mut Reporter::silent()).unwrap();
    let counts = census.kinds.into_iter().map(|kind| (kind.code, kind.count)).collect();
    match run.settlement() {
        Settlement::Settled { generation } => (counts, Some(generation)),
        _ => (counts, None),
    }
}

fn counts(objects: &[(KindId, u64)], names: &ClusterNames) -> Counts {
    let mut counts = Counts::new();
    for &(kind, count) in objects {
        *counts.entry(names.kinds.code(kind).into()).or_default() += count;
    }
    counts
}

/// At least nine soups in ten must stay on the fast path.
#[track_caller]
fn assert_cpu_is_exact(series: &SoupSeries, soups: impl IntoIterator<Item = u64>, levels: &[Level]) {
    let mut runners: Vec<SoupRunner> = levels.iter().map(|&level| SoupRunner::new(series, level)).collect();
    let mut names = ClusterNames::new(series.isotropic_rule());
    let mut tried = 0;
    let mut given_up = 0;
    for soup in soups {
        let (wanted, settled_at) = exact(series, soup);
        for runner in &mut runners {
            let mut objects = Vec::new();
            let context = format!("{} under {}", series.soup(soup), series.rule());
            tried += 1;
            let Some(settled_by) = runner.run(soup, &mut names, &mut objects) else {
                given_up += 1;
                continue;
            };
            assert_eq!(counts(&objects, &names), wanted, "{context}");
            assert_eq!(runner.settled_at(soup, &mut names), settled_at, "{context}");
            assert!(settled_at <= Some(settled_by), "{context}");
        }
    }
    assert!(given_up * 10 <= tried, "it gave up on {given_up} of {tried} under {}", series.rule());
}

#[test]
fn the_cpu_path_is_exact_with_every_instruction_set() {
    for (rule, soups) in [("B3/S23", 60), ("B36/S23", 20), ("B3/S2-i34q", 20), ("B2-a/S12", 10), ("B368/S245", 10)] {
        assert_cpu_is_exact(&series("C1", rule), 0..soups, &testing::simd_levels());
    }
}

#[test]
fn the_cpu_path_is_exact_in_every_symmetry() {
    for symmetry in CatagolueSymmetry::ALL {
        assert_cpu_is_exact(&series(&symmetry.to_string(), "B3/S23"), 0..6, &[Level::new()]);
    }
}

/// Runs these positions of a shard on the GPU, and checks each soup that it counts against the exact path. Returns the
/// soups that it handed back, and its counts of its work.
#[track_caller]
fn check_gpu(series: &SoupSeries, shard: Shard, positions: Range<u64>) -> (Vec<u64>, DeviceWork) {
    // So little memory holds only one workgroup, whose fields are then used again and again.
    let mut device = SearchDevice::new(&testing::gpu(), series, shard, 1 << 20).unwrap();
    let queue = SoupQueue::new(positions.clone());
    let mut batches = Vec::new();
    gpu::feed(&mut device, shard, |count| queue.take(count), |batch| batches.push(batch), &StopSignal::default())
        .unwrap();

    let mut names = ClusterNames::new(series.isotropic_rule());
    let kinds = ReportKinds::new(&device.codes, &mut names.kinds);
    let mut handed_back = Vec::new();
    let mut reported = 0;
    for (position, report) in batches.iter().flat_map(|batch| batch.reports()) {
        let soup = shard.soup_at(position);
        let mut objects = Vec::new();
        reported += 1;
        let Some(settled_by) = report.objects(&kinds, &mut names, &mut objects) else {
            handed_back.push(soup);
            continue;
        };
        let (wanted, settled_at) = exact(series, soup);
        assert_eq!(counts(&objects, &names), wanted, "{} under {}", series.soup(soup), series.rule());
        assert!(settled_at.is_some_and(|settled_at| settled_at <= settled_by));
    }
    assert_eq!(reported, positions.count());
    let mut work = DeviceWork::default();
    for batch in &batches {
        work += batch.work;
    }
    (handed_back, work)
}

#[test]
fn the_gpu_path_is_exact_and_keeps_most_lanes_busy() {
    let shard = Shard::new(2, 3).unwrap();
    assert_eq!(check_gpu(&series("D8_1", "B3/S23"), shard, 0..16).0, [0u64; 0]);
    let (handed_back, _) = check_gpu(&series("C1", "B3/S2-i34q"), shard, 0..16);
    assert!(handed_back.len() <= 4, "{handed_back:?}");

    // The numbers of these soups pass a billion within a batch.
    let (handed_back, work) = check_gpu(&series("C1", "B3/S23"), shard, 333_333_330..333_333_430);
    assert_eq!(handed_back, [0u64; 0]);
    assert!(work.tiles_stepped * 10 >= work.lanes_run * 6, "{} of {}", work.tiles_stepped, work.lanes_run);
}

#[test]
fn the_gpu_keeps_soups_with_spaceships_close_gliders_or_far_flung_ash() {
    let series = series("C1", "B3/S23");
    let soups = [
        (23, "a lightweight spaceship"),
        (454, "a middleweight spaceship"),
        (1523, "a heavyweight spaceship"),
        (2933, "two gliders side by side"),
        (6059, "ash 298 cells to the east"),
        (25_349, "ash 268 cells to the south"),
    ];
    for (soup, what) in soups {
        let (handed_back, _) = check_gpu(&series, Shard::WHOLE, soup..soup + 1);
        assert!(handed_back.is_empty(), "the GPU gave up on the soup with {what}");
    }
}

fn growth(rule: &str, cells: impl IntoIterator<Item = [i64; 2]>, age: u64) -> Growth {
    let (rule, cells): (_, CellSet) = (rule.parse().unwrap(), cells.into_iter().map(|[x, y]| Point { x, y }).collect());
    let isotropic = crate::census::IsotropicRule::of(&rule).unwrap();
    let cells = (0..age).fold(cells, |cells, _| cells.next(isotropic, None));
    let bounds = cells.bounds().unwrap();
    Forecast::new(&rule, &cells.to_grid(bounds), bounds.corner()).unwrap().growth(&mut Reporter::silent()).unwrap()
}

#[test]
fn a_switch_engine_grows_linearly_whatever_its_age_when_it_is_looked_at() {
    // Paul Callahan's ten cells.
    let cells = [[6, 0], [4, 1], [6, 1], [7, 1], [4, 2], [6, 2], [4, 3], [2, 4], [0, 5], [2, 5]];
    for age in (0..288).step_by(23) {
        assert!(matches!(growth("B3/S23", cells, age), Growth::Linear { .. }), "{age}");
    }
}

#[test]
fn other_growth_is_told_by_its_kind() {
    let replicator = [[2, 0], [3, 0], [4, 0], [1, 1], [4, 1], [0, 2], [4, 2], [0, 3], [3, 3], [0, 4], [1, 4], [2, 4]];
    assert!(matches!(growth("B36/S23", replicator, 0), Growth::Nonlinear { code: apgcode::REPLICATOR, .. }));
    let explosion = growth("B34/S234", replicator, 0);
    assert!(matches!(explosion, Growth::Nonlinear { code: apgcode::EXPLOSIVE, .. }), "{explosion:?}");
    assert_eq!(growth("B3/S23", replicator, 0), Growth::Bounded);
}

#[test]
fn a_growing_soup_is_counted_once_the_rest_of_it_has_settled() {
    let series = SoupSeries::new("k_YA3R3CehJZqB".into(), "C1".parse().unwrap(), "B3/S23".parse().unwrap()).unwrap();
    let (counts, _) = exact(&series, 1_779_058);
    let others: Vec<&str> = counts.keys().filter(|code| !code.starts_with('x')).map(|code| &code[..10]).collect();
    assert_eq!(others, ["yl384_1_59"]);
}

//! What the shader is told of a search: its soups, and the ships and clusters that are common under its rule.
//! The types mirror `shaders/search/tables.wgsl`.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use super::hash::hash_of;
use super::report::{COMMON_KINDS, Record, ReportCodes};
use super::ships::{GLIDER_CODE, ShipTable};
use crate::census::CellSet;
use crate::life::Point;
use crate::soups::search::clusters::ClusterNames;
use crate::soups::search::cpu::SoupRunner;
use crate::soups::search::kinds::KindId;
use crate::soups::search::limits::LONGEST_ROOT;
use crate::soups::search::plan::SoupSeries;

const TILE_WIDTH: i64 = 20;
const TILE_HEIGHT: i64 = 8;
const TILE_COLUMNS: i64 = 32;

/// Where the world's origin is in the field. A soup of 16x16 cells then lies in two tiles.
const ORIGIN: Point = Point { x: 302, y: 248 };

/// The bit that is the source of a cell which is always dead.
const NO_BIT: u16 = 256;

const CLUSTER_PLACES: usize = 4096;
const CLUSTER_PROBES: usize = 4;

/// The CPU runs so many soups, for at most so long, to find which ships and clusters are common.
const TRIAL_SOUPS: u64 = 4096;
const TRIAL_TIME: Duration = Duration::from_millis(400);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    root_length: u32,
    soup_stride: u32,
    soup_tile_count: u32,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SoupTile {
    index: u32,
    sources: [[[u16; 2]; TILE_WIDTH as usize]; TILE_HEIGHT as usize],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct KnownCluster {
    shape: Record,
    counts: [u16; COMMON_KINDS],
}

pub struct Tables {
    pub codes: ReportCodes,
    pub bytes: Vec<u8>,
}

impl Tables {
    pub fn new(series: &SoupSeries, soup_stride: u32) -> Self {
        fn padded<T: Pod>(values: &[T], length: usize) -> Vec<u8> {
            assert!(values.len() <= length, "the shader has room for them");
            let mut bytes = bytemuck::cast_slice(values).to_vec();
            bytes.resize(length * size_of::<T>(), 0);
            bytes
        }
        let (mut names, ships_seen) = run_trial_soups(series);
        let ships = ShipTable::new(series.isotropic_rule(), ships_seen, &mut names.kinds);
        let (common, clusters) = common_clusters(&mut names);
        let codes = ReportCodes {
            common: common.into_iter().map(|kind| names.kinds.code(kind).into()).collect(),
            ships: ships.kinds.iter().map(|kind| (names.kinds.code(kind.id).into(), kind.swing)).collect(),
        };
        let tiles = soup_tiles(series);
        let root: Vec<u32> = series.root.bytes().map(u32::from).collect();
        let header =
            Header { root_length: root.len() as u32, soup_stride, soup_tile_count: tiles.len() as u32, padding: 0 };
        let parts = [
            bytemuck::bytes_of(&header),
            bytemuck::cast_slice(&ships.phases),
            &padded(&root, LONGEST_ROOT),
            &padded(&tiles, 16),
            bytemuck::cast_slice(&clusters),
        ];
        Self { codes, bytes: parts.concat() }
    }
}

fn soup_tiles(series: &SoupSeries) -> Vec<SoupTile> {
    let layout = series.symmetry.layout(&series.root);
    // A long soup is centred, to leave room at both ends.
    let width = layout.iter().flatten().map(|cell| cell.x + 1).max().unwrap_or(0);
    let origin = Point { x: ORIGIN.x - (width - 16) / 2, ..ORIGIN };
    let mut tiles: BTreeMap<u32, SoupTile> = BTreeMap::new();
    for (bit, cells) in (0..).zip(layout) {
        for Point { x, y } in cells.into_iter().map(|cell| cell + origin) {
            let index = (y / TILE_HEIGHT * TILE_COLUMNS + x / TILE_WIDTH) as u32;
            let tile = tiles.entry(index).or_insert(SoupTile { index, sources: [[[NO_BIT; 2]; _]; _] });
            let sources = &mut tile.sources[(y % TILE_HEIGHT) as usize][(x % TILE_WIDTH) as usize];
            let place = sources.iter_mut().find(|source| [bit, NO_BIT].contains(source));
            *place.expect("no cell comes from more than two bits") = bit;
        }
    }
    tiles.into_values().collect()
}

/// Returns the clusters that some soups leave, and one phase of each ship that they send out, smallest first.
fn run_trial_soups(series: &SoupSeries) -> (ClusterNames, Vec<CellSet>) {
    let mut names = ClusterNames::new(series.isotropic_rule());
    let mut runner = SoupRunner::new(&series.for_trials(), Level::new());
    let start = Instant::now();
    for soup in (0..TRIAL_SOUPS).take_while(|_| start.elapsed() < TRIAL_TIME) {
        runner.run(soup, &mut names, &mut Vec::new());
    }
    let single_ships = runner.known_ships().filter(|ship| ship.kinds.len() == 1);
    let by_kind: BTreeMap<KindId, CellSet> = single_ships.map(|ship| (ship.kinds[0], ship.object.at(0))).collect();
    let mut ships: Vec<CellSet> = by_kind.into_values().collect();
    ships.sort_by_key(|cells| cells.cells().len());
    (names, ships)
}

/// The commonest kinds, and a hash table of the commonest clusters that hold only those.
fn common_clusters(names: &mut ClusterNames) -> (Vec<KindId>, Vec<KnownCluster>) {
    let glider = names.kinds.id(GLIDER_CODE);
    let mut clusters: Vec<(Record, &[KindId], u64)> =
        names.named().filter_map(|(cells, kinds, hits)| Some((shape_of(&cells)?, kinds, hits))).collect();
    clusters.sort_by_key(|&(_, _, hits)| std::cmp::Reverse(hits));

    let mut counts: BTreeMap<KindId, u64> = BTreeMap::from([(glider, u64::MAX)]);
    for (_, kinds, hits) in &clusters {
        for &kind in kinds.iter().filter(|&&kind| kind != glider) {
            *counts.entry(kind).or_default() += hits;
        }
    }
    let mut common: Vec<KindId> = counts.keys().copied().collect();
    common.sort_by_key(|kind| std::cmp::Reverse(counts[kind]));
    common.truncate(COMMON_KINDS);

    let mut table = vec![KnownCluster::zeroed(); CLUSTER_PLACES];
    for (shape, kinds, _) in clusters.into_iter().filter(|(_, kinds, _)| kinds.iter().all(|kind| common.contains(kind)))
    {
        let count = |place| kinds.iter().filter(|&kind| common.get(place) == Some(kind)).count() as u16;
        let mut places = (0..CLUSTER_PROBES).map(|probe| (hash_of(&shape) as usize + probe) % CLUSTER_PLACES);
        if let Some(place) = places.find(|&place| table[place].shape == Record::default()) {
            table[place] = KnownCluster { shape, counts: std::array::from_fn(count) };
        }
    }
    (common, table)
}

/// `cells` start at the origin.
fn shape_of(cells: &CellSet) -> Option<Record> {
    cells.cells().iter().try_fold(Record::default(), |mut shape, &Point { x, y }| {
        let rows = shape.get_mut(y as usize / 2).filter(|_| x < 16)?;
        *rows |= 1 << (x + 16 * (y % 2));
        Some(shape)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{CatagolueSymmetry, Rule};
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn the_tables_are_laid_out_as_in_the_shader() {
        let source = include_str!("../../../../shaders/search/tables.wgsl");
        assert_wgsl_layout!(source, "SoupTile", SoupTile { index, sources });
        assert_wgsl_layout!(source, "KnownCluster", KnownCluster { shape, counts });
        let series = SoupSeries::new("k_".into(), CatagolueSymmetry::C1, Rule::life()).unwrap();
        assert_eq!(Tables::new(&series, 1).bytes.len(), wgsl_binding_size(source, "tables"));
    }
}
